"""An HTML table with a plot or coloured cells in it, as a chart that can be saved."""

from collections.abc import Iterator

import altair as alt

from glue_core.render.charts import grids, style
from glue_core.render.charts.dots import MARKS, Dot, dots
from glue_core.render.charts.grids import Square
from glue_core.render.charts.style import Chart
from glue_core.render.html import Cell, Line, Table
from glue_core.render.plots import REPEATED

_SCALES = {"gb-diverging": style.DIVERGING, "gb-sequential": style.SEQUENTIAL}


def is_chart(table: Table) -> bool:
    cells = (cell for section in table.sections for line in section.lines for cell in line.cells)
    return any(cell.track or (cell.fill and "gb-grid" in table.style) for cell in cells)


def chart(table: Table) -> Chart:
    """The table's label is its title."""
    lines = list(_lines(table))
    columns = sorted({n for line in lines for n, cell in enumerate(line.cells) if cell.track})
    if not columns:
        return _grid(table, lines).properties(title=table.label)
    plots = [_plot(table, lines, column) for column in columns]
    whole = (
        alt.vconcat(*plots).resolve_scale(color="independent", shape="independent")
        if plots[1:]
        else plots[0]
    )
    said = table.label.casefold() == table.headings[columns[0]].text.casefold()
    return whole if said else whole.properties(title=table.label)


def _lines(table: Table) -> Iterator[Line]:
    """A section's title is a line with only a name."""
    sections = [section for section in table.sections if section.style != REPEATED]
    for section in sections:
        if section.title and sections[1:]:
            yield Line([Cell(section.title)] * (table.names + 1), "gb-strong")
        yield from section.lines


def _plot(table: Table, lines: list[Line], column: int) -> Chart:
    rows = []
    for line in lines:
        name = line.cells[table.names]
        note = "; ".join(filter(None, [name.note, name.badge]))
        row = Dot(name.text, None, note=note, strong="gb-strong" in line.style + name.style)
        if line.cells[column:] and (track := line.cells[column].track):
            row = row._replace(
                value=track.value,
                interval=track.ends,
                text=line.cells[column].text or line.cells[column - 1].text,
                mark=_mark(track.mark),
                lines=[(_mark(mark), value) for mark, value in track.references],
            )
        rows.append(row)
    heading = table.headings[column]
    title = heading.hint or heading.text or table.headings[column - 1].text
    legend = {mark and _mark(mark): words for mark, words in table.legend}
    ticks = [text for text, _ in heading.ticks]
    pattern = "+~f" if any(text.startswith("+") for text in ticks) else "~f"
    if all(float(row.value or 0).is_integer() for row in rows) and "." not in "".join(ticks):
        pattern = pattern.replace("~f", "d")
    return dots(rows, f"{title} ({heading.note})" if heading.note else title, legend, pattern)


def _mark(classes: str) -> str:
    names = (name.removeprefix("gb-") for name in classes.split())
    return next((name for name in names if name in MARKS), "run")


def _grid(table: Table, lines: list[Line]) -> Chart:
    corner, *headings = table.headings[table.names :]
    rows = [[_square(cell, line) for cell in line.cells[table.names :]] for line in lines]
    return grids.grid(
        [Square(heading.text, heading.note) for heading in headings],
        rows,
        (corner.text.strip("↓→ "), corner.note.strip("↓→ ")),
        [(_SCALES.get(mark, ()), words) for mark, words in table.legend],
    )


def _square(cell: Cell, line: Line) -> Square:
    looks = f"{cell.style} {line.style}".split()
    marked = (look in looks for look in ("gb-dark", "gb-strong", "gb-chosen-cell"))
    # Arial has no ✓, and the outline says the same.
    return Square(cell.text.replace("✓", "").strip(), cell.note, cell.fill, *marked)
