"""The By kind of example tab: where the gap is not what it is on the rest of a task."""

import streamlit as st

from glue_core.results.comparison.compare import CompareResult
from glue_core.results.diagnostics import findings
from glue_core.text import counted
from pages.shared import missing_data, show


def draw(result: CompareResult) -> None:
    """Draw the findings."""
    comparison = result.comparison
    with st.spinner("Testing categories and kinds of example"):
        count, listed = findings.between(comparison)
    kinds = counted(count, "kind")
    st.markdown(f"On **{kinds} of example**, the gap between A and B is unusually large or small.")
    show.findings(listed)
    missing_data.has_labels(comparison.answered[0], comparison.a.split, "search its examples")
