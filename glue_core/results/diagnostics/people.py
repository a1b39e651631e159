"""How did people vote on an example, and how many of a model's errors side with them?"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from glue_core import datasets
from glue_core.analysis.diagnostics import examples
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.benchmark import Task
from glue_core.datasets.votes import votes
from glue_core.predictions import INVALID
from glue_core.store import Entry
from glue_core.text import PLAIN, Style, counted


class Siding(NamedTuple):
    """A model's errors on the examples that people voted on."""

    examples: int  # those of them that it answers
    errors: int
    with_most_people: int  # no label got more votes than its answer


def siding(entry: Entry, task: Task) -> Siding | None:
    """Count them. None unless the entry answers examples whose votes are on this machine."""
    if not entry.answered(task.key) or (counts := votes(task, entry.split)) is None:
        return None
    if datasets.gold(task, entry.split) is None:
        return None
    given = examples.classes_given(entry, task)
    voted = counts.any(axis=1) & ~np.isnan(given)
    if not voted.any():
        return None
    wrong = np.flatnonzero(voted & examples.failing(entry, task))
    answers = given[wrong].astype(np.intp)
    with_most = (answers != INVALID) & (counts[wrong, answers] == counts[wrong].max(axis=1))
    return Siding(int(voted.sum()), len(wrong), int(with_most.sum()))


def sentence(entry: Entry, task: Task, style: Style = PLAIN) -> str:
    """Say how many of a model's errors side with most people. Empty where `siding` has none."""
    found = siding(entry, task)
    if found is None or not found.errors:
        return ""
    share = f"{found.with_most_people:,} of its {counted(found.errors, 'error')}"
    return (
        f"On the {counted(found.examples, 'pair')} of {style.plain(task.name)} that people voted "
        f"on, {style.plain(entry.name)} sides with most people in {style.strong(share)} (ties "
        "included)."
    )


def credit(task: Task) -> str:
    """Say whose a task's votes are, and on what terms. Empty if it has none."""
    sets = (CategorySet(task, key) for key, tag_set in task.tag_sets.items() if tag_set.votes)
    return " ".join(each.credit for each in sets)


def tallies(task: Task, split: str, rows: Iterable[int]) -> dict[int, str]:
    """Word the votes on those of some rows that have any, with the most chosen label first."""
    if (counts := votes(task, split)) is None:
        return {}
    words = {}
    for row in (row for row in rows if counts[row].any()):
        most_first = np.argsort(-counts[row], kind="stable")
        each = ", ".join(f"{counts[row, label]} {task.labels[label]}" for label in most_first)
        words[row] = f"{counts[row].sum()} people voted: {each}"
    return words
