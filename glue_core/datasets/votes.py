"""How many people chose each label of an example, and the tags that follow from that."""

from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core import paths
from glue_core.benchmark import Task
from glue_core.datasets import cache
from glue_core.datasets.text_keys import by_texts

VOTERS = 100
CLEAR_MAJORITY = 70  # votes

Votes = NDArray[np.intp]  # rows by classes; all 0 in a row that nobody voted on


def votes(task: Task, split: str) -> Votes | None:
    """Give a split's votes. None if it has none, or they or its examples are not here."""
    for key, tag_set in task.tag_sets.items():
        if tag_set.votes and (held := cache.tags_holding(task, split, key)):
            examples = cache.holding(task, split)
            return _votes(task, split, key, (held, examples), paths.home()) if examples else None
    return None


def as_tags(task: Task, split: str) -> pd.DataFrame:
    """Tag each example that has votes by how far those agree with its label."""
    counts, labels = votes(task, split), cache.load(task, split)["label"].to_numpy()
    assert counts is not None
    for_label, most = counts[np.arange(len(labels)), labels], counts.max(axis=1)
    conditions = [most == 0, for_label >= CLEAR_MAJORITY, for_label == most]
    return pd.DataFrame({"tags": np.select(conditions, ["", "agree", "divided"], "another")})


@lru_cache(maxsize=4)
def _votes(task: Task, split: str, key: str, _holdings: object, _home: Path) -> Votes:
    aligned = by_texts(task, split, cache.load_tags(task, split, key))
    return aligned[list(task.labels)].fillna(0).to_numpy(np.intp)
