"""Whether one answer is right."""

import re
import string
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task


def _words(text: str) -> list[str]:
    bare = text.lower().translate(str.maketrans("", "", string.punctuation))
    return re.sub(r"\b(a|an|the)\b", " ", bare).split()


def overlap(answer: str, accepted: Sequence[str]) -> tuple[float, float, float]:
    """One example, its exact match and its token F1, each against the best accepted answer."""
    said, f1, exact = _words(answer), 0.0, False
    for words in map(_words, accepted):
        if common := (Counter(said) & Counter(words)).total():
            f1 = max(f1, 2 * common / (len(said) + len(words)))
        exact |= said == words
    return 1.0, float(exact), f1


def is_right(task: Task, labels: NDArray[Any], values: NDArray[Any]) -> NDArray[np.bool_]:
    """Row by row. A number is right within a fifth of the scale: one point on STS-B."""
    if task.kind == "text":
        return np.array([overlap(a, g)[1] > 0 for a, g in zip(values, labels, strict=True)], bool)
    if task.kind == "regression":
        return np.asarray(np.abs(values - labels) <= tolerance(task) + 1e-9)
    return np.asarray(values == labels)


def tolerance(task: Task) -> float:
    """Give the error up to which a regression's answer is right: a fifth of the range."""
    low, high = task.bounds or (0.0, 5.0)
    return (high - low) / 5
