"""Metrics in two steps: what each example counts for, then a score from the weighted counts.

A resample picks families of examples; in most tasks, each example is a family of one. Families
that count alike share a cell, so a draw needs only a weight for each cell. The counts are three
numbers a class, never a confusion matrix, so memory grows only with the number of classes.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.metrics import METRICS, Counts, Sums
from glue_core.metrics.correlation import Points
from glue_core.predictions import INVALID, Floats, Indices
from glue_core.scoring.outcomes import overlap

DENSE = 2**20  # numbers in a table of counts; a larger one is sparse, which costs an import

ByMetric = dict[str, Floats]


@dataclass(frozen=True, eq=False)
class Cells:
    sizes: Indices  # the families in each cell
    of_family: Indices | None  # None where each family is a cell of its own
    rows: Indices  # the examples that stand for the cells
    of_row: Indices  # the cell of each of those


def families(gold: Gold) -> Cells:
    """A cell for each family."""
    rows = np.arange(len(gold.labels))
    family = rows if gold.clusters is None else gold.clusters
    return Cells(np.ones(family.max() + 1, np.intp), None, rows, family)


def merged(task: Task, gold: Gold, *answers: NDArray[Any]) -> Cells:
    """Examples with the same label and the same answers share a cell."""
    if gold.clusters is not None or task.kind == "text":
        return families(gold)
    if classes := len(task.labels):
        code = gold.labels.astype(np.int64)
    else:
        code = np.unique(gold.labels, return_inverse=True)[1]
    for values in answers:
        code *= classes + 1 if classes else len(code)
        code += columns(task, values) if classes else np.unique(values, return_inverse=True)[1]
    if code.max() >= len(code):  # too many to count directly
        code = np.unique(code, return_inverse=True)[1]
    sizes = np.bincount(code)
    rows = np.zeros(len(sizes), np.intp)
    rows[code] = np.arange(len(code))
    filled = sizes > 0
    return Cells(
        sizes[filled],
        (filled.cumsum() - 1).take(code, mode="clip"),
        rows[filled],
        np.arange(filled.sum()),
    )


def columns(task: Task, values: NDArray[Any]) -> NDArray[Any]:
    """Each answer's column of a confusion matrix, whose last is for invalid answers."""
    return values if values.min() > INVALID else np.where(values < 0, len(task.labels), values)


class Tally:
    """One model's answers, ready to be scored under any weights on the cells.

    Results are draws by subsets: all the examples, and then each of `subsets`, which are rows.
    With subsets, the cells must be the `families`.
    """

    def __init__(
        self,
        task: Task,
        gold: Gold,
        values: NDArray[Any],
        cells: Cells,
        subsets: Sequence[Indices] = (),
        dense: int = DENSE,
    ) -> None:
        self.task, self.values, self.cells = task, values, cells
        self.metrics = task.metrics
        if subsets and task.labels:  # a category's accuracy is shown beside its score
            self.metrics = tuple(dict.fromkeys((*task.metrics, "accuracy")))
        parts = [(cells.rows, cells.of_row), *((rows, cells.of_row[rows]) for rows in subsets)]
        answers = [(gold.labels[rows], values[rows], cell) for rows, cell in parts]
        self.points = [Points(*part) for part in answers if task.kind == "regression"]
        self.family_sizes = np.ones(len(parts))  # the mean number of examples, in each subset
        if gold.clusters is not None:
            self.family_sizes = np.array([len(cell) / len(np.unique(cell)) for _, cell in parts])
        self.width = 3 * len(task.labels) + 4
        self.table: Any = None if self.points else self._table(answers, dense)

    def under(self, weights: NDArray[Any]) -> ByMetric:
        """Undefined is NaN."""
        if self.table is not None:
            return self.scores(summed(weights, self.table))
        return correlations(self.points, weights, self.metrics)

    def observed(self) -> ByMetric:
        """On the examples themselves: a value for each subset."""
        return {key: values[0] for key, values in self.under(self.cells.sizes[None]).items()}

    def scores(self, totals: Floats) -> ByMetric:
        """Compute every metric from each draw's totals."""
        totals, classes = totals.reshape(len(totals), -1, self.width), len(self.task.labels)
        totals = np.ascontiguousarray(totals.T).T  # each count's draws side by side: much faster
        right, said = totals[..., :classes], totals[..., 2 * classes : -3].copy(order="K")
        said[..., :-1] += right
        counts = Counts(right, right + totals[..., classes : 2 * classes], said)
        sums = Sums(totals[..., -3], totals[..., -2], totals[..., -1])
        scores = {}
        with np.errstate(divide="ignore", invalid="ignore"):
            for key in self.metrics:
                functions = METRICS[key].functions
                if classes and "classification" in functions:
                    scores[key] = 100 * functions["classification"](counts)
                else:
                    scores[key] = 100 * functions["grouped" if classes else "text"](sums)
        return scores

    def _table(self, answers: Sequence[tuple[Any, Any, Indices]], dense: int) -> Any:
        """Cells by counts, with a block of columns for each subset."""
        shape = (len(self.cells.sizes), len(answers) * self.width)
        entries = [
            (cell, block * self.width + column, amount)
            for block, part in enumerate(answers)
            for cell, column, amount in _counts(self.task, *part)
        ]
        cell, column, amount = map(np.concatenate, zip(*entries, strict=True))
        if shape[0] * shape[1] <= dense:
            return np.bincount(cell * shape[1] + column, amount, shape[0] * shape[1]).reshape(shape)
        from scipy.sparse import csr_array

        return csr_array((amount.astype(np.float32), (cell, column)), shape=shape)


def correlations(
    subsets: Sequence[Points], weights: NDArray[Any], metrics: Sequence[str]
) -> ByMetric:
    """Score each subset's points under each row of weights."""
    samples = [points.weighted(weights) for points in subsets]
    with np.errstate(divide="ignore", invalid="ignore"):
        return {
            key: 100 * np.stack([*map(METRICS[key].functions["regression"], samples)], axis=1)
            for key in metrics
        }


def summed(weights: NDArray[Any], table: Any) -> Floats:
    """Draws by counts. A sparse table holds 32-bit numbers, which are exact up to 16 million."""
    if isinstance(table, np.ndarray):
        return np.asarray(weights.astype(np.float64) @ table)
    return np.asarray((table.T @ np.ascontiguousarray(weights.T, table.dtype)).T, np.float64)


def _counts(
    task: Task, gold: NDArray[Any], said: NDArray[Any], cell: Indices
) -> Iterator[tuple[Indices, Indices, Any]]:
    """Cells, columns and amounts: true positives, false negatives, false positives, `Sums`."""
    classes, sums = len(task.labels), None
    if task.kind == "text":
        sums = np.array([overlap(*pair) for pair in zip(said, gold, strict=True)]).T
    else:
        gold, said = gold.astype(np.intp), said.astype(np.intp)
        wrong = gold != said
        # Of two classes, an invalid answer is the wrong one.
        taken_for = 1 - gold if classes == 2 else columns(task, said)
        yield cell, gold + classes * wrong, np.ones(len(cell), np.int8)
        yield cell[wrong], 2 * classes + taken_for[wrong], np.ones(wrong.sum(), np.int8)
        if task.group:
            cell, first, group = np.unique(cell, return_index=True, return_inverse=True)
            exact = np.bincount(group, wrong) == 0
            alike = np.bincount(group, said != said[first][group]) == 0
            sums = np.array([np.ones(len(cell)), exact, alike])
    for place, amounts in enumerate(() if sums is None else sums):
        yield cell, np.full(len(cell), 3 * classes + 1 + place), amounts
