"""Read numbers as people and spreadsheets write them."""

import math
import re
import unicodedata
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from glue_core.formats.table import Cells

LARGEST = 1e30  # beyond this, sums of squares overflow

_NUMBER = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?")
_PRINTED = re.compile(r"(?:tensor|array|np\.\w+)?[(\[]+([^()\[\]]+?)\]*(?:, \w+=[^()]+)?[)\]]+")
_THOUSANDS = re.compile(r"[+-]?[1-9][0-9]{0,2},[0-9]{3}")


def number(cell: str) -> float:
    """Read a cell as a finite number, or else NaN. A comma is a decimal comma."""
    if len(cell) > 80:
        return math.nan
    if cell.isascii() and cell.isdigit() and len(cell) < 20:
        return float(cell)
    cell = unicodedata.normalize("NFKC", cell).replace("−", "-").strip()
    # As Python prints a tensor, an array or a list. But in accounting, (1.5) is negative.
    if (printed := _PRINTED.fullmatch(cell)) and not re.fullmatch(r"\([\d.,]*\d\)", cell):
        cell = printed[1].strip()
    if not _NUMBER.fullmatch(cell):
        return math.nan
    value = float(cell.replace(",", "."))
    return value if abs(value) <= LARGEST else math.nan


def may_group_thousands(cell: str) -> bool:
    """Say whether a cell's comma could separate thousands, as in `1,234`."""
    return bool(_THOUSANDS.fullmatch(cell))


def numbers(cells: Cells) -> NDArray[np.float64]:
    """Read a column as numbers, with NaN for any other cell."""
    try:
        values = pc.cast(cells, pa.float64()).to_numpy()
    except pa.ArrowInvalid:
        texts, indices = distinct(cells)
        return np.take(np.array([number(text) for text in texts], dtype=np.float64), indices)
    return np.where(np.abs(values) <= LARGEST, values, np.nan)


def distinct(cells: Cells) -> tuple[list[str], NDArray[Any]]:
    """Return the distinct cells and each row's index in them, so slow rules run once a text."""
    coded = cells.dictionary_encode()
    return coded.dictionary.to_pylist(), coded.indices.to_numpy()


def sample(cells: Cells, size: int = 100) -> Cells:
    """Take cells from all over a column, to judge what it holds."""
    return cells if len(cells) <= size else cells.take(spread(len(cells), size))


def spread(rows: int, size: int) -> NDArray[np.intp]:
    """Pick up to `size` evenly spaced rows."""
    return np.linspace(0, rows - 1, min(rows, size)).astype(np.intp)
