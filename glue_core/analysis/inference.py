"""Intervals and tests from shared draws and seeds, and corrections for many tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from glue_core.analysis.average import Average
from glue_core.predictions import Floats
from glue_core.scoring import Interval
from glue_core.scoring.resample import interval_around
from glue_core.store import Entry

ALPHA = 0.05
POWER = 2.8  # standard errors that a gap needs to be found 80% of the time (Card et al. 2020)

BOOTSTRAP = "paired bootstrap, normal approximation"
SEEDS_AND_EXAMPLES = "t test over seeds and examples"
SEEDS_ALONE = "Welch's test on seeds alone"


@dataclass(frozen=True, eq=False)
class Sample:
    """One score of an entry: its value for each seed, and the seeds' mean on each shared draw."""

    seeds: tuple[float, ...]
    draws: Floats | None
    lowest: float = -100  # that the score can be; the highest is 100
    # Where the seeds differ from task to task, no seed has the whole score. `seeds` is then the
    # mean alone, and this has each task's weighted scores, whose variances add up.
    terms: tuple[tuple[float, ...], ...] = ()

    @property
    def mean(self) -> float:
        """The score: the mean over seeds."""
        return fmean(self.seeds)

    @property
    def has_seeds(self) -> bool:
        """Whether any part of the score rests on several seeds."""
        return max(map(len, self.terms or (self.seeds,))) > 1

    @cached_property
    def _variances(self) -> list[tuple[float, int]]:
        """Each variance over seeds, with their number."""
        terms = (scores for scores in self.terms or (self.seeds,) if len(scores) > 1)
        return [(float(np.var(scores, ddof=1)), len(scores)) for scores in terms]

    @property
    def spread(self) -> float | None:
        """The standard deviation over seeds, if there are several."""
        if not self.has_seeds:
            return None
        return math.sqrt(sum(variance for variance, _ in self._variances))

    @property
    def seed_variance(self) -> float:
        """The variance of the mean over seeds."""
        return sum(variance / n for variance, n in self._variances)

    @property
    def seed_freedom(self) -> float:
        """The degrees of freedom of that variance, by Welch and Satterthwaite."""
        if not self.terms or not self.seed_variance:
            return max((n - 1 for _, n in self._variances), default=1)
        return self.seed_variance**2 / sum((v / n) ** 2 / (n - 1) for v, n in self._variances)

    def scaled(self, factor: float, offset: float) -> "Sample":
        """Multiply the score by a factor, and add an offset."""
        return Sample(
            tuple(seed * factor + offset for seed in self.seeds),
            None if self.draws is None else (self.draws * factor + offset).astype(np.float32),
            self.lowest * factor + offset,
            tuple(tuple(value * factor for value in term) for term in self.terms),
        )


@dataclass(frozen=True)
class Estimate:
    """A difference, with its interval and its test where those can be had."""

    difference: float
    interval: Interval | None = None
    p: float | None = None
    error: float | None = None  # the standard error
    test: str = ""


def sample(entry: Entry, average: Average) -> Sample:
    """Give an entry's weighted mean over an average's parts, by seed and by draw."""
    total = sum(part.weight for part in average.parts)
    weights, terms, lowest = {}, [], 0.0
    for part in average.parts:
        terms.append(tuple([value * part.weight / total for value in average.by_seed(entry, part)]))
        lowest += part.lowest * part.weight
        for task, metric in part.metrics:
            weights[f"{task}/{metric}"] = part.weight / total / len(part.metrics)
    draws = entry.draws(weights)
    if (listed := average.as_listed(entry)) is not None:
        return Sample((listed,), draws, lowest / total)
    if average.is_uneven(entry) or len(set(map(len, terms))) > 1:
        return Sample((sum(map(fmean, terms)),), draws, lowest / total, tuple(terms))
    return Sample(tuple(map(sum, zip(*terms, strict=True))), draws, lowest / total)


def interval_of(score: Sample) -> Interval | None:
    """Give a score's 95% interval over examples and seeds, within the range of its metric."""
    if score.draws is None:
        return None
    if score.has_seeds:
        interval = gap(Sample((0.0,), np.zeros(len(score.draws))), score).interval
    else:
        interval = interval_around(score.mean, score.draws)
    if interval is None:
        return None
    return max(interval[0], score.lowest), min(interval[1], 100.0)


def gap(
    a: Sample,
    b: Sample,
    *,
    tested: bool = True,
    families: float = math.inf,
    least_variance: float = 0.0,
) -> Estimate:
    """Estimate B minus A. The variance over seeds is added to the paired one over examples.

    `families` is the number of families behind the draws, if it is small, and
    `least_variance` a floor under their variance.
    """
    difference = b.mean - a.mean
    seeded = [side for side in (a, b) if side.has_seeds]
    if a.draws is not None and b.draws is not None:
        drawn = b.draws - a.draws
        interval = interval_around(difference, drawn)
        if interval is None or not (seeded or tested):
            return Estimate(difference, interval)
        examples = max(least_variance, float(drawn[~np.isnan(drawn)].var(ddof=1)))
    elif len(seeded) == 2:
        interval, examples = None, 0.0
    else:
        return Estimate(difference)
    if math.isnan(difference):
        return Estimate(difference)
    from scipy.special import stdtr, stdtrit

    variance = examples + sum(side.seed_variance for side in seeded)
    # Welch-Satterthwaite
    unsure = sum(side.seed_variance**2 / side.seed_freedom for side in seeded)
    unsure += examples**2 / max(families - 1, 1)
    freedom = variance**2 / unsure if unsure else math.inf
    error = math.sqrt(variance)
    test = BOOTSTRAP
    if seeded:
        test = SEEDS_AND_EXAMPLES if interval else SEEDS_ALONE
    if error < 1e-9:  # no variation: equal scores are equal, and others cannot be tested
        same = abs(difference) < 1e-9
        return Estimate(difference, interval, 1.0 if same else None, None, test if same else "")
    if seeded:
        half = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
        widest = 100.0 - min(a.lowest, b.lowest)
        # A t interval is symmetric, and on few examples the draws are not: it must hold theirs.
        low, high = interval or (difference, difference)
        low, high = min(low, difference - half), max(high, difference + half)
        interval = (max(low, -widest), min(high, widest))
    p = 2 * float(stdtr(freedom, -abs(difference) / error))
    return Estimate(difference, interval, p, error, test)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values by Holm's step-down method, over the tests that were made."""
    order = sorted((p, i) for i, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for place, (p, i) in enumerate(order):
        adjusted[i] = highest = max(highest, min(1.0, p * (len(order) - place)))
    return adjusted


def benjamini_hochberg(ps: Sequence[float | None]) -> list[float | None]:
    """Adjust p-values for the false discovery rate, over the tests that were made.

    This is `scipy.stats.false_discovery_control`, whose import would hold up a page for a second.
    """
    order = sorted((p, i) for i, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    lowest = 1.0
    for place, (p, i) in reversed(list(enumerate(order, start=1))):
        adjusted[i] = lowest = min(lowest, p * len(order) / place)
    return adjusted


def significant(p: float | None) -> bool:
    """Whether there is a p-value, and it is below the significance level."""
    return p is not None and p < ALPHA
