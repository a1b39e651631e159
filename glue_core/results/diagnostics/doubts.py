"""What does a model score without the examples whose labels the owner doubts?"""

from dataclasses import dataclass
from statistics import fmean

import numpy as np

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.metrics.correlation import filled
from glue_core.scoring.resample import defined, measure
from glue_core.store import Entry
from glue_core.store.marks import Marks
from glue_core.text import PLAIN, Style, counted, listed, rounded

CAUTION = "Doubts that came from reading one model's errors favour that model."


@dataclass(frozen=True)
class WithoutDoubtful:
    """A model's results on the other examples. A group's are means over its seeds."""

    left_out: int  # the doubtful examples that it answers
    score: float | None
    metrics: dict[str, float | None]


def without_doubtful(entry: Entry, task: Task, marks: Marks) -> WithoutDoubtful | None:
    """Score an entry without the doubtful examples. None if it answers none of those."""
    doubtful = marks.doubtful(task, entry.split)
    if not (doubtful and entry.answered(task.key)):
        return None
    if (gold := datasets.gold(task, entry.split)) is None:
        return None
    left_out, seeds = set[int](), []
    for answers in entry.predictions(task):
        rows = np.arange(len(gold.labels)) if answers.rows is None else answers.rows
        kept = ~np.isin(rows, doubtful)
        left_out.update(rows[~kept].tolist())
        if kept.any():
            seeds.append(measure(task, gold.take(rows[kept]), filled(answers.values)[kept]))
        else:
            seeds.append(dict.fromkeys(task.metrics, np.nan))
    if not left_out:
        return None
    means = {metric: fmean(seed[metric] for seed in seeds) for metric in task.metrics}
    metrics = {metric: defined(value) for metric, value in means.items()}
    return WithoutDoubtful(len(left_out), defined(fmean(means.values())), metrics)


def sentence(entry: Entry, task: Task, marks: Marks, style: Style = PLAIN) -> str:
    """Give the metrics without the doubtful examples, beside the real ones. Empty without any."""
    if (rest := without_doubtful(entry, task, marks)) is None:
        return ""
    real = entry.on(task).metrics
    metrics = listed(
        f"{style.plain(task.metric_name(metric))} {style.strong(rounded(value))} "
        f"({rounded(real[metric])} with {'it' if rest.left_out == 1 else 'them'})"
        for metric, value in rest.metrics.items()
    )
    examples = counted(rest.left_out, "example")
    return f"Without the {examples} that you doubt, {style.plain(entry.name)} has {metrics}."
