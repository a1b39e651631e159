"""The records that declare a benchmark."""

import re
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, model_validator

from glue_core.errors import unknown

METRIC_NAMES = {
    "accuracy": "accuracy",
    "f1": "F1",
    "macro_f1": "macro F1",
    "matthews_correlation": "Matthews correlation",
    "pearson": "Pearson",
    "spearmanr": "Spearman",
    "exact_match": "exact match",
    "gender_parity": "gender parity",
}


def squash(name: str) -> str:
    """A name without case, spaces or punctuation, so that `SST-2` meets `sst2`."""
    return re.sub(r"[\W_]+", "", name.casefold())


SIGNED_METRICS = ("matthews_correlation", "pearson", "spearmanr")  # they run from -100


class Record(BaseModel):
    """A frozen, validated record that can be read from a file and written to one."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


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


class Task(Record):
    key: str
    benchmark: str
    name: str
    file: str  # its file in a submission
    aliases: tuple[str, ...] = ()
    unit: str  # tasks that share a unit count as one in the benchmark's score
    family: str = ""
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
    bounds: tuple[float, float] | None = None
    filler: str | float | None = None  # the majority class, or the mean of train
    adversarial: bool = False  # scores below chance are normal
    inputs: tuple[str, ...]
    columns: dict[str, str] = {}  # our column names to those of the official files
    nest: tuple[str, ...] = ()  # lists in a JSON record that hold the examples
    group: str | None = None  # the column that ties rows into questions or minimal pairs
    tags: tuple[str, ...] = ()  # columns of `;`-separated categories
    paired: bool = False  # rows 2k and 2k+1 are one pair read both ways
    diagnostic: bool = False  # one set for every split, which never counts toward the score
    shipped: bool = False  # the project's own set, in data/; never part of a submission
    trains_on: str
    splits: dict[str, Split]

    @model_validator(mode="before")
    @classmethod
    def _defaults(cls, raw: Any) -> Any:
        if not isinstance(raw, dict):
            return raw
        own = {"unit": raw.get("key"), "trains_on": raw.get("key")}
        return {**own, "server_labels": raw.get("labels", ()), **raw}

    def __hash__(self) -> int:
        return hash((self.benchmark, self.key))

    def split_name(self, split: str) -> str:
        """The split under which this task's rows are kept."""
        return "test" if self.diagnostic else split

    def has(self, split: str) -> bool:
        return self.split_name(split) in self.splits

    def split(self, split: str) -> Split:
        if not self.has(split):
            raise unknown(f"split of {self.name} named", split, self.splits)
        return self.splits[self.split_name(split)]

    def metric_name(self, metric: str) -> str:
        return self.metric_names.get(metric) or METRIC_NAMES.get(metric, metric)

    @property
    def disclosure(self) -> str:
        """What to say of the project's own data wherever a figure on it is shown."""
        return f"{self.name}: {self.note[:1].lower()}{self.note[1:]}" if self.shipped else ""

    @property
    def measure(self) -> str:
        """What the task's score is, in words."""
        names = [self.metric_name(metric) for metric in self.metrics]
        return names[0] if len(names) == 1 else f"mean of {' and '.join(names)}"

    @property
    def spellings(self) -> frozenset[str]:
        names = (self.key, self.name, self.file.rpartition(".")[0], *self.aliases)
        return frozenset(squash(name) for name in names)


class Category(Record):
    """A phenomenon of a diagnostic set. A coarse one has no parent."""

    name: str
    parent: str | None = None
    description: str = ""
    example: str = ""


class Preset(Record):
    """A named average: for each task that it holds, the metrics that count."""

    name: str
    description: str
    tasks: dict[str, tuple[str, ...]]  # no metrics: all of the task's
    lenient: bool = False  # a published figure whose metric is not named counts


class Benchmark(Record):
    key: str
    name: str
    description: str = ""
    citation: str = ""
    hub: str | None = None
    families: dict[str, str] = {}
    units: dict[str, str] = {}  # names of the units that hold several tasks
    tasks: dict[str, Task]
    categories: tuple[Category, ...] = ()
    presets: dict[str, Preset] = {}

    def __hash__(self) -> int:
        return hash(self.key)

    def task(self, name: str) -> Task:
        """A task by its key or any usual spelling."""
        if name in self.tasks:
            return self.tasks[name]
        for task in self.tasks.values():
            if squash(name) in task.spellings:
                return task
        raise unknown(f"{self.name} task", name, self.tasks)

    @cached_property
    def scored(self) -> dict[str, tuple[Task, ...]]:
        """The units that the benchmark's score averages, each with its tasks."""
        units: dict[str, tuple[Task, ...]] = {}
        for task in self.tasks.values():
            if not task.diagnostic:
                units[task.unit] = (*units.get(task.unit, ()), task)
        return units

    @property
    def tagged(self) -> tuple[Task, ...]:
        """The tasks whose rows fall into categories."""
        return tuple(task for task in self.tasks.values() if task.tags)

    def unit_name(self, unit: str) -> str:
        return self.units.get(unit) or self.tasks[unit].name

    def category(self, name: str) -> Category:
        return next((c for c in self.categories if c.name == name), Category(name=name))
