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

from pages.shared.views import Query, View

V = TypeVar("V", bound=View)

WEB = Path(__file__).with_name("web")
# Every page runs this once, so it carries the uploaders' script too.
_SCRIPT = "".join((WEB / name).read_text(encoding="utf-8") for name in ("history.js", "folders.js"))


@dataclass
class _State:
    view: View
    opened: str  # the query with which the session began
    visit: str  # the id of the navigation that was last read
    session: str = field(default_factory=secrets.token_hex)
    next: dict[str, str] | None = None  # a view that the browser is to open
    tables: list[int] = field(default_factory=list)  # the checksums of this run's tables


def read(kind: type[View]) -> View:
    """The address counts when the browser has navigated. Otherwise, the controls have the say."""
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
    """The page fills in its defaults as it draws."""
    view = _state().view
    assert isinstance(view, kind)
    return view


def change(clears: Iterable[str] = (), /, **changes: Any) -> None:
    """From a control's callback. A run that is being cut short keeps the old view to itself."""
    state = _state()
    state.view = state.view.changed(clears, **changes)


def go(view: View) -> None:
    """Open a view as a link does. For another page, that happens when this run ends."""
    state = _state()
    state.next = {"id": secrets.token_hex(8), "href": view.href}
    if type(view) is type(state.view):
        state.view = view


def wait_for_table(checksum: int) -> None:
    """The browser sets the view's ticks, and scrolls to its place, once this table is drawn."""
    _state().tables.append(checksum)


def write() -> None:
    state = _state()
    data = {
        "href": state.view.href,
        "benchmark": state.view.benchmark,
        "next": state.next,
        "session": state.session,
        "opened": state.opened,
        "visit": state.visit,
        "tables": state.tables,
    }
    history = st.components.v2.component("history", js=_SCRIPT, isolate_styles=False)
    history(key="_history", data=data)


def _state() -> _State:
    state: _State = st.session_state["_address"]
    return state
