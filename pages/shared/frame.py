"""What surrounds every page: its title and controls, the benchmark menu, signing in, and errors."""

import gc
from collections.abc import Mapping
from contextlib import suppress
from functools import cache, partial
from importlib import import_module
from threading import Thread

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core import datasets
from glue_core.benchmark import Benchmark, benchmark_keys, load_benchmark
from glue_core.errors import InputError
from glue_core.ingest.options import OPTIONS
from glue_core.notices import Notice, Options, as_command
from glue_core.render import html
from glue_core.results.diagnostics.example_lists import feature_names
from glue_core.store import Entry
from glue_core.store.marks import Marks
from glue_core.text import listed, markdown
from pages.shared import address, controls, marking, signing_in, views
from pages.shared.signing_in import visitor

LOGO = (address.WEB / "logo.svg").read_text(encoding="utf-8")

_MARK = LOGO.replace("150", "32")  # the square alone
FOLD = "How the files were read"  # on Submit
_CONTROLS = {
    **{
        name: f"“{OPTIONS[name].label}”"
        for name in ("split", "epoch", "pattern", "prompt", "extract", "answers")
    },
    **{
        name: f"{FOLD} > Change a file > {OPTIONS[name].label}"
        for name in ("task", "column", "id_column", "filter", "labels")
    },
    "section": f"{FOLD} > Change a file > Task",
    "columns": "Options > Metadata to show",
    "only": "Options > Runs to rank",
    "tasks": "Options > Tasks",
    "benchmark": "the benchmark menu at the top",
    "fill_missing": "Fill missing tasks",
}
_COMMANDS = {
    "data fetch": "Download the data, under Data and credits, at the foot of the page",
    "data import": "Offline? Upload it, under Data and credits, at the foot of the page",
    "tags add": "Add your own, in the menu of sets on Diagnostics",
    "data export": "Texts to predict, under “No predictions yet?” on the Submit page",
}


class StopPage(Exception):
    """The page has no more to show. Unlike `st.stop`, this lets the address be written."""


def configure() -> None:
    """Set the page up. After the navigation, the browser would fetch an icon from the network."""
    st.set_page_config(page_icon=_MARK, layout="wide")
    # Each run has some 300 category scores. At Python's usual threshold, half the time of listing
    # many runs goes on scanning these for garbage.
    gc.set_threshold(10_000)


def show(page: st.Page, view_type: type[views.View]) -> None:
    """Draw a page within its frame, and write its address."""
    st.logo(LOGO, size="large")
    st.html(_style())
    st.session_state.update({"_entries": {}, "_has_cards": False})
    history = st.container(key="history")
    view = address.read(view_type)
    try:
        with st.container(horizontal=True, vertical_alignment="center", key="heading"):
            st.session_state["_title"] = st.container(key="title")
            st.session_state["_toolbar"] = st.container(
                horizontal=True, vertical_alignment="center", width="content", key="toolbar"
            )
            _choose_benchmark(view)
            if visitor().hosted:
                signing_in.menu()
        for fault in visitor().faults(benchmark()):
            st.warning(markdown(fault), icon=":material/broken_image:")
        for error in marks().faults.values():
            st.warning(worded(error.notice), icon=":material/broken_image:")
        if isinstance(message := st.session_state.pop("_message", None), InputError):
            with st.container(key="message"):  # stays in sight, wherever the page is scrolled
                problem(message)
        elif message:
            st.toast(markdown(message), icon=":material/check_circle:")
        page.run()
    except StopPage:
        pass
    except controls.NotThereError as error:
        st.warning(markdown(str(error)), icon=":material/search_off:")
    except InputError as error:
        problem(error)
    title(page.title)
    _footer(view)
    with history:
        address.write()
        signing_in.keep_cookie()
        if st.session_state["_has_cards"] and not visitor().hosted:
            marking.listen(benchmark(), announce)
    _import_ahead()
    if view.PATH in ("compare", "model") and view.benchmark in _benchmarks():
        _index_ahead(benchmark())


def title(text: str) -> None:
    """Give the page its title, unless it has one. A page that gives none is called by its name."""
    if place := st.session_state.pop("_title", None):
        st.set_page_config(f"{text} · Glueboard")
        place.title(markdown(text), anchor=False)


def toolbar() -> DeltaGenerator:
    """Give the place for the page's one row of controls, beside its title."""
    place: DeltaGenerator = st.session_state["_toolbar"]
    return place


def benchmark() -> Benchmark:
    """Give the benchmark on show."""
    return controls.found(_benchmarks(), address.current(views.View).benchmark, "benchmark")


def entries(board: str) -> tuple[Entry, ...]:
    """List a board's rows as this visitor may see them, reading the store once for each click."""
    known: dict[str, tuple[Entry, ...]] = st.session_state["_entries"]
    if board not in known:
        known[board] = visitor().entries(benchmark(), board)
    return known[board]


def marks() -> Marks:
    """Give the marks that this visitor may see."""
    return visitor().marks(benchmark())


def marks_for_cards() -> Marks:
    """Give the marks to draw cards with, and have the page listen to those cards' buttons."""
    st.session_state["_has_cards"] = True
    return marks()


def as_controls(options: Options, names: Mapping[str, str] = _CONTROLS) -> str | None:
    """Word a fix for the pages, if they have a control for it among `names`."""
    if command := options.get("command"):
        places = (place for start, place in _COMMANDS.items() if str(command).startswith(start))
        return next((f"use {place}" for place in places), as_command(options))
    if not options.keys() <= names.keys():
        return None
    chosen = [f"{names[k]} ({v})" if isinstance(v, str) else names[k] for k, v in options.items()]
    return f"use {listed(chosen)}"


def problem(error: InputError, names: Mapping[str, str] = _CONTROLS) -> None:
    """Show an error, with its fixes."""
    lines = error.worded(partial(as_controls, names=names)).splitlines()
    st.error("  \n".join(map(markdown, lines)), icon=":material/error:")


def announce(message: str | InputError) -> None:
    """Say something once the page has been drawn again."""
    st.session_state["_message"] = message


def _footer(view: views.View) -> None:
    if not isinstance(view, views.DataView):
        links = [("Data and credits", views.DataView(benchmark=view.benchmark).link())]
        st.html(html.render("links.html", address.WEB, links=links, lead="", style="gb-footer"))


@cache
def _import_ahead() -> None:
    """While the first page is being read, load what a later click would have to wait for."""

    def load() -> None:
        for module in ("scipy.special", "scipy.sparse"):
            import_module(module)

    Thread(target=load, daemon=True).start()


@cache
def _index_ahead(chosen: Benchmark) -> None:
    """Likewise, on a page that leads to slices, index the words of the dev examples."""

    def index() -> None:
        for task in chosen.tasks.values():
            with suppress(InputError):  # the click that needs it will say what is wrong
                if task.has("dev") and datasets.gold(task, "dev"):
                    feature_names(task, "dev")

    Thread(target=index, daemon=True).start()


@cache
def _style() -> str:
    return f"{html.style()}<style>{html.render('dashboard.css', address.WEB)}</style>"


def _benchmarks() -> dict[str, Benchmark]:
    known: dict[str, Benchmark] = st.session_state["_benchmarks"]
    return known


def _choose_benchmark(view: views.View) -> None:
    known = {}
    for key in benchmark_keys():
        try:
            loaded = load_benchmark(key)
        except InputError as error:
            st.toast(markdown(str(error)), icon=":material/broken_image:")
        else:
            known[key if loaded.name in known else loaded.name] = loaded
    view.benchmark = view.benchmark or next(iter(known))
    controls.select_box(
        "benchmark",
        "Benchmark",
        list(known),
        view.benchmark,
        lambda name: address.go(type(view)(benchmark=name)),  # no choice suits two benchmarks
        label_visibility="collapsed",
        width=130,
    )
    st.session_state["_benchmarks"] = known


def worded(notice: Notice, names: Mapping[str, str] = _CONTROLS) -> str:
    """Write a warning and its fixes in Markdown."""
    return markdown(notice.worded(partial(as_controls, names=names)))
