"""Read Parquet. Every read of Parquet's rows in the project comes through here."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glue_core.errors import InputError
from glue_core.tables import limits
from glue_core.tables.table import Cells, Table, cells_of, tabulate

_PANDAS_INDEX = "__index_level_0__"


def arrow_reader(data: bytes) -> Any:
    """A copy that Arrow owns.

    A worker thread of Arrow's that still holds Python's bytes when the interpreter exits aborts
    the process (apache/arrow, issues 33975 and 34314). So Arrow gets neither them nor threads.
    """
    copy = pa.BufferOutputStream()
    copy.write(data)
    return pa.BufferReader(copy.getvalue())


def open_file(data: bytes) -> Any:
    return pq.ParquetFile(arrow_reader(data), pre_buffer=False, page_checksum_verification=True)


def read_table(file: Any, groups: Sequence[int] | None = None) -> Any:
    groups = range(file.num_row_groups) if groups is None else groups
    return file.read_row_groups(groups, use_threads=False)


def read_frame(data: bytes) -> pd.DataFrame:
    frame: pd.DataFrame = read_table(open_file(data)).to_pandas(use_threads=False)
    return frame


def read(name: str, data: bytes) -> Table:
    try:
        file = open_file(data)
        groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        limits.check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
        chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
        limits.check_shape(name, cells=sum(chunk.num_values for chunk in chunks))
        limits.check_unpacked(name, sum(group.total_byte_size for group in groups))
        table = read_table(file).flatten()
        table.validate(full=True)
        columns = {
            "" if heading == _PANDAS_INDEX else heading: _cells(column.combine_chunks())
            for heading, column in zip(table.column_names, table.columns, strict=True)
        }
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(
            f"{name} is a damaged or incomplete Parquet file. Save it again."
        ) from error
    return tabulate(name, "Parquet", columns)


def _cells(column: Any) -> Cells:
    if pa.types.is_nested(column.type):
        return cells_of(column.to_pylist())
    if pa.types.is_floating(column.type):  # the digits that a float32 has as a Python float
        column = column.cast(pa.float64())
    return pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")
