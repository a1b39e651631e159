"""The sets of categories that a model can be diagnosed on, and what their categories are called."""

from collections.abc import Sequence
from dataclasses import dataclass

from glue_core.benchmark import Benchmark, TagSet, Task
from glue_core.datasets import labels_stamp, tags
from glue_core.datasets.marked_task import MarkedTask, set_key
from glue_core.errors import unknown
from glue_core.scoring import CategoryScore
from glue_core.store import Entry
from glue_core.store.marks import NO_MARKS, Marks
from glue_core.text import squash


@dataclass(frozen=True)
class CategorySet:
    """One tag set of one task. A challenge set without any is a set too, with an empty `key`."""

    task: Task
    key: str = ""

    @property
    def declared(self) -> TagSet:
        """The tag set as the benchmark declares it; an empty one if there is none."""
        return self.task.tag_sets.get(self.key) or TagSet()

    @property
    def name(self) -> str:
        """The task's name, followed by the tag set's unless that is the task's first."""
        is_first = not self.declared.added and self.key == next(iter(self.task.tag_sets), "")
        return self.task.name if is_first or not self.key else f"{self.task.name}: {self.key}"

    @property
    def examples(self) -> str:
        """Name the examples that it is on: its task, with the split if it has tags for only one."""
        splits = list(self.declared.files)
        return self.task.with_split(splits[0]) if len(splits) == 1 else self.task.name

    @property
    def summary(self) -> str:
        """What it tests, in a few words."""
        default = "A challenge set" if self.task.challenge else "Categories from its own data"
        return self.declared.summary or default

    @property
    def description(self) -> str:
        """How its examples were tagged, and by whom, if that was not the task's own authors."""
        return " ".join(filter(None, (self.declared.description, self.credit)))

    @property
    def credit(self) -> str:
        """Say whose the tags or the votes are."""
        declared = self.declared
        if declared.votes:
            return f"The votes are from {declared.credit}, under {declared.terms}."
        return f"The tags are by {declared.credit}." if declared.credit else ""

    @property
    def is_marks(self) -> bool:
        """Whether its categories are the tags that the owner put on cards."""
        return isinstance(self.task, MarkedTask)

    def is_answered_by(self, entry: Entry) -> bool:
        """Say whether an entry has answered its examples, be their tags here or not."""
        splits = self.declared.files
        on_its_split = not splits or self.task.split_name(entry.split) in splits
        return entry.answered(self.task.key) and on_its_split

    def has_scores_of(self, entry: Entry) -> bool:
        """Say whether a whole run has scores in it. Marks are not scored just to find that out."""
        if self.is_marks:
            return self.is_answered_by(entry) and bool(labels_stamp(self.task, entry.split))
        return bool(self.of(entry))

    def of(self, entry: Entry) -> dict[str, CategoryScore]:
        """Give a run's scores in this set. A scorecard of format 1 does not name the tag set."""
        if not entry.answered(self.task.key):
            return {}
        keys = {self.key} if self.declared.files else {self.key, ""}
        scores = entry.on(self.task).categories
        return {name: score for name, score in scores.items() if score.tag_set in keys}

    def short(self, category: str) -> str:
        """Drop the set's prefix from a category's name."""
        return category.removeprefix(tags.prefix(self.key, self.declared))

    def named(self, typed: str, entry: Entry) -> str:
        """Find one of a run's categories by its name, with or without its heading, or its tag."""
        scores = self.of(entry)
        known = [tags.ALL, *scores]
        headed = {f"{score.heading}: {self.short(name)}": name for name, score in scores.items()}
        spelled = {self.short(name): name for name in known} | {name: name for name in known}
        tagged = {c.tag: c.name for c in self.declared.categories if c.tag and c.name in known}
        for same in (str.strip, squash):
            for spelling, name in (spelled | tagged | headed | spelled).items():
                if same(typed) and same(spelling) == same(typed):
                    return name
        raise unknown("category", typed, map(self.short, known))


def category_sets(benchmark: Benchmark, marks: Marks = NO_MARKS) -> list[CategorySet]:
    """List a benchmark's sets of categories, then those that a user added, then any of `marks`."""
    tagged = [CategorySet(task, key) for task in benchmark.tagged for key in task.tag_sets]
    bare = [CategorySet(t) for t in benchmark.tasks.values() if t.challenge and not t.tag_columns]
    declared = sorted([*tagged, *bare], key=lambda category_set: category_set.declared.added)
    return [*declared, *marked_sets(marks)]


def marked_sets(marks: Marks) -> list[CategorySet]:
    """Make a set of each task's tags from cards."""
    return [CategorySet(task, set_key(task)) for task in marks.marked_tasks]


def answered_by(entry: Entry) -> Sequence[CategorySet]:
    """List the sets whose examples an entry has answered, be their tags here or not."""
    return [each for each in category_sets(entry.benchmark) if each.is_answered_by(entry)]
