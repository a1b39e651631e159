"""Tell the tasks on which a model's answers say nothing about the model."""

import math

import numpy as np

from glue_core.benchmark import Task
from glue_core.scoring import TaskScore
from glue_core.scoring.cautions import FEW_ROWS, MOSTLY_UNREADABLE, NEARLY_CONSTANT
from glue_core.store import Entry
from glue_core.text import rounded


def is_collapsed(entry: Entry, task: Task, share: float = NEARLY_CONSTANT) -> bool:
    """Whether, in every seed, this share of the answers is one class, or all are one number."""
    seeds = [seed.on(task) for seed in entry.seeds_on(task)]
    if task.kind != "classification":
        return all(seed.score is None for seed in seeds)
    return all(np.sum(seed.confusion, axis=0).max() >= share * seed.n for seed in seeds)


def is_unreadable(entry: Entry, task: Task) -> bool:
    """Whether, in every seed, most answers name no label or number."""
    seeds = [seed.on(task) for seed in entry.seeds_on(task)]
    return all(seed.invalid > MOSTLY_UNREADABLE * seed.n for seed in seeds)


def is_placeholder(entry: Entry, task: Task) -> bool:
    """Whether a task that models cannot learn, as WNLI, was filled with one class on purpose.

    Without predictions, the sign of that is the majority class's very score.
    """
    if not task.adversarial or task.challenge:
        return False
    if entry.answered(task.key):
        return is_collapsed(entry, task, share=1)
    floor = task.split(entry.split).floor if task.has(entry.split) else {}
    scores = entry.scores.get(task.key, {})
    return bool(scores) and all(rounded(scores[key]) == rounded(floor.get(key)) for key in scores)


def is_at_chance(entry: Entry, task: Task) -> bool:
    """Whether no seed is two standard errors better than its own answers, shuffled."""
    seeds = [seed.on(task) for seed in entry.seeds_on(task)]
    return task.kind != "text" and all(s.n >= FEW_ROWS and _evidence(task, s) < 2 for s in seeds)


def _evidence(task: Task, scored: TaskScore) -> float:
    """Give the standard errors by which a score beats that of its answers, shuffled."""
    if task.kind == "regression":
        return (scored.score or 0) / 100 * math.sqrt(scored.n)
    counts = np.array(scored.confusion) / scored.n
    gold, predicted = counts.sum(axis=1), counts.sum(axis=0)[:-1]
    chance = float(gold @ predicted)
    # The variance of Cohen's kappa where the answers are independent of the labels.
    variance = chance + chance**2 - float((gold * predicted) @ (gold + predicted))
    return (float(counts.trace()) - chance) / math.sqrt(max(variance, 1e-12) / scored.n)
