"""The Table tab. The browser sorts, searches and ticks it, so its markup ignores all that."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any

from glue_core.render import figure, html, html_table
from glue_core.render.charts.style import Chart
from glue_core.results.leaderboard import wins
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.leaderboard.table import PUBLISHED_CATEGORIES, heatmap_tags, measure
from glue_core.store import Entry
from pages.compare.view import CompareView
from pages.diagnostics.view import PAPER, DiagnosticsView
from pages.leaderboard.view import LeaderboardView
from pages.model.view import ModelView
from pages.shared import boards, controls, links, show

PAGE, MOST_UNPAGED = 50, 200  # rows, as in table.js
PINNED = 4  # runs above the table: the user's own, or else the strongest
ORDERS = ("ascending", "descending")


def draw(view: LeaderboardView, result: BoardResult) -> None:
    """Draw the board, and offer the chart of its ticked rows, or else of the page on show."""
    result = result.choosing((), metadata_columns(view, result))
    ticks = ticked(view, result)
    if view.sort in ("", "Rank") and view.order in ("", "ascending"):
        view.sort, view.order = "Rank", "ascending"
    else:
        rows_on_show(view, result)  # completes the sort, or says that there is no such column

    def chart() -> Chart:
        if len(ticks) > 1:
            return figure.draw(result.of_ticked(ticks).figure())
        rows = _page(rows_on_show(view, result), view.page)
        return figure.draw(replace(result, rows=result.board.among(rows).rows).figure())

    note = "The ranked models on this page. For fewer, tick them."
    if len(ticks) > 1:
        left_out = wins.among(result.board, ticks).left_out()
        note = f"The ticked models, on the tasks that they all have. {left_out}"
    with show.downloads(chart, measure(result.board), "board", note):
        own = tuple(boards.own(row.entry for row in result.rows))
        show.markup(
            _markup(
                result.board,
                tuple(result.columns),
                tuple(result.more_notes()),
                own,
                links.choices_in(view),
                _tray(view, result),
            )
        )


def rows_on_show(view: LeaderboardView, result: BoardResult) -> Sequence[Any]:
    """List the rows of all pages, as the reader has searched, unfolded and sorted them."""
    table = replace(result, browsing=True).table().matching(view.search)
    if not (view.search.strip() or view.own):
        table = table.in_sight(view.open, view.rows, more=view.more)
    table = replace(table, rows=[r for r in table.rows if not (view.own and r.entry.published)])
    columns = {
        column.key or column.title: column for column in table.columns if "html" in column.formats
    }
    if view.sort and view.sort not in columns:
        show.info(f"This table has no column “{view.sort}” to sort by, so it is sorted by rank.")
        view.sort = view.order = ""
    view.sort = view.sort or "Rank"
    if view.order not in ORDERS:
        view.order = "ascending" if columns[view.sort].ascending else "descending"
    return table.sorted_by(columns[view.sort], descending=view.order == "descending").rows


def metadata_columns(view: LeaderboardView, result: BoardResult) -> list[str]:
    """List the metadata that the view shows."""
    known = {key: key for key in result.board.columns} if view.columns else {}
    return controls.present(known, view.columns, "metadata named")


def ticked(view: LeaderboardView, result: BoardResult) -> list[Any]:
    """List the ticked rows."""
    return controls.present({row.entry.name: row for row in result.rows}, view.rows, "model")


def compare_view(view: LeaderboardView) -> CompareView:
    """Give a comparison with the board's tasks, weights and metrics."""
    average = {name: getattr(view, name) for name in ("preset", "tasks", "weight", "metric")}
    return CompareView(benchmark=view.benchmark, board=view.board, **average)


def _page(rows: Sequence[Any], number: int) -> Sequence[Any]:
    if len(rows) <= MOST_UNPAGED:
        return rows
    start = (min(number, math.ceil(len(rows) / PAGE)) - 1) * PAGE
    return rows[start : start + PAGE]


def _tray(view: LeaderboardView, result: BoardResult) -> str:
    tags = heatmap_tags(result.board.average.benchmark)
    sets = {tag: each.name for each, tag in tags.items()} | {PUBLISHED_CATEGORIES: PAPER}
    heatmap = partial(DiagnosticsView, benchmark=view.benchmark, models=(), keep_models=True)
    model = ModelView(benchmark=view.benchmark, board=view.board)
    unarranged = view.changed(["rows", "search", "own", "sort", "order", "open", "more"])
    return html.render(
        "tray.html",
        Path(__file__).parent,
        model=model,
        errors=model.changed(view="Errors"),
        compare_one=CompareView(benchmark=view.benchmark, board=view.board),
        compare_two=compare_view(view),
        wins=unarranged.link_to(view="Uncertainty"),
        heatmaps={tag: heatmap(set=name) for tag, name in sets.items()},
        export=unarranged.link_to(["paper_rows"], view="Export", only="Ticked"),
    )


@lru_cache(maxsize=8)
def _markup(
    ranked: Any,
    columns: tuple[str, ...],
    notes: tuple[str, ...],
    own: tuple[Entry, ...],
    choices: links.Choices,
    tray: str,
) -> str:
    """Write the table once for each board, however often it is shown."""
    result = BoardResult.of(ranked, columns=columns, browsing=True)
    table = result.table()
    table = replace(table, notes=[*table.notes, *notes], pinned=result.pinned(own, PINNED))
    link = partial(links.from_board, choices)
    return html_table.write(table, link, html_table.Controls(tray=tray))
