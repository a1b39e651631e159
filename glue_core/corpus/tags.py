"""Lay a task's tag sets over its examples."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from glue_core.benchmark import Task, load_benchmark
from glue_core.corpus import cache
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
    """For the tag sets that have files of their own, and are on this machine."""
    held = {n: cache.tags_holding(task, split, n) for n, s in task.tag_sets.items() if s.files}
    return {name: str(one.fingerprint) for name, one in held.items() if one}


def columns(task: Task, split: str) -> dict[str, pd.DataFrame]:
    """The columns of each tag set that is on this machine."""
    here = tag_stamps(task, split)
    return {
        name: cache.load_tags(task, split, name)
        if name in here
        else cache.load(task, split)[list(tag_set.columns)]
        for name, tag_set in task.tag_sets.items()
        if name in here or not tag_set.files
    }


def categories(task: Task, tag_sets: Mapping[str, pd.DataFrame]) -> dict[str, Subset]:
    """For each column: the examples with any tag in it, unless that is all, and then each tag's."""
    declared = {one.name: n for n, one in enumerate(load_benchmark(task.benchmark).categories)}
    headings = {heading for frame in tag_sets.values() for heading in frame}
    found: dict[str, Subset] = {}
    for name, frame in tag_sets.items():
        for heading in map(str, frame):
            tagged, rows = rows_by_tag(frame[heading])
            level: Level = "domain" if len(tagged) == len(frame) else "fine"
            if level == "fine" and len(tagged):
                found[heading] = Subset(name, heading, "coarse", tagged)
            for tag in sorted(rows, key=lambda tag: (declared.get(tag, len(declared)), tag)):
                title = f"{heading}: {tag}" if tag in found or tag in (*headings, ALL) else tag
                found[title] = Subset(name, heading, level, rows[tag])
    return found


def rows_by_tag(cells: "pd.Series[str]") -> tuple[Indices, dict[str, Indices]]:
    """The rows that have any tag, and the rows of each."""
    lists = pc.split_pattern(pa.array(cells, pa.string()), ";")
    tags = pc.utf8_trim_whitespace(pc.list_flatten(lists))
    pairs = pa.table({"tag": tags, "row": pc.list_parent_indices(lists)}).filter(
        pc.not_equal(tags, "")
    )
    rows = pairs["row"].to_numpy()
    places = pd.Series(rows).groupby(pairs["tag"].to_pandas(use_threads=False)).indices
    return np.unique(rows), {str(tag): np.unique(rows[some]) for tag, some in places.items()}


def distinct_tags(cells: "pd.Series[str]") -> set[str]:
    return {tag.strip() for cell in cells.unique() for tag in cell.split(";")} - {""}
