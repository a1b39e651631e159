"""Score the owner's tags when they are asked for. Nothing here is ever saved."""

from dataclasses import replace

import numpy as np

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.metrics.correlation import filled
from glue_core.predictions import Floats, Predictions
from glue_core.scoring.build import score_task
from glue_core.scoring.scorecard import CategoryScore


def score_tags(
    task: Task, gold: Gold, answers: Predictions, resamples: int, seed: int
) -> tuple[dict[str, CategoryScore], dict[str, Floats]]:
    """Give the scores of `gold`'s categories, and their draws.

    Only the tagged examples are resampled, so the cost does not grow with the task. All whole runs
    have the same ones, so their draws are paired.
    """
    in_category = np.zeros(len(gold.labels), bool)
    for subset in gold.categories.values():
        in_category[subset.rows] = True
    rows = np.flatnonzero(in_category)
    if answers.rows is not None:
        rows = np.intersect1d(rows, answers.rows)
    if not len(rows):
        return {}, {}
    tagged = replace(answers, values=filled(answers.values)).on_rows(rows)
    scored, _, draws = score_task(task, gold.take(rows), tagged, resamples, seed, shared=True)
    if answers.partial:  # a subset's draws pair with no other run's
        return scored.categories, {}
    by_category = zip(scored.categories, draws[f"{task.key}/categories"], strict=True)
    return scored.categories, dict(by_category)
