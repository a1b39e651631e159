"""What surrounds every page: its title, the benchmark switch, signing in, and errors."""

from functools import cache
from importlib import import_module
from pathlib import Path
from threading import Thread

import streamlit as st

from glue_core import store
from glue_core.benchmark import Benchmark, benchmark_keys, load_benchmark
from glue_core.errors import InputError
from glue_core.export import cards
from glue_core.hosting import quota, teams
from glue_core.hosting.access import Visitor, is_hosted, is_loopback
from glue_core.notices import Notice, Options
from glue_core.text import counted, listed, markdown

LOGO = Path(__file__).with_name("logo.svg").read_text(encoding="utf-8")

_MARK = LOGO.replace("150", "32")  # the square alone

# The theme file cannot say this: on a phone, a wide chart scrolls rather than shrinks, and the
# pointer reaches a cell through the number that is written on it.
_STYLE = """
[class*="st-key-wide-"]{overflow-x:auto;overflow-y:hidden}
[class*="st-key-wide-"]>div{min-width:640px}
.vega-embed .mark-text.role-mark text{pointer-events:none}
"""
_CONTROLS = {
    "task": "Change > Task",
    "split": "Change > Split",
    "column": "Change > Column",
    "labels": "Change > What the numbers mean",
    "keep_invalid": "Change > Score stray answers as wrong",
    "benchmark": "the benchmark switch at the top",
    "fill_missing": "Fill missing tasks",
}
_KEPT = ("benchmark", "_token", "_page", "_message")  # from one page to the next


def configure() -> None:
    """This comes before the navigation, or the browser fetches a tab icon from the network."""
    st.set_page_config(page_icon=_MARK, layout="wide")


def show(page: st.Page) -> None:
    st.set_page_config(f"{page.title} · Glueboard")
    st.logo(LOGO, size="large")
    st.html(f"<style>{_STYLE}{cards.STYLE}</style>")
    if st.session_state.get("_page", page.title) != page.title:
        _forget()
    st.session_state["_page"] = page.title
    try:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.title(page.title, anchor=False)
            _choose_benchmark()
            if visitor().hosted:
                _sign_in()
        with st.spinner("Reading the runs"):
            catalogue = store.catalogue(benchmark())
        for fault in catalogue.unreadable.values():
            st.warning(markdown(str(fault)), icon=":material/broken_image:")
        if message := st.session_state.pop("_message", None):
            st.toast(markdown(message), icon=":material/check_circle:")
        page.run()
    except InputError as error:
        problem(error)
    _import_ahead()


def benchmark() -> Benchmark:
    chosen: Benchmark = st.session_state["_benchmark"]
    return chosen


def visitor() -> Visitor:
    """Checked on every click, so a revoked token stops working at once."""
    # A request that came from afar, or through a proxy, is a visitor's whatever the settings say.
    remote = st.context.ip_address
    relayed = any(name in st.context.headers for name in ("X-Forwarded-For", "Forwarded"))
    afar = relayed or (isinstance(remote, str) and not is_loopback(remote))
    token = st.session_state.get("_token")
    hosted = afar or is_hosted(st.get_option("server.address"))
    return Visitor(hosted, teams.team_of(token) if token else None)


def as_controls(options: Options) -> str | None:
    """A fix in the words of the pages, if they have a control for it."""
    if not options.keys() <= _CONTROLS.keys():
        return None
    chosen = [
        f"{_CONTROLS[k]} ({v})" if isinstance(v, str) else _CONTROLS[k] for k, v in options.items()
    ]
    return f"use {listed(chosen)}"


def problem(error: InputError) -> None:
    st.error(
        "  \n".join(map(markdown, error.worded(as_controls).splitlines())), icon=":material/error:"
    )


def announce(message: str) -> None:
    """Say something once the page has been drawn again."""
    st.session_state["_message"] = message


@cache
def _import_ahead() -> None:
    """While the first page is being read, load what a later click would have to wait for."""

    def load() -> None:
        for module in ("scipy.special", "scipy.sparse"):
            import_module(module)

    Thread(target=load, daemon=True).start()


def _forget() -> None:
    """A page opens on what its link says, not on the choices made on another."""
    for key in list(st.session_state):
        if key not in _KEPT:
            del st.session_state[key]
    if "benchmark" in st.session_state:  # set anew, it is written to the new page's URL
        st.session_state["benchmark"] = st.session_state["benchmark"]


def _choose_benchmark() -> None:
    known = {}
    for key in benchmark_keys():
        try:
            loaded = load_benchmark(key)
        except InputError as error:
            st.toast(markdown(str(error)), icon=":material/broken_image:")
        else:
            known[key if loaded.name in known else loaded.name] = loaded
    name = st.selectbox(
        "Benchmark",
        list(known),
        key="benchmark",
        bind="query-params",
        label_visibility="collapsed",
        width=170,
    )
    st.session_state["_benchmark"] = known[name]


def _sign_in() -> None:
    team = visitor().team
    with st.popover(markdown(team.name) if team else "Sign in", icon=":material/key:"):
        if team:
            st.caption(f"{counted(quota.left(team), 'submission')} left today.")
            st.button("Sign out", on_click=st.session_state.pop, args=("_token",))
            return
        with st.form("sign-in", border=False, clear_on_submit=True):
            token = st.text_input("Your team's token", type="password", key="_typed")
            if st.form_submit_button("Sign in", type="primary"):
                if teams.team_of(token):
                    st.session_state["_token"] = token
                    st.rerun()
                st.error("That token is wrong or revoked. Ask this board's host for one.")


def worded(notice: Notice) -> str:
    return markdown(notice.worded(as_controls))
