"""A run's answers to one task, on Tasks and on Model: its confusion matrix, or its scatter."""

import streamlit as st

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.render.charts import scatter
from glue_core.results.diagnostics import answers
from glue_core.store import Entry
from pages.shared import links, show


def draw(entry: Entry, task: Task, field: str = "prediction") -> None:
    """Draw the answers against the true ones. `field` is what a scatter has on its y axis."""
    if unreadable := answers.unreadable(entry, task):
        sentence, examples = unreadable
        show.links({"Read the examples": links.to(examples)}, sentence)
    if task.kind == "classification":
        if matrix := answers.confusion_matrix(entry, task):
            show.table(matrix, "confusion")
        return
    show.chart(scatter.answers, entry, task, field, title=answers.title(entry, task))
    if task.kind == "regression" and not datasets.gold(task, entry.split):
        st.caption("A larger circle is more examples. With the data, each example gets a point.")
