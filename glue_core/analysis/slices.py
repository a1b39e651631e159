"""Find slices with unusual errors on one half of the rows, and test them on the other."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glue_core.analysis.features import MIN_ROWS, Features, Mask, Slice
from glue_core.scoring.metrics import Floats

MOST = 5  # slices from one search
WORTH_TESTING = 3.0  # standard errors, on the searched half
COMBINED = 0.85  # a combination must beat a single feature clearly
_STEPS = 20  # of the grid on which losses are summed exactly


@dataclass(frozen=True, eq=False)
class Found:
    """A slice, and what the held-out half says of it."""

    slice: Slice
    inside: Mask  # held-out rows in the slice
    outside: Mask  # the other held-out rows
    z: float  # above 0 where the loss is higher inside
    p: float


def search(
    described: Features, loss: Floats, clusters: NDArray[np.intp] | None = None, seed: int = 0
) -> list[Found]:
    """`loss` is an error rate for each row, or a difference of two; NaN where there is none."""
    units = np.arange(len(loss)) if clusters is None else clusters
    half = np.random.default_rng(seed).permutation(units.max() + 1)[units] % 2 == 0
    known = ~np.isnan(loss)
    searched, held_out = known & half, known & ~half
    if searched.sum() < 2 * MIN_ROWS:
        return []
    found = []
    for index, direction in _candidates(described, loss, searched):
        member = described.members[[index]].toarray()[0] > 0
        inside, outside = member & held_out, ~member & held_out
        if inside.any() and outside.any():
            z, p = _test(loss[held_out], member[held_out], units[held_out], clusters is not None)
            found.append(
                Found(described.slices[index], inside, outside, z, p if z * direction > 0 else 1.0)
            )
    return found


def _candidates(described: Features, loss: Floats, rows: Mask) -> Iterator[tuple[int, float]]:
    """The strongest slice, then the strongest in what it leaves unexplained, and so on."""
    n = int(rows.sum())
    sizes = described.members @ rows.astype(float)
    usable = (sizes >= MIN_ROWS / 2) & (sizes <= n / 2)
    plain = np.array([COMBINED if len(s.features) > 1 else 1.0 for s in described.slices])
    scale = usable * plain / np.sqrt(np.maximum(sizes * (1 - sizes / n), 1))
    residual = np.where(rows, loss - loss[rows].mean(), 0.0)
    for _ in range(MOST if len(sizes) else 0):
        spread = math.sqrt(float(residual @ residual) / n)
        strength = (described.members @ residual) * scale / max(spread, 1e-6)
        best = int(np.abs(strength).argmax())
        if abs(strength[best]) < WORTH_TESTING:
            return
        yield best, float(np.sign(strength[best]))
        member = described.members[[best]].toarray()[0] > 0
        for side in (rows & member, rows & ~member):
            residual[side] -= residual[side].mean()


def _test(
    loss: Floats, member: Mask, units: NDArray[np.intp], clustered: bool
) -> tuple[float, float]:
    """Whether the slice's total loss could be that of as many rows picked at random."""
    n, m = len(loss), int(member.sum())
    centred = loss - loss.mean()
    excess = float(centred[member].sum())
    error = math.sqrt(m * (1 - m / n) * float(centred @ centred) / max(n - 1, 1))
    if clustered:  # rows of one family err together
        by_family = np.bincount(units, centred * (member - m / n))
        error = max(error, math.sqrt(float(by_family @ by_family)))
    if error < 1e-9:
        return 0.0, 1.0
    z = excess / error
    p = math.erfc(abs(z) / math.sqrt(2))
    if m < 200:  # rare errors in a small slice are too skewed for the normal curve
        p = max(p, min(1.0, 2 * _tail(loss if z > 0 else -loss, member)))
    return z, p


def _tail(loss: Floats, member: Mask) -> float:
    """The chance of a total this high, from the exact distribution of a sum of random rows."""
    grid = np.rint((loss - loss.min()) * _STEPS).astype(int)
    m = int(member.sum())
    size = m * int(grid.max()) + 2
    sums = np.fft.irfft(np.fft.rfft(np.bincount(grid) / len(grid), size) ** m, size)
    return max(0.0, float(sums[grid[member].sum() :].sum()))
