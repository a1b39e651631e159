"""Where does a model stand?"""

from collections.abc import Callable

import streamlit as st

from glue_core import store
from glue_core.analysis.board import rank
from glue_core.analysis.ranks import with_draws
from glue_core.store import published
from glue_core.text import markdown
from pages.parts import board_controls, board_table, board_views, exports, frame, widgets

benchmark = frame.benchmark()
key, entries = widgets.choose_board("test")
if not entries:
    widgets.nothing_yet(f"The {key} board of {markdown(benchmark.name)} has no entries yet.")
    st.stop()

answer = st.container(gap=None)
average, search = board_controls.choose(benchmark, key, entries)
board = rank(entries, average, store.BOARDS[key])
answer.markdown(board_views.headline(board))
if caption := published.captions(benchmark.key).get(key):
    answer.caption(caption)

views: dict[str, Callable[[], object]] = {"Table": lambda: board_table.show(board, key, search)}
if key == "test" and published.milestones(benchmark.key):
    views["Record"] = lambda: board_views.history(benchmark, entries)
if len(with_draws(board.ranked[:200])) > 1:
    views["Uncertainty"] = lambda: board_views.uncertainty(board)
if len(board.ranked) > 2 and len(average.parts) > 1:
    views["Stability"] = lambda: board_views.stability(board)
if sum(bool(row.entry.parameters) for row in board.ranked) > 1:
    views["Size"] = lambda: board_views.size(board)
if key != "test" and published.table(benchmark.key, "paper-dev"):
    views["What helps"] = lambda: board_views.what_helps(benchmark, key)
views["Export"] = lambda: exports.of_board(board, search)
widgets.tabs(views)
