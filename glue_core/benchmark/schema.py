"""The records that declare a benchmark."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any, Literal, TypeVar

from pydantic import Field, model_validator

from glue_core.errors import InputError, unknown
from glue_core.metrics import METRICS
from glue_core.notices import Notice, notice
from glue_core.records import Record
from glue_core.text import items, listed, squash

T = TypeVar("T")
_MOST_NAMED = 4  # tasks in a sentence


class SourceFile(Record):
    """A file of the benchmark's official download."""

    path: str
    header: tuple[str, ...] = ()  # for a file that has none
    subset: bool = False  # any number of rows will do


class Split(Record):
    rows: int
    public: bool = True  # whether the labels are
    fingerprint: str | None = None
    floor: dict[str, float] = {}  # the majority class's metrics
    hub: str | None = None  # path in the hub's Parquet layout
    urls: tuple[str, ...] = ()  # where the labels are, if the hub lacks them
    mirror: str | None = None  # the same file's path on a mirror; by default the official one
    files: tuple[SourceFile, ...] = ()  # the best first
    ids: tuple[int, ...] = ()  # the hub's `idx`, where it is not the row's position
    withdrawn: dict[int, str] = {}  # row counts of earlier releases, and what they were
    # For estimated intervals. Only shipped benchmarks declare these, so they are never saved.
    label_counts: tuple[int, ...] = Field(default=(), exclude=True)
    groups: int = Field(default=0, exclude=True)  # its questions, or minimal pairs


class Category(Record):
    """A kind of example. One without a parent is a group, which holds the examples of its parts."""

    name: str
    parent: str | None = None
    tag: str = ""  # what the data calls it: a tag, or the heading of a column of 0 and 1
    domain: bool = False  # of a parent: every example is in one of its parts, as with genres
    description: str = ""
    example: str = ""


class VoteFile(Record):
    """A published JSON Lines file with the share of people who chose each label."""

    url: str
    shares: str  # the key of a record's list of shares, which is in the order of the labels
    fingerprint: str  # of its texts and votes

    @property
    def name(self) -> str:
        """Give its name, under which a mirror has it too."""
        return self.url.rpartition("/")[2]


class TagSet(Record):
    """Categories laid over a task's examples.

    If it declares `categories`, those are all that it has. Otherwise each column is a group, and
    the tags in it are its parts.
    """

    columns: tuple[str, ...] = ()  # of tags
    separator: str = ";"  # between the tags of one example
    categories: tuple[Category, ...] = ()
    # For each split, the name of the file with its tags. Without any, the task's own files.
    files: dict[str, str] = {}
    texts: tuple[str, ...] = ()  # that file's columns for the inputs, if rows are matched by them
    url: str = ""
    fingerprint: str = ""  # of that file's cells
    # Instead of one file of tags: files of people's votes, from which `datasets.votes` makes tags.
    votes: tuple[VoteFile, ...] = Field(default=(), exclude=True)
    added: bool = False  # by a user
    # Headings that say where examples came from, or how people voted. They give no findings.
    bookkeeping: tuple[str, ...] = Field(default=(), exclude=True)
    name: str = ""
    summary: str = ""  # what it tests, in a few words
    description: str = ""
    credit: str = ""
    terms: str = ""


class Task(Record):
    key: str
    benchmark: str
    name: str
    full_name: str = Field(default="", exclude=True)  # what `name` is short for; never saved
    file: str  # its file in a submission
    aliases: tuple[str, ...] = ()
    unit: str  # tasks that share a unit count as one in the benchmark's score
    task_type: str = ""  # a key of the benchmark's `task_types`
    description: str = ""
    example: str = ""
    domain: str = ""
    credit: str = ""
    terms: str = ""
    note: str = ""
    kind: Literal["classification", "regression", "text"] = "classification"
    metrics: tuple[str, ...]
    metric_names: dict[str, str] = {}
    labels: tuple[str, ...] = ()  # in the `datasets` order; F1 is that of the second
    server_labels: tuple[str, ...] = ()  # as a submission spells them
    # Of a task with two labels that three-way models answer: what each of their labels counts as.
    folds: dict[str, str] = {}
    bounds: tuple[float, float] | None = None
    filler: str | float | None = None  # the majority class, or the mean of train
    adversarial: bool = False  # scores below chance are normal
    inputs: tuple[str, ...]
    columns: dict[str, str] = {}  # our column names to those of the official files
    nest: tuple[str, ...] = ()  # lists in a JSON record that hold the examples
    group: str | None = None  # the column that ties rows into questions or minimal pairs
    tag_sets: dict[str, TagSet] = {}
    paired: bool = False  # rows 2k and 2k+1 are one pair read both ways
    diagnostic: bool = False  # one set of examples, which goes with runs of either split
    in_score: bool = True  # counts toward the benchmark's score; by default, unless diagnostic
    in_zip: bool = True  # part of the benchmark proper, and of a submission to its server
    in_repository: bool = False  # its examples come with Glueboard, in data/
    needs_disclosure: bool = False  # `note` is shown wherever a score on it is
    # As with a split's `label_counts`, these two are never saved. `agreement` is the highest
    # correlation between the errors of two built-in runs within 5 points of each other.
    agreement: float = Field(default=0.9, exclude=True)
    often_from_mnli: bool = Field(default=False, exclude=True)  # papers start it from MNLI
    trains_on: str
    splits: dict[str, Split]

    @model_validator(mode="before")
    @classmethod
    def _defaults(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        own = {"unit": raw.get("key"), "trains_on": raw.get("key")}
        own["in_score"] = not raw.get("diagnostic")
        return {**own, "server_labels": raw.get("labels", ()), **raw}

    def __hash__(self) -> int:
        return hash((self.benchmark, self.key))

    def split_name(self, split: str) -> str:
        """The split under which this task's rows are kept."""
        return "test" if self.diagnostic else split

    def with_split(self, split: str) -> str:
        """`RTE dev`. A diagnostic set has one set of examples, so it needs no split."""
        return self.name if self.diagnostic else f"{self.name} {split}"

    def floor_name(self, split: str) -> str:
        """Say what scores a split's floor. Train's commonest label may be another, as on MNLI."""
        if not self.labels:
            return "Always the same answer"
        return f"Always the commonest {self.name if self.diagnostic else split} label"

    def has(self, split: str) -> bool:
        """Say whether the task has this split."""
        return self.split_name(split) in self.splits

    def split(self, split: str) -> Split:
        """Give a split, or say that the task has none of that name."""
        if not self.has(split):
            raise unknown(f"split of {self.name} named", split, self.splits)
        return self.splits[self.split_name(split)]

    def metric_name(self, metric: str) -> str:
        """Name a metric for readers."""
        return self.metric_names.get(metric) or (
            METRICS[metric].name if metric in METRICS else metric
        )

    def in_order(self, scores: Mapping[str, T]) -> dict[str, T]:
        """Put scores in the order of the task's metrics, as in F1/accuracy. Any others follow."""
        return {key: scores[key] for key in (*self.metrics, *scores) if key in scores}

    @property
    def task_metrics(self) -> tuple[tuple[str, str], ...]:
        """Each metric beside the task's key, as an average names it."""
        return tuple((self.key, metric) for metric in self.metrics)

    @property
    def tag_columns(self) -> tuple[str, ...]:
        """The columns of tags in the task's own files."""
        return tuple(c for one in self.tag_sets.values() if not one.files for c in one.columns)

    @property
    def challenge(self) -> bool:
        """Whether it is a set made to defeat models that do well on another task."""
        return self.diagnostic and self.adversarial

    @property
    def unfolded(self) -> "Task":
        """The task as a three-way model answers it."""
        labels = tuple(self.folds)
        wide = {"labels": labels, "server_labels": labels, "folds": {}}
        return self.model_copy(update=wide) if labels else self

    @property
    def folded_classes(self) -> list[int]:
        """For each class of `unfolded`, the task's own that it counts as."""
        return [self.labels.index(label) for label in self.folds.values()]

    @property
    def disclosure(self) -> str:
        """What to say wherever a score on this task is shown."""
        note = self.note[:1].lower() + self.note[1:]
        return f"{self.name}: {note}" if self.needs_disclosure else ""

    @property
    def measure(self) -> str:
        """What the task's score is, in words."""
        names = [self.metric_name(metric) for metric in self.metrics]
        return names[0] if len(names) == 1 else f"mean of {' and '.join(names)}"


class Preset(Record):
    """A named average: for each task that it holds, the metrics that count."""

    name: str
    description: str
    tasks: dict[str, tuple[str, ...]]  # no metrics: all of the task's
    lenient: bool = False  # a published score whose metric is not named counts


class Benchmark(Record):
    key: str
    name: str
    description: str = ""
    citation: str = ""
    hub: str | None = None  # its dataset on the Hugging Face Hub
    task_types: dict[str, str] = {}
    units: dict[str, str] = {}  # names of the units that hold several tasks
    tasks: dict[str, Task]
    categories: tuple[Category, ...] = ()  # of the tag sets that declare none
    presets: dict[str, Preset] = {}

    def __hash__(self) -> int:
        return hash(self.key)

    def named(self, name: str) -> tuple[Task, ...]:
        """The tasks that a key or any usual spelling stands for: `mnli` is both sections."""
        return (self.tasks[name],) if name in self.tasks else self.spellings.get(squash(name), ())

    def select(self, names: str | Iterable[str] | None) -> tuple[Task, ...]:
        """The tasks that a user chose, in a list or with commas. An unknown name is an error."""
        chosen = (self.named(name) or [self.task(name)] for name in items(names))
        return tuple(dict.fromkeys(task for tasks in chosen for task in tasks))

    def task(self, name: str) -> Task:
        """Where there is room for one task only: `mnli` is its first section."""
        if not self.named(name):
            raise unknown(f"{self.name} task", name, self.tasks)
        return self.named(name)[0]

    def one_task(self, name: str) -> Task:
        """As `task`, where it would be wrong to take the first of several sections."""
        if len(sections := self.named(name)) > 1:
            keys = " and ".join(section.key for section in sections)
            raise InputError(f"'{name}' has two sections, {keys}. Name one of them.")
        return self.task(name)

    @cached_property
    def spellings(self) -> dict[str, tuple[Task, ...]]:
        """Each squashed name of a task or unit, and its tasks."""
        known: dict[str, tuple[Task, ...]] = {}
        for task in self.tasks.values():
            names = (task.key, task.unit, task.name, task.file.rpartition(".")[0], *task.aliases)
            for word in {squash(name) for name in names} - {""}:
                known[word] = (*known.get(word, ()), task)
        return known

    @cached_property
    def scored(self) -> dict[str, tuple[Task, ...]]:
        """The units that the benchmark's score averages, each with its tasks."""
        units: dict[str, tuple[Task, ...]] = {}
        for task in self.tasks.values():
            if task.in_score:
                units[task.unit] = (*units.get(task.unit, ()), task)
        return units

    @property
    def tagged(self) -> tuple[Task, ...]:
        """The tasks whose examples fall into categories: the benchmark's own sets come first."""
        tagged = (task for task in self.tasks.values() if task.tag_sets)
        return tuple(sorted(tagged, key=lambda task: (not task.in_zip, not task.tag_columns)))

    def about(self, task: str | None) -> str:
        """What opens a sentence on one task, such as `RTE: `."""
        return f"{self.tasks[task].name if task in self.tasks else task}: " if task else ""

    def naming_tasks(self, notices: Iterable[Notice]) -> list[Notice]:
        """Put each notice's task at the start of its message."""
        return [
            notice(self.about(one.task) + one.message, *one.fixes, code=one.code) for one in notices
        ]

    def unit_name(self, unit: str) -> str:
        """Name a task, or the task that several sections make up."""
        return self.units.get(unit) or self.tasks[unit].name

    def in_words(self, keys: Iterable[str]) -> str:
        """Name some tasks or units, as in `CoLA and RTE`. Many are counted: `8 tasks and AX`."""
        given = {task for key in keys for task in self.named(key)}
        tasks = [task for task in self.tasks.values() if task in given]
        whole = [unit for unit, sections in self.scored.items() if given.issuperset(sections)]
        names = [self.unit_name(task.unit) if task.unit in whole else task.name for task in tasks]
        if (count := len({task.unit for task in tasks if task.in_score})) > _MOST_NAMED:
            every = "all " if len(whole) == len(self.scored) else ""
            names = [f"{every}{count} tasks", *(task.name for task in tasks if not task.in_score)]
        return listed(dict.fromkeys(names))

    def category(self, task: Task, name: str) -> Category:
        """What is declared of one of a task's categories, if anything is."""
        declared = (
            category
            for one in task.tag_sets.values()
            for category in one.categories
            or (() if one.files or task.challenge else self.categories)
        )
        return next((c for c in declared if c.name == name), Category(name=name))
