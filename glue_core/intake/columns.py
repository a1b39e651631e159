"""Choose the column, or the columns, that hold a table's predictions."""

import re
from dataclasses import dataclass

import numpy as np

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.intake import conventions as usual
from glue_core.intake.ids import numbers_rows
from glue_core.intake.labels import fold, read_classes
from glue_core.intake.probabilities import (
    ClassScores,
    find_class_scores,
    is_fractional,
    list_width,
    single_probability,
)
from glue_core.notices import fix
from glue_core.tables.headings import ANSWER_HEADINGS, ID_HEADINGS
from glue_core.tables.numbers import distinct, numbers, sample
from glue_core.tables.table import Table, quoted
from glue_core.text import squash


@dataclass(frozen=True, eq=False)
class Choice:
    """A column of answers, class scores, or both. With neither, the user has to choose."""

    column: int | None
    class_scores: ClassScores | None
    candidates: tuple[str, ...]


def find_column(table: Table, name: str) -> int | None:
    """By its heading, exactly or roughly, or by its number from 1."""
    titles = [table.title(column) for column in range(len(table.columns))]
    for same in (str, lambda title: squash(fold(title))):
        if same(name) in (spelled := [same(title) for title in titles]):
            return spelled.index(same(name))
    place = re.fullmatch(r"(?:column ?)?([0-9]{1,4})", name)
    return int(place[1]) - 1 if place and 0 < int(place[1]) <= len(titles) else None


def choose_column(table: Table, task: Task, ids: int | None, wanted: str | None) -> Choice:
    words = [squash(fold(name)) for name in table.names]
    inputs = {squash(name) for name in (*task.inputs, *task.tag_columns)}
    taken = inputs.union(ID_HEADINGS) - {""}
    free = [c for c, word in enumerate(words) if c != ids and word not in taken]
    if len(table.columns) == 1 and task.kind == "regression" and numbers_rows(table.columns[0]):
        free = []
    class_scores = find_class_scores(table, task, free) if task.labels else None
    others = [c for c in free if not class_scores or c not in class_scores.columns]
    readable = [column for column in others if _is_readable(table, task, column)]
    named = [c for c in others if _names_predictions(table, task, c, words[c])]
    offered = sorted({*readable, *named})
    candidates = tuple(map(table.title, offered)) if len(offered) + bool(class_scores) > 1 else ()
    if wanted is not None:
        column = find_column(table, wanted)
        if column is not None and class_scores and column in class_scores.columns:
            return Choice(None, class_scores, candidates)
        best = [] if column is None else [column]
        candidates = candidates or tuple(map(table.title, [] if best else offered or free))
    elif named:
        best = _without_twins(table, task, [c for c in named if c in readable] or named)
    elif class_scores:
        return Choice(None, class_scores, candidates)
    else:
        best = _likeliest(table, task, words, readable) or _last_resort(table, task, words, others)
    if len(best) != 1:
        return Choice(None, None, candidates or tuple(map(table.title, best)))
    if task.labels and (single := single_probability(table, task, best[0])):
        return Choice(None, single, candidates)
    if task.labels and not class_scores:
        scores = [c for c in others if c != best[0] and usual.SCORE_HEADING.search(words[c])]
        class_scores = single_probability(table, task, scores[0]) if len(scores) == 1 else None
    return Choice(best[0], class_scores, candidates)


def unchosen(table: Table, choice: Choice, wanted: str | None) -> InputError:
    names = ", ".join(map(quoted, choice.candidates[:20]))
    if wanted is not None:
        return InputError(
            f"{table.file} has no column {quoted(wanted)}. It has: {names}.",
            fix("To choose one,", column=None),
        )
    if not names:
        return InputError(f"{table.file} has no column of predictions. Add one named prediction.")
    return InputError(
        f"{table.file} has several columns that could be the predictions: {names}.",
        fix("To choose the one to score,", column=None),
    )


def _is_readable(table: Table, task: Task, column: int) -> bool:
    some = sample(table.columns[column])
    if task.kind == "text":
        return bool(np.isnan(numbers(some)).mean() > 0.5) and any(some.to_pylist())
    if task.kind == "regression":
        return bool(np.isfinite(numbers(some)).mean() > 0.5)
    return bool(read_classes(task, some).valid.mean() > 0.5)


def _names_predictions(table: Table, task: Task, column: int, word: str) -> bool:
    confidence = task.labels and usual.SCORE_HEADING.search(word) and is_fractional(table, column)
    return bool(usual.PREDICTION_HEADING.search(word)) and not confidence


def _without_twins(table: Table, task: Task, columns: list[int]) -> list[int]:
    """A column of class numbers beside the same classes by name leaves nothing to choose."""
    if len(columns) != 2 or not task.labels:
        return columns
    first, second = (distinct(table.columns[column])[1] for column in columns)
    by_name = [c for c in columns if not read_classes(task, sample(table.columns[c])).numeric]
    return by_name if len(by_name) == 1 and np.array_equal(first, second) else columns


def _likeliest(table: Table, task: Task, words: list[str], readable: list[int]) -> list[int]:
    """Of the columns that could be answers, leave out those that are likelier something else."""
    gold = squash(task.columns.get("label", "label"))
    columns = [
        column
        for column in readable
        if not usual.VERDICT_HEADING.search(words[column])
        and not (usual.GOLD_HEADING.search(words[column]) and len(readable) > 1)
    ]
    if task.labels:
        columns = [c for c in columns if not is_fractional(table, c)] or columns
    if task.kind == "text":
        return [c for c in columns if words[c] in ANSWER_HEADINGS] or columns
    # Beside `output` or `answer`, `label` is the gold column.
    models = [c for c in columns if words[c] in ANSWER_HEADINGS - {"label", "labels", gold}]
    return models or columns


def _last_resort(table: Table, task: Task, words: list[str], free: list[int]) -> list[int]:
    """No column reads as answers: the one whose cells the error should then point at."""
    scores = [c for c in free if is_fractional(table, c)]
    width = max([len(scores), *(list_width(table, column) for column in free)])
    if width > 1 and not any(words[column] for column in scores):
        expected = (
            f"has {len(task.labels)} classes" if task.labels else "needs one prediction per row"
        )
        raise InputError(
            f"{table.file} has {width} class scores per row, but {task.name} {expected}. Check the "
            "task, or save one label per row."
        )
    filled = [c for c in free if any(sample(table.columns[c]).to_pylist())]
    usable = [c for c in filled if not usual.GOLD_HEADING.search(words[c])]
    return [c for c in usable if words[c] in ANSWER_HEADINGS] or scores or usable[-1:]
