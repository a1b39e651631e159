"""Find and read the test labels that a host wants hidden, however the host saved them."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from glue_core import labels
from glue_core.benchmark import SourceFile, Task
from glue_core.datasets import cache
from glue_core.datasets.parse import (
    as_frame,
    check_rows,
    fingerprint,
    has_labels,
    normalise,
    parse_labels,
    read_edited,
)
from glue_core.errors import InputError
from glue_core.formats import READABLE, strict
from glue_core.formats.decoding import tidy_text
from glue_core.formats.ids import out_of_range
from glue_core.formats.profile import Column, Profile
from glue_core.formats.table import cells_of, tabulate
from glue_core.notices import fix
from glue_core.text import counted, first_few, listed, squash

Readers = Mapping[str, Callable[[], bytes]]
Choose = Callable[[str, Sequence[str]], str]
"""Tells the user which files disagree, and returns the one that they chose."""

_OF_LABELS = r"(?![^/]*(train|dev|val))[^/]*(test|label|gold|answer|solution)[^/]*"  # a file's name


@dataclass(frozen=True, eq=False)
class TestFile:
    """One file for a task's test split. It may lack the sentences, or the labels."""

    name: str
    texts: pd.DataFrame | None
    labels: "pd.Series[Any] | None"
    remark: str = ""  # what was assumed in reading its labels

    def whole(self, texts: pd.DataFrame) -> pd.DataFrame:
        """Return `texts` with this file's labels, if it has any."""
        return texts if self.labels is None else texts.assign(label=self.labels)


@dataclass(frozen=True, eq=False)
class TestSplit:
    """A task's test split as read from the host's files."""

    hidden: pd.DataFrame | None  # None if no file has labels
    public: pd.DataFrame | None  # the official examples, if they were there too
    note: str = ""


def files_for(task: Task, readers: Readers) -> dict[str, SourceFile]:
    """Find the official test files, and any named like one: `RTE/labels.xlsx`, or `RTE.csv`.

    All of them are read, because to overlook the host's own file would give wrong grades.
    """
    declared = task.split("test")
    official = list(declared.files)
    if declared.hub:
        official.append(SourceFile(path=declared.hub))
    if declared.mirror:
        official.append(declared.files[0].model_copy(update={"path": declared.mirror}))
    paths = [PurePosixPath(file.path) for file in declared.files]
    stems = [rf"{re.escape(str(path.with_suffix('')))}([\W_][^/]*)?" for path in paths]
    stems.append(re.escape(PurePosixPath(task.file).stem))
    if task.unit == task.key:  # the folder is the task's alone
        stems += [rf"{re.escape(path.parts[0])}/{_OF_LABELS}" for path in paths]
    suffixes = "|".join(map(re.escape, READABLE))
    similar_name = re.compile(rf"/({'|'.join(stems)})({suffixes})$", re.IGNORECASE)
    matches = {}
    for name in sorted(readers):
        exact = (file for file in official if f"/{name}".lower().endswith(f"/{file.path}".lower()))
        if source := next(exact, None):
            matches[name] = source
        elif similar_name.search(f"/{name}"):
            matches[name] = SourceFile(path=name)
    return matches


def read(
    task: Task,
    given: Mapping[str, SourceFile],
    readers: Readers,
    use: Sequence[str],
    choose: Choose | None,
) -> TestSplit:
    """Read the files that `files_for` found. `use` names those that count if several disagree."""
    test_files = [_read_file(task, name, readers[name](), source) for name, source in given.items()]
    labelled = [file for file in test_files if file.labels is not None]
    public = [file for file in labelled if _is_public(task, file)]
    # Sentences beside labels that the host wrote may be the host's own too.
    official = [f for f in (*public, *test_files) if f in public or f.labels is None]
    official_copy = next(
        (file.whole(file.texts) for file in official if file.texts is not None), None
    )
    named = [file for file in test_files if any(is_named(file.name, path) for path in use)]
    if named and not any(file in labelled for file in named):
        raise InputError(f"{named[0].name} has no column of labels. Name that column 'label'.")
    if not labelled:
        return TestSplit(None, official_copy)
    chosen = _chosen(
        task, [file for file in named or test_files if file in labelled], public, choose
    )
    texts = next((file.texts for file in (chosen, *test_files) if file.texts is not None), None)
    if texts is None and cache.holding(task, "test"):  # those that teams have been given
        texts = cache.load(task, "test")
    if texts is None:
        raise InputError(
            f"{chosen.name} has labels, but not {task.name}'s {listed(task.inputs)}. Put the "
            "official test file beside it.",
            fix(
                "Or, to download that first,", command=f"data fetch --split test --tasks {task.key}"
            ),
        )
    notes = [f"{task.name}: the hidden labels are those of {chosen.name}.", chosen.remark]
    if chosen in public:
        notes.append("These are the official public labels, which anyone can look up.")
    reference, first_input = official_copy, task.inputs[0]
    if reference is None and cache.public_holding(task, "test"):
        reference = cache.load_public(task, "test")
    if (
        reference is not None and (texts[first_input] != reference[first_input]).mean() > 0.1
    ):  # not just a few quotes
        notes.append(
            "Its examples differ from the official ones, or are in another order, so teams must "
            "take the texts from this board."
        )
    return TestSplit(chosen.whole(texts), official_copy, " ".join(filter(None, notes)))


def is_named(name: str, path: str) -> bool:
    """Say whether a path that the user typed is this file's, or the end of it."""
    typed = path.replace("\\", "/").removeprefix("./").lstrip("/")
    return f"/{name}".endswith(f"/{typed}") or f"/{typed}".endswith(f"/{name}")


def _chosen(
    task: Task, labelled: Sequence[TestFile], public: Sequence[TestFile], choose: Choose | None
) -> TestFile:
    # The host's own file is the likelier wish, so it comes first.
    candidates = sorted(labelled, key=lambda file: file in public)
    first = candidates[0]
    for other in candidates[1:]:
        pairs = zip(_label_list(first), _label_list(other), strict=True)
        differing = np.flatnonzero([a != b for a, b in pairs])
        if not len(differing):
            continue
        problem = (
            f"{first.name} and {other.name} both have {task.name} test labels, and they disagree "
            f"on {counted(len(differing), 'example')}, the first at index {differing[0]}."
        )
        if other in public:
            problem += f" {other.name} has the official public labels."
        if choose is None:
            fixes = (fix(f"To grade by {file.name},", use=file.name) for file in candidates)
            raise InputError(problem, *fixes)
        by_name = {file.name: file for file in candidates}
        return by_name[choose(problem, list(by_name))]
    return first


def _label_list(file: TestFile) -> list[Any]:
    return [] if file.labels is None else file.labels.tolist()


def _is_public(task: Task, file: TestFile) -> bool:
    frame = file.whole(pd.DataFrame() if file.texts is None else file.texts)
    return fingerprint(task, frame) == task.split("test").fingerprint


def _read_file(task: Task, name: str, content: bytes, source: SourceFile) -> TestFile:
    profile, raw = _open(task, name, content, source)
    table, ids, words = profile.table, profile.ids, {column.word for column in profile.columns}
    check_rows(task, "test", name, len(table))
    has_texts = all({squash(task.columns.get(i, i)), squash(i)} & words for i in task.inputs)
    # Beside the sentences, an `id` may be their source's own. Without them, it is all there is.
    if ids and (ids.heading == "index" or not has_texts) and not ids.consecutive:
        raise out_of_range(table, ids, task, "test")
    columns = profile.answer_columns(task)
    headed = [column for column in columns if column.is_headed_as_labels(task)]
    filled = [column for column in headed if has_labels(raw[column.heading])]
    problem = ""
    if len(filled) > 1:
        problem = f"has labels in the columns {listed(c.title for c in filled)}. Keep only one."
    elif headed and not (filled or has_texts):
        problem = f"has nothing in the column '{headed[0].title}'. Fill in the labels."
    elif not filled and (unnamed := [c for c in columns if _are_labels(task, c)]):
        problem = f"has a column '{unnamed[0].title}' that looks like labels. Name it 'label'."
    elif not (filled or has_texts):
        problem = (
            f"has no column of labels; it has {first_few(table.names)}. Name that column 'label'. "
            "If it is not a file of test labels, move it out of the folder."
        )
    if problem:
        raise InputError(f"{name} {problem}", code="no_column_of_labels")
    without_labels = raw.drop(columns=[column.heading for column in filled])
    texts = normalise(task, name, without_labels) if has_texts else None
    if not filled:
        return TestFile(name, texts, None)
    if task.kind == "text":
        answers = parse_labels(task, name, raw[filled[0].heading]).reset_index(drop=True)
        return TestFile(name, texts, answers)
    values = labels.read_labels(table, filled[0].index, task, "Correct it, and try again.")
    return TestFile(name, texts, pd.Series(values), _on_class_numbers(task, filled[0]))


def _open(
    task: Task, name: str, content: bytes, source: SourceFile
) -> tuple[Profile, pd.DataFrame]:
    if not (source.header or (task.nest and name.endswith(".jsonl"))):
        headings = [task.columns.get(column, column) for column in (*task.inputs, "label")]
        words = [*labels.vocabulary(task), *labels.BOOLEANS]
        profile = read_edited(name, content, [*headings, "gold", "target"], words)
        return profile, as_frame(profile.table)
    # An official layout, which has no header or nests its rows, is in its own order.
    raw = strict.read_frame(name, tidy_text(name, content)[0].encode(), source.header, task.nest)
    cells = {str(key): cells_of(column.fillna("")) for key, column in raw.items()}
    table = tabulate(name, "", cells, "line", lines=raw.index.to_numpy())
    return Profile(table, tuple(Column(table, n) for n in range(len(cells))), None, ()), raw


def _are_labels(task: Task, column: Column) -> bool:
    """Say whether a column's values could be labels. One value throughout may be anything."""
    if task.kind == "text" or not column.varies:
        return False
    if task.labels:
        return bool(labels.read_classes(task, column.sample).valid.all())
    low, high = task.bounds or (-np.inf, np.inf)
    return bool(((column.sample_numbers >= low) & (column.sample_numbers <= high)).all())


def _on_class_numbers(task: Task, column: Column) -> str:
    classes = labels.read_classes(task, column.cells)
    if not (classes.numeric and labels.is_ambiguous(task)):
        return ""
    order = labels.usual_truth(task) if classes.boolean else task.labels
    written = ("false", "true") if classes.boolean else range(len(order))
    meanings = listed(f"{cell} as {label}" for cell, label in zip(written, order, strict=True))
    return f"It was read with {meanings}. If that is wrong, write the labels' names."
