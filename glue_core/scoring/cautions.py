"""Spot answers that can be scored but are probably not what their author meant."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.corpus import Gold
from glue_core.predictions import Predictions
from glue_core.scoring.correlation import filled, standardised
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
    kinds, counts = np.unique(filled(values) if task.bounds else values, return_counts=True)
    share = counts.max() / len(values)
    if task.kind == "regression":
        if share == 1:
            return "The correlation is undefined: the predictions are constant."
        answer = f"{kinds[counts.argmax()]:g}"
    else:
        answer = f"'{(*task.labels, 'invalid')[kinds[counts.argmax()]]}'"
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
    if n >= FEW_ROWS and np.allclose(values, labels, atol=1e-3):
        yield "A perfect score. Is this the gold column rather than the predictions?"


def _evidence(task: Task, values: NDArray[Any], labels: NDArray[Any]) -> float:
    """Standard errors by which the answers beat the same answers shuffled."""
    n = len(values)
    if task.kind == "regression":
        return float(standardised(filled(values)) @ standardised(labels)) / math.sqrt(n)
    chance = sum(
        float((values == c).mean() * (labels == c).mean()) for c in range(len(task.labels))
    )
    spread = math.sqrt(chance * (1 - chance) / n)
    return (float((values == labels).mean()) - chance) / spread if spread else math.inf
