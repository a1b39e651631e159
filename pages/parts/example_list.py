"""Filter a task's rows, page through them, and download what is filtered."""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from glue_core.analysis import examples
from glue_core.analysis.features import Mask, Slice, features
from glue_core.benchmark import Task
from glue_core.export import cards
from glue_core.export.render import frame_csv
from glue_core.store import Entry
from glue_core.text import counted, markdown
from pages.parts import widgets
from pages.parts.widgets import URL

PAGE = 12


def browse(
    task: Task, split: str, entries: Sequence[Entry], outcome: Mask, category: str | None = None
) -> None:
    """The filters and the list. Given a `category`, even an empty one, it is not asked for."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = _filters(task, split, entries, category)
    mask = examples.matching(task, split, wanted, entries[0] if entries else None) & outcome
    listing(task, split, np.flatnonzero(mask), entries)


def listing(task: Task, split: str, rows: NDArray[np.intp], entries: Sequence[Entry]) -> None:
    if not len(rows):
        st.info("No example matches. Loosen a filter to see some.", icon=":material/search_off:")
        return
    firsts = cards.one_a_pair(task, rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        pairs = f", in {counted(len(firsts), 'pair')}" if task.paired else ""
        st.markdown(f"**{counted(len(rows), 'example')}**{pairs}")
        page = 1
        if len(firsts) > PAGE:
            if st.session_state.setdefault("_listed", rows.tobytes()) != rows.tobytes():
                st.session_state.update({"page": 1, "_listed": rows.tobytes()})
            page = st.pagination(
                math.ceil(len(firsts) / PAGE), max_visible_pages=5, key="page", **URL
            )
        st.download_button(
            "Download",
            partial(_csv, task, split, rows, entries),
            f"{task.key}-examples.csv",
            "text/csv",
            icon=":material/download:",
            on_click="ignore",
        )
    st.html(cards.cards(task, split, firsts[(page - 1) * PAGE : page * PAGE], entries))
    if task.disclosure:
        st.caption(task.disclosure)


def _csv(task: Task, split: str, rows: NDArray[np.intp], entries: Sequence[Entry]) -> bytes:
    return frame_csv(examples.table(task, split, rows, entries).reset_index())


def _filters(
    task: Task, split: str, entries: Sequence[Entry], category: str | None
) -> examples.Filter:
    text = st.text_input(
        "Text", key="text", placeholder="Any text", icon=":material/search:", width=200, **URL
    )
    subsets = examples.labels_of(task, split).categories
    domains = {name: name for name, subset in subsets.items() if subset.level == "domain"}
    tags, within, confusion = [category], Slice(), None
    if category is None and len(subsets) > len(domains):
        names = {name: name for name in subsets if name not in domains}
        tags.append(widgets.optional("Category", names, "category", placeholder="Any", width=220))
    if domains:
        title = (
            subsets[next(iter(domains))].heading
            if len({subsets[d].heading for d in domains}) == 1
            else "Tag"
        )
        tags.append(
            widgets.optional(markdown(title), domains, "domain", placeholder="Any", width=180)
        )
    if entries and task.labels:
        cells = examples.confusions(entries[0], task)
        confusion = widgets.optional(
            "Gold → answer",
            cells,
            "confusion",
            placeholder="Any",
            width=260,
            help="The first model's answer.",
        )
    if category is None:
        word = st.text_input("Whole word", key="word", placeholder="Any", width=130, **URL)
        with st.spinner("Reading the texts"):
            names = {name: name for name in features(task, split).named}
        within = Slice(
            (word or "").strip(),
            tuple(
                widgets.several("Rows with", names, "with", placeholder="Any length, overlap, …")
            ),
        )
    return examples.Filter(
        tuple(filter(None, tags)), within, (text or "").strip(), confusion=confusion
    )
