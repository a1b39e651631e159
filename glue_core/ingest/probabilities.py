"""Find probabilities or logits in a table, and turn them into probabilities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.formats.numbers import number, numbers
from glue_core.formats.profile import Column
from glue_core.labels import BOOLEANS, usual_truth, vocabulary
from glue_core.text import fold
from glue_core.vocabulary import is_score_heading

THRESHOLDED = "probabilities thresholded at 0.5"
_PREFIX = re.compile(
    r"^(pred)?(probabilit(y|ies)|proba|(log)?probs?|logits?|logp|n?ll|scores?|confidence|p)"
)
_SUFFIX = re.compile(r"(probability|(log)?prob|logit|nll|score)$")


@dataclass(frozen=True, eq=False)
class ClassScores:
    """A probability for each row and class."""

    columns: tuple[Column, ...]
    probabilities: NDArray[np.float64]  # NaN in a row that has no numbers
    kind: str  # what the table had, in words
    named: bool  # the columns carry the labels' names, and have been put in the task's order


def find_class_scores(columns: Sequence[Column], task: Task) -> ClassScores | None:
    """Find a column for each class, or one that holds a list in each cell."""
    classes = len(task.labels)
    if not classes:
        return None
    for column in columns:
        if list_width(column) == classes:
            return _as_probabilities([column], _lists(column, classes), named=False)
    if len(columns) < classes:
        return None
    numeric = [column for column in columns if column.is_numeric]
    by_label = {n: column for column in numeric if (n := _class_of(column, task)) is not None}
    if len(by_label) == classes:
        return _of_columns([by_label[n] for n in range(classes)], named=True)
    by_prefix: dict[str, dict[int, Column]] = {}
    for column in numeric:
        if numbered := re.fullmatch(r"(\D*)([0-9]{1,4})", column.word):
            by_prefix.setdefault(numbered[1], {})[int(numbered[2])] = column
    for prefix, series in by_prefix.items():
        if len(series) == classes and (
            prefix in ("", "p", "label", "class") or is_score_heading(prefix)
        ):
            return _of_columns([series[n] for n in sorted(series)], named=False)
    unheaded = [column for column in numeric if not column.heading]
    fractional = [column for column in unheaded if column.has_fractions]
    if len(fractional) == classes:
        return _of_columns(fractional, named=False)
    # Whole numbers are several models' classes, unless they are one-hot.
    if len(unheaded) == classes and (fractional or _sum_to_one(unheaded)):
        return _of_columns(unheaded, named=False)
    return None


def single_probability(column: Column, task: Task) -> ClassScores | None:
    """Read one column as the probability of the second of two classes, or of a named one."""
    if len(task.labels) != 2 or not column.has_fractions:
        return None
    values = numbers(column.cells)
    known = values[np.isfinite(values)]
    # A few values such as 0.5 among the classes are abstentions.
    if len(np.unique(known[known % 1 != 0])) < 3:
        return None
    if known.min() < 0 and "logit" in column.word:
        values = (1 + np.tanh(values / 2)) / 2  # the logistic function, without overflow
    elif known.min() < 0 or known.max() > 1:
        return None
    named = _class_of(column, task)
    is_of_first = named == 0 or bool(re.search(r"[^0-9]0$", column.heading))
    matrix = np.stack([values, 1 - values] if is_of_first else [1 - values, values], axis=1)
    return ClassScores((column,), matrix, THRESHOLDED, named is not None)


def is_confidence(column: Column, task: Task) -> bool:
    """Say whether a column is the probability of whichever class was predicted."""
    if not (task.labels and column.has_fractions):
        return False
    values = numbers(column.cells)
    return bool(np.nanmin(values) >= 1 / len(task.labels) - 0.005 and np.nanmax(values) <= 1)


def list_width(column: Column) -> int:
    """Return how many numbers the cells hold, if they are lists such as `[0.1, 0.9]`."""
    return int(np.median([len(_items(text)) for text in column.texts[::10]]))


def _class_of(column: Column, task: Task) -> int | None:
    """With yes and no in their usual sense, as in `p_yes`."""
    words = vocabulary(task)
    if len(task.labels) == 2:
        truth = usual_truth(task)
        words = {word: task.labels.index(truth[n]) for word, n in BOOLEANS.items()} | words
    word = column.word
    forms = (word, _PREFIX.sub("", word), _SUFFIX.sub("", word), word.removeprefix("p"))
    return next((words[form] for form in (fold(column.heading), *forms) if form in words), None)


def _sum_to_one(columns: Sequence[Column]) -> bool:
    return bool(np.allclose(sum(column.sample_numbers for column in columns), 1, atol=0.02))


def _items(cell: str) -> list[str]:
    is_list = cell.startswith("[") and cell.endswith("]")
    return cell[1:-1].replace(",", " ").split() if is_list else []


def _lists(column: Column, classes: int) -> NDArray[Any]:
    rows = (_items(cell) for cell in column.cells.to_pylist())
    missing = [np.nan] * classes
    return np.array([[*map(number, row)] if len(row) == classes else missing for row in rows])


def _of_columns(columns: Sequence[Column], *, named: bool) -> ClassScores:
    matrix = np.stack([numbers(column.cells) for column in columns], axis=1)
    if all("nll" in column.word for column in columns):  # the lowest is the best
        matrix = -matrix
    return _as_probabilities(columns, matrix, named=named)


def _as_probabilities(
    columns: Sequence[Column], matrix: NDArray[Any], *, named: bool
) -> ClassScores:
    totals = matrix.sum(axis=1, keepdims=True)
    known = np.isfinite(totals[:, 0])
    for whole in (1, 100):
        if (matrix[known] >= 0).all() and np.allclose(totals[known], whole, rtol=0.03):
            return ClassScores(tuple(columns), matrix / totals, "probabilities", named)
    raised = np.exp(matrix - matrix.max(axis=1, keepdims=True))
    return ClassScores(tuple(columns), raised / raised.sum(axis=1, keepdims=True), "logits", named)
