"""The Training tab: a run's scores on dev during training."""

import streamlit as st

from glue_core.render.charts.curves import learning_curves
from glue_core.results.model import sweeps
from glue_core.store import Entry
from pages.model.view import ModelView
from pages.shared import controls, show


def draw(view: ModelView, entry: Entry) -> None:
    """Draw the choice of a task, and its curves."""
    tasks = {task.name: task for task in sweeps.tasks_with_logs(entry)}
    task = controls.switch(view, "task", "Task", tasks)
    if not (summary := sweeps.training(entry, task, show.MARKDOWN)):
        show.info(f"The training logs of {task.name} have no metric in common.")
        return
    st.markdown(summary.sentence)
    show.chart(learning_curves, entry, task, title=f"{entry.name} on {task.name} during training")
    show.notes(summary.notes)
