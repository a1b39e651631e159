"""The By task tab: one task's confusion matrix, calibration and errors."""

import streamlit as st

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.results.diagnostics import answers, example_lists
from glue_core.results.model.scores import is_informative
from glue_core.store import Entry
from pages.model.view import ModelView
from pages.shared import answers as answer_charts
from pages.shared import controls, example_list, missing_data, show


def choose_task(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> Task:
    """Draw the choice of a task. It opens on one whose answers can be read, and vary."""
    telling = (
        n for n, t in tasks.items() if datasets.gold(t, entry.split) and is_informative(entry, t)
    )
    return controls.switch(view, "task", "Task", tasks, None if view.task else next(telling, None))


def draw(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    """Draw the tab."""
    task = choose_task(view, entry, tasks)
    st.markdown(answers.sentence(entry, task, show.MARKDOWN))
    left, right = st.columns([2, 3], gap="medium")
    with left:
        answer_charts.draw(entry, task, "residual")
    with right:
        if not missing_data.has_labels(task, entry.split, "see more"):
            return
        if calibration := answers.calibration_plot(entry, task):
            show.table(calibration, "calibration")
    st.subheader("Its most confident errors" if calibration else "Its errors", anchor=False)
    example_list.listing(view, example_lists.errors(entry, task))
