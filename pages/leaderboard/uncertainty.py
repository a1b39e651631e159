"""The Uncertainty tab: how sure the ranks of the runs are, and who beats whom."""

import streamlit as st

from glue_core.render.html import Link
from glue_core.results.leaderboard import uncertainty
from glue_core.results.leaderboard.board import BoardResult
from glue_core.results.links import ToComparison
from glue_core.results.table import Target
from pages.leaderboard import table
from pages.leaderboard.view import LeaderboardView
from pages.shared import links, show


def draw(view: LeaderboardView, result: BoardResult) -> None:
    """Draw the ranges of ranks, and the table of wins, whose cells lead to their comparisons."""

    def link(target: Target) -> Link:
        if isinstance(target, ToComparison) and target.b:
            return table.compare_view(view).changed(a=target.a.name, b=target.b.name).link()
        return links.to(target)

    board, ticked = result.board, table.ticked(view, result)
    st.markdown(uncertainty.sentence(board, show.MARKDOWN), help=uncertainty.METHOD)
    show.table(uncertainty.rank_plot(board, ticked))
    st.subheader("Who beats whom", anchor=False)
    show.table(uncertainty.wins_heatmap(board, ticked), "wins", link)
