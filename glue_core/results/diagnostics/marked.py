"""Which examples has the owner marked, and how?"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets.marked_task import category_name
from glue_core.store.mark_files import Mark
from glue_core.store.marks import Marks


class Kind(NamedTuple):
    """A kind of mark, by which examples can be filtered."""

    words: str
    test: Callable[[Mark], object]


DOUBTFUL = "doubtful"
KINDS = {  # by their names in an address
    "any": Kind("With any mark", bool),
    DOUBTFUL: Kind("Doubtful label", lambda mark: mark.doubtful),
    "note": Kind("With a note", lambda mark: mark.note),
}


def tags_by_category(marks: Marks, task: Task, split: str) -> dict[str, str]:
    """Give the tags that are in use on a split, by their names as categories."""
    tags = {tag for mark in marks.on(task, split).values() for tag in mark.tags}
    return {category_name(task, tag): tag for tag in sorted(tags, key=str.casefold)}


def is_tag(task: Task, category: str) -> bool:
    """Say whether a category's name is that of a tag from cards, be it in use or not."""
    return category.startswith(category_name(task, ""))


def having(
    marks: Marks, task: Task, split: str, kind: str = "", tags: Sequence[str] = ()
) -> NDArray[np.bool_]:
    """Pick the rows with a kind of mark and all of these tags. Without either, that is all rows."""
    mask = np.full(task.split(split).rows, not (kind or tags))
    if kind or tags:
        test = KINDS[kind or "any"].test
        for row, mark in marks.on(task, split).items():
            mask[row] = bool(test(mark)) and set(tags) <= set(mark.tags)
    return mask


def with_marks(frame: pd.DataFrame, marks: Marks, task: Task, split: str) -> pd.DataFrame:
    """Add columns of marks to examples that are indexed by row, if their split has any."""
    if not (by_row := marks.on(task, split)):
        return frame
    none = Mark()
    each = [by_row.get(row, none) for row in frame.index]
    columns: dict[str, Any] = {
        "mark: tags": ["; ".join(mark.tags) for mark in each],
        "mark: note": [mark.note for mark in each],
        "mark: doubtful": [mark.doubtful for mark in each],
    }
    return frame.assign(**columns)
