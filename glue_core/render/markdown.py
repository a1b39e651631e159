"""Write a table in Markdown, with its caption. Names stay text."""

from functools import partial
from typing import Any

from glue_core.results.table import Cell, Table
from glue_core.text import markdown, rounded

_escaped = partial(markdown, nothing="<!---->")


def write(table: Table[Any]) -> str:
    """Write a pipe table and the paragraph under it."""

    def written(cell: Cell) -> str:
        text = cell.text
        if table.spread_style != "none":
            text = "/".join(n if s is None else f"{n} ± {rounded(s)}" for n, s in cell.numbers())
        text = _escaped(text + cell.marks)
        return f"**{text}**" if cell.best else text

    grid = table.grid("markdown")
    lines = [
        [_escaped(column.heading("markdown")) for column in grid.columns],
        [":--" if column.is_text else "--:" for column in grid.columns],
        *(map(written, row) for row in grid.rows),
    ]
    body = "".join(f"| {' | '.join(line)} |\n" for line in lines)
    return f"{body}\n{_escaped(table.caption(grid))}\n"
