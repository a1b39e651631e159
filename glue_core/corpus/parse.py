"""Turn a file of a benchmark's data into the corpus's own table, and check it."""

import csv
import hashlib
import io
import json
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from glue_core.benchmark import SourceFile, Task, squash
from glue_core.errors import InputError
from glue_core.nested import flatten

AGAIN = "Download it again, and leave it as it is."


def parse(
    task: Task, name: str, content: bytes, source: SourceFile | None = None, *, edited: bool = False
) -> pd.DataFrame:
    """The inputs, tags and, if the file has them, labels of an official or hub file.

    An `edited` file is one that a host gave labels to, perhaps in a spreadsheet that quoted and
    sorted it. No fingerprint would catch that.
    """
    header = source.header if source else ()
    edited = edited and not header  # a headerless original has its labels, and ids of its own
    if name.endswith(".parquet"):
        try:
            raw = pd.read_parquet(io.BytesIO(content))
        except (ValueError, OSError) as error:
            raise InputError(f"{name} is not a whole Parquet file. {AGAIN}") from error
    elif name.endswith(".jsonl"):
        raw = json_lines(name, _decoded(name, content), task.nest)
    else:
        raw = _tsv(name, _decoded(name, content), header, edited)
    return normalise(task, name, _by_index(name, raw) if edited and not task.nest else raw)


def _by_index(name: str, raw: pd.DataFrame) -> pd.DataFrame:
    """In the order of the column that numbers the rows, if there is one."""
    for column in (c for c in raw.columns if squash(str(c)) in ("index", "idx", "id")):
        ids = pd.to_numeric(raw[column], errors="coerce")
        if (repeated := ids.duplicated() & ids.notna()).any():
            raise InputError(
                f"{name}, line {repeated.idxmax()}: the {column} {ids[repeated].iloc[0]:.0f} is "
                "repeated. Give each row its own, as in the official file."
            )
        if ids.notna().all() and ids.max() - ids.min() == len(ids) - 1:
            return raw.iloc[ids.to_numpy().argsort()]
    return raw


def normalise(task: Task, name: str, raw: pd.DataFrame) -> pd.DataFrame:
    """Our column names and class indices. The index of `raw` numbers the file's lines."""
    found = {squash(str(column)): column for column in raw.columns}

    def column(ours: str) -> "pd.Series[Any] | None":
        theirs = found.get(squash(task.columns.get(ours, ours)), found.get(squash(ours)))
        return None if theirs is None else raw[theirs]

    frame = pd.DataFrame(index=raw.index)
    for ours in (*task.inputs, *task.tags, *filter(None, [task.group])):
        if (values := column(ours)) is None:
            raise InputError(
                f"{name} has no column '{task.columns.get(ours, ours)}', which {task.name} needs; "
                f"it has {', '.join(map(str, raw.columns))}. Check that it is the right file."
            )
        frame[ours] = values.astype("str").fillna("").str.strip()
    if (genre := column("genre")) is not None and genre.astype(bool).any():
        frame["genre"] = genre.astype("str")
    # The hub writes -1 where labels are private.
    if (labels := column("label")) is not None and not labels.astype("str").isin(_NONE).all():
        frame["label"] = parse_labels(task, name, labels)
    return frame.reset_index(drop=True)


_NONE = ("-1", "-1.0", "")


def parse_labels(task: Task, name: str, cells: "pd.Series[Any]") -> "pd.Series[Any]":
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
    """A hash of what a score depends on: the labels, and the tags of the rows."""
    labels = [list(label) if task.kind == "text" else label for label in frame["label"].tolist()]
    content = json.dumps([labels, *(frame[tag].tolist() for tag in task.tags)])
    return hashlib.sha256(content.encode()).hexdigest()[:16]


def check_rows(task: Task, split: str, name: str, rows: int) -> None:
    declared = task.split(split)
    if rows != declared.rows:
        cause = declared.withdrawn.get(rows)
        raise InputError(
            f"{name} has {rows:,} rows; {task.name} {split} has {declared.rows:,}. "
            + (f"That is the size of {cause}. " if cause else "")
            + "Get the current, whole file (glueboard data fetch)."
        )


def check(task: Task, split: str, name: str, frame: pd.DataFrame) -> None:
    """Refuse a file that is not the declared split."""
    check_rows(task, split, name, len(frame))
    declared = task.split(split)
    if "label" not in frame:
        if declared.public and split != "test":
            raise InputError(f"{name} has no labels, though {task.name} {split} does. {AGAIN}")
    elif declared.fingerprint and fingerprint(task, frame) != declared.fingerprint:
        raise InputError(
            f"{name} has the size of {task.name} {split} but not its labels: rows were changed "
            f"or reordered. {AGAIN}"
        )


def json_lines(name: str, text: str, nest: Sequence[str] = ()) -> pd.DataFrame:
    numbers, records = [], []
    for number, line in enumerate(text.split("\n"), start=1):
        if not line.strip():
            continue
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if not isinstance(record, dict):
            raise InputError(
                f"{name}, line {number}: this is not a JSON object. Each line must hold one; "
                "if the file was cut short, get it again."
            )
        for example in flatten(record, nest):
            numbers.append(number)
            records.append(example)
    return pd.DataFrame(records, index=numbers, dtype=object)


def _answers(cell: Any) -> list[str]:
    answers = cell if isinstance(cell, list | np.ndarray) else [cell]
    return [str(answer["text"] if isinstance(answer, dict) else answer) for answer in answers]


def _decoded(name: str, content: bytes) -> str:
    try:
        return content.decode(
            "utf-16" if content[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8-sig"
        )
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{name}, line {line}: this is not UTF-8 text. {AGAIN}") from error


def _quoted(text: str) -> dict[int, list[str]]:
    """By line, if the whole text is a table in a spreadsheet's quoting."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\t", strict=True)
    try:
        rows = [(reader.line_num, fields) for fields in reader if "".join(fields).strip()]
    except csv.Error:
        return {}
    return dict(rows) if len({len(fields) for _, fields in rows}) == 1 else {}


def _tsv(name: str, text: str, header: Sequence[str], edited: bool) -> pd.DataFrame:
    """GLUE's TSVs know no quoting and no missing values: a line is split at its tabs."""
    lines = {
        number: line.rstrip("\r").split("\t")
        for number, line in enumerate(text.split("\n" if "\n" in text else "\r"), start=1)
        if line.strip()
    }
    if edited and (quoted := _quoted(text)):
        # Where lines split evenly and the two readings differ, a bare quote has swallowed rows.
        even = len({len(fields) for fields in lines.values()}) == 1
        lines = lines if even and len(quoted) != len(lines) else quoted
    if not lines:
        raise InputError(f"{name} is empty. {AGAIN}")
    first = min(lines)
    columns = list(header or lines.pop(first))
    if len(columns) == 1:
        raise InputError(
            f"{name}, line {first}: this is not a header with tabs between its names. Save the "
            "file tab-separated, with nothing above the header."
        )
    for number, fields in lines.items():
        # Only the headerless STS-B original has rows with further fields, which name sources.
        if len(fields) < len(columns) or (len(fields) > len(columns) and not header):
            raise InputError(
                f"{name}, line {number}: {len(fields)} fields where {len(columns)} are expected. "
                + ("Correct that line." if edited else AGAIN)
            )
    rows = [fields[: len(columns)] for fields in lines.values()]
    return pd.DataFrame(rows, columns=columns, index=list(lines))
