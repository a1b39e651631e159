"""What a result shows, in values and meanings: a `Table`, a `DotPlot` or a `Heatmap`.

Nothing here is markup. `glue_core.render` has one renderer for each format, which draws all three.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from operator import itemgetter
from typing import Any, Generic, Literal, NamedTuple, Self, TypeVar

from glue_core.text import DASH, Footnote, rounded, span

T = TypeVar("T")
Interval = tuple[float, float]
Format = Literal["html", "terminal", "latex", "markdown", "csv", "frame"]
SpreadStyle = Literal["subscript", "pm", "none"]
# A dot's look: the kind of its model, or in a comparison, who wins.
Symbol = Literal["run", "published", "self-reported", "a", "b", "unsure", "none"]

SCREEN: frozenset[Format] = frozenset({"html", "terminal"})
PAPER: frozenset[Format] = frozenset({"latex", "markdown"})
CSV: frozenset[Format] = frozenset({"csv"})
HTML: frozenset[Format] = frozenset({"html"})
EVERYWHERE = SCREEN | PAPER | CSV
NOT_HTML = EVERYWHERE - HTML  # for what a page has in small type, within another cell

UNNAMED_MARK, CITED_MARK, ESTIMATED_MARK = "†", "*", "≈"
UNNAMED = f"{UNNAMED_MARK} The source does not name one metric for this score."
TOTAL = "total"  # the tag of the row that sums up a heatmap
INTERVAL = "95% confidence interval"
ESTIMATED = (
    f"{ESTIMATED_MARK} marks an estimated 95% interval. Without predictions, it comes from the "
    "scores, the number of examples and any spread over seeds."
)


class Target:
    """What a cell leads to. `links.py` has the kinds."""


class Reference(NamedTuple):
    """A named line through a plot: a plain one, the majority class's score, or people's."""

    kind: Literal["line", "floor", "people"]
    name: str
    value: float


class Band(NamedTuple):
    """The range in which a score usually falls, and the named scores that show it."""

    range: Interval | None
    scores: tuple[tuple[str, float], ...] = ()


class Cell(NamedTuple):
    """One value of a table, with all that it means."""

    text: str = DASH  # as readers see it; two metrics are `89.3/85.4`
    value: float | str | None = None  # unrounded: for programs, plots and sorting
    interval: Interval | None = None
    estimate: Interval | None = None  # the interval of a score without predictions
    spreads: tuple[float | None, ...] = ()  # over seeds, for each number in the text
    spread: float | None = None  # that of the value
    best: bool = False  # or not significantly worse than the best
    unnamed: bool = False  # its metric is not named
    cited: bool = False
    qualifiers: tuple[Footnote, ...] = ()  # one for each thing that qualifies the score
    shade: float | None = None  # its place on the colour scale, from 0 to 1
    chosen: bool = False
    symbol: Symbol = "run"
    references: tuple[Reference, ...] = ()
    band: Band | None = None
    # What only a page or a figure has room for.
    note: str = ""  # in small type
    badge: str = ""
    hint: str = ""  # under the pointer
    link: Target | None = None
    source: str = ""  # the web address at which it was published
    actions: tuple[tuple[str, Target], ...] = ()  # links that take the place of a missing value

    @property
    def marks(self) -> str:
        """List the signs that follow the text, which the table's footnotes explain."""
        return (
            (UNNAMED_MARK if self.unnamed else "")
            + "".join(dict.fromkeys(each.mark for each in self.qualifiers))
            + (CITED_MARK if self.cited else "")
        )

    @property
    def spread_text(self) -> str:
        """Write the spreads as `± 0.3/0.5`, or as nothing if there are none."""
        if all(spread is None for spread in self.spreads):
            return ""
        return f"± {'/'.join(map(rounded, self.spreads))}"

    def numbers(self) -> list[tuple[str, float | None]]:
        """Pair each number of the text with its spread."""
        if not self.spreads:
            return [(self.text, None)]
        return list(zip(self.text.split("/"), self.spreads, strict=True))


class Axis(NamedTuple):
    """The axis on which a column's values are plotted."""

    title: str
    includes: tuple[float, ...] = ()  # values that it reaches, whatever is plotted
    sides: str = ""  # for gaps around zero: what left and right mean
    interval: str = INTERVAL  # what the bars are
    band: str = "Usual for its backbone"  # what the bands are
    by_row: bool = False  # on a page, each row has a scale of its own
    bounds: Interval = (-math.inf, math.inf)  # how far it may reach

    def within(self, value: float) -> float:
        """Give the place at which a value is drawn: at a bound, if it is beyond that."""
        return min(max(value, self.bounds[0]), self.bounds[1])


@dataclass(frozen=True)
class Column(Generic[T]):
    """A heading, and the cell for any row. A format computes only the columns that it shows."""

    title: str
    cell: Callable[[T], Cell]
    subtitle: str = ""  # such as its metric
    hint: str = ""
    role: Literal["name", "text", "number", "interval"] = "number"
    formats: frozenset[Format] | tuple[Format, ...] = EVERYWHERE
    short: str = ""  # its title on a screen, if that differs
    csv: str = ""  # its heading in CSV, if that differs
    field: str = ""  # its name in a frame, which has only the columns with one
    dtype: str = ""  # in a frame
    summary: bool = False  # it sums up the row, so a paper has it last
    optional: bool = False  # a narrow terminal leaves it out
    detail: bool = False  # a phone leaves it out
    axis: Axis | None = None
    link: Target | None = None
    notes: Sequence[str] = ()  # they join the table's wherever this column is shown
    key: str = ""  # its name in an address, if not its title
    sort_by: Callable[[T], float | str | None] | None = None  # if not by its cells' values
    ascending: bool = False  # whether the lowest value is the best

    @property
    def is_text(self) -> bool:
        """Say whether it is aligned left."""
        return self.role in ("name", "text")

    def heading(self, form: Format) -> str:
        """Write the title and the subtitle on one line."""
        if form == "csv" and self.csv:
            return self.csv
        title = self.short if form in SCREEN and self.short else self.title
        return f"{title} ({self.subtitle})" if self.subtitle else title


class RowInfo(NamedTuple):
    """What is true of a whole row."""

    key: str = ""  # its name in an address
    parent: str = ""  # the key of the row that it is a part of
    emphasis: Literal["", "strong", "human", "chosen"] = ""
    rule_after: bool = False
    search: str = ""  # the words by which it is found
    tags: tuple[str, ...] = ()  # such as `published`, by which a page hides it or offers a link
    summary: str = ""  # follows its name when it is ticked


class Grid(NamedTuple):
    """A table as one format shows it."""

    columns: list[Column[Any]]
    rows: list[tuple[Cell, ...]]
    infos: list[RowInfo]
    notes: list[str]  # with the footnotes


@dataclass(frozen=True)
class Table(Generic[T]):
    """Rows of anything, and the columns that show them. With an axis, it also has a figure."""

    title: str
    rows: Sequence[T]
    columns: Sequence[Column[T]]
    notes: Sequence[str] = ()
    footnotes: Sequence[str] = ()  # they explain the marks, so a figure has them too
    info: Callable[[T], RowInfo] = lambda _row: RowInfo()
    symbols: Mapping[Symbol, str] = field(default_factory=dict)  # what the dots' looks mean
    sortable: bool = False
    pinned: tuple[str, Sequence[T]] = ("", ())  # a title, and rows that a page repeats on top
    signature: str = ""  # how it was computed, for a file
    part_word: str = "part"  # what a row is to its parent
    label: str = ""  # for LaTeX
    spread_style: SpreadStyle = "subscript"

    @property
    def has_figure(self) -> bool:
        """Say whether it can be drawn as a chart."""
        return any(column.axis for column in self.columns)

    def grid(self, form: Format) -> Grid:
        """Compute a format's cells. Readers are spared the empty columns that programs keep."""
        if form == "frame":
            columns = [column for column in self.columns if column.field]
        else:
            columns = [column for column in self.columns if form in column.formats]
        cells = [[column.cell(row) for row in self.rows] for column in columns]
        if form not in ("csv", "frame") and self.rows and not isinstance(self, Heatmap):
            kept = [n for n, column in enumerate(columns) if column.axis or _has_any(cells[n])]
            columns, cells = [columns[n] for n in kept], [cells[n] for n in kept]
        notes = [*self.notes, *(note for column in columns for note in column.notes)]
        if any(
            cell.estimate and ESTIMATED_MARK in cell.text + cell.note for c in cells for cell in c
        ):
            notes.append(ESTIMATED)
        notes = list(dict.fromkeys(filter(None, [*notes, *self.footnotes])))
        return Grid(columns, list(zip(*cells, strict=True)), list(map(self.info, self.rows)), notes)

    def caption(self, grid: Grid) -> str:
        """Join the title, the notes and the signature, as under the table of a paper."""
        title = self.title if self.title.endswith((".", "?", "!")) else f"{self.title}."
        return " ".join(filter(None, [title, *grid.notes, self.signature]))

    def has_groups(self) -> bool:
        """Say whether any row is a part of another."""
        return any(self.info(row).parent for row in self.rows)

    def folded(self, opened: Collection[str]) -> Self:
        """Leave out the parts of every group that is not opened."""
        parents = {"", *opened}
        return replace(self, rows=[row for row in self.rows if self.info(row).parent in parents])

    def in_sight(self, opened: Collection[str], ticked: Collection[str], *, more: bool) -> Self:
        """Keep the rows that a board's reader has unfolded or ticked, as `table.js` does."""

        def is_shown(info: RowInfo) -> bool:
            unfolded = (more or "more" not in info.tags) and info.parent in ("", *opened)
            return unfolded or info.key in ticked

        return replace(self, rows=[row for row in self.rows if is_shown(self.info(row))])

    def matching(self, search: str) -> Self:
        """Keep the rows that have these words. `table.js` searches in the same way."""
        words = searchable(search)
        return replace(
            self, rows=[r for r in self.rows if words in searchable(self.info(r).search)]
        )

    def sorted_by(self, column: Column[T], *, descending: bool) -> Self:
        """Sort the rows. Those without a value come last, and equal ones keep their order."""
        pairs = list(zip(self.sort_places(column), self.rows, strict=True))
        known = sorted((pair for pair in pairs if pair[0]), key=itemgetter(0), reverse=descending)
        missing = [pair for pair in pairs if not pair[0]]
        return replace(self, rows=[row for _, row in (*known, *missing)])

    def sort_places(self, column: Column[T], cells: Iterable[Cell] | None = None) -> list[int]:
        """Give each row its place in a column's ascending order: from 1, or 0 without a value."""
        if column.sort_by:
            values = [column.sort_by(row) for row in self.rows]
        else:
            values = [cell.value for cell in cells or map(column.cell, self.rows)]
        keys = [(True, v.casefold()) if isinstance(v, str) else (False, v) for v in values]
        in_order = sorted({key for key in keys if key[1] is not None})
        places = {key: place for place, key in enumerate(in_order, start=1)}
        return [places.get(key, 0) for key in keys]


@dataclass(frozen=True)
class DotPlot(Table[T]):
    """A table whose page draws each column that has an axis as dots with their intervals."""


@dataclass(frozen=True)
class Heatmap(Table[T]):
    """A table of shaded cells. The subtitle of its names says what the other columns are."""

    scale: Literal["sequential", "diverging"] = "sequential"
    legend: str = ""  # what the colours mean

    @property
    def has_figure(self) -> bool:
        """Say that it can always be drawn as a chart."""
        return True

    def arranged(self, column: Column[T], *, descending: bool, flat: bool) -> Self:
        """Sort as `table.js` does: a total first, and parts under their groups unless `flat`."""
        rows = list(self.sorted_by(column, descending=descending).rows)
        rows.sort(key=lambda row: TOTAL not in self.info(row).tags)
        if flat:
            return replace(self, rows=rows)
        by_parent = defaultdict(list)
        for row in rows:
            by_parent[self.info(row).parent].append(row)
        grouped = [row for top in by_parent[""] for row in (top, *by_parent[self.info(top).key])]
        return replace(self, rows=grouped)


def searchable(text: str) -> str:
    """Drop the letter case and the spacing that a search ignores."""
    return " ".join(text.lower().split())


def text_cell(text: str, link: Target | None = None, **more: Any) -> Cell:
    """Make a cell of words."""
    return Cell(text, text, link=link, **more)


def count_cell(count: int | None, link: Target | None = None, **more: Any) -> Cell:
    """Make a cell of a whole number."""
    return Cell() if count is None else Cell(f"{count:,}", count, link=link, **more)


def score_cell(
    score: float | None, interval: Interval | None = None, *, signed: bool = False, **more: Any
) -> Cell:
    """Make a cell of a score. A page has its interval under it."""
    cell = Cell(rounded(score, signed=signed), score, interval, **more)
    if "note" in more or not (interval or cell.estimate):
        return cell
    return cell._replace(note=either_span(interval, cell.estimate, signed=signed))


def either_span(
    interval: Interval | None, estimate: Interval | None, *, signed: bool = False
) -> str:
    """Write a measured interval, or else an estimated one with its mark."""
    if estimate and not interval:
        return f"{ESTIMATED_MARK} {span(estimate, signed=signed)}"
    return span(interval, signed=signed)


def interval_column(
    interval: Callable[[T], Interval | None],
    estimate: Callable[[T], Interval | None] = lambda _row: None,
    *,
    signed: bool = False,
    **more: Any,
) -> Column[T]:
    """Make the column of a score's interval. Programs get a measured one as `low` and `high`."""

    def cell(row: T) -> Cell:
        measured = interval(row)
        estimated = None if measured else estimate(row)
        text, ends = either_span(measured, estimated, signed=signed), measured or estimated
        return Cell(text, ends[0] if ends else None, measured, estimated)

    more.setdefault("formats", NOT_HTML)
    return Column("95% CI", cell, role="interval", csv="95% interval", field="interval", **more)


def frame_column(name: str, value: Callable[[T], float | str | None], dtype: str = "") -> Column[T]:
    """Make a column that only a frame has."""
    return Column(name, lambda row: Cell(value=value(row)), formats=(), field=name, dtype=dtype)


def text_table(
    title: str, header: Sequence[str], rows: Iterable[Sequence[str]], left: Collection[int] = (0,)
) -> Table[Sequence[str]]:
    """Make a table of plain texts. The first of the columns in `left` names the rows."""

    def column(n: int) -> Column[Sequence[str]]:
        role: Any = "name" if n == min(left) else "text" if n in left else "number"
        return Column(header[n], lambda row: text_cell(row[n]), role=role, field=header[n])

    return Table(title, list(rows), [column(n) for n in range(len(header))])


def _has_any(cells: Sequence[Cell]) -> bool:
    return any(cell.text != DASH or cell.actions for cell in cells)
