"""Read a Parquet table."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from glue_core.errors import InputError
from glue_core.intake import limits
from glue_core.intake.table import Cells, Table, cells_of, tabulate
from glue_core.intake.uploads import check_unpacked

_PANDAS_INDEX = "__index_level_0__"


def read(name: str, data: bytes) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
        limits.check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
        chunks = [group.column(n) for group in groups for n in range(group.num_columns)]
        limits.check_shape(name, cells=sum(chunk.num_values for chunk in chunks))
        check_unpacked(name, sum(group.total_byte_size for group in groups))
        table = file.read(use_threads=False).flatten()
        table.validate(full=True)
        columns = {
            "" if heading == _PANDAS_INDEX else heading: _cells(column.combine_chunks())
            for heading, column in zip(table.column_names, table.columns, strict=True)
        }
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise InputError(f"{name} is not a whole Parquet file. Save it again.") from error
    return tabulate(name, "Parquet", columns)


def _cells(column: Any) -> Cells:
    if pa.types.is_nested(column.type):
        return cells_of(column.to_pylist())
    if pa.types.is_floating(column.type):  # the digits that a float32 has as a Python float
        column = column.cast(pa.float64())
    return pc.utf8_trim_whitespace(column.cast(pa.string())).fill_null("")
