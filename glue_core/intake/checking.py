"""Check one file against its task and split."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core import corpus
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import CorpusMissingError, InputError
from glue_core.intake import matching
from glue_core.intake.answers import read_answers
from glue_core.intake.columns import choose_column, unchosen
from glue_core.intake.orders import Given, order_for, parse_orders
from glue_core.intake.records import Hints, Reading
from glue_core.intake.scan import Candidate
from glue_core.intake.table import Scores, Table, quoted
from glue_core.intake.texts import rows_by_text
from glue_core.predictions import Predictions
from glue_core.text import listed


def check_table(
    find: Candidate,
    table: Table,
    task: Task,
    split: str,
    benchmark: Benchmark,
    hints: Hints,
    given: Sequence[Given],
    present: Sequence[Task],
) -> tuple[Reading, Predictions | None]:
    """`hints` and `given` are the whole submission's, and `present` are its tasks."""
    mine = find.hints
    reading = Reading(find.file, task.key, split, len(table), table.format)
    problems, notices = [], list(table.notices)
    rows = labels = None
    try:
        meant = bool(table.writer or ((mine.task or hints.task) and (mine.split or hints.split)))
        rows = matching.rows_of(table, find.ids, task, split, benchmark, meant=meant)
        if (by_text := rows_by_text(table, task, split, rows)) is not None:
            rows = by_text
            notices.append("The rows were out of order, and were placed by their sentences.")
        if gold := corpus.gold(task, split):
            labels = gold.labels if rows is None else gold.labels[rows]
    except CorpusMissingError as error:
        return replace(reading, problems=(str(error),)), None
    except InputError as error:
        problems.append(str(error))
    try:
        wanted = mine.column or hints.column
        choice = choose_column(table, task, find.ids.column if find.ids else None, wanted)
        reading = replace(reading, columns=choice.candidates)
        if choice.column is None and choice.class_scores is None:
            raise unchosen(table, choice, wanted)
        order = order_for(task, parse_orders(mine.labels, benchmark), ())
    except InputError as error:
        return replace(reading, problems=(*problems, str(error))), None
    order = order or order_for(task, given, present)
    if problems:  # with its rows unplaced, nothing can be said of the order
        order = order or task.labels
    keep_invalid = mine.keep_invalid or hints.keep_invalid
    answers = read_answers(table, task, choice, order, labels, keep_invalid=keep_invalid)
    how = [table.format, *_whence(find, table, choice.column, rows, hints), answers.how]
    reading = replace(
        reading,
        how="; ".join(how),
        column=None if choice.column is None else table.title(choice.column),
        numeric=bool(answers.order),
        labels=answers.order,
        suggested_labels=answers.suggested,
        problems=(*problems, *answers.problems),
        notices=(*notices, *([] if problems else answers.notices)),
    )
    if reading.problems:
        return reading, None
    values, probabilities = answers.values, answers.probabilities
    if rows is not None and (rows[1:] < rows[:-1]).any():
        by_row = np.argsort(rows)
        rows, values = rows[by_row], values[by_row]
        probabilities = None if probabilities is None else probabilities[by_row]
    partial = len(values) < task.split(split).rows
    return reading, Predictions(values, probabilities, rows if partial else None)


def _whence(
    find: Candidate, table: Table, column: int | None, rows: NDArray[Any] | None, hints: Hints
) -> Iterator[str]:
    """In words, whatever was decided for the user about a table's task, rows and column."""
    if not (find.clues.own or find.hints.task or hints.task):
        yield f"task known by its {'folder or its ' * bool(find.clues.tasks)}number of rows"
    if find.ids and rows is not None:
        shifts = find.ids.values - rows
        if shifts.min() != shifts.max():
            yield "rows found by the data's own ids or sentences"
        elif shifts[0] or not find.ids.unbroken:
            yield f"ids counted from {shifts[0]}"
    if column is not None and len(table.columns) > 1:
        yield f"column {quoted(table.names[column]) if table.names[column] else column + 1}"


def check_scores(
    find: Candidate, scores: Scores, task: Task, split: str
) -> tuple[Reading, dict[str, float]]:
    """One metric is never taken for another: each figure keeps its own name."""
    reading = Reading(find.file, task.key, split, scores.rows or 0, find.form, reported=True)
    if not task.has(split):
        problem = f"{find.file}: {task.name} has no {split} split. Check --split."
        return replace(reading, problems=(problem,)), {}
    rows = task.split(split).rows
    if scores.rows not in (None, rows) or (scores.limited and scores.rows is None):
        count = "some" if scores.rows is None else f"{scores.rows:,}"
        problem = (
            f"{find.file} has scores for {count} rows; {task.name} {split} has {rows:,}. Evaluate "
            "on the whole split, or give the predictions, with ids, to score a subset."
        )
        return replace(reading, problems=(problem,)), {}
    known = {metric: value for metric, value in scores.metrics.items() if not math.isnan(value)}
    own = {metric: value for metric, value in known.items() if metric in task.metrics}
    figures = own or known
    if not figures:
        problem = (
            f"{find.file}: the scores are undefined (NaN), as a correlation is when the "
            "predictions are constant. Check the training run."
        )
        return replace(reading, problems=(problem,)), {}
    names = listed(map(task.metric_name, figures))
    notices = []
    if lacking := [task.metric_name(metric) for metric in task.metrics if metric not in own]:
        notices.append(
            f"The file reports {names} but no {listed(lacking)}, so {task.name} has no score: one "
            "metric is never taken for another."
        )
    how = f"{find.form}; self-reported {names}"
    return replace(reading, rows=rows, how=how, notices=tuple(notices)), figures
