"""Read the sheets of an xlsx workbook."""

import io
import warnings
from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from glue_core.errors import InputError
from glue_core.tables import limits
from glue_core.tables.archives import open_zip
from glue_core.tables.grid import Lexicon, table_of
from glue_core.tables.table import Table, no_rows
from glue_core.text import printable


def read(name: str, data: bytes, lexicon: Lexicon) -> list[Table]:
    """A table for each sheet that is neither empty nor hidden."""
    broken = InputError(
        f"{name} is a damaged or incomplete xlsx workbook. Save it again, or export a CSV."
    )
    if not data.startswith(b"PK"):
        raise broken
    limits.check_unpacked(name, sum(member.file_size for member in open_zip(name, data).infolist()))
    try:
        with warnings.catch_warnings(action="ignore"):  # on styles and other things not read
            sheets = dict(_sheets(name, data))
    except InputError:
        raise
    except Exception as error:  # openpyxl passes on whatever its parsers raise
        raise broken from error
    if not sheets:
        raise no_rows(name)
    return [
        table_of(
            f"{name}/{printable(title)}" if len(sheets) > 1 else name,
            "xlsx",
            pa.array(rows, pa.list_(pa.string())),
            np.arange(1, len(rows) + 1),
            lexicon,
            "row",
        )
        for title, rows in sheets.items()
    ]


def _sheets(name: str, data: bytes) -> Iterator[tuple[str, list[list[str]]]]:
    from openpyxl import load_workbook

    cells = 0
    for sheet in load_workbook(io.BytesIO(data), read_only=True, data_only=True).worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # writers often declare a wrong size
        rows = []
        for values in sheet.iter_rows(values_only=True):
            rows.append(["" if value is None else str(value) for value in values])
            while rows[-1] and not rows[-1][-1]:  # cells that were only coloured
                rows[-1].pop()
            cells += len(values)
            limits.check_shape(name, rows=len(rows), cells=cells)
        if any(map(any, rows)):
            width = max(map(len, rows))
            limits.check_shape(name, len(rows), width)
            yield sheet.title, [row + [""] * (width - len(row)) for row in rows]
