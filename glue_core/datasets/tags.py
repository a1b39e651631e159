"""Find the rows of each category in a task's tag sets."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glue_core.benchmark import TagSet, Task, load_benchmark
from glue_core.datasets import cache, votes
from glue_core.datasets.text_keys import by_texts
from glue_core.predictions import Indices

Level = Literal["coarse", "fine", "domain"]
ALL = "All"  # stands for the whole task, so no category may have this name


@dataclass(frozen=True, eq=False)
class Subset:
    """The examples of one category. Domains are the tags of a column that every example fills."""

    tag_set: str
    heading: str
    level: Level
    rows: Indices


def tag_stamps(task: Task, split: str) -> dict[str, str]:
    """Stamp each tag set that is on this machine and can change while the labels do not."""
    stamps = {}
    for key, tag_set in task.tag_sets.items():
        if tag_set.files and (held := cache.tags_holding(task, split, key)):
            stamps[key] = f"{held.fingerprint}{_declared_stamp(task, key)}"
        elif not tag_set.files and tag_set.categories:
            stamps[key] = _declared_stamp(task, key)
    return stamps


def downloadable(task: Task, split: str) -> list[str]:
    """List the tag sets of a split that others have published, in files of their own."""
    published = {key: each for key, each in task.tag_sets.items() if each.url or each.votes}
    return [key for key, tag_set in published.items() if task.split_name(split) in tag_set.files]


def absent(task: Task, split: str) -> list[str]:
    """List the downloadable tag sets that are not on this machine."""
    return [key for key in downloadable(task, split) if key not in tag_stamps(task, split)]


def categories(task: Task, split: str) -> dict[str, Subset]:
    """Return the categories of every tag set on this machine, each group before its parts."""
    stamps, by_name = tag_stamps(task, split), dict[str, Subset]()
    for key, tag_set in task.tag_sets.items():
        if not tag_set.files:
            frame = cache.load(task, split)[list(tag_set.columns)]
        elif key not in stamps:
            continue
        elif tag_set.votes:
            frame = votes.as_tags(task, split)
        else:
            frame = cache.load_tags(task, split, key)
            frame = by_texts(task, split, frame).fillna("") if tag_set.texts else frame
        subsets = (
            _declared(key, tag_set, frame) if tag_set.categories else of_columns(task, key, frame)
        )
        by_name |= {prefix(key, tag_set) + name: subset for name, subset in subsets}
    return by_name


def prefix(key: str, tag_set: TagSet) -> str:
    """Return what opens the names of a user's categories, to keep them apart from the task's."""
    return f"{key}: " if tag_set.added else ""


def of_columns(task: Task, key: str, frame: pd.DataFrame) -> Iterable[tuple[str, Subset]]:
    """Make a category of each tag, and of each column that only some examples fill."""
    declared_order = {
        category.name: n for n, category in enumerate(load_benchmark(task.benchmark).categories)
    }
    by_name: dict[str, Subset] = {}
    for heading in map(str, frame):
        tagged, rows = rows_by_tag(frame[heading])
        if list(rows) == [heading]:  # the column only says yes or no
            by_name[heading] = Subset(key, heading, "coarse", tagged)
            continue
        level: Level = "domain" if len(tagged) == len(frame) else "fine"
        if level == "fine" and len(tagged):
            by_name[heading] = Subset(key, heading, "coarse", tagged)
        for tag in sorted(
            rows, key=lambda tag: (declared_order.get(tag, len(declared_order)), tag)
        ):
            title = f"{heading}: {tag}" if tag in by_name or tag in (*frame, ALL) else tag
            by_name[title] = Subset(key, heading, level, rows[tag])
    return by_name.items()


def rows_by_tag(
    cells: "pd.Series[str]", separator: str = ";"
) -> tuple[Indices, dict[str, Indices]]:
    """Return the rows that have any tag, and the rows of each tag."""
    lists = pc.split_pattern(pa.array(cells, pa.string()), separator)
    tags = pc.utf8_trim_whitespace(pc.list_flatten(lists))
    pairs = pa.table({"tag": tags, "row": pc.list_parent_indices(lists)}).filter(
        pc.not_equal(tags, "")
    )
    rows = pairs["row"].to_numpy()
    places = pd.Series(rows).groupby(pairs["tag"].to_pandas(use_threads=False)).indices
    return np.unique(rows), {str(tag): np.unique(rows[indices]) for tag, indices in places.items()}


def distinct_tags(cells: "pd.Series[str]") -> set[str]:
    """Collect the tags in cells that separate them with semicolons."""
    return {tag.strip() for cell in cells.unique() for tag in cell.split(";")} - {""}


def _declared(key: str, tag_set: TagSet, frame: pd.DataFrame) -> Iterator[tuple[str, Subset]]:
    rows = rows_by_tag(frame.iloc[:, 0], tag_set.separator)[1]
    for group in (category for category in tag_set.categories if not category.parent):
        parts = {
            c.name: rows[c.tag]
            for c in tag_set.categories
            if c.parent == group.name and c.tag in rows
        }
        group_rows = [rows[group.tag]] if group.tag in rows else list(parts.values())
        if group_rows and not group.domain:
            yield (
                group.name,
                Subset(key, group.name, "coarse", np.unique(np.concatenate(group_rows))),
            )
        for name, part_rows in parts.items():
            yield name, Subset(key, group.name, "domain" if group.domain else "fine", part_rows)


@lru_cache(maxsize=64)
def _declared_stamp(task: Task, key: str) -> str:
    declared = [(c.name, c.parent, c.tag, c.domain) for c in task.tag_sets[key].categories]
    return hashlib.sha256(repr(declared).encode()).hexdigest()[:8] if declared else ""
