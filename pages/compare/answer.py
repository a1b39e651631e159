"""The two models side by side, and the verdict."""

from pathlib import Path

import streamlit as st

from glue_core.render import html
from glue_core.results.comparison.compare import CompareResult
from glue_core.results.links import ToModel
from glue_core.text import rounded
from pages.shared import links


def draw(result: CompareResult) -> None:
    """Draw the answer. With a margin, its box says what qualifies the scores."""
    sides = [
        (s.letter, s.entry.name, links.to(ToModel(s.entry)), rounded(s.score), s.notes)
        for s in result.sides()
    ]
    notes = [*result.verdict.caveats, "" if result.gate else result.qualified]
    st.html(
        html.render(
            "answer.html", Path(__file__).parent, sides=sides, verdict=result.verdict, notes=notes
        )
    )
