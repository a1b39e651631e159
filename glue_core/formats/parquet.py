"""Read Parquet. Every read of Parquet's rows in the project comes through here."""

from collections.abc import Sequence
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.table import PACKED_BYTES, Table, as_cells, expanded_size, tabulate

_PANDAS_INDEX = "__index_level_0__"


def arrow_reader(data: bytes) -> Any:
    """Return a reader over a copy of the bytes that Arrow owns.

    A worker thread of Arrow's that still holds Python's bytes when the interpreter exits aborts
    the process (apache/arrow, issues 33975 and 34314). So Arrow gets neither them nor threads.
    """
    copy = pa.BufferOutputStream()
    copy.write(data)
    return pa.BufferReader(copy.getvalue())


def open_file(data: bytes, as_dictionaries: Sequence[str] = ()) -> Any:
    """Open a Parquet file that verifies its checksums and starts no threads."""
    return pq.ParquetFile(
        arrow_reader(data),
        read_dictionary=as_dictionaries or None,
        pre_buffer=False,
        page_checksum_verification=True,
    )


def read_table(file: Any, groups: Sequence[int] | None = None) -> Any:
    """Read some row groups of an open file, by default all, as an Arrow table."""
    groups = range(file.num_row_groups) if groups is None else groups
    return file.read_row_groups(groups, use_threads=False)


def read_frame(data: bytes) -> pd.DataFrame:
    """Read a Parquet file as a DataFrame."""
    frame: pd.DataFrame = read_table(open_file(data)).to_pandas(use_threads=False)
    return frame


def read(name: str, data: bytes) -> Table:
    """Read a user's Parquet file as a table of cells, within the limits."""
    try:
        arrays = _arrays(name, data)
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
        raise _damaged(name) from error
    sizes = [expanded_size(array) for array in arrays.values()]
    packed = {
        n: array
        for n, array in enumerate(arrays.values())
        if sizes[n] > max(PACKED_BYTES, 2 * array.nbytes)
    }
    limits.check_unpacked(name, sum(size for n, size in enumerate(sizes) if n not in packed))
    try:
        columns = {
            heading: pa.repeat("", len(array)) if n in packed else as_cells(array)
            for n, (heading, array) in enumerate(arrays.items())
        }
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise _damaged(name) from error
    return tabulate(name, "Parquet", columns, packed=packed)


def _arrays(name: str, data: bytes) -> dict[str, Any]:
    """Read each column by its heading. Text becomes a dictionary, which holds each value once."""
    file = open_file(data)
    groups = [file.metadata.row_group(n) for n in range(file.num_row_groups)]
    limits.check_shape(name, file.metadata.num_rows, file.metadata.num_columns)
    chunks = [(n, group.column(n)) for group in groups for n in range(group.num_columns)]
    limits.check_shape(name, cells=sum(chunk.num_values for _, chunk in chunks))
    limits.check_unpacked(name, sum(group.total_byte_size for group in groups))
    limits.check_unpacked(name, sum(file.schema.column(n).length * c.num_values for n, c in chunks))
    texts = [(n, chunk) for n, chunk in chunks if chunk.physical_type == "BYTE_ARRAY"]
    deltas = [(n, c) for n, c in texts if any(kind.startswith("DELTA") for kind in c.encodings)]
    _check_deltas(name, file, deltas)
    coded = {c.path_in_schema for _, c in texts} - {c.path_in_schema for _, c in deltas}
    file = open_file(data, sorted(coded))
    # One group at a time: Arrow cannot join nested dictionaries while it reads.
    parts = [read_table(file, [n]) for n in range(len(groups))] or [read_table(file)]
    table = pa.concat_tables(parts).flatten()
    table.validate(full=True)
    return {
        "" if heading == _PANDAS_INDEX else heading: column.combine_chunks()
        for heading, column in zip(table.column_names, table.columns, strict=True)
    }


def _check_deltas(name: str, file: Any, chunks: Sequence[tuple[int, Any]]) -> None:
    """Measure delta-encoded text in small batches: Arrow cannot read it as a dictionary."""
    size = 0
    for column in {n for n, _ in chunks}:
        pieces = [chunk for n, chunk in chunks if n == column]
        leaf = file.schema.column(column)
        longest = max(chunk.total_uncompressed_size for chunk in pieces)  # no value is longer
        if leaf.max_repetition_level:  # a list: one row could hold all of the values
            limits.check_unpacked(name, longest * sum(chunk.num_values for chunk in pieces))
        rows = max(1, limits.MAX_UNPACKED_BYTES // 2 // max(longest, 1))
        for batch in file.iter_batches(rows, columns=[leaf.path], use_threads=False):
            size += batch.nbytes
            limits.check_unpacked(name, size)


def _damaged(name: str) -> InputError:
    return InputError(
        f"{name} is a damaged or incomplete Parquet file. Save it again.", code="damaged_file"
    )
