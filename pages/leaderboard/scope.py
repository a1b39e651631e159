"""The leaderboard's choice between all examples and those that its runs share."""

from collections.abc import Sequence

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core.results.leaderboard import notes
from glue_core.results.leaderboard.result import BoardResult
from glue_core.store import Entry
from glue_core.text import markdown
from pages.leaderboard.view import SHARED_EXAMPLES, LeaderboardView
from pages.shared import controls, frame, show

_OF_ONE_CHOICE = ("models", "rows", "only", "own", "sort", "order", "view", "axis")
_LABELS = {"All": "All examples", SHARED_EXAMPLES: "Shared examples"}


def choose(view: LeaderboardView, entries: Sequence[Entry]) -> bool:
    """Say whether the board is on shared examples, and offer that where a run is partial."""
    scores = (scored for e in entries for run in e.runs for scored in run.card.tasks.values())
    if not (view.examples or any(scored.partial for scored in scores)):
        return False
    options = {"All": False, SHARED_EXAMPLES: True}
    return controls.switch(
        view, "examples", "Choice of examples", options, labels=_LABELS, clears=_OF_ONE_CHOICE
    )


def choose_runs(view: LeaderboardView, entries: Sequence[Entry]) -> list[str]:
    """Offer the runs to rank, and name the chosen ones: none for all of them."""
    runs = {e.name: e.name for e in entries if any(map(e.answered, e.benchmark.tasks))}
    controls.several(
        view,
        "models",
        "Runs to rank",
        runs,
        clears=["rows", "only"],
        placeholder="Runs to rank: all that have the tasks",
        label_visibility="collapsed",
    )
    advice = "Take it out of the runs to rank."
    return [
        controls.found(runs, name, "run with predictions named", advice) for name in view.models
    ]


def explain(result: BoardResult, beside_the_switch: DeltaGenerator) -> None:
    """Say what the board is on; or, on all examples, why its partial runs have no rank."""
    if result.board.average.shared:
        show.notes([*notes.shared_examples(result.board), *result.left_out])
        for warning in result.remarks():
            st.warning(frame.worded(warning), icon=":material/warning:")
    for partial in result.partial_runs():
        beside_the_switch.markdown(
            f"{markdown(partial.message)} **Shared examples** ranks the runs on the examples that "
            "they all answer.",
            width="stretch",
        )
