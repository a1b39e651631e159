"""The tab of a run's page that shows its scores on dev during training."""

import streamlit as st

from glue_core.analysis.sweeps.curves import curves
from glue_core.benchmark import Task
from glue_core.render.charts.curves import learning_curves
from glue_core.store import Entry
from glue_core.text import some_names
from pages.model.view import ModelView
from pages.shared import controls, show


def tasks_of(entry: Entry) -> dict[str, Task]:
    """Those of which any seed has a history."""
    logged = {key for run in entry.runs for key in run.info.history}
    return {task.name: task for key, task in entry.benchmark.tasks.items() if key in logged}


def draw(view: ModelView, entry: Entry) -> None:
    task = controls.switch(view, "task", "Task", tasks_of(entry))
    found = curves(entry, task)
    if found.each.empty:
        show.info(f"The training logs of {task.name} have no metric in common.")
        return
    st.markdown(found.sentence(show.MARKDOWN))
    show.chart(learning_curves, entry, task, alt=f"{entry.name} on {task.name} during training")
    notes = []
    if lacking := [run.name for run in entry.runs if task.key not in run.info.history]:
        notes.append(f"There is no training log of {task.name} for {some_names(lacking)}.")
    if len(found.mean) < found.each["at"].nunique():
        notes.append("The mean is drawn only where every seed has an evaluation.")
    if any(task.key in run.info.best_epoch for run in entry.runs):
        notes.append(
            "The board has each run's own best evaluation. That was chosen on dev, which flatters "
            "the score."
        )
    show.notes(notes)
