"""Decide which column, or which columns of class scores, hold a table's predictions."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.numbers import numbers, spread
from glue_core.formats.profile import Column, Profile, named_column
from glue_core.formats.table import quoted
from glue_core.ingest import parts
from glue_core.ingest.agreement import CLEAR, coded, match, strength
from glue_core.ingest.free_text import extract
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.probabilities import (
    ClassScores,
    find_class_scores,
    is_confidence,
    list_width,
    single_probability,
)
from glue_core.ingest.rules import Ask, Chosen, decide
from glue_core.ingest.true_labels import PERFECT_ROWS, TrueLabels
from glue_core.labels import read_classes
from glue_core.notices import fix
from glue_core.predictions import INVALID, is_invalid
from glue_core.vocabulary import Role, is_score_heading

_ANSWER_ROLES = (Role.PREDICTION, Role.PARSED_ANSWER, Role.REPLY, Role.LABEL)
_LEAST_CORRELATION = 0.3


class Form(IntEnum):
    """How a column could hold answers. Of two that say the same, the first form is read."""

    NAMES = 1
    NUMBERS = 2
    OWN_CODES = 3  # a value for each class, such as A and B
    PROBABILITY = 4
    FREE_TEXT = 5


@dataclass(frozen=True, eq=False)
class AnswerColumns:
    """Where the answers are: in a column, in class scores, or in both."""

    column: Column | None
    class_scores: ClassScores | None = None

    @property
    def read(self) -> tuple[Column, ...]:
        """The columns from which the answers themselves come."""
        if self.column:
            return (self.column,)
        return self.class_scores.columns if self.class_scores else ()


@dataclass(frozen=True, eq=False)
class ColumnEvidence:
    """A table whose rows are placed."""

    profile: Profile
    task: Task
    options: ReadOptions
    tool: str
    true_labels: TrueLabels
    says_predictions: bool  # its name or its caller does, which stands for a missing heading

    @cached_property
    def columns(self) -> list[Column]:
        """Those that are no ids, inputs, verdicts or true labels."""
        columns = self.profile.answer_columns(self.task)
        if len(columns) > 1 or self.true_labels.copies:
            unheaded = [c for c in columns if self.says_predictions and not c.heading]
            columns = [column for column in columns if not self._is_true_labels(column)] or unheaded
        return [column for column in columns if column.role is not Role.VERDICT]

    @cached_property
    def class_scores(self) -> ClassScores | None:
        """Those for the task's classes, or for those of a three-way model."""
        own = find_class_scores(self.columns, self.task)
        if self.task.folds:
            return find_class_scores(self.columns, self.task.unfolded) or own
        return own

    @cached_property
    def candidates(self) -> list[Column]:
        """Each column that could be the model's, unless it repeats another in a poorer form."""
        scores = self.class_scores.columns if self.class_scores else ()
        columns = [column for column in self.columns if column not in scores]
        candidates = _without_repeats(columns, self.task)
        return [column for column in candidates if not self._is_other_data(column)] or candidates

    def _is_other_data(self, column: Column) -> bool:
        """Such as a genre: it has as many values as there are classes, and says nothing of them."""
        labels = self.true_labels.labels
        if column.role in _ANSWER_ROLES or _form_of(column, self.task) is not Form.OWN_CODES:
            return False
        return labels is not None and strength(column.cells, labels) < CLEAR

    def _is_true_labels(self, column: Column) -> bool:
        if column.role is Role.PREDICTION:
            return False
        if column in self.true_labels.copies:
            is_alone = len(self.profile.answer_columns(self.task)) == 1
            may_be_luck = is_alone and len(column.cells) < PERFECT_ROWS
            return column.role is Role.TRUE_LABEL or not may_be_luck
        return column.role is Role.TRUE_LABEL and not self.true_labels.copies


def decide_column(evidence: ColumnEvidence) -> Chosen[AnswerColumns]:
    """Find the predictions. The true labels are scored only if the user names their column."""
    return decide(COLUMN_RULES, evidence)


def has_answers_in_text(column: Column, task: Task) -> bool:
    """Say whether most of a column's texts name an answer, and not always the same one."""
    values = extract(task.unfolded, column.sample, {}).values
    valid = values[~is_invalid(values)]
    # A text that always seems to name one label may only be a sentence that opens with "No".
    may_be_constant = column.role is not Role.INPUT and bool(column.word)
    return len(valid) > len(values) / 2 and (may_be_constant or len(np.unique(valid)) > 1)


def _tool(evidence: ColumnEvidence) -> Chosen[AnswerColumns] | None:
    if not evidence.tool:
        return None
    by_heading = {column.heading: column for column in evidence.profile.columns}
    answer, reply = by_heading.get(parts.ANSWER), by_heading.get(parts.REPLY)
    reads_again = evidence.options.extracts and not evidence.options.filter
    if reply and (reads_again or answer is None):
        return Chosen(AnswerColumns(reply))
    return Chosen(AnswerColumns(answer, evidence.class_scores))


def _option(evidence: ColumnEvidence) -> Chosen[AnswerColumns] | None:
    profile, scores = evidence.profile, evidence.class_scores
    if not evidence.options.column:
        return None
    column = profile.columns[named_column(profile.table, evidence.options.column, "column")]
    if scores and column in scores.columns:
        return Chosen(AnswerColumns(None, scores))
    return _take(evidence, column)


def _prediction_heading(evidence: ColumnEvidence) -> Chosen[AnswerColumns] | None:
    scores = evidence.class_scores.columns if evidence.class_scores else ()
    headed = [c for c in evidence.columns if c.role is Role.PREDICTION and c not in scores]
    if evidence.task.labels:  # such as `pred_prob`, beside the classes
        headed = [c for c in headed if not (is_score_heading(c.word) and c.has_fractions)]
    if len(headed) > 1:
        headed = _without_repeats(headed, evidence.task) or headed
    if not headed:
        return None
    if len(headed) > 1:
        raise _which_column(evidence, headed)
    column, labels = headed[0], evidence.true_labels.labels
    if column in evidence.true_labels.copies and len(column.cells) >= PERFECT_ROWS:
        rivals = [c for c in evidence.candidates if c is not column and c.varies]
        if (
            evidence.class_scores
            and (evidence.class_scores.probabilities.argmax(1) != labels).any()
        ):
            rivals.append(scores[0])
        if rivals:
            raise _which_column(evidence, [column, *rivals])
    return _take(evidence, column)


def _class_scores(evidence: ColumnEvidence) -> Chosen[AnswerColumns] | None:
    return Chosen(AnswerColumns(None, evidence.class_scores)) if evidence.class_scores else None


def _only_column(evidence: ColumnEvidence) -> Chosen[AnswerColumns] | None:
    columns = evidence.profile.answer_columns(evidence.task)
    is_only = len(columns) == 1 and evidence.columns == columns
    if is_only and not (evidence.task.kind == "regression" and columns[0].numbers_rows):
        return _take(evidence, columns[0])
    return None


def _only_candidate(evidence: ColumnEvidence) -> Chosen[AnswerColumns] | None:
    """Beside the true labels, a column that is merely left over must know something of them."""
    true_labels = evidence.true_labels
    if len(evidence.candidates) != 1:
        return None
    column = evidence.candidates[0]
    is_left_over = true_labels.copies and column not in true_labels.copies
    if is_left_over and true_labels.labels is not None and evidence.task.kind != "text":
        is_headed = column.role in _ANSWER_ROLES or "prob" in column.word or "logit" in column.word
        is_text = _form_of(column, evidence.task) is Form.FREE_TEXT
        # On many rows, even the sentences' length tells a little of the labels.
        enough = max(CLEAR, _LEAST_CORRELATION * math.sqrt(len(column.cells)))
        if not (is_headed or is_text) and strength(column.cells, true_labels.labels) < enough:
            raise _which_column(evidence, [column, *true_labels.copies])
    return _take(evidence, column)


def _answer_heading(evidence: ColumnEvidence) -> Chosen[AnswerColumns] | None:
    """Once the true labels are known to be elsewhere, `parsed` or `answer` is the model's."""
    if not evidence.true_labels.copies:
        return None
    plain = [c for c in evidence.candidates if _form_of(c, evidence.task) is not Form.FREE_TEXT]
    headed = [c for c in plain if c.role in (Role.PARSED_ANSWER, Role.REPLY) or c.word == "answer"]
    return _take(evidence, headed[0]) if len(headed) == 1 else None


def _ask(evidence: ColumnEvidence) -> Chosen[AnswerColumns]:
    """Without candidates, take the column at whose cells the error should then point."""
    table, task = evidence.profile.table, evidence.task
    if evidence.candidates:
        raise _which_column(evidence, evidence.candidates)
    unheaded = [c for c in evidence.columns if c.has_fractions and not c.heading]
    width = max([len(unheaded), *map(list_width, evidence.columns)])
    if width > 1:
        raise _wrong_width(evidence, width)
    filled = [c for c in evidence.columns if any(c.texts) and not c.numbers_rows]
    headed = [column for column in filled if column.role in _ANSWER_ROLES]
    if headed or (filled and not evidence.true_labels.copies):
        return _take(evidence, (headed or filled)[-1])
    problem = f"{table.file} has no column of predictions."
    advice = fix("Or, if another column has them,", column=None)
    titles = [column.title for column in evidence.profile.answer_columns(task)]
    code = "no_predictions"
    if copies := evidence.true_labels.copies:
        problem += f" It has the true labels in {copies[0].in_words}."
        advice = fix("Or, if a model really gave these answers,", column=None)
        code = "only_true_labels"
    raise Ask(
        f"{problem} Add one named prediction.",
        advice,
        code=code,
        question="Which column has the model's predictions?",
        choices={title: title for title in titles},
    )


COLUMN_RULES = (
    _tool,
    _option,
    _prediction_heading,
    _class_scores,
    _only_column,
    _only_candidate,
    _answer_heading,
    _ask,
)


def _take(evidence: ColumnEvidence, column: Column) -> Chosen[AnswerColumns]:
    """With any probabilities that stand beside it."""
    task, scores = evidence.task, evidence.class_scores
    if task.labels and (width := list_width(column)) > 1:
        raise _wrong_width(evidence, width)
    how = column.in_words if len(evidence.profile.columns) > 1 else ""
    if probability := single_probability(column, task):
        return Chosen(AnswerColumns(None, probability), how)
    beside = [c for c in evidence.columns if c is not column and is_score_heading(c.word)]
    if scores is None and len(beside) == 1:
        scores = single_probability(beside[0], task)
    return Chosen(AnswerColumns(column, scores), how)


def _form_of(column: Column, task: Task) -> Form | None:
    """None if it could not be a model's answers at all."""
    if not any(column.texts):
        return None
    if not (column.varies or column.role in _ANSWER_ROLES):  # only as a collapsed model's label
        is_label = task.labels and read_classes(task, column.sample).named[0] != INVALID
        return Form.NAMES if is_label and column.role is Role.OTHER else None
    if task.kind == "text":
        return None if column.is_numeric or column.role is Role.INPUT else Form.NAMES
    if task.kind == "regression" and column.is_numeric:
        return None if column.numbers_rows else Form.NUMBERS
    if task.labels:
        for reading in (task, task.unfolded):
            classes = read_classes(reading, column.sample)
            if classes.valid.mean() > 0.5:
                return Form.NUMBERS if classes.numeric else Form.NAMES
        if single_probability(column, task):
            return None if is_confidence(column, task) else Form.PROBABILITY
    if not column.is_numeric and (column.role is Role.REPLY or has_answers_in_text(column, task)):
        return Form.FREE_TEXT
    spellings = coded(column.cells, len(task.unfolded.labels))
    return Form.OWN_CODES if spellings and len(spellings[0]) > 1 else None


def _without_repeats(columns: Sequence[Column], task: Task) -> list[Column]:
    forms = {column: form for column in columns if (form := _form_of(column, task))}
    kept: list[Column] = []
    for column in sorted(forms, key=forms.__getitem__):
        if not any(_repeats(column, forms[column], other, forms[other], task) for other in kept):
            kept.append(column)
    return sorted(kept, key=lambda column: column.index)


def _repeats(column: Column, form: Form, other: Column, other_form: Form, task: Task) -> bool:
    """Whether a column gives the same answers as another, whose form is plainer."""
    if form is other_form or other_form > Form.OWN_CODES:
        return bool(column.cells.equals(other.cells))
    rows, tolerance = np.arange(len(column.cells)), 0.0
    if form is Form.FREE_TEXT:
        rows, tolerance = spread(len(rows), 300), 0.02
        values = extract(task, column.cells.take(rows), {}).values
    elif form is Form.PROBABILITY:
        values, tolerance = (numbers(column.cells) > 0.5).astype(np.int16), 0.01
    else:
        values = (coded(column.cells, len(task.labels)) or ([], np.full(len(rows), -1)))[1]
    valid = ~is_invalid(values)
    if valid.mean() < 0.5:
        return False
    if not other.varies:
        return len(np.unique(values[valid])) == 1
    fit = match(task, other.cells.take(rows[valid]), values[valid])
    return fit is not None and len(fit.wrong) <= tolerance * valid.sum()


def _wrong_width(evidence: ColumnEvidence, width: int) -> InputError:
    task = evidence.task
    expected = f"has {len(task.labels)} classes" if task.labels else "needs one prediction per row"
    return InputError(
        f"{evidence.profile.table.file} has {width} class scores per row, but {task.name} "
        f"{expected}. Check the task, or save one label per row.",
        code="wrong_number_of_classes",
    )


def _which_column(evidence: ColumnEvidence, columns: Sequence[Column]) -> Ask:
    titles = [column.title for column in sorted(columns, key=lambda column: column.index)]
    problem = (
        f"{evidence.profile.table.file} has several columns that could be the predictions: "
        f"{', '.join(map(quoted, titles[:20]))}."
    )
    if copies := [column for column in columns if column in evidence.true_labels.copies]:
        problem += f" {quoted(copies[0].title)} is the same as the true labels."
    return Ask(
        problem,
        fix("To choose the one to score,", column=None),
        code="several_columns",
        question="Which column has the predictions?",
        choices={title: title for title in titles},
    )
