"""Score the categories of a tagged task, all on the same draws of whole families."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.corpus import Gold
from glue_core.scoring.correlation import correlations, filled
from glue_core.scoring.metrics import Floats, confusion, from_counts, tally
from glue_core.scoring.resample import accuracy_interval, defined, percentiles, resampled, weights
from glue_core.scoring.scorecard import CategoryScore, Pairs


def masks_of(gold: Gold) -> NDArray[np.bool_]:
    return np.stack([subset.mask for subset in gold.categories.values()])


def mean_of(figures: dict[str, Floats], task: Task) -> Floats:
    return np.asarray(np.mean([figures[metric] for metric in task.metrics], axis=0))


def category_draws(task: Task, gold: Gold, values: NDArray[Any], draws: int, seed: int) -> Floats:
    """The task's score in each category (rows) on each draw (columns)."""
    if task.kind == "regression":
        return _correlated(task, gold, values, list(weights(task, len(values), draws, seed)))
    totals = resampled(task, tally(task, gold, values, masks_of(gold)), draws, seed, shared=True)
    return mean_of(from_counts(task, totals), task).T


def score_categories(
    task: Task, gold: Gold, values: NDArray[Any], draws: int, seed: int
) -> dict[str, CategoryScore]:
    if not gold.categories:
        return {}
    extras: list[dict[str, Any]] = [{} for _ in gold.categories]
    units = np.arange(len(values)) if gold.clusters is None else gold.clusters
    sizes = [(int(mask.sum()), len(np.unique(units[mask]))) for mask in masks_of(gold)]
    if task.kind == "regression":
        scores = _correlated(task, gold, values, [np.ones((1, len(values)), np.intp)])[:, 0]
        drawn = category_draws(task, gold, values, draws, seed)
    else:
        counted = tally(task, gold, values, masks_of(gold))
        metrics = (*task.metrics, "accuracy") if task.labels else task.metrics
        point = from_counts(task, counted.total, metrics)
        figures = from_counts(task, resampled(task, counted, draws, seed, shared=True), metrics)
        scores, drawn = mean_of(point, task), mean_of(figures, task).T
        for i, counts in enumerate(confusion(task, counted.total) if task.labels else ()):
            accuracy = float(point["accuracy"][i])
            extras[i] = {
                "accuracy": accuracy,
                "accuracy_interval": accuracy_interval(
                    accuracy, *sizes[i], figures["accuracy"][:, i]
                ),
                "confusion": counts.astype(int).tolist(),
            }
    return {
        name: CategoryScore(
            heading=subset.heading,
            level=subset.level,
            n=sizes[i][0],
            families=sizes[i][1],
            score=defined(scores[i]),
            interval=extras[i]["accuracy_interval"]
            if task.metrics == ("accuracy",)
            else percentiles(drawn[i]),
            **extras[i],
        )
        for i, (name, subset) in enumerate(gold.categories.items())
    }


def count_pairs(gold: Gold, values: NDArray[Any]) -> Pairs:
    labels, answers = gold.labels.reshape(-1, 2), values.reshape(-1, 2)
    asymmetric = labels[:, 0] != labels[:, 1]
    return Pairs(
        n=len(labels),
        both_right=int((labels == answers).all(axis=1).sum()),
        asymmetric=int(asymmetric.sum()),
        same_answer=int((asymmetric & (answers[:, 0] == answers[:, 1])).sum()),
    )


def _correlated(task: Task, gold: Gold, values: Floats, chunks: list[NDArray[np.intp]]) -> Floats:
    answers = filled(values)
    by_category = (
        correlations(gold.labels[mask], answers[mask], (c[:, mask] for c in chunks), task.metrics)
        for mask in masks_of(gold)
    )
    return np.stack([mean_of(figures, task) for figures in by_category])
