"""Hold what a reader makes of a file: a table of cells, each row with its place in the file."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.notices import Fix

Cells = Any  # an Arrow array of strings, without nulls

# Parquet and xlsx save a repeated text once. A column that would expand past this is left packed.
PACKED_BYTES = 16 * limits.MB


class NotResultsError(InputError):
    """A file that is something else. Beside files of results, it is passed over."""

    def __init__(self, problem: str, *fixes: Fix, code: str = "not_results") -> None:
        super().__init__(problem, *fixes, code=code)


@dataclass(frozen=True, eq=False)
class Table:
    """A file's rows and columns. Every cell is text, so one set of rules reads every format."""

    file: str
    format: str
    names: tuple[str, ...]  # empty for a column without a heading
    columns: tuple[Cells, ...]
    lines: NDArray[Any]  # each row's place in the file
    unit: str = "line"
    notices: tuple[str, ...] = ()
    doubt: str = ""  # what to add to a complaint about the number of rows
    files: NDArray[Any] | None = None  # each row's file, where several were merged
    # Columns that are still as the file saved them. In `columns`, their cells are empty.
    packed: Mapping[int, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        """Say where a row is, as in `RTE.tsv, line 3`."""
        file = self.file if self.files is None else self.files[row]
        return f"{file}, {self.unit} {self.lines[row]}"

    def title(self, column: int) -> str:
        """Return a column's heading, or `column 2` if it has none."""
        return self.names[column] or f"column {column + 1}"

    def heading(self, column: int) -> str:
        """Name a column in a sentence: `column 'label'`, or `column 2`."""
        return f"column {quoted(self.names[column]) if self.names[column] else column + 1}"

    def beside(self, name: str, cells: Cells) -> Self:
        """Add a column on the right."""
        return replace(self, names=(*self.names, name), columns=(*self.columns, cells))

    def without(self, columns: Collection[int]) -> Self:
        """Drop some columns."""
        kept = [n for n in range(len(self.columns)) if n not in columns]
        return replace(
            self,
            names=tuple(self.names[n] for n in kept),
            columns=tuple(self.columns[n] for n in kept),
            packed={kept.index(n): cells for n, cells in self.packed.items() if n in kept},
        )

    def take(self, rows: NDArray[Any]) -> Self:
        """Keep some rows, in the order given."""
        return replace(
            self,
            columns=tuple(cells.take(rows) for cells in self.columns),
            lines=self.lines[rows],
            files=None if self.files is None else self.files[rows],
            packed={column: cells.take(rows) for column, cells in self.packed.items()},
        )

    @property
    def full_size(self) -> int:
        """The size in bytes, once the packed columns are expanded too."""
        return sum(map(expanded_size, (*self.columns, *self.packed.values())))

    def unpacked(self) -> Self:
        """Expand the packed columns, or refuse if that would pass the limit."""
        if not self.packed:
            return self
        limits.check_unpacked(self.file, self.full_size)
        columns = list(self.columns)
        for n, array in self.packed.items():
            columns[n] = as_cells(array)
        return replace(self, columns=tuple(columns), packed={})


def stacked(file: str, tables: Sequence[Table]) -> Table:
    """Join tables that have the same columns, one below another."""
    if any(table.packed for table in tables):
        limits.check_unpacked(file, sum(table.full_size for table in tables))
    tables = [table.unpacked() for table in tables]
    return replace(
        tables[0],
        file=file,
        columns=tuple(map(pa.concat_arrays, zip(*(t.columns for t in tables), strict=True))),
        lines=np.concatenate([table.lines for table in tables]),
        files=np.repeat(np.array([t.file for t in tables], object), [len(t) for t in tables]),
        notices=tuple(dict.fromkeys(remark for table in tables for remark in table.notices)),
    )


def tabulate(
    file: str, form: str, columns: Mapping[str, Cells], unit: str = "row", **more: Any
) -> Table:
    """Make a table of columns. Its rows are numbered from 1, unless `lines` is given."""
    rows = len(next(iter(columns.values()), ()))
    if not rows:
        raise no_rows(file)
    more.setdefault("lines", np.arange(1, rows + 1))
    names = tuple(_text(name).strip() for name in columns)
    return Table(file, form, names, tuple(columns.values()), unit=unit, **more)


def cells_of(values: Iterable[Any]) -> Cells:
    """Turn Python values into cells."""
    return pa.array([_text(value).strip() for value in values], pa.string())


def as_cells(array: Any) -> Cells:
    """Turn an Arrow array of any type into cells."""
    if pa.types.is_nested(array.type):
        return cells_of(array.to_pylist())
    if pa.types.is_floating(array.type):  # the digits that a float32 has as a Python float
        array = array.cast(pa.float64())
    return pc.utf8_trim_whitespace(array.cast(pa.string())).fill_null("")


def expanded_size(array: Any) -> int:
    """Count the bytes that an Arrow array takes once each repeated text is written out."""
    if pa.types.is_dictionary(array.type):
        return int(pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0)
    if pa.types.is_struct(array.type):
        return sum(map(expanded_size, array.flatten()))
    return expanded_size(array.values) if pa.types.is_nested(array.type) else int(array.nbytes)


def no_rows(file: str) -> InputError:
    """Make the error for a file without data."""
    return InputError(f"{file} is empty: it has no rows of data. Save it again.", code="empty_file")


def quoted(cell: str, limit: int = 60) -> str:
    """Quote a user's text for a message, shortened and printable."""
    shown = "".join(c if c.isprintable() else ascii(c)[1:-1] for c in cell[:limit])
    return f"'{shown}…'" if len(cell) > limit else f"'{shown}'"


def _text(value: Any) -> str:
    if isinstance(value, str):
        # JSON can spell half of a surrogate pair, which Arrow cannot hold.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return _text(value[0]) if len(value) == 1 else json.dumps(value, default=str)
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    return "" if value is None else str(value)
