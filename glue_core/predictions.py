"""One model's checked answers to one task."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Indices = NDArray[np.intp]

INVALID = -1  # the class of an answer that is no label; it is always wrong


@dataclass(frozen=True, eq=False)
class Predictions:
    """Answers in the order of the split's rows.

    `values` holds class indices in the task's order, numbers, or strings, by the task's kind.
    An invalid answer is `INVALID` among classes and NaN among numbers.
    """

    values: NDArray[Any]
    probabilities: NDArray[Any] | None = None  # rows by classes
    rows: NDArray[Any] | None = None  # ascending positions, when only some rows are answered
    raw: NDArray[Any] | None = None  # the free text that each answer was taken from
    marks: NDArray[Any] | None = None  # where in it: a start and an end, both 0 if nowhere

    @property
    def partial(self) -> bool:
        """Say whether they answer only some of the split."""
        return self.rows is not None

    def on_rows(self, rows: NDArray[Any]) -> "Predictions":
        """The answers to some of the rows that are answered."""
        places = rows if self.rows is None else np.searchsorted(self.rows, rows)
        return self.take(places, rows)

    def take(self, places: NDArray[Any], rows: NDArray[Any] | None) -> "Predictions":
        """The answers at some places in these arrays, as the answers to `rows`."""
        details = (self.probabilities, self.raw, self.marks)
        probabilities, raw, marks = (a if a is None else a[places] for a in details)
        return Predictions(self.values[places], probabilities, rows, raw, marks)

    def same_answers(self, other: "Predictions") -> bool:
        """Say whether both give the same answers to the same rows, whatever their probabilities."""
        return digest({"": self}) == digest({"": other})

    @property
    def invalid(self) -> int:
        """Count the invalid answers."""
        return int(np.count_nonzero(is_invalid(self.values)))


def is_invalid(values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which answers are no class or no number. A text is never invalid."""
    if values.dtype.kind == "f":
        return np.asarray(np.isnan(values))
    return (
        np.asarray(values == INVALID) if values.dtype.kind == "i" else np.zeros(len(values), bool)
    )


def digest(predictions: Mapping[str, Predictions]) -> str:
    """A hash that is equal for equal answers, whatever file or dtype they came from."""
    hashed = hashlib.sha256()
    for key, answers in sorted(predictions.items()):
        hashed.update(key.encode())
        if answers.values.dtype.kind in "OUT":
            hashed.update("\0".join(answers.values).encode())
        else:
            hashed.update(answers.values.astype("<f8").data)
        if answers.rows is not None:
            hashed.update(answers.rows.astype("<i8").tobytes())
    return hashed.hexdigest()[:16]


def folded(answers: Predictions, classes: Sequence[int]) -> Predictions:
    """With each class turned into the one that it counts as. Their probabilities are added."""
    values = np.array([*classes, INVALID], np.int16)[answers.values]
    if answers.probabilities is None:
        return replace(answers, values=values)
    summed = answers.probabilities @ np.eye(max(classes) + 1, dtype=np.float32)[list(classes)]
    return replace(answers, values=values, probabilities=summed)
