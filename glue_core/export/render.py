"""Write a table as CSV, Markdown or booktabs LaTeX. Names stay text in all three."""

import csv
import io
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd

from glue_core import text


@dataclass(frozen=True)
class Cell:
    shown: str
    value: float | None = None
    is_text: bool = False
    bold: bool = False
    marked: bool = False
    spread: float | None = None
    ends: tuple[float, float] | None = None
    key: str = ""  # the text for CSV, if it is not what is shown
    beside: tuple[tuple[str, float | None], ...] = ()  # named numbers that CSV gets too


@dataclass(frozen=True)
class ExportTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str
    keys: Sequence[str]  # the header of the CSV, which programs read: it never changes

    @property
    def textual(self) -> list[bool]:
        return [any(row[i].is_text for row in self.rows) for i in range(len(self.header))]

    def without_empty_columns(self) -> "ExportTable":
        """For readers. The CSV keeps them, for programs."""
        places = range(len(self.header))
        kept = [i for i in places if any(row[i].shown != text.DASH for row in self.rows)] or places
        header, keys = ([names[i] for i in kept] for names in (self.header, self.keys))
        return ExportTable(
            header, [[row[i] for i in kept] for row in self.rows], self.caption, keys
        )


def as_markdown(table: ExportTable) -> str:
    table = table.without_empty_columns()
    rule = [":--" if left else "--:" for left in table.textual]
    body = [[_shown(cell, text.markdown, "**{}**") for cell in row] for row in table.rows]
    lines = [[text.markdown(name) for name in table.header], rule, *body]
    return (
        "".join(f"| {' | '.join(line)} |\n" for line in lines)
        + f"\n{text.markdown(table.caption)}\n"
    )


def as_latex(table: ExportTable) -> str:
    def heading(name: str, left: bool) -> str:
        """A metric in brackets goes under its task's name."""
        lines = name.replace(" (", "\n(", 1).split("\n") if name.endswith(")") else [name]
        stacked = r"\\".join(map(text.latex, lines))
        return rf"\shortstack[{'l' if left else 'r'}]{{{stacked}}}" if len(lines) > 1 else stacked

    table = table.without_empty_columns()
    header = [heading(*pair) for pair in zip(table.header, table.textual, strict=True)]
    body = [
        [_shown(cell, text.latex, r"\textbf{{{}}}", "$-$") for cell in row] for row in table.rows
    ]
    lines = [
        r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}.",
        r"\begin{table}",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('l' if left else 'r' for left in table.textual)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *(" & ".join(row) + r" \\" for row in body),
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{text.latex(table.caption)}}}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def as_csv(table: ExportTable) -> str:
    """Unrounded numbers. What the other forms show by type or marks gets columns of its own."""
    columns: list[tuple[str, list[object]]] = []
    for i, name in enumerate(table.keys):
        cells = [row[i] for row in table.rows]
        if any(cell.ends for cell in cells):
            for end, word in enumerate(("low", "high")):
                columns.append((f"{name} {word}", [c.ends and c.ends[end] for c in cells]))
        else:
            columns.append((name, [c.key or c.shown if c.is_text else c.value for c in cells]))
        if any(cell.spread is not None for cell in cells):
            columns.append((f"{name} SD", [cell.spread for cell in cells]))
    for title, flag in (("Bold in", "bold"), ("Metric not named in", "marked")):
        named = [
            "; ".join(n for n, cell in zip(table.keys, row, strict=True) if getattr(cell, flag))
            for row in table.rows
        ]
        columns += [(title, [*named])] if any(named) else []
    columns.append(("Caption", [table.caption if i == 0 else "" for i in range(len(table.rows))]))
    beside = [dict(pair for cell in row for pair in cell.beside) for row in table.rows]
    for name in dict.fromkeys(name for row in beside for name in row):
        columns.append((name, [row.get(name) for row in beside]))
    return _csv(
        [[name for name, _ in columns], *zip(*(cells for _, cells in columns), strict=True)]
    )


def frame_csv(frame: pd.DataFrame) -> bytes:
    """For a spreadsheet: with a BOM, so that it is read as UTF-8."""
    return _csv([list(frame.columns), *frame.itertuples(index=False)]).encode("utf-8-sig")


RENDERERS: dict[str, Callable[[ExportTable], str]] = {
    "csv": as_csv,
    "markdown": as_markdown,
    "latex": as_latex,
}


def _csv(rows: Sequence[Sequence[object]]) -> str:
    return "".join(map(_csv_line, rows))


def _csv_line(row: Sequence[object]) -> str:
    """Python 3.11 quotes a lone carriage return only if the writer's own line ending has one."""
    out = io.StringIO()
    csv.writer(out).writerow([text.spreadsheet(c) if isinstance(c, str) else c for c in row])
    return out.getvalue().removesuffix("\r\n") + "\n"


def _shown(cell: Cell, escape: Callable[[str], str], bold: str, minus: str = "-") -> str:
    shown = escape(f"{cell.shown}†" if cell.marked else cell.shown)
    if not cell.is_text:
        shown = re.sub(r"(?<![e-])-(?!-)", minus, shown)
    return bold.format(shown) if cell.bold else shown
