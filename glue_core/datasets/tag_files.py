"""Turn a published file of tags or votes into the table that the cache saves, and check it."""

import hashlib

import numpy as np
import pandas as pd

from glue_core.benchmark import TagSet, Task, VoteFile
from glue_core.datasets.parse import as_frame, check_rows, read_edited
from glue_core.datasets.text_keys import KEY, text_keys
from glue_core.datasets.votes import VOTERS
from glue_core.errors import InputError
from glue_core.formats.decoding import UNICODE, decode
from glue_core.formats.json_text import parse_json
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
        raise _not_published(name, f"{task.name}'s categories")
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


def parse_votes(
    task: Task, tag_set: TagSet, file: VoteFile, name: str, content: bytes
) -> pd.DataFrame:
    """Read one of a set's files of votes: a column for each label, and the key of the texts."""
    refusal = _not_published(name, f"people's votes on {task.name}")
    try:
        records, _ = parse_json(name, decode(name, content, UNICODE)[0])
        shares = np.array([record[file.shares] for record in records], float)
        counts = pd.DataFrame(shares * VOTERS, columns=list(task.labels)).round().astype(int)
        texts = pd.DataFrame({key: [record[key] for record in records] for key in tag_set.texts})
        frame = counts.assign(**{KEY: text_keys(texts)})
    except (ValueError, KeyError, TypeError, OverflowError) as error:
        raise refusal from error
    if fingerprint(frame.astype(str)) != file.fingerprint:
        raise refusal
    return frame


def fingerprint(raw: pd.DataFrame) -> str:
    """Hash the words and numbers in every cell, however the file spaces and quotes them."""
    cells = ["\t".join(map(squash, [str(column), *raw[column].tolist()])) for column in raw]
    return hashlib.sha256("\n".join(cells).encode()).hexdigest()[:16]


def _not_published(name: str, what: str) -> InputError:
    return InputError(
        f"{name} is not the published file of {what}: it is incomplete, or has been changed. "
        f"{AGAIN}",
        code="not_published",
    )
