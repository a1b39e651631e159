"""Two models on the same rows: the paired bootstrap, randomisation, and McNemar's test."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.metrics import METRICS
from glue_core.metrics.correlation import Points, filled, spearman, standardised
from glue_core.predictions import Floats, Indices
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
from glue_core.scoring.tally import ByMetric, Tally, correlations, families, merged, summed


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
    for count in batches(draws, batch_for(a) // 4):  # each draw is scored for both models
        shape = (count, len(moving))
        swaps: NDArray[Any]
        if sizes.max() == 1:  # the same coin flips as the binomial's, several times faster
            swaps = (random.random(shape) > 0.5).view(np.uint8)
        else:
            swaps = random.binomial(sizes[moving], 0.5, shape)
        moved = summed(swaps, moves)
        yield _minus(b.scores(total_b - moved), a.scores(total_a + moved))


def _swapped_numbers(
    task: Task, gold: Gold, a: Floats, b: Floats, draws: int, seed: int
) -> Iterator[ByMetric]:
    """Weights of 0 and 1 over both models' answers say whose each model gets."""
    random = np.random.Generator(generator(task, seed, stream=1))
    # A correlation ignores scale and swapping does not, so both models get the same scale.
    answers = np.concatenate([standardised(a), standardised(b)])
    points = Points(np.tile(gold.labels, 2), answers, np.arange(len(answers)))
    spearman_gap = _swapped_spearman(gold.labels, answers)
    ranked = [key for key in task.metrics if METRICS[key].functions["regression"] is spearman]
    others = [key for key in task.metrics if key not in ranked]
    for count in batches(draws, CHUNK // (4 * len(a))):
        swap = random.integers(0, 2, (count, len(a)), dtype=np.bool_)
        of_b = np.hstack([swap, ~swap]).view(np.uint8)
        gaps = _minus(*(correlations([points], held, others) for held in (of_b, 1 - of_b)))
        yield gaps | {key: spearman_gap(of_b) for key in ranked}


def _swapped_spearman(labels: Floats, answers: Floats) -> Callable[[NDArray[np.uint8]], Floats]:
    """Make a function from the answers that B gets in each draw to the gap in Spearman's rho.

    It ranks once where the metric would rank four times: a swap leaves the labels' ranks as they
    are, and the answers below a given one that are not B's are A's.
    """
    n, order = len(labels), np.argsort(answers)
    below, up_to = _tie_bounds(answers[order])
    # Ranks are doubled and centred, which makes average ranks whole numbers with a mean of 0.
    label_ranks = np.add(*_tie_bounds(labels), dtype=float) - n
    label_spread, label_ranks = label_ranks @ label_ranks, label_ranks[order % n]
    rank_sums = below + up_to - 2.0 * n  # of an answer's rank among A's and its rank among B's

    def correlation(held: NDArray[np.uint8], ranks: Floats) -> Floats:
        ranks = ranks * held
        with np.errstate(invalid="ignore"):  # constant labels or answers give 0 / 0
            return np.asarray(ranks @ label_ranks / np.sqrt(np.vecdot(ranks, ranks) * label_spread))

    def gap(of_b: NDArray[np.uint8]) -> Floats:
        held = of_b.take(order, axis=1, mode="clip")
        running = np.zeros((len(held), 2 * n + 1), np.intp)
        held.cumsum(axis=1, out=running[:, 1:])
        ranks = running.take(below, axis=1, mode="clip") + running.take(up_to, axis=1, mode="clip")
        of_b_ranks = ranks - float(n)
        rho_b, rho_a = correlation(held, of_b_ranks), correlation(1 - held, rank_sums - of_b_ranks)
        return (100 * rho_b - 100 * rho_a)[:, None]

    return gap


def _tie_bounds(values: Floats) -> tuple[Indices, Indices]:
    """Count for each value the values below it, and those up to and including it."""
    ascending = np.sort(values)
    return ascending.searchsorted(values, "left"), ascending.searchsorted(values, "right")
