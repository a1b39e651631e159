"""Spot answers that can be scored but are probably not what their author meant."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.corpus import Gold
from glue_core.metrics.correlation import filled, standardised
from glue_core.predictions import INVALID, Predictions
from glue_core.scoring.tally import columns
from glue_core.text import counted, rounded

NEARLY_CONSTANT = 0.98
FEW_ROWS = 50  # below this, neither chance nor perfection is surprising


def cautions(task: Task, split: str, answers: Predictions, gold: Gold | None) -> Iterator[str]:
    """`gold` must be labels that anyone may see: what is said here depends on them."""
    values = answers.values
    if answers.invalid:
        treated = "the mean prediction" if task.kind == "regression" else "wrong"
        yield f"{counted(answers.invalid, 'invalid answer')} scored as {treated}."
    if answers.partial:
        yield (
            f"Only {len(values):,} of {task.split(split).rows:,} rows are answered: "
            "a partial score, which is never ranked."
        )
    if task.kind == "regression" and task.bounds:
        low, high = task.bounds
        if outside := int(((values < low) | (values > high)).sum()):
            yield (
                f"{counted(outside, 'value')} outside {low:g}-{high:g}, scored as given. "
                "`glueboard pack` clips them, since a server may refuse them."
            )
    if collapse := collapsed(task, values):
        yield collapse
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
            f"The predictions are constant (all {answer}), so this looks like filler. Answer the "
            "diagnostic set with your inference model (glueboard data export)."
        )
    message = f"The predictions are constant: one class, {answer}, for every row."
    if "matthews_correlation" in task.metrics:
        return f"{message} That scores a Matthews correlation of 0."
    return message


def _against_labels(
    task: Task, split: str, values: NDArray[Any], labels: NDArray[Any]
) -> Iterator[str]:
    n = len(values)
    if task.adversarial:
        floor = task.split(split).floor.get("accuracy")
        if floor and (values == labels).mean() < 0.5:
            yield f"Below chance, which is normal here. {task.note} The majority class scores " + (
                f"{rounded(floor)}."
            )
    elif n >= FEW_ROWS and not task.diagnostic and abs(_evidence(task, values, labels)) < 2:
        yield (
            "The predictions are at chance. If the model has learnt the task, check that they "
            f"are for the {split} split and that the rows were not shuffled."
        )
    alike = values == labels if task.labels else abs(values - labels) <= 1e-3
    if n >= FEW_ROWS and alike.all():
        yield "A perfect score. Is this the gold column rather than the predictions?"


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
