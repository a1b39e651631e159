"""A board of runs on the examples that they all answer, so that partial runs can be ranked."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, reduce
from itertools import combinations

import numpy as np

from glue_core.analysis.average import Average, Part, Subset
from glue_core.analysis.diagnostics.examples import labels_of
from glue_core.analysis.leaderboard.ranking import Board, rank
from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.errors import InputError
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import Indices
from glue_core.scoring import Draws, TaskScore
from glue_core.scoring.build import score_task
from glue_core.scoring.resample import measure
from glue_core.store import Entry, Run, entry_of
from glue_core.text import QUOTED, counted, listed, some_names


def with_predictions(entries: Sequence[Entry], average: Average) -> list[Entry]:
    """List the runs and groups that answer any of the average's tasks."""
    keys = [task.key for task in average.tasks]
    return [entry for entry in entries if any(map(entry.answered, keys))]


def narrowed(average: Average, entries: Sequence[Entry], names: Sequence[str] = ()) -> Average:
    """Narrow an average to the tasks that the named runs, or else the partial runs, share.

    If no task is in all of them, the task that most have decides which runs count.
    """
    runs = with_predictions(entries, average)
    deciding = [e for e in runs if (e.name in names if names else average.is_partial(e))]
    answered = [[t.key for t in average.tasks if entry.answered(t.key)] for entry in deciding]
    if not answered:
        return average
    ((commonest, _),) = Counter(key for task_keys in answered for key in task_keys).most_common(1)
    keys = set.intersection(*(set(task_keys) for task_keys in answered if commonest in task_keys))
    parts = [replace(p, metrics=tuple(m for m in p.metrics if m[0] in keys)) for p in average.parts]
    if idle := [part.unit for part in parts if part.weight != 1 and not part.metrics]:
        raise InputError(
            f"{listed(map(average.benchmark.unit_name, idle))} is not among the tasks that the "
            "runs share, so a weight on it would change nothing. Leave that weight out."
        )
    return replace(average, parts=tuple(part for part in parts if part.metrics))


@lru_cache(maxsize=16)
def rank_shared(entries: tuple[Entry, ...], average: Average, split: str) -> Board:
    """Rank the runs that answer every task of the average, on the examples that they share."""
    runs = [e for e in entries if all(e.answered(task.key) for task in average.tasks)]
    if not runs:
        raise InputError(
            "Ranking on shared examples needs predictions on public labels, and none of these "
            f"models has them for {'all of ' if len(average.tasks) > 1 else ''}"
            f"{listed(task.name for task in average.tasks)}.",
            fix("To rank on other tasks,", tasks=None),
        )
    common = {task: _common_rows(runs, task) for task in average.tasks}
    parts = tuple(
        replace(part, subsets=tuple(_subset(task, split, common[task]) for task in part.tasks))
        for part in average.parts
    )
    if average.method == "rescaled":
        _check_floors(parts, split)
    rescored = tuple(_rescored(entry, common) for entry in runs)
    return rank(rescored, replace(average, parts=parts), split)


def left_out(entries: Sequence[Entry], board: Board) -> Iterator[str]:
    """Say which of these entries the board does not have, and why."""
    ranked = {row.entry.name for row in board.rows}
    absent = [entry for entry in entries if entry.name not in ranked]
    absent.sort(key=lambda entry: all(run.built_in for run in entry.runs))  # the user's own first
    figures = [e for e in absent if not any(run.card.labels or run.card.unscored for run in e.runs)]
    kept = [entry.name for entry in absent if entry.withheld]
    lacking = [entry.name for entry in absent if entry not in figures and not entry.withheld]
    if kept:
        yield f"Runs whose predictions are not published are left out: {some_names(kept, QUOTED)}."
    if figures:
        yield (
            "Published and self-reported scores have no predictions to score again, so they are "
            f"left out: {some_names([entry.name for entry in figures], QUOTED)}."
        )
    if lacking:
        verb = "are" if len(lacking) > 1 else "is"
        yield (
            f"{counted(len(lacking), 'run')} without scored predictions for every chosen task "
            f"{verb} left out: {some_names(lacking, QUOTED, most=4)}."
        )


def smallest(entries: Sequence[Entry], board: Board) -> Notice | None:
    """Name the run that takes the most examples from the others, if one clearly does."""
    average, ranked = board.average, {row.entry.name for row in board.rows}
    sizes = sorted(
        (sum(entry.on(task).n for task in average.tasks), entry.name)
        for entry in entries
        if entry.name in ranked and average.is_partial(entry)
    )
    if len(sizes) < 2 or 2 * sizes[0][0] > sizes[1][0]:
        return None
    return notice(
        f"'{sizes[0][1]}' answers far fewer examples than the other runs, which limits them all.",
        fix("To choose the runs,", only=None),
        code="few_shared_rows",
    )


def _common_rows(entries: Sequence[Entry], task: Task) -> bytes | None:
    """Give the rows that all runs answer, as bytes to key a cache; None if that is all."""
    subsets = {
        run.name: rows
        for entry in entries
        for run in entry.runs_on(task)
        if run.card.tasks[task.key].partial and (rows := run.predictions[task.key].rows) is not None
    }
    if not subsets:
        return None
    if len(common := reduce(np.intersect1d, subsets.values())):
        return common.astype(np.intp).tobytes()
    pairs = combinations(subsets, 2)
    apart = ([a, b] for a, b in pairs if not np.isin(subsets[a], subsets[b]).any())
    raise InputError(
        f"{some_names(next(apart, list(subsets)), QUOTED, most=6)} have no example of {task.name} "
        "in common, so they cannot be ranked together.",
        fix("To choose the runs,", only=None),
    )


@lru_cache(maxsize=64)
def _labels(whole: Gold, common: bytes) -> tuple[Gold, Indices]:
    """Take the labels of these rows, without the categories, which take long to score."""
    rows = np.frombuffer(common, np.intp)
    return replace(whole, categories={}).take(rows), rows


def _subset(task: Task, split: str, common: bytes | None) -> Subset:
    if common is None:
        return Subset(task.key, task.split(split).rows)
    gold, rows = _labels(labels_of(task, split), common)
    floor = {}
    if task.labels:
        commonest = np.full_like(gold.labels, np.bincount(gold.labels).argmax())
        floor = {m: float(np.nan_to_num(v)) for m, v in measure(task, gold, commonest).items()}
    return Subset(task.key, len(rows), tuple(floor.items()))


def _check_floors(parts: Sequence[Part], split: str) -> None:
    if full := [part.name for part in parts if part.floor(split) > 99.999]:
        raise InputError(
            f"The shared examples of {listed(full)} all have the same label, so no run can gain "
            "over the majority class. Rank by mean score instead."
        )


def _rescored(entry: Entry, common: dict[Task, bytes | None]) -> Entry:
    seeds = [_on_rows(run, common) for run in entry.runs]
    scored = entry_of(entry.name, [seed for seed in seeds if seed.card.tasks])
    return replace(scored, settings_tried=entry.settings_tried, chosen=entry.chosen)


def _on_rows(run: Run, common: dict[Task, bytes | None]) -> Run:
    """The run as if these tasks, on these rows, were all that there is."""
    tasks: dict[str, TaskScore] = {}
    draws: Draws = {}
    for task, rows in common.items():
        if task.key not in run.card.tasks:
            continue
        if rows is None:
            tasks[task.key] = run.card.tasks[task.key]
            task_draws = {
                key: drawn for key, drawn in run.draws.items() if key.startswith(f"{task.key}/")
            }
        else:
            tasks[task.key], task_draws = _scored(run, task, labels_of(task, run.info.split), rows)
        draws |= task_draws
    card = run.card.model_copy(update={"tasks": tasks, "score": None, "interval": None})
    return replace(run, card=card, unsaved_draws=draws)


@lru_cache(maxsize=1024)
def _scored(run: Run, task: Task, whole: Gold, common: bytes) -> tuple[TaskScore, Draws]:
    gold, rows = _labels(whole, common)
    answers = run.predictions[task.key].on_rows(rows)
    scored, _, draws = score_task(task, gold, answers, shared=True)
    return scored.model_copy(update={"partial": False}), draws
