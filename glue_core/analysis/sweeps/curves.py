"""A task's score on dev at each evaluation during training, by seed and averaged over seeds."""

from dataclasses import dataclass
from statistics import fmean
from typing import NamedTuple

import pandas as pd

from glue_core.benchmark import Task
from glue_core.store import Entry
from glue_core.text import PLAIN, Style, listed, rounded


class Point(NamedTuple):
    """The score at one epoch or step."""

    at: float
    score: float


@dataclass(frozen=True, eq=False)
class Curves:
    """A task's training curve for each seed of an entry, and their mean."""

    task: Task
    unit: str  # of `at`: epoch or step
    measure: str
    each: pd.DataFrame  # run, at, score
    mean: pd.DataFrame  # at, score: only where every seed was evaluated

    @property
    def seeds(self) -> int:
        """The number of seeds with a curve."""
        return self.each["run"].nunique()

    @property
    def best(self) -> Point | None:
        """The first of the mean's highest points."""
        return max(self._points, key=lambda point: round(point.score, 6), default=None)

    @property
    def _points(self) -> list[Point]:
        return [*map(Point, self.mean["at"], self.mean["score"])]

    def when(self, at: float) -> str:
        """Name a moment of training, such as `epoch 3`."""
        return f"{self.unit} {round(at, 2):,.10g}"

    def sentence(self, style: Style = PLAIN) -> str:
        """Say where the mean is highest, and where it ends."""
        name, best = style.plain(self.task.name), self.best
        if best is None:
            return f"On {name} dev, the seeds have no {self.unit} in common, so there is no mean."
        whose = f"the mean of {self.seeds} seeds" if self.seeds > 1 else "the score"
        score, when, last = style.strong(rounded(best.score)), self.when(best.at), self._points[-1]
        if len(self.mean) == 1:
            return f"On {name} dev, {whose} is known only at {when}, where it is {score}."
        if rounded(self.mean["score"].min()) == rounded(best.score):
            return f"On {name} dev, {whose} stays at {score} from the first evaluation to the last."
        peak = f"On {name} dev, {whose} is highest at {style.strong(when)}, with {score}."
        if last == best and last.at < self.each["at"].max():
            return f"{peak} Some seeds stop there."
        if last == best:
            return f"{peak} That is its last evaluation, so more training may help."
        return f"{peak} It ends at {rounded(last.score)}, at {self.when(last.at)}."


def curves(entry: Entry, task: Task) -> Curves:
    """Build the curves of the seeds with a history of the task, on the metrics that all have."""
    histories = {
        run.name: history for run in entry.runs if (history := run.info.history.get(task.key))
    }
    points = [point for history in histories.values() for point in history]
    unit = "epoch" if all("epoch" in point for point in points) else "step"
    metrics = [key for key in task.metrics if all(key in point for point in points)] or task.metrics
    rows = [
        (run, float(point[unit]), fmean(float(point[key]) for key in metrics))
        for run, history in histories.items()
        for point in history
        if point.keys() >= {unit, *metrics}
    ]
    each = pd.DataFrame(rows, columns=["run", "at", "score"])
    wide = each.pivot_table(index="at", columns="run", values="score", aggfunc="max")
    mean = wide.dropna().mean(axis=1).rename("score").reset_index()
    names = listed(map(task.metric_name, metrics))
    return Curves(task, unit, f"mean of {names}" if len(metrics) > 1 else names, each, mean)
