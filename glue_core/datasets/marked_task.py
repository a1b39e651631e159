"""A task whose categories are the tags that the owner has put on its examples' cards.

Those tags are private, and change with a click, so they are in no declaration and no scorecard.
Only code that is handed a `MarkedTask` can reach them.
"""

from collections.abc import Mapping

import numpy as np

from glue_core.benchmark import TagSet, Task
from glue_core.datasets.tags import Subset

KEY = "marks"
_DESCRIPTION = (
    "These are the tags that you put on cards. If you tagged one model's errors, that model will "
    "look worse on them than it is."
)

RowsByTag = dict[str, tuple[int, ...]]


class MarkedTask(Task):
    """It never equals its `plain` task, so no cache can hand out one's results for the other's."""

    plain: Task
    tagged: dict[str, RowsByTag]  # by split

    def categories(self, split: str) -> dict[str, Subset]:
        """Make a category of each tag of a split."""
        key = set_key(self.plain)
        return {
            category_name(self.plain, tag): Subset(key, tag, "coarse", np.array(rows, np.intp))
            for tag, rows in self.tagged.get(self.split_name(split), {}).items()
        }


def marked_task(task: Task, tagged: Mapping[str, RowsByTag]) -> MarkedTask:
    """Give a task these tags, by split, in place of its categories."""
    tag_set = TagSet(
        files=dict.fromkeys(tagged, ""),
        added=True,
        summary="The tags on your cards",
        description=_DESCRIPTION,
    )
    fields = dict(task) | {"tag_sets": {set_key(task): tag_set}}
    return MarkedTask(**fields, plain=task, tagged=dict(tagged))


def plain(task: Task) -> Task:
    """Give a task as its benchmark declares it."""
    return task.plain if isinstance(task, MarkedTask) else task


def set_key(task: Task) -> str:
    """Name the set of a task's tags. An uploaded set may have the usual name, but not a colon."""
    return f"{KEY}:cards" if KEY in plain(task).tag_sets else KEY


def category_name(task: Task, tag: str) -> str:
    """Name the category of a tag, as an uploaded set's categories are named."""
    return f"{set_key(task)}: {tag}"
