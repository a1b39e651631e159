"""Which examples pass a filter, and how did some models do on them?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.analysis.diagnostics import breakdown, examples, suspect_labels
from glue_core.analysis.diagnostics.examples import UNREADABLE, Filter
from glue_core.analysis.diagnostics.features import Mask, Slice, features
from glue_core.analysis.diagnostics.suspect_labels import strong_runs
from glue_core.analysis.leaderboard.ranking import runs_best_first, with_answers
from glue_core.benchmark import Task
from glue_core.results.diagnostics import marked
from glue_core.results.links import SIDES
from glue_core.store import Entry
from glue_core.store.marks import NO_MARKS, Marks
from glue_core.text import listed

__all__ = ["UNREADABLE", "Filter", "Slice", "runs_best_first", "strong_runs", "with_answers"]

Outcomes = Mapping[str, Callable[[], Mask]]
HARD_FOR_ALL = "Nearly every run is wrong"
MOST_CONFIDENT = "confident"


@dataclass(frozen=True)
class ExampleList:
    """Some rows of a task, and the models whose answers go with them."""

    task: Task
    split: str
    rows: NDArray[np.intp]
    entries: Sequence[Entry]
    among: int = 0  # the number of examples that they were picked from
    order: "Order | None" = None

    def sorted_by(self, order: "Order | None") -> "ExampleList":
        """Sort the examples. Equal ones, and all without an order, stay as they are."""
        if order is None:
            return self
        places = np.argsort(-order.values()[self.rows], kind="stable")
        return replace(self, rows=self.rows[places], order=order)

    def frame(self, marks: Marks = NO_MARKS) -> pd.DataFrame:
        """Give the examples with their labels, the models' answers and probabilities, and marks."""
        task, split = self.task, self.split
        table = examples.table(task, split, self.rows, self.entries, probabilities=True)
        return marked.with_marks(table, marks, task, split).reset_index()

    def remarks(self) -> dict[int, str]:
        """Say what each row is sorted by, where its card would not show that."""
        if not (self.order and self.order.remark):
            return {}
        values = self.order.values()
        return {int(row): self.order.remark.format(values[row]) for row in self.rows}

    @property
    def notes(self) -> list[str]:
        """Say how the examples are sorted, and what counts as an error."""
        right = breakdown.what_counts_as_right(self.task) if self.entries else ""
        order = self.order.note if self.order else ""
        return [order, right, examples.group_rule(self.entries, self.task)]


class FilterChoices(NamedTuple):
    """What a task's examples can be filtered by."""

    categories: list[str]
    domains: list[str]
    domain_heading: str
    confusions: dict[str, tuple[int, int]]  # of the first model


class Order(NamedTuple):
    """A way to sort examples."""

    words: str
    values: Callable[[], NDArray[Any]]  # one for each row of the split; the highest come first
    note: str = ""
    remark: str = ""  # for a card, with {} for the row's value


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


def feature_in_words(name: str) -> str:
    """Name a feature for a reader, who may not know that `gold` is the true answer."""
    return f"true answer: {name.removeprefix('gold ')}" if name.startswith("gold ") else name


def confusion_in_words(task: Task, cell: str) -> str:
    """Name a cell of a confusion matrix for a reader."""
    return breakdown.in_words(task, cell)


def can_filter(task: Task, split: str, categories: tuple[str, ...]) -> bool:
    """Say whether these categories are on this machine."""
    return examples.has_data(task, split, Filter(categories))


def outcomes(
    entries: Sequence[Entry], task: Task, asked: str, voters: Sequence[Entry] = ()
) -> tuple[Outcomes, str]:
    """List the ways to pick examples by how models did, and explain the one that was asked for."""
    ways = examples.outcomes(entries, task, asked)
    if not voters:
        return ways, ""
    ways[HARD_FOR_ALL] = partial(suspect_labels.wrong_for_nearly_all, voters, task)
    enough = suspect_labels.enough_votes(voters)
    who = "Every strong run gets"
    if enough < len(voters):
        who = f"At least {enough} of {len(voters)} strong runs get"
    note = f"{who} these wrong: {_names(voters)}. Some are hard, and some may have a wrong label."
    return ways, note if asked == HARD_FOR_ALL else ""


def orders(entries: Sequence[Entry], task: Task, voters: Sequence[Entry] = ()) -> dict[str, Order]:
    """List the ways to sort examples, by their names in an address."""
    ways = {}
    if sure := next((entry for entry in entries if _has_probabilities(entry, task)), None):
        whose = f"The order is by the confidence of {sure.name}." if len(entries) > 1 else ""

        def confidence(sign: int) -> NDArray[Any]:
            return np.asarray(sign * np.mean(breakdown.confidence(sure, task), axis=0))

        ways[MOST_CONFIDENT] = Order("Most confident first", partial(confidence, 1), whose)
        ways["unsure"] = Order("Least confident first", partial(confidence, -1), whose)
    if voters:
        ways["hard"] = Order(
            "Hardest for strong runs first",
            partial(suspect_labels.runs_failing, voters, task),
            f"The strong runs are {_names(voters)}.",
            f"Wrong for {{}} of {len(voters)} strong runs",
        )
    if group := next((entry for entry in entries if len(entry.runs_on(task)) > 1), None):
        ways["disputed"] = Order(
            "Most disputed by seeds first",
            partial(suspect_labels.seed_disagreement, group, task),
            f"The order is by the seeds of {group.name}." if len(entries) > 1 else "",
        )
    return ways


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
    among: Mask | None = None,
) -> ExampleList:
    """Pick the examples that pass a filter and have an outcome, of those that all models answer."""
    within = examples.matching(task, split, wanted, next(iter(entries), None))
    if among is not None:
        within &= among
    for entry in entries:
        within &= ~np.isnan(examples.errors(entry, task))
    shown = list(dict.fromkeys([*entries, *beside]))
    return ExampleList(task, split, np.flatnonzero(within & outcome), shown, int(within.sum()))


def errors(entry: Entry, task: Task) -> ExampleList:
    """Pick a model's errors, the most confident first."""
    wrong = np.flatnonzero(examples.failing(entry, task))
    in_order = ExampleList(task, entry.split, wrong, [entry], entry.on(task).n)
    return in_order.sorted_by(orders([entry], task).get(MOST_CONFIDENT))


def broken_pairs(entry: Entry, task: Task) -> list[NDArray[np.intp]]:
    """Pick the minimal pairs whose two examples get different answers."""
    return examples.broken_pairs(entry, task)


def _has_probabilities(entry: Entry, task: Task) -> bool:
    return all(seed.probabilities is not None for seed in entry.predictions(task))


def _names(entries: Sequence[Entry]) -> str:
    return listed(entry.name for entry in entries)
