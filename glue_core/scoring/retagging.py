"""Bring a scorecard up to date with the tag sets and the method of resampling, task by task.

Whatever cannot be scored again on this machine is left as it is.
"""

from collections.abc import Mapping

import numpy as np

from glue_core import datasets
from glue_core.benchmark import Benchmark, Task
from glue_core.predictions import Predictions
from glue_core.scoring.build import (
    METHOD,
    Draws,
    benchmark_interval,
    definitions,
    resampling_stamps,
    score_task,
)
from glue_core.scoring.scorecard import Scorecard


def outdated(card: Scorecard, benchmark: Benchmark) -> list[Task]:
    """List the tasks that have gained, changed or lost a tag set, or have an earlier method.

    The benchmark's interval needs the draws of all tasks at once, so a new method takes them all.
    """
    tasks = [benchmark.tasks[key] for key in card.tasks if key in benchmark.tasks]
    earlier = any(card.stamps.get(f"{t.key}/") != METHOD and _can_score(card, t) for t in tasks)
    return [task for task in tasks if earlier or _has_lost(card, task) or _has_gained(card, task)]


def retagged(
    card: Scorecard, draws: Draws, predictions: Mapping[str, Predictions], benchmark: Benchmark
) -> tuple[Scorecard, Draws]:
    """The categories of a tag set that is not on this machine are kept, as in a built-in run."""
    tasks, draws, task_draws = dict(card.tasks), dict(draws), {}
    stamps = (
        definitions(benchmark.tasks[key] for key in tasks if key in benchmark.tasks) | card.stamps
    )
    for task in outdated(card, benchmark):
        scored, place = tasks[task.key], f"{task.key}/categories"
        old, rows = scored.categories, draws.pop(place, None)
        if rows is None or len(rows) != len(old):
            rows = np.full((len(old), card.resamples), np.nan)
        found = {name: (one, row) for (name, one), row in zip(old.items(), rows, strict=True)}
        stamps = {k: s for k, s in stamps.items() if not _is_of_lost_set(k, task)}
        if _can_score(card, task) and (gold := datasets.gold(task, card.split)):
            answers, here = predictions[task.key], datasets.tag_stamps(task, card.split)
            scored, task_draws[task.key], own = score_task(
                task, gold.take(answers.rows), answers, card.resamples, card.seed, shared=True
            )
            found = {name: pair for name, pair in found.items() if pair[0].tag_set not in here}
            fresh = zip(scored.categories.items(), own.pop(place, ()), strict=True)
            found |= {name: (one, row) for (name, one), row in fresh}
            stamps |= resampling_stamps(task, card.split)
            if not scored.partial:
                draws |= own
        # Format 1 did not name the tag set, which could only be the task's own.
        kept = [n for key in ("", *task.tag_sets) for n in found if found[n][0].tag_set == key]
        categories = {name: found[name][0] for name in kept}
        tasks[task.key] = scored.model_copy(update={"categories": categories})
        if kept and not scored.partial:
            draws[place] = np.array([found[name][1] for name in kept])
    interval = benchmark_interval(benchmark, card.score, task_draws) or card.interval
    return card.model_copy(update={"tasks": tasks, "stamps": stamps, "interval": interval}), draws


def _can_score(card: Scorecard, task: Task) -> bool:
    """Whether the labels that the task was scored on are here, and anyone may see them."""
    stamp = datasets.labels_stamp(task, card.split)
    same = stamp is not None and stamp == card.labels.get(task.key)
    return same and not datasets.is_hidden(task, card.split)


def _has_gained(card: Scorecard, task: Task) -> bool:
    is_current = resampling_stamps(task, card.split).items() <= card.stamps.items()
    return not is_current and _can_score(card, task)


def _has_lost(card: Scorecard, task: Task) -> bool:
    return any(_is_of_lost_set(key, task) for key in card.stamps)


def _is_of_lost_set(stamp_key: str, task: Task) -> bool:
    owner, _, tag_set = stamp_key.partition("/")
    return owner == task.key and bool(tag_set) and tag_set not in task.tag_sets
