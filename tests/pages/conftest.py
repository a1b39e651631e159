from urllib.parse import parse_qs

import pytest
from streamlit import config
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest

import app
from glue_core import paths


@pytest.fixture
def visit(tmp_path, monkeypatch):
    """Open a page, as by a link. The script stands beside a link to pages/, as app.py does."""
    (tmp_path / "pages").symlink_to(paths.resources() / "pages")
    (tmp_path / "entry.py").write_text(f"import {app.__name__}\n\n{app.__name__}.main()\n")
    # st.App turns this off. AppTest does not, and would run a page without its frame.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    config.set_option("server.address", "127.0.0.1")

    def open_page(page, /, token=None, **query):
        at = AppTest.from_file(str(tmp_path / "entry.py"), default_timeout=120)
        if token:
            at.session_state["_token"] = token
        if page != "leaderboard":
            at.switch_page(f"pages/{page}.py")
        at.query_params = {key.rstrip("_"): value for key, value in query.items()}
        at.run()
        assert not at.exception, at.exception[0].stack_trace
        for link in at.get("page_link"):  # a key that this page holds would be lost on the way
            keys = set(parse_qs(link.proto.query_string)) - {"benchmark"}
            assert not [key for key in keys if key in at.session_state], link.proto
        return at

    return open_page
