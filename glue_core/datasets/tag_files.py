"""Turn a published file of tags into the table that the cache saves, and check it."""

import hashlib

import pandas as pd

from glue_core.benchmark import TagSet, Task
from glue_core.datasets.parse import as_frame, check_rows, read_edited
from glue_core.datasets.tags import KEY, text_keys
from glue_core.errors import InputError
from glue_core.formats.strict import AGAIN
from glue_core.text import squash


def parse_tags(task: Task, split: str, tag_set: TagSet, name: str, content: bytes) -> pd.DataFrame:
    """Read the set's columns; or if it declares categories, one column of each example's tags."""
    flags = [category.tag for category in tag_set.categories if category.tag]
    raw = as_frame(read_edited(name, content, (*tag_set.columns, *tag_set.texts, *flags)).table)
    if not tag_set.texts:
        check_rows(task, split, name, len(raw))
    if lacking := [column for column in (*tag_set.columns, *tag_set.texts) if column not in raw]:
        raise InputError(f"{name} has no column '{lacking[0]}'. Check that it is the right file.")
    if tag_set.fingerprint and fingerprint(raw) != tag_set.fingerprint:
        raise InputError(
            f"{name} is not the published file of {task.name}'s categories: it is incomplete, or "
            f"has been changed. {AGAIN}"
        )
    frame = raw[list(tag_set.columns)]
    if tag_set.categories:
        for tag in flags:
            if tag in raw:
                frame[tag] = (pd.to_numeric(raw[tag]) > 0).map({True: tag, False: ""})
        rows = frame.itertuples(index=False)
        frame = pd.DataFrame({"tags": [tag_set.separator.join(filter(None, row)) for row in rows]})
    if tag_set.texts:
        frame[KEY] = text_keys(raw[list(tag_set.texts)])
    return frame.reset_index(drop=True)


def fingerprint(raw: pd.DataFrame) -> str:
    """Hash the words and numbers in every cell, however the file spaces and quotes them."""
    cells = ["\t".join(map(squash, [str(column), *raw[column].tolist()])) for column in raw]
    return hashlib.sha256("\n".join(cells).encode()).hexdigest()[:16]
