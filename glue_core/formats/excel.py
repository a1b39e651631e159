"""Read the sheets of an xlsx workbook."""

import io
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.archives import open_zip
from glue_core.formats.grid import Lexicon, table_of
from glue_core.formats.numbers import distinct
from glue_core.formats.table import PACKED_BYTES, Table, no_rows
from glue_core.text import printable

LONG = 100  # characters
_STAND_IN = "\0"  # no cell of a workbook can hold it


def read(name: str, data: bytes, lexicon: Lexicon) -> list[Table]:
    """Read a table from each sheet that is neither empty nor hidden."""
    sheets = rows_by_sheet(name, data)
    if not sheets:
        raise no_rows(name)
    characters = sum(len(cell) for rows in sheets.values() for row in rows for cell in row)
    long_texts = _shorten(sheets.values()) if characters > PACKED_BYTES else {}
    limits.check_unpacked(name, sum(len(c) for rows in sheets.values() for r in rows for c in r))
    tables = (
        table_of(
            f"{name}/{printable(title)}" if len(sheets) > 1 else name,
            "xlsx",
            pa.array(rows, pa.list_(pa.string())),
            np.arange(1, len(rows) + 1),
            lexicon,
            "row",
        )
        for title, rows in sheets.items()
    )
    return [_packed(table, long_texts) for table in tables]


def unpacked_size(name: str, data: bytes) -> int:
    """Return a workbook's size in bytes once it is unzipped."""
    return sum(member.file_size for member in open_zip(name, data).infolist())


def rows_by_sheet(name: str, data: bytes, first: int | None = None) -> dict[str, list[list[str]]]:
    """Read each sheet's cells as text: of every row, or of the `first` so many."""
    broken = InputError(
        f"{name} is a damaged or incomplete xlsx workbook. Save it again, or export a CSV.",
        code="damaged_file",
    )
    if not data.startswith(b"PK"):
        raise broken
    limits.check_unpacked(name, unpacked_size(name, data))
    try:
        with warnings.catch_warnings(action="ignore"):  # on styles and other things not read
            return dict(_sheets(name, data, first))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise broken from error


def _shorten(sheets: Iterable[list[list[str]]]) -> dict[str, str]:
    """Put a short stand-in in the place of each long text, and return what each stands for."""
    stand_ins: dict[str, str] = {}
    for row in (row for rows in sheets for row in rows):
        for n, cell in enumerate(row):
            if len(cell) > LONG:
                row[n] = stand_ins.setdefault(cell, f"{_STAND_IN}{len(stand_ins)}")
    return {stand_in: text for text, stand_in in stand_ins.items()}


def _packed(table: Table, long_texts: Mapping[str, str]) -> Table:
    """Pack the columns that have stand-ins, as dictionaries of their real texts."""
    columns, packed = list(table.columns), {}
    for n, cells in enumerate(table.columns):
        if long_texts and pc.any(pc.starts_with(cells, _STAND_IN)).as_py():
            texts, indices = distinct(cells)
            packed[n] = pa.DictionaryArray.from_arrays(
                indices, [long_texts.get(text, text) for text in texts]
            )
            columns[n] = pa.repeat("", len(table))
    names = tuple(long_texts.get(name, name) for name in table.names)
    return replace(table, names=names, columns=tuple(columns), packed=packed)


def _sheets(name: str, data: bytes, first: int | None) -> Iterator[tuple[str, list[list[str]]]]:
    from openpyxl import load_workbook

    cells = 0
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # writers often declare a wrong size
        rows = []
        for values in islice(sheet.iter_rows(values_only=True), first):
            rows.append(["" if value is None else str(value) for value in values])
            while rows[-1] and not rows[-1][-1]:  # cells that were only coloured
                rows[-1].pop()
            cells += len(values)
            limits.check_lines(name, len(rows), cells)
        if any(map(any, rows)):
            width = max(map(len, rows))
            limits.check_lines(name, len(rows), len(rows) * width)
            yield sheet.title, [row + [""] * (width - len(row)) for row in rows]
