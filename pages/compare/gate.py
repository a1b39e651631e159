"""Compare's gate: is B no worse than A by more than a margin?"""

import math

import streamlit as st

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average
from glue_core.analysis.comparison import margin
from glue_core.analysis.comparison.gaps import Comparison
from glue_core.analysis.comparison.verdict import compared_qualifiers
from glue_core.errors import InputError
from glue_core.render.documents import frame_csv
from glue_core.text import markdown
from pages.compare.view import CompareView
from pages.shared import address, controls, show, signing_in

_BOXES = {
    "pass": (st.success, ":material/check_circle:"),
    "fail": (st.error, ":material/cancel:"),
    "undecided": (st.warning, ":material/help:"),
}


def choose(view: CompareView) -> float | None:
    points = None
    try:
        points = margin.check_margin(float(view.margin)) if view.margin else None
    except (ValueError, InputError):
        show.info(f"The margin “{view.margin}” is not a number from 0 to 100, so it is left out.")
        view.margin = ""

    def changed(new: float | None) -> None:
        address.change(margin="" if new is None or math.isnan(new) else f"{new:g}")

    st.number_input(
        "Margin, in points",
        0.0,
        100.0,
        points,
        0.5,
        "%g",
        placeholder="None",
        help="How much worse than A may B be? Set this to check a smaller or faster model.",
        width=150,
        **controls.showing("margin", points, changed),
    )
    return points


def draw(view: CompareView, comparison: Comparison, average: Average, points: float) -> margin.Gate:
    asked = margin.required(comparison.a, average, chosen=bool(view.tasks))
    gate = margin.gate(comparison, points, asked)
    box, icon = _BOXES[gate.outcome]
    qualified = qualifiers.in_words(compared_qualifiers(comparison))
    details = " ".join([gate.reason, *margin.flips_in_words(comparison)])
    box(f"**{markdown(gate.headline)}** {markdown(details)}\n\n{markdown(qualified)}", icon=icon)
    if any(margin.flip_counts(comparison).values()):
        with st.container(horizontal=True, vertical_alignment="center"):
            link = view.link_to(
                view.FILTERS, to_examples=True, view="Examples", outcome="Only A right"
            )
            show.links({"Read the examples that flipped": link}, width="content")
            signing_in.download_button(
                "Download them",
                lambda: frame_csv(margin.flipped(comparison)),
                "flipped.csv",
                icon=":material/download:",
                type="tertiary",
            )
    return gate
