"""Tell which split a file is from its content, where its name is only `dev.tsv` or the like."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import PurePosixPath

import pandas as pd

from glue_core.benchmark import Benchmark, SourceFile, Task
from glue_core.datasets.parse import normalise
from glue_core.errors import InputError
from glue_core.formats import strict

SUFFIXES = (".tsv", ".txt", ".jsonl", ".parquet")


@dataclass(frozen=True, eq=False)
class Match:
    """A split that a file could be, with the file read as that split."""

    task: Task
    split: str
    frame: pd.DataFrame
    subset: bool


def matching_splits(benchmark: Benchmark, name: str, content: bytes) -> Iterator[Match]:
    """Yield the splits whose columns and number of rows the file has. Labels are not checked."""

    @cache
    def read(header: tuple[str, ...], nest: tuple[str, ...]) -> pd.DataFrame | None:
        try:
            return strict.read_frame(name, content, header, nest)
        except InputError:  # it may be another split's, whose files have another layout
            return None

    if not name.endswith(SUFFIXES):
        return
    for task, split, file in _official_files(benchmark):
        raw = read(file.header, task.nest if name.endswith(".jsonl") else ())
        if raw is None:
            continue
        if file.subset:  # it may have any size, so it must have kept its name
            fits = PurePosixPath(name).name == PurePosixPath(file.path).name
        else:
            fits = len(raw) == task.split(split).rows
        if fits:
            try:
                frame = normalise(task, name, raw)
            except InputError:  # it has another task's columns or labels
                continue
            yield Match(task, split, frame, file.subset)


def _official_files(benchmark: Benchmark) -> Iterator[tuple[Task, str, SourceFile]]:
    for task in benchmark.tasks.values():
        if not task.in_repository:
            for split, declared in task.splits.items():
                for file in declared.files:
                    yield task, split, file
