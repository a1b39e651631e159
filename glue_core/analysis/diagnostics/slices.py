"""Find slices with unusual errors on one half of the rows, and test them on the other."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from glue_core.analysis.diagnostics.features import MIN_ROWS, Features, Mask, Slice
from glue_core.predictions import Floats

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


def second_half(rows: int, clusters: NDArray[np.intp] | None) -> Mask:
    """The rows that a search does not see. They are the same for every model."""
    units = np.arange(rows) if clusters is None else clusters
    return np.asarray(np.random.default_rng(0).permutation(units.max() + 1)[units] % 2 == 1)


def search(
    described: Features,
    loss: Floats,
    clusters: NDArray[np.intp] | None = None,
    *,
    signed: bool = False,
) -> list[Found]:
    """`loss` is an error rate for each row, or a difference of two; NaN where there is none.

    With `signed`, a slice's loss must also lie on its side of zero: a model that merely leads
    by less than usual on some rows is not behind on them.
    """
    half = second_half(len(loss), clusters)
    searched, held_out = ~np.isnan(loss) & ~half, ~np.isnan(loss) & half
    if searched.sum() < 2 * MIN_ROWS:
        return []
    families = None if clusters is None else clusters[held_out]
    found, unexplained = [], loss[held_out].copy()
    for index, member, direction in _candidates(described, loss, searched, signed):
        inside = member[held_out]
        if inside.all() or not inside.any():
            continue
        # It must stand out by itself, and also beside the slices that were found before it.
        tests = [_test(values, inside, families) for values in (loss[held_out], unexplained)]
        if signed:
            tests.append(_against_zero(loss[held_out], inside, families))
        p = max(p if z * direction > 0 else 1.0 for z, p in tests)
        z = direction * min(abs(z) for z, _ in tests)
        found.append(Found(described.slices[index], member & held_out, ~member & held_out, z, p))
        for side in (inside, ~inside):
            unexplained[side] -= unexplained[side].mean()
    return found


def _candidates(
    described: Features, loss: Floats, rows: Mask, signed: bool
) -> Iterator[tuple[int, Mask, float]]:
    """The strongest slice, then the strongest in what it leaves unexplained, and so on."""
    n = int(rows.sum())
    sizes = described.members @ rows.astype(float)
    usable = (sizes >= MIN_ROWS / 2) & (sizes <= n / 2)
    plain = np.array([COMBINED if len(s.features) > 1 else 1.0 for s in described.slices])
    scale = usable * plain / np.sqrt(np.maximum(sizes * (1 - sizes / n), 1))
    residual = np.where(rows, loss - loss[rows].mean(), 0.0)
    side_of = np.sign(described.members @ residual)
    if signed:
        side_of *= side_of == np.sign(described.members @ np.where(rows, loss, 0.0))
    for _ in range(MOST if len(sizes) else 0):
        spread = math.sqrt(float(residual @ residual) / n)
        strength = (described.members @ residual) * side_of * scale / max(spread, 1e-6)
        best = int(strength.argmax())
        if strength[best] < WORTH_TESTING:
            return
        member = described.members[[best]].toarray()[0] > 0
        yield best, member, float(side_of[best])
        for side in (rows & member, rows & ~member):
            residual[side] -= residual[side].mean()


def _against_zero(
    loss: Floats, member: Mask, families: NDArray[np.intp] | None
) -> tuple[float, float]:
    """The sign-flip test of a difference between models, in its normal form."""
    sums = loss[member] if families is None else np.bincount(families[member], loss[member])
    z = float(sums.sum()) / max(math.sqrt(float(sums @ sums)), 1e-9)
    return z, math.erfc(abs(z) / math.sqrt(2))


def _test(loss: Floats, member: Mask, families: NDArray[np.intp] | None) -> tuple[float, float]:
    """Whether the slice's total loss could be that of as many rows picked at random."""
    n, m = len(loss), int(member.sum())
    centred = loss - loss.mean()
    excess = float(centred[member].sum())
    error = math.sqrt(m * (1 - m / n) * float(centred @ centred) / max(n - 1, 1))
    if families is not None:  # rows of one family err together
        by_family = np.bincount(families, centred * (member - m / n))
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
