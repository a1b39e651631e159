"""The By task tab: one task's confusion matrix, calibration and errors."""

import streamlit as st

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.results.diagnostics import answers, doubts, example_lists, marked
from glue_core.results.model.scores import is_informative
from glue_core.store import Entry
from pages.model.view import ModelView
from pages.shared import answers as answer_charts
from pages.shared import boards, controls, example_list, frame, missing_data, show
from pages.shared.views import ExamplesView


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
    _without_doubtful(entry, task)
    left, right = st.columns([2, 3], gap="medium")
    with left:
        answer_charts.draw(entry, task, "residual")
    with right:
        if not missing_data.has_labels(task, entry.split, "see more"):
            return
        if calibration := answers.calibration_plot(entry, task):
            show.table(calibration, "calibration")
    st.subheader("Its most confident errors" if calibration else "Its errors", anchor=False)
    example_list.listing(view, example_lists.errors(entry, task), "wrong")


def _without_doubtful(entry: Entry, task: Task) -> None:
    """Give the score without the examples that the owner doubts, and lead to those."""
    if not (sentence := doubts.sentence(entry, task, frame.marks(), show.MARKDOWN)):
        return
    doubted = ExamplesView(
        benchmark=boards.benchmark_name(),
        task=task.name,
        models=(entry.name,),
        outcome="All",
        marked=marked.DOUBTFUL,
    )
    with st.container(horizontal=True, vertical_alignment="center", gap="small"):
        st.markdown(sentence, width="content", help=doubts.CAUTION)
        show.links({"Read them": doubted.link(to_examples=True)}, width="content")
