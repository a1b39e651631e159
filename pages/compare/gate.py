"""Compare's gate: is B no worse than A by more than a margin?"""

import math

import streamlit as st

from glue_core.render.html import Link
from glue_core.render.spreadsheet import frame_as_file
from glue_core.results.comparison.compare import CompareResult
from glue_core.text import listed, markdown
from pages.compare.view import CompareView
from pages.shared import address, controls, show, signing_in

_BOXES = {
    "pass": (st.success, ":material/check_circle:"),
    "fail": (st.error, ":material/cancel:"),
    "undecided": (st.warning, ":material/help:"),
}


def ask(points: float | None) -> None:
    """Offer a box for the margin, within the question that it answers."""

    def changed(new: float | None) -> None:
        address.change(margin="" if new is None or math.isnan(new) else f"{new:g}")

    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.markdown("Is B at most", width="content")
        st.number_input(
            "Is B at most this many points worse than A?",
            0.0,
            100.0,
            points,
            0.5,
            "%g",
            label_visibility="collapsed",
            width=90,
            **controls.showing("margin", points, changed),
        )
        st.markdown("points worse than A?", width="content")


def chips(view: CompareView) -> dict[str, Link]:
    """Ask the margin's question, with a link that takes it back."""
    points = "point" if view.margin == "1" else "points"
    question = f"Is B at most {view.margin} {points} worse than A?"
    return {question: view.link_to(["margin"])} if view.margin else {}


def draw(view: CompareView, result: CompareResult) -> None:
    """Draw the outcome, if there is a margin, and offer the examples that flipped."""
    if not (gate := result.gate):
        return
    box, icon = _BOXES[gate.outcome]
    box(f"**{markdown(gate.headline)}** {markdown(gate.reason)}", icon=icon)
    benchmark = result.comparison.a.benchmark
    whole = (
        u for u, sections in benchmark.scored.items() if set(sections) <= set(gate.could_judge)
    )
    if tasks := tuple(map(benchmark.unit_name, whole)):  # the menu cannot choose half of MNLI
        show.links({f"Judge only {listed(tasks)}": view.link_to(tasks=tasks)})
    if result.has_flips:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(markdown(" ".join(result.flip_counts())), width="content")
            signing_in.download_button(
                "Download them",
                lambda: frame_as_file(result.flipped()),
                "flipped.csv",
                icon=":material/download:",
                type="tertiary",
            )
