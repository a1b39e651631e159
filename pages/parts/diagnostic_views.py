"""The tabs of Diagnostics: the heatmap, one phenomenon, and pairs."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from glue_core.analysis import diagnostics, examples
from glue_core.analysis.diagnostics import OVERALL, View
from glue_core.analysis.landscape import human_scores
from glue_core.benchmark import Benchmark, Task
from glue_core.benchmark.schema import SIGNED_METRICS
from glue_core.charts import figures, grids
from glue_core.charts.style import Chart
from glue_core.scoring.scorecard import ROUGH
from glue_core.store import Entry
from glue_core.store.entries import NO_PREDICTIONS
from glue_core.text import counted, markdown, rounded
from pages.parts import corpus_gate, example_list, frame, widgets


def human_score(benchmark: Benchmark, task: Task) -> float | None:
    known = human_scores(benchmark).get(task.key)
    return sum(known.values()) / len(known) if known else None


def heatmap(task: Task, entries: tuple[Entry, ...]) -> None:
    views: dict[str, View] = {task.measure[0].upper() + task.measure[1:]: "score"}
    views |= (
        {"Accuracy": "accuracy"}
        if task.labels and entries[0].runs and "Accuracy" not in views
        else {}
    )
    views |= {"Gap": "gap"} if len(entries) > 1 else {}
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        view = widgets.switch("Show", views, "show")
        reference = None
        if view == "gap":
            named = {f"To {entry.name}": entry for entry in entries}
            reference = widgets.optional(
                "Gap to",
                named,
                "gap-to",
                placeholder="To the other models",
                label_visibility="collapsed",
                width=240,
            )
        fine = widgets.switch("Detail", {"All categories": True, "Coarse only": False}, "detail")
        st.caption("Click a cell to read that model's failures there.")

    def open_cell(mark: dict[str, str]) -> None:
        cell = {"category": mark["category"], "model": mark["model"]}
        widgets.choose({"tab": "Phenomenon", "outcome": "Wrong", **cell})

    widgets.draw(
        _heatmap,
        task,
        entries,
        view,
        reference,
        fine,
        alt="Models by phenomenon",
        key="heatmap",
        on_pick=open_cell,
        wide=len(entries) > 5,
    )
    st.caption(
        "Compare along a row, not down a column: categories differ in their mix of labels. "
        f"Figures in (brackets) rest on {ROUGH}, so they are rough. A "
        "grey dash is undefined."
    )


def phenomenon(task: Task, entries: tuple[Entry, ...]) -> None:
    grid = diagnostics.grid(entries, task)
    names = {name: name for name in grid["category"].unique()}
    with st.container(horizontal=True):
        category = widgets.select("Phenomenon", names, "category", width=280)
        entry = widgets.select("Model", widgets.with_seeds(entries), "model", width=260)
        others = {e.name: e for e in entries if e.runs}
        beside = (
            widgets.several(
                "Beside it", others, "beside", max_selections=5, placeholder="Other models' answers"
            )
            if others
            else []
        )
    _describe(task, grid[grid["category"] == category].iloc[0])
    if not entry.runs:
        widgets.draw(
            _models, frame.benchmark(), task, entries, category, alt="Every model in this category"
        )
        st.caption(f"These rows are published, with {NO_PREDICTIONS}.")
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.draw(
            _models,
            frame.benchmark(),
            task,
            entries,
            category,
            alt="Every model in this category",
            key="models",
            on_pick=lambda mark: widgets.choose({"model": mark["name"]}),
        )
    if task.labels:
        with right:
            st.caption(
                f"The answers of {markdown(entry.name)}. Click a cell to filter the examples."
            )
            widgets.draw(
                _confusion,
                entry,
                task,
                category,
                alt="Confusion matrix",
                key="confusion",
                on_pick=lambda mark: widgets.choose(
                    {"confusion": f"{mark['gold']} → {mark['prediction']}", "outcome": "All"}
                ),
            )
    if corpus_gate.has_labels(task, entry.split):
        outcomes: dict[str, Callable[[Entry, Task], Any]] = {
            "Wrong": examples.failing,
            "Right": examples.passing,
            "All": lambda *_: np.True_,
        }
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"Examples for {markdown(entry.name)}", anchor=False)
            outcome = widgets.switch("Outcome", outcomes, "outcome")
        shown = [entry, *(other for other in beside if other is not entry)]
        example_list.browse(
            task, entry.split, shown, outcome(entry, task), "" if category == OVERALL else category
        )


def pairs(task: Task, entries: tuple[Entry, ...]) -> None:
    found = {entry.name: f for entry in entries if (f := diagnostics.pair_scores(entry, task))}
    table = pd.DataFrame(found).T.reset_index(names="Model")
    first = table.iloc[0]
    st.markdown(
        f"Each of the {first['pairs']:.0f} pairs is asked both ways. In "
        f"{first['asymmetric']:.0f} of them the two labels differ, so one answer for both shows "
        "that a model ignores which sentence comes first."
    )
    bar: dict[str, Any] = {"format": "%.1f%%", "min_value": 0, "max_value": 100}
    st.dataframe(
        table[["Model", "both_right", "same_answer"]],
        column_config={
            "both_right": st.column_config.ProgressColumn(
                "Both directions right", color="blue", **bar
            ),
            "same_answer": st.column_config.ProgressColumn(
                "One answer where labels differ (lower is better)", color="orange", **bar
            ),
        },
        hide_index=True,
        height="content",
    )


def _describe(task: Task, cell: "pd.Series[str]") -> None:
    about = frame.benchmark().category(cell["category"])
    with st.container(border=True):
        description = task.description if cell["category"] == OVERALL else about.description
        st.markdown(
            f"**{markdown(cell['category'])}.** {markdown(description)} {markdown(about.example)}"
        )
        if cell["mix"]:
            families = (
                f" in {counted(int(cell['families']), 'group')} that share sentences"
                if pd.notna(cell["families"]) and task.paired
                else ""
            )
            rough = " So few make the intervals rough." * bool(cell["rough"])
            st.caption(
                markdown(f"{counted(int(cell['n']), 'row')}{families}: {cell['mix']}.{rough}")
            )


def _heatmap(
    task: Task, entries: tuple[Entry, ...], view: View, reference: Entry | None, fine: bool
) -> Chart:
    grid = diagnostics.grid(entries, task, view, reference)
    grid = grid if fine else grid[grid["level"] != "fine"]
    if view == "gap":
        return grids.heatmap(
            grid, f"Gap in {task.measure} to {reference.name if reference else 'the others'}", 50
        )
    signed = view == "score" and task.metrics[0] in SIGNED_METRICS
    return grids.heatmap(
        grid, task.measure if view == "score" else "Accuracy", 100 if signed else None
    )


def _models(benchmark: Benchmark, task: Task, entries: tuple[Entry, ...], category: str) -> Chart:
    grid, kinds = diagnostics.grid(entries, task), {entry.name: entry.kind for entry in entries}
    cells = grid[grid["category"] == category].sort_values("value", ascending=False)
    rows = zip(cells["model"], cells["value"], cells["low"], cells["high"], strict=True)
    human = human_score(benchmark, task)
    lines = {f"Human, whole set: {rounded(human)}": human} if human else {}
    return figures.points(
        ((name, kinds[name], v, (low, high)) for name, v, low, high in rows),
        f"{task.measure}: {category}",
        lines,
    )


def _confusion(entry: Entry, task: Task, category: str) -> Chart:
    return grids.confusion(diagnostics.confusion(entry, task, category), task.labels)
