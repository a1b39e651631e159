import pytest
from streamlit import config
from streamlit.testing.v1 import AppTest

import app
from glue_core import paths


@pytest.fixture
def visit(tmp_path):
    """Open a page, as by a link. The script stands beside a link to pages/, as app.py does."""
    (tmp_path / "pages").symlink_to(paths.resources() / "pages")
    (tmp_path / "entry.py").write_text(f"import {app.__name__}\n\n{app.__name__}.main()\n")
    config.set_option("server.address", "127.0.0.1")

    def open_page(page, token=None, **query):
        at = AppTest.from_file(str(tmp_path / "entry.py"), default_timeout=120)
        if token:
            at.session_state["_token"] = token
        if page != "leaderboard":
            at.run().switch_page(f"pages/{page}.py")
        at.query_params = {key.replace("_", "-"): value for key, value in query.items()}
        at.run()
        assert not at.exception, at.exception[0].stack_trace
        return at

    return open_page
