"""Bring a scorecard's categories up to date with the tag sets, and leave the rest as it is."""

from collections.abc import Mapping

import numpy as np

from glue_core import corpus
from glue_core.benchmark import Benchmark, Task
from glue_core.predictions import Predictions
from glue_core.scoring.build import Draws, definitions, score_task, tag_stamps
from glue_core.scoring.scorecard import Scorecard


def outdated(card: Scorecard, benchmark: Benchmark) -> list[Task]:
    """The tasks that have gained, changed or lost a tag set since the scorecard was made."""
    tasks = (benchmark.tasks[key] for key in card.tasks if key in benchmark.tasks)
    return [task for task in tasks if _has_lost(card, task) or _has_gained(card, task)]


def retagged(
    card: Scorecard, draws: Draws, predictions: Mapping[str, Predictions], benchmark: Benchmark
) -> tuple[Scorecard, Draws]:
    """The categories of a tag set that is not on this machine are kept, as in a built-in run."""
    tasks, draws = dict(card.tasks), dict(draws)
    stamps = (
        definitions(benchmark.tasks[key] for key in tasks if key in benchmark.tasks) | card.stamps
    )
    for task in outdated(card, benchmark):
        old, place = tasks[task.key].categories, f"{task.key}/categories"
        rows = draws.pop(place, None)
        if rows is None or len(rows) != len(old):
            rows = np.full((len(old), card.resamples), np.nan)
        found = {name: (one, row) for (name, one), row in zip(old.items(), rows, strict=True)}
        stamps = {k: s for k, s in stamps.items() if not _is_of_lost_set(k, task)}
        if _can_score(card, task) and (gold := corpus.gold(task, card.split)):
            answers, here = predictions[task.key], corpus.tag_stamps(task, card.split)
            scored, _, own = score_task(
                task, gold.take(answers.rows), answers, card.resamples, card.seed
            )
            found = {name: pair for name, pair in found.items() if pair[0].tag_set not in here}
            fresh = zip(scored.categories.items(), own.get(place, ()), strict=True)
            found |= {name: (one, row) for (name, one), row in fresh}
            stamps |= tag_stamps(task, card.split)
        # Format 1 did not name the tag set, which could only be the task's own.
        kept = [n for key in ("", *task.tag_sets) for n in found if found[n][0].tag_set == key]
        categories = {name: found[name][0] for name in kept}
        tasks[task.key] = tasks[task.key].model_copy(update={"categories": categories})
        if kept and not tasks[task.key].partial:
            draws[place] = np.array([found[name][1] for name in kept])
    return card.model_copy(update={"tasks": tasks, "stamps": stamps}), draws


def _can_score(card: Scorecard, task: Task) -> bool:
    """Whether the labels that the task was scored on are here, and anyone may see them."""
    stamp = corpus.labels_stamp(task, card.split)
    same = stamp is not None and stamp == card.labels.get(task.key)
    return same and not corpus.is_hidden(task, card.split)


def _has_gained(card: Scorecard, task: Task) -> bool:
    return not tag_stamps(task, card.split).items() <= card.stamps.items() and _can_score(
        card, task
    )


def _has_lost(card: Scorecard, task: Task) -> bool:
    return any(_is_of_lost_set(key, task) for key in card.stamps)


def _is_of_lost_set(stamp_key: str, task: Task) -> bool:
    owner, _, tag_set = stamp_key.partition("/")
    return owner == task.key and bool(tag_set) and tag_set not in task.tag_sets
