"""The By kind of example tab: a word or a length of the user's choice, and the kinds found."""

import streamlit as st

from glue_core.benchmark import Task
from glue_core.results.diagnostics import example_lists, findings
from glue_core.store import Entry
from glue_core.text import interval_clause, markdown, rounded
from pages.model.by_task import choose_task
from pages.model.view import ModelView
from pages.shared import boards, controls, example_list, missing_data, show


def draw(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    """Draw the tab."""
    task = choose_task(view, entry, tasks)
    if not missing_data.has_labels(task, entry.split, "search its examples"):
        return
    st.subheader("Try a word or a length", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word = controls.search(
            view, "keyword", "Word or phrase", placeholder="Such as: because", width=240
        )
        shortest = controls.count(view, "shortest", "At least this many words", width=190)
        longest = controls.count(view, "longest", "At most (0 for no limit)", width=190)
    if word or shortest or longest:
        scores, errors = example_lists.own_slice(entry, task, word, shortest, longest)
        with st.container(horizontal=True):
            for part in scores:
                right = f"Right: {rounded(part.right)}%{interval_clause(part.interval)}"
                st.metric(
                    markdown(part.title),
                    rounded(part.score),
                    right,
                    "off",
                    delta_arrow="off",
                    border=True,
                )
        if len(errors.rows):
            st.markdown("Its errors among them:")
        example_list.listing(view, errors)
    st.subheader("Found automatically", anchor=False)
    with st.spinner("Searching for what sets it apart"):
        listed = findings.in_slices(entry, boards.runs(), task)
    show.findings(listed)
