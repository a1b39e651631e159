"""Write a table as CSV, Markdown or LaTeX. Names stay text in all three."""

import csv
import io
from collections.abc import Callable, Sequence

import pandas as pd

from glue_core import text
from glue_core.render.cells import Cell as Cell
from glue_core.render.cells import ExportTable as ExportTable
from glue_core.render.latex import as_latex


def as_file(content: str, form: str) -> bytes:
    """A BOM tells a spreadsheet that a CSV is UTF-8."""
    return content.encode("utf-8-sig" if form == "csv" else "utf-8")


def as_markdown(table: ExportTable) -> str:
    def written(cell: Cell) -> str:
        spreads = cell.spreads if table.spread != "none" else ()
        numbers = (n if s is None else f"{n} ± {text.rounded(s)}" for n, s in cell.pairs(spreads))
        shown = text.markdown("/".join(numbers) + cell.marks)
        return f"**{shown}**" if cell.bold else shown

    table = table.for_readers(range(len(table.header)))
    rule = [":--" if left else "--:" for left in table.textual]
    body = [[*map(written, row)] for row in table.rows]
    lines = [[text.markdown(name) for name in table.header], rule, *body]
    return (
        "".join(f"| {' | '.join(line)} |\n" for line in lines)
        + f"\n{text.markdown(table.caption)}\n"
    )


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
    qualifiers = [
        " ".join(dict.fromkeys(sentence for cell in row for sentence in cell.qualifiers))
        for row in table.rows
    ]
    columns += [("Qualifiers", [*qualifiers])] if any(qualifiers) else []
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
