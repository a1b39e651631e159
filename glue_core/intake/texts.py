"""Where a table repeats the sentences, use them to check which row is which."""

import re
from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core import corpus
from glue_core.benchmark import Task
from glue_core.errors import CorpusMissingError, InputError
from glue_core.tables.numbers import sample, spread
from glue_core.tables.table import Table
from glue_core.text import squash

AGREEMENT = 0.8  # tokenisers and spreadsheets change some sentences
_WORDS = re.compile(r"[^\W\d_]{2}")


def rows_by_text(
    table: Table, task: Task, split: str, rows: NDArray[Any] | None
) -> NDArray[Any] | None:
    """Each row's position by its sentences, if those contradict `rows` or the file's order."""
    some = {c: sample(cells, 50).to_pylist() for c, cells in enumerate(table.columns)}
    wordy = {c: [*map(squash, cells)] for c, cells in some.items() if _are_sentences(cells)}
    if not wordy or corpus.holding(task, split) is None:
        return None
    try:
        frame = corpus.load(task, split)
    except CorpusMissingError:
        return None
    placed = np.arange(len(table)) if rows is None else rows
    if placed.max() >= len(frame):
        return None
    checked = frame.iloc[placed[spread(len(table), 50)]]
    for name in task.inputs:
        expected = np.array([squash(text) for text in checked[name]])
        if any((expected == cells).mean() >= AGREEMENT for cells in wordy.values()):
            return None
    ours, theirs = [], []
    for name in task.inputs:
        texts = [squash(text) for text in frame[name].tolist()]
        known = set(texts)
        share = {c: np.mean([cell in known for cell in cells]) for c, cells in wordy.items()}
        if share[column := max(share, key=share.__getitem__)] >= AGREEMENT:
            ours.append(texts)
            theirs.append([squash(cell) for cell in table.columns[column].to_pylist()])
    if not ours:
        return None
    free = defaultdict(list)
    for position, key in enumerate(zip(*ours, strict=True)):
        free[key].append(position)
    found = []
    for row, key in enumerate(zip(*theirs, strict=True)):
        # With only some of the inputs, rows that share them cannot be told apart.
        if not free[key] or (len(free[key]) > 1 and len(ours) < len(task.inputs)):
            raise InputError(
                f"{table.place(row)}: the sentences show that the rows are not in the order of "
                f"{task.name} {split}. This row cannot be matched to one example. Add a column "
                "named index with each example's position in the data, counting from 0."
            )
        found.append(free[key].pop(0))
    return np.array(found)


def _are_sentences(cells: list[str]) -> bool:
    """Labels repeat, and numbers have no words."""
    return len({cell for cell in cells if _WORDS.search(cell)}) > len(cells) / 2
