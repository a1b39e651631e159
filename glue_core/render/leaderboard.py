"""A board as an HTML table."""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

from glue_core.analysis.average import Part
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.leaderboard.standings import INTERVAL, MODEL, OFF_SITE, RANK, SCORE, UNNAMED
from glue_core.analysis.sweeps.tuning import ABOUT_HELD_OUT, HELD_OUT
from glue_core.render.html import Cell, Heading, Line, Link, Section, Table
from glue_core.render.plots import with_mark
from glue_core.store import metadata
from glue_core.text import DASH, as_shown, counted, rounded, span

# How a published row came to be on the official board, if the site does not rank it.
_LISTINGS = {"baseline": "baseline", "unscored": "not ranked by the site", "other": "from a paper"}


@dataclass(frozen=True)
class Controls:
    """What the dashboard adds to the table: links, check boxes, and some runs on top."""

    model: Callable[[Row], Link]
    sort: Callable[[str], Link]
    rank_on_its_tasks: Callable[[Row], Link | None]
    compare: Callable[[Row], Link]
    sorted_by: tuple[str, str]  # a column, and its order
    own: Sequence[Row] = ()
    own_title: str = ""


def leaderboard(
    board: Board, rows: Sequence[Row], columns: Sequence[str] = (), controls: Controls | None = None
) -> Table:
    """`columns` names metadata. Columns in which none of the rows has anything are left out."""
    average, places = board.average, standings.places(board)
    own = controls.own if controls else ()
    every = [*own, *rows]
    tasks = standings.task_columns(board, every)
    columns = [key for key in columns if any(key in row.entry.columns for row in every)]
    with_intervals = any(row.interval for row in every)
    with_held_out = standings.with_held_out(every)
    mixed = len({row.entry.published for row in board.rows}) > 1
    apart = next((part for part in tasks if part not in average.parts), None)
    weighted = any(part.weight != 1 for part in average.parts)

    def heading(key: str, text: str, note: str = "", hint: str = "", style: str = "") -> Heading:
        if controls is None:
            return Heading(text, note, hint, style=style)
        order = controls.sorted_by[1] if controls.sorted_by[0] == key else ""
        return Heading(text, note, hint, controls.sort(key), style, order)

    def task_heading(part: Part) -> Heading:
        counts = part in average.parts
        shared = counted(part.shared_examples, "example") if part.subsets else ""
        hint = f"{part.name}: {part.measure} on {shared or board.split}"
        hint += "" if counts else ". It is a diagnostic set, which does not count toward the score."
        note = part.short + (f" ×{part.weight:g}" if weighted and counts else "")
        note = note if counts else f"{note}, not averaged"
        note += f", n={part.shared_examples:,}" if shared else ""
        return heading(part.name, part.name, note, hint, "gb-apart" if part is apart else "")

    def line(row: Row) -> Line:
        entry, place = row.entry, places.get(row)
        spread = "" if row.spread is None else f" ± {rounded(row.spread)}"
        score = Cell(rounded(row.score) + spread, style="gb-strong")
        score = with_mark(score, standings.score_qualifiers(board, row))
        if controls and not place and (link := controls.rank_on_its_tasks(row)):
            has = sum(not tasks[part][row].empty for part in average.parts if part in tasks)
            why = f"has {has} of {len(average.parts)} tasks"
            if row in board.partial:
                why = "has only some examples"
            elif has == len(average.parts):
                why = "lacks a metric"
            score = Cell(
                "Rank it",
                link,
                why,
                hint="Rank the board on what this model has",
                parts=[]
                if entry.published
                else [
                    Cell(
                        "Compare", controls.compare(row), hint="Compare it on the tasks that it has"
                    )
                ],
            )
        cells = [
            Cell(
                str(place or DASH),
                hint=OFF_SITE if place and place.off_site else "",
                style="gb-quiet gb-narrow",
            ),
            Cell(
                entry.name,
                controls.model(row) if controls else None,
                badge=_badge(row, mixed),
                hint=entry.info.team or "",
            ),
            score,
            *([Cell(rounded(row.held_out))] if with_held_out else []),
            *([Cell(span(row.interval), style="gb-quiet")] if with_intervals else []),
            *(Cell(metadata.shown(entry.columns.get(key, DASH))) for key in columns),
        ]
        for part, printed in tasks.items():
            fill, best = _shades(board, part).get(row, ("", False))
            style = ("gb-strong " if best else "") + ("gb-apart" if part is apart else "")
            cell = Cell(
                str(printed[row]),
                note=printed[row].spread,
                style=style,
                fill=fill,
                hint=UNNAMED if printed[row].unnamed else "",
            )
            cells.append(with_mark(cell, printed[row].qualifiers))
        return Line(cells, "gb-human gb-strong" if entry.info.human else "", entry.name)

    headings = [
        heading(RANK, "Rank"),
        heading(MODEL, "Model"),
        heading(SCORE, *average.heading, hint=f"{average.title} on {board.where}"),
        *([heading(HELD_OUT, HELD_OUT, "score", ABOUT_HELD_OUT)] if with_held_out else []),
        *(
            [heading(INTERVAL, "95% CI", hint="The score's 95% confidence interval")]
            if with_intervals
            else []
        ),
        *(heading(f"metadata.{key}", key) for key in columns),
        *map(task_heading, tasks),
    ]
    sections = [Section([*map(line, rows)], "All models" if own else "", "gb-rows")]
    if controls and own:
        sections.insert(0, Section([*map(line, own)], controls.own_title, "gb-own"))
    label = f"Leaderboard: {average.title} on {board.where}"
    return Table(label, headings, sections, names=1, ticks=bool(controls), style="gb-board")


def _badge(row: Row, mixed: bool) -> str:
    """On a board of published rows alone, only those that the site does not rank are marked."""
    entry = row.entry
    if cited := entry.info.citation:
        return _LISTINGS.get(cited.listing, "")
    return entry.label.lower() if mixed or entry.label != "Run" else ""


@lru_cache(maxsize=256)
def _shades(board: Board, part: Part) -> Mapping[Row, tuple[str, bool]]:
    """Each row's tint, and whether it is best. A tint follows the row's place in the column, so
    that one outlier does not wash out the rest."""
    cells = standings.task_cells(board)[part].items()
    values = {row: as_shown(cell.value) for row, cell in cells if not math.isnan(cell.value)}
    order = sorted(values.values())
    return {
        row: (
            f"#6366f1{round(72 * (bisect_left(order, value) / len(order)) ** 2):02x}",
            value == order[-1],
        )
        for row, value in values.items()
    }
