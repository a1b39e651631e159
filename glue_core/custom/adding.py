"""Add a user's own benchmark: check everything first, then save its data and its declaration."""

import hashlib
import math
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from glue_core import datasets, paths, store
from glue_core.benchmark import (
    Benchmark,
    Split,
    TagSet,
    Task,
    additions,
    benchmark_keys,
    load_benchmark,
    parts,
)
from glue_core.benchmark.registry import benchmark_file
from glue_core.changes import changing_files, trash
from glue_core.custom.declaration import Declaration, OwnTask, mistakes, read_declaration
from glue_core.custom.labelled import Labelled, read_labelled
from glue_core.datasets import Gold, cache
from glue_core.datasets.parse import fingerprint
from glue_core.datasets.tags import distinct_tags
from glue_core.errors import CorpusMissingError, InputError, NameInUseError
from glue_core.notices import fix
from glue_core.scoring.resample import measure

# Every category is scored on every draw, with three counts for each class.
MAX_CATEGORIES, MAX_CATEGORIES_BY_CLASSES = 5_000, 100_000

Data = Mapping[str, Labelled]  # by split


def add_benchmark(path: Path, *, replace: bool = False) -> tuple[Benchmark, list[str]]:
    """The benchmark as it was saved, and notes on how its files were read."""
    declared = read_declaration(path)
    tasks, data, notes = read_tasks(path, declared)
    about = declared.model_dump(include={"key", "name", "description", "citation"})
    benchmark = Benchmark(**about, tasks=tasks)
    with changing_files() as change:
        before = tasks  # they stand in for those of a benchmark that is new, or damaged
        if declared.key in benchmark_keys():
            if not replace:
                raise NameInUseError(
                    f"There is already a benchmark '{declared.key}'. Set another key.",
                    fix("Or, to overwrite it and keep its runs,", replace=True),
                )
            # The runs of a damaged one cannot be removed first, so they are named afterwards.
            if old := _unless_damaged(declared.key):
                attached = additions.read(old.key).challenge_sets.values()
                others = {task.key for challenge_set in attached for task in challenge_set}
                before = {key: task for key, task in old.tasks.items() if key not in others}
                if faults := list(broken_runs(old, before, tasks, data)):
                    raise mistakes(path, faults)
        # Labels that an earlier version hid are no longer hidden, unless this one hides them.
        once_hidden = dict.fromkeys((paths.hidden_labels() / declared.key).glob("*.parquet"))
        contents = once_hidden | data_files(before, tasks, declared, data)
        names = tuple(task.name for task in before.values())
        part = parts.Part(kind="benchmark", name=declared.key, benchmark=declared.key, tasks=names)
        if parts.replace(change, part, contents | benchmark_file(benchmark)):
            notes.append(trash.notice_of([declared.key], declared.key).message)
    return benchmark, notes


def _unless_damaged(key: str) -> Benchmark | None:
    with suppress(InputError):
        return load_benchmark(key)
    return None


def read_tasks(
    path: Path, declared: Declaration
) -> tuple[dict[str, Task], dict[str, Data], list[str]]:
    """Each task and its data, and notes on how the files were read."""
    tasks, data, faults = {}, {}, []
    for key, own in declared.tasks.items():
        draft = _draft(declared, key, own)
        data[key], found = _read(path.parent, draft, own)
        faults += [f"tasks.{key}.{fault}" for fault in found]
        if not found:
            tasks[key] = _completed(draft, own, data[key])
    if faults:
        raise mistakes(path, faults)
    notes = [note for splits in data.values() for one in splits.values() for note in one.notes]
    return tasks, data, notes


def _draft(declared: Declaration, key: str, own: OwnTask) -> Task:
    """The task, as far as it is known before its files are read."""
    alike = (
        other
        for other, task in declared.tasks.items()
        if own.diagnostic and task.train and _shape(task) == _shape(own)
    )
    same = {"description", "example", "credit", "terms", "kind", "inputs", "labels", "bounds"}
    default = ("pearson", "spearmanr") if own.kind == "regression" else ("accuracy",)
    return Task(
        **own.model_dump(include={*same, "diagnostic"}),
        tag_sets={"tags": TagSet(columns=own.tags)} if own.tags else {},
        key=key,
        benchmark=declared.key,
        name=own.name or key,
        file=f"{key}.tsv",
        unit=key,
        metrics=own.metrics or default,
        metric_names={"f1": "macro F1"} if len(own.labels) > 2 else {},
        columns={"label": own.label},
        trains_on=own.trains_on or next(alike, key),
        splits={},
    )


def _shape(task: OwnTask) -> object:
    return task.kind, task.labels, len(task.inputs)


def _read(folder: Path, task: Task, own: OwnTask) -> tuple[Data, list[str]]:
    data, faults = {}, []
    for split, name in own.files.items():
        needs_labels = split != "test" or own.hidden or own.diagnostic
        path = folder / name.replace("\\", "/")
        try:
            data[split] = read_labelled(path, task, own, needs_labels=needs_labels)
        except InputError as error:
            faults.append(f"{split}: {error}")
    if not faults:
        faults += [
            f"tags has '{tag}', but none of the task's files has that column. Correct it."
            for tag in own.tags
            if not any(tag in one.tags for one in data.values())
        ]
        faults += _too_many_categories(task, own, data)
        seen = _visible(own, data)
        if task.kind == "regression" and not own.bounds and len({*_joined(seen)}) < 2:
            faults.append(
                "bounds is missing, and cannot be worked out from the labels. Add bounds = [0, 5]."
            )
    return data, faults


def _too_many_categories(task: Task, own: OwnTask, data: Data) -> Iterator[str]:
    most = min(MAX_CATEGORIES, MAX_CATEGORIES_BY_CLASSES // max(len(task.labels), 1))
    for split in data.keys() - {"train"}:
        count = sum(len(distinct_tags(data[split].frame[column])) for column in own.tags)
        if count > most:
            yield (
                f"tags makes {count:,} categories on {split}, and the limit for this task is "
                f"{most:,}. Leave out a column such as an id, or merge rare tags."
            )


def _visible(own: OwnTask, data: Data) -> dict[str, Any]:
    """Nothing in the declaration may follow from hidden labels: anyone can read it."""
    return {
        split: one.frame["label"].to_numpy()
        for split, one in data.items()
        if "label" in one.frame and not (own.hidden and split == "test")
    }


def _joined(labels: Mapping[str, Any]) -> Any:
    return np.concatenate([np.zeros(0), *labels.values()])


def _completed(task: Task, own: OwnTask, data: Data) -> Task:
    seen = _visible(own, data)
    splits = {
        split: Split(
            rows=len(one.frame),
            ids=one.ids,
            public=split in seen,
            fingerprint=fingerprint(task, one.frame) if split in seen else None,
            floor=_floor(task, seen[split]) if split in seen and split != "train" else {},
        )
        for split, one in data.items()
    }
    known: dict[str, Any] = {"splits": splits}
    if task.kind == "regression":
        pool = _joined(seen)
        low, high = own.bounds or (float(math.floor(pool.min())), float(math.ceil(pool.max())))
        first = next(iter(seen.values()), np.array([low, high]))
        known |= {"bounds": (low, high), "filler": round(float(first.mean()), 3)}
    else:
        first = seen.get("dev", next(iter(seen.values()), np.zeros(1, int)))
        known["filler"] = task.labels[int(np.bincount(first).argmax())]
        if any(data[split].numbered for split in seen):  # the data's own spelling, as in CoLA
            known["server_labels"] = tuple(map(str, range(len(task.labels))))
    return task.model_copy(update=known)


def _floor(task: Task, labels: Any) -> dict[str, float]:
    """What answering the majority class scores. A constant correlates with nothing."""
    if task.kind == "regression":
        return dict.fromkeys(task.metrics, 0.0)
    constant = np.full_like(labels, np.bincount(labels).argmax())
    scores = measure(task, Gold(labels), constant)
    return {metric: round(value, 4) for metric, value in scores.items() if not math.isnan(value)}


def broken_runs(
    benchmark: Benchmark, old: Mapping[str, Task], new: Mapping[str, Task], data: Mapping[str, Data]
) -> Iterator[str]:
    """Runs keep class numbers by row, so their tasks must keep their rows and classes."""
    for run in store.catalogue(benchmark).runs.values():
        split = run.info.split
        for key in (*(run.file.tasks if run.file else ()), *run.info.reported):
            before, after = old.get(key), new.get(key)
            now = data[key].get(after.split_name(split)) if after else None
            if before and not (after and now and _same_examples(before, after, split, now.frame)):
                yield (
                    f"tasks.{key} no longer has the {split} examples or the classes that the run "
                    f"'{run.name}' was scored on. Remove the run first, or set another key."
                )


def _same_examples(before: Task, after: Task, split: str, frame: pd.DataFrame) -> bool:
    """A corrected sentence is still its example. One that stands in another row is not."""
    if (before.kind, before.labels, before.split(split).rows) != (
        after.kind,
        after.labels,
        len(frame),
    ):
        return False
    try:
        stored = datasets.load(before, split)
    except CorpusMissingError:
        return True
    kept = [(name, name) for name in after.inputs if name in before.inputs]
    pairs = kept or list(zip(before.inputs, after.inputs, strict=False))  # they were renamed
    if len(stored) != len(frame) or any(name not in stored for name, _ in pairs):
        return False
    was = pd.MultiIndex.from_frame(stored[[name for name, _ in pairs]])
    now = pd.MultiIndex.from_frame(frame[[name for _, name in pairs]])
    changed = np.asarray(was != now)
    return not (changed & now.isin(was)).any() and bool(changed.mean() < 0.5)


def _edition(before: Task, after: Task, split: str, frame: pd.DataFrame) -> str:
    held = datasets.holding(before, split)
    if held and held.edition and before.has(split) and _same_examples(before, after, split, frame):
        return held.edition
    return hashlib.sha256(frame[list(after.inputs)].to_json().encode()).hexdigest()[:16]


def data_files(
    old: Mapping[str, Task],
    new: Mapping[str, Task],
    declared: Declaration,
    data: Mapping[str, Data],
) -> dict[Path, bytes | None]:
    """The files of the new tasks, by path. Where a task of either version has none, it is None."""
    tasks = (*old.values(), *new.values())
    contents: dict[Path, bytes | None] = {p: None for task in tasks for p in cache.task_paths(task)}
    for key, task in new.items():
        for split, labelled in data[key].items():
            frame = labelled.frame
            if declared.tasks[key].hidden and split == "test":
                contents |= cache.hidden_file(task, frame)
                frame = frame.drop(columns="label").assign(**dict.fromkeys(task.tag_columns, ""))
            edition = _edition(old.get(key, task), task, split, frame)
            contents |= cache.split_file(task, split, frame, edition=edition)
    return contents
