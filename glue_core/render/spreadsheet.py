"""Write a table as CSV or as a pandas frame: unrounded numbers, and columns in place of marks."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import pandas as pd

from glue_core.results.table import CSV, Grid, Interval, Table
from glue_core.text import spreadsheet

Values = tuple[str, Sequence[Any]]  # a heading, and the column under it


def write(table: Table[Any]) -> str:
    """Write CSV. The caption has a column, and after it come those that only CSV has."""
    grid = table.grid("csv")
    headings = [column.heading("csv") for column in grid.columns]
    shown: list[Values] = []
    extra: list[Values] = []
    estimated: list[Values] = []
    for n, (column, heading) in enumerate(zip(grid.columns, headings, strict=True)):
        cells = [row[n] for row in grid.rows]
        if column.formats == CSV:
            extra.append((heading, [cell.value for cell in cells]))
        elif column.role == "interval":
            measured = _ends([c.interval for c in cells], f"{heading} low", f"{heading} high")
            shown += _unless_empty(*measured) or [(heading, [None] * len(cells))]
            estimated += _ends([c.estimate for c in cells], "Estimated low", "Estimated high")
        else:
            shown.append((heading, [cell.value for cell in cells]))
        if any(cell.spread is not None for cell in cells):
            shown.append((f"{heading} SD", [cell.spread for cell in cells]))
    columns = [
        *shown,
        *_unless_empty(
            ("Bold in", _marked(grid, headings, "best")),
            ("Metric not named in", _marked(grid, headings, "unnamed")),
        ),
        ("Caption", [table.caption(grid) if n == 0 else "" for n in range(len(grid.rows))]),
        *_unless_empty(
            *extra,
            ("Cited", ["yes" if any(cell.cited for cell in row) else "" for row in grid.rows]),
            *estimated,
            ("Qualifiers", _qualifiers(grid)),
        ),
    ]
    return _lines([[name for name, _ in columns], *zip(*(v for _, v in columns), strict=True)])


def frame(table: Table[Any]) -> pd.DataFrame:
    """Make a frame with one value in each cell. The notes are in its `attrs`."""
    grid = table.grid("frame")
    series: dict[str, pd.Series[Any]] = {}
    estimated: list[Values] = []
    for n, column in enumerate(grid.columns):
        cells = [row[n] for row in grid.rows]
        if column.role == "interval":
            measured = _ends([cell.interval for cell in cells], "low", "high")
            series |= {name: pd.Series(ends, dtype=float) for name, ends in measured}
            estimated += _ends([c.estimate for c in cells], "estimated_low", "estimated_high")
        else:
            series[column.field] = pd.Series(
                [cell.value for cell in cells], dtype=column.dtype or None
            )
    unnamed = _marked(grid, [column.field for column in grid.columns], "unnamed")
    for name, values in _unless_empty(
        *estimated, ("unnamed_metric", unnamed), ("qualifiers", _qualifiers(grid))
    ):
        series[name] = pd.Series(values)
    made = pd.DataFrame(series)
    made.attrs["notes"] = grid.notes
    return made


def frame_as_file(examples: pd.DataFrame) -> bytes:
    """Write a frame as CSV, with the BOM by which a spreadsheet knows UTF-8."""
    return _lines([list(examples.columns), *examples.itertuples(index=False)]).encode("utf-8-sig")


def _ends(intervals: Sequence[Interval | None], *names: str) -> Iterator[Values]:
    for end, name in enumerate(names):
        yield name, [interval[end] if interval else None for interval in intervals]


def _marked(grid: Grid, headings: Sequence[str], mark: str) -> list[str]:
    """For each row, name the columns whose cells have a mark."""
    return [
        "; ".join(name for name, cell in zip(headings, row, strict=True) if getattr(cell, mark))
        for row in grid.rows
    ]


def _qualifiers(grid: Grid) -> list[str]:
    return [
        " ".join(dict.fromkeys(q.message for cell in row for q in cell.qualifiers))
        for row in grid.rows
    ]


def _unless_empty(*columns: Values) -> list[Values]:
    return [(name, values) for name, values in columns if set(values) - {None, ""}]


def _lines(rows: Iterable[Sequence[object]]) -> str:
    return "".join(map(_line, rows))


def _line(row: Sequence[object]) -> str:
    """Python 3.11 quotes a lone carriage return only if the writer's own line ending has one."""
    out = io.StringIO()
    csv.writer(out).writerow([spreadsheet(v) if isinstance(v, str) else v for v in row])
    return out.getvalue().removesuffix("\r\n") + "\n"
