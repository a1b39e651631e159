"""What people use today: SciPy's bootstrap and permutation test, over the usual metrics."""

import numpy as np
from scipy import stats
from sklearn import metrics

DRAWS = 1000

USUAL = {
    "accuracy": metrics.accuracy_score,
    "f1": metrics.f1_score,
    "matthews_correlation": metrics.matthews_corrcoef,
    "pearson": lambda gold, said: stats.pearsonr(gold, said)[0],
    "spearmanr": lambda gold, said: stats.spearmanr(gold, said)[0],
}


def _pearson(x, y, axis):
    x, y = x - x.mean(axis, keepdims=True), y - y.mean(axis, keepdims=True)
    return (x * y).sum(axis) / np.sqrt((x * x).sum(axis) * (y * y).sum(axis))


VECTORISED = {
    "accuracy": lambda gold, said, axis: (gold == said).mean(axis),
    "f1": lambda gold, said, axis: 2 * (gold & said).sum(axis) / (gold + said).sum(axis),
    "matthews_correlation": _pearson,  # for two classes they are the same
    "pearson": _pearson,
    "spearmanr": lambda x, y, axis: _pearson(
        stats.rankdata(x, axis=axis), stats.rankdata(y, axis=axis), axis
    ),
}
_BOOTSTRAP = {"paired": True, "n_resamples": DRAWS, "method": "percentile", "rng": 0, "batch": 50}


def usual_intervals(task, gold, said):
    for metric in task.metrics:
        stats.bootstrap((gold, said), USUAL[metric], vectorized=False, **_BOOTSTRAP)


def vectorised_intervals(task, gold, said):
    """All of a task's metrics on one set of draws."""

    def statistic(x, y, axis):
        return np.array([VECTORISED[metric](x, y, axis) for metric in task.metrics])

    with np.errstate(all="ignore"):
        stats.bootstrap((gold, said), statistic, vectorized=True, **_BOOTSTRAP)


def usual_comparison(task, gold, a, b):
    def gap(labels, first, second):
        return np.mean([USUAL[m](labels, second) - USUAL[m](labels, first) for m in task.metrics])

    stats.bootstrap((gold, a, b), gap, vectorized=False, **_BOOTSTRAP)
    swaps = {"permutation_type": "samples", "n_resamples": DRAWS, "rng": 0, "batch": 50}
    stats.permutation_test((a, b), lambda x, y: gap(gold, x, y), vectorized=False, **swaps)
