"""Build a run's scorecard, and its figures on the draws that all runs share."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core import corpus
from glue_core.benchmark import Benchmark, Task
from glue_core.corpus import Gold
from glue_core.notices import Notice
from glue_core.predictions import Predictions, digest
from glue_core.scoring.categories import category_draws, count_pairs, mean_of, score_categories
from glue_core.scoring.cautions import cautions
from glue_core.scoring.correlation import filled
from glue_core.scoring.metrics import Floats, confusion, tally
from glue_core.scoring.resample import (
    DRAWS,
    SEED,
    accuracy_interval,
    bootstrap,
    defined,
    measure,
    percentiles,
)
from glue_core.scoring.scorecard import Scorecard, TaskScore

BINS = 10  # of a regression task's gold-by-prediction counts

Reported = Mapping[str, Mapping[str, float]]


def score_run(
    benchmark: Benchmark,
    split: str,
    predictions: Mapping[str, Predictions],
    reported: Reported | None = None,
    *,
    resamples: int = DRAWS,
    seed: int = SEED,
    hidden: bool = True,
) -> Scorecard:
    """Score every task whose labels are here. Without `hidden`, hidden labels are not used."""
    tasks: dict[str, TaskScore] = {}
    draws: dict[str, Floats] = {}
    unscored, stamps, warnings = {}, {}, []
    for key, task in benchmark.tasks.items():
        if (answers := predictions.get(key)) is None:
            if reported and key in reported:
                tasks[key] = _reported(task, split, reported[key])
            continue
        gold = corpus.scoring_gold(task, split)
        if gold is not None:
            stamps[key], gold = gold.stamp, gold.take(answers.rows)
        if gold is None or (gold.hidden and (answers.partial or not hidden)):
            unscored[key] = _why_not(task, split, answers)
        elif gold.hidden:
            tasks[key] = _hidden(task, gold, answers)
        else:
            tasks[key], draws[key] = score_task(task, gold, answers, resamples, seed)
        visible = gold if gold is not None and not gold.hidden else None
        warnings += [Notice(task=key, message=m) for m in cautions(task, split, answers, visible)]
    whole = {key: t.score for key, t in tasks.items() if t.score is not None and not t.partial}
    score = _benchmark_mean(benchmark, whole)
    overall = None if score is None else _benchmark_mean(benchmark, draws)
    return Scorecard(
        benchmark=benchmark.key,
        split=split,
        score=None if score is None else float(score),
        interval=None if overall is None else percentiles(overall),
        tasks=tasks,
        unscored=unscored,
        warnings=tuple(warnings),
        resamples=resamples,
        seed=seed,
        labels=stamps,
        predictions=digest(predictions),
    )


def score_task(
    task: Task, gold: Gold, answers: Predictions, resamples: int = DRAWS, seed: int = SEED
) -> tuple[TaskScore, Floats]:
    """A task's figures, and its score on each draw."""
    values = answers.values
    point = measure(task, gold, values)
    drawn = bootstrap(task, gold, values, resamples, seed)
    scores = mean_of(drawn, task)
    intervals = {metric: percentiles(drawn[metric]) for metric in task.metrics}
    if "accuracy" in point:
        units = len(values) if gold.clusters is None else int(gold.clusters.max()) + 1
        intervals["accuracy"] = accuracy_interval(
            point["accuracy"], len(values), units, drawn["accuracy"]
        )
    scored = TaskScore(
        n=len(values),
        score=defined(float(np.mean(list(point.values())))),
        interval=intervals[task.metrics[0]] if len(point) == 1 else percentiles(scores),
        metrics={metric: defined(value) for metric, value in point.items()},
        intervals=intervals,
        confusion=_confusion(task, gold, values).astype(int).tolist(),
        categories=score_categories(task, gold, values, resamples, seed),
        pairs=count_pairs(gold, values) if task.paired and not answers.partial else None,
        invalid=answers.invalid,
        partial=answers.partial,
    )
    return scored, scores


def shared_draws(
    benchmark: Benchmark, split: str, predictions: Mapping[str, Predictions]
) -> dict[str, Floats]:
    """`task/metric` on each shared draw, and `task/categories` (categories by draws)."""
    draws: dict[str, Floats] = {}
    for key, answers in predictions.items():
        task = benchmark.tasks.get(key)
        if task is None or answers.partial or (gold := corpus.gold(task, split)) is None:
            continue
        figures = bootstrap(task, gold, answers.values, DRAWS, SEED, shared=True)
        draws |= {f"{key}/{metric}": values for metric, values in figures.items()}
        if gold.categories:
            draws[f"{key}/categories"] = category_draws(task, gold, answers.values, DRAWS, SEED)
    return draws


def _benchmark_mean(benchmark: Benchmark, by_task: Mapping[str, Any]) -> Any:
    """Average within each unit, then over the units. None unless every task is there."""
    units = benchmark.scored.values()
    if not all(task.key in by_task for unit in units for task in unit):
        return None
    means = [np.mean([by_task[task.key] for task in unit], axis=0) for unit in units]
    return np.mean(means, axis=0)


def _confusion(task: Task, gold: Gold, values: NDArray[Any]) -> Floats:
    if task.kind == "classification":
        return confusion(task, tally(task, gold, values).total)
    if task.bounds is None:
        return np.zeros((0, 0))
    clipped = np.clip(filled(values), *task.bounds)
    return np.asarray(np.histogram2d(gold.labels, clipped, BINS, [task.bounds, task.bounds])[0])


def _hidden(task: Task, gold: Gold, answers: Predictions) -> TaskScore:
    """Rounded before anything is kept, so no later step has more to give away."""
    metrics = {name: round(value, 1) for name, value in measure(task, gold, answers.values).items()}
    return TaskScore(
        n=len(answers.values),
        score=defined(round(float(np.mean(list(metrics.values()))), 2)),
        metrics={name: defined(value) for name, value in metrics.items()},
        hidden=True,
    )


def _reported(task: Task, split: str, metrics: Mapping[str, float]) -> TaskScore:
    complete = all(metric in metrics for metric in task.metrics)
    return TaskScore(
        n=task.split(split).rows,
        score=float(np.mean([metrics[metric] for metric in task.metrics])) if complete else None,
        metrics=dict(metrics),
        reported=True,
    )


def _why_not(task: Task, split: str, answers: Predictions) -> str:
    if corpus.is_hidden(task, split):
        if answers.partial:
            return "The labels are hidden, and only whole files are scored on hidden labels."
        return "The labels are hidden: this task is scored when the run is submitted."
    if not task.split(split).public:
        return f"This is the {split} split, whose labels are private."
    return "The labels are not on this machine: `glueboard data fetch` or `data import PATH`."
