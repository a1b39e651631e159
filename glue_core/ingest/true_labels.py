"""Find a table's own copy of the true labels, and learn from it how the table is written."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.formats.profile import Column, Profile
from glue_core.formats.table import cells_of
from glue_core.ingest.agreement import allowed_differences, coded, match
from glue_core.labels import read_classes
from glue_core.vocabulary import Role

ENOUGH_ROWS = 20  # from which a column cannot match the labels by chance
PERFECT_ROWS = 50  # and from which a model hardly ever does
SIDE_FILE = "true labels in "  # opens the heading of a column that came from a file of its own


@dataclass(frozen=True, eq=False)
class TrueLabels:
    """What is known of the true labels of a table's rows."""

    labels: NDArray[Any] | None = None  # the public ones, if they are on this machine
    copies: tuple[Column, ...] = ()  # the columns that reproduce them
    column: Column | None = None  # the copy that shows how the table spells its classes
    classes: Mapping[str, int] = field(default_factory=dict)  # and that spelling


def public_labels(task: Task, split: str, rows: NDArray[Any] | None) -> NDArray[Any] | None:
    """Return the labels of some rows, or of all. Hidden labels are never evidence."""
    gold = datasets.gold(task, split)
    if gold is None:
        return None
    return gold.labels if rows is None else gold.labels[rows]


def find_true_labels(
    columns: Sequence[Column], task: Task, labels: NDArray[Any] | None, scored: int | None = None
) -> TrueLabels:
    """Find the columns that reproduce the labels, whatever their headings.

    `scored` is the column that the user chose as the model's.
    """
    if labels is None or [column.role for column in columns] == [Role.PREDICTION]:
        return TrueLabels(labels)
    matches = {column: fit for column in columns if (fit := match(task, column.cells, labels))}
    wrong = {column: len(fit.wrong) for column, fit in matches.items()}
    # A model may come close to the true labels, so only the closest columns are taken for them.
    least = min([allowed_differences(len(labels)), *(wrong[c] for c in wrong if c.index != scored)])
    copies = [c for c in wrong if wrong[c] <= (0 if c.role is Role.PREDICTION else least)]
    trusted = [
        column
        for column in copies
        if column.index != scored and column.role is not Role.PREDICTION
        if column.is_headed_as_labels(task) or len(labels) >= ENOUGH_ROWS
    ]
    if len(labels) >= PERFECT_ROWS and len(task.labels) > 2:
        copies += [c for c in matches if c not in copies and _marks_a_class(c, labels)]
    if not trusted or len(columns) < 2:
        return TrueLabels(labels, tuple(copies))

    def preference(column: Column) -> tuple[bool, bool]:
        """Beside the labels' names, their numbers say more about the model's numbers."""
        numbered = read_classes(task, cells_of(matches[column].classes)).numeric
        return numbered, column.is_headed_as_labels(task)

    best = max(trusted, key=preference)
    return TrueLabels(labels, tuple(copies), best, matches[best].classes)


def has_true_labels(profile: Profile, task: Task, split: str, rows: NDArray[Any] | None) -> bool:
    """Say whether a table has a copy of the labels of these rows, beyond doubt."""
    columns = profile.answer_columns(task)
    if len(profile.table) < ENOUGH_ROWS or len(columns) < 2:
        return False
    return find_true_labels(columns, task, public_labels(task, split, rows)).column is not None


def place_of(column: Column) -> str:
    """Name a column of true labels, or the file that it came from."""
    if column.heading.startswith(SIDE_FILE):
        return column.heading.removeprefix(SIDE_FILE)
    return column.in_words


def _marks_a_class(column: Column, labels: NDArray[Any]) -> bool:
    """As each column of one-hot labels does."""
    words, codes = coded(column.cells, 2) or ([], labels)
    pairs = np.unique(labels.astype(np.intp) * 3 + codes + 1)
    return len(words) == 2 and len(pairs) == len(np.unique(labels)) > 2
