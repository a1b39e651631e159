"""Where does a model stand?"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import streamlit as st

from glue_core.analysis.average import Summary, fitting_preset, presets
from glue_core.results.check.check import backbone_names
from glue_core.results.leaderboard import board as question
from glue_core.results.leaderboard import trends
from glue_core.results.leaderboard.filters import models
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.leaderboard.uncertainty import is_estimated, is_known
from glue_core.store import published
from pages.leaderboard import (
    check,
    export,
    filters,
    onward,
    over_time,
    scope,
    size,
    table,
    uncertainty,
    what_helps,
    without_a_task,
)
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, averages, boards, controls, frame, show

benchmark, view = frame.benchmark(), address.current(LeaderboardView)
frame.title(f"{benchmark.name} leaderboard")
of_one_board = ("preset", "rows", "columns", "sort", "order", "axis", "view", "only", "own")
of_one_table = ("select", "paper_rows", "paper_columns", "rules", "cited")
of_one_choice = ("examples", "models", "where", "open", "more")
key, entries = boards.choose(view, "test", clears=(*of_one_board, *of_one_choice, *of_one_table))
if not entries:
    boards.nothing_yet(f"The {key} board of {benchmark.name} has no models yet.")
    raise frame.StopPage

with frame.toolbar():
    panel = controls.panel()
with st.container(gap="xxsmall"):
    answer, under_it = st.container(gap=None), st.container(horizontal=True, gap="xxsmall")
with under_it:
    controls.chips(chips := filters.chips(view) | scope.chips(view))
kept = models(entries, benchmark, key, view.where)
shared, names, select = scope.chosen(view, kept)
narrow = None
if shared:
    narrow = partial(question.on_shared_tasks, entries=kept, names=names)
elif view.where:
    narrow = partial(question.on_common_tasks, entries=kept)
default = presets(benchmark)[fitting_preset(benchmark, *(kept or entries))].name
chooser = averages.Chooser(view, benchmark, default, narrow=narrow)
with under_it:
    controls.chips(more_chips := chooser.chips())
if panel:
    left, right = panel.container(key="options").columns(2, gap="medium")
    with left:
        chooser.draw()
        scope.draw(view, kept)
average = chooser.average()


def ask(groups: Summary) -> BoardResult:
    """Rank the board, with its groups of seeds as means or as medians."""
    asked = replace(average, groups=groups)
    return question.board(
        asked, key, entries, only=names, select=select, shared_rows=shared, where=view.where
    )


with answer:
    with (
        st.spinner("Scoring the runs on the examples that they share") if shared else nullcontext()
    ):
        result = ask(average.groups)
    show.answer(result.sentence(show.MARKDOWN), [*result.about, result.averaged])
board = result.board
if panel:
    with right:
        filters.draw(view, boards.with_baselines(key, entries), board.columns)
if not (chips or more_chips):
    with under_it:
        onward.draw(view, entries)
scope.explain(result)

tabs: dict[str, Callable[[], object]] = {"Table": lambda: table.draw(view, result)}
if backbone_names(benchmark):
    tabs["Check"] = lambda: check.draw(view, benchmark)
if key == "test" and not (shared or view.where) and published.milestones(benchmark.key):
    tabs["Record"] = lambda: over_time.draw(benchmark)
if is_known(board) or is_estimated(board) or len(view.rows) > 1:
    tabs["Uncertainty"] = lambda: uncertainty.draw(view, result)
if len(board.ranked) > 2 and len(average.parts) > 1:
    tabs["Stability"] = lambda: without_a_task.draw(view, result)
if trends.size_keys(board):
    tabs["Size"] = lambda: size.draw(view, result)
if not shared and trends.has_baselines(kept):
    tabs["What helps"] = lambda: what_helps.draw(benchmark, key)
tabs["Export"] = lambda: export.draw(view, result, ask)
labels = {"Check": "Check my score", "Record": "Over time", "Stability": "Without a task"}
controls.tabs(view, tabs, labels)
