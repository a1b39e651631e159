"""Read the marks that the owner has put on a benchmark's examples.

No run, entry or task carries them. A page gets them from `Visitor.marks`, and hands them on.
"""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

from glue_core import files
from glue_core.benchmark import Benchmark, Task
from glue_core.datasets.marked_task import MarkedTask, RowsByTag, marked_task
from glue_core.errors import InputError
from glue_core.notices import Notice, notice
from glue_core.store import mark_files
from glue_core.store.mark_files import Mark
from glue_core.text import counted, fold


@dataclass(frozen=True, eq=False)
class TaskMarks:
    """The marks of one task."""

    task: Task
    by_split: dict[str, dict[int, Mark]]  # and then by row, in order
    astray: int  # those whose examples are not in today's data; the file keeps them

    @cached_property
    def tags(self) -> list[str]:
        """List its tags, the most used first."""
        every = (mark for marks in self.by_split.values() for mark in marks.values())
        uses = Counter(tag for mark in every for tag in mark.tags)
        return [tag for tag, _ in uses.most_common()]

    @cached_property
    def marked_task(self) -> MarkedTask | None:
        """Give the task with the tags as its categories, if there are any."""
        tagged = {split: _rows_by_tag(marks) for split, marks in self.by_split.items()}
        tagged = {split: rows for split, rows in tagged.items() if rows}
        return marked_task(self.task, tagged) if tagged else None


@dataclass(frozen=True, eq=False)
class Marks:
    """The marks that a reader may see."""

    tasks: Mapping[str, TaskMarks] = field(default_factory=dict)
    faults: Mapping[str, InputError] = field(default_factory=dict)  # by task: unreadable files
    editable: bool = False

    def on(self, task: Task, split: str) -> Mapping[int, Mark]:
        """Give the marks of a split, by row."""
        own = self.tasks.get(task.key)
        return own.by_split.get(task.split_name(split), {}) if own else {}

    def doubtful(self, task: Task, split: str) -> list[int]:
        """List the rows whose labels are marked as doubtful."""
        return [row for row, mark in self.on(task, split).items() if mark.doubtful]

    @property
    def marked_tasks(self) -> list[MarkedTask]:
        """List the tasks that have tags, with those as their categories."""
        return [own.marked_task for own in self.tasks.values() if own.marked_task]

    @property
    def remarks(self) -> list[Notice]:
        """Say which tasks have marks that are on no example now."""
        return [
            notice(
                f"Your marks on {counted(own.astray, 'example')} of {own.task.name} are not shown: "
                "its data no longer has those examples, or hides their labels. The marks are kept.",
                code="marks_astray",
                task=own.task.key,
            )
            for own in self.tasks.values()
            if own.astray
        ]

    def tags_for(self, task: Task) -> list[str]:
        """List the tags in use: a task's own, the most used first, and then other tasks'."""
        own_first = sorted(self.tasks.values(), key=lambda own: own.task.key != task.key)
        return list(dict.fromkeys(tag for own in own_first for tag in own.tags))


NO_MARKS = Marks()


def read(benchmark: Benchmark) -> Marks:
    """Read the owner's marks. A task whose file cannot be read is among the `faults`."""
    tasks, faults = {}, {}
    for key, task in benchmark.tasks.items():
        path = mark_files.path_of(task)
        if stamp := files.stamp(path):
            splits = [split for split in task.splits if mark_files.can_have_marks(task, split)]
            editions = tuple((split, mark_files.edition(task, split)) for split in splits)
            try:
                tasks[key] = _read(task, path, stamp, editions)
            except InputError as error:
                faults[key] = error
    return Marks(tasks, faults, editable=True)


@lru_cache(maxsize=64)
def _read(task: Task, _path: Path, _stamp: files.Stamp, _editions: object) -> TaskMarks:
    placed = mark_files.by_place(task, mark_files.load(task))
    here = sorted(place for place in placed if isinstance(place, tuple))
    by_split: dict[str, dict[int, Mark]] = {}
    for split, row in here:
        by_split.setdefault(split, {})[row] = placed[split, row].mark
    return TaskMarks(task, by_split, len(placed) - len(here))


def _rows_by_tag(marks: Mapping[int, Mark]) -> RowsByTag:
    rows: dict[str, list[int]] = {}
    for row, mark in marks.items():
        for tag in dict.fromkeys(mark.tags):
            rows.setdefault(tag, []).append(row)
    return {tag: tuple(rows[tag]) for tag in sorted(rows, key=fold)}
