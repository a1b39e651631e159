"""Where does a model stand?"""

from collections.abc import Callable

import streamlit as st

from glue_core.analysis.landscape import size_columns
from glue_core.analysis.ranks import with_draws
from glue_core.questions.board import board as ask
from glue_core.store import published
from glue_core.text import markdown
from pages.parts import board_controls, board_table, board_views, exports, frame, widgets

benchmark = frame.benchmark()
key, entries = widgets.choose_board("test")
if not entries:
    widgets.nothing_yet(f"The {key} board of {markdown(benchmark.name)} has no entries yet.")
    st.stop()

answer = st.container(gap=None)
average, search, columns = board_controls.choose(benchmark, key, entries)
result = ask(average, key, entries)
board = result.board
answer.markdown(result.sentence(widgets.MARKDOWN))
if result.caption:
    answer.caption(result.caption)

views: dict[str, Callable[[], object]] = {
    "Table": lambda: board_table.show(board, key, search, columns)
}
if key == "test" and published.milestones(benchmark.key):
    views["Record"] = lambda: board_views.history(benchmark)
if len(with_draws(board.ranked[:200])) > 1:
    views["Uncertainty"] = lambda: board_views.uncertainty(board)
if len(board.ranked) > 2 and len(average.parts) > 1:
    views["Stability"] = lambda: board_views.stability(board)
if size_columns(board):
    views["Size"] = lambda: board_views.size(board)
if key != "test" and published.table(benchmark.key, "paper-dev"):
    views["What helps"] = lambda: board_views.what_helps(benchmark, key)
views["Export"] = lambda: exports.of_board(board, key, entries, search, columns)
widgets.tabs(views)
