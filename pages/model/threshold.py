"""The Threshold tab: precision, recall and score at any threshold, and the examples that flip."""

from collections.abc import Sequence

import streamlit as st

from glue_core.benchmark import Task
from glue_core.render.charts.thresholds import threshold_curves
from glue_core.results.model import thresholds
from glue_core.results.model.thresholds import ThresholdResult
from glue_core.store import Entry
from pages.model.view import ModelView
from pages.shared import address, controls, example_list, missing_data, show

_FLIPS = {
    thresholds.ALL_FLIPS: "All",
    thresholds.TURN_RIGHT: "Turn right",
    thresholds.TURN_WRONG: "Turn wrong",
}


def draw(view: ModelView, entry: Entry, tasks: Sequence[Task]) -> None:
    """Draw the tab. Without a threshold or a precision, it shows the best threshold."""
    advice = "A threshold needs two labels and probabilities. Choose a task above."
    named = {task.name: task for task in tasks}
    task = controls.switch(view, "task", "Task", named, clears=view.OF_ONE_THRESHOLD, advice=advice)
    if not missing_data.has_labels(task, entry.split, "try other thresholds"):
        return
    threshold = controls.number_in(view, "threshold", 1)
    precision = controls.number_in(view, "precision", 100)
    if view.label and view.label not in task.labels:
        show.info(f"{task.name} has no label “{view.label}”, so that is left out.")
        view.label = ""
    view.label = view.label or thresholds.usual_label(task)
    answer = st.container()
    for_label, for_threshold, for_precision = st.columns([1, 3, 1], gap="medium")
    with for_label:
        clears = ("threshold", "precision")
        label = controls.select(view, "label", "Positive label", task.labels, clears=clears)
    result = thresholds.at_threshold(entry, task, label, threshold, precision)
    with for_threshold:
        _slider(result.point.threshold)
    with for_precision:
        _precision_box(result.precision)
    answer.markdown(result.sentence(show.MARKDOWN), help=thresholds.METHOD)
    left, right = st.columns(2, gap="medium")
    with left:
        show.chart(threshold_curves, result.model, result.point.threshold, title=result.title)
    with right:
        show.table(result.table())
        if view.threshold or view.precision:
            show.links({"Go to the best threshold": view.link_to(["threshold", "precision"])})
    _flips(view, result)


def _slider(threshold: float) -> None:
    def moved(new: float) -> None:
        address.change(["precision"], threshold=f"{new:g}")

    st.select_slider(
        "Threshold",
        sorted({*thresholds.STEPS, threshold}),
        threshold,
        lambda step: f"{step:g}",
        **controls.showing("threshold", threshold, moved),
    )


def _precision_box(precision: float | None) -> None:
    def asked(new: float | None) -> None:
        address.change(["threshold"], precision="" if new is None else f"{new:g}")

    st.number_input(
        "Or ask for a precision",
        0.0,
        100.0,
        precision,
        1.0,
        "%g",
        placeholder="Such as 95",
        **controls.showing("precision", precision, asked),
    )


def _flips(view: ModelView, result: ThresholdResult) -> None:
    st.subheader("The examples that flip", anchor=False)
    flips = result.flips()
    if not len(flips[thresholds.ALL_FLIPS].rows):
        show.info(f"No example flips at this threshold. {result.group_rule}".strip())
        return
    labels = {kind: f"{words} ({len(flips[kind].rows):,})" for kind, words in _FLIPS.items()}
    with st.container(horizontal=True, vertical_alignment="center"):
        listed = controls.switch(view, "flips", "Kind of flip", flips, labels=labels)
        show.notes(["A card has the answer as submitted. The nearest to the threshold come first."])
    example_list.listing(view, listed)
