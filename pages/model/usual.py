"""Are a model's scores usual for its backbone? A run has this as a tab."""

import streamlit as st

from glue_core.results.check.check import CheckResult
from pages.shared import checks, show


def draw(result: CheckResult) -> None:
    """Draw the answer, the strips and the references."""
    st.markdown(result.sentence(show.MARKDOWN))
    checks.strips(result)
    checks.explanations(result)
    checks.references(result)
