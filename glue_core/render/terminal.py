"""Print tables and results in a terminal."""

from typing import Any

from rich import box
from rich import table as rich_table
from rich.console import Console
from rich.text import Text

from glue_core.notices import Wording
from glue_core.results.result import Result
from glue_core.results.table import Cell, Table
from glue_core.text import without_controls

PIPE_WIDTH = 400  # so that piped tables are not wrapped
_LEAST_WIDTH = 80  # that a table needs beside its optional columns


class _PlainConsole(Console):
    def render_str(self, text: str, **options: Any) -> Text:
        """Rich turns every string that it prints into `Text` here."""
        return super().render_str(without_controls(text), **options)


def console(**options: Any) -> Console:
    """Make a console that prints text as it is, and never as markup or control codes."""
    return _PlainConsole(markup=False, emoji=False, highlight=False, **options)


def print_result(result: Result, to: Console, wording: Wording) -> None:
    """Print a result's sentence and all that follows it. `wording` names the options in advice."""
    for block in (result.sentence(), *result.blocks()):
        if isinstance(block, Table):
            print_table(block, to)
        else:
            text = block if isinstance(block, str) else block.worded(wording)
            to.print(text, soft_wrap=not to.is_terminal)


def print_table(table: Table[Any], to: Console) -> None:
    """Print a table and its notes. One that uses short headings also says what it is of."""
    grid = table.grid("terminal")
    headings = [column.heading("terminal") for column in grid.columns]
    rows = [[_written(cell) for cell in row] for row in grid.rows]
    optional = [n for n, column in enumerate(grid.columns) if column.optional]
    room = sum(2 + max(len(line[n]) for line in (headings, *rows)) for n in optional)
    left_out = optional if to.width < _LEAST_WIDTH + room else []
    shown = [n for n in range(len(headings)) if n not in left_out]
    drawn = rich_table.Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=len(shown) > 8)
    for n in shown:
        justify: Any = "left" if grid.columns[n].is_text else "right"
        drawn.add_column(headings[n], justify=justify, overflow="fold")
    for texts, cells, info in zip(rows, grid.rows, grid.infos, strict=True):
        if info.parent:
            texts[0] = f"  {texts[0]}"
        styles = ["bold" if cell.best else "" for cell in cells]
        drawn.add_row(*(to.render_str(texts[n], style=styles[n]) for n in shown))
    if any(column.short for column in grid.columns):
        to.print(f"\n{table.title}:", soft_wrap=not to.is_terminal)
    if rows:
        to.print(drawn)
    for note in grid.notes:
        to.print(note, soft_wrap=not to.is_terminal)


def _written(cell: Cell) -> str:
    return f"{cell.text} {cell.spread_text}".rstrip() + cell.marks
