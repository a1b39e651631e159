"""A two-class model's precision, recall and metrics at every threshold on its probabilities.

A model gives the positive label where its probability is at least the threshold, as in
scikit-learn's `precision_recall_curve`. A group's figures are the means of its seeds' figures.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from glue_core.analysis.diagnostics import examples
from glue_core.analysis.diagnostics.features import Mask
from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.metrics import METRICS, Counts, Sums
from glue_core.predictions import INVALID, Floats, Indices, Predictions
from glue_core.scoring.halves import SPLITS
from glue_core.scoring.resample import SEED
from glue_core.store import Entry

DECIMALS = 4  # to which probabilities are stored
USUAL = 0.5
# Examples over all splits. A large task needs fewer splits, since its halves differ less.
MOST_SPLIT, FEWEST_SPLITS = 500_000, 10
_EQUAL = 1e-9


class Point(NamedTuple):
    """What one threshold gives, from 0 to 100. An undefined figure is NaN."""

    threshold: float
    precision: float
    recall: float
    metrics: tuple[float, ...]  # the task's own

    @property
    def score(self) -> float:
        """Give the task's score, which is the mean of its metrics."""
        return sum(self.metrics) / len(self.metrics)


@dataclass(frozen=True, eq=False)
class Curve:
    """The figures at each threshold where an answer changes, in ascending order."""

    thresholds: Floats
    figures: Floats  # a row each for precision, recall and the task's metrics

    def at(self, threshold: float) -> Point:
        """Give the figures at any threshold from 0 to 1."""
        place = np.searchsorted(self.thresholds, threshold)
        precision, recall, *metrics = self.figures[:, place].tolist()
        return Point(threshold, precision, recall, tuple(metrics))

    def choose(self, precision: float | None = None) -> float:
        """Choose the threshold with the best score, or with the best recall at a precision.

        If that precision is out of reach, the highest one is taken. Of thresholds that are equally
        good, it is the one nearest to 0.5.
        """
        precisions, recalls = np.nan_to_num(self.figures[:2], nan=-1)
        if precision is None:
            best = _highest(np.nan_to_num(self.figures[2:].mean(axis=0), nan=-math.inf))
        else:
            enough = precisions >= min(precision, precisions.max()) - _EQUAL
            best = _highest(np.where(enough, recalls, -math.inf))
            best = _highest(np.where(best, precisions, -math.inf))
        equals = self.thresholds[best]
        return float(equals[np.abs(equals - USUAL).argmin()])


class _Seed(NamedTuple):
    """One run's examples, each with the place of the last threshold at which it is positive."""

    rows: Indices
    last: Indices  # -1 if there is none
    is_positive: Mask  # by its true label

    def within(self, half: Mask) -> "_Seed":
        kept = np.flatnonzero(half[self.rows])
        return _Seed(self.rows[kept], self.last[kept], self.is_positive[kept])


@dataclass(frozen=True, eq=False)
class Classifier:
    """A model on a two-class task, with one of the labels taken as the positive one."""

    entry: Entry
    task: Task
    positive: int
    gold: Gold

    @cached_property
    def curve(self) -> Curve:
        """Compute the figures at every threshold."""
        return self._curve(*self._placed)

    @cached_property
    def submitted(self) -> Point:
        """Score the answers as they were submitted, which need not follow any threshold."""
        seeds = [
            self._seed(answers, np.where(answers.values == self.positive, 0, -1), 1)
            for answers in self.entry.predictions(self.task)
        ]
        return self._curve(np.zeros(1), seeds).at(0)._replace(threshold=math.nan)

    def held_out(self, precision: float | None = None) -> Point:
        """Choose a threshold on half of the examples and score it on the rest, many times over."""
        thresholds, seeds = self._placed
        points = []
        for half in self._halves():
            first, second = (
                self._curve(thresholds, [seed.within(rows) for seed in seeds])
                for rows in (half, ~half)
            )
            points += [second.at(first.choose(precision)), first.at(second.choose(precision))]
        figures = pd.DataFrame([(p.precision, p.recall, *p.metrics) for p in points])
        mean_precision, recall, *metrics = figures.mean()  # of the halves where it is defined
        return Point(math.nan, mean_precision, recall, tuple(metrics))

    def flips(self, threshold: float) -> tuple[Mask, Mask]:
        """Mark the rows that turn right at a threshold, and those that turn wrong."""
        thresholds, seeds = self._placed
        place = np.searchsorted(thresholds, threshold)
        wrong = np.full((len(seeds), len(self.gold.labels)), np.nan)
        for of_seed, seed in zip(wrong, seeds, strict=True):
            of_seed[seed.rows] = (seed.last >= place) != seed.is_positive
        before, after = examples.errors(self.entry, self.task), wrong.mean(axis=0)
        return (before >= 0.5) & (after < 0.5), (before < 0.5) & (after >= 0.5)

    def probabilities(self) -> Floats:
        """Give each row's probability of the positive label, on average over the seeds."""
        seeds = (
            examples.spread_out(answers, self._stored(answers), len(self.gold.labels), np.nan)
            for answers in self.entry.predictions(self.task)
        )
        return np.asarray(np.mean(list(seeds), axis=0))

    @cached_property
    def _placed(self) -> tuple[Floats, list[_Seed]]:
        """List the thresholds at which any answer changes, and place each example among them."""
        predictions = self.entry.predictions(self.task)
        probabilities = [self._stored(answers) for answers in predictions]
        thresholds = np.unique(np.concatenate([[USUAL, 1.0], *probabilities]))
        return thresholds, [
            self._seed(answers, np.searchsorted(thresholds, own), len(thresholds))
            for answers, own in zip(predictions, probabilities, strict=True)
        ]

    def _halves(self) -> Iterator[Mask]:
        """Yield random halves of the answered rows. A family of examples is never divided."""
        rows, clusters = np.arange(len(self.gold.labels)), self.gold.clusters
        family = rows if clusters is None else clusters
        answered = np.unique(np.concatenate([family[seed.rows] for seed in self._placed[1]]))
        random = np.random.default_rng(SEED)
        for _ in range(min(max(MOST_SPLIT // len(answered), FEWEST_SPLITS), SPLITS)):
            is_first = np.zeros(len(rows), bool)
            is_first[random.permutation(answered)[::2]] = True
            yield is_first[family]

    def _stored(self, answers: Predictions) -> Floats:
        assert answers.probabilities is not None
        return np.round(answers.probabilities[:, self.positive].astype(float), DECIMALS)

    def _seed(self, answers: Predictions, last: Indices, count: int) -> _Seed:
        """An unreadable answer is the wrong label at every threshold, as it is on the board."""
        rows = np.arange(len(last)) if answers.rows is None else answers.rows
        is_positive = self.gold.labels[rows] == self.positive
        always_wrong = np.where(is_positive, -1, count - 1)
        return _Seed(rows, np.where(answers.values == INVALID, always_wrong, last), is_positive)

    def _curve(self, thresholds: Floats, seeds: Sequence[_Seed]) -> Curve:
        with np.errstate(divide="ignore", invalid="ignore"):
            figures = [self._figures(seed, len(thresholds)) for seed in seeds]
        return Curve(thresholds, 100 * np.mean(figures, axis=0))

    def _figures(self, seed: _Seed, count: int) -> Floats:
        hits = _reaching(seed.last[seed.is_positive], count)
        said = _reaching(seed.last, count)
        n, positives = len(seed.last), int(seed.is_positive.sum())

        def by_class(positive: Floats, negative: Floats, *invalid: Floats) -> Floats:
            in_order = (negative, positive) if self.positive else (positive, negative)
            return np.array([*in_order, *invalid]).T

        counts = Counts(
            right=by_class(hits, n - positives - (said - hits)),
            gold=by_class(np.full(count, positives * 1.0), np.full(count, n - positives * 1.0)),
            said=by_class(said, n - said, np.zeros(count)),
        )
        functions = (METRICS[key].functions for key in self.task.metrics)
        metrics = [
            of["classification"](counts)
            if "classification" in of
            else of["grouped"](self._by_group(seed, count))
            for of in functions
        ]
        return np.array([hits / said, hits / positives, *metrics])

    def _by_group(self, seed: _Seed, count: int) -> Sums:
        """Count the groups of examples that are wholly right, and those with one answer."""
        assert self.gold.clusters is not None
        names, group = np.unique(self.gold.clusters[seed.rows], return_inverse=True)

        def groups_with(lower: Mask, upper: Mask) -> Floats:
            """Count the groups whose `lower` examples are all negative, and `upper` positive."""
            low, high = np.full(len(names), -1), np.full(len(names), count - 1)
            np.maximum.at(low, group[lower], seed.last[lower])
            np.minimum.at(high, group[upper], seed.last[upper])
            return _reaching(high[low < high], count) - _reaching(low[low < high], count)

        every = np.ones(len(group), bool)
        return Sums(
            np.full(count, float(len(names))),
            groups_with(~seed.is_positive, seed.is_positive),
            groups_with(every, ~every) + groups_with(~every, every),
        )


def applies(entry: Entry, task: Task) -> bool:
    """Say whether a task has two labels, and every seed's probabilities for them may be seen."""
    if len(task.labels) != 2 or not entry.answered(task.key):
        return False
    return all(answers.probabilities is not None for answers in entry.predictions(task))


def classifier(entry: Entry, task: Task, label: str) -> Classifier:
    """Take one of a task's labels as the positive one. That needs the public labels."""
    return _classifier(entry, task, task.labels.index(label), examples.labels_of(task, entry.split))


_classifier = lru_cache(maxsize=8)(Classifier)


def _reaching(last: Indices, count: int) -> Floats:
    """Count, for each threshold, the examples that are still positive there."""
    return np.bincount(last + 1, minlength=count + 1)[:0:-1].cumsum(dtype=float)[::-1]


def _highest(values: Floats) -> Mask:
    return np.asarray(values >= values.max() - _EQUAL)
