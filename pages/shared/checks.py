"""Draw whether some scores are usual: on the leaderboard for typed ones, and on a model's page."""

import streamlit as st

from glue_core.results.check.check import CheckResult
from glue_core.text import markdown
from pages.shared import show


def strips(result: CheckResult) -> None:
    """Draw each score's dot in a strip of its references."""
    show.table(result.table(), "check")


def explanations(result: CheckResult) -> None:
    """List what could explain each unusual score, or each gap."""
    lines = []
    for heading, sentences in result.explanations():
        lines += [f"\n**{markdown(heading)}**\n", *(f"- {markdown(each)}" for each in sentences)]
    if lines:
        st.markdown("\n".join(lines))


def references(result: CheckResult) -> None:
    """List the references."""
    if (table := result.references()).rows:
        st.subheader("The references", anchor=False)
        show.table(table, "references")
