"""Intervals and tests from shared draws and seeds, and corrections for many tests."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from glue_core.analysis.average import Average
from glue_core.predictions import Floats
from glue_core.scoring import Interval
from glue_core.scoring.resample import percentiles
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

    @property
    def mean(self) -> float:
        return fmean(self.seeds)

    @property
    def spread(self) -> float | None:
        return float(np.std(self.seeds, ddof=1)) if len(self.seeds) > 1 else None

    @property
    def seed_variance(self) -> float:
        """That of the mean over seeds."""
        return (self.spread or 0.0) ** 2 / len(self.seeds)


@dataclass(frozen=True)
class Estimate:
    difference: float
    interval: Interval | None = None
    p: float | None = None
    error: float | None = None  # the standard error
    test: str = ""


def sample(entry: Entry, average: Average) -> Sample:
    """An entry's weighted mean over an average's parts."""
    total = sum(part.weight for part in average.parts)
    seeds = tuple(
        sum(average.value(seed, part)[0] * part.weight for part in average.parts) / total
        for seed in entry.seeds
    )
    weights = {
        f"{task}/{metric}": part.weight / total / len(part.metrics)
        for part in average.parts
        for task, metric in part.metrics
    }
    lowest = sum(part.lowest * part.weight for part in average.parts) / total
    return Sample(seeds, entry.draws(weights), lowest)


def interval_of(one: Sample) -> Interval | None:
    if one.draws is None:
        return None
    interval = gap(Sample((0.0,), np.zeros(len(one.draws))), one, tested=False).interval
    return interval and (max(interval[0], one.lowest), min(interval[1], 100.0))


def gap(
    a: Sample,
    b: Sample,
    *,
    tested: bool = True,
    families: float = math.inf,
    least_variance: float = 0.0,
) -> Estimate:
    """B minus A. With seeds, their variance is added to the paired variance over examples.

    `families` is the number of families behind the draws, if it is small, and
    `least_variance` a floor under their variance.
    """
    difference = b.mean - a.mean
    seeded = [side for side in (a, b) if len(side.seeds) > 1]
    if a.draws is not None and b.draws is not None:
        drawn = b.draws - a.draws
        interval = percentiles(drawn)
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
    unsure = sum(side.seed_variance**2 / (len(side.seeds) - 1) for side in seeded)
    unsure += examples**2 / max(families - 1, 1)
    freedom = variance**2 / unsure if unsure else math.inf
    error = math.sqrt(variance)
    test = BOOTSTRAP if not seeded else SEEDS_AND_EXAMPLES if interval else SEEDS_ALONE
    if error < 1e-9:  # no variation: equal scores are equal, and others cannot be tested
        same = abs(difference) < 1e-9
        return Estimate(difference, interval, 1.0 if same else None, None, test if same else "")
    if seeded:
        half = float(stdtrit(freedom, 1 - ALPHA / 2)) * error
        widest = 100.0 - min(a.lowest, b.lowest)
        interval = (max(difference - half, -widest), min(difference + half, widest))
    p = 2 * float(stdtr(freedom, -abs(difference) / error))
    return Estimate(difference, interval, p, error, test)


def holm(ps: Sequence[float | None]) -> list[float | None]:
    """Holm's step-down adjustment, over the tests that were made."""
    order = sorted((p, i) for i, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    highest = 0.0
    for place, (p, i) in enumerate(order):
        adjusted[i] = highest = max(highest, min(1.0, p * (len(order) - place)))
    return adjusted


def benjamini_hochberg(ps: Sequence[float | None]) -> list[float | None]:
    """As `scipy.stats.false_discovery_control`, whose import would hold up a page for a second."""
    order = sorted((p, i) for i, p in enumerate(ps) if p is not None)
    adjusted: list[float | None] = [None] * len(ps)
    lowest = 1.0
    for place, (p, i) in reversed(list(enumerate(order, start=1))):
        adjusted[i] = lowest = min(lowest, p * len(order) / place)
    return adjusted


def significant(p: float | None) -> bool:
    return p is not None and p < ALPHA
