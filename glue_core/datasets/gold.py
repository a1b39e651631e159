"""Load what scoring needs of a split: labels, categories, and which rows belong together."""

from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core import paths
from glue_core.benchmark import Task
from glue_core.datasets import cache, tags
from glue_core.datasets.marked_task import MarkedTask
from glue_core.datasets.tags import Subset


@dataclass(frozen=True, eq=False)
class Gold:
    """A split's true labels, with its clusters and categories."""

    labels: NDArray[Any]
    stamp: str = ""  # changes when the labels do
    clusters: NDArray[np.intp] | None = None  # the examples of one cluster share a number
    categories: dict[str, Subset] = field(default_factory=dict)
    hidden: bool = False

    def take(self, rows: NDArray[Any] | None) -> "Gold":
        """Keep only some rows, or all of them for None."""
        if rows is None:
            return self
        new_row = np.full(len(self.labels), -1)
        new_row[rows] = np.arange(len(rows))
        moved = {name: new_row[subset.rows] for name, subset in self.categories.items()}
        kept = {name: replace(self.categories[name], rows=p[p >= 0]) for name, p in moved.items()}
        return replace(
            self,
            labels=self.labels[rows],
            clusters=None if self.clusters is None else pd.factorize(self.clusters[rows])[0],
            categories={name: subset for name, subset in kept.items() if len(subset.rows)},
        )

    def mask(self, category: str) -> NDArray[np.bool_]:
        """Mark the rows that are in a category."""
        return np.bincount(self.categories[category].rows, minlength=len(self.labels)) > 0


def labels_stamp(task: Task, split: str) -> str | None:
    """Identify the labels that a run would be scored on now. None if there are none."""
    hidden = cache.is_hidden(task, split)
    held = cache.hidden_holding(task) if hidden else cache.holding(task, split)
    return held.fingerprint if held else None


def gold(task: Task, split: str) -> Gold | None:
    """Load the labels that anyone may see. None if they are absent, private or hidden."""
    if cache.is_hidden(task, split):
        return None
    if isinstance(task, MarkedTask):
        plain = scoring_gold(task.plain, split)
        return plain and _with_marks(plain, task, split)
    return scoring_gold(task, split)


def scoring_gold(task: Task, split: str) -> Gold | None:
    """Load the labels, hidden ones too. Only the scorecard's builder may call this."""
    stamp = labels_stamp(task, split)
    if stamp is None:
        return None
    cache_key = (paths.home(), *tags.tag_stamps(task, split).items())
    return _gold(task, split, stamp, cache.is_hidden(task, split), cache_key)


@lru_cache(maxsize=64)
def _gold(task: Task, split: str, stamp: str, hidden: bool, _cache_key: object) -> Gold:
    frame = cache.load_hidden(task) if hidden else cache.load(task, split)
    clusters = None
    if task.paired:
        clusters = _clusters(frame, task.inputs)
    elif task.group:
        clusters = pd.factorize(frame[task.group])[0]
    categories = {} if hidden else tags.categories(task, split)
    return Gold(frame["label"].to_numpy(), stamp, clusters, categories, hidden)


@lru_cache(maxsize=16)
def _with_marks(plain: Gold, task: MarkedTask, split: str) -> Gold:
    return replace(plain, categories=task.categories(split))


def _clusters(frame: pd.DataFrame, columns: tuple[str, ...]) -> NDArray[np.intp]:
    """Number the groups of rows that a common sentence joins.

    This is a union-find: SciPy's graph module takes longer to import than all of scoring.
    """
    parent: dict[str, str] = {}

    def root(sentence: str) -> str:
        while parent.setdefault(sentence, sentence) != sentence:
            sentence = parent[sentence]
        return sentence

    firsts, seconds = (frame[column].tolist() for column in columns)
    for first, second in zip(firsts, seconds, strict=True):
        parent[root(second)] = root(first)
    return pd.factorize(np.array([root(first) for first in firsts], dtype=object))[0]
