"""The tabs of Diagnostics: the heatmap, one phenomenon, and pairs."""

from typing import Any

import pandas as pd
import streamlit as st

from glue_core.analysis import diagnostics, examples
from glue_core.analysis.diagnostics import OVERALL, View
from glue_core.benchmark import Task
from glue_core.charts import grids, scores
from glue_core.scoring.scorecard import ROUGH
from glue_core.store import NO_PREDICTIONS, Entry, with_seeds
from glue_core.text import counted, markdown
from pages.parts import corpus_gate, example_list, frame, widgets


def heatmap(task: Task, entries: tuple[Entry, ...]) -> None:
    views: dict[str, View] = {task.measure[0].upper() + task.measure[1:]: "score"}
    views |= (
        {"Accuracy": "accuracy"}
        if task.labels and not entries[0].published and "Accuracy" not in views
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
        grids.heatmap,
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
        f"Scores in (brackets) rest on {ROUGH}, so they are rough. A "
        "grey dash is undefined."
    )


def phenomenon(task: Task, entries: tuple[Entry, ...]) -> None:
    grid = diagnostics.grid(entries, task)
    names = {name: name for name in grid["category"].unique()}
    with st.container(horizontal=True):
        category = widgets.select("Phenomenon", names, "category", width=280)
        entry = widgets.select("Model", with_seeds(entries), "model", width=260)
        others = {e.name: e for e in entries if not e.published}
        beside = (
            widgets.several(
                "Beside it", others, "beside", max_selections=5, placeholder="Other models' answers"
            )
            if others
            else []
        )
    _describe(task, grid[grid["category"] == category].iloc[0])
    if entry.published:
        widgets.draw(
            scores.models_in_category, task, entries, category, alt="Every model in this category"
        )
        st.caption(f"These rows are published, with {NO_PREDICTIONS}.")
        return
    left, right = st.columns([3, 2], gap="large")
    with left:
        widgets.draw(
            scores.models_in_category,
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
                grids.confusion,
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
        with st.container(horizontal=True, vertical_alignment="center"):
            st.subheader(f"Examples for {markdown(entry.name)}", anchor=False)
            outcome = widgets.switch("Outcome", examples.outcomes([entry], task), "outcome")
        shown = [entry, *(other for other in beside if other is not entry)]
        example_list.browse(
            task, entry.split, shown, outcome(), "" if category == OVERALL else category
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
            rough = " So few make the intervals rough." if cell["rough"] else ""
            st.caption(
                markdown(f"{counted(int(cell['n']), 'row')}{families}: {cell['mix']}.{rough}")
            )
