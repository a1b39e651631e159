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
    """Scale values to mean 0 and standard deviation 1. Equal values all become 0."""
    if np.ptp(values) == 0:
        return np.zeros(len(values))
    scaled = values / np.abs(values).max()  # squares of extreme values would overflow
    return np.asarray((scaled - scaled.mean()) / scaled.std())


class Points:
    """Gold and predicted numbers, prepared once for all the draws that will weigh them.

    `columns` says where each point's weight stands in a row of weights. All places are in range,
    so they are taken with `mode="clip"`, which is faster than checking them.
    """

    def __init__(self, gold: Floats, predicted: Floats, columns: Indices) -> None:
        by_gold = np.argsort(gold, kind="stable")
        self.columns = columns[by_gold]
        self.gold, self.predicted = gold[by_gold], predicted[by_gold]
        x, y = standardised(self.gold), standardised(self.predicted)
        self.moments = np.stack([np.ones(len(x)), x, y, x * x, y * y, x * y], axis=1)
        self.gold_ties, self.predicted_ties = _Ties(self.gold), _Ties(self.predicted)

    def weighted(self, weights: NDArray[Any]) -> "Weighted":
        """Give these points their weights in each draw."""
        own = weights.take(self.columns, axis=1, mode="clip")
        return Weighted(self, own, own.astype(np.float64))


class Weighted(NamedTuple):
    points: Points
    counts: NDArray[Any]  # draws by points: how often each point counts
    weights: Floats  # the same; running sums are faster on whole numbers, and products on these


def pearson(sample: Weighted) -> Floats:
    """Compute Pearson's correlation in each draw."""
    n, x, y, xx, yy, xy = (sample.weights @ sample.points.moments).T
    return _ratio(xy - x * y / n, xx - x * x / n, yy - y * y / n)


def spearman(sample: Weighted) -> Floats:
    """Compute Spearman's correlation in each draw."""
    points, counts, weights = sample
    x, spread_x = points.gold_ties.ranks(counts)
    y, spread_y = points.predicted_ties.ranks(counts)
    return _ratio(np.einsum("ij,ij,ij->i", weights, x, y), spread_x, spread_y)


class _Ties:
    """One variable's order and its runs of equal values."""

    def __init__(self, values: Floats) -> None:
        order = np.argsort(values, kind="stable")
        self.order = order if (np.diff(order) < 0).any() else None
        _, self.tie, sizes = np.unique(values, return_inverse=True, return_counts=True)
        self.ends = np.cumsum(sizes) - 1

    def ranks(self, weights: NDArray[Any]) -> tuple[Floats, Floats]:
        """Each point's average rank, doubled and centred, and the ranks' weighted sum of squares.

        A tie holds the ranks from the weight below it to the weight up to its end.
        """
        in_order = weights if self.order is None else weights.take(self.order, axis=1, mode="clip")
        upto = in_order.cumsum(axis=1).take(self.ends, axis=1, mode="clip")
        size = upto.astype(np.float64)
        rank = size - size[:, -1:]
        rank[:, 1:] += upto[:, :-1]
        size[:, 1:] -= upto[:, :-1]
        return rank.take(self.tie, axis=1, mode="clip"), np.vecdot(size * rank, rank)


def _ratio(covariance: Floats, spread_x: Floats, spread_y: Floats) -> Floats:
    defined = (spread_x > 1e-9) & (spread_y > 1e-9)
    return np.where(defined, np.clip(covariance / np.sqrt(spread_x * spread_y), -1, 1), np.nan)
