"""The sets of categories that a model can be diagnosed on, and what their categories are called."""

from collections.abc import Sequence
from dataclasses import dataclass

from glue_core.benchmark import Benchmark, TagSet, Task
from glue_core.datasets import tags
from glue_core.errors import unknown
from glue_core.scoring import CategoryScore
from glue_core.store import Entry
from glue_core.text import squash


@dataclass(frozen=True)
class CategorySet:
    """One tag set of one task. A challenge set without any is a set too, with an empty `key`."""

    task: Task
    key: str = ""

    @property
    def declared(self) -> TagSet:
        return self.task.tag_sets.get(self.key) or TagSet()

    @property
    def name(self) -> str:
        usual = not self.declared.added and self.key == next(iter(self.task.tag_sets), "")
        return self.task.name if usual or not self.key else f"{self.task.name}: {self.key}"

    @property
    def summary(self) -> str:
        """What it tests, in a few words."""
        own = "A challenge set" if self.task.challenge else "Categories from its own data"
        return self.declared.summary or own

    @property
    def description(self) -> str:
        """How its examples were tagged, and by whom, if that was not the task's own authors."""
        credit = self.declared.credit and f"The tags are by {self.declared.credit}."
        return " ".join(filter(None, (self.declared.description, credit)))

    def of(self, entry: Entry) -> dict[str, CategoryScore]:
        """A run's scores in its categories. A scorecard of format 1 does not name the tag set."""
        if not entry.answered(self.task.key):
            return {}
        keys = {self.key} if self.declared.files else {self.key, ""}
        scores = entry.on(self.task).categories
        return {name: one for name, one in scores.items() if one.tag_set in keys}

    def short(self, category: str) -> str:
        """A category's name, where it is plain which set it is in."""
        return category.removeprefix(tags.prefix(self.key, self.declared))

    def named(self, typed: str, entry: Entry) -> str:
        """One of a run's categories: by its name, with or without its heading, or by its tag."""
        scores = self.of(entry)
        known = [tags.ALL, *scores]
        headed = {f"{one.heading}: {self.short(name)}": name for name, one in scores.items()}
        spelled = {self.short(name): name for name in known} | {name: name for name in known}
        tagged = {c.tag: c.name for c in self.declared.categories if c.tag and c.name in known}
        for same in (str.strip, squash):
            for spelling, name in (spelled | tagged | headed | spelled).items():
                if same(spelling) == same(typed) != "":
                    return name
        raise unknown("category", typed, map(self.short, known))


def category_sets(benchmark: Benchmark) -> list[CategorySet]:
    tagged = [CategorySet(task, key) for task in benchmark.tagged for key in task.tag_sets]
    bare = [CategorySet(t) for t in benchmark.tasks.values() if t.challenge and not t.tag_columns]
    return sorted([*tagged, *bare], key=lambda one: one.declared.added)


def answered_by(entry: Entry) -> Sequence[CategorySet]:
    """Those whose examples it has answered, be their tags on this machine or not."""
    return [
        one
        for one in category_sets(entry.benchmark)
        if entry.answered(one.task.key)
        and (not one.declared.files or one.task.split_name(entry.split) in one.declared.files)
    ]
