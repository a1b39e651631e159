"""Spot answers that can be scored but are probably not what their author meant."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.metrics.correlation import filled, standardised
from glue_core.notices import Notice, notice
from glue_core.predictions import INVALID, Predictions
from glue_core.scoring.tally import columns
from glue_core.text import counted, rounded

NEARLY_CONSTANT = 0.98
MOSTLY_UNREADABLE = 0.5  # with a larger share of invalid answers, nothing else is worth saying
FEW_ROWS = 50  # below this, neither chance nor perfection is surprising


def cautions(task: Task, split: str, answers: Predictions, gold: Gold | None) -> Iterator[Notice]:
    """`gold` must be labels that anyone may see: what is said here depends on them."""
    values = answers.values
    if answers.invalid:
        treated = "the mean prediction" if task.kind == "regression" else "wrong"
        what = "invalid prediction" if answers.raw is None else "unreadable answer"
        yield notice(
            f"{counted(answers.invalid, what)} scored as {treated}.",
            code="invalid_answers",
            task=task.key,
        )
    if answers.partial:
        yield notice(
            f"Only {len(values):,} of {task.split(split).rows:,} examples have a prediction. This "
            "is a partial score, so it is not ranked.",
            code="partial",
            task=task.key,
        )
    if task.kind == "regression" and task.bounds:
        low, high = task.bounds
        if outside := int(((values < low) | (values > high)).sum()):
            yield notice(
                f"{counted(outside, 'value')} outside {low:g}-{high:g}, scored unchanged. The "
                "official server may refuse such values, so Glueboard clips them when it packs a "
                "submission zip.",
                code="out_of_range",
                task=task.key,
            )
    if answers.invalid > MOSTLY_UNREADABLE * len(values):
        return
    if collapse := collapsed(task, values):
        yield notice(collapse, code="collapsed", task=task.key)
    elif gold is not None and task.kind != "text":
        yield from _against_labels(task, split, values, gold.labels)


def collapsed(task: Task, values: NDArray[Any]) -> str | None:
    """Say so if the answers are all, or nearly all, the same."""
    if task.kind == "text" or len(values) < 2:
        return None
    if task.labels:
        counts = _by_class(task, values)
        answer = f"'{(*task.labels, 'invalid')[counts.argmax()]}'"
    else:
        kinds, counts = np.unique(filled(values), return_counts=True)
        answer = f"{kinds[counts.argmax()]:g}"
    share = counts.max() / len(values)
    if task.kind == "regression" and share == 1:
        return "The correlation is undefined: the predictions are constant."
    if share < NEARLY_CONSTANT:
        return None
    if share < 1:
        return f"The predictions are nearly constant: {share:.1%} of them are {answer}."
    if task.diagnostic:
        return (
            f"The predictions are constant (all {answer}), so they look like a placeholder. Run "
            "your trained model on the diagnostic set (for GLUE, use the MNLI model). The command "
            "`glueboard data export` writes its inputs."
        )
    message = f"The predictions are constant: {answer} for every example."
    if "matthews_correlation" in task.metrics:
        return f"{message} That scores a Matthews correlation of 0."
    return message


def _against_labels(
    task: Task, split: str, values: NDArray[Any], labels: NDArray[Any]
) -> Iterator[Notice]:
    n = len(values)
    if task.adversarial:
        floor = task.split(split).floor.get("accuracy")
        if floor and (values == labels).mean() < 0.5:
            yield notice(
                f"The score is below chance, which is normal for this task. {task.note} The "
                f"majority-class score is {rounded(floor)}.",
                code="below_chance",
                task=task.key,
            )
    elif n >= FEW_ROWS and not task.diagnostic and abs(_evidence(task, values, labels)) < 2:
        yield notice(
            "The predictions are at chance level, like random guesses. If you expected more, check "
            f"that they are for the {split} split and that the rows were not shuffled.",
            code="at_chance",
            task=task.key,
        )
    evidence = 0 if task.labels else _evidence(task, values, labels)
    if evidence < -3:
        yield notice(
            "The predictions fall as the true labels rise. They may be distances, where "
            "similarities are expected. If so, save 1 minus the distance.",
            code="distances",
            task=task.key,
        )
    correlation = evidence / math.sqrt(n)
    if n >= FEW_ROWS and ((values == labels).all() or abs(correlation) > 0.9999):
        yield notice(
            "The score is perfect. Check that the file has your model's predictions, not the true "
            "labels.",
            code="perfect_score",
            task=task.key,
        )


def _evidence(task: Task, values: NDArray[Any], labels: NDArray[Any]) -> float:
    """Standard errors by which the answers beat the same answers shuffled."""
    n = len(values)
    if task.kind == "regression":
        return float(standardised(filled(values)) @ standardised(labels)) / math.sqrt(n)
    said, gold = (_by_class(task, one) for one in (values, labels))
    chance = float(said @ gold) / n**2
    spread = math.sqrt(chance * (1 - chance) / n)
    return (np.count_nonzero(values == labels) / n - chance) / spread if spread else math.inf


def _by_class(task: Task, values: NDArray[Any]) -> NDArray[np.intp]:
    """How often each class occurs, and last, an invalid answer."""
    if len(task.labels) > 8:
        return np.bincount(columns(task, values), minlength=len(task.labels) + 1)
    return np.array([np.count_nonzero(values == n) for n in (*range(len(task.labels)), INVALID)])
