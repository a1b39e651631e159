"""Look at each column of a table once, and find those that number its rows."""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.ids import BadIdError, Ids, positions, whole_numbers
from glue_core.formats.numbers import distinct, numbers, sample
from glue_core.formats.table import Cells, Table, quoted
from glue_core.notices import fix
from glue_core.text import counted, first_few, fold, squash
from glue_core.vocabulary import ID_HEADINGS, Role, role_of

_WORD = re.compile(r"[^\W\d_]{2}")


class Column:
    """What a column's heading and cells show, whatever the task."""

    def __init__(self, table: Table, index: int) -> None:
        self.index, self.cells, self.title = index, table.columns[index], table.title(index)
        self.heading, self.in_words = table.names[index], table.heading(index)
        self.word = squash(fold(self.heading))
        self.role = role_of(self.heading)
        self.sample: Cells = sample(self.cells)

    @cached_property
    def texts(self) -> list[str]:
        """The cells of the sample."""
        return list(self.sample.to_pylist())

    @cached_property
    def sample_numbers(self) -> NDArray[Any]:
        """The sample as numbers, with NaN for any other cell."""
        return numbers(self.sample)

    @cached_property
    def sample_ids(self) -> NDArray[Any]:
        """The sample as ids, with -1 for any other cell."""
        return whole_numbers(self.sample)

    @property
    def is_numeric(self) -> bool:
        """Whether most cells are numbers."""
        return bool(np.isfinite(self.sample_numbers).mean() > 0.5)

    @property
    def has_fractions(self) -> bool:
        """Whether many cells are numbers that are not whole."""
        return bool((self.sample_numbers % 1 > 0).mean() > 0.1)

    @cached_property
    def has_sentences(self) -> bool:
        """Whether most cells are texts that differ. Labels repeat, and numbers have no words."""
        return len({text for text in self.texts if _WORD.search(text)}) > len(self.texts) / 2

    @cached_property
    def varies(self) -> bool:
        """Whether any two cells differ."""
        return len(set(self.texts)) > 1 or len(distinct(self.cells)[0]) > 1

    def is_headed_as_labels(self, task: Task) -> bool:
        """Say whether its heading is a usual one for true labels, or that of the task's files."""
        official = squash(task.columns.get("label", "label"))
        return self.role in (Role.TRUE_LABEL, Role.LABEL) or self.word == official

    @cached_property
    def numbers_rows(self) -> bool:
        """Whether it counts the rows from 0 or 1, in any order."""
        values = whole_numbers(self.cells)
        ordered = np.sort(values[values >= 0])
        if len(ordered) <= max(6, len(values) / 2):
            return False
        return bool(ordered[0] <= 1 and (np.diff(ordered) == 1).all())


@dataclass(frozen=True, eq=False)
class Profile:
    """A table, with what its columns show."""

    table: Table
    columns: tuple[Column, ...]
    ids: Ids | None  # those that the user named, or else the likeliest
    other_ids: tuple[Ids, ...]

    @property
    def size(self) -> int:
        """How many examples the table answers."""
        return self.ids.count if self.ids else len(self.table)

    def rows_in(self, task: Task, split: str) -> NDArray[Any] | None:
        """Return the rows that the ids or the order give in a split. None if they do not fit."""
        if self.ids:
            return positions(self.ids, task.split(split))
        return np.arange(self.size) if self.size == task.split(split).rows else None

    def answer_columns(self, task: Task) -> list[Column]:
        """Return the columns that are neither ids nor the task's inputs."""
        id_columns = {ids.column for ids in (self.ids, *self.other_ids) if ids}
        inputs = {squash(name) for name in (*task.inputs, *task.tag_columns)} - {""}
        return [
            column
            for column in self.columns
            if column.index not in id_columns
            and column.role is not Role.ID
            and column.word not in inputs
        ]


def profile_of(table: Table, id_column: str | None = None) -> Profile:
    """Profile a table, without the rows below its last id, such as a sheet's totals."""
    columns = [Column(table, index) for index in range(len(table.columns))]
    candidates = _id_columns(columns)
    if id_column:
        candidates = [columns[named_column(table, id_column, "id_column")]]
    if not candidates:
        return Profile(table, tuple(columns), None, ())
    first = candidates[0]
    values = whole_numbers(first.cells)
    numbered = np.flatnonzero(values >= 0)
    if len(numbered) and (end := numbered[-1] + 1) < len(table):
        skipped = (
            f"Skipped {counted(len(table) - end, 'row')} without an id, from {table.unit} "
            f"{table.lines[end]} to the end. Such rows are usually totals or averages."
        )
        shorter = replace(table.take(np.arange(end)), notices=(*table.notices, skipped))
        return profile_of(shorter, id_column)
    if len(numbered) < len(table):
        raise _invalid_id(table, first, int((values < 0).argmax()), none_valid=not len(numbered))
    others = (Ids(c.index, c.word, whole_numbers(c.cells)) for c in candidates[1:])
    other_ids = tuple(ids for ids in others if ids.values.min() >= 0)
    return Profile(table, tuple(columns), Ids(first.index, first.word, values), other_ids)


def find_column(table: Table, name: str) -> int | None:
    """Find a column by its heading, exactly or roughly, or by its number from 1."""
    titles = [table.title(column) for column in range(len(table.columns))]
    if name in titles:
        return titles.index(name)
    words = [squash(fold(title)) for title in titles]
    if squash(fold(name)) in words:
        return words.index(squash(fold(name)))
    number = re.fullmatch(r"(?:column ?)?([0-9]{1,4})", name)
    return int(number[1]) - 1 if number and 0 < int(number[1]) <= len(titles) else None


def named_column(table: Table, name: str, option: str) -> int:
    """Find the column that the user named in an option, or refuse."""
    column = find_column(table, name)
    if column is None:
        titles = first_few((quoted(table.title(c)) for c in range(len(table.columns))), 20)
        raise InputError(
            f"{table.file} has no column {quoted(name)}. It has: {titles}.",
            fix("To choose one,", **{option: None}),
            code="no_such_column",
        )
    return column


def _id_columns(columns: list[Column]) -> list[Column]:
    """List the columns that could be the ids, the likeliest first."""
    if len(columns) < 2:
        return []
    headed = [column for column in columns if column.role is Role.ID and any(column.texts)]
    headed.sort(key=lambda column: ID_HEADINGS.index(column.word))
    likely = [column for column in headed if (column.sample_ids >= 0).mean() >= 0.1]
    loosely_headed = []
    for column in columns:
        if column.role in (Role.ID, Role.PREDICTION) or not _is_varied(column):
            continue
        if (column.index == 0 and not column.word) or column.numbers_rows:
            likely.append(column)
        elif column.word.endswith(("id", "idx", "index")):
            loosely_headed.append(column)
    if len(columns) == 2:  # the other one has the answers
        likely, loosely_headed = likely[:1], []
    if likely:
        return likely + loosely_headed
    # Ids such as hashes cannot place the rows. That is an error, unless sentences can.
    has_sentences = any(column.has_sentences for column in columns if column not in headed)
    return [] if has_sentences else headed[:1]


def _is_varied(column: Column) -> bool:
    """Say whether most cells are distinct whole numbers, unlike classes and probabilities."""
    ids = column.sample_ids
    return len(np.unique(ids[ids >= 0])) > 0.7 * len(ids)


def _invalid_id(table: Table, column: Column, row: int, *, none_valid: bool) -> BadIdError:
    fixes = []
    if none_valid and len(table.columns) > 2:
        fixes.append(fix("If another column has the ids,", id_column=None))
    return BadIdError(
        f"{table.place(row)}: {quoted(column.cells[row].as_py())} in {column.title} is not a valid "
        "index.",
        "Number the rows from 0, in the order of the data, or remove the column.",
        *fixes,
        code="id_invalid",
    )
