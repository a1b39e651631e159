"""The two models' scores, and the verdict."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core.render import html
from glue_core.results.comparison.compare import CompareResult
from glue_core.results.links import ToModel
from glue_core.text import markdown, rounded
from pages.shared import links, show


def draw(result: CompareResult, cards: Sequence[DeltaGenerator]) -> None:
    """Put each score on its model's card, and give the verdict, after anything that skews it."""
    for side, card in zip(result.sides(), cards, strict=True):
        link, score = links.to(ToModel(side.entry)), rounded(side.score)
        card.html(
            html.render("side.html", Path(__file__).parent, side=side, link=link, score=score)
        )
    verdict = result.verdict
    if result.cautions:
        show.warning(result.cautions)
    st.subheader(markdown(verdict.headline), anchor=False, help=show.explained(verdict.caveats))
