"""Training rows: sample them, hold some out, and score a model on those."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.metrics import metrics_for
from glue_core.models.cache import Texts
from glue_core.models.job import texts_of
from glue_core.notices import fix
from glue_core.scoring.resample import measure

MOST_HELD_OUT = 1000
FEWEST_ROWS = 10


@dataclass(frozen=True, eq=False)
class Examples:
    rows: list[Texts]
    labels: NDArray[Any]

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, positions: Iterable[int]) -> "Examples":
        """Keep the examples at these positions."""
        chosen = list(positions)
        return Examples([self.rows[i] for i in chosen], self.labels[chosen])


def sample(task: Task, most: int) -> Examples:
    """Up to `most` training rows (0: all), shuffled.

    The order ignores the run's seed, so that runs which are compared have seen the same rows.
    """
    frame = datasets.load(task, "train")
    order = np.random.default_rng(0).permutation(len(frame))[: most or None]
    return Examples(texts_of(task, frame.iloc[order]), frame["label"].to_numpy()[order])


def hold_out(task: Task, examples: Examples) -> tuple[Examples, Examples]:
    """The rows to fit on, and a tenth, up to 1,000, on which to make every choice."""
    if len(examples) < FEWEST_ROWS:
        raise InputError(
            f"{task.name} has {len(examples)} training examples here. At least {FEWEST_ROWS} are "
            "needed, because some are held out for validation.",
            fix("To use more,", train_rows=None),
            fix("To leave the task out,", tasks=None),
        )
    held = min(len(examples) // 10, MOST_HELD_OUT)
    return examples.take(range(held, len(examples))), examples.take(range(held))


def score(task: Task, labels: NDArray[Any], values: NDArray[Any]) -> float:
    """The task's own score, 0-100, for choosing between models; undefined counts as 0."""
    # Training rows come without their groups, so the metrics of groups are left out.
    metrics = tuple(key for key in task.metrics if key in metrics_for(task.kind)) or ("accuracy",)
    plain = task.model_copy(update={"metrics": metrics, "group": None})
    return float(np.nan_to_num(list(measure(plain, datasets.Gold(labels), values).values())).mean())


def describe(used: Mapping[Task, int]) -> str:
    """Each task's rows used, against the size of its whole training set."""
    parts = []
    for task, rows in used.items():
        whole = task.split("train").rows
        parts.append(f"{task.name} {rows:,}" + (f" of {whole:,}" if rows != whole else ""))
    return f"Training examples: {'; '.join(parts)}."
