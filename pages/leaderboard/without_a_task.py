"""The Without a task tab: how much the order rests on each task."""

import streamlit as st

from glue_core.render.charts import board_charts
from glue_core.results.leaderboard import trends
from glue_core.results.leaderboard.result import BoardResult
from pages.leaderboard import table
from pages.leaderboard.view import LeaderboardView
from pages.shared import show


def draw(view: LeaderboardView, result: BoardResult) -> None:
    """Draw the ranks with each task left out, and how far the tasks agree."""
    board, ticked = result.board, table.ticked(view, result)
    summary, names = trends.without_a_task(board, show.MARKDOWN), trends.followed(board, ticked)
    st.markdown(summary.sentence)
    show.chart(board_charts.moves, board, names, title="Ranks with each task left out", wide=True)
    others = f"These are the top {trends.TOP}. To choose others, tick them in the Table tab."
    show.notes([*summary.notes, "" if ticked else others])
    st.subheader("Do the tasks agree?", anchor=False)
    show.table(trends.task_correlations(board))
