"""Rank entries by a recipe. Pages, commands and routes all rank here."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from glue_core.analysis.inference import Sample, interval_of, sample
from glue_core.analysis.recipe import Recipe
from glue_core.errors import InputError
from glue_core.scoring import Interval
from glue_core.scoring.metrics import Floats
from glue_core.scoring.resample import defined
from glue_core.store import Entry


@dataclass(frozen=True, eq=False)
class Row:
    entry: Entry
    recipe: Recipe
    rank: int | None  # None for an entry that lacks a part
    score: float | None
    values: tuple[float, ...]  # one a part; NaN where it is missing
    unnamed: tuple[bool, ...]  # which of them have an unknown metric

    @cached_property
    def sample(self) -> Sample | None:
        """The score over seeds and draws. A mean rank has none: it depends on the other rows."""
        if self.score is None or self.recipe.method == "rank":
            return None
        weights, offset = linear_form(self.recipe, self.entry.split)
        parts = [replace(p, weight=w) for p, w in zip(self.recipe.parts, weights, strict=True)]
        mean, scale = sample(self.entry, replace(self.recipe, parts=tuple(parts))), sum(weights)
        draws = None if mean.draws is None else (mean.draws * scale + offset).astype(np.float32)
        return Sample(tuple(seed * scale + offset for seed in mean.seeds), draws)

    @cached_property
    def interval(self) -> Interval | None:
        if self.recipe.official and len(self.entry.runs) == 1:
            return self.entry.runs[0].card.interval  # the one that `glueboard score` prints
        return interval_of(self.sample) if self.sample and self.entry.runs else None

    @property
    def spread(self) -> float | None:
        """The standard deviation over a group's seeds."""
        return self.sample.spread if len(self.entry.runs) > 1 and self.sample else None


@dataclass(frozen=True, eq=False)
class Board:
    recipe: Recipe
    split: str
    rows: tuple[Row, ...]

    @cached_property
    def ranked(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if row.rank is not None)


@lru_cache(maxsize=16)
def rank(entries: tuple[Entry, ...], recipe: Recipe, split: str) -> Board:
    """Best first. Entries that lack a part follow, unranked, the most complete first."""
    if len(recipe.parts) > 1 and (own := [p for p in recipe.parts if p.tasks[0].diagnostic]):
        raise InputError(
            f"{own[0].name} is a diagnostic set, which never counts toward a mean of tasks. "
            f"Rank by it alone (--tasks {own[0].unit})."
        )
    cells = [[recipe.value(entry, part) for part in recipe.parts] for entry in entries]
    values = np.array([[v for v, _ in row] for row in cells]).reshape(-1, len(recipe.parts))
    scores = scores_of(values, recipe, split)
    ranks = ranks_of(scores, recipe)
    rows = [
        Row(
            entry,
            recipe,
            None if np.isnan(place) else int(place),
            defined(score),
            tuple(value for value, _ in row),
            tuple(mark for _, mark in row),
        )
        for entry, row, score, place in zip(entries, cells, scores, ranks, strict=True)
    ]
    order = np.lexsort((-np.nansum(values, axis=1), np.isnan(values).sum(axis=1), ranks))
    return Board(recipe, split, tuple(rows[i] for i in order))


def linear_form(recipe: Recipe, split: str) -> tuple[list[float], float]:
    """A score as weights on the parts, and an offset. Rescaling takes a task's floor to 0."""
    total = sum(part.weight for part in recipe.parts)
    floors = [part.floor(split) if recipe.method == "rescaled" else 0.0 for part in recipe.parts]
    weights = [
        part.weight / total * 100 / max(100 - floor, 1e-9)
        for part, floor in zip(recipe.parts, floors, strict=True)
    ]
    return weights, -float(np.dot(weights, floors))


def scores_of(values: Floats, recipe: Recipe, split: str) -> Floats:
    """Entries by parts to a score an entry; NaN for one that lacks a part."""
    weights, offset = linear_form(recipe, split)
    if recipe.method == "rank":
        complete = np.where(np.isnan(values).any(axis=1, keepdims=True), np.nan, values)
        values = pd.DataFrame(complete.round(9)).rank(ascending=False).to_numpy()
    return np.asarray(values @ np.array(weights) + offset)


def ranks_of(scores: Floats, recipe: Recipe) -> Floats:
    """Equal scores share the better rank."""
    ascending = recipe.method == "rank"
    return pd.Series(scores.round(9)).rank(method="min", ascending=ascending).to_numpy()
