"""Filter a task's examples, page through them, and download what is filtered."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets.marked_task import plain
from glue_core.datasets.tags import ALL
from glue_core.render import cards
from glue_core.render.spreadsheet import frame_as_file
from glue_core.results.diagnostics import doubts, example_lists, marked
from glue_core.results.diagnostics.example_lists import ExampleList, Filter, Order, Outcomes, Slice
from glue_core.store import Entry
from glue_core.store.marks import Marks
from glue_core.text import counted, markdown
from pages.shared import boards, controls, frame, missing_data, show, signing_in
from pages.shared.views import ListView, View

PAGE = 12
_ANY = {"": "Any"}
_REMOVE = "Remove that filter above."


def browse(
    view: ListView,
    task: Task,
    split: str,
    entries: Sequence[Entry],
    outcomes: Outcomes,
    *,
    labels: controls.Labels = controls.AS_NAMED,
    beside: Sequence[Entry] = (),
    own_category: bool = False,
) -> None:
    """Draw the filters and the list. With `own_category`, the page has a control for that."""
    task, marks = plain(task), frame.marks()
    with st.container(horizontal=True, vertical_alignment="center"):
        outcome = controls.switch(view, "outcome", "Outcome", outcomes, labels=labels)
        search = "Search the texts"
        controls.search(view, "text", search, placeholder=search, label_visibility="collapsed")
        order = _choose_order(view, task, split, entries)
        if panel := controls.panel("Filters", "filter_list"):
            with panel:
                _panel(view, task, split, entries, marks, own_category)
    _chips(view, task, own_category)
    named = (name for name in (view.category, view.domain) if name not in ("", ALL))
    categories = tuple(name for name in named if not marked.is_tag(task, name))
    if example_lists.can_filter(task, split, categories) or missing_data.has_tags(task, split):
        wanted = _wanted(view, task, split, entries, categories)
        among = _marked_rows(view, task, split, marks)
        matches = example_lists.matching(task, split, entries, wanted, outcome(), beside, among)
        show.notes(remark.message for remark in marks.remarks if remark.task == task.key)
        if view.marked == marked.DOUBTFUL:
            show.notes(doubts.sentence(entry, task, marks) for entry in entries)
        listing(view, matches.sorted_by(order))


def listing(view: View, listed: ExampleList) -> None:
    """Draw a page of examples, under their count and a download of them all."""
    task, count, marks = listed.task, len(listed.rows), frame.marks_for_cards()
    if not count:
        none = f"None of these {counted(listed.among, 'example')} has this outcome."
        show.info(none if listed.among else "No example matches. Remove a filter to see some.")
        return
    firsts = cards.one_a_pair(task, listed.rows)
    with st.container(horizontal=True, vertical_alignment="center"):
        among = f" out of {listed.among:,}" if listed.among > count else ""
        pairs = f", on {counted(len(firsts), 'card')}" if task.paired else ""
        st.markdown(f"**{counted(count, 'example')}**{among}{pairs}", width="stretch")
        page = controls.pager(view, firsts.tolist(), PAGE)
        signing_in.download_button(
            "Download",
            lambda: frame_as_file(listed.frame(marks)),
            f"{task.key}-examples.csv",
            "text/csv",
            type="tertiary",
            icon=":material/download:",
        )
    show.notes([*listed.notes, *cards.legend(listed)])
    show.markup(cards.cards(replace(listed, rows=np.array(page)), marks), "examples")
    show.notes([task.disclosure])


def _choose_order(view: ListView, task: Task, split: str, entries: Sequence[Entry]) -> Order | None:
    """Draw the menu of orders. One that these models lack gives way to the examples' own."""
    voters = example_lists.strong_runs(boards.runs(), task, split)
    orders = example_lists.orders(entries, task, voters)
    if view.first not in orders:
        view.first = ""
    if orders:
        labels = {"": "In their own order"} | {name: each.words for name, each in orders.items()}
        controls.select(
            view, "first", "Sort", labels, labels=labels, label_visibility="collapsed", width=235
        )
    return orders.get(view.first)


def _panel(
    view: ListView,
    task: Task,
    split: str,
    entries: Sequence[Entry],
    marks: Marks,
    own_category: bool,
) -> None:
    choices = example_lists.filter_choices(task, split, entries)
    if marks.on(task, split):
        kinds = _ANY | {name: kind.words for name, kind in marked.KINDS.items()}
        controls.select(view, "marked", "Your marks", kinds, labels=kinds)
    categories = [*marked.tags_by_category(marks, task, split), *choices.categories]
    if categories and not own_category:
        controls.select(view, "category", "Category", ["", *categories], labels=_ANY)
    if choices.domains:
        heading = markdown(choices.domain_heading)
        controls.select(view, "domain", heading, ["", *choices.domains], labels=_ANY)
    if choices.confusions:
        label = markdown(f"True label → answer of {entries[0].name}")
        names = {cell: example_lists.confusion_in_words(task, cell) for cell in choices.confusions}
        controls.select(view, "confusion", label, ["", *names], labels=names | _ANY)
    controls.search(view, "word", "Whole word or phrase", placeholder="Any")
    features = example_lists.feature_names(task, split)
    controls.several(
        view, "features", "Length, overlap and more", features, placeholder="Any", width=300
    )


def _chips(view: ListView, task: Task, own_category: bool) -> None:
    """Draw the filters in force, each as a link that removes it."""
    confusion = example_lists.confusion_in_words(task, view.confusion)
    words = {
        "category": "" if own_category else view.category,
        "domain": view.domain,
        "confusion": confusion and f"True label → answer: {confusion}",
        "marked": marked.KINDS[view.marked].words if view.marked in marked.KINDS else view.marked,
        "word": view.word and f"With “{view.word}”",
    }
    chips = {f"{text} ✕": view.link_to([field]) for field, text in words.items() if text}
    for name in view.features:
        rest = tuple(other for other in view.features if other != name)
        chips[f"{name} ✕"] = view.link_to(features=rest)
    if chips:
        show.links(chips, style="gb-chips")


def _marked_rows(view: ListView, task: Task, split: str, marks: Marks) -> NDArray[np.bool_]:
    """Read the view's filters on marks, and say if one names something that is not there."""
    if view.marked:
        controls.found(marked.KINDS, view.marked, "kind of mark", _REMOVE)
    in_use = marked.tags_by_category(marks, task, split)
    names = (name for name in (view.category, view.domain) if marked.is_tag(task, name))
    tags = [controls.found(in_use, name, "category", _REMOVE) for name in names]
    return marked.having(marks, task, split, view.marked, tags)


def _wanted(
    view: ListView, task: Task, split: str, entries: Sequence[Entry], categories: tuple[str, ...]
) -> Filter:
    """Read the view's filters, and say if one names something that is not there."""
    choices = example_lists.filter_choices(task, split, entries if view.confusion else ())
    for name in categories:
        controls.found(
            dict.fromkeys([*choices.categories, *choices.domains]), name, "category", _REMOVE
        )
    known = example_lists.feature_names(task, split) if view.features else []
    features = controls.present({name: name for name in known}, view.features, "kind of example")
    cell = None
    if view.confusion:
        cell = controls.found(
            choices.confusions, view.confusion, "pair of true label and answer", _REMOVE
        )
    within = Slice(view.word.strip(), tuple(features))
    return Filter(categories, within, view.text.strip(), cell)
