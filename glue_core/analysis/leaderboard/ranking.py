"""Rank entries by an average. Pages, commands and routes all rank here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from glue_core.analysis import estimates
from glue_core.analysis.average import Average, Part, average_of
from glue_core.analysis.inference import Sample, interval_of, sample
from glue_core.analysis.sweeps.tuning import gains
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.notices import fix
from glue_core.predictions import Floats
from glue_core.scoring import Interval
from glue_core.scoring.resample import defined
from glue_core.store import Entry, published
from glue_core.text import counted


@dataclass(frozen=True, eq=False)
class Row:
    """One entry's scores under an average."""

    entry: Entry
    average: Average
    rank: int | None  # None for an entry that lacks a part
    score: float | None
    values: tuple[float, ...]  # one a part; NaN where it is missing
    unnamed: tuple[bool, ...]  # which of them have an unknown metric

    @cached_property
    def sample(self) -> Sample | None:
        """Give the score over seeds and draws. A mean rank has none: it depends on other rows."""
        if self.score is None or self.average.method == "rank":
            return None
        weighted, factor, offset = _as_weighted_mean(self.average, self.entry.split)
        return sample(self.entry, weighted).scaled(factor, offset)

    @cached_property
    def interval(self) -> Interval | None:
        """Give the score's 95% interval, for every page and command. A median has none.

        A score that is in a run's scorecard has the interval beside it, which `score` prints too.
        Any other, such as a group's or an average of some tasks, gets one from the shared draws.
        """
        if self.average.official and self.entry.interval:
            return self.entry.interval
        if self.score is None or self.average.method == "rank":
            return None
        part, *others = self.average.parts
        if not others and (stored := _stored_interval(self.entry, part)):
            (weight,), offset = linear_form(self.average, self.entry.split)
            return stored[0] * weight + offset, stored[1] * weight + offset
        if self.sample is None or (self.entry.is_group and self.average.groups == "median"):
            return None
        return interval_of(self.sample)

    @cached_property
    def estimated_interval(self) -> Interval | None:
        """Estimate the 95% interval of a score that has no predictions to resample."""
        if self.score is None or self.average.method == "rank":
            return None
        weighted, factor, offset = _as_weighted_mean(self.average, self.entry.split)
        ends = estimates.interval(self.entry, weighted, (self.score - offset) / factor)
        return ends and (ends[0] * factor + offset, ends[1] * factor + offset)

    def estimated_gap_to(self, other: "Row") -> estimates.EstimatedGap | None:
        """Judge this score minus another of the same board, from the scores alone."""
        if self.score is None or other.score is None or self.average.method == "rank":
            return None
        weighted, factor, _ = _as_weighted_mean(self.average, self.entry.split)
        difference = (self.score - other.score) / factor
        gap = estimates.gap_between(other.entry, self.entry, weighted, difference)
        return gap and replace(gap, interval=(gap.interval[0] * factor, gap.interval[1] * factor))

    @property
    def spread(self) -> float | None:
        """Give the standard deviation over a group's seeds."""
        if self.entry.is_group:
            return self.sample.spread if self.sample else None
        alone = self.score is not None and self.average.method == "mean" and len(self.values) == 1
        return self.spreads[0] if alone else None

    @cached_property
    def spreads(self) -> tuple[float | None, ...]:
        """Give that standard deviation for each part."""
        return tuple(self.average.spread(self.entry, part) for part in self.average.parts)

    @cached_property
    def held_out(self) -> float | None:
        """Give a method's score without the gain from choosing its settings on dev."""
        if not self.entry.settings_tried or self.score is None or self.average.method == "rank":
            return None
        weights, _ = linear_form(self.average, self.entry.split)
        return defined(self.score - float(np.dot(weights, gains(self.entry, self.average))))


@dataclass(frozen=True, eq=False)
class Board:
    """Entries ranked by one average, the best first."""

    average: Average
    split: str
    rows: tuple[Row, ...]
    whole: bool = True  # or else some of a board's rows, which are ranked among themselves
    subset: str = ""  # the part of dev that its ranked rows are on, if not the whole

    @cached_property
    def ranked(self) -> tuple[Row, ...]:
        """List the rows that have a rank."""
        return tuple(row for row in self.rows if row.rank is not None)

    @cached_property
    def partial(self) -> tuple[Row, ...]:
        """List the rows that have no rank because they answer only some of the examples."""
        return tuple(r for r in self.rows if r.rank is None and self.average.is_partial(r.entry))

    def is_apart(self, row: Row) -> bool:
        """Say whether a row is on other examples of dev than those that are ranked."""
        return row.entry.protocol.dev_subset != self.subset

    @property
    def where(self) -> str:
        """Say what its scores are on: `dev`, or `200 shared dev examples`."""
        if self.subset:
            return published.subset_in_words(self.average.benchmark.key, self.subset)
        if not self.average.shared:
            return self.split
        examples = sum(part.shared_examples for part in self.average.parts)
        return counted(examples, f"shared {self.split} example")

    @cached_property
    def columns(self) -> list[str]:
        """List the metadata that any row has."""
        return list(dict.fromkeys(key for row in self.rows for key in row.entry.columns))

    def among(self, rows: Iterable[Row]) -> "Board":
        """Make a board of some of its rows."""
        wanted = set(rows)
        if len(wanted) == len(self.rows):
            return self
        return replace(self, rows=tuple(row for row in self.rows if row in wanted), whole=False)


def _stored_interval(entry: Entry, part: Part) -> Interval | None:
    """Read a part's interval from a scorecard, if the part is one task of one run."""
    task, *other_tasks = part.tasks
    runs = entry.runs_on(task)
    if other_tasks or len(runs) != 1:
        return None
    scored, metrics = runs[0].card.tasks[task.key], [metric for _, metric in part.metrics]
    if len(metrics) == 1:
        return scored.intervals.get(metrics[0])
    return scored.interval if set(metrics) == set(task.metrics) else None


@lru_cache(maxsize=16)
def rank(entries: tuple[Entry, ...], average: Average, split: str, *, whole: bool = True) -> Board:
    """Rank entries, the best first. Those that lack a part follow, the most complete first.

    Entries on a part of dev are ranked only where all are on the same part.
    """
    if len(average.parts) > 1 and (own := [p for p in average.parts if not p.tasks[0].in_score]):
        raise InputError(
            f"{own[0].name} is a diagnostic set, which never counts toward an average.",
            fix("To rank by it alone,", tasks=own[0].unit),
        )
    cells = [[average.value(entry, part) for part in average.parts] for entry in entries]
    values = np.array([[v for v, _ in row] for row in cells]).reshape(-1, len(average.parts))
    subset = common_subset(entries)
    apart = np.array([entry.protocol.dev_subset != subset for entry in entries], dtype=bool)
    scores = scores_of(np.where(apart[:, None], np.nan, values), average, split)
    if average.groups == "median" and average.method != "rank":
        for n, entry in enumerate(entries):
            if entry.is_group and not apart[n] and average.is_by_seed(entry):
                seeds = [average.by_seed(entry, part) for part in average.parts]
                scores[n] = np.median(scores_of(np.array(seeds).T, average, split))
    listed = np.array([average.as_listed(entry) for entry in entries], dtype=float)
    means, scores = scores, np.where(np.isnan(listed), scores, listed)
    # Rows that the site gives the same score keep the order of their means.
    ranks = ranks_of(scores + (means - scores) / 1000, average)
    rows = [
        Row(
            entry,
            average,
            None if np.isnan(place) else int(place),
            defined(score),
            tuple(value for value, _ in row),
            tuple(mark for _, mark in row),
        )
        for entry, row, score, place in zip(entries, cells, scores, ranks, strict=True)
    ]
    order = np.lexsort((-np.nansum(values, axis=1), np.isnan(values).sum(axis=1), apart, ranks))
    return Board(average, split, tuple(rows[i] for i in order), whole, subset)


def common_subset(entries: Iterable[Entry]) -> str:
    """Name the part of dev that all these entries are on, if there is one."""
    subsets = {entry.protocol.dev_subset for entry in entries}
    return subsets.pop() if len(subsets) == 1 else ""


def linear_form(average: Average, split: str) -> tuple[list[float], float]:
    """Write a score as weights on the parts, and an offset, by which rescaling shifts it."""
    total = sum(part.weight for part in average.parts)
    floors = [part.floor(split) if average.method == "rescaled" else 0.0 for part in average.parts]
    weights = [
        part.weight / total * 100 / max(100 - floor, 1e-9)
        for part, floor in zip(average.parts, floors, strict=True)
    ]
    return weights, -float(np.dot(weights, floors))


@lru_cache(maxsize=16)
def _as_weighted_mean(average: Average, split: str) -> tuple[Average, float, float]:
    """Write a score as a weighted mean, times a factor, plus an offset."""
    weights, offset = linear_form(average, split)
    parts = [replace(p, weight=w) for p, w in zip(average.parts, weights, strict=True)]
    return replace(average, parts=tuple(parts)), sum(weights), offset


def scores_of(values: Floats, average: Average, split: str) -> Floats:
    """Average each entry's row of values. One that lacks a part gets NaN."""
    weights, offset = linear_form(average, split)
    if average.method == "rank":
        complete = np.where(np.isnan(values).any(axis=1, keepdims=True), np.nan, values)
        values = pd.DataFrame(complete.round(9)).rank(ascending=False).to_numpy()
    return np.asarray(values @ np.array(weights) + offset)


def ranks_of(scores: Floats, average: Average) -> Floats:
    """Rank scores. Equal ones share the better rank."""
    ascending = average.method == "rank"
    return pd.Series(scores.round(9)).rank(method="min", ascending=ascending).to_numpy()


def overall(entry: Entry) -> Row:
    """Score an entry under its benchmark's own average."""
    return rank((entry,), average_of(entry.benchmark), entry.split).rows[0]


@lru_cache(maxsize=8)
def runs_best_first(*boards: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Sort the runs and groups of some boards: the most complete first, and then the best."""

    def merit(entry: Entry) -> tuple[int, float]:
        return len(entry.scores), sum(sum(m.values()) / len(m) for m in entry.scores.values())

    runs = (entry for board in boards for entry in board if not entry.published)
    return tuple(sorted(runs, key=merit, reverse=True))


def with_answers(entries: Sequence[Entry], task: Task) -> list[Entry]:
    """List the entries that answered a task, the best first."""
    able = (entry for entry in entries if entry.answered(task.key))
    return sorted(able, key=lambda entry: -sum(entry.scores.get(task.key, {}).values()))
