"""Where does a model stand?"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import streamlit as st

from glue_core.analysis.average import Summary, fitting_preset, presets
from glue_core.results.leaderboard import board as question
from glue_core.results.leaderboard import trends
from glue_core.results.leaderboard.board import BoardResult
from glue_core.results.leaderboard.uncertainty import is_known
from glue_core.store import published
from pages.leaderboard import (
    export,
    over_time,
    shared_examples,
    size,
    table,
    uncertainty,
    what_helps,
    without_a_task,
)
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, averages, boards, controls, frame, show

benchmark, view = frame.benchmark(), address.current(LeaderboardView)
of_one_board = ("preset", "rows", "columns", "sort", "order", "axis", "view", "only", "own")
of_one_table = ("select", "paper_rows", "paper_columns", "rules", "cited")
key, entries = boards.choose(
    view, "test", clears=(*of_one_board, "examples", "models", *of_one_table)
)
if not entries:
    boards.nothing_yet(f"The {key} board of {benchmark.name} has no models yet.")
    raise frame.StopPage

answer = st.container(gap=None)
scope = st.container(horizontal=True, vertical_alignment="center")
with scope:
    shared = shared_examples.choose(view, entries)
    select = "best"
    if view.select or any(len(entry.settings_tried) > 1 for entry in entries):
        ways = {"best": "Best setting for each task", "none": "Every setting"}
        rows = ("rows", "paper_rows", "rules", "cited", "models")
        select = controls.switch(
            view, "select", "Settings", {k: k for k in ways}, labels=ways, clears=rows
        )
with (choices := st.container(horizontal=True, vertical_alignment="bottom")):
    default = presets(benchmark)[fitting_preset(benchmark, *entries)].name
    narrow = (
        partial(question.on_shared_tasks, entries=entries, names=view.models) if shared else None
    )
    average = averages.choose(view, benchmark, default, narrow=narrow)
with scope:
    names = shared_examples.choose_runs(view, entries) if shared else []


def ask(groups: Summary) -> BoardResult:
    """Rank the board, with its groups of seeds as means or as medians."""
    asked = replace(average, groups=groups)
    return question.board(asked, key, entries, only=names, select=select, shared_rows=shared)


with answer:
    with (
        st.spinner("Scoring the runs on the examples that they share") if shared else nullcontext()
    ):
        result = ask(average.groups)
    st.markdown(result.sentence(show.MARKDOWN))
    show.notes(result.about[:1])
    if not shared:
        table.link_to_own_runs(result)
board = result.board
with choices:
    if board.columns and (panel := controls.panel("Columns", "view_column")):
        with panel:
            controls.several(view, "columns", "Metadata to show", board.columns, width=260)
shared_examples.explain(result, scope)
averages.changes(view, average)

tabs: dict[str, Callable[[], object]] = {"Table": lambda: table.draw(view, result)}
if key == "test" and not shared and published.milestones(benchmark.key):
    tabs["Record"] = lambda: over_time.draw(benchmark)
if is_known(board):
    tabs["Uncertainty"] = lambda: uncertainty.draw(view, result)
if len(board.ranked) > 2 and len(average.parts) > 1:
    tabs["Stability"] = lambda: without_a_task.draw(view, result)
if trends.size_keys(board):
    tabs["Size"] = lambda: size.draw(view, result)
if key != "test" and not shared and published.table(benchmark.key, "paper-dev"):
    tabs["What helps"] = lambda: what_helps.draw(benchmark, key)
tabs["Export"] = lambda: export.draw(view, result, ask)
controls.tabs(view, tabs, {"Record": "Over time", "Stability": "Without a task"})
