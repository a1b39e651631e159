"""The Uncertainty tab: which leaders are within noise, how sure ranks are, and who beats whom."""

import streamlit as st

from glue_core.render.html import Link
from glue_core.results.leaderboard import uncertainty
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.links import ToComparison
from glue_core.results.table import Target
from pages.leaderboard import table
from pages.leaderboard.view import LeaderboardView
from pages.shared import links, show


def draw(view: LeaderboardView, result: BoardResult) -> None:
    """Draw the leaders' estimates, the runs' ranges of ranks, and the table of their wins."""

    def link(target: Target) -> Link:
        if isinstance(target, ToComparison) and target.b:
            return table.compare_view(view).changed(a=target.a.name, b=target.b.name).link()
        return links.to(target)

    board, ticked = result.board, table.ticked(view, result)
    if uncertainty.is_estimated(board):
        st.markdown(uncertainty.leaders_sentence(board, show.MARKDOWN), help=uncertainty.ESTIMATES)
        show.table(uncertainty.leaders_plot(board), "leaders")
    if not uncertainty.is_known(board):
        return
    st.markdown(uncertainty.sentence(board, show.MARKDOWN), help=uncertainty.METHOD)
    show.table(uncertainty.rank_plot(board, ticked))
    st.subheader("Who beats whom", anchor=False)
    show.table(uncertainty.wins_heatmap(board, ticked), "wins", link)
