"""What stands under a model's name: its score, rank and size, and where to go from here."""

from collections.abc import Sequence
from pathlib import Path

import streamlit as st

from glue_core.render import html, report
from glue_core.results.leaderboard import board as question
from glue_core.results.links import ToComparison, ToRanking
from glue_core.results.model import scores, standing
from glue_core.results.model.report import Report
from glue_core.store import Entry
from glue_core.text import file_stem
from pages.model.view import ModelView
from pages.shared import averages, boards, links, show, signing_in


def draw(view: ModelView, entry: Entry, entries: tuple[Entry, ...]) -> None:
    """Draw the figures of a model on the board of `entries`, and any warnings on them."""
    there = links.ranking_view(entry, view.benchmark, view.board, shared=False)
    average = averages.average_in(there, entry.benchmark)
    board = question.board(average, entry.split, entries, where=there.where).board
    figures = list(standing.figures(entry, board))
    warnings = standing.warnings(entry)
    with st.container(gap="xxsmall"):
        with st.container(horizontal=True, vertical_alignment="center"):
            linked = [(figure, figure.link and links.to(figure.link)) for figure in figures]
            st.html(
                html.render("figures.html", Path(__file__).parent, figures=linked, kind=entry.label)
            )
            _onward(entry, entries, is_ranked=any(figure.link for figure in figures))
        if not (entry.scores or entry.unnamed or entry.means or warnings):
            st.markdown(scores.sentence(entry, show.MARKDOWN))
        if warnings:
            show.warning(" ".join(warnings))


def _onward(entry: Entry, entries: Sequence[Entry], *, is_ranked: bool) -> None:
    """Offer a comparison and the report. A seed or a setting leads to its group's row."""
    places = {"Compare it": links.to(ToComparison(entry))}
    if not is_ranked:
        row = next((other for other in entries if other.overlaps(entry)), entry)
        places[f"See {'it' if row is entry else row.name} on the board"] = links.to(ToRanking(row))
    show.links(places, width="content")
    if entry.published:
        return
    runs, tasks = boards.runs(), list(entry.benchmark.tasks.values())
    signing_in.download_button(
        "Save report",
        lambda: report.write(Report(entry, runs, tasks)),
        f"{file_stem(entry.name)}-report.html",
        "text/html",
        icon=":material/download:",
        type="tertiary",
        help="All findings and charts, as one file that opens offline. It takes a few seconds.",
    )
