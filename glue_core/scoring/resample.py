"""The bootstrap, on counts where it can be, and intervals from its draws."""

import math
import zlib
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.corpus import Gold
from glue_core.scoring.correlation import correlations, filled
from glue_core.scoring.metrics import Floats, Tally, from_counts, tally
from glue_core.scoring.scorecard import Interval

DRAWS = 2000
SEED = 0
CHUNK = 2**16  # weights held at a time: few enough to stay in the processor's cache
Z = 1.959963984540054


def generator(task: Task, seed: int, stream: int = 0) -> np.random.PCG64:
    """Each task has its own random numbers, whichever other tasks are scored beside it."""
    return np.random.PCG64([seed, zlib.crc32(task.key.encode()), stream])


def weights(task: Task, units: int, draws: int, seed: int) -> Iterator[NDArray[np.intp]]:
    """How often each unit occurs in each draw, in chunks of draws.

    Stored runs are compared on these, so they must never change. They come from PCG64's raw
    output, which NumPy keeps stable between versions; its distributions carry no such promise.
    """
    bits = generator(task, seed)
    step = max(1, CHUNK // units)
    offsets = np.arange(step)[:, None] * units
    for start in range(0, draws, step):
        count = min(step, draws - start)
        raw = bits.random_raw((count, (units + 1) // 2)).astype("<u8", copy=False)
        picks = raw.view("<u4")[:, :units].astype(np.int64)
        picks *= units
        picks >>= 32
        picks += offsets[:count]
        yield np.bincount(picks.ravel(), minlength=count * units).reshape(count, units)


def resampled(task: Task, counted: Tally, draws: int, seed: int, *, shared: bool = False) -> Floats:
    """The summed counts of each draw.

    Where units fall into few cells, a draw is one multinomial over the cells, whatever the
    number of rows. `shared` draws weigh each unit, so that every run meets the same samples.
    """
    units, cells = len(counted.cell), len(counted.table)
    table = counted.table.reshape(cells, -1)
    if shared or cells >= units:
        rows = table[counted.cell]
        totals = np.concatenate([chunk @ rows for chunk in weights(task, units, draws, seed)])
    else:
        sizes = counted.sizes
        random = np.random.Generator(generator(task, seed))
        totals = random.multinomial(units, sizes[sizes > 0] / units, draws) @ table[sizes > 0]
    return totals.reshape(draws, *counted.table.shape[1:])


def measure(task: Task, gold: Gold, values: NDArray[Any]) -> dict[str, float]:
    """A task's metrics. Undefined is NaN."""
    if task.kind == "regression":
        once = [np.ones((1, len(values)), np.intp)]
        figures = correlations(gold.labels, filled(values), once, task.metrics)
    else:
        figures = from_counts(task, tally(task, gold, values).total)
    return {metric: float(value.item()) for metric, value in figures.items()}


def bootstrap(
    task: Task, gold: Gold, values: NDArray[Any], draws: int, seed: int, *, shared: bool = False
) -> dict[str, Floats]:
    """A task's metrics on each draw."""
    if task.kind == "regression":
        chunks = weights(task, len(values), draws, seed)
        return correlations(gold.labels, filled(values), chunks, task.metrics)
    return from_counts(task, resampled(task, tally(task, gold, values), draws, seed, shared=shared))


def percentiles(draws: Floats) -> Interval | None:
    """The central 95% of the draws that are defined, if most are."""
    defined = np.sort(draws[~np.isnan(draws)])
    if len(defined) < max(1, len(draws) / 2):
        return None
    places = np.array([0.025, 0.975]) * (len(defined) - 1)
    low, high = np.interp(places, np.arange(len(defined)), defined)
    return float(low), float(high)


def wilson(share: float, n: float) -> Interval:
    """Wilson's score interval for a proportion, as percentages."""
    centre = share + Z * Z / (2 * n)
    half = Z * math.sqrt(share * (1 - share) / n + Z * Z / (4 * n * n))
    scale = 100 / (1 + Z * Z / n)
    return max(0.0, (centre - half) * scale), min(100.0, (centre + half) * scale)


def accuracy_interval(accuracy: float, rows: int, units: int, draws: Floats) -> Interval | None:
    """The bootstrap's, but Wilson's on few rows or near 0 or 100, where the bootstrap collapses."""
    share = accuracy / 100
    if rows < 100 or rows * min(share, 1 - share) < 10:
        return wilson(share, units)
    return percentiles(draws)


def defined(value: float | Floats) -> float | None:
    return None if math.isnan(value) else float(value)
