"""Build a run's scorecard, and its scores on the draws that all runs share."""

import hashlib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np

from glue_core import datasets
from glue_core.benchmark import Benchmark, Task
from glue_core.datasets import Gold, Progress
from glue_core.metrics.correlation import filled
from glue_core.notices import Notice
from glue_core.predictions import Floats, Predictions, digest
from glue_core.scoring.categories import confusion, count_pairs, score_categories
from glue_core.scoring.cautions import cautions
from glue_core.scoring.resample import (
    DRAWS,
    SEED,
    bootstrap,
    check_draws,
    defined,
    interval_around,
    is_remembering,
    mean_of,
    measure,
)
from glue_core.scoring.scorecard import Interval, Scorecard, TaskScore
from glue_core.scoring.tally import DENSE, Tally, families, merged
from glue_core.text import rounded

SLOW_ROWS = 50_000  # from here on, resampling takes long enough to show its progress
METHOD = "2"  # of resampling. With a new number, stored runs get new intervals and draws

Reported = Mapping[str, Mapping[str, float]]
# On the draws that all runs share: `task/metric`, and `task/categories` (categories by draws).
Draws = dict[str, Floats]


def score_run(
    benchmark: Benchmark,
    split: str,
    predictions: Mapping[str, Predictions],
    reported: Reported | None = None,
    *,
    reported_rows: Mapping[str, int] | None = None,
    resamples: int = DRAWS,
    seed: int = SEED,
    hidden: bool = True,
    shared: bool = False,
    all_tag_sets: bool = True,
    progress: Progress | None = None,
) -> tuple[Scorecard, Draws]:
    """Score every task whose labels are here. Without `hidden`, hidden labels are not used.

    The draws are complete only with `shared`, which costs a pass over the examples for each.
    So do categories: without `all_tag_sets`, only a task with tags in its own file has any.
    """
    check_draws(resamples, seed)
    tasks: dict[str, TaskScore] = {}
    task_draws: dict[str, Floats] = {}
    draws: Draws = {}
    stamps: dict[str, str] = {}
    unscored, labels, warnings = {}, {}, list[Notice]()
    for key, task in benchmark.tasks.items():
        if (answers := predictions.get(key)) is None:
            if reported and key in reported:
                tasks[key] = _reported(task, split, reported[key], (reported_rows or {}).get(key))
            continue
        gold = datasets.scoring_gold(task, split)
        if gold is not None:
            labels[key], gold = gold.stamp, gold.take(answers.rows)
        if gold is None or (gold.hidden and (answers.partial or not hidden)):
            unscored[key] = _why_not(task, split, answers)
        elif gold.hidden:
            tasks[key] = _hidden(task, gold, answers)
        else:
            if all_tag_sets or task.tag_columns:
                stamps |= resampling_stamps(task, split)
            else:
                gold = replace(gold, categories={})
            tasks[key], task_draws[key], own = score_task(
                task, gold, answers, resamples, seed, shared=shared, progress=progress
            )
            draws |= own
        visible = gold if gold is not None and not gold.hidden else None
        warnings += cautions(task, split, answers, visible)
    score = _overall(benchmark, tasks)
    card = Scorecard(
        benchmark=benchmark.key,
        split=split,
        score=score,
        interval=benchmark_interval(benchmark, score, task_draws),
        tasks=tasks,
        unscored=unscored,
        warnings=tuple(warnings),
        resamples=resamples,
        seed=seed,
        labels=labels,
        stamps=definitions(benchmark.tasks[key] for key in tasks) | stamps,
        predictions=digest(predictions),
    )
    return card, draws


def score_task(
    task: Task,
    gold: Gold,
    answers: Predictions,
    resamples: int = DRAWS,
    seed: int = SEED,
    *,
    shared: bool = False,
    progress: Progress | None = None,
) -> tuple[TaskScore, Floats, Draws]:
    """A task's scores, its score on each of its own draws, and its part of the shared draws."""
    values, n = filled(answers.values), len(answers.values)
    cells = merged(task, gold, values)
    counted = Tally(task, gold, values, cells)
    times = None if cells.of_family is None else cells.sizes
    point = {metric: float(value[0]) for metric, value in counted.observed().items()}
    few_cells = gold.clusters is None and 0 < len(task.labels) * (len(task.labels) + 1) < n

    def tell(done: int, total: int) -> None:
        if progress and n >= SLOW_ROWS:
            progress(done, total, f"Scoring {task.name}: bootstrapping {n:,} examples")

    common, categories, draws = {}, {}, {}
    if subsets := [subset.rows for subset in gold.categories.values()]:
        dense = 0 if is_remembering() and task.labels else DENSE  # many runs repay SciPy's import
        by_category = Tally(task, gold, values, families(gold), subsets, dense)
        common = bootstrap(by_category, resamples, seed, tell=tell)
        categories = score_categories(gold, values, by_category, common)
        draws[f"{task.key}/categories"] = mean_of(common, task.metrics)[:, 1:].T
    elif shared or not few_cells:
        common = bootstrap(counted, resamples, seed, tell=tell)
    draws |= {f"{task.key}/{key}": common[key][:, 0] for key in task.metrics if common}
    drawn = bootstrap(counted, resamples, seed, shared=False) if few_cells else common
    scores = mean_of(drawn, task.metrics)[:, 0]
    scored = TaskScore(
        n=n,
        score=defined(fmean(point.values())),
        interval=interval_around(fmean(point.values()), scores),
        metrics={metric: defined(value) for metric, value in point.items()},
        intervals={key: interval_around(value, drawn[key][:, 0]) for key, value in point.items()},
        confusion=confusion(task, gold.labels[cells.rows], values[cells.rows], times),
        categories=categories,
        pairs=count_pairs(gold, values) if task.paired and not answers.partial else None,
        invalid=answers.invalid,
        partial=answers.partial,
    )
    return scored, scores, draws


def benchmark_interval(
    benchmark: Benchmark, score: float | None, task_draws: Mapping[str, Floats]
) -> Interval | None:
    """Give the interval of the benchmark's score, if there are draws for all of its tasks."""
    overall = None if score is None else _benchmark_mean(benchmark, task_draws)
    return None if score is None or overall is None else interval_around(score, overall)


def follows_benchmark(card: Scorecard, benchmark: Benchmark) -> bool:
    """Whether a scorecard was made under today's definitions of its tasks.

    One of format 1 has no stamps, so its metrics stand in for the definitions.
    """
    if not card.tasks.keys() <= benchmark.tasks.keys():
        return False
    tasks = [benchmark.tasks[key] for key in card.tasks]
    known = card.stamps or {
        task.key: _definition(task)
        for task in tasks
        if card.tasks[task.key].reported or tuple(card.tasks[task.key].metrics) == task.metrics
    }
    same_mean = rounded(_overall(benchmark, card.tasks)) == rounded(card.score)
    return same_mean and definitions(tasks).items() <= known.items()


def definitions(tasks: Iterable[Task]) -> dict[str, str]:
    """Give each task a stamp, which changes when its definition does."""
    return {task.key: _definition(task) for task in tasks}


def resampling_stamps(task: Task, split: str) -> dict[str, str]:
    """Stamp a task's intervals and draws, as `task/`, and each tag set's, as `task/tag set`."""
    tag_sets = datasets.tag_stamps(task, split).items()
    return {f"{task.key}/": METHOD} | {f"{task.key}/{k}": f"{METHOD}:{s}" for k, s in tag_sets}


@lru_cache(maxsize=256)
def _definition(task: Task) -> str:
    """A hash of all in a task's declaration that its scores depend on."""
    parts = (task.kind, task.metrics, task.labels, task.bounds, task.group, task.paired)
    return hashlib.sha256(repr((*parts, task.tag_columns)).encode()).hexdigest()[:16]


def _overall(benchmark: Benchmark, tasks: Mapping[str, TaskScore]) -> float | None:
    whole = {key: t.score for key, t in tasks.items() if t.score is not None and not t.partial}
    score = _benchmark_mean(benchmark, whole)
    return None if score is None else float(score)


def _benchmark_mean(benchmark: Benchmark, by_task: Mapping[str, Any]) -> Any:
    """Average within each unit, then over the units. None unless every task is there."""
    scored = benchmark.scored.values()
    if not all(task.key in by_task for unit in scored for task in unit):
        return None
    return sum(sum(by_task[task.key] for task in unit) / len(unit) for unit in scored) / len(scored)


def _hidden(task: Task, gold: Gold, answers: Predictions) -> TaskScore:
    """Rounded before anything is saved, so no later step has more to give away."""
    metrics = {name: round(value, 1) for name, value in measure(task, gold, answers.values).items()}
    return TaskScore(
        n=len(answers.values),
        score=defined(round(float(np.mean(list(metrics.values()))), 2)),
        metrics={name: defined(value) for name, value in metrics.items()},
        hidden=True,
    )


def _reported(task: Task, split: str, metrics: Mapping[str, float], rows: int | None) -> TaskScore:
    """`rows` is given if the scores are on only some of the examples."""
    complete = all(metric in metrics for metric in task.metrics)
    return TaskScore(
        n=rows or task.split(split).rows,
        score=float(np.mean([metrics[metric] for metric in task.metrics])) if complete else None,
        metrics={**task.in_order(metrics)},
        reported=True,
        partial=rows is not None,
    )


def _why_not(task: Task, split: str, answers: Predictions) -> str:
    if datasets.is_hidden(task, split):
        if answers.partial:
            return (
                "The labels are hidden, so a subset cannot be scored. Give a prediction for every "
                "example."
            )
        return "The labels are hidden, so scores are shown once the run is submitted."
    if not task.split(split).public:
        return f"The {split} labels are private."
    return (
        "The labels are not on this machine. Get them under “Data and credits”, or with "
        "`glueboard data fetch` or `glueboard data import PATH`."
    )
