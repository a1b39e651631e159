"""Ways to tell a model's errors from a label's: strong runs' votes, confidence and seeds."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from glue_core.analysis.diagnostics import category_scores, examples
from glue_core.analysis.diagnostics.features import Mask
from glue_core.analysis.guessing import is_at_chance
from glue_core.analysis.leaderboard.folding import WEAK
from glue_core.benchmark import Task
from glue_core.predictions import Floats
from glue_core.store import Entry

MOST_VOTERS = 10
NEAR_THE_BEST = 0.15  # of the range of a task's score
NEARLY_ALL = 0.9


@lru_cache(maxsize=32)
def strong_runs(runs: tuple[Entry, ...], task: Task, split: str) -> tuple[Entry, ...]:
    """List the runs whose errors say something about a label, best first; none if only one does.

    They score near the best. Baselines are left out, since they fail on the same easy examples.
    """
    same_split = [run for run in runs if task.diagnostic or run.split == split]
    able = [
        run
        for run in examples.informative(same_split, task)
        if run.facts["family"] != WEAK and (task.adversarial or not is_at_chance(run, task))
    ]
    able.sort(key=lambda run: -run.score(task))
    reach = NEAR_THE_BEST * (100 - category_scores.lowest(task))
    strong = [run for run in able[:MOST_VOTERS] if able[0].score(task) - run.score(task) <= reach]
    return tuple(strong) if len(strong) > 1 else ()


def runs_failing(voters: Sequence[Entry], task: Task) -> NDArray[np.intp]:
    """Count for each row the voters that get it wrong. A group has one vote."""
    return np.asarray(np.sum([examples.failing(voter, task) for voter in voters], axis=0))


def enough_votes(voters: Sequence[Entry]) -> int:
    """Give how many of the voters are nearly all of them."""
    return int(np.ceil(NEARLY_ALL * len(voters)))


def wrong_for_nearly_all(voters: Sequence[Entry], task: Task) -> Mask:
    """Mark the rows that nearly every voter gets wrong, whose labels may be in error."""
    return runs_failing(voters, task) >= enough_votes(voters)


def seed_disagreement(entry: Entry, task: Task) -> Floats:
    """Give for each row the share of pairs of seeds that differ; for numbers, their mean gap."""
    rows, is_number = task.split(entry.split).rows, task.kind == "regression"
    seeds = [
        examples.spread_out(p, p.values, rows, "" if task.kind == "text" else np.nan)
        for p in entry.predictions(task)
    ]
    answered = [~np.isnan(examples.errors(seed, task)) for seed in entry.seeds_on(task)]
    total, pairs = np.zeros(rows), np.zeros(rows)
    for i, j in zip(*np.triu_indices(len(seeds), 1), strict=True):
        gap = np.nan_to_num(np.abs(seeds[i] - seeds[j])) if is_number else seeds[i] != seeds[j]
        both = answered[i] & answered[j]
        total += gap * both
        pairs += both
    return total / np.maximum(pairs, 1)
