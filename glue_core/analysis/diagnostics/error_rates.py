"""How often a model is wrong on some of a task's examples, beside how often similar models are."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import numpy as np

from glue_core.analysis.diagnostics import category_scores, examples
from glue_core.analysis.diagnostics.examples import Filter
from glue_core.benchmark import Task
from glue_core.predictions import Floats
from glue_core.scoring import CategoryScore, Interval, TaskScore
from glue_core.scoring.resample import wilson
from glue_core.store import Entry


@dataclass(frozen=True)
class ErrorRate:
    """A model's errors on some examples. Rates are from 0 to 100, and a group's are means."""

    n: int
    wrong: int | None = None  # as many as are listed; a group's cannot be counted without them
    rate: float | None = None  # a regression's also needs the examples
    interval: Interval | None = None
    similar: float | None = None  # the mean of the similar models' rates
    elsewhere: float | None = None  # its rate on the task's other examples


@dataclass(frozen=True)
class TaskErrors:
    """A model's errors on a task, and those of the models that it is measured against."""

    entry: Entry
    task: Task
    peers: tuple[Entry, ...] = ()

    @cached_property
    def own(self) -> Floats:
        """Give for each row the share of the model's seeds that get it wrong."""
        return examples.errors(self.entry, self.task)

    @cached_property
    def of_peers(self) -> Floats:
        """Give for each row the share of the peers that get it wrong."""
        return np.asarray(np.mean([examples.errors(p, self.task) for p in self.peers], axis=0))

    def rate(self, wanted: Filter) -> ErrorRate:
        """Count the errors that pass a filter. Without the examples, it can name one category."""
        task, split = self.task, self.entry.split
        if not examples.has_data(task, split, wanted):
            return self._from_scorecards(*wanted.categories)
        within, answered = examples.matching(task, split, wanted), ~np.isnan(self.own)
        rows, others = np.flatnonzero(within & answered), self.own[~within & answered]
        if not len(rows):
            return ErrorRate(0)
        clusters = examples.labels_of(task, split).clusters
        families = len(rows) if clusters is None else len(np.unique(clusters[rows]))
        share = float(self.own[rows].mean())
        return ErrorRate(
            n=len(rows),
            wrong=int(np.count_nonzero(self.own[rows] >= examples.HALF_OF_SEEDS)),
            rate=100 * share,
            interval=wilson(share, families),
            similar=100 * float(self.of_peers[rows].mean()) if self.peers else None,
            elsewhere=100 * float(others.mean()) if len(others) else None,
        )

    def _from_scorecards(self, category: str = category_scores.OVERALL) -> ErrorRate:
        part = category_scores.part_of(self.entry, self.task, category)
        if part.accuracy is None:
            return ErrorRate(part.n)
        share = 1 - part.accuracy / 100
        is_one_run = len(self.entry.runs_on(self.task)) == 1
        rates = [self._stored_rate(peer, category) for peer in self.peers]
        known = [rate for rate in rates if rate is not None]
        return ErrorRate(
            n=part.n,
            wrong=round(share * part.n) if is_one_run else None,
            rate=100 * share,
            interval=wilson(share, part.families if isinstance(part, CategoryScore) else part.n),
            similar=fmean(known) if known and len(known) == len(rates) else None,
        )

    def _stored_rate(self, peer: Entry, category: str) -> float | None:
        whole = peer.on(self.task)
        part: TaskScore | CategoryScore | None = (
            whole if category == category_scores.OVERALL else whole.categories.get(category)
        )
        return None if part is None or part.accuracy is None else 100 - part.accuracy
