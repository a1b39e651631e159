"""Choices that live in the URL, links between pages, and charts drawn from a cache."""

import json
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

import streamlit as st

from glue_core import corpus, store
from glue_core.analysis.board import runs_best_first
from glue_core.analysis.features import Slice
from glue_core.analysis.findings import Finding
from glue_core.benchmark import Task
from glue_core.charts.style import PICK, Chart
from glue_core.store import Entry, published
from glue_core.text import Style, markdown, p_clause
from pages.parts import frame

T = TypeVar("T")
Link = Mapping[str, str | list[str]]

MARKDOWN = Style(markdown, lambda text: f"**{markdown(text)}**")
URL: dict[str, Any] = {"bind": "query-params"}


def select(
    label: str, options: Mapping[str, T], key: str, default: str | None = None, **more: Any
) -> T:
    """One of many. Options are keyed by their words, which is how the URL names them too."""
    names = list(options)
    index = names.index(default) if default and default in options else 0
    chosen: str = st.selectbox(label, names, index, key=key, **URL, **more)
    return options[chosen]


def optional(label: str, options: Mapping[str, T], key: str, **more: Any) -> T | None:
    chosen = st.selectbox(label, list(options), None, key=key, **URL, **more)
    return None if chosen is None else options[chosen]


def several(label: str, options: Mapping[str, T], key: str, **more: Any) -> list[T]:
    return [options[name] for name in st.multiselect(label, list(options), key=key, **URL, **more)]


def switch(
    label: str, options: Mapping[str, T], key: str, default: str | None = None, **more: Any
) -> T:
    """One of a few, all in sight."""
    default = default if default and default in options else next(iter(options))
    more = {"label_visibility": "collapsed", "wrap": True, **URL, **more}
    chosen = st.segmented_control(
        label, list(options), default=default, required=True, format_func=markdown, key=key, **more
    )
    return options[chosen or default]


def tabs(views: Mapping[str, Callable[[], object]], key: str = "view") -> None:
    """Only the open tab is computed."""
    shown = st.tabs(list(views), key=key, on_change="rerun", **URL)
    for tab, view in zip(shown, views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def board_name(key: str) -> str:
    if key == "test":
        return "Official test" if published.table(frame.benchmark().key, key) else "Test"
    return {
        "dev": "Dev",
        "paper-test": "Paper's baselines, test",
        "paper-dev": "Paper's baselines, dev",
    }[key]


def choose_board(prefer: str, url_key: str = "board") -> tuple[str, tuple[Entry, ...]]:
    """It opens on the preferred board, unless that is empty and another is not."""
    benchmark, visitor = frame.benchmark(), frame.visitor()
    keys = store.board_keys(benchmark)
    opening = next(
        (k for k in (prefer, *keys) if k in keys and visitor.entries(benchmark, k)), keys[0]
    )
    key = switch("Board", {board_name(key): key for key in keys}, url_key, board_name(opening))
    return key, visitor.entries(benchmark, key)


def own_entries() -> tuple[Entry, ...]:
    """The runs and groups of both splits: the most complete first, and then the best."""
    benchmark, visitor = frame.benchmark(), frame.visitor()
    return runs_best_first(visitor.entries(benchmark, "dev"), visitor.entries(benchmark, "test"))


def choose(choices: Link) -> None:
    """From a callback, set this page's choices, in the URL too."""
    # A widget that has been on show writes the URL itself.
    st.query_params.update({k: v for k, v in choices.items() if k not in st.session_state})
    for key, value in choices.items():
        st.session_state[key] = value


def link(page: str, label: str, to: Link, icon: str = "arrow_forward", **more: Any) -> None:
    """On the way, Streamlit drops every key that this page also uses: `to` must have its own."""
    name = frame.benchmark().name
    to = to if frame.benchmark().key == "glue" else {"benchmark": name, **to}
    st.page_link(
        f"pages/{page}.py", label=label, icon=f":material/{icon}:", query_params=to, **more
    )


def go(page: str, to: Link) -> None:
    """Follow a link at once."""
    st.switch_page(f"pages/{page}.py", query_params=to)


def finding(found: Finding, to: Link, page: str = "examples", *, with_p: bool = False) -> None:
    """A sentence with its subject in bold, and the link to its examples."""
    detail = f"{found.detail} ({p_clause(found.p_adjusted or 0)})" if with_p else found.detail
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f"**{markdown(found.subject)}** {markdown(detail)}", width="stretch")
        link(page, "Examples", to)


def to_compare(a: str, b: str) -> Link:
    return {"on": st.session_state["board"], "a": a, "b": b}


def to_examples(
    entries: Sequence[Entry], task: Task, outcome: str, within: Slice | None = None, **more: str
) -> Link:
    """What the Examples page needs to open on these rows."""
    within = within or Slice()
    to: Link = {"models": [e.name for e in entries], "from": task.name, "outcome": outcome}
    to = {**to, "word": within.word, "with": list(within.features), **more}
    return {key: value for key, value in to.items() if value}


def draw(
    build: Callable[..., Chart | None],
    *arguments: Hashable,
    alt: str,
    key: str | None = None,
    on_pick: Callable[[dict[str, Any]], None] | None = None,
    wide: bool = False,
) -> dict[str, Any] | None:
    """Draw `build(*arguments)`. With a key, it returns the fields of the mark that was clicked.

    `on_pick` gets them before the next run instead, in time to set other widgets.
    """
    if (spec := _spec(build, *arguments)) is None:
        return None

    def picked() -> dict[str, Any] | None:
        marks = st.session_state.get(f"_{key}", {}).get("selection", {}).get(PICK)
        return dict(marks[0]) if marks else None

    def tell() -> None:
        if on_pick and (mark := picked()):
            on_pick(mark)

    listening: dict[str, Any] = {"key": f"_{key}", "on_select": tell} if key else {}
    with st.container(key=f"wide-{build.__name__}" if wide else None):
        st.vega_lite_chart(spec=json.loads(spec), width="stretch", alt=alt, **listening)
    return picked() if key else None


@lru_cache(maxsize=96)
def _spec(build: Callable[..., Chart | None], *arguments: Hashable) -> str | None:
    """Building a chart takes longer than anything else that a click does."""
    chart = build(*arguments)
    if chart is None:
        return None
    spec = chart.to_dict(validate=False)
    spec.get("config", {}).pop("view", None)  # Altair's default size; the page decides
    return json.dumps(spec)


@contextmanager
def progress() -> Iterator[corpus.Progress]:
    bar = st.empty()

    def report(done: int, total: int, label: str) -> None:
        bar.progress(done / max(total, 1), markdown(label))

    try:
        yield report
    finally:
        bar.empty()


def nothing_yet(sentence: str) -> None:
    st.info(sentence, icon=":material/info:")
    link("submit", "Add a run", {}, "upload_file")


def facts(known: Mapping[str, str | None]) -> None:
    """Small labels over their values, in a row."""
    if shown := {label: value for label, value in known.items() if value}:
        with st.container(horizontal=True, gap="medium"):
            for label, value in shown.items():
                st.markdown(
                    f":small[:gray[{markdown(label)}]]  \n{markdown(value)}", width="content"
                )
