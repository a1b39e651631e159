"""What the board's rows are: each method or each setting, on all examples or on shared ones."""

from collections.abc import Sequence

import streamlit as st

from glue_core.render.html import Link
from glue_core.results.leaderboard import notes
from glue_core.results.leaderboard.result import BoardResult
from glue_core.store import Entry
from glue_core.text import some_names
from pages.leaderboard.view import EVERY_SETTING, SHARED_EXAMPLES, LeaderboardView
from pages.shared import controls, frame, show

_EXAMPLES = {"All": "All examples", SHARED_EXAMPLES: "Shared examples"}
_SETTINGS = {"best": "Best setting for each task", EVERY_SETTING: "Every setting"}
_OF_THE_EXAMPLES = ("models", "rows", "only", "own", "sort", "order", "view", "axis")
_OF_THE_SETTINGS = ("rows", "paper_rows", "rules", "cited", "models")


def chosen(view: LeaderboardView, entries: Sequence[Entry]) -> tuple[bool, list[str], str]:
    """Give whether examples are shared, the runs that share them, and how settings are selected."""
    advice = controls.REMOVE_IT
    controls.found(_EXAMPLES, view.examples or "All", "choice of examples", advice)
    controls.found(_SETTINGS, view.select or "best", "choice of settings", advice)
    shared = view.examples == SHARED_EXAMPLES
    runs = _runs(entries) if shared else {}
    kind = "run with predictions named"
    names = [controls.found(runs, name, kind, advice) for name in view.models if shared]
    return shared, names, view.select or "best"


def chips(view: LeaderboardView) -> dict[str, Link]:
    """Name each choice that is in force, with a link that takes it back."""
    in_force = {}
    if view.select not in ("", "best"):
        words = _SETTINGS.get(view.select, view.select)
        in_force[words] = view.link_to(["select", *_OF_THE_SETTINGS])
    if view.examples not in ("", "All"):
        words = _EXAMPLES.get(view.examples, view.examples)
        in_force[words] = view.link_to(["examples", *_OF_THE_EXAMPLES])
        if view.models:
            in_force[f"Only {some_names(view.models)}"] = view.link_to(["models", "rows", "only"])
    return in_force


def draw(view: LeaderboardView, entries: Sequence[Entry]) -> None:
    """Offer the choices that these entries leave: of settings, and of examples."""
    if view.select or any(len(entry.settings_tried) > 1 for entry in entries):
        controls.select(
            view, "select", "A row for", _SETTINGS, labels=_SETTINGS, clears=_OF_THE_SETTINGS
        )
    scores = (scored for e in entries for run in e.runs for scored in run.card.tasks.values())
    if view.examples or any(scored.partial for scored in scores):
        about = "Shared examples scores every run again, on the examples that they all answer."
        controls.select(
            view,
            "examples",
            "Score on",
            _EXAMPLES,
            labels=_EXAMPLES,
            clears=_OF_THE_EXAMPLES,
            help=about,
        )
    if view.examples == SHARED_EXAMPLES:
        controls.several(
            view,
            "models",
            "Runs to rank",
            _runs(entries),
            clears=["rows", "only"],
            placeholder="All that have the tasks",
        )


def explain(result: BoardResult) -> None:
    """Say which examples a board of shared examples is on."""
    if result.board.average.shared:
        show.notes([*notes.shared_examples(result.board), *result.left_out])
        for warning in result.remarks():
            st.warning(frame.worded(warning), icon=":material/warning:")


def _runs(entries: Sequence[Entry]) -> dict[str, str]:
    return {e.name: e.name for e in entries if any(map(e.answered, e.benchmark.tasks))}
