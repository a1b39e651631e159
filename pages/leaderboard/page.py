"""Where does a model stand?"""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial

import streamlit as st

from glue_core.analysis.average import Summary, fitting_preset, presets
from glue_core.analysis.leaderboard.rank_uncertainty import with_draws
from glue_core.analysis.leaderboard.shared_rows import narrowed
from glue_core.analysis.leaderboard.trends import size_columns
from glue_core.results.leaderboard import board as question
from glue_core.results.leaderboard.board import BoardResult
from glue_core.store import published
from pages.leaderboard import board_table, board_views, shared_examples
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, averages, boards, controls, exports, frame, show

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
    if view.select or any(entry.settings_tried[1:] for entry in entries):
        ways = {"best": "Best setting for each task", "none": "Every setting"}
        rows = ("rows", "paper_rows", "rules", "cited", "models")
        select = controls.switch(
            view, "select", "Settings", {k: k for k in ways}, labels=ways, clears=rows
        )
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.search(view, "search", "Search", placeholder="Model or team")
    usual = presets(benchmark)[fitting_preset(benchmark, *entries)].name
    narrow = partial(narrowed, entries=entries, names=view.models) if shared else None
    average = averages.choose(view, benchmark, usual, narrow=narrow)
with scope:
    names = shared_examples.choose_runs(view, entries) if shared else []


def ask(groups: Summary) -> BoardResult:
    asked = replace(average, groups=groups)
    return question.board(asked, key, entries, only=names, select=select, shared_rows=shared)


with (
    answer,
    st.spinner("Scoring the runs on the examples that they share") if shared else nullcontext(),
):
    result = ask(average.groups)
board = result.board
with answer:
    st.markdown(result.sentence(show.MARKDOWN))
    show.notes(result.caption[:1])
    if not shared:
        board_table.own_runs(board)
shared_examples.explain(result, scope)
averages.changes(view, average)

tabs: dict[str, Callable[[], object]] = {"Table": lambda: board_table.draw(view, result)}
if key == "test" and not shared and published.milestones(benchmark.key):
    tabs["Record"] = lambda: board_views.history(benchmark)
if len(with_draws(board.ranked[:200])) > 1:
    tabs["Uncertainty"] = lambda: board_views.uncertainty(view, board)
if len(board.ranked) > 2 and len(average.parts) > 1:
    tabs["Stability"] = lambda: board_views.stability(view, board)
if size_columns(board):
    tabs["Size"] = lambda: board_views.size(view, board)
if key != "test" and not shared and published.table(benchmark.key, "paper-dev"):
    tabs["What helps"] = lambda: board_views.what_helps(benchmark, key)
tabs["Export"] = lambda: exports.of_board(view, board, ask)
controls.tabs(view, tabs, {"Record": "Over time", "Stability": "Without a task"})
