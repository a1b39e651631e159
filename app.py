"""The dashboard's entry point: its pages, and the HTTP routes on the same port."""

import streamlit as st
from starlette.middleware import Middleware
from streamlit import config

from glue_core.server import owner, startup
from glue_core.server.routes import routes
from pages.compare.view import CompareView
from pages.diagnostics.view import DiagnosticsView
from pages.leaderboard.view import LeaderboardView
from pages.model.view import ModelView
from pages.shared import frame
from pages.shared.views import DataView, ExamplesView, TasksView, View
from pages.submit.view import SubmitView

# By name: the page's script, its view and its icon.
PAGES: dict[str, tuple[str, type[View], str]] = {
    "leaderboard": ("pages/leaderboard/page.py", LeaderboardView, "trophy"),
    "tasks": ("pages/tasks.py", TasksView, "checklist"),
    "compare": ("pages/compare/page.py", CompareView, "compare_arrows"),
    "diagnostics": ("pages/diagnostics/page.py", DiagnosticsView, "grid_view"),
    "model": ("pages/model/page.py", ModelView, "troubleshoot"),
    "examples": ("pages/examples.py", ExamplesView, "manage_search"),
    "submit": ("pages/submit/page.py", SubmitView, "upload_file"),
    "data": ("pages/data.py", DataView, "database"),
}


def main() -> None:
    """Draw the page that the address names."""
    frame.configure()
    pages = [
        st.Page(
            script,
            title=name.capitalize(),
            icon=f":material/{icon}:",
            url_path=name,
            visibility="hidden" if name == "data" else "visible",  # each page's foot leads there
        )
        for name, (script, _, icon) in PAGES.items()
    ]
    page = st.navigation(pages, position="top")
    _, view_type, _ = PAGES[page.title.lower()]
    frame.show(page, view_type)


def host_guard() -> Middleware:
    """Take `server.allowedHosts` over from Streamlit, which checks only the websocket with it."""
    allowed_hosts = st.get_option("server.allowedHosts")
    config.set_option("server.allowedHosts", [])
    return Middleware(owner.HostGuard, st.get_option("server.address"), allowed_hosts)


app = st.App(
    main,
    routes=routes(st.get_option("server.baseUrlPath")),
    middleware=[host_guard()],
    lifespan=startup.lifespan,
)
