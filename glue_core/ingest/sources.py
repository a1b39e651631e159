"""One part of a user's files, with all that is known of it before any decision."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from glue_core.benchmark import Benchmark, Task
from glue_core.formats.profile import Profile, profile_of
from glue_core.ingest.history import Log
from glue_core.ingest.naming import Clues
from glue_core.ingest.options import ReadOptions
from glue_core.ingest.parts import Records, Scores
from glue_core.ingest.sentences import inputs_in
from glue_core.ingest.sizes import splits_of, tasks_of_size, whole_splits
from glue_core.ingest.true_labels import has_true_labels
from glue_core.vocabulary import Role, role_of

Examples = tuple[Task, str]  # a task, and one of its splits
SENTENCES, TRUE_LABELS = "its sentences", "its true labels"


class Shown(NamedTuple):
    """The examples that a table's own content shows it to be for."""

    task: Task
    split: str
    by: str


@dataclass(frozen=True, eq=False)
class Source:
    """A table of answers, or one task's self-reported scores."""

    part: Records | Scores
    benchmark: Benchmark
    clues: Clues
    own_options: ReadOptions  # those for its file alone
    options: ReadOptions  # the same, filled in with those for all files
    explicit: bool  # the user pointed at it, and not just at its folder
    filters: tuple[str, ...] = ()  # the tool's, where there was a choice

    @property
    def file(self) -> str:
        """Its name, as messages have it."""
        return self.part.file

    @property
    def folder(self) -> str:
        """The folder that it is in."""
        return self.file.rpartition("/")[0]

    @property
    def log(self) -> Log | None:
        """Its evaluations, if it is a training log."""
        return self.part.log if isinstance(self.part, Scores) else None

    @property
    def is_expected(self) -> bool:
        """Whether it is surely meant as results. A fault in any other file stops nothing."""
        if self.explicit or isinstance(self.part, Scores) or self.part.tool:
            return True
        table, clues = self.part.table, self.clues
        named_tasks = clues.tasks[0] if clues.firm and clues.tasks else ()
        return (
            clues.is_task
            or clues.says_predictions
            or Role.PREDICTION in map(role_of, table.names)
            or any(whole_splits(task, len(table)) for task in named_tasks)
        )

    @cached_property
    def profile(self) -> Profile | None:
        """What its columns show, if it is a table."""
        if isinstance(self.part, Scores):
            return None
        return profile_of(self.part.table, self.options.id_column)

    @cached_property
    def size(self) -> int | None:
        """How many examples it is about, if it says."""
        if isinstance(self.part, Scores):
            return self.part.rows
        assert self.profile is not None
        rows = len(self.profile.table)
        return rows if tasks_of_size(self.benchmark, rows) else self.profile.size

    @cached_property
    def given_tasks(self) -> tuple[Task, ...]:
        """The task that the user or the tool named for it: one, or both sections of one."""
        declared = self.benchmark.named(self.part.task or "")
        given = self.benchmark.named(self.own_options.task or "") or declared
        in_name = self.clues.tasks[0] if self.clues.has_task else ()
        for section in (declared, in_name):
            if len(section) == 1 and section[0] in given:
                return section
        return given

    @cached_property
    def whole_splits(self) -> list[Examples]:
        """The splits of its size, among those of the tasks that are named for it."""
        named = self.given_tasks or tuple(task for tasks in self.clues.tasks for task in tasks)
        splits = ((task, split) for task in named for split in whole_splits(task, self.size))
        return list(dict.fromkeys((task, task.split_name(split)) for task, split in splits))

    @cached_property
    def shown(self) -> Shown | None:
        """The split whose sentences or true labels it has, unless its name and size settle that."""
        profile = self.profile
        if profile is None or len(self.whole_splits) == 1:
            return None
        candidates = self.whole_splits or self._possible_splits()
        by_labels = [
            (task, split)
            for task, split in candidates
            if (rows := profile.rows_in(task, split)) is not None
            if has_true_labels(profile, task, split, rows)
        ]
        # Other benchmarks share sentences with ours, and their tools write whole examples.
        needs_all = isinstance(self.part, Records) and bool(self.part.tool)
        for task, split in dict.fromkeys([*by_labels, *candidates]):
            if len(inputs_in(profile, task, split)) >= (len(task.inputs) if needs_all else 1):
                return Shown(task, split, SENTENCES)
        return Shown(*by_labels[0], TRUE_LABELS) if by_labels else None

    def _possible_splits(self) -> list[Examples]:
        """The likeliest first. Test sets are large, so only those of a named task or size count."""
        named = self.given_tasks or tuple(task for tasks in self.clues.tasks for task in tasks)
        others = () if self.given_tasks else tuple(self.benchmark.tasks.values())
        splits = [(task, split) for task in others for split in whole_splits(task, self.size)]
        splits += [(task, "dev") for task in (*named, *others) if task.has("dev")]
        return splits + [(task, split) for task in named for split in splits_of(task)]
