"""The Errors tab: the categories and slices where a model fails most."""

import streamlit as st

from glue_core import datasets
from glue_core.analysis.diagnostics.category_sets import category_sets
from glue_core.benchmark import Task
from glue_core.results.diagnostics import answers, errors, people
from glue_core.store import Entry
from pages.diagnostics import own_tags
from pages.diagnostics.view import DiagnosticsView
from pages.model.view import ModelView
from pages.shared import boards, controls, frame, links, missing_data, show


def draw(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    """Draw the choice of a task, the answer and the table. One task needs no choice."""
    options: dict[str, Task | None] = {"": None, **tasks} if len(tasks) > 1 else {**tasks}
    task = controls.switch(view, "task", "Task", options, labels={"": "All tasks"})
    with st.container(horizontal=True, vertical_alignment="center"):
        answer, word = st.container(), ""
        if task and datasets.gold(task, entry.split):
            label = "Try a word or phrase"
            word = controls.search(
                view, "keyword", label, placeholder=label, label_visibility="collapsed", width=240
            )
    with answer, st.spinner("Searching its errors"):
        runs = boards.runs()
        if task:
            plot = errors.on_one_task(entry, runs, task, word, frame.marks())
        else:
            plot = errors.on_all_tasks(entry, runs)
        st.markdown(errors.sentence(plot, show.MARKDOWN) or "It has no errors to sort.")
        if task and (siding := people.sentence(entry, task, show.MARKDOWN)):
            st.markdown(siding)
    if task and (unreadable := answers.unreadable(entry, task)):
        show.links({"Read them": links.to(unreadable[1])}, unreadable[0])
    if plot.rows:
        show.table(plot, "errors")
    _offer_data(entry, [task] if task else list(tasks.values()))
    _lead_on(view, entry, task)


def _offer_data(entry: Entry, tasks: list[Task]) -> None:
    """Offer to download the first examples or categories that this machine lacks."""
    for task in tasks:
        if not missing_data.has_labels(task, entry.split, "find more"):
            return
        if not missing_data.has_tags(task, entry.split):
            return


def _lead_on(view: ModelView, entry: Entry, task: Task | None) -> None:
    there = DiagnosticsView(benchmark=view.benchmark)
    heatmaps = {
        f"{each.name} beside other models": there.changed(set=each.name, model=entry.name).link()
        for each in category_sets(entry.benchmark, frame.marks())
        if task and each.task.key == task.key and task.key in entry.scores
        if each.key and each.is_answered_by(entry)
    }
    show.links(heatmaps | {"Add your own categories": there.changed(set=own_tags.NAME).link()})
