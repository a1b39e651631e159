"""Take one table of answers through its decisions: rows, column, labels, and then the vetoes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.numbers import sample
from glue_core.formats.profile import find_column
from glue_core.formats.table import Table
from glue_core.ingest import replies
from glue_core.ingest.answers import Answers, read_plain
from glue_core.ingest.free_text import extract, own_words
from glue_core.ingest.invalid import check_valid, of_diverged_training
from glue_core.ingest.orders import Order, order_for, parse_orders
from glue_core.ingest.outcomes import Result
from glue_core.ingest.parts import BATCH, Records
from glue_core.ingest.records import Reading
from glue_core.ingest.rules import Chosen
from glue_core.ingest.rules.column import AnswerColumns, ColumnEvidence, decide_column
from glue_core.ingest.rules.rows import RowEvidence, decide_rows
from glue_core.ingest.sources import Source
from glue_core.ingest.true_labels import find_true_labels, public_labels
from glue_core.ingest.vetoes import VETOES, Decided
from glue_core.labels import read_classes
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import INVALID, Predictions, folded
from glue_core.text import counted, listed
from glue_core.vocabulary import Role


def read_answers(
    source: Source, task: Task, split: str, beside: Sequence[Task], *, assumed: bool
) -> Result:
    """Read a table's predictions. The run has the tasks `beside` it; its split may be `assumed`."""
    part, profile, options = source.part, source.profile, source.options
    assert isinstance(part, Records) and profile is not None
    shown = source.shown
    if shown and shown.task == task and shown.split != split and not task.diagnostic:
        raise InputError(
            f"{source.file} is {task.with_split(shown.split)}'s by {shown.by}, so it cannot be "
            f"scored as {split}.",
            fix(f"To score it as {shown.split},", split=shown.split),
            code="other_split",
        )
    own_order = order_for(task, parse_orders(source.own_options.labels, source.benchmark), ())
    order = own_order or order_for(task, parse_orders(options.labels, source.benchmark), beside)
    table = profile.table
    confirmed = bool(part.tool or (options.task and options.split))
    row_evidence = RowEvidence(profile, task, split, source.benchmark, confirmed)
    aligned = decide_rows(row_evidence)
    alignment = aligned.value

    labels = public_labels(task, split, alignment.rows)
    named = find_column(table, options.column) if options.column else None
    true_labels = find_true_labels(profile.answer_columns(task), task, labels, named)
    evidence = ColumnEvidence(
        profile, task, options, part.tool, true_labels, source.clues.says_predictions
    )
    chosen, answers = Chosen(AnswerColumns(None)), of_diverged_training(evidence)
    notices = [*part.notices, *(notice(text, code="rows_skipped") for text in table.notices)]
    notices += aligned.notices
    if answers is None:
        chosen = decide_column(evidence)
        answers = _read_columns(evidence, chosen.value, order)
        decided = Decided(source, row_evidence, alignment, evidence, chosen.value, answers, assumed)
        notices += [*answers.notices, *(remark for veto in VETOES for remark in veto(decided))]
    else:
        notices += answers.notices

    predictions, dropped = _in_split_order(table, task, split, alignment.rows, answers.predictions)
    if part.tool == BATCH and predictions.partial:
        told = (
            "The batch has no line for some examples. Requests that failed are in its error file. "
            "To count them as wrong, give that file too."
        )
        notices.append(notice(told, code="batch_incomplete"))
    column, id_columns = chosen.value.column, (profile.ids, *profile.other_ids)
    others = [c.title for c in evidence.columns if c.role is Role.PREDICTION or c is column]
    reading = Reading(
        source.file,
        task.key,
        split,
        len(predictions.values),
        "; ".join(filter(None, (aligned.because, chosen.because, answers.how))),
        columns=tuple(others) if len(others) > 1 else (),
        column=column.title if column else None,
        numeric=answers.numbered,
        labels=answers.coding.order if answers.coding and answers.numbered else (),
        id_columns=tuple(
            table.title(ids.column) for ids in id_columns if ids and profile.other_ids
        ),
        id_column=table.title(alignment.ids.column) if alignment.ids else None,
        free_text=answers.free_text,
        notices=(*notices, *dropped),
    )
    return Result(source, task, reading, predictions)


def _read_columns(evidence: ColumnEvidence, columns: AnswerColumns, order: Order | None) -> Answers:
    task, column = _as_answered(evidence, columns, order), columns.column
    if column and replies.is_free_text(evidence, task, column):
        answers = replies.read_replies(evidence, task, column)
    else:
        answers = read_plain(evidence, task, columns, order)
        answers = replies.with_replies(answers, evidence, column) if column else answers
    notices = [*answers.notices, *check_valid(evidence, task, columns, answers)]
    predictions, own = answers.predictions, evidence.task
    if task is not own:
        predictions = folded(predictions, own.folded_classes)
        merged = [label for label in own.folds if label not in own.labels]
        told = (
            f"These are three-way answers, and {own.name} has two labels. So {listed(merged)} "
            f"{'count' if len(merged) > 1 else 'counts'} as {own.folds['contradiction']}."
        )
        notices.append(notice(told, code="answers_folded"))
    return replace(answers, predictions=predictions, notices=tuple(notices))


def _as_answered(evidence: ColumnEvidence, columns: AnswerColumns, order: Order | None) -> Task:
    """A task that has two labels may be answered by a model that has three."""
    task, options = evidence.task, evidence.options
    if not task.folds:
        return task

    def readable(reading: Task) -> int:
        if order:
            return len(order) == len(reading.labels)
        if columns.column is None:
            assert columns.class_scores is not None
            return bool(columns.class_scores.probabilities.shape[1] == len(reading.labels))
        if not (options.extracts or columns.column.role is Role.REPLY):
            return int(read_classes(reading, columns.column.cells).valid.sum())
        cells, words = sample(columns.column.cells, 500), own_words(reading, options.answers)
        return int(
            (extract(reading, cells, words, options.extract_pattern).values != INVALID).sum()
        )

    return max((task, task.unfolded), key=readable)


def _in_split_order(
    table: Table, task: Task, split: str, rows: NDArray[Any], answers: Predictions
) -> tuple[Predictions, list[Notice]]:
    """One answer for each example. Rows that repeat an example must agree."""
    size = task.split(split).rows
    if (rows[1:] > rows[:-1]).all():
        return replace(answers, rows=rows if len(rows) < size else None), []
    examples, firsts, which = np.unique(rows, return_index=True, return_inverse=True)
    values, earlier = answers.values, firsts[which]
    same = values == values[earlier]
    if task.kind == "regression":  # another batch may change the last digits
        same = np.isclose(values, values[earlier], rtol=0.01, atol=0.001, equal_nan=True)
    if not same.all():
        row = int(same.argmin())
        raise InputError(
            f"{table.place(row)}: this example is repeated, with another prediction than on "
            f"{table.place(int(earlier[row]))}. In all, {counted(int((~same).sum()), 'row')} "
            "disagree with an earlier one. Give each example only once. If these are several runs, "
            "tell them apart in a column named model, prompt or seed.",
            code="example_repeated",
        )
    notices = []
    if len(firsts) < len(rows):
        told = (
            f"Dropped {counted(len(rows) - len(firsts), 'repeated row')} with the same "
            "predictions. Evaluation on several GPUs repeats examples to fill its last batch."
        )
        notices.append(notice(told, code="repeats_dropped"))
    return answers.take(firsts, examples if len(examples) < size else None), notices
