"""Two models on the same rows: the paired bootstrap, randomisation, and McNemar's test."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.corpus import Gold
from glue_core.scoring.correlation import correlations, filled, standardised
from glue_core.scoring.metrics import Floats, Tally, from_counts, tally
from glue_core.scoring.resample import CHUNK, bootstrap, generator, resampled


@dataclass(frozen=True, eq=False)
class Differences:
    """B minus A for each metric: as observed, on bootstrap draws, and with answers swapped."""

    observed: dict[str, Floats]
    drawn: dict[str, Floats]
    null: dict[str, Floats]


def differences(
    task: Task,
    gold: Gold,
    a: NDArray[Any],
    b: NDArray[Any],
    draws: int,
    seed: int,
    masks: NDArray[np.bool_] | None = None,
) -> Differences:
    """With `masks` (subsets by rows; not for regression), figures get a last axis of subsets."""
    if task.kind == "regression":
        return _of_correlations(task, gold, filled(a), filled(b), draws, seed)
    first, second = tally(task, gold, a, masks), tally(task, gold, b, masks)
    width = len(second.table)
    codes, cell = np.unique(first.cell * width + second.cell, return_inverse=True)
    joint = Tally(cell, np.stack([first.table[codes // width], second.table[codes % width]], 1))

    def gap(totals_a: Floats, totals_b: Floats) -> dict[str, Floats]:
        return _minus(from_counts(task, totals_b), from_counts(task, totals_a))

    total_a, total_b = joint.total
    drawn = resampled(task, joint, draws, seed)
    # Swapping a unit moves the difference of its counts from one model to the other.
    moves = (joint.table[:, 1] - joint.table[:, 0]).reshape(len(codes), -1)
    moving = moves.any(axis=1)
    random = np.random.Generator(generator(task, seed, stream=1))
    swapped = random.binomial(joint.sizes[moving], 0.5, (draws, int(moving.sum())))
    moved = (swapped @ moves[moving]).reshape(draws, *total_a.shape)
    return Differences(
        gap(total_a, total_b), gap(drawn[:, 0], drawn[:, 1]), gap(total_a + moved, total_b - moved)
    )


def randomisation_p(observed: float, null: Floats) -> float:
    """`(1 + #{|d*| >= |d|}) / (1 + draws)`. An undefined draw counts against the finding."""
    as_large = ~(np.abs(null) < abs(observed) - 1e-9)
    return (1 + int(as_large.sum())) / (1 + len(null))


def mcnemar_p(only_a: int, only_b: int) -> float:
    """The exact two-sided test on the rows that just one of the models gets right."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def _minus(b: dict[str, Floats], a: dict[str, Floats]) -> dict[str, Floats]:
    return {metric: b[metric] - a[metric] for metric in b}


def _of_correlations(
    task: Task, gold: Gold, a: Floats, b: Floats, draws: int, seed: int
) -> Differences:
    n = len(a)
    # A correlation ignores scale and swapping does not, so both models get the same scale.
    pooled = np.concatenate([standardised(a), standardised(b)])

    def swaps() -> Iterator[NDArray[np.intp]]:
        """Weights of 0 and 1 over the pooled answers: A's rows, then B's, for each chunk."""
        random = np.random.Generator(generator(task, seed, stream=1))
        step = max(1, CHUNK // (4 * n))
        for start in range(0, draws, step):
            swap = random.integers(0, 2, (min(step, draws - start), 1, n), dtype=np.bool_)
            yield np.block([[~swap, swap], [swap, ~swap]]).reshape(-1, 2 * n).astype(np.intp)

    null = correlations(np.tile(gold.labels, 2), pooled, swaps(), task.metrics)
    once = [np.ones((1, n), np.intp)]
    point_a, point_b = (correlations(gold.labels, x, once, task.metrics) for x in (a, b))
    return Differences(
        {metric: (point_b[metric] - point_a[metric]).reshape(()) for metric in task.metrics},
        _minus(bootstrap(task, gold, b, draws, seed), bootstrap(task, gold, a, draws, seed)),
        {metric: values[1::2] - values[::2] for metric, values in null.items()},
    )
