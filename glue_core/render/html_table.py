"""Write a table as HTML. With `Controls`, `web/table.js` lets the reader rearrange it.

The frame is a template. The cells are written here, since a board has thousands of them.
"""

import json
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from markupsafe import Markup

from glue_core.render import look
from glue_core.render.html import Linker, no_links, render
from glue_core.results.table import (
    CITED_MARK,
    UNNAMED,
    UNNAMED_MARK,
    Axis,
    Cell,
    DotPlot,
    Grid,
    Heatmap,
    RowInfo,
    Table,
    Target,
    searchable,
)
from glue_core.text import DASH

ALL_PARTS, MAIN_ROWS = "All categories", "Main categories"
MOST_UNFOLDED = 50  # rows; a longer table opens on its groups
MOST_LEVEL = 6  # shaded columns whose names are written level; more are turned upright
IN_SIGHT = 6  # rows; a chosen one further down is repeated on top
MARGIN = 30  # points by which an axis reaches beyond the values, at most
UNDEFINED = "#c9ccd3"
_MARKS = {UNNAMED_MARK: UNNAMED, CITED_MARK: f"{CITED_MARK} Cited from earlier work."}


@dataclass(frozen=True)
class Controls:
    """What a page with scripts adds to a table."""

    measures: Mapping[str, Heatmap[Any]] = field(default_factory=dict)  # the table is the first
    tools: str = ""  # more markup for the row of controls
    tray: str = ""  # what can be done with ticked rows; without it, rows cannot be ticked


def usual_detail(table: Table[Any]) -> str:
    """Say whether a table of groups opens on all their parts."""
    return MAIN_ROWS if len(table.rows) > MOST_UNFOLDED else ALL_PARTS


def write(table: Table[Any], link: Linker = no_links, controls: Controls | None = None) -> Markup:
    """Write a table, its legend and its notes."""
    grid = table.grid("html")
    writer = _Writer(table, grid, link, controls)
    rows = [writer.row(n) for n in range(len(grid.rows))]
    title, repeated = table.pinned
    places = {row: n for n, row in enumerate(table.rows)} if repeated else {}
    pinned = [rows[places[row]] for row in repeated]
    if chosen := [
        n for n, info in enumerate(grid.infos) if info.emphasis == "chosen" and n >= IN_SIGHT
    ]:
        title, pinned = "Chosen", [rows[n] for n in chosen]
    tags = {"published" in info.tags for info in grid.infos}
    return render(
        "table.html",
        table=table,
        kind="heatmap" if isinstance(table, Heatmap) else "board" if table.sortable else "plain",
        grid=grid,
        controls=controls,
        headings=list(writer.headings()),
        rows=Markup("".join(rows)),
        pinned=(title, Markup("".join(pinned))),
        legend=writer.legend(),
        details=[ALL_PARTS, MAIN_ROWS] if writer.groups else [],
        usual_detail=usual_detail(table),
        mixed=len(tags) > 1,
        measures=json.dumps(writer.measures(), separators=(",", ":"), ensure_ascii=False),
    )


@dataclass(frozen=True)
class _Scale:
    """An axis that holds a column's values, with at most six round ticks."""

    low: float
    high: float
    ticks: Sequence[tuple[str, float]]

    @classmethod
    def of(cls, axis: Axis, cells: Sequence[Cell]) -> "_Scale":
        values = [cell.value for cell in cells if isinstance(cell.value, int | float)] or [0.0]
        # A very wide interval runs off the plot, rather than squeeze all the others.
        least, most = min(values) - MARGIN, max(values) + MARGIN
        values += [min(max(end, least), most) for cell in cells for end in cell.interval or ()]
        values += [*axis.includes, *(line.value for cell in cells for line in cell.references)]
        if axis.sides:  # zero is in the middle, so that swapping A and B mirrors the plot
            values += [-value for value in values]
        low, high = min(values), max(values)
        if high - low <= 0.2:
            low, high = low - 1, high + 1
        unit = 10.0 ** math.floor(math.log10((high - low) / 5))
        step = next(unit * k for k in (1, 2, 5, 10) if (high - low) / (unit * k) <= 5)
        steps = range(math.ceil(low / step), math.floor(high / step) + 1)
        ticks = [(format(n * step, "+g" if axis.sides and n else "zg"), n * step) for n in steps]
        return cls(low, high, ticks)

    def place(self, value: float) -> float:
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)

    def track(self, cell: Cell) -> str:
        lines = [("guide", value) for _, value in self.ticks]
        lines += [(line.kind, line.value) for line in cell.references]
        marks = [f'<i class="gb-{kind}" style="left:{self.place(v)}%"></i>' for kind, v in lines]
        if cell.interval:
            left, right = self.place(cell.interval[0]), round(100 - self.place(cell.interval[1]), 2)
            marks.append(
                f'<i class="gb-range gb-{cell.symbol}" style="left:{left}%;right:{right}%"></i>'
            )
        if isinstance(cell.value, int | float):
            marks.append(
                f'<i class="gb-dot gb-{cell.symbol}" style="left:{self.place(cell.value)}%"></i>'
            )
        return f'<td class="gb-plot"><span class="gb-track">{"".join(marks)}</span></td>'


class _Writer:
    """Writes the headings and rows of one table. Every text goes through `escape`."""

    def __init__(
        self, table: Table[Any], grid: Grid, link: Linker, controls: Controls | None
    ) -> None:
        self.table, self.grid, self.link, self.controls = table, grid, link, controls
        self.groups = Counter(info.parent for info in grid.infos if controls and info.parent)
        self.scales = {
            n: _Scale.of(column.axis, self.cells(n))
            for n, column in enumerate(grid.columns)
            if column.axis and isinstance(table, DotPlot)
        }
        self.classes = [' class="gb-text"' if column.is_text else "" for column in grid.columns]

    def cells(self, n: int) -> list[Cell]:
        return [row[n] for row in self.grid.rows]

    def legend(self) -> dict[str, str]:
        if isinstance(self.table, Heatmap):
            return {f"gb-{self.table.scale}": self.table.legend}
        return {
            f"gb-dot gb-{kind}" if kind in self.table.symbols else f"gb-{kind}": words
            for n in self.scales
            for kind, words in look.legend(self.table, self.grid.columns[n], self.cells(n)).items()
        }

    def headings(self) -> Iterator[dict[str, Any]]:
        linked = sum(column.link is not None for column in self.grid.columns)
        for n, column in enumerate(self.grid.columns):
            scale, places = self.scales.get(n), None
            if self.controls and self.table.sortable:
                places = " ".join(map(str, self.table.sort_places(column, self.cells(n))))
            subtitle = column.subtitle
            if not subtitle and any(cell.interval and cell.note for cell in self.cells(n)):
                subtitle = "95% CI"
            yield {
                "column": column,
                "subtitle": subtitle,
                "link": column.link and self.link(column.link),
                "upright": column.link is not None and linked > MOST_LEVEL,
                "places": places,
                "ticks": scale and [(text, scale.place(value)) for text, value in scale.ticks],
            }

    def measures(self) -> dict[str, Any]:
        """Give the script each measure's title, legend and cells. The first one's are on show."""
        measures = {}
        for name, heatmap in (self.controls.measures if self.controls else {}).items():
            rows = self.grid.rows if heatmap is self.table else heatmap.grid("html").rows
            cells = [[(c.text, c.hint, *_fill(heatmap, c)) for c in row[1:]] for row in rows]
            about = {"title": heatmap.title, "scale": heatmap.scale, "legend": heatmap.legend}
            measures[name] = about | {"cells": cells}
        return measures

    def row(self, n: int) -> str:
        info, written = self.grid.infos[n], []
        if self.controls and self.controls.tray:
            box = f'<input type="checkbox" aria-label="Compare {escape(info.key)}">'
            written.append(f'<td class="gb-tick"><label>{box}</label></td>')
        for place, cell in enumerate(self.grid.rows[n]):
            if self.grid.columns[place].role == "name":
                written.append(self.name(cell, info))
            else:
                written.append(f"<td{self.looks(cell, place)}>{self.content(cell)}</td>")
            if place in self.scales:
                written.append(self.scales[place].track(cell))
        return f"<tr{self.row_attributes(info)}>{''.join(written)}</tr>\n"

    def row_attributes(self, info: RowInfo) -> str:
        attributes = {"class": info.emphasis and f"gb-{info.emphasis}"}
        if self.controls:
            attributes |= {
                "data-key": info.key,
                "data-parent": info.parent,
                "data-search": searchable(info.search),
                "data-tags": " ".join(info.tags),
                "data-summary": info.summary if self.controls.tray else "",
            }
        return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items() if value)

    def name(self, cell: Cell, info: RowInfo) -> str:
        toggle = ""
        if (parts := self.groups.get(info.key, 0)) > 1:  # a single part has nothing more to show
            label = f"{parts} parts of {escape(cell.text)}"
            toggle = f' <a class="gb-fold" href="#" aria-label="{label}">{parts} parts</a>'
        classes = "gb-name gb-inner" if info.parent else "gb-name"
        content = self.content(cell, toggle)
        return f'<th scope="row" class="{classes}"{_title(cell)}>{content}</th>'

    def looks(self, cell: Cell, place: int) -> str:
        """Write a cell's attributes."""
        if isinstance(self.table, Heatmap):
            colour, dark = _fill(self.table, cell)
            classes = ("gb-dark " if dark else "") + ("gb-chosen-cell" if cell.chosen else "")
            return (
                (classes and f' class="{classes}"')
                + (colour and f' style="background:{colour}"')
                + _title(cell)
            )
        tint = f' style="background:#6366f1{round(72 * cell.shade**2):02x}"' if cell.shade else ""
        return self.classes[place] + tint + _title(cell)

    def content(self, cell: Cell, after_text: str = "") -> str:
        text, note = escape(cell.text), cell.note
        if cell.actions:
            links = (self.anchor(target, escape(words), "") for words, target in cell.actions)
            text = " · ".join(filter(None, links)) or text
        elif cell.link:
            text = self.anchor(cell.link, text, text)
        if cell.chosen:
            text += " ✓"
        if cell.best:
            text = f"<b>{text}</b>"
        if marks := cell.marks:
            text += f'<sup class="gb-mark">{marks}</sup>'
        if cell.badge:
            text += f' <span class="gb-badge">{escape(cell.badge)}</span>'
        if cell.spreads and self.table.spread_style != "none":
            note = ", ".join(filter(None, [cell.spread_text, note]))
        small = '<small class="gb-reason">' if cell.actions else "<small>"
        return text + after_text + (note and f"{small}{escape(note)}</small>")

    def anchor(self, target: Target, text: str, without_link: str) -> str:
        if (link := self.link(target)) is None:
            return without_link
        changes = f' data-changes="{escape(" ".join(link.changes))}"' if link.changes else ""
        scrolls = " data-to-examples" if link.to_examples else ""
        return f'<a href="{escape(link.href)}"{changes}{scrolls}>{text}</a>'


def _fill(heatmap: Heatmap[Any], cell: Cell) -> tuple[str, bool]:
    if cell.shade is None:
        return UNDEFINED if cell.text == DASH else "", False
    return look.fill(heatmap.scale, cell.shade)


def _title(cell: Cell) -> str:
    """Write what shows under the pointer, with what the cell's marks mean."""
    hint = cell.hint
    if marks := cell.marks:
        meanings = [_MARKS[mark] for mark in marks if mark in _MARKS]
        hint = "\n".join([hint, *meanings, *cell.qualifiers]).strip()
    return hint and f' title="{escape(hint)}"'
