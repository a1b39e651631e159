"""The By category tab: the gap in each category of a set."""

import streamlit as st

from glue_core.analysis.average import between, with_diagnostics
from glue_core.results.comparison import tables
from glue_core.results.comparison.compare import CompareResult, compare_entries
from pages.compare.view import CompareView
from pages.shared import controls, frame, missing_data, show


def draw(view: CompareView, result: CompareResult) -> None:
    """Draw the choice of a set, and its plot. It opens on the set with the most to show."""
    a, b = result.comparison.a, result.comparison.b
    sets = {each.name: each for each in result.category_sets(frame.marks())}
    with st.spinner("Testing categories and kinds of example"):
        # Categories count toward no average, so they are the same whichever is chosen.
        on_all_tasks = compare_entries(a, b, with_diagnostics(between(a, b)))
        plots = {n: tables.by_category(on_all_tasks.comparison, each) for n, each in sets.items()}
    default = tables.most_to_show(on_all_tasks.comparison, sets, plots)
    category_set = controls.switch(view, "set", "Set", sets, default, clears=["detail", "open"])
    plot = plots[category_set.name]
    if plot.rows:
        if sentence := tables.significant_categories(plot, show.MARKDOWN):
            st.markdown(sentence)
        show.table(plot)
    elif missing_data.has_tags(category_set.task, a.split):
        show.info(f"To be compared by category, both must answer all of {category_set.task.name}.")
