"""The bootstrap, on counts where it can be, and intervals from its draws."""

import math
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.errors import InputError
from glue_core.metrics.correlation import filled
from glue_core.predictions import Floats, Indices
from glue_core.scoring.prior import prior_for
from glue_core.scoring.scorecard import Interval
from glue_core.scoring.tally import ByMetric, Cells, Tally, merged

DRAWS = 2000
SEED = 0
CHUNK = 2**16  # weights held at a time: few enough to stay in the processor's cache
Z = 1.959963984540054
REMEMBERED = 200 * 2**20  # all of GLUE's dev tasks take 140 MB

# glibc gives freed memory back to the system once there is twice as much as the largest block freed
# so far (mallopt(3), M_MMAP_THRESHOLD), and each chunk of draws would then fault its pages in anew.
# Freeing one large, untouched block raises that mark, which makes resampling up to twice as fast.
np.empty(8 * 2**20, np.uint8)

Tell = Callable[[int, int], None]  # gets the draws done, and the draws in all

_remembered: ContextVar[dict[object, NDArray[np.uint8]] | None] = ContextVar("draws", default=None)


def check_draws(draws: int, seed: int) -> None:
    """Refuse too few resamples, or a bad seed."""
    if not all(isinstance(n, Integral) for n in (draws, seed)) or draws < 100 or seed < 0:
        raise InputError("The resamples must be a whole number from 100, and the seed one from 0.")


def generator(task: Task, seed: int, stream: int = 0) -> np.random.PCG64:
    """Each task has its own random numbers, whichever other tasks are scored beside it."""
    return np.random.PCG64([seed, zlib.crc32(task.key.encode()), stream])


@contextmanager
def remembering_draws() -> Iterator[None]:
    """For scoring many runs: a task's shared draws are made once, and held until the end."""
    token = _remembered.set({})
    try:
        yield
    finally:
        _remembered.reset(token)


def is_remembering() -> bool:
    """Say whether draws are being kept for the next run."""
    return _remembered.get() is not None


def weights(
    task: Task, cells: Cells, draws: int, seed: int, batch: int = DRAWS
) -> Iterator[NDArray[Any]]:
    """How often each cell occurs in each draw, `batch` draws at a time."""
    known, families = _remembered.get(), int(cells.sizes.sum())
    key = (task.key, families, draws, seed)
    if known is not None and key not in known:
        room = REMEMBERED - sum(counts.size for counts in known.values())
        if families * draws <= room:
            known[key] = _by_family(task, families, draws, seed)
    if known is None or key not in known:
        yield from _drawn(task, cells, draws, seed, batch)
        return
    counts, step = by_cell(known[key], cells), max(batch, 1)
    yield from (counts[:, start : start + step].T for start in range(0, draws, step))


def by_cell(counts: NDArray[np.uint8], cells: Cells) -> NDArray[Any]:
    """Families by draws, to cells by draws."""
    if cells.of_family is None:
        return counts
    order, starts = np.argsort(cells.of_family), cells.sizes.cumsum() - cells.sizes
    totals: Indices = counts[order[starts]].astype(np.intp)
    for cell in np.flatnonzero(cells.sizes > 1):
        others = order[starts[cell] + 1 : starts[cell] + cells.sizes[cell]]
        for start in range(0, len(others), 256):  # 256 bytes add up within 16 bits, which is fast
            totals[cell] += counts[others[start : start + 256]].sum(axis=0, dtype=np.uint16)
    return totals


def _by_family(task: Task, families: int, draws: int, seed: int) -> NDArray[np.uint8]:
    """Families by draws. No family is drawn 256 times: on average it is drawn once."""
    every = np.arange(families)
    cells = Cells(np.ones(families, np.intp), None, every, every)
    counts, step = np.empty((families, draws), np.uint8), 64
    for n, some in enumerate(_drawn(task, cells, draws, seed, step)):
        counts[:, n * step : (n + 1) * step] = some.astype(np.uint8).T
    return counts


def _drawn(task: Task, cells: Cells, draws: int, seed: int, batch: int) -> Iterator[Indices]:
    """Stored runs are compared on these, so they must never change. They come from PCG64's raw
    output, which NumPy keeps stable between versions; its distributions carry no such promise.
    """
    bits, families, width = generator(task, seed), int(cells.sizes.sum()), len(cells.sizes)

    def drawn(count: int) -> Indices:
        raw = bits.random_raw((count, (families + 1) // 2)).astype("<u8", copy=False)
        picks = raw.view("<u4")[:, :families].astype(np.int64)
        picks *= families
        picks >>= 32
        if cells.of_family is not None:
            picks = cells.of_family.take(picks, mode="clip")  # all are in range: no need to check
        if count > 1:
            picks += np.arange(count)[:, None] * width
        return np.bincount(picks.ravel(), minlength=count * width).reshape(count, width)

    for count in batches(draws, batch):
        parts = [drawn(some) for some in batches(count, CHUNK // families)]
        yield np.concatenate(parts) if len(parts) > 1 else parts[0]


def multinomial(task: Task, cells: Cells, draws: int, seed: int, batch: int) -> Iterator[Indices]:
    """As `weights`, at a cost that does not grow with the number of examples; but not shared."""
    random, families = np.random.RandomState(generator(task, seed)), int(cells.sizes.sum())
    return (random.multinomial(families, cells.sizes / families, n) for n in batches(draws, batch))


def batches(total: int, size: int) -> list[int]:
    """Split a total into batches of at most `size`."""
    return [min(max(size, 1), total - start) for start in range(0, total, max(size, 1))]


def batch_for(counted: Tally) -> int:
    """How many draws to score at a time: this bounds the memory, whatever the task's size."""
    if counted.table is None:
        return CHUNK // len(counted.cells.sizes)
    return max(8, 16 * CHUNK // int(max(counted.table.shape)))


def joined(parts: Iterable[ByMetric]) -> ByMetric:
    """Join the scores of several batches of draws."""
    every = list(parts)
    return {key: np.concatenate([part[key] for part in every]) for key in every[0]}


def bootstrap(
    counted: Tally, draws: int, seed: int, *, shared: bool = True, tell: Tell | None = None
) -> ByMetric:
    """Score each draw (rows) on each subset. On `shared` draws, all runs meet one sample.

    Each draw has the made-up examples of the prior. An undefined score stays so on every draw.
    """
    source = weights if shared else multinomial
    prior = prior_for(counted, draws, generator(counted.task, seed, stream=3))
    parts, done = [], 0
    for some in source(counted.task, counted.cells, draws, seed, batch_for(counted)):
        if tell:
            tell(done, draws)
        parts.append(prior.scores(some, slice(done, done + len(some))))
        done += len(some)
    drawn = joined(parts)
    for metric, observed in counted.observed().items():
        drawn[metric][:, np.isnan(observed)] = np.nan
    return drawn


def measure(task: Task, gold: Gold, values: NDArray[Any]) -> dict[str, float]:
    """A task's metrics. Undefined is NaN."""
    values = filled(values)
    observed = Tally(task, gold, values, merged(task, gold, values)).observed()
    return {metric: float(value[0]) for metric, value in observed.items()}


def mean_of(scores: ByMetric, metrics: Sequence[str]) -> Floats:
    """Average some metrics in each draw."""
    return np.asarray(sum(scores[metric] for metric in metrics) / len(metrics))


def percentiles(draws: Floats) -> Interval | None:
    """The central 95% of the draws that are defined, if most are."""
    ascending = np.sort(draws)  # NaN comes last
    count = len(draws) - int(np.count_nonzero(np.isnan(draws)))
    if count < max(1, len(draws) / 2):
        return None
    # Each end is found from its own side, so that negated draws give exactly the negated ends.
    place, share = divmod(0.025 * (count - 1), 1)
    outer, inner = int(place), min(int(place) + 1, count - 1)
    low, above_low = ascending.item(outer), ascending.item(inner)
    high, below_high = ascending.item(count - 1 - outer), ascending.item(count - 1 - inner)
    return low + share * (above_low - low), high + share * (below_high - high)


def interval_around(score: float, draws: Floats) -> Interval | None:
    """Give a score's 95% interval: the central draws, stretched to hold the score itself.

    The prior keeps every draw of a perfect score a little below it.
    """
    central = percentiles(draws)
    if central is None or math.isnan(score):
        return None
    return min(central[0], float(score)), max(central[1], float(score))


def wilson(share: float, n: float) -> Interval:
    """Wilson's score interval for a proportion, as percentages."""
    centre = share + Z * Z / (2 * n)
    half = Z * math.sqrt(share * (1 - share) / n + Z * Z / (4 * n * n))
    scale = 100 / (1 + Z * Z / n)
    return max(0.0, (centre - half) * scale), min(100.0, (centre + half) * scale)


def defined(value: float | Floats) -> float | None:
    """Turn NaN into None."""
    return None if math.isnan(value) else float(value)
