"""The One category tab: one model's examples there, and how every model does."""

from collections.abc import Mapping

import streamlit as st

from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.render.html import Link
from glue_core.results.diagnostics import answers, example_lists, many_models
from glue_core.results.links import ToCategory, ToExamples
from glue_core.results.table import Target
from glue_core.store import NO_PREDICTIONS, Entry
from glue_core.text import markdown
from pages.diagnostics.view import DiagnosticsView
from pages.shared import controls, example_list, missing_data, show


def draw(
    view: DiagnosticsView,
    category_set: CategorySet,
    entries: tuple[Entry, ...],
    named: Mapping[str, Entry],
) -> None:
    """Draw the tab. `named` has every model and seed that can be chosen."""

    def link(target: Target) -> Link:
        if isinstance(target, ToCategory):
            return view.link_to(["confusion"], to_examples=True, model=target.entry.name)
        assert isinstance(target, ToExamples)
        others = [field for field in view.FILTERS if field != "category"]
        return view.link_to(others, to_examples=True, confusion=target.confusion, outcome="All")

    task, categories = category_set.task, many_models.describe(entries, category_set)
    with st.container(horizontal=True):
        labels = {name: about.name for name, about in categories.items()}
        controls.select(
            view,
            "category",
            "Category",
            labels,
            labels=labels,
            clears=["confusion", "domain"],
            label_visibility="collapsed",
        )
        controls.select(
            view,
            "model",
            "Model",
            named,
            entries[0].name,
            clears=["confusion"],
            label_visibility="collapsed",
        )
    if view.model not in named:  # the page has said so
        return
    entry, about = named[view.model], controls.found(categories, view.category, "category")
    show.answer(f"**{markdown(about.name)}.** {markdown(about.description)}", [about.size])
    compared = entries if entry in entries else (*entries, entry)
    plot = many_models.one_category(compared, category_set, view.category, view.model)
    if entry.published:
        show.table(plot, link=link)
        show.notes([f"{entry.name} is published, with {NO_PREDICTIONS}."])
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        if missing_data.has_labels(task, entry.split):
            beside = controls.present(named, view.beside, "model")
            outcomes, _ = example_lists.outcomes([entry], task, view.outcome)
            example_list.browse(
                view,
                task,
                entry.split,
                [entry],
                outcomes,
                beside=beside,
                others=named,
                own_category=True,
            )
    with right:
        if matrix := answers.confusion_matrix(entry, task, view.category):
            show.table(matrix, "confusion", link)
        show.table(plot, link=link)
