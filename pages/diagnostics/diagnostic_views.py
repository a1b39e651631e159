"""The tabs of Diagnostics: the heatmap, one category, and pairs."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.category_scores import COMPARE_WITHIN, OVERALL
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.analysis.leaderboard.ranking import Point
from glue_core.benchmark import Task
from glue_core.render import plots
from glue_core.render.html import Cell, Heading, Line, Link, Section, Table
from glue_core.store import NO_PREDICTIONS, Entry, with_seeds
from glue_core.text import capitalised, counted, markdown, rounded
from pages.diagnostics.view import DiagnosticsView
from pages.shared import (
    boards,
    category_groups,
    controls,
    example_list,
    frame,
    grids,
    missing_data,
    show,
)

GAP_REACH = 50  # points at which a gap has its strongest colour


def choose_models(view: DiagnosticsView, able: Sequence[Entry], most: int) -> None:
    shown, every = view.models or (), with_seeds(able)
    others = sum(entry.name not in shown for entry in able)
    label = (
        f"{len(shown)} of {len(shown) + others:,} models"
        if others
        else counted(len(shown), "model")
    )
    with st.popover(label, icon=":material/checklist:", key="models"):
        controls.several(view, "models", "Models to show", every, clears=["gap_to"], width=340)
    if others and len(shown) < most:
        words = "Show all" if len(able) <= most else f"Show the best {most}"
        show.links({words: view.link_to(["models"])}, width="content")


def heatmap(view: DiagnosticsView, chosen: CategorySet, entries: tuple[Entry, ...]) -> None:
    task = chosen.task
    measure = capitalised(task.measure)
    kinds: dict[str, category_scores.View] = {measure: "score"}
    if task.labels and not entries[0].published:
        kinds.setdefault("Accuracy", "accuracy")
    if entries[1:] or view.show == "Gap":
        kinds["Gap"] = "gap"
    named, reference = {entry.name: entry for entry in entries}, None
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        kind = controls.switch(
            view, "show", "Measure", kinds, labels={"Gap": "Gap to other models"}
        )
        if kind == "gap":
            labels = {"": "To the average of the others", **{name: f"To {name}" for name in named}}
            controls.select(
                view,
                "gap_to",
                "Gap to",
                labels,
                labels=labels,
                label_visibility="collapsed",
                width=260,
            )
            reference = controls.found(named, view.gap_to, "model") if view.gap_to else None
        places = category_scores.places(entries, task, chosen.key)
        groups = category_groups.choose(view, chosen, places)
    grid = category_scores.grid(entries, task, kind, reference, chosen.key)
    title, reach = {
        "score": (measure, -category_scores.lowest(task)),
        "accuracy": ("Accuracy", 0),
        "gap": (
            f"Gap in {task.measure} to {reference.name if reference else 'the others'}",
            GAP_REACH,
        ),
    }[kind]
    brief = replace(
        view, models=None
    )  # a click keeps them, and hundreds of links need not name them

    def to_cell(model: str, category: str) -> Link:
        cell = {"view": "Phenomenon", "model": model, "category": category, "outcome": "Wrong"}
        return brief.link_to(view.FILTERS, to_examples=True, **cell)

    def heading(category: str) -> Cell:
        level, toggle = places[category][0], groups.toggle(category)
        style = {"fine": "gb-inner", "domain": ""}.get(level, "gb-strong")
        if toggle:
            style += " gb-open" if groups.is_open(category) else " gb-closed"
        return Cell(
            category_scores.title(chosen.short(category), *places[category]),
            toggle,
            hint=frame.benchmark().category(task, category).description,
            style=style,
        )

    grid = grid[grid["category"].map(groups.shows)]
    show.notes(
        [
            "Click a cell to read that model's errors"
            + (", or a group to see its parts." if not all(map(groups.shows, places)) else "."),
            COMPARE_WITHIN,
        ]
    )
    # Nothing follows the table, so that the page cannot scroll its headings out of sight.
    show.table(
        grids.heatmap(
            grid,
            title,
            task.with_split(entries[0].split),
            reach,
            heading,
            lambda name: _to_model(named[name]),
            to_cell,
        )
    )


def failures(
    view: DiagnosticsView,
    chosen: CategorySet,
    entries: tuple[Entry, ...],
    named: Mapping[str, Entry],
) -> None:
    """One model's examples in one category, and beside them how every model does there."""
    task = chosen.task
    grid = category_scores.grid(entries, task, tag_set=chosen.key).drop_duplicates("category")
    categories = {cell["category"]: cell for cell in grid.to_dict("records")}
    with st.container(horizontal=True):
        controls.select(
            view,
            "category",
            "Category",
            categories,
            labels={name: chosen.short(name) for name in categories},
            clears=["confusion", "domain"],
        )
        controls.select(view, "model", "Model", named, entries[0].name, clears=["confusion"])
        if not entries[0].published:
            controls.several(
                view, "beside", "Also show the answers of", named, placeholder="Other models"
            )
    if view.model not in named:  # the page has said so
        return
    entry = named[view.model]
    _describe(chosen, view.category, controls.found(categories, view.category, "category"))
    compared = entries if entry in entries else (*entries, entry)
    if entry.published:
        _every_model(view, chosen, compared)
        show.notes([f"{entry.name} is published, with {NO_PREDICTIONS}."])
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if missing_data.has_labels(task, entry.split):
            beside = controls.present(named, view.beside, "model")
            outcomes = examples.outcomes([entry], task, asked=view.outcome)
            example_list.browse(
                view, task, entry.split, [entry], outcomes, beside=beside, own_category=True
            )
    with right:
        _confusion(view, chosen, entry)
        _every_model(view, chosen, compared)


def pairs(task: Task, entries: tuple[Entry, ...]) -> None:
    found = {entry: own for entry in entries if (own := category_scores.pair_scores(entry, task))}
    first, axis = next(iter(found.values())), plots.Axis.over([0, 100])
    st.markdown(
        f"Each of the {first['pairs']:.0f} pairs of sentences is asked in both orders. In "
        f"{first['asymmetric']:.0f} of them, the order changes the true label. A model that gives "
        "those the same answer twice is ignoring which sentence comes first."
    )
    lines = [
        Line(
            [
                Cell(entry.name, _to_model(entry)),
                *(
                    cell
                    for key, mark in (("both_right", ""), ("same_answer", "gb-a"))
                    for cell in (
                        Cell(f"{rounded(own[key])}%", style="gb-narrow"),
                        axis.cell(own[key], (0, own[key]), mark),
                    )
                ),
            ]
        )
        for entry, own in sorted(found.items(), key=lambda item: -item[1]["both_right"])
    ]
    headings = [Heading("Model")]
    for title, note in (
        ("Right in both orders", "% of all pairs; higher is better"),
        ("Ignores the order", "% of pairs where it matters; lower is better"),
    ):
        headings += [
            Heading("Share"),
            Heading(title, note, style="gb-plot gb-half", ticks=axis.ticks()),
        ]
    show.table(Table(f"Pairs in both orders, on {task.name}", headings, [Section(lines)]))


def _confusion(view: DiagnosticsView, chosen: CategorySet, entry: Entry) -> None:
    task, category = chosen.task, view.category
    if not task.labels or (cells := breakdown.confusion(entry, task, category)).empty:
        return

    def to_cell(cell: str) -> Link:
        others = [field for field in view.FILTERS if field != "category"]
        return view.link_to(others, to_examples=True, confusion=cell, outcome="All")

    linked = breakdown.is_countable(entry, task, category)
    table = grids.confusion(entry, task, cells, to_cell if linked else None, chosen.short(category))
    show.table(table, "confusion")
    show.notes(
        [
            f"The answers of {entry.name} in this category.",
            "Click a number to read those examples."
            if linked
            else breakdown.how_counted(entry, task, category),
        ]
    )


def _every_model(view: DiagnosticsView, chosen: CategorySet, entries: tuple[Entry, ...]) -> None:
    task, kinds = chosen.task, {entry.name: entry.kind for entry in entries}
    grid = category_scores.grid(entries, task, tag_set=chosen.key)
    cells = grid[grid["category"] == view.category].sort_values(
        "value", ascending=False, kind="stable"
    )
    points = [
        Point(name, kinds[name], value, None if pd.isna(low) else (low, high))
        for name, value, low, high in cells[["model", "value", "low", "high"]].itertuples(
            index=False
        )
    ]
    show.table(
        plots.plot(
            points,
            "Model",
            f"{task.measure} in this category",
            link=lambda name: view.link_to(["confusion"], to_examples=True, model=name),
            chosen=view.model,
            title=f"{task.with_split(entries[0].split)}: {chosen.short(view.category)}",
        )
    )


def _describe(chosen: CategorySet, category: str, facts: Mapping[Any, Any]) -> None:
    about = frame.benchmark().category(chosen.task, category)
    description = "Every example of the set." if category == OVERALL else about.description
    example = f" For example: {about.example}" if about.example else ""
    with st.container(gap=None):
        st.markdown(f"**{markdown(chosen.short(category))}.** {markdown(description + example)}")
        if facts["mix"]:
            show.notes([f"{counted(int(facts['n']), 'example')}. True labels: {facts['mix']}."])


def _to_model(entry: Entry) -> Link:
    return boards.to_model(entry, boards.board_name(entry.benchmark, "paper-test"))
