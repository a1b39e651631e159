"""Intervals and verdicts for scores that have no predictions. They are estimates, never tests."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from statistics import fmean, stdev
from typing import Literal

from glue_core.analysis.average import Average, Part
from glue_core.benchmark import Task
from glue_core.scoring import Interval
from glue_core.scoring.resample import Z
from glue_core.scoring.standard_errors import estimated_interval, standard_error
from glue_core.store import Entry, published
from glue_core.text import rounded

Outcome = Literal["clear", "unclear", "within noise"]


@dataclass(frozen=True)
class Noise:
    """How much one score could move."""

    examples: Mapping[Task, float]  # for each task, its weighted standard error
    seed_variance: float
    subset: str  # the part of dev that it is on, if not the whole

    @property
    def error(self) -> float:
        """The standard error of the score. Tasks and seeds vary independently."""
        return math.sqrt(sum(error**2 for error in self.examples.values()) + self.seed_variance)


@dataclass(frozen=True)
class EstimatedGap:
    """What scores alone say of a gap. The interval is that for independent errors."""

    outcome: Outcome
    interval: Interval


@lru_cache(maxsize=4096)
def noise(entry: Entry, average: Average) -> Noise | None:
    """Estimate the noise in an entry's weighted mean. None if a score or a size is not known."""
    total = sum(part.weight for part in average.parts)
    examples: dict[Task, float] = {}
    seed_variance = 0.0
    for part in average.parts:
        value, weight = average.value(entry, part)[0], part.weight / total
        if math.isnan(value):
            return None
        for key, metric in part.metrics:
            task = average.benchmark.tasks[key]
            if not (rows := rows_scored(entry, task)):
                return None
            score = entry.scores.get(key, {}).get(metric, value)
            error = standard_error(task, entry.split, metric, score, rows)
            # Two metrics of one task move together, so their errors add up.
            examples[task] = examples.get(task, 0.0) + weight * error / len(part.metrics)
        seed_variance += weight**2 * _seed_variance(entry, average, part)
    return Noise(examples, seed_variance, entry.protocol.dev_subset)


def interval(entry: Entry, average: Average, score: float) -> Interval | None:
    """Estimate the 95% interval of a weighted mean, if it has a score without predictions."""
    known = noise(entry, average) if lacks_predictions(entry, average) else None
    if known is None:
        return None
    return estimated_interval(score, known.error, min(part.lowest for part in average.parts))


def lacks_predictions(entry: Entry, average: Average) -> bool:
    """Say whether any of an entry's scores in an average is published or self-reported."""
    if entry.kind != "self-reported":
        return entry.published
    typed = {key for run in entry.runs for key in run.info.self_reported}
    return any(typed & {task.key, task.unit} for task in average.tasks)


def gap(a: Noise, b: Noise, difference: float) -> EstimatedGap:
    """Judge a gap between the two bounds of how often the models could agree.

    It is clear if it stands even for independent errors, and within noise if it fails even at the
    highest agreement that has been seen. Scores on different parts of dev are never clearly apart.
    """
    independent = a.error**2 + b.error**2
    shared = sum(task.agreement * error * b.examples[task] for task, error in a.examples.items())
    paired = independent - 2 * shared if a.subset == b.subset else independent
    half = Z * math.sqrt(independent)
    outcome: Outcome = "unclear"
    if abs(difference) <= Z * math.sqrt(paired):
        outcome = "within noise"
    elif abs(difference) > half and a.subset == b.subset:
        outcome = "clear"
    return EstimatedGap(outcome, (difference - half, difference + half))


def gap_between(a: Entry, b: Entry, average: Average, difference: float) -> EstimatedGap | None:
    """Judge B minus A, if the noise in both can be estimated."""
    first, second = noise(a, average), noise(b, average)
    return gap(first, second, difference) if first and second else None


def rows_scored(entry: Entry, task: Task) -> int | None:
    """Count the examples behind an entry's score on a task, if that is known."""
    if not (name := entry.protocol.dev_subset):
        return task.split(entry.split).rows if task.has(entry.split) else None
    subset = published.subsets(entry.benchmark.key).get(name)
    return subset.rows.get(task.key) if subset else None


def in_examples(points: float, task: Task, rows: int) -> str:
    """Put a gap in accuracy in examples, as in `6 of RTE's 277 examples`."""
    count = round(abs(points) * rows / 100)
    return f"{count:,} of {task.name}'s {rows:,} examples"


def points_are(points: float, examples: str) -> str:
    """Write the sentence `2.2 points is 6 of RTE's 277 examples.`"""
    return f"{rounded(abs(points))} points is {examples}."


def _seed_variance(entry: Entry, average: Average, part: Part) -> float:
    """Give the variance of a part's mean over seeds: those of a group, or a reported spread."""
    if entry.is_group:
        seeds = average.by_seed(entry, part)
        return stdev(seeds) ** 2 / len(seeds) if len(seeds) > 1 else 0.0
    if not entry.spreads:
        return 0.0
    unnamed = entry.spreads.get(f"{part.unit}/unnamed", 0.0)
    spread = fmean(entry.spreads.get("/".join(metric), unnamed) for metric in part.metrics)
    return spread**2 / (entry.protocol.seeds or 1)
