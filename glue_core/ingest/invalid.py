"""Refuse cells that are no predictions, with the one piece of advice that the file supports."""

from itertools import permutations
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.numbers import distinct, number, sample
from glue_core.formats.profile import Column
from glue_core.formats.table import Table, quoted
from glue_core.ingest.agreement import CLEAR, best_meaning, count_pairs, strength
from glue_core.ingest.answers import Answers
from glue_core.ingest.free_text import extract
from glue_core.ingest.parts import FAILED
from glue_core.ingest.rules import Ask
from glue_core.ingest.rules.column import AnswerColumns, ColumnEvidence
from glue_core.labels import is_ambiguous
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import INVALID, Predictions, is_invalid
from glue_core.text import first_few, fold
from glue_core.vocabulary import Role

_OWN_WORDS = fix("If your model has its own words for the labels,", answers=None)


def of_diverged_training(evidence: ColumnEvidence) -> Answers | None:
    """Handle a table that has nothing but NaN beside its ids and true labels. None for others."""
    table, task = evidence.profile.table, evidence.task
    columns = [c for c in evidence.profile.answer_columns(task) if c.role is not Role.TRUE_LABEL]
    nan = {"nan", ""} if table.format == "Parquet" else {"nan"}  # pandas saves NaN as missing
    if not columns or any(c.texts[0].casefold() not in nan or c.varies for c in columns):
        return None
    problem = f"{table.file}: every prediction is NaN, which happens when a training diverges."
    if evidence.options.keep_invalid and task.kind != "text":
        values = (
            np.full(len(table), INVALID, np.int16) if task.labels else np.full(len(table), np.nan)
        )
        return Answers(Predictions(values), "all NaN", (notice(problem, code="diverged"),))
    raise Ask(
        f"{problem} Train it again.",
        fix("Or, to count it as a failed run,", keep_invalid=True),
        code="diverged",
        question="Count the diverged training as a failed run?",
        choices={"Yes": True},
    )


def check_valid(
    evidence: ColumnEvidence, task: Task, columns: AnswerColumns, answers: Answers
) -> list[Notice]:
    """Refuse invalid answers, unless they are to count as wrong and some are valid."""
    table, column, options = evidence.profile.table, columns.column, evidence.options
    rows = np.flatnonzero(is_invalid(answers.predictions.values))
    if not len(rows):
        return []
    if column and answers.free_text:
        if len(rows) == len(table):
            raise _unreadable(table, task, column)
        return []
    is_written = column is not None and _has_answers_within(task, column, rows)
    if column and task.labels and not (is_written or evidence.tool):
        _ask_for_codes(evidence, task, column, rows)
    # A tool that parses replies counts one that is no label as wrong.
    is_parsed = evidence.tool and any(c.role is Role.REPLY for c in evidence.columns)
    if len(rows) == len(table) or not (options.keep_invalid or options.extracts or is_parsed):
        raise _invalid(table, task, columns, answers, is_written=is_written)
    remark = notice(
        "Most of the invalid predictions have an answer within a longer text.",
        fix("To find it there,", extract=True),
        code="free_text",
    )
    return [remark] if is_written else []


def _has_answers_within(task: Task, column: Column, rows: NDArray[Any]) -> bool:
    values = extract(task.unfolded, sample(column.cells.take(rows), 200), {}).values
    return bool(is_invalid(values).mean() < 0.5)


def _unreadable(table: Table, task: Task, column: Column) -> InputError:
    first = column.cells[0].as_py()
    if all(text.startswith(FAILED) for text in distinct(column.cells)[0]):
        reason = quoted(first.removeprefix(FAILED).strip(), 200)
        return InputError(
            f"{table.file}: every request in it failed, the first with {reason}. If this is a "
            "batch's error file, give its output file too.",
            code="requests_failed",
        )
    fixes = [fix("To say where in the text the answer is,", extract_pattern=None)]
    expected = "a number"
    if task.labels:
        fixes.insert(0, _OWN_WORDS)
        expected = f"a label of {task.name}: {first_few(task.labels, 20)}"
    return InputError(
        f"{table.file}: no answer could be read. The first, on {table.unit} {table.lines[0]}, is "
        f"{quoted(first)}. Each should name {expected}.",
        *fixes,
        code="unreadable",
    )


def _ask_for_codes(
    evidence: ColumnEvidence, task: Task, column: Column, rows: NDArray[Any]
) -> None:
    """Ask about a column with one value a class, in a code of its own: 1 to 3, or A and B."""
    table, labels, classes = evidence.profile.table, evidence.true_labels.labels, len(task.labels)
    kinds, which = distinct(column.cells)
    if not 1 < len(kinds) <= classes or any("," in k or not 0 < len(k) <= 30 for k in kinds):
        return
    values = set(map(number, kinds))
    counts_from_one = values <= set(range(1, classes + 1))
    if not (counts_from_one or values == {-1, 1} or len(rows) == len(table)):
        return
    words = sorted(kinds)
    found = (
        f"the predictions are {first_few(map(quoted, words))}, but {task.name}'s labels are "
        f"{first_few(task.labels, 20)}"
    )
    if counts_from_one:
        written = {number(kind): kind for kind in kinds}
        words = [written.get(n, str(n)) for n in range(1, classes + 1)]
        found = f"the classes count from 1 to {classes}, but {task.name}'s count from 0"

    def as_option(meaning: tuple[int, ...]) -> str:
        return ",".join(f"{word}={task.labels[n]}" for word, n in zip(words, meaning, strict=False))

    advice = fix("To say what each stands for,", answers=None)
    suggested = []
    if labels is not None and not task.adversarial and strength(column.cells, labels) > CLEAR:
        codes = np.array([words.index(kind) for kind in kinds], np.int16)[which]
        suggested.append(as_option(best_meaning(count_pairs(codes, labels, classes))))
    elif labels is None and values <= {-1, 1, 2} and not is_ambiguous(task):
        suggested.append(as_option(tuple(range(classes))))
    if suggested:
        advice = fix("To read them in the way that fits,", answers=suggested[0])
    others = map(as_option, permutations(range(classes))) if classes <= 3 else ()
    raise Ask(
        f"{table.place(int(rows[0]))}: {found}.",
        advice,
        code="own_codes",
        question="What does each answer stand for?",
        choices={option: option for option in (*suggested, *others)},
    )


def _invalid(
    table: Table, task: Task, columns: AnswerColumns, answers: Answers, *, is_written: bool
) -> InputError:
    values, column = answers.predictions.values, columns.column
    rows = np.flatnonzero(is_invalid(values))
    cell = " ".join(part.cells[int(rows[0])].as_py() for part in columns.read)
    found = f"{quoted(cell)} is not" if cell else "the prediction is empty, but should be"
    problem = f"{table.place(int(rows[0]))}: {found} {_expected(task, column)}."
    own_words = [_OWN_WORDS] if task.labels and column else []
    if len(rows) == len(table) and cell in ("-1", "-1.0"):
        return InputError(
            f"{problem} No row has a valid prediction. The test data uses -1 as a placeholder for "
            "its private labels, so this looks like the label column. Give your model's "
            "predictions instead.",
            code="placeholder_labels",
        )
    if is_written:
        count = "The answers are" if len(rows) > len(table) / 2 else "Some answers are"
        return Ask(
            f"{problem} {count} written as free text.",
            fix("To find the answer in each text,", extract=True),
            code="free_text",
            question="Find the answer within each text?",
            choices={"Yes": True},
        )
    if len(rows) == len(table):
        advice = fix("Check the column. If the file is for a different task,", task=None)
        problem += " No row has a valid prediction."
        return InputError(problem, advice, *own_words, code="invalid_answers")
    if len(rows) > 1:
        places = first_few(map(str, table.lines[rows[1:7]]), 5)
        unit = f"{table.unit}s" if len(rows) > 2 else table.unit
        problem += f" In all, {len(rows):,} predictions are invalid: see also {unit} {places}."
    if column and own_words and cell and len(rows) > len(table) / 10:
        is_one_word = len(distinct(column.cells.take(rows))[0]) == 1
        if is_one_word and len(np.unique(values[values != INVALID])) < len(task.labels):
            return InputError(problem, _OWN_WORDS, code="own_codes")  # it stands for that class
    treated = "the mean prediction" if task.kind == "regression" else "wrong"
    return Ask(
        f"{problem} Correct {'them' if len(rows) > 1 else 'it'}.",
        fix(f"Or, to score invalid predictions as {treated},", keep_invalid=True),
        code="invalid_answers",
        question=f"Score the invalid predictions as {treated}?",
        choices={"Yes": True},
    )


def _expected(task: Task, column: Column | None) -> str:
    if column is None:
        return "a finite score for each class"
    if not task.labels:
        return "a finite number"
    expected = f"a label of {task.name}: {first_few(task.labels, 20)}"
    has_digits = [*map(fold, task.server_labels)] != [*map(fold, task.labels)]
    if has_digits and not is_ambiguous(task):
        expected += f" (or {first_few(task.server_labels, 20)})"
    return expected
