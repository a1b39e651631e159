"""Read a user's table of categories: which example each row is, and which columns hold tags."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.custom.labelled import tags_in, texts_in
from glue_core.datasets.tags import ALL, distinct_tags
from glue_core.errors import InputError
from glue_core.formats import read_table
from glue_core.formats.grid import Lexicon
from glue_core.formats.ids import BadIdError, out_of_range, repeated
from glue_core.formats.numbers import number
from glue_core.formats.profile import Column, Profile, find_column, profile_of
from glue_core.formats.table import Table, quoted
from glue_core.ingest import Upload
from glue_core.ingest.sentences import input_columns, match_texts
from glue_core.labels import read_classes
from glue_core.notices import fix
from glue_core.text import fold, listed, squash
from glue_core.vocabulary import Role

MAX_CATEGORIES = 300  # every run is scored on each of them, on every draw

_YES = {"1", "true", "yes", "y", "x", "✓", "✔"}
_NO = {"0", "false", "no", "n", ""}
_BLANK = {"nan", "na", "n/a", "#n/a", "<na>", "null", "-"}
_CHOOSE = fix("To name the columns of categories,", columns=None)

Matches = list[list[int]]  # for each row of the table, the examples that it stands for


@dataclass(frozen=True, eq=False)
class TagTable:
    frame: pd.DataFrame  # a row for each example, and `;` between the tags of a cell
    notes: tuple[str, ...]


def read_tags(file: Upload, task: Task, split: str, wanted: Sequence[str] = ()) -> TagTable:
    """Read a table of categories. `wanted` names its columns of tags, if not all that can be."""
    try:
        return _read(file, task, split, wanted)
    except BadIdError as error:  # unlike predictions, these rows are never placed by their order
        raise InputError(f"{error.fault} {_how_to_place(task)}", code=error.notice.code) from error


def _how_to_place(task: Task) -> str:
    return (
        "Give each example's position, counting from 0, in a column named index. Or give its texts "
        f"instead: {listed(task.inputs)}."
    )


def _read(file: Upload, task: Task, split: str, wanted: Sequence[str]) -> TagTable:
    headings = (*task.inputs, *task.columns.values(), *wanted, "tag", "tags", "category", "text")
    lexicon = Lexicon(frozenset({"true", "false"}), frozenset(map(squash, headings)))
    table = read_table(file.name, file.data, lexicon)
    inputs = datasets.load(task, split)[list(task.inputs)]
    if not any(table.names):  # among words alone, the reader cannot tell a header from the data
        first = tuple(texts_in(table, column)[0] for column in range(len(table.columns)))
        if profile_of(table).ids or len(table) < 2 or inputs.isin(first).any(axis=None):
            raise InputError(
                f"{table.file} has no header. Add a first line that names its columns.",
                code="no_header",
            )
        below = tuple(cells[1:] for cells in table.columns)
        table = replace(table, names=first, columns=below, lines=table.lines[1:])
    profile = profile_of(table)
    table, texts = profile.table, input_columns(profile.columns, inputs, task)
    texts |= {name: c for name in task.inputs for c in profile.columns if c.word == squash(name)}
    matches = _matches(profile, task, split, texts, inputs)
    used = {column.index for column in texts.values()} | {profile.ids.column if profile.ids else -1}
    columns, notes = _tag_columns(profile, task, used, wanted)
    frame = pd.DataFrame(index=range(len(inputs)))
    for heading, cells in columns.items():
        tags: list[list[str]] = [[] for _ in range(len(inputs))]
        for cell, examples in zip(cells, matches, strict=True):
            for example in examples:
                tags[example] += filter(None, [cell])
        frame[heading] = [";".join(own) for own in tags]
    if (covered := len({example for examples in matches for example in examples})) < len(inputs):
        notes.append(
            f"It has {covered:,} of the {len(inputs):,} examples. The others are in no category."
        )
    return TagTable(frame, tuple(f"{table.file}: {note}" for note in (*table.notices, *notes)))


def _matches(
    profile: Profile, task: Task, split: str, texts: dict[str, Column], inputs: pd.DataFrame
) -> Matches:
    """Rows are placed as those of predictions are, but a text stands for all its examples."""
    table, ids = profile.table, profile.ids
    if ids and ids.count < len(table):
        raise repeated(table, ids)
    rows = profile.rows_in(task, split) if ids else None
    if not texts and rows is None:
        if ids:
            raise out_of_range(table, ids, task, split)
        raise InputError(
            f"{table.file} does not say which example of {task.name} {task.split_name(split)} each "
            f"row is. {_how_to_place(task)}",
            code="no_ids",
        )
    if texts:
        cells = {name: texts_in(table, column.index) for name, column in texts.items()}
        by_texts = match_texts(table, cells, task, split, rows, shared=True)
        if rows is None or not np.array_equal(rows, by_texts):
            return _with_same_texts(by_texts.tolist(), inputs[list(texts)])
    assert rows is not None
    return [[row] for row in rows.tolist()]


def _with_same_texts(rows: list[int], inputs: pd.DataFrame) -> Matches:
    """A text that is repeated as often in the table as in the split is matched in order."""
    keys = [tuple(map(squash, texts)) for texts in inputs.itertuples(index=False)]
    examples, counts = defaultdict(list), Counter(keys[row] for row in rows)
    for example, key in enumerate(keys):
        examples[key].append(example)
    return [
        [row] if counts[keys[row]] == len(examples[keys[row]]) else examples[keys[row]]
        for row in rows
    ]


def _tag_columns(
    profile: Profile, task: Task, used: set[int], wanted: Sequence[str]
) -> tuple[dict[str, list[str]], list[str]]:
    table = profile.table
    chosen = [find_column(table, name) for name in wanted]
    if None in chosen:
        raise InputError(
            f"{table.file} has no column {quoted(wanted[chosen.index(None)])}. It has: "
            f"{', '.join(map(quoted, filter(None, table.names[:20])))}.",
            _CHOOSE,
        )
    columns: dict[str, list[str]] = {}
    notes, count = [], 0
    for column in (
        c for c in range(len(table.columns)) if (c in chosen if wanted else c not in used)
    ):
        heading = table.title(column).replace(";", ",")
        if not wanted and (held := _other_role(profile.columns[column], task)):
            notes.append(f"The column {quoted(heading)} was left out, because it holds {held}.")
            continue
        cells = _cells(table, column, heading)
        tags = distinct_tags(pd.Series(cells))
        if not tags:
            notes += [f"The column {quoted(heading)} has no tags."] if table.names[column] else []
        elif not wanted and len(tags) > max(20, sum(map(bool, cells)) / 2):
            notes.append(
                f"The column {quoted(heading)} was left out, because most of its cells differ."
            )
        elif heading == ALL or fold(heading) in map(fold, columns):
            problem = "is the name of the whole task" if heading == ALL else "is repeated"
            raise InputError(f"{table.file}: the heading {quoted(heading)} {problem}. Rename it.")
        elif (count := count + len(tags)) > MAX_CATEGORIES:
            raise InputError(
                f"{table.file} has more than {MAX_CATEGORIES} categories, which is the limit. The "
                f"column {quoted(heading)} has {len(tags):,}. Merge rare tags, or leave a "
                "column out.",
                _CHOOSE,
            )
        else:
            columns[heading] = cells
    if not columns:
        advice = "Add a column of tags, or a column of 0 and 1 for each category."
        raise InputError(" ".join([f"{table.file} has no categories.", *notes, advice]), _CHOOSE)
    return columns, notes


def _cells(table: Table, column: int, heading: str) -> list[str]:
    """Each row's tags. In a column that says yes or no, the heading is the tag."""
    cells = ["" if fold(cell) in _BLANK else cell for cell in tags_in(table, column)]
    words = {
        cell: f"{number(cell):g}" if number(cell) in (0, 1) else fold(cell) for cell in {*cells}
    }
    strays = [row for row, cell in enumerate(cells) if words[cell] not in _YES | _NO]
    if not strays:
        return [heading if words[cell] in _YES else "" for cell in cells]
    if len(strays) < sum(map(bool, cells)) / 10:
        raise InputError(
            f"{table.place(strays[0])}: {quoted(cells[strays[0]])} in the column {quoted(heading)} "
            "is neither 0 nor 1, as nearly all of its other cells are. Correct it. If the column "
            "holds tags, write them as words."
        )
    return cells


def _other_role(column: Column, task: Task) -> str:
    """What a column holds, if its heading says that it is not tags.

    A heading such as `target` or `reference` may be a category's too, so its cells must be labels.
    """
    are_labels = column.is_numeric or read_classes(task, column.sample).valid.mean() > 0.5
    if column.is_headed_as_labels(task) and are_labels:
        return "labels"
    return {Role.PREDICTION: "predictions", Role.ID: "ids"}.get(column.role, "")
