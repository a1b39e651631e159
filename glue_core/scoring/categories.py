"""Score the categories of a tagged task, all on the same draws of whole families."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.scoring.resample import defined, interval_around, mean_of
from glue_core.scoring.scorecard import CategoryScore, Pairs
from glue_core.scoring.tally import ByMetric, Tally, columns

BINS = 10  # of a regression task's gold-by-prediction counts
MOST_CONFUSION_CELLS = 1_000_000  # over all of a task's categories


def confusion(
    task: Task, labels: NDArray[Any], values: NDArray[Any], times: Any = None
) -> list[list[int]]:
    """Gold by prediction. Classes have a last column for invalid answers; numbers are binned."""
    counts: NDArray[Any]
    if classes := len(task.labels):
        cells = labels.astype(np.intp) * (classes + 1) + columns(task, values)
        counts = np.bincount(cells, times, classes * (classes + 1)).reshape(classes, -1)
    elif task.bounds:
        counts = np.histogram2d(
            labels, np.clip(values, *task.bounds), BINS, [task.bounds] * 2, weights=times
        )[0]
    else:
        return []
    return list(counts.astype(int).tolist())


def score_categories(
    gold: Gold, values: NDArray[Any], counted: Tally, drawn: ByMetric
) -> dict[str, CategoryScore]:
    """`counted` has the categories as its subsets, and `drawn` is its bootstrap."""
    task, observed = counted.task, counted.observed()
    scores, draws = mean_of(observed, task.metrics), mean_of(drawn, task.metrics)
    small = 0 < len(task.labels) ** 2 * len(gold.categories) <= MOST_CONFUSION_CELLS
    found = {}
    for i, (name, subset) in enumerate(gold.categories.items(), start=1):
        rows, accuracy, interval = subset.rows, None, None
        families = len(rows) if gold.clusters is None else len(np.unique(gold.clusters[rows]))
        if task.labels:
            accuracy = float(observed["accuracy"][i])
            interval = interval_around(accuracy, drawn["accuracy"][:, i])
        found[name] = CategoryScore(
            tag_set=subset.tag_set,
            heading=subset.heading,
            level=subset.level,
            n=len(rows),
            families=families,
            score=defined(scores[i]),
            interval=interval_around(scores[i], draws[:, i]),
            accuracy=accuracy,
            accuracy_interval=interval,
            confusion=confusion(task, gold.labels[rows], values[rows]) if small else (),
        )
    return found


def count_pairs(gold: Gold, values: NDArray[Any]) -> Pairs:
    """Count how a model answers the pairs that are asked in both orders."""
    labels, answers = gold.labels.reshape(-1, 2), values.reshape(-1, 2)
    asymmetric = labels[:, 0] != labels[:, 1]
    return Pairs(
        n=len(labels),
        both_right=int((labels == answers).all(axis=1).sum()),
        asymmetric=int(asymmetric.sum()),
        same_answer=int((asymmetric & (answers[:, 0] == answers[:, 1])).sum()),
    )
