"""Pearson and Spearman correlations under many rows of weights at once."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.scoring.metrics import Floats


def filled(values: Floats) -> Floats:
    """Invalid answers take the mean of the others, which adds nothing to a correlation."""
    valid = ~np.isnan(values)
    if valid.all():
        return values.astype(np.float64)
    return np.where(valid, values, values[valid].mean() if valid.any() else 0.0)


def standardised(values: Floats) -> Floats:
    if np.ptp(values) == 0:
        return np.zeros(len(values))
    scaled = values / np.abs(values).max()  # squares of extreme values would overflow
    return np.asarray((scaled - scaled.mean()) / scaled.std())


def correlations(
    x: Floats, y: Floats, weights: Iterable[NDArray[Any]], metrics: Sequence[str]
) -> dict[str, Floats]:
    """Each metric for each row of each chunk of `weights`, which say how often a pair counts."""
    a, b = standardised(x), standardised(y)
    moments = np.stack([np.ones(len(a)), a, b, a * a, b * b, a * b], axis=1)
    ties_x, ties_y = _Ties(x), _Ties(y)
    parts: dict[str, list[Floats]] = {metric: [] for metric in metrics}
    with np.errstate(divide="ignore", invalid="ignore"):
        for chunk in weights:
            dense = chunk.astype(np.float64)
            if "pearson" in parts:
                n, sa, sb, saa, sbb, sab = (dense @ moments).T
                spreads = (saa - sa * sa / n, sbb - sb * sb / n)
                parts["pearson"].append(_ratio(sab - sa * sb / n, *spreads))
            if "spearmanr" in parts:
                (rx, spread_x), (ry, spread_y) = ties_x.ranks(chunk), ties_y.ranks(chunk)
                dense *= rx
                parts["spearmanr"].append(_ratio(np.vecdot(dense, ry), spread_x, spread_y))
    return {metric: np.concatenate(chunks) for metric, chunks in parts.items()}


def _ratio(covariance: Floats, spread_x: Floats, spread_y: Floats) -> Floats:
    defined = (spread_x > 1e-9) & (spread_y > 1e-9)
    return np.where(
        defined, 100 * np.clip(covariance / np.sqrt(spread_x * spread_y), -1, 1), np.nan
    )


class _Ties:
    """One variable's sort order and runs of equal values, found once for all draws."""

    def __init__(self, values: Floats) -> None:
        self.order = np.argsort(values, kind="stable")
        _, self.run, sizes = np.unique(values, return_inverse=True, return_counts=True)
        self.ends = np.cumsum(sizes) - 1

    def ranks(self, weights: NDArray[Any]) -> tuple[Floats, Floats]:
        """Each row's average rank, doubled and centred, and the ranks' weighted sum of squares.

        A run of ties holds the ranks from the weight below it to the weight up to its end.
        """
        running = np.cumsum(weights.take(self.order, axis=1), axis=1)
        upto = running.take(self.ends, axis=1).astype(np.float64)
        size = np.diff(upto, axis=1, prepend=0)
        rank = 2 * upto - size - upto[:, -1:]
        return rank.take(self.run, axis=1), np.vecdot(size * rank, rank)
