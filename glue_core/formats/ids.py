"""Read columns of ids, and turn ids into rows of a split."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from glue_core.benchmark import Split, Task
from glue_core.errors import InputError
from glue_core.formats.numbers import numbers
from glue_core.formats.table import Cells, Table
from glue_core.notices import Fix
from glue_core.text import counted


class BadIdError(InputError):
    """An id stands for no example. The advice is for files that can also be read in order."""

    def __init__(self, fault: str, advice: str, *fixes: Fix, code: str) -> None:
        super().__init__(f"{fault} {advice}", *fixes, code=code)
        self.fault = fault


@dataclass(frozen=True, eq=False)
class Ids:
    """A column that numbers the examples."""

    column: int
    heading: str  # without case or punctuation
    values: NDArray[np.int64]

    @cached_property
    def ascending(self) -> bool:
        """Whether each is larger than the one before."""
        return bool((self.values[1:] > self.values[:-1]).all())

    @cached_property
    def count(self) -> int:
        """How many of them differ."""
        return len(self.values if self.ascending else np.unique(self.values))

    @property
    def consecutive(self) -> bool:
        """Whether they run from 0 or 1 without a gap, in any order."""
        lowest = self.values.min()
        return bool(lowest in (0, 1) and self.values.max() - lowest + 1 == self.count)

    @property
    def counts_lines(self) -> bool:
        """Whether they say no more than the order of the lines does."""
        return self.consecutive and self.ascending


def whole_numbers(cells: Cells) -> NDArray[np.int64]:
    """Read cells as ids, with -1 for none. A prefix that all share, as in `dev-17`, is dropped."""
    try:
        return np.asarray(pc.cast(cells, pa.int64()).to_numpy())
    except pa.ArrowInvalid:
        pass
    if prefix := re.fullmatch(r"([A-Za-z][\w:/# -]{0,60}?)\d{1,9}", cells[0].as_py()):
        cells = pc.replace_substring(cells, prefix[1], "", max_replacements=1)
    else:
        has_thousands = pc.match_substring_regex(cells, r"^[1-9]\d{0,2}(,\d{3})+$")
        cells = pc.if_else(has_thousands, pc.replace_substring(cells, ",", ""), cells)
    values = numbers(cells)
    return np.where((values % 1 == 0) & (np.abs(values) < 2**53), values, -1).astype(np.int64)


def positions(ids: Ids, split: Split) -> NDArray[Any] | None:
    """Return each id's row in the split, or None if some id has none."""
    values = ids.values
    # `index` and pandas' unnamed column are positions, wherever they can be.
    if split.ids and (ids.heading not in ("index", "") or values.max() >= split.rows):
        split_ids = np.array(split.ids)
        order = np.argsort(split_ids)
        rows = order[np.searchsorted(split_ids, values, sorter=order) % len(split_ids)]
        if (split_ids[rows] == values).all():
            return np.asarray(rows)
    if values.max() < split.rows:
        return values
    if values.max() == split.rows and values.min() >= 1:
        return values - 1
    return None


def out_of_range(table: Table, ids: Ids, task: Task, split: str) -> BadIdError:
    """Make the error that names the first id that the split lacks."""
    size = task.split(split).rows
    first_id = 1 if ids.values.min() > 0 else 0
    row = int((ids.values >= first_id + size).argmax())
    return BadIdError(
        f"{table.place(row)}: the index {ids.values[row]} is not in {task.name} "
        f"{task.split_name(split)}. Its {size:,} examples are numbered 0 to {size - 1}.",
        "Number the rows in the order of the data. If they are already in that order, you can "
        "remove the index column.",
        code="id_out_of_range",
    )


def repeated(table: Table, ids: Ids) -> InputError:
    """Make the error that names the first id that stands twice."""
    values = ids.values
    later = np.setdiff1d(np.arange(len(values)), np.unique(values, return_index=True)[1])
    first = int((values == values[later[0]]).argmax())
    more = f" ({counted(len(later), 'row')} repeat an index)" if len(later) > 1 else ""
    return InputError(
        f"{table.place(int(later[0]))}: the index {values[later[0]]} is repeated; it is also on "
        f"{table.unit} {table.lines[first]}{more}. Give each example only once.",
        code="id_repeated",
    )
