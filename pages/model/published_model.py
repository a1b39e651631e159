"""A published model's page: its source, its scores against people's, and its neighbours."""

import streamlit as st

from glue_core.results.check.check import of_model
from glue_core.results.leaderboard import filters, one_task
from glue_core.results.model import scores
from glue_core.store import NO_PREDICTIONS, Entry
from pages.leaderboard.table import compare_view
from pages.model.view import ModelView
from pages.shared import averages, checks, links, show

NEIGHBOURS = 3  # on each side


def draw(view: ModelView, entry: Entry, entries: tuple[Entry, ...]) -> None:
    """Draw the page of a model on the board of `entries`."""
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show.table(scores.scores_plot(entry))
    with right:
        _neighbours(view, entry, entries)
    with st.container(border=True, gap="xsmall"):
        show.facts(scores.facts(entry))
        show.notes([*entry.notes, f"It is published, with {NO_PREDICTIONS}."])
        if entry.info.link:
            words = "Open its source" if entry.split == "dev" else "Read about it"
            st.link_button(words, entry.info.link, icon=":material/open_in_new:")
    if (seeds := scores.published_seeds(entry)).rows:
        st.subheader("Its seeds", anchor=False)
        show.table(seeds, "seeds")
    if checked := of_model(entry):
        st.subheader("Is it usual?", anchor=False)
        checks.draw(checked)


def _neighbours(view: ModelView, entry: Entry, entries: tuple[Entry, ...]) -> None:
    board = links.ranking_view(entry, view.benchmark, view.board)
    entries = filters.models(entries, entry.benchmark, entry.split, board.where)
    plot = one_task.neighbours(
        entry, entries, averages.average_in(board, entry.benchmark), NEIGHBOURS
    )
    names = [row.entry.name for row in plot.rows]
    if len(names) < 2:
        show.info("No other model on this board has the same tasks and metrics.")
        return
    show.table(plot, "neighbours")
    place, comparison = names.index(entry.name), compare_view(board).changed(a=entry.name)
    nearest = (names[n] for n in (place - 1, place + 1) if 0 <= n < len(names))
    show.links({f"Compare with {name}": comparison.changed(b=name).link() for name in nearest})
