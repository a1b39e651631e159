"""The evaluations that were made during a training run, and which of them is the best."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from statistics import fmean

from glue_core.benchmark import Task

MOST_SAVED = 100  # evaluations of one task, besides the best and the last

Point = dict[str, int | float | str]  # an evaluation as a run keeps it


@dataclass(frozen=True)
class Evaluation:
    metrics: Mapping[str, float]  # from 0 to 100
    epoch: float | None = None
    step: int | None = None

    @property
    def position(self) -> float | None:
        """Give its step, or else its epoch."""
        return self.epoch if self.step is None else self.step

    @property
    def when(self) -> str:
        """As in `epoch 3`, or `epoch 2.4 (step 500)`."""
        if self.epoch is None:
            return "the last evaluation" if self.step is None else f"step {self.step:,}"
        within = self.epoch % 1 and self.step is not None
        return f"epoch {round(self.epoch, 2):g}" + (f" (step {self.step:,})" if within else "")

    def score(self, task: Task) -> float:
        """The mean of those of the task's metrics that it has. NaN if it has none."""
        own = [self.metrics[key] for key in task.metrics if key in self.metrics]
        return fmean(own) if own else math.nan


class Source(IntEnum):
    """What wrote a log, the most exact first."""

    TRACK = 0
    STATE = 1
    CARD = 2
    # A folder's event files may be of earlier trainings too, which a card is not.
    EVENTS = 3
    LATER_EVENTS = 4  # those of the evaluations after a training


@dataclass(frozen=True)
class Log:
    source: Source
    evaluations: tuple[Evaluation, ...]  # in the order of their steps
    best_step: int | None = None  # of the checkpoint that `load_best_model_at_end` goes back to
    end: Evaluation | None = None  # how far the training went


def best_of(curves: Mapping[Task, Sequence[Evaluation]]) -> dict[Task, Evaluation]:
    """The evaluation with the highest score, and of equals the first, for one task's sections.

    Sections that were evaluated together share one step, so that both come from one model.
    """
    scored = {
        task: own
        for task, curve in curves.items()
        if (own := {one.position: one for one in curve if not math.isnan(one.score(task))})
    }
    curving = {task: own for task, own in scored.items() if len(own) > 1}
    shared = [p for p in next(iter(curving.values()), ()) if all(p in c for c in curving.values())]
    best = {t: max(own.values(), key=lambda one: one.score(t)) for t, own in scored.items()}
    if len(shared) > 1:
        step = max(shared, key=lambda p: sum(own[p].score(t) for t, own in curving.items()))
        best |= {task: own[step] for task, own in curving.items()}
    return best


def points(task: Task, curve: Sequence[Evaluation], chosen: Evaluation | None) -> tuple[Point, ...]:
    """Evenly spaced evaluations, and the first, the last, the highest and the `chosen` one."""
    curve = [one for one in curve if not math.isnan(one.score(task))]
    # A power of two, so that seeds that stopped at different times keep evaluations in common.
    stride = 2 ** math.ceil(math.log2(max(len(curve) / MOST_SAVED, 1)))
    special = [*curve[-1:], *best_of({task: curve}).values(), chosen]
    return tuple(
        {
            key: int(value) if key == "epoch" and value % 1 == 0 else round(value, 4)
            for key, value in {"epoch": one.epoch, "step": one.step, **one.metrics}.items()
            if value is not None and key in ("epoch", "step", *task.metrics)
        }
        for n, one in enumerate(curve)
        if n % stride == 0 or one in special
    )
