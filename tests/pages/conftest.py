from unittest.mock import Mock
from urllib.parse import parse_qs, urlsplit

import pytest
from streamlit import config
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.pages_manager import PagesManager
from streamlit.testing.v1 import AppTest
from streamlit.util import calc_hash

import app
from glue_core import paths
from glue_core.server import sign_ins


@pytest.fixture
def visit(tmp_path, monkeypatch):
    """Open a page by its name and query, or by an address.

    The script stands beside a link to pages/, as app.py does.
    """
    (tmp_path / "pages").symlink_to(paths.resources() / "pages")
    (tmp_path / "entry.py").write_text(f"import {app.__name__}\n\n{app.__name__}.main()\n")
    # st.App turns this off. AppTest does not, and would run a page without its frame.
    monkeypatch.setattr(PagesManager, "is_pages_directory_enabled", False)
    # Each AppTest would read every installed package's metadata, which takes longer than a page.
    monkeypatch.setattr(BidiComponentManager, "discover_and_register_components", Mock())
    config.set_option("server.address", "127.0.0.1")

    def open_page(address, /, token=None, **query):
        at, parts = (
            AppTest.from_file(str(tmp_path / "entry.py"), default_timeout=120),
            urlsplit(address),
        )
        if token:
            at.session_state["_secret"] = sign_ins.start(token)
        if (page := parts.path.strip("./")) not in ("", "leaderboard"):
            at._page_hash = calc_hash(page)  # before a run, `switch_page` goes by the file's name
        at.query_params = parse_qs(parts.query, keep_blank_values=True) | query
        at.run()
        assert not at.exception, at.exception[0].stack_trace
        return at

    return open_page
