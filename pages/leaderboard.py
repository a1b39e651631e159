"""Where does a model stand?"""

from collections.abc import Callable

import streamlit as st

from glue_core.analysis.average import fitting_preset, presets
from glue_core.analysis.landscape import size_columns
from glue_core.analysis.ranks import with_draws
from glue_core.questions.board import board as ask
from glue_core.store import published
from pages.parts import (
    address,
    averages,
    board_table,
    board_views,
    boards,
    controls,
    exports,
    frame,
    show,
)
from pages.parts.views import LeaderboardView

benchmark, view = frame.benchmark(), address.current(LeaderboardView)
of_one_board = ("preset", "rows", "columns", "sort", "order", "axis", "view", "only", "own")
key, entries = boards.choose(view, "test", clears=of_one_board)
if not entries:
    boards.nothing_yet(f"The {key} board of {benchmark.name} has no models yet.")
    raise frame.StopPage

answer = st.container(gap=None)
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.search(view, "search", "Search", placeholder="Model or team")
    usual = presets(benchmark)[fitting_preset(benchmark, *entries)].name
    average = averages.choose(view, benchmark, usual)
result = ask(average, key, entries)
board = result.board
with answer:
    st.markdown(result.sentence(show.MARKDOWN))
    show.notes(result.caption[:1])
    board_table.own_runs(board)
averages.changes(view, average)

tabs: dict[str, Callable[[], object]] = {"Table": lambda: board_table.draw(view, result)}
if key == "test" and published.milestones(benchmark.key):
    tabs["Record"] = lambda: board_views.history(benchmark)
if len(with_draws(board.ranked[:200])) > 1:
    tabs["Uncertainty"] = lambda: board_views.uncertainty(view, board)
if len(board.ranked) > 2 and len(average.parts) > 1:
    tabs["Stability"] = lambda: board_views.stability(view, board)
if size_columns(board):
    tabs["Size"] = lambda: board_views.size(view, board)
if key != "test" and published.table(benchmark.key, "paper-dev"):
    tabs["What helps"] = lambda: board_views.what_helps(benchmark, key)
tabs["Export"] = lambda: exports.of_board(view, board, key, entries)
controls.tabs(view, tabs, {"Record": "Over time", "Stability": "Without a task"})
