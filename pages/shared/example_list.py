"""Filter a task's examples, page through them, and download what is filtered."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.analysis.diagnostics.category_scores import OVERALL
from glue_core.analysis.diagnostics.features import Mask, Slice, features
from glue_core.benchmark import Task
from glue_core.render import cards
from glue_core.render.documents import frame_csv
from glue_core.store import Entry
from glue_core.text import counted, markdown
from pages.shared import controls, missing_data, show, signing_in
from pages.shared.views import ListView, View

PAGE = 12
_ANY = {"": "Any"}
_REMOVE = "Remove that filter above."


def browse(
    view: ListView,
    task: Task,
    split: str,
    entries: Sequence[Entry],
    outcomes: Mapping[str, Callable[[], Mask]],
    *,
    labels: controls.Labels = controls.AS_NAMED,
    beside: Sequence[Entry] = (),
    own_category: bool = False,
) -> None:
    """The filters and the list. With `own_category`, the page has its own control for that."""
    with st.container(horizontal=True, vertical_alignment="center"):
        outcome = controls.switch(view, "outcome", "Outcome", outcomes, labels=labels)
        controls.search(
            view,
            "text",
            "Search the texts",
            placeholder="Search the texts",
            label_visibility="collapsed",
        )
        with st.popover(
            "Filters", icon=":material/filter_list:", key="filters", on_change="rerun"
        ) as panel:
            if panel.open:
                _panel(view, task, split, entries, own_category)
    _chips(view, task, own_category)
    named = tuple(name for name in (view.category, view.domain) if name not in ("", OVERALL))
    if not examples.has_data(task, split, examples.Filter(named)) and not missing_data.has_tags(
        task, split
    ):
        return
    within = examples.matching(
        task, split, _wanted(view, task, split, entries, named), next(iter(entries), None)
    )
    for entry in entries:  # a run may answer only some of the examples
        within &= ~np.isnan(examples.errors(entry, task))
    shown = [*entries, *(entry for entry in beside if entry not in entries)]
    listing(view, task, split, np.flatnonzero(within & outcome()), shown, int(within.sum()))


def listing(
    view: View, task: Task, split: str, rows: NDArray[np.intp], entries: Sequence[Entry], among: int
) -> None:
    """`among` is the number of examples that these were picked from."""
    if not len(rows):
        none = f"None of these {counted(among, 'example')} has this outcome."
        show.info(none if among else "No example matches. Remove a filter to see some.")
        return
    firsts = cards.one_a_pair(task, rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        of = f" out of {among:,}" if among > len(rows) else ""
        pairs = f", on {counted(len(firsts), 'card')}" if task.paired else ""
        st.markdown(f"**{counted(len(rows), 'example')}**{of}{pairs}", width="stretch")
        page = controls.pager(view, firsts.tolist(), PAGE)
        signing_in.download_button(
            "Download",
            partial(_csv, task, split, rows, entries),
            f"{task.key}-examples.csv",
            "text/csv",
            type="tertiary",
            icon=":material/download:",
        )
    show.notes(
        [
            breakdown.what_counts_as_right(task) if entries else "",
            examples.group_rule(entries, task),
            "A card has both orders of its two sentences." if task.paired else "",
            cards.MARKED if len(task.inputs) == 2 else "",
            cards.label_legend(task, entries),
        ]
    )
    st.html(cards.cards(task, split, np.array(page), entries))
    show.notes([task.disclosure])


def _csv(task: Task, split: str, rows: NDArray[np.intp], entries: Sequence[Entry]) -> bytes:
    return frame_csv(examples.table(task, split, rows, entries).reset_index())


def _panel(
    view: ListView, task: Task, split: str, entries: Sequence[Entry], own_category: bool
) -> None:
    subsets = examples.labels_of(task, split).categories
    domains = [name for name, subset in subsets.items() if subset.level == "domain"]
    if not own_category and (others := [name for name in subsets if name not in domains]):
        controls.select(view, "category", "Category", ["", *others], labels=_ANY)
    if domains:
        headings = {subsets[name].heading for name in domains}
        title = markdown(headings.pop()) if len(headings) == 1 else "Tag"
        controls.select(view, "domain", title, ["", *domains], labels=_ANY)
    if entries and task.labels:
        cells = ["", *examples.confusions(entries[0], task)]
        label = markdown(f"True label → answer of {entries[0].name}")
        names = {cell: breakdown.in_words(task, cell) for cell in cells}
        controls.select(view, "confusion", label, cells, labels=names | _ANY)
    controls.search(view, "word", "Whole word or phrase", placeholder="Any")
    kinds = features(task, split).named
    controls.several(
        view, "features", "Length, overlap and more", kinds, placeholder="Any", width=300
    )


def _chips(view: ListView, task: Task, own_category: bool) -> None:
    """The filters in force, each as a link that removes it."""
    words = {
        "category": "" if own_category else view.category,
        "domain": view.domain,
        "confusion": view.confusion
        and f"True label → answer: {breakdown.in_words(task, view.confusion)}",
        "word": view.word and f"With “{view.word}”",
        "half": view.half and "Only the half of the examples on which the finding was checked",
    }
    chips = {f"{text} ✕": view.link_to([field]) for field, text in words.items() if text}
    for name in view.features:
        rest = tuple(other for other in view.features if other != name)
        chips[f"{name} ✕"] = view.link_to(features=rest)
    if chips:
        show.links(chips, style="gb-chips")


def _wanted(
    view: ListView, task: Task, split: str, entries: Sequence[Entry], categories: tuple[str, ...]
) -> examples.Filter:
    subsets = examples.labels_of(task, split).categories
    for name in categories:
        controls.found(subsets, name, "category", _REMOVE)
    known = {name: name for name in features(task, split).named} if view.features else {}
    kinds = tuple(controls.present(known, view.features, "kind of example"))
    cell = None
    if view.confusion:
        cells = examples.confusions(entries[0], task) if entries and task.labels else {}
        cell = controls.found(cells, view.confusion, "pair of true label and answer", _REMOVE)
    within = Slice(view.word.strip(), kinds)
    return examples.Filter(categories, within, view.text.strip(), None, cell, bool(view.half))
