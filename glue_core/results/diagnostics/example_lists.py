"""Which examples pass a filter, and how did some models do on them?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.analysis.diagnostics.examples import HARD_FOR_ALL, UNREADABLE, Filter
from glue_core.analysis.diagnostics.features import Mask, Slice, features
from glue_core.analysis.leaderboard.ranking import runs_best_first, with_answers
from glue_core.benchmark import Task
from glue_core.results.links import SIDES
from glue_core.store import Entry
from glue_core.text import counted

__all__ = ["UNREADABLE", "Filter", "Slice", "runs_best_first", "with_answers"]

Outcomes = Mapping[str, Callable[[], Mask]]
MOST_VOTERS = 40  # runs that decide whether nearly every run is wrong


@dataclass(frozen=True)
class ExampleList:
    """Some rows of a task, and the models whose answers go with them."""

    task: Task
    split: str
    rows: NDArray[np.intp]
    entries: Sequence[Entry]
    among: int = 0  # the number of examples that they were picked from

    def frame(self) -> pd.DataFrame:
        """Give the examples with their labels and the models' answers."""
        return examples.table(self.task, self.split, self.rows, self.entries).reset_index()

    @property
    def notes(self) -> list[str]:
        """Say what counts as an error."""
        right = breakdown.what_counts_as_right(self.task) if self.entries else ""
        return [right, examples.group_rule(self.entries, self.task)]


class FilterChoices(NamedTuple):
    """What a task's examples can be filtered by."""

    categories: list[str]
    domains: list[str]
    domain_heading: str
    confusions: dict[str, tuple[int, int]]  # of the first model


class SliceScore(NamedTuple):
    """A model's score on some examples."""

    title: str
    score: float
    right: float  # the share, with its interval
    interval: tuple[float, float]


def filter_choices(task: Task, split: str, entries: Sequence[Entry]) -> FilterChoices:
    """List a task's categories, and the cells of the first model's confusion matrix."""
    subsets = examples.labels_of(task, split).categories
    domains = [name for name, subset in subsets.items() if subset.level == "domain"]
    headings = {subsets[name].heading for name in domains}
    return FilterChoices(
        [name for name in subsets if name not in domains],
        domains,
        headings.pop() if len(headings) == 1 else "Tag",
        examples.confusions(entries[0], task) if entries and task.labels else {},
    )


def feature_names(task: Task, split: str) -> list[str]:
    """List the features of a task's examples. The first call indexes their words."""
    return list(features(task, split).named)


def confusion_in_words(task: Task, cell: str) -> str:
    """Name a cell of a confusion matrix for a reader."""
    return breakdown.in_words(task, cell)


def can_filter(task: Task, split: str, categories: tuple[str, ...]) -> bool:
    """Say whether these categories are on this machine."""
    return examples.has_data(task, split, Filter(categories))


def outcomes(
    entries: Sequence[Entry], task: Task, asked: str, others: Sequence[Entry] = ()
) -> tuple[Outcomes, str]:
    """List the ways to pick examples by how models did, and explain the one that was asked for."""
    voters = examples.informative(others[:MOST_VOTERS], task)
    note = (
        f"At least {examples.NEARLY_ALL:.0%} of {len(voters)} runs get these wrong. Some are hard, "
        "and some may be errors in the labels."
    )
    return examples.outcomes(entries, task, voters, asked), note if asked == HARD_FOR_ALL else ""


def disagreements(a: Entry, b: Entry, task: Task) -> Outcomes:
    """List the ways to pick examples by which of two models gets them right."""
    masks = examples.agreement(a, b, task)
    return {title: partial(masks.__getitem__, side) for side, title in SIDES.items()}


def matching(
    task: Task,
    split: str,
    entries: Sequence[Entry],
    wanted: Filter,
    outcome: Mask,
    beside: Sequence[Entry] = (),
) -> ExampleList:
    """Pick the examples that pass a filter and have an outcome, of those that all models answer."""
    within = examples.matching(task, split, wanted, next(iter(entries), None))
    for entry in entries:
        within &= ~np.isnan(examples.errors(entry, task))
    shown = list(dict.fromkeys([*entries, *beside]))
    return ExampleList(task, split, np.flatnonzero(within & outcome), shown, int(within.sum()))


def errors(entry: Entry, task: Task) -> ExampleList:
    """Pick a model's errors, the most confident first."""
    wrong = np.flatnonzero(examples.failing(entry, task))
    rows = breakdown.most_confident_first(entry, task, wrong)
    return ExampleList(task, entry.split, rows, [entry], entry.on(task).n)


def own_slice(
    entry: Entry, task: Task, word: str, shortest: int, longest: int
) -> tuple[list[SliceScore], ExampleList]:
    """Score a model on the examples with a word or a length, and on the rest; pick its errors."""
    length = (shortest, longest or int(features(task, entry.split).words.max()))
    mask = examples.matching(task, entry.split, Filter(slice=Slice(word), length=length))
    scores = []
    for subject, rows in (("These", mask), ("The other", ~mask)):
        if part := breakdown.scores_on(entry, task, rows):
            title = f"{subject} {counted(int(part['n']), 'example')}: {task.measure}"
            scores.append(
                SliceScore(title, part["score"], part["right"], (part["low"], part["high"]))
            )
    wrong = np.flatnonzero(mask & examples.failing(entry, task))
    return scores, ExampleList(task, entry.split, wrong, [entry], int(mask.sum()))


def broken_pairs(entry: Entry, task: Task) -> list[NDArray[np.intp]]:
    """Pick the minimal pairs whose two examples get different answers."""
    return examples.broken_pairs(entry, task)
