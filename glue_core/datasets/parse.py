"""Turn a file of a benchmark's data into a table with Glueboard's columns, and check it."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from glue_core.benchmark import SourceFile, Task
from glue_core.errors import InputError
from glue_core.formats import read_table, strict
from glue_core.formats.grid import Lexicon
from glue_core.formats.ids import repeated
from glue_core.formats.profile import Profile, profile_of
from glue_core.formats.strict import AGAIN
from glue_core.formats.table import Table
from glue_core.notices import fix
from glue_core.text import squash


def parse(task: Task, name: str, content: bytes, source: SourceFile | None = None) -> pd.DataFrame:
    """Read the inputs, tags and any labels of an official or hub file."""
    header = source.header if source else ()
    return normalise(task, name, strict.read_frame(name, content, header, task.nest))


def read_edited(
    name: str, content: bytes, headings: Sequence[str], labels: Sequence[str] = ()
) -> Profile:
    """Read a table tolerantly, since a spreadsheet may have quoted and sorted it.

    The rows come back in the order of their ids, if those run without a gap.
    """
    lexicon = Lexicon(frozenset(map(squash, labels)), frozenset(map(squash, headings)))
    profile = profile_of(read_table(name, content, lexicon))
    table, ids = profile.table, profile.ids
    if ids is None:
        return profile
    if ids.count < len(table):
        raise repeated(table, ids)
    is_gapless = np.ptp(ids.values) == len(table) - 1
    return profile_of(table.take(ids.values.argsort())) if is_gapless else profile


def as_frame(table: Table) -> pd.DataFrame:
    """Return a table's cells, with the numbers of its lines as the index."""
    cells = (column.to_pylist() for column in table.columns)
    return pd.DataFrame(dict(zip(table.names, cells, strict=True)), index=table.lines)


def normalise(task: Task, name: str, raw: pd.DataFrame) -> pd.DataFrame:
    """Convert to our column names and class indices. `raw` is indexed by the file's lines."""
    by_word = {squash(str(column)): column for column in raw.columns}

    def column(key: str) -> "pd.Series[Any] | None":
        in_file = by_word.get(squash(task.columns.get(key, key)), by_word.get(squash(key)))
        return None if in_file is None else raw[in_file]

    frame = pd.DataFrame(index=raw.index)
    for key in (*task.inputs, *task.tag_columns, *filter(None, [task.group])):
        if (values := column(key)) is None:
            raise InputError(
                f"{name} has no column '{task.columns.get(key, key)}', which {task.name} needs; "
                f"it has {', '.join(map(str, raw.columns))}. Check that it is the right file."
            )
        frame[key] = values.astype("str").fillna("").str.strip()
    genre = None if "genre" in task.columns.values() else column("genre")  # MED's holds its tags
    if genre is not None and genre.astype(bool).any():
        frame["genre"] = genre.astype("str")
    if (labels := column("label")) is not None and has_labels(labels):
        frame["label"] = parse_labels(task, name, labels)
    return frame.reset_index(drop=True)


def has_labels(cells: "pd.Series[Any]") -> bool:
    """Say whether any cell has a label. The hub writes -1 where labels are private."""
    return not cells.astype("str").isin(("-1", "-1.0", "")).all()


def parse_labels(task: Task, name: str, cells: "pd.Series[Any]") -> "pd.Series[Any]":
    """Read a column of labels as class indices, numbers or lists of accepted answers."""
    if task.kind == "text":
        return cells.map(_answers)
    if task.kind == "regression":
        # Six decimals undo the hub's float32, so that every source gives the same labels.
        labels = pd.to_numeric(cells, errors="coerce").astype("float64").round(6)
        labels, expected = labels.where(np.isfinite(labels)), "a number"
    else:
        codes = {f"{code}{end}": code for code in range(len(task.labels)) for end in ("", ".0")}
        for names in (task.server_labels, task.labels):
            codes |= {label.casefold(): code for code, label in enumerate(names)}
        labels = cells.astype("str").str.strip().str.casefold().map(codes)
        expected = f"one of {', '.join(task.labels)}"
    if labels.isna().any():
        first = int(labels.isna().to_numpy().argmax())
        raise InputError(
            f"{name}, line {cells.index[first]}: the label '{cells.iloc[first]}' is not "
            f"{expected}. Correct it, and try again."
        )
    return labels if task.kind == "regression" else labels.astype("int16")


def fingerprint(task: Task, frame: pd.DataFrame) -> str:
    """Hash what a score depends on: the labels, and the tags of the rows."""
    labels = [list(label) if task.kind == "text" else label for label in frame["label"].tolist()]
    content = json.dumps([labels, *(frame[tag].tolist() for tag in task.tag_columns)])
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def check_rows(task: Task, split: str, name: str, rows: int) -> None:
    """Refuse a file that does not have the split's number of rows."""
    declared = task.split(split)
    if rows != declared.rows:
        cause = declared.withdrawn.get(rows)
        raise InputError(
            f"{name} has {rows:,} rows; {task.name} {split} has {declared.rows:,}. "
            + (f"That is the size of {cause}. " if cause else "")
            + "Use the complete, current version of the file.",
            fix("To download it,", command="data fetch"),
        )


def check(task: Task, split: str, name: str, frame: pd.DataFrame) -> None:
    """Refuse a file that is not the declared split."""
    check_rows(task, split, name, len(frame))
    declared = task.split(split)
    if "label" not in frame:
        if declared.public and split != "test":
            raise InputError(
                f"{name} has no labels, but {task.name} {split} should have them. {AGAIN}"
            )
    elif declared.fingerprint and fingerprint(task, frame) != declared.fingerprint:
        raise InputError(
            f"{name} has the right size for {task.name} {split}, but its labels differ. Rows were "
            f"changed or reordered. {AGAIN}"
        )


def _answers(cell: Any) -> list[str]:
    answers = cell if isinstance(cell, list | np.ndarray) else [cell]
    return [str(answer["text"] if isinstance(answer, dict) else answer) for answer in answers]
