"""Estimate a score's standard error from the score and the number of examples alone."""

import math
from collections.abc import Mapping, Sequence
from functools import lru_cache
from statistics import fmean

from glue_core.benchmark import Task
from glue_core.metrics import METRICS
from glue_core.scoring.resample import Z
from glue_core.scoring.scorecard import Interval

# The textbook error of a correlation assumes normal scores, and is lower than the bootstrap's.
WIDER_FOR_CORRELATIONS = 1.2


@lru_cache(maxsize=8192)
def standard_error(task: Task, split: str, metric: str, score: float, rows: int) -> float:
    """Give the error, in points, of a score on so many of a split's examples."""
    groups = task.split(split).groups
    if groups and "grouped" in METRICS[metric].functions:
        rows = groups
    if task.paired:  # a pair that is read both ways is not two independent examples
        rows //= 2
    # Two more right answers and two more wrong ones, so that 0 and 100 have an error too.
    value = (max(score, 0) / 100 * rows + 2) / (rows + 4)
    if task.kind == "regression":
        return 100 * WIDER_FOR_CORRELATIONS * (1 - value**2) / math.sqrt(max(rows - 3, 1))
    if task.kind == "classification" and metric == "matthews_correlation":
        return 100 * _of_matthews(value, label_shares(task, split), rows)
    if task.kind == "classification" and metric in ("f1", "macro_f1"):
        shares = label_shares(task, split)
        counted = shares[1:] if metric == "f1" and len(shares) == 2 else shares
        return 100 * fmean(_of_f1(value, share * rows) for share in counted)
    return 100 * math.sqrt(value * (1 - value) / rows)


def estimated_interval(score: float, error: float, lowest: float) -> Interval:
    """Give the 95% interval that goes with an error, within the range of the score."""
    return max(score - Z * error, lowest), min(score + Z * error, 100.0)


def estimate_for_task(task: Task, split: str, scores: Mapping[str, float], rows: int) -> Interval:
    """Estimate the interval of the mean of a task's scores, which are given by metric."""
    error = fmean(standard_error(task, split, key, score, rows) for key, score in scores.items())
    return estimated_interval(fmean(scores.values()), error, min(METRICS[k].lowest for k in scores))


def label_shares(task: Task, split: str) -> tuple[float, ...]:
    """Give each label's share of a split, or of dev where that is not known.

    An own benchmark keeps only the share of its commonest label. The others get equal ones.
    """
    splits = [task.split(name) for name in (split, "dev") if task.has(name)]
    if counts := next((each.label_counts for each in splits if each.label_counts), ()):
        return tuple(count / sum(counts) for count in counts)
    commonest = next((s.floor["accuracy"] / 100 for s in splits if "accuracy" in s.floor), 1)
    if task.filler not in task.labels or commonest >= 1:
        return (1 / len(task.labels),) * len(task.labels)
    rest = (1 - commonest) / (len(task.labels) - 1)
    return tuple(commonest if label == task.filler else rest for label in task.labels)


def f1_for(accuracy: float, task: Task, split: str) -> float:
    """Give the F1 of a two-class model with this accuracy, whose two kinds of error are equal."""
    return max(100 - (100 - accuracy) / (2 * label_shares(task, split)[1]), 0.0)


def accuracy_for(f1: float, task: Task, split: str) -> float:
    """Give the accuracy of such a model with this F1."""
    return max(100 - (100 - f1) * 2 * label_shares(task, split)[1], 0.0)


def _of_f1(f1: float, positives: float) -> float:
    """F1 is 2J / (1 + J), where J is the share of hits among hits and errors, and is binomial."""
    share, trials = f1 / (2 - f1), max(positives, 1) * (2 - f1)
    return 2 / (1 + share) ** 2 * math.sqrt(share * (1 - share) / trials)


def _of_matthews(value: float, shares: Sequence[float], rows: int) -> float:
    """With answers in the labels' mix, it is Cohen's kappa (Fleiss, Cohen and Everitt 1969)."""
    chance, cubes, fourths = (sum(share**power for share in shares) for power in (2, 3, 4))
    wrong = 1 - value
    on_diagonal = sum(p * (value + wrong * p) * (1 - 2 * p * wrong) ** 2 for p in shares)
    off_diagonal = wrong**3 * (2 * cubes + 2 * chance**2 - 4 * fourths)
    variance = on_diagonal + off_diagonal - (value - chance * wrong) ** 2
    return math.sqrt(max(variance, 0) / rows) / (1 - chance)
