"""The dashboard's entry point: its pages, and the HTTP routes on the same port."""

import streamlit as st
from starlette.middleware import Middleware
from streamlit import config

from glue_core.hosting import owner, startup
from glue_core.hosting.routes import routes
from pages.parts import frame

PAGES = {
    "leaderboard": "trophy",
    "tasks": "checklist",
    "compare": "compare_arrows",
    "diagnostics": "grid_view",
    "model": "troubleshoot",
    "examples": "manage_search",
    "submit": "upload_file",
    "data": "database",
}


def main() -> None:
    frame.configure()
    pages = [
        st.Page(f"pages/{name}.py", title=name.capitalize(), icon=f":material/{icon}:")
        for name, icon in PAGES.items()
    ]
    frame.show(st.navigation(pages, position="top"))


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
