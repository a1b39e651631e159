"""How sure a ranking of runs is, from the draws that they share. It needs no corpus."""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.predictions import Floats

BLOCKS = 40


@dataclass(frozen=True)
class RankRange:
    """A run's place among the runs of a board; published entries have no draws."""

    best: int
    worst: int
    first: float  # the chance of being first, 0 to 1


def with_draws(rows: Sequence[Row]) -> list[Row]:
    """Keep the rows whose score is known on the shared draws."""
    return [row for row in rows if row.sample and row.sample.draws is not None]


@lru_cache(maxsize=8)
def rank_ranges(board: Board) -> dict[str, RankRange]:
    """Rank the runs within each draw, and give the central 95% of each one's ranks."""
    rows = with_draws(board.ranked)
    if not rows:
        return {}
    # A few draws at a time fit in the processor's cache, which matters with many runs.
    blocks = np.array_split(_scores(rows), BLOCKS, axis=1)
    ranks = np.hstack([_ranks(block.T.copy()).T for block in blocks])  # runs by draws
    leading, draws = ranks == 1, ranks.shape[1]
    first = np.einsum("ij,j->i", leading, 1 / leading.sum(axis=0)) / draws
    edge = int(draws * 0.025)
    best, worst = np.sort(ranks, axis=1)[:, [edge, -edge - 1]].T
    return {
        row.entry.name: RankRange(int(best[i]), int(worst[i]), float(first[i]))
        for i, row in enumerate(rows)
    }


def wins(rows: Sequence[Row]) -> pd.DataFrame:
    """Give for each two runs the share of draws in which `model` beats `other`; ties count half."""
    rows = with_draws(rows)
    scores = _scores(rows)
    records = [
        (a.entry.name, b.entry.name, float(np.mean((x > y) + (x == y) / 2)))
        for a, x in zip(rows, scores, strict=True)
        for b, y in zip(rows, scores, strict=True)
        if a is not b
    ]
    return pd.DataFrame(records, columns=["model", "other", "share"])


def _ranks(scores: Floats) -> NDArray[np.int32]:
    """Rank the scores of each row, the highest first. Equal scores share the better rank."""
    order = np.argsort(-scores, axis=1)
    descending = np.take_along_axis(scores, order, axis=1)
    places = np.arange(1, scores.shape[1] + 1, dtype=np.int32)
    starts = np.where(np.diff(descending, axis=1, prepend=np.float32(np.inf)) < 0, places, 0)
    ranks = np.empty_like(starts)
    np.put_along_axis(ranks, order, np.maximum.accumulate(starts, axis=1), axis=1)
    return ranks


def _scores(rows: Sequence[Row]) -> Floats:
    """Runs by draws. A group's draws also vary as the mean of its seeds might."""
    scores = []
    for row in rows:
        assert row.sample is not None and row.sample.draws is not None
        draws, freedom = row.sample.draws, row.sample.seed_freedom
        if row.sample.spread is not None:
            random = np.random.default_rng(zlib.crc32(row.entry.name.encode()))
            draws = draws + random.standard_t(freedom, len(draws)) * row.sample.seed_variance**0.5
        scores.append(draws)
    return np.nan_to_num(np.array(scores, dtype=np.float32), nan=-1e9, copy=False)
