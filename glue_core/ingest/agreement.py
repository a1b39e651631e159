"""Measure how far a column agrees with the true labels, however it is spelled or scaled."""

import math
from dataclasses import dataclass, field
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.formats.numbers import distinct, numbers, sample
from glue_core.formats.table import Cells
from glue_core.labels import spelling
from glue_core.predictions import INVALID

FEW = 5  # rows on which a copy of the true labels may differ, as after correcting some by hand
CLEAR = 4  # standard errors from chance that count as evidence
FAR_BETTER = 0.15  # in Cohen's kappa, which is 0 for constant or random answers
_BINS = 4


@dataclass(frozen=True, eq=False)
class Match:
    """A column, read as nearly like the labels as it can be."""

    wrong: NDArray[np.intp]  # the rows that still differ
    classes: dict[str, int] = field(default_factory=dict)  # that reading, by `spelling`


@dataclass(frozen=True)
class BetterOrder:
    """Another meaning of the classes, under which the answers agree better with the labels."""

    meaning: tuple[int, ...]  # the class that each class as read should have been
    accuracy: float
    better_accuracy: float


def allowed_differences(rows: int) -> int:
    """Return on how many rows a copy of the true labels may differ from them."""
    return min(FEW, rows // 50)


def match(task: Task, cells: Cells, labels: NDArray[Any]) -> Match | None:
    """Fit cells to labels. None if they could not be such labels. Empty cells never differ."""
    if task.labels:
        return _match_classes(cells, labels, len(task.labels))
    if task.kind == "regression":
        return _match_numbers(numbers(cells), labels)
    wrong = np.flatnonzero(np.array(cells.to_pylist(), dtype=object) != labels)
    return None if len(wrong) > allowed_differences(len(labels)) else Match(wrong)


def coded(cells: Cells, most: int) -> tuple[list[str], NDArray[np.intp]] | None:
    """Return the different spellings, and each row's, with -1 for none. None if over `most`."""
    if len(set(sample(cells).to_pylist())) > 4 * most:
        return None
    kinds, which = distinct(cells)
    if len(kinds) > 4 * most:
        return None
    codes, words = pd.factorize(np.array([spelling(kind) or None for kind in kinds], object))
    return (list(words), codes[which]) if len(words) <= most else None


def strength(cells: Cells, labels: NDArray[Any]) -> float:
    """Return by about how many standard errors a column tells more of the labels than chance.

    This is a chi-squared statistic, so it needs no reading of the cells. It is 0 for texts.
    """
    if labels.dtype.kind not in "iuf":
        return 0
    classes = _binned(labels) if labels.dtype.kind == "f" else labels
    if spellings := coded(cells, int(classes.max()) + 1 + FEW):
        return _association(spellings[1], classes)
    if np.isfinite(numbers(sample(cells))).mean() > 0.5:
        return _association(_binned(numbers(cells)), classes)
    return 0


def better_order(
    values: NDArray[Any], labels: NDArray[Any], classes: int, below_chance: float = 3
) -> BetterOrder | None:
    """Find another meaning of the classes that is far better, or that explains a score which is
    `below_chance` by so many standard errors."""
    valid = values != INVALID
    counts = count_pairs(values[valid], labels[valid], classes)
    total = int(counts.sum())
    if not total:
        return None
    as_read, best = tuple(range(classes)), best_meaning(counts)

    def agreement(meaning: tuple[int, ...]) -> tuple[float, float, float]:
        """Accuracy, Cohen's kappa, and kappa's standard error for random answers."""
        accuracy = counts[as_read, meaning].sum() / total
        chance = counts.sum(1) @ counts.sum(0)[list(meaning)] / total**2
        if not 0 < chance < 1:
            return accuracy, 0, math.inf
        error = math.sqrt(chance / (1 - chance) / total)
        return accuracy, (accuracy - chance) / (1 - chance), error

    accuracy, kappa, error = agreement(as_read)
    best_accuracy, best_kappa, best_error = agreement(best)
    is_far_better = min(best_kappa, best_kappa - kappa) >= max(FAR_BETTER, 3 * best_error)
    explains_score = kappa < -below_chance * error and best_kappa > 0
    if is_far_better or explains_score:
        return BetterOrder(best, 100 * accuracy, 100 * best_accuracy)
    return None


def count_pairs(first: NDArray[Any], second: NDArray[Any], size: int) -> NDArray[np.intp]:
    """Count how often each code of `first` goes with each of `second`. All are below `size`."""
    cells = first.astype(np.intp) * size + second
    return np.bincount(cells, minlength=size**2).reshape(size, size)


def best_meaning(counts: NDArray[Any]) -> tuple[int, ...]:
    """Return the column for each row that puts most on the diagonal, changing the least."""
    rows = range(len(counts))
    if len(counts) <= 5:  # SciPy's optimiser takes longer to import than a submission to score
        return max(permutations(rows), key=lambda meaning: counts[rows, meaning].sum())
    from scipy.optimize import linear_sum_assignment

    nudged = counts + np.eye(len(counts)) / (2 * len(counts))
    return tuple(linear_sum_assignment(nudged, maximize=True)[1].tolist())


def _association(first: NDArray[Any], second: NDArray[Any]) -> float:
    """Of two arrays of small codes. Rows with a negative code are left out."""
    known = (first >= 0) & (second >= 0)
    if not known.any():
        return 0
    counts = count_pairs(first[known], second[known], int(max(first.max(), second.max())) + 1)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return math.sqrt(((counts - expected) ** 2 / expected).sum()) - math.sqrt(freedom)


def _binned(values: NDArray[Any]) -> NDArray[np.intp]:
    known = np.isfinite(values)
    if not known.any():
        return np.full(len(values), -1)
    edges = np.quantile(values[known], np.arange(1, _BINS) / _BINS)
    return np.where(known, np.searchsorted(edges, values), -1)


def _match_classes(cells: Cells, labels: NDArray[Any], classes: int) -> Match | None:
    words, codes = coded(cells, classes + FEW) or ([], labels)
    known = codes >= 0
    if len(words) < 2 or known.mean() < 0.5:
        return None
    counts = count_pairs(codes[known], labels[known], max(len(words), classes))
    commonest = np.sort(np.argsort(-counts.sum(axis=1), kind="stable")[:classes])
    meaning = np.full(len(counts), -1)
    meaning[commonest] = best_meaning(counts[commonest, :classes])
    spelled = {word: int(n) for word, n in zip(words, meaning, strict=False) if n >= 0}
    return Match(np.flatnonzero(known & (meaning[codes] != labels)), spelled)


def _match_numbers(values: NDArray[Any], labels: NDArray[Any]) -> Match | None:
    """A rescaled or rounded copy gives the same number to all the rows that have the same label."""
    known = np.isfinite(values)
    if known.mean() < 0.5 or not np.ptp(values[known]) or not np.ptp(labels[known]):
        return None
    usual = pd.Series(values).groupby(labels).transform("median").to_numpy()
    repeated = len(np.unique(labels)) <= len(labels) / 3
    fit = abs(np.corrcoef(usual[known], labels[known])[0, 1]) if np.ptp(usual[known]) else 0
    expected = usual if fit > (0.95 if repeated else 0.9999) else labels
    return Match(np.flatnonzero(known & (abs(values - expected) > np.ptp(values[known]) / 500)))
