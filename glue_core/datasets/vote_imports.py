"""Find a set's files of votes among the files that are being imported."""

from collections.abc import Callable, Mapping

import pandas as pd

from glue_core.benchmark import TagSet, Task
from glue_core.datasets.tag_files import parse_votes
from glue_core.errors import InputError, refuse
from glue_core.notices import Notice, notice
from glue_core.text import listed


def read(
    task: Task, tag_set: TagSet, readers: Mapping[str, Callable[[], bytes]]
) -> tuple[pd.DataFrame, list[str]] | None:
    """Give the votes and the names of their files. None if the set is not among the files.

    Many data sets have a `dev.json`. So the set is taken to be meant only if one of its files
    passes its check, or all of their names are there. All must then pass.
    """
    frames: dict[str, pd.DataFrame] = {}
    problems: list[Notice] = []
    missing = []
    for file in tag_set.votes:
        ending = f"/{file.name}".casefold()
        names = [name for name in readers if f"/{name}".casefold().endswith(ending)]
        refusals = []
        for name in names:
            try:
                frames[name] = parse_votes(task, tag_set, file, name, readers[name]())
                break
            except InputError as error:
                refusals.append(error.notice)
        else:
            problems += refusals[:1]
        if not names:
            missing.append(file.name)
    if missing and not frames:
        return None
    if missing:
        words = (
            f"People's votes on {task.name} come in {len(tag_set.votes)} files. Give "
            f"{listed(missing)} together with {listed(frames)}."
        )
        problems.append(notice(words, code="votes_incomplete"))
    refuse(problems)
    return pd.concat(frames.values(), ignore_index=True), list(frames)
