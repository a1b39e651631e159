"""The Uncertainty tab: which leaders are within noise, how sure ranks are, and who beats whom."""

import streamlit as st

from glue_core.render.html import Link, Linker
from glue_core.results.leaderboard import uncertainty, wins
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.links import ToComparison
from glue_core.results.table import Target
from pages.leaderboard import table
from pages.leaderboard.view import SHARED_EXAMPLES, LeaderboardView
from pages.shared import links, show


def draw(view: LeaderboardView, result: BoardResult) -> None:
    """Draw the leaders' estimates, the ranges of ranks, and the wins: first, if of ticked rows."""
    board, ticked = result.board, table.ticked(view, result)
    is_estimated, is_known = uncertainty.is_estimated(board), uncertainty.is_known(board)
    if len(ticked) > 1:
        _of_the_ticked(view, wins.among(board, ticked))
        if is_estimated or is_known:
            st.subheader("The whole board", anchor=False)
    if is_estimated:
        st.markdown(uncertainty.leaders_sentence(board, show.MARKDOWN), help=uncertainty.ESTIMATES)
        show.table(uncertainty.leaders_plot(board), "leaders")
    if not is_known:
        return
    st.markdown(uncertainty.sentence(board, show.MARKDOWN), help=uncertainty.METHOD)
    show.table(uncertainty.rank_plot(board, ticked))
    if len(ticked) < 2:
        st.subheader("Who beats whom", anchor=False)
        show.table(wins.of_the_top(board), "wins", _linker(view))


def _of_the_ticked(view: LeaderboardView, contest: wins.Contest) -> None:
    st.markdown(contest.sentence(show.MARKDOWN))
    if left_out := contest.left_out():
        show.info(left_out)
    if contest.board.partial:
        runs = tuple(row.entry.name for row in contest.board.rows if row.entry.kind == "run")
        shared = view.link_to(examples=SHARED_EXAMPLES, models=runs, rows=runs)
        show.links({"Compare the runs on the examples that they share": shared})
    if len(contest.rows) > 1:
        if contest.narrowed:
            average = contest.board.average
            units = (part.unit for part in average.parts)
            view = view.changed(tasks=tuple(map(average.benchmark.unit_name, units)))
        show.table(contest.table(), "wins", _linker(view))


def _linker(view: LeaderboardView) -> Linker:
    """Lead to comparisons that have the view's tasks, weights and metrics."""

    def link(target: Target) -> Link:
        if isinstance(target, ToComparison) and target.b:
            return table.compare_view(view).changed(a=target.a.name, b=target.b.name).link()
        return links.to(target)

    return link
