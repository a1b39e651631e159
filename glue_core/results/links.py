"""What a cell of a table leads to. The dashboard and the static site make their own addresses."""

from dataclasses import dataclass, field

from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.analysis.diagnostics.examples import Filter
from glue_core.benchmark import Task
from glue_core.results.table import Target
from glue_core.store import Entry

# The outcomes of two models on an example, as a link names them.
SIDES = {
    "only_a": "Only A right",
    "only_b": "Only B right",
    "neither": "Neither right",
    "both": "Both right",
}


@dataclass(frozen=True)
class ToModel(Target):
    """A model's own page."""

    entry: Entry


@dataclass(frozen=True)
class ToComparison(Target):
    """Two models side by side. Without `b`, a strong model is chosen."""

    a: Entry
    b: Entry | None = None


@dataclass(frozen=True)
class ToRanking(Target):
    """The board on which a model is ranked on the tasks and examples that it has."""

    entry: Entry


@dataclass(frozen=True)
class ToTask(Target):
    """A model's results on one task."""

    entry: Entry
    task: Task
    metric: str = ""


@dataclass(frozen=True)
class ToCategory(Target):
    """A model's errors in one category."""

    entry: Entry
    category_set: CategorySet
    category: str


@dataclass(frozen=True)
class ToExamples(Target):
    """The examples of a task that pass a filter, and on which these models have an outcome."""

    entries: tuple[Entry, ...]
    task: Task
    outcome: str
    wanted: Filter = field(default_factory=Filter)
    confusion: str = ""  # a cell of the confusion matrix
    beside: tuple[Entry, ...] = ()  # more models whose answers are shown
