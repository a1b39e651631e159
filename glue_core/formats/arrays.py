"""Read a NumPy array, from a .npy file or from memory. Nothing is unpickled."""

import io
import math
import warnings
from tokenize import TokenError
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.table import Cells, NotResultsError, Table, cells_of, no_rows


def read(name: str, data: bytes) -> Table:
    """Read a .npy file as a table."""
    file = io.BytesIO(data)
    broken = InputError(
        f"{name} is a damaged or incomplete .npy file. Save it again with numpy.save.",
        code="damaged_file",
    )
    try:
        is_version_1 = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
        with warnings.catch_warnings(action="ignore"):
            shape, _, dtype = read_header(file)
    except (ValueError, TypeError, SyntaxError, TokenError, RecursionError) as error:
        raise broken from error
    if dtype.hasobject:
        raise pickled(name)
    # NumPy would allocate what the header claims before it found the data missing.
    if not dtype.itemsize or not 0 <= math.prod(shape) * dtype.itemsize <= len(data):
        raise broken
    try:
        array = np.load(io.BytesIO(data), allow_pickle=False)
    except (ValueError, OverflowError) as error:
        raise broken from error
    return table_of(name, "NumPy array", array)


def table_of(name: str, form: str, array: NDArray[Any]) -> Table:
    """Turn an array of one or two dimensions into a table."""
    if array.ndim not in (1, 2) or array.dtype.kind not in "biufUSOT":
        raise InputError(
            f"{name} is an array of {array.dtype} with the shape {array.shape}. Give one "
            "prediction, or one row of class scores, for each example.",
            code="wrong_shape",
        )
    if not array.size:
        raise no_rows(name)
    matrix = array.reshape(len(array), -1)
    limits.check_shape(name, *matrix.shape)
    columns = tuple(_cells(name, column) for column in matrix.T)
    return Table(name, form, ("",) * len(columns), columns, np.arange(1, len(array) + 1), "row")


def pickled(name: str) -> NotResultsError:
    """Make the error for a pickle, which is never opened."""
    return NotResultsError(
        f"{name} is a pickle. Glueboard never opens pickles, because they can run any code. If you "
        "trust the file, load it yourself and export it with numpy.savetxt('TASK.txt', "
        "predictions, fmt='%s')."
    )


def _cells(name: str, column: NDArray[Any]) -> Cells:
    if column.dtype.kind in "iuf":
        with np.errstate(all="ignore"):
            return pa.array(column.astype(np.float64)).cast(pa.string())
    if column.dtype.kind == "U":
        points = np.ascontiguousarray(column).view(f"{column.dtype.byteorder}u4")
        if points.max(initial=0) > 0x10FFFF:
            raise InputError(
                f"{name} contains damaged text. Save it again with numpy.save.", code="damaged_file"
            )
    return cells_of(column.tolist())
