"""Grids of coloured cells, each with its number written in it."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, NamedTuple

import altair as alt

from glue_core.render import look
from glue_core.render.charts.lettering import (
    FAINT,
    INK,
    LINE,
    SIZE,
    SMALL,
    printable,
    width,
    wrapped,
)
from glue_core.render.charts.style import Chart
from glue_core.results.table import Cell, Heatmap, RowInfo

NAMES, CELLS = 170, 270  # pixels across; many columns take more
_WIDEST, _UPRIGHT, _SWATCH = 80, 130, 60  # pixels: of a column, a turned heading, a colour bar


class _Square(NamedTuple):
    """A cell, or the name of a row or column."""

    text: str = ""
    note: str = ""  # in small type, under the text
    fill: str = ""
    strong: bool = False
    chosen: bool = False


def grid(heatmap: Heatmap[Any]) -> Chart:
    """Draw a heatmap. All is placed in pixels, because Vega's rows are equally high."""

    def square(cell: Cell, info: RowInfo) -> _Square:
        fill = "" if cell.shade is None else look.fill(heatmap.scale, cell.shade)
        note = ", ".join(filter(None, [cell.spread_text, cell.note]))
        return _Square(cell.text + cell.marks, note, fill, info.emphasis == "strong", cell.chosen)

    (corner, *others), cell_rows, infos, _ = heatmap.grid("html")
    titles = (corner.title, corner.subtitle)
    columns = [_Square(column.title, column.subtitle) for column in others]
    rows = [
        [square(cell, info) for cell in row] for row, info in zip(cell_rows, infos, strict=True)
    ]
    legend = [
        (look.ramp(heatmap.scale), heatmap.legend),
        *(((), n) for n in heatmap.footnotes if n),
    ]
    widths, headings, high = _headings(columns, rows)
    edges = [0, *accumulate(widths)]
    texts = [
        _text(wrapped(titles[0], NAMES / 1.1), -8, -4, align="right", strong=True, above=True),
        _text(wrapped(titles[1], CELLS), edges[-1] / 2, -high - 8, strong=True, above=True),
        *headings,
    ]
    boxes, top = [], 0.0
    for name, *cells in rows:
        lines, note = wrapped(name.text, NAMES), wrapped(name.note, NAMES, SMALL)
        deep = max([len(lines + note), *(1 + len(_note(cell)) for cell in cells)])
        height = max(LINE * deep + 6, 32 if len(rows) < 5 else 0)
        middle = top + height / 2
        texts += _noted(name, lines, note, -8, middle, "right")
        for cell, left, right in zip(cells, edges, edges[1:], strict=False):
            texts += _noted(
                cell, [printable(cell.text)], _note(cell), (left + right) / 2, middle, "center"
            )
            box = {"x": left + 1, "x2": right - 1, "y": top + 1, "y2": top + height - 1}
            boxes.append(box | {"fill": cell.fill or "transparent", "chosen": cell.chosen})
        top += height
    bars, y = [], top + 10
    for colours, words in legend:
        start = _SWATCH + 6 if colours else 0
        lines = wrapped(words, max(edges[-1], CELLS - 50) - start, SMALL)
        texts.append(_text(lines, start, y + LINE / 2, align="left", small=True))
        bars += [_bar(colours, y)] if colours else []
        y += LINE * len(lines) + 4
    x, y_ = alt.X("x:Q", scale=None, axis=None), alt.Y("y:Q", scale=None, axis=None)
    squares = alt.Chart({"values": boxes}).mark_rect(
        cornerRadius=2, stroke=INK, strokeWidth=alt.ExprRef("datum.chosen ? 1.6 : 0")
    )
    looks = ("align", "angle", "color", "fontSize", "fontWeight")
    written = alt.Chart({"values": [text for text in texts if text["text"]]}).mark_text(
        lineBreak="\n",
        lineHeight=LINE,
        baseline="middle",
        **{name: alt.ExprRef(f"datum.{name}") for name in looks},  # type: ignore[arg-type]
    )
    return alt.layer(
        squares.encode(
            x=x, y=y_, x2=alt.X2("x2:Q"), y2=alt.Y2("y2:Q"), fill=alt.Fill("fill:N", scale=None)
        ),
        *bars,
        written.encode(x=x, y=y_, text=alt.Text("text:N")),
        width=edges[-1],
        height=top,
    )


def _headings(
    columns: Sequence[_Square], rows: Sequence[Sequence[_Square]]
) -> tuple[list[float], list[dict[str, Any]], float]:
    """Give the columns' widths, their headings and their height: level if they fit, or turned."""
    cells = (cell for row in rows for cell in row[1:])
    least = 8 + max(
        (max(width(c.text), width("\n".join(_note(c)), SMALL)) for c in cells), default=20
    )
    room = max(least, min(_WIDEST, CELLS / len(columns)))
    words = (word for column in columns for word in column.text.replace("-", "- ").split())
    room = max(room, min(max(map(width, words), default=0) + 6, 1.3 * CELLS / len(columns)))
    level = [
        (wrapped(column.text, room - 5), wrapped(column.note, room - 5, SMALL))
        for column in columns
    ]
    whole = all(width(w) <= room - 5 for c in columns for w in c.text.replace("-", "- ").split())
    if whole and (high := LINE * max(len(text + note) for text, note in level)) <= 5 * LINE:
        texts = [
            text
            for n, (column, (lines, note)) in enumerate(zip(columns, level, strict=True))
            for text in _noted(
                column, lines, note, (n + 0.5) * room, -4 - LINE * len(lines + note) / 2, "center"
            )
        ]
        return [room] * len(columns), texts, high
    turned = [wrapped(f"{column.text} {column.note}", _UPRIGHT) for column in columns]
    widths = [max(least, LINE * len(lines) + 4) for lines in turned]
    texts = [
        _text(lines, right - (across + LINE * (len(lines) - 1)) / 2, -5, align="left")
        | {"angle": 270}
        for lines, across, right in zip(turned, widths, accumulate(widths), strict=True)
    ]
    return widths, texts, max(width("\n".join(lines)) for lines in turned) + 4


def _note(cell: _Square) -> list[str]:
    """A line for each of its clauses keeps the column narrow."""
    return printable(cell.note).split(", ") if cell.note else []


def _noted(
    square: _Square, lines: list[str], note: list[str], x: float, middle: float, align: str
) -> list[dict[str, Any]]:
    y = middle - LINE * (len(lines + note) - 1) / 2
    ink = {"color": "black"} if square.fill else {}
    return [
        _text(lines, x, y, align=align, strong=square.strong or square.chosen) | ink,
        _text(note, x, y + LINE * len(lines), align=align, small=True) | ink,
    ]


def _text(
    lines: Sequence[str],
    x: float,
    y: float,
    *,
    align: str = "center",
    strong: bool = False,
    small: bool = False,
    above: bool = False,
) -> dict[str, Any]:
    """`y` is the middle of its first line; or with `above`, the foot of its last."""
    return {
        "text": "\n".join(lines),
        "x": x,
        "y": y - LINE * (len(lines) - 0.5) if above else y,
        "align": align,
        "angle": 0,
        "color": FAINT if small else INK,
        "fontSize": SMALL if small else SIZE,
        "fontWeight": 700 if strong else 400,
    }


def _bar(colours: Sequence[str], y: float) -> Chart:
    stops = [
        alt.GradientStop(color=colour, offset=n / (len(colours) - 1))
        for n, colour in enumerate(colours)
    ]
    fill = alt.LinearGradient(gradient="linear", stops=stops, x1=0, x2=1, y1=0, y2=0)
    return alt.Chart({"values": [{}]}).mark_rect(x=1, x2=_SWATCH, y=y + 1, y2=y + 11, fill=fill)
