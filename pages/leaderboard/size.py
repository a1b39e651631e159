"""The Size tab: the score against the number of parameters, or any numeric metadata."""

import streamlit as st

from glue_core.render.charts import board_charts
from glue_core.results.leaderboard import trends
from glue_core.results.leaderboard.result import BoardResult
from pages.leaderboard.view import LeaderboardView
from pages.shared import controls, show


def draw(view: LeaderboardView, result: BoardResult) -> None:
    """Draw the choice of the axis, and the chart."""
    keys = {key: key for key in trends.size_keys(result.board)}
    label = "Plot the score against"
    chosen = controls.select(view, "axis", label, keys, labels=trends.SIZE_NAMES, width=260)
    key = controls.found(keys, chosen, "number")
    summary = trends.by_size(result.board, key, show.MARKDOWN)
    st.markdown(summary.sentence)
    show.chart(board_charts.sizes, result.board, key, title=f"Score against {key}")
    show.notes(summary.notes)
