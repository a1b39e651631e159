"""Read a table's chosen columns as a task's classes, numbers or texts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.formats.profile import Column
from glue_core.ingest.agreement import FEW, best_meaning, coded, count_pairs
from glue_core.ingest.free_text import own_words
from glue_core.ingest.orders import Order
from glue_core.ingest.probabilities import THRESHOLDED, ClassScores
from glue_core.ingest.rules.column import AnswerColumns, ColumnEvidence
from glue_core.ingest.rules.labels import Coding, LabelEvidence, decide_coding
from glue_core.labels import Classes, in_order, is_ambiguous, read_classes, read_numbers
from glue_core.notices import Notice, notice
from glue_core.predictions import INVALID, Predictions
from glue_core.text import capitalised, counted, first_few


@dataclass(frozen=True, eq=False)
class Answers:
    """A table's answers, in the order of its rows."""

    predictions: Predictions
    how: str
    notices: tuple[Notice, ...] = ()
    coding: Coding | None = None  # of plain classes
    numbered: bool = False  # they were class numbers, so their order matters
    free_text: bool = False


def read_plain(
    evidence: ColumnEvidence, task: Task, columns: AnswerColumns, order: Order | None
) -> Answers:
    """Read answers that are not within longer texts. `order` is the user's."""
    if task.labels:
        return _read_classes(evidence, task, columns, order)
    assert columns.column is not None
    if task.kind == "regression":
        values = read_numbers(evidence.profile.table, columns.column.index, task)
        return Answers(Predictions(values), "numbers")
    texts = np.array(columns.column.cells.to_pylist(), dtype=object)
    empty = int((texts == "").sum())
    remark = notice(f"{counted(empty, 'empty prediction')} scored as wrong.", code="empty_answers")
    return Answers(Predictions(texts), "text", (remark,) if empty else ())


def spellings_of(column: Column, task: Task) -> tuple[list[str], NDArray[Any]]:
    """Return a column's different cells and each row's, or none if it has too many for classes."""
    return coded(column.cells, len(task.labels) + 4 * FEW) or ([], np.full(len(column.cells), -1))


def _read_classes(
    evidence: ColumnEvidence, task: Task, columns: AnswerColumns, order: Order | None
) -> Answers:
    column, scores = columns.column, columns.class_scores
    true_labels, words = evidence.true_labels, own_words(task, evidence.options.answers)
    if task is not evidence.task:  # two labels say nothing of how three are written
        true_labels = replace(true_labels, column=None, classes={})
    spellings: list[str] = []
    if column:
        classes = read_classes(task, column.cells)
        what = "booleans" if classes.boolean else "class numbers" if classes.numeric else "labels"
        if words or true_labels.classes:
            spellings, which = spellings_of(column, task)
    else:
        assert scores is not None
        classes, what = _likeliest(scores), scores.kind
    chosen = decide_coding(
        LabelEvidence(task, classes, frozenset(spellings), order, words, evidence.tool, true_labels)
    )
    coding = chosen.value
    values = in_order(task, classes, coding.order)
    if coding.words:
        by_words = np.array([*(coding.words.get(w, INVALID) for w in spellings), INVALID])[which]
        values = np.where(by_words != INVALID, by_words, classes.named).astype(np.int16)
        what, meaning = "labels", {word: task.labels[n] for word, n in coding.words.items()}
    else:
        numbers_read = ("false", "true") if classes.boolean else map(str, range(len(task.labels)))
        meaning = dict(zip(numbers_read, coding.order, strict=True))
    how, notices = what, []
    if chosen.because:
        pairs = first_few(f"{written} = {label}" for written, label in meaning.items())
        how = f"{what} read in {chosen.because} ({pairs})"
        is_surprising = is_ambiguous(task) or coding.order != task.labels or what == THRESHOLDED
        if coding.words:
            is_surprising = not (evidence.tool or coding.by_user)
        if is_surprising:
            notices.append(notice(f"{capitalised(how)}.", code="label_coding"))
    probabilities = _probabilities(task, scores, coding.order, values) if scores else None
    if probabilities is not None and column:
        how += "; with probabilities"
    numbered = classes.numeric and not coding.words
    return Answers(Predictions(values, probabilities), how, tuple(notices), coding, numbered)


def _likeliest(scores: ClassScores) -> Classes:
    known = np.isfinite(scores.probabilities).all(axis=1)
    best = np.where(known, scores.probabilities.argmax(axis=1), INVALID).astype(np.int16)
    none = np.full_like(best, INVALID)
    return Classes(best, none) if scores.named else Classes(none, best)


def _probabilities(
    task: Task, scores: ClassScores, order: Order, values: NDArray[Any]
) -> NDArray[Any] | None:
    """In the task's order. Scores that do not go with the answers are someone else's."""
    classes = len(task.labels)
    matrix = np.nan_to_num(scores.probabilities, nan=1 / classes)
    if matrix.shape[1] != classes:
        return None
    if not scores.named:
        matrix = matrix[:, [order.index(label) for label in task.labels]]
    valid = values != INVALID
    counts = count_pairs(values[valid], matrix[valid].argmax(axis=1), classes)
    meaning = list(range(classes) if scores.named else best_meaning(counts))
    agree = counts[range(classes), meaning].sum() >= 0.99 * valid.sum()
    # Two classes that are never predicted could have each other's scores.
    agree &= meaning == list(range(classes)) or counts.any(axis=1).sum() >= classes - 1
    return np.asarray(matrix[:, meaning]) if agree else None
