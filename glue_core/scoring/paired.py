"""Two models on the same rows: the paired bootstrap, randomisation, and McNemar's test."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.metrics.correlation import filled, standardised
from glue_core.predictions import Floats
from glue_core.scoring.resample import (
    CHUNK,
    batch_for,
    batches,
    generator,
    joined,
    mean_of,
    multinomial,
    weights,
)
from glue_core.scoring.tally import ByMetric, Tally, families, merged, summed


@dataclass(frozen=True, eq=False)
class Differences:
    """B minus A for each metric, as a column: on bootstrap draws, and with answers swapped."""

    drawn: ByMetric
    null: ByMetric


def differences(
    task: Task, gold: Gold, a: NDArray[Any], b: NDArray[Any], draws: int, seed: int
) -> Differences:
    """Resample and randomise the gap on a whole task."""
    a, b = filled(a), filled(b)
    # The order of the cells decides the draws. With the two models always in one order, swapping
    # A and B changes only signs.
    first_unlike = np.argmax(a != b)
    if a[first_unlike] > b[first_unlike]:
        back = differences(task, gold, b, a, draws, seed)
        return Differences(_negated(back.drawn), _negated(back.null))
    cells = merged(task, gold, a, b)
    first, second = (Tally(task, gold, values, cells) for values in (a, b))
    source = multinomial if task.labels and cells.sizes.max() > 1 else weights
    samples = source(task, cells, draws, seed, batch_for(first))
    if task.kind == "regression":
        swapped = _swapped_numbers(task, gold, a, b, draws, seed)
    else:
        swapped = _swapped_counts(first, second, draws, seed)
    drawn = joined(_minus(second.under(some), first.under(some)) for some in samples)
    return Differences(drawn, joined(swapped))


def null_by_category(
    task: Task, gold: Gold, a: NDArray[Any], b: NDArray[Any], draws: int, seed: int
) -> dict[str, Floats]:
    """Give each category's gap with the answers swapped at random. It is not for regression."""
    subsets = [subset.rows for subset in gold.categories.values()]
    first, second = (Tally(task, gold, values, families(gold), subsets) for values in (a, b))
    null = mean_of(joined(_swapped_counts(first, second, draws, seed)), task.metrics)
    return dict(zip(gold.categories, null.T[1:], strict=True))


def randomisation_p(observed: float, null: Floats) -> float:
    """`(1 + #{|d*| >= |d|}) / (1 + draws)`. An undefined draw counts against the finding."""
    as_large = ~(np.abs(null) < abs(observed) - 1e-9)
    return (1 + int(as_large.sum())) / (1 + len(null))


def mcnemar_p(only_a: int, only_b: int) -> float:
    """The exact two-sided test on the rows that just one of the models gets right."""
    from scipy.special import bdtr

    return min(1.0, 2 * float(bdtr(min(only_a, only_b), only_a + only_b, 0.5)))


def _minus(b: ByMetric, a: ByMetric) -> ByMetric:
    return {metric: b[metric] - a[metric] for metric in b}


def _negated(values: ByMetric) -> ByMetric:
    return {metric: 0 - value for metric, value in values.items()}


def _swapped_counts(a: Tally, b: Tally, draws: int, seed: int) -> Iterator[ByMetric]:
    """Swapping a family moves the difference of its counts from one model to the other."""
    random = np.random.Generator(generator(a.task, seed, stream=1))
    sizes, moves = a.cells.sizes, b.table - a.table
    moving = np.flatnonzero(abs(moves).sum(axis=1))
    total_a = summed(sizes[None], a.table)
    total_b = summed(sizes[None], b.table)
    moves = moves[moving]
    for count in batches(draws, batch_for(a)):
        moved = summed(random.binomial(sizes[moving], 0.5, (count, len(moving))), moves)
        yield _minus(b.scores(total_b - moved), a.scores(total_a + moved))


def _swapped_numbers(
    task: Task, gold: Gold, a: Floats, b: Floats, draws: int, seed: int
) -> Iterator[ByMetric]:
    """Weights of 0 and 1 over both models' answers say whose each model gets."""
    random = np.random.Generator(generator(task, seed, stream=1))
    twice = Gold(np.tile(gold.labels, 2))
    # A correlation ignores scale and swapping does not, so both models get the same scale.
    both = Tally(task, twice, np.concatenate([standardised(a), standardised(b)]), families(twice))
    for count in batches(draws, CHUNK // (4 * len(a))):
        swap = random.integers(0, 2, (count, len(a)), dtype=np.bool_).astype(np.intp)
        yield _minus(*(both.under(np.hstack([own, 1 - own])) for own in (swap, 1 - swap)))
