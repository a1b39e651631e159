"""What scoring needs of a split: labels, categories, and which rows belong together."""

from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core import paths
from glue_core.benchmark import Task, load_benchmark
from glue_core.corpus import cache

Level = Literal["coarse", "fine", "domain"]


@dataclass(frozen=True, eq=False)
class Subset:
    """The rows of one category. Domains are the tags of a column that every row fills."""

    heading: str
    level: Level
    mask: NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Gold:
    labels: NDArray[Any]
    stamp: str  # changes when the labels do
    clusters: NDArray[np.intp] | None  # rows that are resampled together share a number
    categories: dict[str, Subset]
    hidden: bool = False

    def take(self, rows: NDArray[Any] | None) -> "Gold":
        """The same for some rows only."""
        if rows is None:
            return self
        kept = {name: replace(s, mask=s.mask[rows]) for name, s in self.categories.items()}
        return replace(
            self,
            labels=self.labels[rows],
            clusters=None if self.clusters is None else pd.factorize(self.clusters[rows])[0],
            categories={name: subset for name, subset in kept.items() if subset.mask.any()},
        )


def labels_stamp(task: Task, split: str) -> str | None:
    """Identifies the labels that a run would be scored on now; None if there are none."""
    hidden = cache.is_hidden(task, split)
    held = cache.hidden_holding(task) if hidden else cache.holding(task, split)
    return held.fingerprint if held else None


def gold(task: Task, split: str) -> Gold | None:
    """Labels that anyone may see; None if they are absent, private or hidden."""
    return None if cache.is_hidden(task, split) else scoring_gold(task, split)


def scoring_gold(task: Task, split: str) -> Gold | None:
    """As `gold`, with hidden labels too. Only the scorecard's builder may call this."""
    stamp = labels_stamp(task, split)
    if stamp is None:
        return None
    return _gold(task, split, stamp, cache.is_hidden(task, split), paths.home())


@lru_cache(maxsize=64)
def _gold(task: Task, split: str, stamp: str, hidden: bool, _home: Path) -> Gold:
    frame = cache.load_hidden(task) if hidden else cache.load(task, split)
    clusters = None
    if task.paired:
        clusters = _families(frame, task.inputs)
    elif task.group:
        clusters = pd.factorize(frame[task.group])[0]
    categories = {} if hidden else _categories(task, frame)
    return Gold(frame["label"].to_numpy(), stamp, clusters, categories, hidden)


def _families(frame: pd.DataFrame, columns: tuple[str, ...]) -> NDArray[np.intp]:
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


def _categories(task: Task, frame: pd.DataFrame) -> dict[str, Subset]:
    declared = [category.name for category in load_benchmark(task.benchmark).categories]
    found: dict[str, Subset] = {}
    for column in task.tags:
        cells = [{tag.strip() for tag in cell.split(";")} - {""} for cell in frame[column].tolist()]
        tagged = np.array([bool(cell) for cell in cells])
        level: Level = "domain" if tagged.all() else "fine"
        if level == "fine" and tagged.any():
            found[column] = Subset(column, "coarse", tagged)
        tags = set().union(*cells)
        for tag in [*(name for name in declared if name in tags), *sorted(tags - {*declared})]:
            name = f"{column}: {tag}" if tag in found or tag in task.tags else tag
            found[name] = Subset(column, level, np.array([tag in cell for cell in cells]))
    return found
