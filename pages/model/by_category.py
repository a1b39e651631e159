"""The By category tab, on which each category leads to the examples that the run gets wrong."""

import streamlit as st

from glue_core.analysis.diagnostics.category_sets import answered_by, category_sets
from glue_core.results.diagnostics import categories, findings, many_models
from glue_core.store import Entry
from glue_core.text import listed
from pages.diagnostics import own_tags
from pages.diagnostics.view import DiagnosticsView
from pages.model.view import ModelView
from pages.shared import boards, controls, missing_data, show


def draw(view: ModelView, entry: Entry) -> None:
    """Draw the choice of a set, its plot, and the categories that stand out."""
    sets = {each.name: each for each in answered_by(entry) if each.key}
    add_own = DiagnosticsView(benchmark=view.benchmark, set=own_tags.NAME)
    more = {"Add your own categories": add_own.link()}
    if not sets:
        tasks = dict.fromkeys(each.task.name for each in category_sets(entry.benchmark) if each.key)
        show.info(
            "None of its tasks has categories."
            + (f" These have: {listed(tasks)}." if tasks else "")
        )
        show.links(more)
        return
    scored = next((name for name, each in sets.items() if each.task.in_score), None)
    category_set = controls.switch(view, "set", "Set", sets, scored, clears=["detail", "open"])
    task = category_set.task
    if not category_set.of(entry):
        if missing_data.has_labels(task, entry.split) and missing_data.has_tags(task, entry.split):
            show.info("None of the examples that it answers is in a category.")
        return
    sentence = categories.sentence(entry, category_set, show.MARKDOWN)
    st.markdown(f"{sentence} Click a category to read its errors there.")
    show.notes(many_models.set_notes(category_set))
    show.table(categories.category_plot(entry, category_set), "categories")
    if task.key in entry.scores:
        beside = DiagnosticsView(benchmark=view.benchmark, set=category_set.name, model=entry.name)
        more = {"See it beside other models": beside.link(), **more}
    show.links(more)
    st.subheader("What stands out", anchor=False)
    with st.spinner("Searching for what sets it apart"):
        standing_out = findings.in_categories(entry, boards.runs(), category_set)
    show.findings(standing_out)
