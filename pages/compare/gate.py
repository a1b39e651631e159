"""Compare's gate: is B no worse than A by more than a margin?"""

import math

import streamlit as st

from glue_core.render.spreadsheet import frame_as_file
from glue_core.results.comparison.compare import CompareResult
from glue_core.text import markdown
from pages.compare.view import CompareView
from pages.shared import address, controls, show, signing_in

_BOXES = {
    "pass": (st.success, ":material/check_circle:"),
    "fail": (st.error, ":material/cancel:"),
    "undecided": (st.warning, ":material/help:"),
}


def choose(view: CompareView) -> float | None:
    """Offer a box for the margin, and give its points if it has any."""
    points = controls.number_in(view, "margin", 100)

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


def draw(view: CompareView, result: CompareResult) -> None:
    """Draw the outcome, if there is a margin, and lead to the examples that flipped."""
    if not (gate := result.gate):
        return
    box, icon = _BOXES[gate.outcome]
    details = markdown(" ".join([gate.reason, *result.flip_counts()]))
    box(f"**{markdown(gate.headline)}** {details}\n\n{markdown(result.qualified)}", icon=icon)
    if result.has_flips:
        with st.container(horizontal=True, vertical_alignment="center"):
            link = view.link_to(
                view.FILTERS, to_examples=True, view="Examples", outcome="Only A right"
            )
            show.links({"Read the examples that flipped": link}, width="content")
            signing_in.download_button(
                "Download them",
                lambda: frame_as_file(result.flipped()),
                "flipped.csv",
                icon=":material/download:",
                type="tertiary",
            )
