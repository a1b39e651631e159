"""The leaderboard's table: its rows, their order, and what can be done with the ticked ones."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st
from markupsafe import Markup

from glue_core.analysis import qualifiers
from glue_core.analysis.diagnostics.category_sets import answered_by
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.leaderboard.standings import MODEL, RANK, SCORE
from glue_core.analysis.leaderboard.strength import strongest_first
from glue_core.render.charts import scores
from glue_core.render.html import Link
from glue_core.render.leaderboard import Controls, leaderboard
from glue_core.results.leaderboard.board import BoardResult
from glue_core.text import counted, markdown, rounded
from pages.compare.view import CompareView
from pages.leaderboard.view import LeaderboardView
from pages.model.view import ModelView
from pages.shared import averages, boards, controls, show

PAGE = 120
PINNED = 4  # runs above the table: the user's own, or else the strongest
_OTHER_ORDER = {"ascending": "descending", "descending": "ascending"}


def rows_on_show(view: LeaderboardView, board: Board) -> list[Row]:
    """Those of all pages, in the table's order."""
    rows = [r for r in board.matching(view.search) if not (view.own and r.entry.published)]
    if view.sort and view.sort not in standings.sort_keys(board):
        show.info(f"This table has no column “{view.sort}” to sort by, so it is sorted by rank.")
        view.sort = view.order = ""
    view.sort = view.sort or RANK
    view.order = view.order if view.order in _OTHER_ORDER else _best_first(board, view.sort)
    return standings.sorted_by(board, rows, view.sort, descending=view.order == "descending")


def columns_on_show(view: LeaderboardView, board: Board) -> list[str]:
    return controls.present({key: key for key in board.columns}, view.columns, "metadata named")


def ticked(view: LeaderboardView, board: Board) -> list[Row]:
    return controls.present({row.entry.name: row for row in board.rows}, view.rows, "model")


def to_compare(view: LeaderboardView, a: str, b: str) -> Link:
    """With the board's tasks, weights and metrics."""
    average = {name: getattr(view, name) for name in ("preset", "tasks", "weight", "metric")}
    return CompareView(benchmark=view.benchmark, board=view.board, a=a, b=b, **average).link()


def own_runs(board: Board) -> None:
    """A line that leads to the user's runs, if they are all on another board."""
    if boards.own(row.entry for row in board.rows):
        return
    if mine := boards.own(boards.runs())[:PINNED]:
        name = boards.board_name(board.average.benchmark, mine[0].split)
        there = (entry for entry in mine if entry.split == mine[0].split)
        show.links(
            {e.name: averages.board_with(e, name).link() for e in there},
            f"Your runs are on {name}:",
        )


def draw(view: LeaderboardView, result: BoardResult) -> None:
    board = result.board
    rows, columns, chosen = (
        rows_on_show(view, board),
        columns_on_show(view, board),
        ticked(view, board),
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        with st.container(key="hint"):  # a phone has no room for it
            show.notes(
                [
                    "Tick two models to compare them. Stronger colour is higher within a column, "
                    "and bold is best.",
                    standings.UNNAMED if any(any(row.unnamed) for row in rows) else "",
                    _key_to_marks(board, rows),
                ]
            )
        if view.own or len({row.entry.published for row in board.rows}) > 1:
            controls.toggle(view, "own", "Hide published models")
        if board.columns:
            with st.popover("Columns", icon=":material/view_column:", type="tertiary"):
                controls.several(view, "columns", "Metadata to show", board.columns, width=260)
        saving = st.container(width="content")
        page = controls.pager(view, rows, PAGE)
    with saving:
        _offer_chart(result, [row for row in chosen if row.rank], [row for row in page if row.rank])
    if not rows:
        found = f"matches “{view.search.strip()}”" if view.search.strip() else "is left"
        show.info(f"No model on this board {found}.")
        return
    show.table(
        leaderboard(board, page, columns, _controls(replace(view, rows=()), board, rows, page))
    )
    with st.expander("About this table: metrics, marks and sources"):
        st.markdown("\n".join(f"- {markdown(note)}" for note in result.notes(page)))
    if chosen:
        _tray(view, board, chosen)


def _key_to_marks(board: Board, rows: Sequence[Row]) -> str:
    """Say in short what the mark on these rows' scores stands for."""
    columns = standings.task_cells(board).values()
    return qualifiers.key_to_marks(
        qualifier for cells in columns for row in rows for qualifier in cells[row].qualifiers
    )


def _offer_chart(result: BoardResult, chosen: Sequence[Row], page: Sequence[Row]) -> None:
    """Of the ticked rows, if there are several, or else of this page's."""
    if rows := (chosen if chosen[1:] else page):
        note = f"The {len(rows)} ticked models."
        if rows is page:
            note = f"The {counted(len(rows), 'ranked model')} on this page. For fewer, tick them."
        wanted = set(rows)
        shown = replace(result, rows=[row for row in result.rows if row in wanted])
        show.downloads(shown.chart, scores.measure(result.board), "board", note)


def _controls(
    view: LeaderboardView, board: Board, rows: list[Row], page: Sequence[Row]
) -> Controls:
    """`view` has no ticks, so that the links are the same after a tick, and nothing is redrawn."""

    def sort(column: str) -> Link:
        order = _OTHER_ORDER[view.order] if column == view.sort else _best_first(board, column)
        return view.link_to(sort=column, order=order)

    by_entry = {row.entry: row for row in rows}
    mine = [by_entry[entry] for entry in boards.own(by_entry)]
    in_sight = set(page[: 2 * PINNED])
    pinned = [] if set(mine[:PINNED]) <= in_sight else mine[:PINNED]
    title = (
        "Your runs" if len(mine) <= PINNED else f"The newest {PINNED} of your {len(mine):,} runs"
    )
    if not mine and all(row.entry.published for row in in_sight):
        pinned = [by_entry[entry] for entry in strongest_first(tuple(by_entry))[:PINNED]]
        title = (
            "The strongest runs: they have predictions, so you can test gaps and read their errors"
        )
    return Controls(
        lambda row: boards.to_model(row.entry, view.board),
        sort,
        lambda row: _on_its_tasks(view, row),
        lambda row: boards.to_compare(row.entry, view.board),
        (view.sort, view.order),
        standings.in_order(board, pinned),
        title,
    )


def _best_first(board: Board, column: str) -> str:
    lowest_wins = column in (RANK, MODEL) or (column == SCORE and board.average.method == "rank")
    return "ascending" if lowest_wins else "descending"


def _on_its_tasks(view: LeaderboardView, row: Row) -> Link | None:
    entry = row.entry
    if row.average.shared:
        return None
    if row.average.is_partial(entry):
        return replace(averages.board_with(entry, view.board), columns=view.columns).link()
    if not (entry.scores or entry.unnamed or entry.means):
        return None
    return replace(averages.board_for(entry, view.board), columns=view.columns, own=view.own).link()


def _tray(view: LeaderboardView, board: Board, chosen: list[Row]) -> None:
    first, place = chosen[0], standings.places(board).get(chosen[0])
    name = Markup("<b>{}</b>").format(first.entry.name)
    if len(chosen) == 2:
        lead = name + Markup(" and <b>{}</b>").format(chosen[1].entry.name)
        links = {"Compare these two": to_compare(view, first.entry.name, chosen[1].entry.name)}
    elif len(chosen) > 2:
        lead = Markup("<b>{} models</b> are ticked. Compare takes two.").format(len(chosen))
        links = {"Export them": view.link_to(view="Export", only="Ticked")}
    else:
        links = {"Open its page": boards.to_model(first.entry, view.board)}
        if any(one.key for one in answered_by(first.entry)):
            links["Errors by category"] = ModelView(
                benchmark=view.benchmark,
                board=view.board,
                model=first.entry.name,
                view="By category",
            ).link()
        links["Compare it"] = boards.to_compare(first.entry, view.board)
        lead = name + " has no rank here: it lacks a chosen task or metric."
        if place:
            rank = f"would rank {place.number}" if place.off_site else f"is ranked {place.number}"
            lead = name + f" {rank}, with {rounded(first.score)} ({board.average.phrase})."
        elif board.average.shared:
            lead = name + " has no rank here: its score is undefined on these examples."
        elif first in board.partial:
            lead = name + " has no rank here: it answers only some of the examples."
        if not place and (link := _on_its_tasks(view, first)):
            links = {"Rank on its tasks": link, **links}
    show.links({**links, "Clear": view.link_to(rows=(), page=view.page)}, lead, "gb-tray")
