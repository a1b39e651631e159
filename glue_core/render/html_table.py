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
    ESTIMATED_MARK,
    UNNAMED,
    UNNAMED_MARK,
    Axis,
    Cell,
    Column,
    DotPlot,
    Grid,
    Heatmap,
    RowInfo,
    Table,
    Target,
    searchable,
)
from glue_core.text import DASH, FROM_MNLI_MARK, QUALIFIED_MARK, SUBSET_MARK, counted, rounded, span

ALL_PARTS, MAIN_ROWS = "All categories", "Main categories"
MOST_UNFOLDED = 50  # rows; a longer table opens on its groups
IN_SIGHT = 6  # rows; a chosen one further down is repeated on top
MARGIN = 30  # points by which an axis reaches beyond the values, at most
UNDEFINED = "#8883"
_MARKS = {UNNAMED_MARK: UNNAMED, CITED_MARK: f"{CITED_MARK} Cited from earlier work."}
_IN_SHORT = {
    ESTIMATED_MARK: "estimated",
    FROM_MNLI_MARK: "started from MNLI",
    QUALIFIED_MARK: "best epoch or another caveat",
    SUBSET_MARK: "on part of dev",
    UNNAMED_MARK: "metric not named",
}
_SOURCE = (
    '<a class="gb-source" href="{}" target="_blank" rel="noopener noreferrer" '
    'aria-label="Source of {}" title="Open its source"></a>'
)


@dataclass(frozen=True)
class Controls:
    """What a page with scripts adds to a table."""

    measures: Mapping[str, Heatmap[Any]] = field(default_factory=dict)  # the table is the first
    tools: str = ""  # more markup for the row of controls
    tray: str = ""  # what can be done with ticked rows; without it, rows cannot be ticked


def usual_detail(table: Table[Any]) -> str:
    """Say whether a table of groups opens on all their parts."""
    return MAIN_ROWS if table.sortable or len(table.rows) > MOST_UNFOLDED else ALL_PARTS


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
        title, pinned = "", [rows[n] for n in chosen]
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
        details=[ALL_PARTS, MAIN_ROWS] if writer.groups and not table.sortable else [],
        usual_detail=usual_detail(table),
        has_marks=any(note[0] in (FROM_MNLI_MARK, SUBSET_MARK) for note in grid.notes),
        mixed=len(tags) > 1,
        more=sum("more" in info.tags and not info.parent for info in grid.infos),
        key=_key(grid),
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
        ends = (end for cell in cells for end in cell.interval or cell.estimate or ())
        values += [min(max(end, least), most) for end in ends]
        for band in filter(None, (cell.band for cell in cells)):
            values += [*(band.range or ()), *(score for _, score in band.scores)]
        values += [*axis.includes, *(line.value for cell in cells for line in cell.references)]
        values = [axis.within(value) for value in values]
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

    @classmethod
    def of_one(cls, axis: Axis, cell: Cell) -> "_Scale":
        """Make a row's own axis, with room at both ends."""
        scale = cls.of(axis, [cell])
        room = (scale.high - scale.low) / 12
        return cls(scale.low - room, scale.high + room, scale.ticks)

    def place(self, value: float) -> float:
        return round(100 * min(max((value - self.low) / (self.high - self.low), 0), 1), 2)

    def bar(self, classes: str, low: float, high: float, title: str = "") -> str:
        sides = f"left:{self.place(low)}%;right:{round(100 - self.place(high), 2)}%"
        classes += " gb-cut-left" if low < self.low else ""
        classes += " gb-cut-right" if high > self.high else ""
        hint = title and f' title="{title}"'
        return f'<i class="{classes}" style="{sides}"{hint}></i>'

    def track(self, cell: Cell, *, with_ticks: bool) -> str:
        lines = [("guide", value) for _, value in self.ticks]
        lines += [(r.kind, r.value) for r in cell.references if self.low <= r.value <= self.high]
        marks = [f'<i class="gb-{kind}" style="left:{self.place(v)}%"></i>' for kind, v in lines]
        for text, value in self.ticks if with_ticks else ():
            marks.append(f'<i class="gb-tick-text" style="left:{self.place(value)}%">{text}</i>')
        if cell.band:
            if usual := cell.band.range:
                marks.append(self.bar("gb-band", *usual, f"Usual: {span(usual)}"))
            for name, score in cell.band.scores:
                about = (
                    f'style="left:{self.place(score)}%" title="{escape(name)}: {rounded(score)}"'
                )
                marks.append(f'<i class="gb-other" {about}></i>')
        if cell.interval:
            marks.append(self.bar(f"gb-range gb-{cell.symbol}", *cell.interval))
        elif cell.estimate:
            marks.append(self.bar(f"gb-estimate gb-{cell.symbol}", *cell.estimate))
        if isinstance(cell.value, int | float):
            dot = f"gb-dot gb-{cell.symbol}"
            if not self.low <= cell.value <= self.high:
                dot += " gb-off-left" if cell.value < self.low else " gb-off-right"
            marks.append(f'<i class="{dot}" style="left:{self.place(cell.value)}%"></i>')
        classes = "gb-plot gb-strip" if with_ticks else "gb-plot"
        return f'<td class="{classes}"><span class="gb-track">{"".join(marks)}</span></td>'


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
        self.classes = [f' class="{name}"' if (name := _class(c)) else "" for c in grid.columns]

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
        for n, column in enumerate(self.grid.columns):
            scale, places = self.scales.get(n), None
            if self.controls and self.table.sortable:
                places = _places(self.table, column, self.cells(n))
            subtitle = column.subtitle
            if not subtitle and any((c.interval or c.estimate) and c.note for c in self.cells(n)):
                subtitle = "95% CI"
            ticks = scale.ticks if scale and column.axis and not column.axis.by_row else ()
            yield {
                "column": column,
                "class": "gb-name" if column.role == "name" else _class(column),
                "subtitle": subtitle,
                "link": column.link and self.link(column.link),
                "places": places,
                "sorts": bool(self.controls and self.controls.measures and column.link),
                "plotted": scale is not None,
                "ticks": scale and [(text, scale.place(value)) for text, value in ticks],
            }

    def measures(self) -> dict[str, Any]:
        """Give the script each measure's legend, cells and orders. The first one is on show."""
        measures = {}
        for name, heatmap in (self.controls.measures if self.controls else {}).items():
            rows = self.grid.rows if heatmap is self.table else heatmap.grid("html").rows
            cells = [[(c.text, c.hint, _fill(heatmap, c)) for c in row[1:]] for row in rows]
            about = {"title": heatmap.title, "scale": heatmap.scale, "legend": heatmap.legend}
            places = [
                _places(heatmap, column, [row[n] for row in rows]) if column.link else ""
                for n, column in enumerate(self.grid.columns)
            ]
            measures[name] = about | {"cells": cells, "places": places}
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
                written.append(self.plot(cell, place))
        return f"<tr{self.row_attributes(info)}>{''.join(written)}</tr>\n"

    def plot(self, cell: Cell, place: int) -> str:
        axis = self.grid.columns[place].axis
        if axis and axis.by_row:
            return _Scale.of_one(axis, cell).track(cell, with_ticks=True)
        return self.scales[place].track(cell, with_ticks=False)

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
        # A category's single part has nothing more to show.
        if (parts := self.groups.get(info.key, 0)) > (0 if self.table.sortable else 1):
            words = counted(parts, self.table.part_word)
            label = f"{words} of {escape(cell.text)}"
            toggle = f' <a class="gb-fold" href="#" aria-label="{label}">{words}</a>'
        classes = "gb-name gb-inner" if info.parent else "gb-name"
        content = self.content(cell, toggle)
        return f'<th scope="row" class="{classes}"{_title(cell)}>{content}</th>'

    def looks(self, cell: Cell, place: int) -> str:
        """Write a cell's attributes."""
        if isinstance(self.table, Heatmap):
            colour = _fill(self.table, cell)
            chosen = ' class="gb-chosen-cell"' if cell.chosen else self.classes[place]
            return chosen + (colour and f' style="background:{colour}"') + _title(cell)
        if cell.estimate and self.grid.columns[place].role == "interval":
            return ' class="gb-estimated"' + _title(cell)
        is_best = cell.best and self.table.sortable
        return (' class="gb-best"' if is_best else self.classes[place]) + _title(cell)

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
        if cell.source and self.controls:  # a saved page leads nowhere
            text += _SOURCE.format(escape(cell.source), escape(cell.text))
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


def _class(column: Column[Any]) -> str:
    """Give the class of a column's cells."""
    return "gb-text" if column.is_text else "gb-detail" if column.detail else ""


def _places(table: Table[Any], column: Column[Any], cells: Sequence[Cell]) -> str:
    """Write each row's place in a column, by which the script sorts."""
    return " ".join(map(str, table.sort_places(column, cells)))


def _key(grid: Grid) -> str:
    """Say in a few words what each mark in a table means. Its notes say it in full."""
    in_use = {note[0] for note in grid.notes}
    return " · ".join(f"{mark} {words}" for mark, words in _IN_SHORT.items() if mark in in_use)


def _fill(heatmap: Heatmap[Any], cell: Cell) -> str:
    if cell.shade is None:
        return UNDEFINED if cell.text == DASH else ""
    return look.fill(heatmap.scale, cell.shade)


def _title(cell: Cell) -> str:
    """Write what shows under the pointer, with what the cell's marks mean."""
    hint = cell.hint
    if marks := cell.marks:
        meanings = [_MARKS[mark] for mark in marks if mark in _MARKS]
        hint = "\n".join([hint, *meanings, *(each.message for each in cell.qualifiers)]).strip()
    return hint and f' title="{escape(hint)}"'
