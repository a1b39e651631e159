"""Read a file of a user's own labelled data, as tolerantly as predictions are read."""

import json
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from glue_core.benchmark import Task
from glue_core.custom.declaration import OwnTask
from glue_core.errors import InputError
from glue_core.formats import read_table
from glue_core.formats.decoding import WESTERN
from glue_core.formats.grid import Lexicon
from glue_core.formats.profile import find_column, profile_of
from glue_core.formats.table import Table, quoted
from glue_core.ingest import gather
from glue_core.labels import BOOLEANS, read_classes, read_labels, vocabulary
from glue_core.text import fold, squash
from glue_core.vocabulary import ID_HEADINGS


@dataclass(frozen=True, eq=False)
class Labelled:
    frame: pd.DataFrame  # as the corpus keeps it
    ids: tuple[int, ...]  # the file's own, where they are not the rows' positions
    numbered: bool  # the file gives its classes as 0, 1, ...
    tags: tuple[str, ...]  # the tag columns that it has
    notes: tuple[str, ...]


def read_labelled(path: Path, task: Task, own: OwnTask, *, needs_labels: bool) -> Labelled:
    """Read one split's texts, labels and tags from the user's file."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a CSV, TSV or JSON Lines file.")
    headings = frozenset(squash(name) for name in (*own.inputs, *own.tags, own.label))
    lexicon = Lexicon(frozenset([*vocabulary(task), *BOOLEANS]), headings)
    (file,) = gather([path])
    table, ids, notes = _with_ids(read_table(file.name, file.data, lexicon, own.encoding), own)
    if not own.encoding and any(name in table.format for name in WESTERN.values()):
        notes.append(
            "It is not UTF-8, so it was read as Western European text. If that is wrong, set "
            'encoding = "...".'
        )
    frame = pd.DataFrame(
        {name: texts_in(table, _needed(table, name, "inputs")) for name in own.inputs}
    )
    tags = {name: find_column(table, name) for name in own.tags}
    for name, column in tags.items():
        frame[name] = "" if column is None else tags_in(table, column)
    label = _needed(table, own.label, "label") if needs_labels else find_column(table, own.label)
    numbered = False
    unfilled = {"", "-1"} - set(task.labels)  # the hub writes -1 where labels are private
    if label is not None and (needs_labels or not set(texts_in(table, label)) <= unfilled):
        advice = f"Correct the file, or `{'labels' if task.labels else 'bounds'}` in the TOML file."
        frame["label"] = read_labels(table, label, task, advice)
        classes = read_classes(task, table.columns[label])
        numbered = classes.numeric and not classes.boolean
    elif not needs_labels:
        notes.append(f"It has no labels in a column '{own.label}', so it will not be scored.")
    found = tuple(name for name, column in tags.items() if column is not None)
    said = tuple(f"{table.file}: {note}" for note in (*table.notices, *notes))
    return Labelled(frame, ids, numbered, found, said)


def _with_ids(table: Table, own: OwnTask) -> tuple[Table, tuple[int, ...], list[str]]:
    """Predictions that carry the data's own ids can then be placed by them."""
    used = {squash(name) for name in (*own.inputs, *own.tags, own.label)}
    if not any(squash(name) in {*ID_HEADINGS} - used for name in table.names):
        return table, (), []
    with suppress(InputError):
        profile = profile_of(table)
        if profile.ids is None or np.array_equal(profile.ids.values, np.arange(profile.size)):
            return profile.table, (), []
        if profile.size == len(profile.table):
            return profile.table, tuple(profile.ids.values.tolist()), []
    note = "Its ids are not unique integers, so prediction files must number the examples from 0."
    return table, (), [note]


def _needed(table: Table, name: str, key: str) -> int:
    column = find_column(table, name)
    if column is None:
        has = ", ".join(map(quoted, filter(None, table.names[:20]))) or "no header"
        raise InputError(
            f"{table.file} has no column '{name}'; it has {has}. Correct `{key}` in the TOML file, "
            "or the file's header."
        )
    return column


def texts_in(table: Table, column: int) -> list[str]:
    """Composed, so that a tag or a word is one thing however its accents were stored."""
    return [unicodedata.normalize("NFC", cell) for cell in table.columns[column].to_pylist()]


def tags_in(table: Table, column: int) -> list[str]:
    """Read a column's tags, with `;` between them. As on cards, a tag keeps its first spelling."""
    cells = texts_in(table, column)
    spellings: dict[str, str] = {}
    tidied = {}
    for cell in dict.fromkeys(cells):
        tags = filter(None, map(str.strip, _without_brackets(cell).split(";")))
        tidied[cell] = ";".join(spellings.setdefault(fold(tag), tag) for tag in tags)
    return [tidied[cell] for cell in cells]


def _without_brackets(cell: str) -> str:
    """A list of tags, as JSON or as pandas writes it; or tags with `;` between them."""
    if cell.startswith("[") and cell.endswith("]"):
        with suppress(ValueError, RecursionError):
            cell = ";".join(map(str, json.loads(cell if '"' in cell else cell.replace("'", '"'))))
    return " ".join(cell.split())
