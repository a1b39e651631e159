"""What a model is asked to answer, and what it hands back."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core import datasets, paths
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import CorpusMissingError, InputError
from glue_core.models.cache import Advance, Texts
from glue_core.models.sampling import sampled_rows
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import Indices, Predictions, folded
from glue_core.store import ModelInfo

Obstacle = Callable[[Task], Notice | None]
"""Says why a model cannot be run on a task, if it cannot."""


def _quietly(_done: int, _total: int, _what: str) -> None:
    """Show no progress."""


@dataclass(frozen=True)
class Job:
    """`named` holds the tasks that the user asked for; if none, the model does what it can."""

    benchmark: Benchmark
    split: str = "dev"
    named: tuple[Task, ...] = ()
    progress: datasets.Progress = _quietly
    limit: int | None = None  # how many examples of each task to answer

    def source(self, task: Task) -> Task:
        """The task whose training data, head or prompt answers `task`."""
        return self.benchmark.tasks[task.trains_on]

    def rows(self, task: Task) -> list[Texts]:
        """Give the texts of each example to predict."""
        return texts_of(task, datasets.load(task, self.split).iloc[self.positions(task)])

    def positions(self, task: Task) -> Indices:
        """Give the places in the split of the examples to predict."""
        frame = datasets.load(task, self.split)
        return sampled_rows(task, frame, self.limit) if self.limit else np.arange(len(frame))

    def placed(self, task: Task, answers: Predictions) -> Predictions:
        """Turn answers to `rows(task)`, or to some of those, into answers to the split."""
        positions = self.positions(task)
        if answers.rows is not None:
            positions = positions[answers.rows]
        is_whole = len(positions) == len(datasets.load(task, self.split))
        return replace(answers, rows=None if is_whole else positions)

    def advance(self, what: str) -> Advance:
        """Make the function that reports the progress of one step."""
        return lambda done, total: self.progress(done, total, what)

    def select(
        self, obstacle: Obstacle, *, trains: bool = False, among: Sequence[Task] = ()
    ) -> tuple[list[Task], dict[str, Notice]]:
        """The tasks to answer, their data now on this machine, and why the others are left out.

        A task that was asked for by name is never left out: its obstacle is an error.
        """
        chosen, skipped = [], {}
        for task in self.named or among or self.benchmark.tasks.values():
            reason = self._unsuited(task, trains) or obstacle(task) or self._absent(task, trains)
            if reason is None:
                chosen.append(task)
            elif self.named:
                raise InputError(
                    f"The model cannot be run on {task.name}. {reason.message}", *reason.fixes
                )
            else:
                skipped[task.key] = reason
        if not chosen:
            reasons = list(dict.fromkeys(skipped.values()))[:2]
            raise InputError(
                f"The model cannot be run on any {self.benchmark.name} task.", details=reasons
            )
        return chosen, skipped

    def _unsuited(self, task: Task, trains: bool) -> Notice | None:
        if task.kind == "text":
            return notice(
                "Its answers are free text, not labels or numbers.", code="unsupported_task"
            )
        if not task.has(self.split):
            return notice(f"It has no {self.split} split.", code="no_such_split")
        source = self.source(task)
        if trains and (source.diagnostic or not source.has("train")):
            return notice("It has no training split.", code="no_such_split")
        split = task.split(self.split)
        is_sampled = self.limit is not None and self.limit < split.rows
        if is_sampled and (not split.public or datasets.is_hidden(task, self.split)):
            return notice(
                f"The {self.split} labels are not public, so a sample cannot be scored.",
                fix("To answer every example,", limit=False),
                code="sample_unscorable",
            )
        return None

    def _absent(self, task: Task, trains: bool) -> Notice | None:
        try:
            datasets.ensure(task, self.split, self.progress)
            if trains:
                datasets.ensure(self.source(task), "train", self.progress)
        except CorpusMissingError as error:
            return error.notice
        return None


@dataclass(frozen=True)
class Outcome:
    predictions: dict[str, Predictions]
    skipped: dict[str, Notice]
    info: ModelInfo
    warnings: tuple[Notice, ...] = ()
    backbone: str | None = None

    def with_info(self, **facts: Any) -> "Outcome":
        """Add facts about the model."""
        return replace(self, info=self.info.model_copy(update=facts))


def no_prompt(style: str) -> Notice:
    """Say that a set of prompts has none for a task."""
    return notice(
        f"The {style} prompts do not cover this task.",
        fix("Write a prompt for it, and", prompts="FILE"),
        code="no_prompt",
    )


def cache_folder() -> Path:
    """Give the folder of models' cached outputs."""
    return paths.home() / "cache" / "models"


def texts_of(task: Task, frame: pd.DataFrame) -> list[Texts]:
    """Give the texts of each row of a split."""
    return list(zip(*(map(str, frame[column]) for column in task.inputs), strict=True))


def from_probabilities(probabilities: NDArray[Any]) -> Predictions:
    """Predict the most probable class of each row."""
    return Predictions(probabilities.argmax(axis=1), probabilities.astype(np.float32))


def in_own_labels(task: Task, answers: Predictions) -> Predictions:
    """A three-way model's answers to a task with two labels, by the sums of its probabilities."""
    if answers.probabilities is None or answers.probabilities.shape[1] == len(task.labels):
        return answers
    return from_probabilities(np.asarray(folded(answers, task.folded_classes).probabilities))


def from_numbers(task: Task, numbers: NDArray[Any] | Sequence[float]) -> Predictions:
    """A baseline's regression answers, held to the task's scale."""
    return Predictions(np.clip(np.asarray(numbers, np.float64), *(task.bounds or (None, None))))
