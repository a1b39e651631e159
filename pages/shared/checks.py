"""Draw whether some scores are usual: on the leaderboard for typed ones, and on a model's page."""

from collections.abc import Sequence

import streamlit as st

from glue_core.notices import Notice
from glue_core.results.check.check import CheckResult
from glue_core.text import markdown
from pages.shared import frame, show


def draw(result: CheckResult) -> None:
    """Draw the answer, and the evidence under it."""
    answer(result)
    evidence(result)


def answer(result: CheckResult, warnings: Sequence[Notice] = ()) -> None:
    """Say which scores are usual, and draw each one's dot in a strip of its references."""
    st.markdown(result.sentence(show.MARKDOWN))
    for warning in warnings:
        st.warning(frame.worded(warning), icon=":material/warning:")
    show.table(result.table(), "check")


def evidence(result: CheckResult) -> None:
    """List what could explain each unusual score or gap, and then the references."""
    lines = []
    for heading, sentences in result.explanations():
        lines += [f"\n**{markdown(heading)}**\n", *(f"- {markdown(each)}" for each in sentences)]
    if lines:
        st.markdown("\n".join(lines))
    if (table := result.references()).rows:
        st.subheader("The references", anchor=False)
        show.table(table, "references")
