"""What a reader makes of a file: a table of cells, each row with its place in the file."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from glue_core.errors import InputError

Cells = Any  # an Arrow array of strings, without nulls


class NotResultsError(InputError):
    """A file that is something else. Beside files of results, it is passed over."""


@dataclass(frozen=True, eq=False)
class Table:
    """Every cell is text, so one set of rules reads the answers of every format."""

    file: str
    format: str
    names: tuple[str, ...]  # empty for a column without a heading
    columns: tuple[Cells, ...]
    lines: NDArray[Any]  # each row's place in the file
    unit: str = "line"
    writer: str | None = None  # the tool, where the format proves it
    split: str | None = None
    notices: tuple[str, ...] = ()
    doubt: str = ""  # what to add to a complaint about the number of rows

    def __len__(self) -> int:
        return len(self.lines)

    def place(self, row: int) -> str:
        return f"{self.file}, {self.unit} {self.lines[row]}"

    def title(self, column: int) -> str:
        return self.names[column] or f"column {column + 1}"


def tabulate(
    file: str, form: str, columns: Mapping[str, Cells], unit: str = "row", **more: Any
) -> Table:
    """A table whose rows are numbered from 1, unless `lines` is given."""
    rows = len(next(iter(columns.values()), ()))
    if not rows:
        raise no_rows(file)
    more.setdefault("lines", np.arange(1, rows + 1))
    names = tuple(_text(name).strip() for name in columns)
    return Table(file, form, names, tuple(columns.values()), unit=unit, **more)


def cells_of(values: Iterable[Any]) -> Cells:
    return pa.array([_text(value).strip() for value in values], pa.string())


def no_rows(file: str) -> InputError:
    return InputError(f"{file} is empty: it has no rows of data. Save it again.")


def quoted(cell: str, limit: int = 60) -> str:
    """A user's text, short and printable, for a message."""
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
