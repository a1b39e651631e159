"""A run's scores, on the scale 0 to 100. What is undefined is None."""

from typing import Any, Literal

from pydantic import Field

from glue_core.benchmark import Task
from glue_core.notices import Notice
from glue_core.records import Record

Interval = tuple[float, float]

# In JSON, a category is `rough` up to this many families, or examples of a rare label.
ROUGH_FAMILIES, ROUGH_RARE = 15, 5


class CategoryScore(Record):
    tag_set: str = ""
    heading: str
    level: Literal["coarse", "fine", "domain"]
    n: int
    families: int
    score: float | None
    interval: Interval | None
    accuracy: float | None = None
    accuracy_interval: Interval | None = None
    confusion: tuple[tuple[int, ...], ...] = ()  # left out for tasks with very many classes

    def effective_size(self, task: Task) -> int:
        """How many independent examples the score rests on."""
        return min(self.families, self._rare(task) or self.n)

    def is_rough(self, task: Task) -> bool:
        """Whether it rests on few families, or few examples of the labels that decide it."""
        return self.families <= ROUGH_FAMILIES or 0 < self._rare(task) <= ROUGH_RARE

    def _rare(self, task: Task) -> int:
        """The examples of the labels that decide the score, however few they are; or else 0.

        Matthews correlation and macro F1 weigh the rarer labels as much as the commonest one.
        F1 on two classes is about the positive class alone.
        """
        if not (task.labels and self.confusion) or task.metrics == ("accuracy",):
            return 0
        sizes = [sum(row) for row in self.confusion]
        if len(sizes) == 2 and set(task.metrics) <= {"f1", "accuracy"}:
            return sizes[1]
        return sum(sizes) - max(sizes)


class Pairs(Record):
    """Counts over pairs that are read in both directions."""

    n: int
    both_right: int
    asymmetric: int  # pairs whose two labels differ
    same_answer: int  # those of them that got one answer both ways


class TaskScore(Record):
    n: int
    score: float | None
    interval: Interval | None = None
    metrics: dict[str, float | None]
    intervals: dict[str, Interval | None] = {}
    # Gold by prediction. Classes have a last column for invalid answers; numbers are binned.
    confusion: tuple[tuple[int, ...], ...] = ()
    categories: dict[str, CategoryScore] = {}
    pairs: Pairs | None = None
    invalid: int = 0
    partial: bool = False
    reported: bool = False  # copied from the user's own results, not computed here
    hidden: bool = False
    withheld: bool = Field(default=False, exclude=True)  # its predictions, from this viewer

    @property
    def accuracy(self) -> float | None:
        """Of a classification task, whatever its own metrics are."""
        counts = self.confusion
        if not counts or len(counts[0]) == len(counts):
            return None
        return 100 * sum(row[n] for n, row in enumerate(counts)) / sum(map(sum, counts))

    @property
    def accuracy_interval(self) -> Interval | None:
        """Give the interval of its accuracy, if it has one."""
        return self.intervals.get("accuracy")


class Scorecard(Record):
    benchmark: str
    split: str
    score: float | None
    interval: Interval | None
    tasks: dict[str, TaskScore]
    unscored: dict[str, str]
    warnings: tuple[Notice, ...]
    resamples: int
    seed: int
    labels: dict[str, str]  # for each task, the stamp of the labels that it was scored on
    stamps: dict[str, str] = {}  # of each task's definition; and see `resampling_stamps`
    predictions: str  # their digest

    def to_json(self) -> dict[str, Any]:
        """What `glueboard score` prints as JSON. A hidden task has its metrics alone."""
        document = self.model_dump(mode="json", exclude={"labels", "stamps", "predictions"})
        for key, task in self.tasks.items():
            shown = document["tasks"][key]
            if task.hidden:
                kept = ("n", "score", "interval", "metrics", "hidden")
                document["tasks"][key] = {name: shown[name] for name in kept}
            else:
                del shown["categories"], shown["pairs"]
        return document
