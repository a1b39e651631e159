"""Find slices with unusual errors on one half of the rows, and test them on the other."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from glue_core.analysis.diagnostics.features import MIN_ROWS, Features, Mask, Slice
from glue_core.predictions import Floats, Indices

MOST = 5  # slices from one search
WORTH_TESTING = 3.0  # standard errors, on the searched half
COMBINED = 0.85  # a combination must beat a single feature clearly
LARGEST_HARD = 0.75  # of the rows: room for the commoner of two labels
_STEPS = 20  # of the grid on which losses are summed exactly


@dataclass(frozen=True, eq=False)
class TestedSlice:
    """A slice, and what the held-out half says of it."""

    slice: Slice
    inside: Indices  # held-out rows in the slice
    outside: Indices  # the other held-out rows
    z: float  # above 0 where the loss is higher inside
    p: float


def search(
    described: Features,
    loss: Floats,
    clusters: Indices | None = None,
    *,
    signed: bool = False,
    high: bool = False,
) -> list[TestedSlice]:
    """Find the slices with an unusual loss, and test each on the held-out rows.

    `loss` is an error rate for each row, or a difference of two; NaN where there is none.
    With `signed`, a slice's loss must also lie on its side of zero: a model that merely leads
    by less than usual on some rows is not behind on them. With `high`, only a loss above the
    usual is sought.
    """
    searched = loss.compress(~described.held_out)
    held_out = np.flatnonzero(described.held_out & ~np.isnan(loss))
    if np.count_nonzero(~np.isnan(searched)) < 2 * MIN_ROWS:
        return []
    families = None if clusters is None else clusters[held_out]
    held_out_loss = loss[held_out]
    unexplained = held_out_loss.copy()
    tested: list[TestedSlice] = []
    for candidate, direction in _candidates(described, searched, signed, high):
        inside = described.mask(candidate)[held_out]
        if inside.all() or not inside.any():
            continue
        tests = [_test(held_out_loss, inside, families)]
        if tested:  # it must also stand out beside the slices that were found before it
            tests.append(_test(unexplained, inside, families))
        if signed:
            tests.append(_against_zero(held_out_loss, inside, families))
        p = max(p if z * direction > 0 else 1.0 for z, p in tests)
        z = direction * min(abs(z) for z, _ in tests)
        tested.append(TestedSlice(candidate, held_out[inside], held_out[~inside], z, p))
        _centre(unexplained, inside, ~inside)
    return tested


def _candidates(
    described: Features, loss: Floats, signed: bool, high: bool
) -> Iterator[tuple[Slice, float]]:
    """Yield the strongest slice and its sign, then the strongest in what is left, and so on."""
    members, answered = described.members, ~np.isnan(loss)
    n = int(answered.sum())
    sizes = np.diff(members.indptr) if answered.all() else members @ answered.astype(float)
    # A larger slice would be found as its opposite too, unless only a high loss is sought.
    usable = (sizes >= MIN_ROWS / 2) & (sizes <= n * (LARGEST_HARD if high else 0.5))
    discount = np.where(described.combined, COMBINED, 1.0)
    scale = usable * discount / np.sqrt(np.maximum(sizes * (1 - sizes / n), 1))
    residual = np.where(answered, loss - loss[answered].mean(), 0.0)
    excess = members @ residual
    direction = np.sign(excess)
    if signed:
        direction[direction != np.sign(members @ np.where(answered, loss, 0.0))] = 0
    if high:
        direction[direction < 0] = 0
    for _ in range(MOST if described.slices else 0):
        spread = math.sqrt(float(residual @ residual) / n)
        strength = excess * direction * scale / max(spread, 1e-6)
        best = int(strength.argmax())
        if strength[best] < WORTH_TESTING:
            return
        yield described.slices[best], float(direction[best])
        direction[best] = 0  # a later slice can make it stand out again
        member = described.mask(described.slices[best]).compress(~described.held_out)
        _centre(residual, answered & member, answered & ~member)
        excess = members @ residual


def _centre(values: Floats, *groups: Mask) -> None:
    """Subtract from each group of values its own mean, in place."""
    for group in groups:
        rows = np.flatnonzero(group)
        values[rows] -= values[rows].mean()


def _against_zero(loss: Floats, member: Mask, families: Indices | None) -> tuple[float, float]:
    """The sign-flip test of a difference between models, in its normal form."""
    sums = loss[member] if families is None else np.bincount(families[member], loss[member])
    z = float(sums.sum()) / max(math.sqrt(float(sums @ sums)), 1e-9)
    return z, math.erfc(abs(z) / math.sqrt(2))


def _test(loss: Floats, member: Mask, families: Indices | None) -> tuple[float, float]:
    """Give z and p for a slice's total loss, against that of as many rows picked at random."""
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
    grid //= max(int(np.gcd.reduce(np.flatnonzero(np.bincount(grid)))), 1)  # errors need 2 steps
    m = int(member.sum())
    size = 2 ** (m * int(grid.max()) + 1).bit_length()  # the FFT is fastest on a power of two
    sums = np.fft.irfft(np.fft.rfft(np.bincount(grid) / len(grid), size) ** m, size)
    return max(0.0, float(sums[grid[member].sum() :].sum()))
