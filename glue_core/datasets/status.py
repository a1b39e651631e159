"""Report what of a benchmark is on this machine, and which splits scoring needs."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from glue_core.benchmark import Task
from glue_core.datasets import cache, tags

SPLITS = ("train", "dev", "test")


@dataclass(frozen=True)
class Status:
    """How much of a split is on this machine."""

    present: bool
    rows: int
    declared_rows: int
    labels: str  # present, hidden, private or absent

    @property
    def words(self) -> str:
        """The status as a phrase, such as `277 examples, no labels`."""
        if not self.present:
            return "not downloaded"
        of_total = f" of {self.declared_rows:,}" if self.rows < self.declared_rows else ""
        labels = {"present": "", "hidden": ", labels hidden"}.get(self.labels, ", no labels")
        return f"{self.rows:,}{of_total} examples{labels}"


def status_of(task: Task, split: str) -> Status:
    """Look up how much of a split is on this machine."""
    held, declared = cache.holding(task, split), task.split(split)
    labels = "absent" if declared.public else "private"
    if cache.is_hidden(task, split):
        labels = "hidden"
    elif held and held.labelled:
        labels = "present"
    return Status(held is not None, held.rows if held else 0, declared.rows, labels)


def categories_of(task: Task) -> str:
    """Say in words whether the task's categories are on this machine. Empty if it has none."""
    if not task.tag_sets:
        return ""
    lacking = sum(len(tags.absent(task, split)) for split in task.splits)
    if 0 < lacking < sum(len(tags.downloadable(task, split)) for split in task.splits):
        return "partly downloaded"
    unread = task.tag_columns and not any(cache.holding(task, split) for split in task.splits)
    return "not downloaded" if lacking or unread else "present"


def needed(tasks: Iterable[Task], splits: Sequence[str] = ()) -> list[tuple[Task, str]]:
    """Pair each task with these of its splits; by default, with every one that can be scored."""
    return [
        (task, split)
        for task in tasks
        for split, declared in task.splits.items()
        if (split in splits or (task.diagnostic and "dev" in splits))
        or (not splits and split != "train" and declared.public)
    ]
