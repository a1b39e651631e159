"""The Sentence order tab, for a set whose pairs are asked in both orders."""

import streamlit as st

from glue_core.benchmark import Task
from glue_core.results.diagnostics import many_models
from glue_core.store import Entry
from pages.shared import show


def draw(task: Task, entries: tuple[Entry, ...]) -> None:
    """Draw how often each model is right in both orders, and how often it ignores the order."""
    explanation, plot = many_models.sentence_order(entries, task)
    st.markdown(explanation)
    show.table(plot)
