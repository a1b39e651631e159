"""Judge each of a model's dev scores against what its backbone usually gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from glue_core.analysis.check.usual import Usual, is_that_of_one_answer, usual, usual_metrics_on
from glue_core.analysis.guessing import is_collapsed
from glue_core.benchmark import Task
from glue_core.store import Entry
from glue_core.text import as_shown

Outcome = Literal["usual", "low", "high", "collapsed", "unknown"]


class Score(NamedTuple):
    """One of a model's numbers on a task."""

    metric: str
    value: float | None  # None if it is undefined
    unnamed: bool = False  # the metric is a guess


@dataclass(frozen=True)
class TaskCheck:
    """One score, and what it is judged by."""

    entry: Entry
    task: Task
    score: Score
    usual: Usual

    @property
    def on_part_of_dev(self) -> bool:
        """Say whether it is on other examples than the references are."""
        is_partial = self.entry.scored(self.task.key) and self.entry.on(self.task).partial
        return is_partial or bool(self.entry.protocol.dev_subset)

    @property
    def outcome(self) -> Outcome:
        """Judge the score as it is printed."""
        if self._is_collapsed():
            return "collapsed"
        value = self.score.value
        if value is None or self.usual.range is None or self.on_part_of_dev:
            return "unknown"
        low, high = map(as_shown, self.usual.range)
        return "low" if as_shown(value) < low else "high" if as_shown(value) > high else "usual"

    def _is_collapsed(self) -> bool:
        """Predictions show that better than a score does."""
        entry, task, (metric, value, _) = self.entry, self.task, self.score
        if entry.answered(task.key):
            return is_collapsed(entry, task) and not task.adversarial
        if value is None or self.on_part_of_dev:
            return False
        return is_that_of_one_answer(task, metric, value)


def checks(entry: Entry, backbone: str | None, against: Entry | None = None) -> list[TaskCheck]:
    """Check one score on each task: the usual metric, unless only another is in both entries."""
    benchmark, found = entry.benchmark, []
    for task in (benchmark.tasks[key] for key in entry.protocol.tasks):
        if scores := scores_on(entry, task):
            theirs = [score.metric for score in scores_on(against, task)] if against else []
            score = in_one_of(scores, theirs)
            references = usual(benchmark, backbone, task, score.metric, without=entry)
            found.append(TaskCheck(entry, task, score, references))
    return found


def scores_on(entry: Entry, task: Task) -> list[Score]:
    """List a model's numbers on a task, that on the metric which papers mostly use first."""
    preferred = usual_metrics_on(entry.benchmark, task)
    values = entry.on(task).metrics if entry.scored(task.key) else entry.scores.get(task.key, {})
    scores = [Score(metric, value) for metric, value in values.items() if metric in task.metrics]
    if task.unit in entry.unnamed and not scores:
        scores = [Score(metric, entry.unnamed[task.unit], unnamed=True) for metric in preferred]
    return sorted(scores, key=lambda score: score.metric not in preferred)


def in_one_of(scores: Sequence[Score], metrics: Sequence[str]) -> Score:
    """Pick the first score on one of these metrics, or else the first of all."""
    return next((score for score in scores if score.metric in metrics), scores[0])
