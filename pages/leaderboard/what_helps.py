"""The What helps tab: the gain from each design choice of the paper's baselines."""

import streamlit as st

from glue_core.benchmark import Benchmark
from glue_core.render.charts import board_charts
from glue_core.results.leaderboard import trends
from pages.shared import frame, show


def draw(benchmark: Benchmark, split: str) -> None:
    """Draw the paper's models beside Glueboard's own."""
    sides = {
        f"The paper's models, on {split}": frame.entries(f"paper-{split}"),
        "Glueboard's small BiLSTMs, on dev": frame.entries("dev"),
    }
    titles = [title for title, entries in sides.items() if trends.has_gains(benchmark, entries)]
    st.markdown(
        "How many points does a BiLSTM gain from multi-task training, attention or contextual "
        "word vectors? The tasks with the least training data come first."
    )
    for column, title in zip(st.columns(len(titles), gap="large"), titles, strict=True):
        with column:
            st.subheader(title, anchor=False)
            show.chart(board_charts.what_helps, benchmark, sides[title], title=title)
    st.caption(
        "Each point is the average over pairs of models that differ only by that change. "
        "Glueboard's models are far smaller than the paper's, and were trained on fewer examples. "
        "A BiLSTM is the recurrent network that the GLUE paper used as its baseline. On a small "
        "task, a gain of a few points could be chance."
    )
