"""Keep the view on show, and the browser's address, in step. `web/history.js` is the other half.

Nothing here writes `st.query_params`: Streamlit would add a history entry for each write.
"""

import secrets
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlencode

import streamlit as st

from glue_core.render import html
from pages.shared.views import Query, View

V = TypeVar("V", bound=View)

WEB = Path(__file__).with_name("web")
# Every page runs this once, so it carries the scripts of tables, uploaders and code too.
_SCRIPTS = (html.WEB / "table.js", WEB / "history.js", WEB / "folders.js", WEB / "copy.js")
_SCRIPT = "".join(path.read_text(encoding="utf-8") for path in _SCRIPTS)
# Streamlit's scripts for charts, which would hold up the first click that draws one.
_STATIC = Path(st.__file__).with_name("static")
_CHART_SCRIPTS = [path.name for path in _STATIC.glob("static/js/ArrowVegaLiteChart.*.js")]


@dataclass
class _State:
    view: View
    opened: str  # the query with which the session began
    visit: str  # the id of the navigation that was last read
    session: str = field(default_factory=secrets.token_hex)
    next: dict[str, str] | None = None  # a view that the browser is to open
    tables: list[int] = field(default_factory=list)  # the checksums of this run's tables


def read(kind: type[View]) -> View:
    """Give the view: from the address if the browser has navigated, or else from the controls."""
    query: Query = {key: st.query_params.get_all(key) for key in st.query_params}
    opened = urlencode(query, doseq=True)
    visit, changes = query.pop("_visit", [""])[-1], query.pop("_changes", [])
    state: _State = st.session_state.setdefault(
        "_address", _State(kind.parse(query), opened, visit)
    )
    same_page = type(state.view) is kind
    if not same_page or visit not in ("", state.visit):
        if same_page and changes:
            kept = {key: values for key, values in state.view.query().items() if key not in changes}
            query = kept | {key: query[key] for key in changes if key in query}
        state.view, state.visit, state.next = kind.parse(query), visit or state.visit, None
    state.tables = []
    return state.view


def current(kind: type[V]) -> V:
    """Give the view on show. The page fills in its defaults as it draws."""
    view = _state().view
    assert isinstance(view, kind)
    return view


def change(clears: Iterable[str] = (), /, **changes: Any) -> None:
    """Change the view from a control's callback. A run that is cut short keeps the old one."""
    state = _state()
    state.view = state.view.changed(clears, **changes)


def go(view: View) -> None:
    """Open a view as a link does. For another page, that happens when this run ends."""
    state = _state()
    state.next = {"id": secrets.token_hex(8), "href": view.href}
    if type(view) is type(state.view):
        state.view = view


def wait_for_table(checksum: int) -> None:
    """Have the browser scroll to the view's place only once this table is drawn."""
    _state().tables.append(checksum)


def write() -> None:
    """Send the view's whole address to the browser."""
    state = _state()
    data = {
        "href": state.view.href,
        "benchmark": state.view.benchmark,
        "next": state.next,
        "session": state.session,
        "opened": state.opened,
        "visit": state.visit,
        "tables": state.tables,
        "loadAhead": _CHART_SCRIPTS,
    }
    history = st.components.v2.component("history", js=_SCRIPT, isolate_styles=False)
    history(key="_history", data=data)


def _state() -> _State:
    state: _State = st.session_state["_address"]
    return state
