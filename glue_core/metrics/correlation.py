"""Pearson and Spearman correlations under many rows of weights at once."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glue_core.predictions import Floats, Indices


def filled(values: NDArray[Any]) -> NDArray[Any]:
    """Invalid numbers take the mean of the others, which adds nothing to a correlation."""
    if values.dtype.kind != "f":
        return values
    valid = ~np.isnan(values)
    if valid.all():
        return values.astype(np.float64)
    return np.where(valid, values, values[valid].mean() if valid.any() else 0.0)


def standardised(values: Floats) -> Floats:
    if np.ptp(values) == 0:
        return np.zeros(len(values))
    scaled = values / np.abs(values).max()  # squares of extreme values would overflow
    return np.asarray((scaled - scaled.mean()) / scaled.std())


class Points:
    """Gold and predicted numbers, prepared once for all the draws that will weigh them.

    `columns` says where each point's weight stands in a row of weights.
    """

    def __init__(self, gold: Floats, predicted: Floats, columns: Indices | None = None) -> None:
        by_gold = np.argsort(gold, kind="stable")
        self.columns = by_gold if columns is None else columns[by_gold]
        self.gold, self.predicted = gold[by_gold], predicted[by_gold]
        x, y = standardised(self.gold), standardised(self.predicted)
        self.moments = np.stack([np.ones(len(x)), x, y, x * x, y * y, x * y], axis=1)
        # Equal values tie. Where each tie begins among the gold, and ends among the predictions:
        self.gold_ties = np.unique(self.gold, return_index=True)[1]
        self.order = np.argsort(self.predicted, kind="stable")
        _, self.tie, sizes = np.unique(self.predicted, return_inverse=True, return_counts=True)
        self.tie_ends = np.cumsum(sizes) - 1

    def weighted(self, weights: NDArray[Any]) -> "Weighted":
        return Weighted(self, weights.take(self.columns, axis=1))


class Weighted(NamedTuple):
    points: Points
    weights: NDArray[Any]  # draws by points: how often each point counts


def pearson(sample: Weighted) -> Floats:
    n, x, y, xx, yy, xy = (sample.weights.astype(np.float64) @ sample.points.moments).T
    return _ratio(xy - x * y / n, xx - x * x / n, yy - y * y / n)


def spearman(sample: Weighted) -> Floats:
    points, weights = sample
    x, spread_x = _ranks(np.add.reduceat(weights, points.gold_ties, axis=1).cumsum(axis=1))
    running = weights.take(points.order, axis=1).cumsum(axis=1)
    y, spread_y = _ranks(running.take(points.tie_ends, axis=1))
    weighted_y = y.take(points.tie, axis=1)
    weighted_y *= weights
    covariance = np.vecdot(x, np.add.reduceat(weighted_y, points.gold_ties, axis=1))
    return _ratio(covariance, spread_x, spread_y)


def _ranks(running: NDArray[Any]) -> tuple[Floats, Floats]:
    """Each tie's average rank, doubled and centred, and the ranks' weighted sum of squares.

    A tie holds the ranks from the weight below it to the weight up to its end, `running`.
    """
    size = running.astype(np.float64)
    rank = size - size[:, -1:]
    rank[:, 1:] += running[:, :-1]
    size[:, 1:] -= running[:, :-1]
    return rank, np.vecdot(size * rank, rank)


def _ratio(covariance: Floats, spread_x: Floats, spread_y: Floats) -> Floats:
    defined = (spread_x > 1e-9) & (spread_y > 1e-9)
    return np.where(defined, np.clip(covariance / np.sqrt(spread_x * spread_y), -1, 1), np.nan)
