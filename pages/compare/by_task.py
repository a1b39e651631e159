"""The By task tab: the gap on each task, with counts that lead to their examples."""

import streamlit as st

from glue_core.render.html import Link
from glue_core.results.comparison.compare import CompareResult
from glue_core.results.links import ToExamples
from glue_core.results.table import Target
from glue_core.text import markdown
from pages.compare.view import CompareView
from pages.shared import show


def draw(view: CompareView, result: CompareResult) -> None:
    """Draw the plot, and say what it shows. Its links open this page's own Examples tab."""

    def link(target: Target) -> Link:
        assert isinstance(target, ToExamples)
        examples = {"view": "Examples", "task": target.task.name, "outcome": target.outcome}
        return view.link_to(view.FILTERS, to_examples=True, **examples)

    show.table(result.by_task(), link=link)
    if details := result.verdict.details:
        st.markdown("\n".join(f"- {markdown(sentence)}" for sentence in details))
