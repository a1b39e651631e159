"""Filter a task's examples, page through them, and download what is filtered."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
import streamlit as st
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets.marked_task import plain
from glue_core.datasets.tags import ALL
from glue_core.render import cards
from glue_core.render.html import Link
from glue_core.render.spreadsheet import frame_as_file
from glue_core.results.diagnostics import doubts, example_lists, marked
from glue_core.results.diagnostics.example_lists import ExampleList, Filter, Order, Outcomes, Slice
from glue_core.store import Entry
from glue_core.store.marks import Marks
from glue_core.text import counted, markdown, some_names
from pages.shared import boards, controls, frame, missing_data, show, signing_in
from pages.shared.controls import REMOVE_IT
from pages.shared.views import ListView, View

PAGE = 12
_ANY = {"": "Any"}


def browse(
    view: ListView,
    task: Task,
    split: str,
    entries: Sequence[Entry],
    outcomes: Outcomes,
    *,
    labels: controls.Labels = controls.AS_NAMED,
    beside: Sequence[Entry] = (),
    others: Iterable[str] = (),
    own_category: bool = False,
) -> None:
    """Draw the filters and the list.

    The answers of `others` can be shown too. With `own_category`, the page has a control for that.
    """
    task, marks = plain(task), frame.marks()
    voters = example_lists.strong_runs(boards.runs(), task, split)
    orders = example_lists.orders(entries, task, voters)
    if view.first not in orders:  # these models lack it
        view.first = ""
    with st.container(horizontal=True, vertical_alignment="center", key="list"):
        outcome = controls.switch(view, "outcome", "Outcome", outcomes, labels=labels)
        search = "Search the texts"
        controls.search(view, "text", search, placeholder=search, label_visibility="collapsed")
        if panel := controls.panel("Sort and filter", "filter_list"):
            with panel:
                if orders:
                    words = {"": "In their own order"} | {n: o.words for n, o in orders.items()}
                    controls.select(view, "first", "Sort", words, labels=words)
                _filters(view, task, split, entries, marks, own_category)
                if others:
                    label = "Also show the answers of"
                    controls.several(view, "beside", label, others, placeholder="No other model")
    order = orders.get(view.first)
    controls.chips(_chips(view, task, order, own_category))
    named = (name for name in (view.category, view.domain) if name not in ("", ALL))
    categories = tuple(name for name in named if not marked.is_tag(task, name))
    if example_lists.can_filter(task, split, categories) or missing_data.has_tags(task, split):
        wanted = _wanted(view, task, split, entries, categories)
        among = _marked_rows(view, task, split, marks)
        matches = example_lists.matching(task, split, entries, wanted, outcome(), beside, among)
        show.notes(remark.message for remark in marks.remarks if remark.task == task.key)
        if view.marked == marked.DOUBTFUL:
            show.notes(doubts.sentence(entry, task, marks) for entry in entries)
        noun = view.outcome.lower() if view.outcome in ("Wrong", "Right") else "examples"
        listing(view, matches.sorted_by(order), noun)


def listing(view: View, listed: ExampleList, noun: str = "examples") -> None:
    """Draw a page of examples, under their count, as in `10 of 28 wrong`, and their download."""
    task, count, marks = listed.task, len(listed.rows), frame.marks_for_cards()
    if not count:
        none = f"None of these {counted(listed.among, 'example')} has this outcome."
        show.info(none if listed.among else "No example matches. Remove a filter to see some.")
        return
    firsts = cards.one_a_pair(task, listed.rows)
    with st.container(horizontal=True, vertical_alignment="center", key="count"):
        words = f"**{count:,} of {listed.among:,} {noun}**"
        if listed.among <= count and noun == "examples":
            words = f"**{counted(count, 'example')}**"
        show.answer(words, listed.notes)
        page = controls.pager(view, firsts.tolist(), PAGE)
        signing_in.download_button(
            "Download",
            lambda: frame_as_file(listed.frame(marks)),
            f"{task.key}-examples.csv",
            "text/csv",
            type="tertiary",
            icon=":material/download:",
        )
    show.notes(cards.legend(listed))
    show.markup(cards.cards(replace(listed, rows=np.array(page)), marks), "examples")
    show.notes([task.disclosure])


def _filters(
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
        view,
        "features",
        "Length, overlap and more",
        features,
        placeholder="Any",
        format_func=example_lists.feature_in_words,
        width=300,
    )


def _chips(view: ListView, task: Task, order: Order | None, own_category: bool) -> dict[str, Link]:
    """Name the order and the filters in force, each with a link that removes it."""
    confusion = example_lists.confusion_in_words(task, view.confusion)
    words = {
        "category": "" if own_category else view.category,
        "domain": view.domain,
        "confusion": confusion and f"True label → answer: {confusion}",
        "marked": marked.KINDS[view.marked].words if view.marked in marked.KINDS else view.marked,
        "word": view.word and f"With “{view.word}”",
        "first": order.words if order else "",
        "beside": f"Beside {some_names(view.beside)}" if view.beside else "",
    }
    chips = {text: view.link_to([field]) for field, text in words.items() if text}
    for name in view.features:
        rest = tuple(other for other in view.features if other != name)
        chips[example_lists.feature_in_words(name)] = view.link_to(features=rest)
    return chips


def _marked_rows(view: ListView, task: Task, split: str, marks: Marks) -> NDArray[np.bool_]:
    """Read the view's filters on marks, and say if one names something that is not there."""
    if view.marked:
        controls.found(marked.KINDS, view.marked, "kind of mark", REMOVE_IT)
    in_use = marked.tags_by_category(marks, task, split)
    names = (name for name in (view.category, view.domain) if marked.is_tag(task, name))
    tags = [controls.found(in_use, name, "category", REMOVE_IT) for name in names]
    return marked.having(marks, task, split, view.marked, tags)


def _wanted(
    view: ListView, task: Task, split: str, entries: Sequence[Entry], categories: tuple[str, ...]
) -> Filter:
    """Read the view's filters, and say if one names something that is not there."""
    choices = example_lists.filter_choices(task, split, entries if view.confusion else ())
    for name in categories:
        controls.found(
            dict.fromkeys([*choices.categories, *choices.domains]), name, "category", REMOVE_IT
        )
    known = example_lists.feature_names(task, split) if view.features else []
    features = controls.present({name: name for name in known}, view.features, "kind of example")
    cell = None
    if view.confusion:
        cell = controls.found(
            choices.confusions, view.confusion, "pair of true label and answer", REMOVE_IT
        )
    within = Slice(view.word.strip(), tuple(features))
    return Filter(categories, within, view.text.strip(), cell)
