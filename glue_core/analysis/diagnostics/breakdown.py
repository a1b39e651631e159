"""One entry on one task, in parts: by slice, by label and answer, and by confidence."""

from functools import lru_cache
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.analysis.diagnostics import category_scores, examples
from glue_core.analysis.diagnostics.features import GOLD, Slice, features
from glue_core.benchmark import Task
from glue_core.predictions import Floats
from glue_core.scoring.outcomes import tolerance
from glue_core.scoring.resample import defined, measure
from glue_core.store import Entry
from glue_core.text import rounded

BINS = 10
MOST_CLASSES = 12  # of a confusion matrix


def what_counts_as_right(task: Task) -> str:
    """Say when an answer counts as right, on a task where that is not plain."""
    if task.kind != "regression":
        return ""
    return (
        f"On {task.name}, an answer counts as right if it is within {tolerance(task):g} of the "
        "true score."
    )


@lru_cache(maxsize=512)
def score_within(entry: Entry, task: Task, wanted: examples.Filter) -> float | None:
    """Give the task's score on a category or a slice. Within one gold label, it would mislead."""
    if wanted.slice == Slice():
        return category_scores.part_of(entry, task, *wanted.categories).score
    if features(task, entry.split).facets.get(GOLD, {}).keys() & wanted.slice.features:
        return None
    answered = ~np.isnan(examples.errors(entry, task))
    if not len(rows := np.flatnonzero(examples.matching(task, entry.split, wanted) & answered)):
        return None
    gold = examples.labels_of(task, entry.split).take(rows)
    seeds = (answers.on_rows(rows).values for answers in entry.predictions(task))
    return defined(fmean(fmean(measure(task, gold, values).values()) for values in seeds))


def is_countable(entry: Entry, task: Task, category: str = category_scores.OVERALL) -> bool:
    """Whether its examples can be counted as they are listed. A group's need the corpus."""
    return len(entry.runs_on(task)) == 1 or examples.has_data(task, entry.split, _within(category))


def confusion_counts(
    entry: Entry, task: Task, category: str = category_scores.OVERALL
) -> NDArray[Any]:
    """Count examples by true label and answer. If they are not countable, average the seeds'."""
    stored = np.array(category_scores.part_of(entry, task, category).confusion)
    if len(entry.runs_on(task)) == 1 or not stored.size or not is_countable(entry, task, category):
        return stored
    answers = examples.classes_given(entry, task)
    rows = examples.matching(task, entry.split, _within(category)) & ~np.isnan(answers)
    labels = examples.labels_of(task, entry.split).labels[rows]
    counts = np.zeros(stored.shape, np.intp)
    np.add.at(counts, (labels, answers[rows].astype(np.intp)), 1)  # invalid, -1, is the last column
    return counts


def how_counted(entry: Entry, task: Task, category: str = category_scores.OVERALL) -> str:
    """Say what the numbers of a group's confusion matrix are. A single run's need no words."""
    if is_countable(entry, task, category):
        return examples.group_rule([entry], task)
    return "The numbers are averages over its seeds."


def _within(category: str) -> examples.Filter:
    return examples.Filter(() if category == category_scores.OVERALL else (category,))


def confusion(entry: Entry, task: Task, category: str = category_scores.OVERALL) -> pd.DataFrame:
    """List the cells of the confusion matrix; of many classes, the most confused ones."""
    counts, cells = confusion_counts(entry, task, category), []
    if counts.size:
        errors = counts.sum(axis=1) + counts.sum(axis=0)[:-1] - 2 * counts.diagonal()
        shown = sorted(np.argsort(-errors, kind="stable")[:MOST_CLASSES])
        answers = [*task.labels, "invalid"]
        cells = [
            (
                answers[i],
                answers[j],
                round(float(counts[i, j]), 1),
                counts[i, j] / max(counts[i].sum(), 1),
            )
            for i in shown
            for j in [*shown, *([-1] if counts[:, -1].any() else [])]
        ]
    return pd.DataFrame(cells, columns=["gold", "prediction", "rows", "share"])


def in_words(task: Task, cell: str) -> str:
    """Word an answer, or a `gold → answer`, for a reader: `invalid` becomes `unreadable`."""
    gold, arrow, answer = cell.rpartition(" → ")
    unreadable = answer == "invalid" and answer not in task.labels
    return f"{gold}{arrow}unreadable" if unreadable else cell


def scatter(entry: Entry, task: Task) -> pd.DataFrame:
    """List a regression's gold values, predictions and residuals; of a group, its first seed's."""
    answers = entry.predictions(task)[0]
    gold = examples.labels_of(task, entry.split).take(answers.rows).labels
    frame = pd.DataFrame({"gold": gold, "prediction": answers.values}).dropna()
    return frame.assign(residual=frame["prediction"] - frame["gold"])


def confidence(entry: Entry, task: Task) -> list[Floats]:
    """Give each seed's probability for its own answer on each row, if all seeds have one."""
    seeds, rows = entry.predictions(task), task.split(entry.split).rows
    sure = [
        examples.spread_out(p, p.probabilities[np.arange(len(p.values)), p.values], rows, np.nan)
        for p in seeds
        if p.probabilities is not None
    ]
    return sure if len(sure) == len(seeds) else []


def calibration(entry: Entry, task: Task) -> tuple[pd.DataFrame, float] | None:
    """Give accuracy in ten bins of confidence, and the expected calibration error.

    A group has each example once, with the means of its seeds' confidence and accuracy.
    """
    if not (sure := confidence(entry, task)):
        return None
    right = 1 - examples.errors(entry, task)
    frame = pd.DataFrame({"confidence": np.mean(sure, axis=0), "accuracy": right}).dropna() * 100
    grouped = frame.groupby(np.minimum(frame["confidence"] * BINS // 100, BINS - 1))
    bins = grouped.mean().assign(n=grouped.size()).reset_index(drop=True)
    error = np.average((bins["confidence"] - bins["accuracy"]).abs(), weights=bins["n"])
    return bins, float(error)


def miscalibration(error: float) -> str:
    """Put the expected calibration error into words."""
    return (
        f"On average, its confidence is {rounded(error)} points away from its accuracy "
        "(the expected calibration error)."
    )
