"""Two entries side by side: task by task, and over the tasks that they share."""

import math
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Any

import numpy as np

from glue_core import datasets
from glue_core.analysis import estimates
from glue_core.analysis.average import Average, Part
from glue_core.analysis.comparison import protocols
from glue_core.analysis.diagnostics import examples
from glue_core.analysis.inference import POWER, Estimate, gap, holm, sample
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.errors import InputError
from glue_core.predictions import Floats
from glue_core.scoring import DRAWS, SEED, Interval
from glue_core.scoring.outcomes import is_right
from glue_core.scoring.paired import differences, mcnemar_p, randomisation_p
from glue_core.scoring.resample import check_draws, defined, mean_of, measure, percentiles
from glue_core.store import Entry

MCNEMAR = "exact McNemar"
RANDOMISATION = "approximate randomisation"


@dataclass(frozen=True)
class Gap:
    """One score of A and of B. The difference is B minus A."""

    name: str
    measure: str
    a: float | None
    b: float | None
    difference: float | None
    interval: Interval | None = None
    p: float | None = None
    p_adjusted: float | None = None
    test: str = ""
    resolvable: float | None = None  # the smallest gap that would be found 80% of the time
    n: int | None = None
    partial: bool = False
    unnamed: bool = False  # a published score whose metric is not known
    rough: bool = False
    agreement: dict[str, int] | None = None
    estimated: estimates.EstimatedGap | None = None  # where either has no predictions


@dataclass(frozen=True, eq=False)
class Comparison:
    """The gaps between two entries, on each task and on their average."""

    a: Entry
    b: Entry
    average: Average  # the parts that both have, which `overall` averages
    tasks: dict[str, Gap]
    overall: Gap | None
    draws: int
    seed: int
    protocol_differences: tuple[protocols.Difference, ...] = ()

    @cached_property
    def unaffected_parts(self) -> list[Part]:
        """The averaged parts that no difference of protocol sets apart."""
        return protocols.unaffected(self.average.parts, self.protocol_differences)

    @cached_property
    def unaffected(self) -> Gap | None:
        """The gap on those parts, if they are some but not all."""
        if not 0 < len(self.unaffected_parts) < len(self.average.parts):
            return None
        rest = replace(self.average, parts=tuple(self.unaffected_parts))
        return _overall(self.a, self.b, rest, {})

    @property
    def gaps(self) -> list[Gap]:
        """The gap on each task, and then on their average."""
        return [*self.tasks.values(), self.overall] if self.overall else [*self.tasks.values()]

    @property
    def main(self) -> Gap:
        """The gap that the verdict is about: on the average, or else on the first task."""
        known = [g for g in self.tasks.values() if g.difference is not None]
        return self.overall or (known or self.gaps)[0]

    @property
    def held_out(self) -> float | None:
        """The gap on the average without what either gained by choosing its settings on dev."""
        parts, pair = self.average.parts, (self.a, self.b)
        if not any(tuning.has_chosen(entry, self.average) for entry in pair):
            return None
        first, second = ([tuning.held_out(e, self.average, p) for p in parts] for e in pair)
        weights = [part.weight for part in parts]
        return defined(np.average(np.subtract(second, first), weights=weights))

    @property
    def answered(self) -> list[Task]:
        """The compared tasks for which both have predictions."""
        keys = (key for key in self.tasks if self.a.answered(key) and self.b.answered(key))
        return [self.a.benchmark.tasks[key] for key in keys]

    @property
    def disclosures(self) -> list[str]:
        """What the compared tasks ask to have said about their data."""
        tasks = self.a.benchmark.tasks.values()
        return [task.disclosure for task in tasks if task.key in self.tasks and task.disclosure]


@dataclass(frozen=True, eq=False)
class _PairedScores:
    """A task's score for two single runs, computed from their answers."""

    a: float
    b: float
    drawn: Floats
    null: Floats
    n: int
    discordant: tuple[int, int] | None  # where McNemar's test applies


@lru_cache(maxsize=16)
def compare(
    a: Entry, b: Entry, average: Average, draws: int = DRAWS, seed: int = SEED
) -> Comparison:
    """Compare on every part of the average of which both have at least one same metric."""
    check_draws(draws, seed)
    a, b = tuning.tuned(a, average), tuning.tuned(b, average)
    if a.split != b.split and all(_depends_on_split(entry, average) for entry in (a, b)):
        raise InputError(
            f"'{a.name}' is on {a.split} and '{b.name}' is on {b.split}. The two splits have "
            "different examples, so their scores cannot be compared. Score both on one split."
        )
    gaps: dict[str, Gap] = {}
    exact: dict[str, _PairedScores] = {}
    counted: list[Part] = []
    compared = shared_parts(a, b, average)
    for part in compared:
        pieces = _pieces(a, b, part)
        for key, piece in pieces.items():
            if (pair := _exact(a, b, replace(piece, weight=1.0), draws, seed)) is not None:
                exact[key] = pair
            gaps[key] = _task_gap(a, b, replace(average, parts=(piece,)), pair)
        whole = all(gaps[key].difference is not None and not gaps[key].partial for key in pieces)
        if whole and part.tasks[0].in_score:
            counted.append(part)
    if not gaps and any(entry.is_group and average.is_partial(entry) for entry in (a, b)):
        raise InputError(
            "A group whose runs answer only some of the examples cannot be compared as a whole. "
            "Compare two of the runs, or rank the groups on the examples that they share."
        )
    if not gaps and (kept := [e.name for e in (a, b) if e.withheld and not e.scores]):
        raise InputError(
            f"'{kept[0]}' answers only some of the examples. A comparison would need its "
            "predictions, which its team has not published."
        )
    if not gaps and (partial := [e.name for e in (a, b) if average.is_partial(e)]):
        other = b if partial[0] == a.name else a
        if other.kind != "run":
            raise InputError(
                f"'{partial[0]}' answers only some of the examples, and '{other.name}' has no "
                "predictions to score on those. Predict the whole split, or choose a run."
            )
    if not gaps:
        raise InputError(
            f"'{a.name}' and '{b.name}' have no scored task and metric in common here. "
            "Choose other tasks, or add the missing tasks to one of them."
        )
    # The probe suite and challenge sets are no part of the benchmark, so they are corrected apart.
    tasks = average.benchmark.tasks
    together = [key for key in gaps if key not in tasks or tasks[key].in_zip]
    for family in (together, [key for key in gaps if key not in together]):
        for key, p in zip(family, holm([gaps[key].p for key in family]), strict=True):
            gaps[key] = replace(gaps[key], p_adjusted=p)
    shared = replace(average, parts=tuple(counted))
    # One unit has an average too, if it has several sections.
    several = sum(len(_pieces(a, b, part)) for part in counted) > 1
    overall = _overall(a, b, shared, exact) if several else None
    left_out = [part for part in average.parts if all(part.unit != p.unit for p in compared)]
    unlike = protocols.differences(a, b, compared, left_out)
    return Comparison(a, b, shared, gaps, overall, draws, seed, unlike)


def shared_parts(a: Entry, b: Entry, average: Average) -> list[Part]:
    """List the average's parts, each narrowed to the metrics that both entries have."""
    return list(filter(None, (_shared(a, b, average, part) for part in average.parts)))


def aligned(a: Entry, b: Entry, task: Task) -> tuple[Gold, Any, Any] | None:
    """Give the labels and two single runs' answers, on the rows that both answer."""
    if a.is_group or b.is_group or not (a.answered(task.key) and b.answered(task.key)):
        return None
    if (gold := datasets.gold(task, a.split)) is None:
        return None
    first, second = (entry.predictions(task)[0] for entry in (a, b))
    if not (first.partial or second.partial):
        return gold, first.values, second.values
    rows = [np.arange(len(gold.labels)) if p.rows is None else p.rows for p in (first, second)]
    common = np.intersect1d(rows[0], rows[1])
    if not len(common):
        return None
    return gold.take(common), first.on_rows(common).values, second.on_rows(common).values


def gap_from(name: str, measure: str, a: float, b: float, estimate: Estimate, **more: Any) -> Gap:
    """Build a gap from two scores and an estimate, which is dropped if a score is undefined."""
    known = not math.isnan(b - a)
    return Gap(
        name,
        measure,
        defined(a),
        defined(b),
        defined(b - a),
        interval=estimate.interval if known else None,
        p=estimate.p if known else None,
        test=estimate.test if known else "",
        resolvable=POWER * estimate.error if known and estimate.error else None,
        **more,
    )


def _randomised(difference: float, drawn: Floats, null: Floats) -> Estimate:
    interval = percentiles(drawn)
    error = float(np.nanstd(drawn)) if interval else None
    return Estimate(difference, interval, randomisation_p(difference, null), error, RANDOMISATION)


def _depends_on_split(entry: Entry, average: Average) -> bool:
    """Whether it has any of the average's tasks but a diagnostic set, which has no splits."""
    held = {
        *entry.scores,
        *(key for run in entry.runs for key in (*run.card.tasks, *run.card.unscored)),
    }
    return any(t.key in held and not t.diagnostic for part in average.parts for t in part.tasks)


def _shared(a: Entry, b: Entry, average: Average, part: Part) -> Part | None:
    """The part, narrowed to the metrics that both have."""
    if not any(math.isnan(average.value(entry, part)[0]) for entry in (a, b)):
        return part
    metrics = tuple(
        (key, metric)
        for key, metric in part.metrics
        if all(metric in entry.scores.get(key, {}) for entry in (a, b))
        or aligned(a, b, average.benchmark.tasks[key])
    )
    return replace(part, metrics=metrics) if metrics else None


def _pieces(a: Entry, b: Entry, part: Part) -> dict[str, Part]:
    """A part for each of its tasks, unless a source gives only their mean."""
    if any(part.unit in entry.means for entry in (a, b)):
        return {part.unit: part}
    return {
        task.key: replace(part, metrics=tuple(f for f in part.metrics if f[0] == task.key))
        for task in part.tasks
    }


@lru_cache(maxsize=128)
def _exact(a: Entry, b: Entry, piece: Part, draws: int, seed: int) -> _PairedScores | None:
    """Score, resample and randomise one task of two single runs; None without their answers."""
    task, metrics = piece.tasks[0], [metric for _, metric in piece.metrics]
    if (answers := aligned(a, b, task)) is None:
        return None
    gold, first, second = answers
    score_a, score_b = (
        fmean(scores[metric] for metric in metrics)
        for scores in (measure(task, gold, first), measure(task, gold, second))
    )
    if math.isnan(score_b - score_a):  # an undefined gap has no interval and no test
        undefined = np.full(draws, np.nan)
        return _PairedScores(score_a, score_b, undefined, undefined, len(first), None)
    paired = differences(task, gold, first, second, draws, seed)
    drawn, null = mean_of(paired.drawn, metrics)[:, 0], mean_of(paired.null, metrics)[:, 0]
    discordant = None
    if metrics == ["accuracy"] and gold.clusters is None:
        right_a, right_b = (is_right(task, gold.labels, values) for values in (first, second))
        discordant = int((right_a & ~right_b).sum()), int((right_b & ~right_a).sum())
    return _PairedScores(score_a, score_b, drawn, null, len(first), discordant)


def _task_gap(a: Entry, b: Entry, average: Average, exact: _PairedScores | None) -> Gap:
    (piece,) = average.parts
    task = piece.tasks[0]
    rows = sum(t.split(a.split).rows for t in piece.tasks)
    more: dict[str, Any] = {
        "n": exact.n if exact else rows,
        "partial": bool(exact and exact.n < rows),
    }
    if a.answered(task.key) and b.answered(task.key) and datasets.gold(task, a.split):
        outcomes = examples.agreement(a, b, task)
        more["agreement"] = {name: int(mask.sum()) for name, mask in outcomes.items()}
    if exact is None:
        unnamed = any(average.value(entry, piece)[1] for entry in (a, b))
        return _from_samples(piece.name, piece.measure, a, b, average, unnamed=unnamed, **more)
    estimate = _randomised(exact.b - exact.a, exact.drawn, exact.null)
    if exact.discordant:
        error = 100 * math.sqrt(sum(exact.discordant)) / exact.n
        estimate = replace(estimate, p=mcnemar_p(*exact.discordant), error=error, test=MCNEMAR)
    return gap_from(piece.name, piece.measure, exact.a, exact.b, estimate, **more)


def _from_samples(
    name: str, measure: str, a: Entry, b: Entry, average: Average, **more: Any
) -> Gap:
    first, second = sample(a, average), sample(b, average)
    hidden = any(datasets.is_hidden(task, a.split) for part in average.parts for task in part.tasks)
    estimate = Estimate(second.mean - first.mean) if hidden else gap(first, second)
    if any(estimates.lacks_predictions(entry, average) for entry in (a, b)):
        more["estimated"] = estimates.gap_between(a, b, average, second.mean - first.mean)
    return gap_from(name, measure, first.mean, second.mean, estimate, **more)


def _overall(a: Entry, b: Entry, average: Average, exact: dict[str, _PairedScores]) -> Gap:
    """Estimate the gap on the average: resampled within each task, and averaged by draw."""
    name, total = average.title, sum(part.weight for part in average.parts)
    measure = "mean of " + ", ".join(part.name for part in average.parts)
    weights = {t.key: p.weight / total / len(p.tasks) for p in average.parts for t in p.tasks}
    if weights.keys() <= exact.keys():
        first, second, drawn, null = (
            np.sum([weight * getattr(exact[key], field) for key, weight in weights.items()], axis=0)
            for field in ("a", "b", "drawn", "null")
        )
        overall = gap_from(name, measure, first, second, _randomised(second - first, drawn, null))
    else:
        overall = _from_samples(name, measure, a, b, average)
    return replace(overall, p_adjusted=overall.p)
