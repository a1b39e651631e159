"""The Errors tab: the gap in each category of a set, and on the kinds of example that stand out."""

import streamlit as st

from glue_core.analysis.average import between, with_diagnostics
from glue_core.results.comparison import tables
from glue_core.results.comparison.compare import CompareResult, compare_entries
from glue_core.results.diagnostics import findings
from glue_core.text import counted
from pages.compare.view import CompareView
from pages.shared import controls, frame, missing_data, show


def draw(view: CompareView, result: CompareResult) -> None:
    """Draw the tab."""
    if result.category_sets(frame.marks()):
        _by_category(view, result)
    if result.comparison.answered:
        _by_kind_of_example(result)


def _by_category(view: CompareView, result: CompareResult) -> None:
    """Draw the choice of a set, and its plot. It opens on the set with the most to show."""
    a, b = result.comparison.a, result.comparison.b
    sets = {each.name: each for each in result.category_sets(frame.marks())}
    with st.spinner("Testing the categories"):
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


def _by_kind_of_example(result: CompareResult) -> None:
    comparison = result.comparison
    with st.spinner("Searching the examples"):
        count, listed = findings.between(comparison)
    if count:
        kinds = counted(count, "kind")
        show.findings(listed, f"The gap is unusual on {kinds} of example")
    missing_data.has_labels(comparison.answered[0], comparison.a.split, "search its examples")
