"""Metrics in two steps: what each example counts for, then a score from the sum of the counts.

Every function here works on any number of leading axes, so a thousand draws cost one call.
"""

import re
import string
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.corpus import Gold

Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True, eq=False)
class Tally:
    """The counts of each unit (a row, or a cluster of rows), as rows of a table of cells."""

    cell: NDArray[np.intp]
    table: Floats

    @property
    def sizes(self) -> NDArray[np.intp]:
        return np.bincount(self.cell, minlength=len(self.table))

    @property
    def total(self) -> Floats:
        return np.asarray(np.tensordot(self.sizes, self.table, axes=1))


def tally(task: Task, gold: Gold, values: NDArray[Any], masks: NDArray[Any] | None = None) -> Tally:
    """Count a task's answers. With `masks` (subsets by rows), the table has a column a subset."""
    if task.kind == "text":
        table = np.array([_overlap(a, g) for a, g in zip(values, gold.labels, strict=True)])
        cell = np.arange(len(table))
    else:
        width = len(task.labels) + 1  # INVALID, being -1, lands in the last column
        cell = gold.labels.astype(np.intp) * width + values.astype(np.intp) % width
        table = np.eye(len(task.labels) * width)
    if gold.clusters is None and masks is None:
        return Tally(cell, table)
    units = np.arange(len(cell)) if gold.clusters is None else gold.clusters
    chosen = np.ones((1, len(cell)), bool) if masks is None else masks
    subset, row = np.nonzero(chosen)
    summed = np.zeros((units.max() + 1, len(chosen), table.shape[1]))
    np.add.at(summed, (units[row], subset), table[cell[row]])
    if task.group:
        summed = np.concatenate([summed, _group_counts(task, summed)], axis=-1)
    return Tally(np.arange(len(summed)), summed[:, 0] if masks is None else summed)


def confusion(task: Task, totals: Floats) -> Floats:
    classes = len(task.labels)
    return totals[..., : classes * (classes + 1)].reshape(*totals.shape[:-1], classes, classes + 1)


def from_counts(task: Task, totals: Floats, metrics: Sequence[str] = ()) -> dict[str, Floats]:
    """The task's metrics, or the named ones, from summed counts. Undefined is NaN."""
    with np.errstate(divide="ignore", invalid="ignore"):
        return {name: 100 * _metric(task, name, totals) for name in metrics or task.metrics}


def _metric(task: Task, name: str, totals: Floats) -> Floats:
    if task.kind == "text":
        return totals[..., {"f1": 1, "exact_match": 2}[name]] / totals[..., 0]
    if name in ("exact_match", "gender_parity"):
        return totals[..., -2 if name == "exact_match" else -1] / totals[..., -3]
    counts = confusion(task, totals)
    classes = len(task.labels)
    right = np.einsum("...ii->...i", counts[..., :classes])
    gold, said = np.einsum("...ij->...i", counts), np.einsum("...ij->...j", counts)
    if classes == 2:  # an invalid answer is the wrong one of the two
        said = said[..., :2] + counts[..., ::-1, 2]
    return _CLASS_METRICS[name](right, gold, said)


def _accuracy(right: Floats, gold: Floats, _said: Floats) -> Floats:
    return np.asarray(right.sum(-1) / gold.sum(-1))


def _macro_f1(right: Floats, gold: Floats, said: Floats) -> Floats:
    """The mean over the classes that occur, as in scikit-learn."""
    seen = gold + said[..., : gold.shape[-1]]
    return np.asarray((2 * right / np.maximum(seen, 1)).sum(-1) / (seen > 0).sum(-1))


def _f1(right: Floats, gold: Floats, said: Floats) -> Floats:
    """That of the positive class; with more than two classes, the macro average."""
    if gold.shape[-1] > 2:
        return _macro_f1(right, gold, said)
    return np.asarray(2 * right[..., 1] / np.maximum(gold[..., 1] + said[..., 1], 1))


def _matthews(right: Floats, gold: Floats, said: Floats) -> Floats:
    """Gorodkin's R_K. Constant answers give 0, as on the server; constant labels, no value."""
    n = gold.sum(-1)
    covariance = right.sum(-1) * n - np.einsum("...i,...i", gold, said[..., : gold.shape[-1]])
    gold_spread = n * n - np.einsum("...i,...i", gold, gold)
    said_spread = n * n - np.einsum("...i,...i", said, said)
    value = np.where(said_spread > 0, covariance / np.sqrt(gold_spread * said_spread), 0.0)
    return np.where(gold_spread > 0, value, np.nan)


_CLASS_METRICS: dict[str, Callable[[Floats, Floats, Floats], Floats]] = {
    "accuracy": _accuracy,
    "f1": _f1,
    "macro_f1": _macro_f1,
    "matthews_correlation": _matthews,
}


def _group_counts(task: Task, summed: Floats) -> Floats:
    """For each question or minimal pair: that it exists, is all right, and has one answer."""
    counts = confusion(task, summed)
    rows = counts.sum((-1, -2))
    right = np.einsum("...ii", counts[..., :-1])
    checks = (rows > 0, right == rows, counts.sum(-2).max(-1) == rows)
    return np.stack([check & (rows > 0) for check in checks], axis=-1).astype(float)


def _words(text: str) -> list[str]:
    bare = text.lower().translate(str.maketrans("", "", string.punctuation))
    return re.sub(r"\b(a|an|the)\b", " ", bare).split()


def _overlap(answer: str, accepted: Sequence[str]) -> tuple[float, float, float]:
    """One example, its token F1 and its exact match, each against the best accepted answer."""
    said, f1, exact = _words(answer), 0.0, False
    for words in map(_words, accepted):
        if common := (Counter(said) & Counter(words)).total():
            f1 = max(f1, 2 * common / (len(said) + len(words)))
        exact |= said == words
    return 1.0, f1, float(exact)


def is_right(task: Task, labels: NDArray[Any], values: NDArray[Any]) -> NDArray[np.bool_]:
    """Row by row. A number is right within a fifth of the scale: one point on STS-B."""
    if task.kind == "text":
        return np.array([_overlap(a, g)[2] > 0 for a, g in zip(values, labels, strict=True)], bool)
    if task.kind == "regression":
        return np.asarray(np.abs(values - labels) <= tolerance(task) + 1e-9)
    return np.asarray(values == labels)


def tolerance(task: Task) -> float:
    low, high = task.bounds or (0.0, 5.0)
    return (high - low) / 5
