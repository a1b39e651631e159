"""Write predictions as a zip: for a benchmark's official server, or to be read back here."""

import csv
import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd

from glue_core import datasets
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, refuse
from glue_core.notices import fix, notice
from glue_core.predictions import Predictions
from glue_core.text import counted, listed

NO_ANSWER = "(invalid)"


@dataclass(frozen=True)
class Packed:
    """A submission zip, with a note for each task that was filled in or clipped."""

    content: bytes
    notes: tuple[str, ...]


def pack(
    benchmark: Benchmark,
    predictions: Mapping[str, Predictions],
    *,
    fill_missing: bool = False,
    split: str = "test",
) -> Packed:
    """Build the official server's zip. Pass `split` if it is known: QNLI's size does not tell."""
    tasks = [task for task in benchmark.tasks.values() if task.in_zip and task.has("test")]
    given = [task for task in tasks if task.key in predictions]
    if dev := [t.name for t in given if _is_dev(t, predictions[t.key], split)]:
        raise InputError(
            f"The predictions for {listed(dev)} are for dev, but the official server scores the "
            "test set. Predict on the test inputs.",
            fix("To get them,", command="data export --task TASK --split test"),
            code="pack_needs_test",
        )
    problems = [
        notice(fault, code="cannot_pack")
        for task in given
        for fault in _faults(task, predictions[task.key])
    ]
    missing = [task for task in tasks if task not in given]
    if not given:
        raise InputError(
            "There are no test predictions to pack. Give a file for each task.",
            code="nothing_to_pack",
        )
    if missing and not fill_missing:
        lacking = (
            f"The server needs all {len(tasks)} files, and there are no predictions for "
            f"{listed(task.name for task in missing)}. Add them."
        )
        problems.append(
            notice(
                lacking,
                fix("Or, to fill them with a constant prediction,", fill_missing=True),
                code="tasks_missing",
            )
        )
    refuse(problems)
    files, notes = {}, []
    for task in tasks:
        answers, note = _filler(task) if task in missing else _clipped(task, predictions[task.key])
        if _is_nested(task):
            datasets.ensure(task, "test")
        files[task.file] = server_file(task, answers)
        if note:
            notes.append(f"{task.name}: {note}")
    return Packed(_zip(files), tuple(notes))


def server_file(task: Task, answers: Predictions, *, probabilities: bool = False) -> bytes:
    """Write a task's file as the server spells it. The server itself takes no probabilities."""
    n = len(answers.values)
    ids = range(n) if answers.rows is None else answers.rows.tolist()
    columns = {"prediction": _spelled(task, answers)}
    if probabilities and answers.probabilities is not None:
        for label, column in zip(task.labels, answers.probabilities.T, strict=True):
            columns[f"p_{label}"] = column.round(6).tolist()
    if not task.file.endswith(".jsonl"):
        text = io.StringIO()
        writer = csv.writer(text, delimiter="\t", lineterminator="\n")
        writer.writerow(["index", *columns])
        writer.writerows(zip(ids, *columns.values(), strict=True))
        return text.getvalue().encode()
    labels = columns.pop("prediction")
    if task.labels:
        labels = [int(label) if label.isdecimal() else label for label in labels]
    keys = ("idx", "label", *columns)
    rows = zip(ids, labels, *columns.values(), strict=True)
    records = [dict(zip(keys, row, strict=True)) for row in rows]
    if _is_nested(task) and not answers.partial and not columns:
        records = _nested(task, records)
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def as_zip(
    benchmark: Benchmark, predictions: Mapping[str, Predictions], split: str | None = None
) -> bytes:
    """Zip any run as it is: partial, unclipped, with probabilities. A folder names its `split`."""
    folder = f"{split}/" if split else ""
    return _zip(
        {
            f"{folder}{task.file}": server_file(task, predictions[key], probabilities=True)
            for key, task in benchmark.tasks.items()
            if key in predictions
        }
    )


def _is_dev(task: Task, answers: Predictions, split: str) -> bool:
    sized = answers.partial or len(answers.values) == task.split("test").rows
    return not task.diagnostic and (split != "test" or not sized)


def _faults(task: Task, answers: Predictions) -> Iterator[str]:
    if answers.partial:
        yield (
            f"{task.name} has predictions for {len(answers.values):,} of "
            f"{task.split('test').rows:,} examples, but the server needs them all. Predict the "
            "rest."
        )
    if answers.invalid:
        yield (
            f"{task.name} has {counted(answers.invalid, 'invalid prediction')}, which the server "
            "would refuse. Correct the file."
        )


def _filler(task: Task) -> tuple[Predictions, str]:
    rows = task.split("test").rows
    if task.kind == "classification":
        values = np.full(rows, task.labels.index(str(task.filler)), np.int16)
        description = f"the majority class, '{task.filler}'"
    elif task.kind == "regression":
        values, description = (
            np.full(rows, task.filler),
            f"the mean of the training labels, {task.filler}",
        )
    else:
        values, description = np.full(rows, "", object), "an empty answer"
    return Predictions(values), f"there were no predictions, so it was filled with {description}."


def _clipped(task: Task, answers: Predictions) -> tuple[Predictions, str]:
    if task.kind != "regression" or task.bounds is None:
        return answers, ""
    low, high = task.bounds
    values = np.clip(answers.values, low, high)
    changed = int((values != answers.values).sum())
    note = f"{counted(changed, 'value')} clipped to {low:g}-{high:g}." if changed else ""
    return Predictions(values), note


def _spelled(task: Task, answers: Predictions) -> list[Any]:
    if task.kind == "classification":
        names = np.array([*task.server_labels, NO_ANSWER], dtype=object)  # INVALID is -1
        return list(names[answers.values])
    if task.kind == "regression":
        # Three places, as in the sample submission, and more where rounding would change a score.
        # Adding zero turns -0.0 into 0.0.
        return [
            NO_ANSWER if np.isnan(value) else np.format_float_positional(value + 0, min_digits=3)
            for value in answers.values.astype(np.float64)
        ]
    return list(answers.values)


def _is_nested(task: Task) -> bool:
    return len(task.nest) == 2 and task.group is not None


def _nested(task: Task, records: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Nest answers in questions in passages. Without the task's data, they are left flat."""
    splits = [s for s in ("dev", "test") if task.has(s) and task.split(s).rows == len(records)]
    if not splits or datasets.holding(task, splits[-1]) is None:
        return records
    frame = datasets.load(task, splits[-1])
    passages = pd.factorize(frame[task.inputs[0]])[0].tolist()
    rows = zip(passages, frame[task.group].astype(int).tolist(), records, strict=True)
    holder, questions, answers = task.nest[1].split(".")
    return [
        {
            "idx": passage,
            holder: {
                questions: [
                    {"idx": question, answers: [row[2] for row in group]}
                    for question, group in groupby(within, itemgetter(1))
                ]
            },
        }
        for passage, within in groupby(rows, itemgetter(0))
    ]


def _zip(files: Mapping[str, bytes]) -> bytes:
    """The files carry no date, so the same answers always give the same bytes."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            member = zipfile.ZipInfo(name)
            member.external_attr = 0o644 << 16
            archive.writestr(member, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()
