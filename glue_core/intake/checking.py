"""Check one file against its task and split."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core import corpus
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import CorpusMissingError, InputError
from glue_core.intake import matching
from glue_core.intake.answers import read_answers
from glue_core.intake.columns import choose_column, find_column, unchosen
from glue_core.intake.folding import as_answered, in_two_labels
from glue_core.intake.orders import Given, order_for, parse_orders
from glue_core.intake.records import Hints, Reading, ReportedScores
from glue_core.intake.scan import Candidate
from glue_core.intake.texts import rows_by_text
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import Predictions
from glue_core.tables.table import Table, quoted
from glue_core.text import listed


@dataclass(frozen=True)
class Request:
    """What holds for all the files of a submission."""

    benchmark: Benchmark
    hints: Hints
    orders: Sequence[Given]


@dataclass(frozen=True)
class Checked:
    """How a file was read, and its results unless it has problems."""

    candidate: Candidate
    reading: Reading
    predictions: Predictions | None = None
    reported: dict[str, float] = field(default_factory=dict)

    def repeats(self, other: "Checked") -> bool:
        return bool(self.reported) and self.reported.items() <= other.reported.items()


def check(
    candidate: Candidate,
    split: str,
    request: Request,
    beside: Sequence[Candidate],
    *,
    assumed: bool,
) -> Checked:
    """`beside` holds all the files for the split. With `assumed`, nothing showed this one's."""
    if candidate.problem or candidate.task is None:
        return Checked(candidate, failed(candidate, candidate.problem or notice("")))
    if candidate.scores:
        reading, reported = _check_scores(candidate, candidate.scores, candidate.task, split)
        return Checked(candidate, reading, reported=reported)
    assert candidate.table is not None
    reading, predictions = _check_table(
        candidate, candidate.table, candidate.task, split, request, beside
    )
    remarks = [*reading.notices]
    if assumed and predictions and not request.hints.split:
        remarks += _assumption(candidate, candidate.table, candidate.task, split)
    remarks = [remark.model_copy(update={"task": candidate.task.key}) for remark in remarks]
    return Checked(candidate, replace(reading, notices=tuple(remarks)), predictions)


def failed(candidate: Candidate, problem: Notice) -> Reading:
    task = candidate.task or (candidate.clues.tasks[0][0] if candidate.clues.own else None)
    rows = len(candidate.table or ())
    return Reading(
        candidate.file, task.key if task else None, None, rows, candidate.form, problems=(problem,)
    )


def _assumption(candidate: Candidate, table: Table, task: Task, split: str) -> Iterator[Notice]:
    other = next(name for name in matching.SPLITS if name != split)
    if matching.whole_splits(task, len(table)):
        cause = f"{task.name}'s dev and test sets are the same size"
    elif other in matching.possible_splits(task, table, candidate.ids):
        cause = "These ids are in both dev and test"
    else:
        return
    yield notice(
        f"{cause}, and the file does not say which it is for. It was read as {split}.",
        fix(f"If it is {other},", split=other),
    )


def _check_table(
    candidate: Candidate,
    table: Table,
    task: Task,
    split: str,
    request: Request,
    beside: Sequence[Candidate],
) -> tuple[Reading, Predictions | None]:
    mine, hints, benchmark = candidate.hints, request.hints, request.benchmark
    reading = Reading(candidate.file, task.key, split, len(table), table.format)
    problems, notices = [], [*map(notice, table.notices)]
    rows = labels = None
    try:
        meant = bool(table.writer or ((mine.task or hints.task) and (mine.split or hints.split)))
        rows = matching.rows_of(table, candidate.ids, task, split, benchmark, meant=meant)
        if (by_text := rows_by_text(table, task, split, rows)) is not None:
            rows = by_text
            notices.append(
                notice(
                    "The rows were out of order, so they were matched to the examples by their "
                    "sentences."
                )
            )
        if gold := corpus.gold(task, split):
            labels = gold.labels if rows is None else gold.labels[rows]
    except CorpusMissingError as error:
        return replace(reading, problems=(error.notice,)), None
    except InputError as error:
        problems.append(error.notice)
    present = [one.task for one in beside if one.task and one.table and not one.problem]
    try:
        wanted = mine.column or _wanted_column(table, hints.column, beside)
        ids = candidate.ids.column if candidate.ids else None
        order = order_for(task, parse_orders(mine.labels, benchmark), ())
        order = order or order_for(task, request.orders, present)
        answered = as_answered(table, task, ids, wanted, order)
        choice = choose_column(table, answered, ids, wanted)
        reading = replace(reading, columns=choice.candidates)
        if choice.column is None and choice.class_scores is None:
            raise unchosen(table, choice, wanted)
    except InputError as error:
        return replace(reading, problems=(*problems, error.notice)), None
    if problems:  # with its rows unplaced, nothing can be said of the order
        order = order or answered.labels
    keep_invalid = mine.keep_invalid or hints.keep_invalid
    answers = read_answers(table, answered, choice, order, labels, keep_invalid=keep_invalid)
    if answered is not task:
        answers = in_two_labels(task, answers)
    how = [table.format, *_whence(candidate, table, choice.column, rows, hints), answers.how]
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


def _wanted_column(table: Table, name: str | None, beside: Sequence[Candidate]) -> str | None:
    """A column that is named for all files need be in only some of them."""
    if not name or find_column(table, name) is not None:
        return name
    elsewhere = any(one.table and find_column(one.table, name) is not None for one in beside)
    return None if elsewhere else name


def _whence(
    candidate: Candidate, table: Table, column: int | None, rows: NDArray[Any] | None, hints: Hints
) -> Iterator[str]:
    """In words, whatever was decided for the user about a table's task, rows and column."""
    if not (candidate.clues.own or candidate.hints.task or hints.task):
        clue = "folder or its number of rows" if candidate.clues.tasks else "number of rows"
        yield f"task inferred from its {clue}"
    if candidate.ids and rows is not None:
        shifts = candidate.ids.values - rows
        if shifts.min() != shifts.max():
            yield "rows matched by the dataset's ids or sentences"
        elif shifts[0] or not candidate.ids.unbroken:
            yield f"ids counted from {shifts[0]}"
    if column is not None and len(table.columns) > 1:
        yield f"column {quoted(table.names[column]) if table.names[column] else column + 1}"


def _check_scores(
    candidate: Candidate, scores: ReportedScores, task: Task, split: str
) -> tuple[Reading, dict[str, float]]:
    """One metric is never taken for another: each score keeps its own name."""
    reading = Reading(
        candidate.file, task.key, split, scores.rows or 0, candidate.form, reported=True
    )
    if not task.has(split):
        problem = f"{candidate.file}: {task.name} has no {split} split."
        return replace(reading, problems=(notice(problem),)), {}
    rows = task.split(split).rows
    if scores.rows not in (None, rows) or (scores.limited and scores.rows is None):
        count = "some" if scores.rows is None else f"{scores.rows:,}"
        problem = (
            f"{candidate.file} has scores for {count} examples; {task.name} {split} has {rows:,}. "
            "Evaluate on the whole split, or give predictions with ids to score a subset."
        )
        return replace(reading, problems=(notice(problem),)), {}
    known = {metric: value for metric, value in scores.metrics.items() if not math.isnan(value)}
    own = {metric: value for metric, value in known.items() if metric in task.metrics}
    reported = own or known
    if not reported:
        problem = (
            f"{candidate.file}: the scores are undefined (NaN). This happens to a correlation when "
            "all predictions are the same. Check the training run."
        )
        return replace(reading, problems=(notice(problem),)), {}
    names = listed(map(task.metric_name, reported))
    notices = []
    if lacking := [task.metric_name(metric) for metric in task.metrics if metric not in own]:
        notices.append(
            f"The file reports {names} but no {listed(lacking)}, so {task.name} has no score. One "
            "metric cannot replace another."
        )
    remarks = tuple(notice(text, task=task.key) for text in notices)
    how = f"{candidate.form}; self-reported {names}"
    return replace(reading, rows=rows, how=how, notices=remarks), reported
