"""The made-up examples that join every resample, so that few real ones give a wide interval.

Resampling five right answers gives five right answers every time, and an interval of 100 to 100.
So each draw also gets four examples: two labels, each answered with both. Each has a Gamma(1/2)
weight, which makes two families' worth in all, half of them right. With two classes, that is
Jeffreys' prior on the confusion matrix.
"""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.metrics.correlation import Points
from glue_core.predictions import Floats, Indices
from glue_core.scoring.tally import ByMetric, Tally, correlations, summed

# The made-up examples: which of the two labels each has, and which it is answered with.
GOLD, SAID = [0, 1, 0, 1], [0, 1, 1, 0]


@dataclass(frozen=True, eq=False)
class Prior:
    """One model's made-up examples, on each draw."""

    tally: Tally
    on_task: Floats  # their weights, draws by examples, in the whole task
    in_categories: Floats  # the same in any category
    labels: Indices  # draws by two, for a task with classes
    points: list[Points]  # for regression: the tally's, with the made-up ones added

    def scores(self, weights: NDArray[Any], draws: slice) -> ByMetric:
        """Score some draws as `Tally.under` does, with the made-up examples added."""
        tally = self.tally
        extra = np.repeat(self.in_categories[draws, None], len(tally.family_sizes), axis=1)
        extra[:, 0] = self.on_task[draws]
        by_example = extra * tally.family_sizes[:, None]  # draws by subsets by examples
        if self.points:
            # In whole examples, most draws have no wrong one. Any trace of one would hold a
            # correlation of 99 below its true value.
            whole = np.rint(by_example).astype(np.intp).reshape(len(weights), -1)
            return correlations(self.points, np.hstack([weights, whole]), tally.metrics)
        totals = summed(weights, tally.table).reshape(len(weights), -1, tally.width)
        if classes := len(tally.task.labels):
            _add_counts(totals, by_example, self.labels[draws], classes)
        # With classes, the sums count groups of examples; with free text, examples.
        by_sum = extra if classes else by_example
        totals[..., -3] += by_sum.sum(axis=2)
        totals[..., -2:] += by_sum[..., :2].sum(axis=2, keepdims=True)
        return tally.scores(totals)


def prior_for(tally: Tally, draws: int, bits: np.random.PCG64) -> Prior:
    """Draw the weights and labels of a model's made-up examples.

    On a whole task, all models get the same weights. In a category, that would cancel out of the
    gap between two models that answer alike there, and wholly separate weights would average out
    over a group's seeds. So on half of the draws, a model gets weights that its answers decide.
    """
    # Unlike `Generator`, `RandomState` promises the same numbers in every version of NumPy.
    random, shape = np.random.RandomState(bits), (draws, len(GOLD))
    common = in_categories = random.standard_gamma(0.5, shape)
    classes = max(len(tally.task.labels), 2)
    first = random.randint(classes, size=draws, dtype=np.int32)
    second = (first + random.randint(1, classes, size=draws, dtype=np.int32)) % classes
    if len(tally.family_sizes) > 1:
        own = np.random.RandomState([bits.random_raw() % 2**32, _checksum(tally.values)])
        is_own = np.arange(draws)[:, None] % 2 == 1
        in_categories = np.where(is_own, own.standard_gamma(0.5, shape), common)
    points = [
        _with_corners(subset, len(tally.cells.sizes) + place * len(GOLD))
        for place, subset in enumerate(tally.points)
    ]
    return Prior(tally, common, in_categories, np.stack([first, second], axis=1), points)


def _add_counts(totals: Floats, weights: Floats, labels: Indices, classes: int) -> None:
    """Add to the true positives, false negatives and false positives, in place."""
    draws = np.arange(len(totals))
    for example, (gold, said) in enumerate(zip(GOLD, SAID, strict=True)):
        if gold == said:
            totals[draws, :, labels[:, gold]] += weights[..., example]
        else:
            totals[draws, :, classes + labels[:, gold]] += weights[..., example]
            totals[draws, :, 2 * classes + labels[:, said]] += weights[..., example]


def _with_corners(points: Points, first_column: int) -> Points:
    """Add the made-up examples of a regression, whose two labels are a low and a high number."""
    return Points(
        np.append(points.gold, _low_and_high(points.gold)[GOLD]),
        np.append(points.predicted, _low_and_high(points.predicted)[SAID]),
        np.append(points.columns, first_column + np.arange(len(GOLD))),
    )


def _low_and_high(values: Floats) -> Floats:
    """Pick the distinct values a sixth from each end: about a standard deviation from the mean."""
    distinct = np.unique(values)
    sixth = len(distinct) // 6
    return distinct[[sixth, -1 - sixth]]


def _checksum(values: NDArray[Any]) -> int:
    """Hash a model's answers, whatever type of array holds them."""
    if values.dtype.kind in "OUT":
        return zlib.crc32("\n".join(values).encode(errors="replace"))
    return zlib.crc32(values.astype("<f8").tobytes())
