"""The Over time tab: the best published score at each date."""

import streamlit as st

from glue_core.benchmark import Benchmark
from glue_core.render.charts import board_charts
from glue_core.results.leaderboard import trends
from pages.shared import show


def draw(benchmark: Benchmark) -> None:
    """Draw the chart, and the table of its steps."""
    summary, table = trends.over_time(benchmark, show.MARKDOWN), trends.milestones(benchmark)
    st.markdown(summary.sentence)
    show.chart(board_charts.record, benchmark, title=table.title)
    show.notes(summary.notes)
    show.table(table)
