"""Which scores a board averages, and how."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from statistics import fmean, median, stdev
from typing import Any, Literal, NamedTuple, cast, get_args

from glue_core.benchmark import Benchmark, Preset, Task
from glue_core.errors import InputError, unknown
from glue_core.metrics import METRICS
from glue_core.notices import fix
from glue_core.store import Entry
from glue_core.text import counted, items, listed

TaskMetric = tuple[str, str]  # a task and one of its metrics
Method = Literal["mean", "rank", "rescaled"]
Summary = Literal["mean", "median"]
MOST_WEIGHT = 1e300  # so that their sum is a number
METHODS: dict[Method, str] = {
    "mean": "Mean score",
    "rank": "Mean rank",
    "rescaled": "Gain over the majority class",
}


class Subset(NamedTuple):
    """The examples of one task that a board's runs share."""

    task: str
    n: int
    floor: tuple[tuple[str, float], ...] = ()  # by metric, where it is not the whole split's


@dataclass(frozen=True)
class Part:
    """One column of a board: the mean of some metrics of one unit."""

    benchmark: Benchmark
    unit: str
    metrics: tuple[TaskMetric, ...]
    weight: float = 1.0
    subsets: tuple[Subset, ...] = ()  # on a board of shared examples, one for each task

    @property
    def shared_examples(self) -> int:
        """The number of shared examples that it is scored on; 0 on an ordinary board."""
        return sum(subset.n for subset in self.subsets)

    @cached_property
    def tasks(self) -> list[Task]:
        """The tasks that its metrics belong to."""
        return [self.benchmark.tasks[key] for key in dict.fromkeys(key for key, _ in self.metrics)]

    @property
    def whole(self) -> bool:
        """Whether it has every metric of its unit."""
        return set(self.metrics) == set(unit_metrics(self.benchmark, self.unit))

    @property
    def name(self) -> str:
        """Its task's name, or its unit's if it has several tasks."""
        tasks = self.tasks
        return tasks[0].name if len(tasks) == 1 else self.benchmark.unit_name(self.unit)

    @property
    def measure(self) -> str:
        """The metrics in words, such as `mean of F1 and accuracy`."""
        names = [self.benchmark.tasks[key].metric_name(metric) for key, metric in self.metrics]
        if len(self.tasks) > 1:
            return f"mean {names[0]} of {listed(task.name for task in self.tasks)}"
        return names[0] if len(names) == 1 else f"mean of {listed(names)}"

    @property
    def metric_names(self) -> str:
        """The metrics in short, such as `F1/acc`."""
        tasks = self.benchmark.tasks
        names = (
            tasks[key].metric_names.get(metric)
            or METRICS[metric].short
            or tasks[key].metric_name(metric)
            for key, metric in self.metrics
        )
        return "/".join(dict.fromkeys(names))

    @property
    def short(self) -> str:
        """What its numbers are, for a narrow heading: `F1/acc`, or `m/mm acc` for MNLI."""
        if len(self.tasks) == 1:
            return self.metric_names
        sections = "/".join(task.name.removeprefix(f"{self.name}-") for task in self.tasks)
        return f"{sections} {self.metric_names}"

    @property
    def lowest(self) -> float:
        """The lowest score that its metrics allow."""
        return fmean([METRICS[metric].lowest for _, metric in self.metrics])

    def floor(self, split: str) -> float:
        """Give the majority class's score; where the split's labels are private, that on dev."""
        floors = []
        for key, metric in self.metrics:
            task = self.benchmark.tasks[key]
            known = [dict(subset.floor) for subset in self.subsets if subset.task == key]
            known += [task.split(name).floor for name in (split, "dev") if task.has(name)]
            floors.append(next((floor[metric] for floor in known if metric in floor), 0.0))
        return fmean(floors)


@dataclass(frozen=True)
class Average:
    """The parts that a score is made of, and how they are combined."""

    benchmark: Benchmark
    parts: tuple[Part, ...]
    lenient: bool = False  # a published score whose metric is not named counts, with a mark
    method: Method = "mean"
    groups: Summary = "mean"  # of a group's seeds

    @property
    def tasks(self) -> list[Task]:
        """The tasks of all its parts."""
        return [task for part in self.parts for task in part.tasks]

    @property
    def shared(self) -> bool:
        """Whether it is taken on the examples that some runs share."""
        return any(part.subsets for part in self.parts)

    @cached_property
    def official(self) -> bool:
        """Whether this is the benchmark's own score."""
        return (
            self.method == "mean"
            and not self.shared
            and {part.unit for part in self.parts} == set(self.benchmark.scored)
            and all(part.whole and part.weight == self.parts[0].weight for part in self.parts)
        )

    @property
    def heading(self) -> tuple[str, str]:
        """What a reader is told that the score is, in two parts: `Average`, `of 8 tasks`."""
        if self.official:
            return self.benchmark.name, "score"
        if len(self.parts) == 1 and self.method == "mean":
            return self.parts[0].name, "score"
        tasks = counted(len(self.parts), "task")
        if self.method == "rank":
            return "Mean rank", f"on {tasks}"
        weighted = len({part.weight for part in self.parts}) > 1
        kind = "Weighted average" if weighted else "Average"
        return "Rescaled average" if self.method == "rescaled" else kind, f"of {tasks}"

    @property
    def title(self) -> str:
        """Its heading in one piece, such as `GLUE score`."""
        return " ".join(self.heading)

    @property
    def phrase(self) -> str:
        """The title, for the middle of a sentence."""
        return self.title if self.heading[1] == "score" else self.title.lower()

    @property
    def key(self) -> str:
        """Its name in JSON and CSV, where programs look for it."""
        kinds = {"mean": "Partial mean", "rank": "Mean rank", "rescaled": "Rescaled mean"}
        return self.title if self.official else kinds[self.method]

    @property
    def contents(self) -> str:
        """Its parts, in words."""
        return ", ".join(
            f"{part.name} ({part.measure}"
            + (")" if part.weight == 1 else f", weight {part.weight:g})")
            for part in self.parts
        )

    def is_partial(self, entry: Entry) -> bool:
        """Whether the entry has predictions for only some examples of one of these tasks."""
        scores = (
            run.card.tasks.get(key)
            for run in entry.runs
            for part in self.parts
            for key, _ in part.metrics
        )
        return any(
            score and score.partial and not (score.reported or score.withheld) for score in scores
        )

    def as_listed(self, entry: Entry) -> float | None:
        """Give the score that the official board lists for an entry, if this is that score.

        The site averages before it rounds, so the mean of its printed task scores can be 0.1 off.
        """
        cited = entry.info.citation
        return cited.reported if cited and cited.listing and self.official else None

    def value(self, entry: Entry, part: Part) -> tuple[float, bool]:
        """Give an entry's score for a part, or NaN, and whether its metric is unnamed."""
        if self.groups == "median" and entry.is_group:
            unnamed = replace(self, groups="mean").value(entry, part)[1]
            return median(self.by_seed(entry, part)), unnamed
        try:
            total = sum([entry.scores[task][metric] for task, metric in part.metrics])
        except KeyError:
            if part.unit in entry.means and part.whole:
                return entry.means[part.unit], False
            if self.lenient and len(part.metrics) == 1 and part.unit in entry.unnamed:
                return entry.unnamed[part.unit], True
            return math.nan, False
        return total / len(part.metrics), False

    def by_seed(self, entry: Entry, part: Part) -> list[float]:
        """List a part's score for each seed that has it all, or else the entry's own."""
        if not entry.is_group:
            return [self.value(entry, part)[0]]
        whole = replace(self, groups="mean").value(entry, part)[0]
        each = () if math.isnan(whole) else (self.value(seed, part)[0] for seed in entry.seeds)
        return [value for value in each if not math.isnan(value)] or [whole]

    def spread(self, entry: Entry, part: Part) -> float | None:
        """Give the standard deviation over a group's seeds, or the one that its source gives."""
        if entry.is_group:
            seeds = self.by_seed(entry, part)
            return stdev(seeds) if len(seeds) > 1 else None
        if not entry.spreads or len(part.metrics) > 1:
            return None
        value, unnamed = self.value(entry, part)
        key = f"{part.unit}/unnamed" if unnamed else "/".join(part.metrics[0])
        return None if math.isnan(value) else entry.spreads.get(key)

    def is_uneven(self, entry: Entry) -> bool:
        """Whether the parts that a group has differ in their seeds."""
        if not entry.is_group:
            return False
        lacks = [[math.isnan(self.value(s, p)[0]) for s in entry.seeds] for p in self.parts]
        return len({tuple(seeds) for seeds in lacks if not all(seeds)}) > 1

    def is_by_seed(self, entry: Entry) -> bool:
        """Whether a group's median is that of its seeds' averages, or else the mean of medians.

        A method's tasks come from different trainings, so its seeds have no averages of their own.
        """
        even = len({len(self.by_seed(entry, part)) for part in self.parts}) == 1
        return even and not entry.settings_tried and not self.is_uneven(entry)


@lru_cache(maxsize=256)
def unit_metrics(benchmark: Benchmark, unit: str) -> tuple[TaskMetric, ...]:
    """List every metric of every task in a unit."""
    tasks = benchmark.scored.get(unit) or (benchmark.tasks[unit],)
    return tuple(metric for task in tasks for metric in task.task_metrics)


@lru_cache(maxsize=8)
def presets(benchmark: Benchmark) -> Mapping[str, Preset]:
    """List the official average, the declared presets, and one for each type of task."""
    tasks = [task for unit in benchmark.scored.values() for task in unit]
    official = Preset(
        name="Official",
        description=f"The {benchmark.name} score. Every task counts equally.",
        tasks={task.key: () for task in tasks},
    )
    types = {
        key: Preset(
            name=name,
            description=f"The {name.lower()} tasks.",
            tasks={task.key: () for task in tasks if task.task_type == key},
        )
        for key, name in benchmark.task_types.items()
    }
    return {"official": official, **benchmark.presets, **types}


def average_of(
    benchmark: Benchmark,
    preset: str = "official",
    tasks: str | Sequence[str] | None = None,
    *,
    metrics: Mapping[str, tuple[TaskMetric, ...]] | None = None,
    weights: str | Mapping[str, float] | None = None,
    method: str = "mean",
    groups: str = "mean",
) -> Average:
    """Build an average from a preset.

    `tasks` narrows or widens the preset; `metrics` is keyed by unit, and `weights` by task.
    """
    available = presets(benchmark)
    if preset not in available:
        raise unknown("preset", preset, available)
    if method not in METHODS:
        raise unknown("way to rank", method, METHODS)
    if groups not in get_args(Summary):
        raise unknown("summary of seeds", groups, get_args(Summary))
    chosen, weighed = available[preset], _by_unit(benchmark, weights)
    keys = set() if items(tasks) else set(chosen.tasks)
    for name in items(tasks):  # `mnli` is the sections that the preset holds, or else both
        named = {task.key for task in benchmark.select([name])}
        keys |= (named & chosen.tasks.keys()) or named
    by_unit: dict[str, tuple[TaskMetric, ...]] = {}
    for key, task in benchmark.tasks.items():
        if key in keys:
            task_metrics = tuple((key, metric) for metric in chosen.tasks.get(key) or task.metrics)
            by_unit[task.unit] = by_unit.get(task.unit, ()) + task_metrics
    parts = tuple(
        Part(benchmark, unit, (metrics or {}).get(unit, task_metrics), weighed.get(unit, 1.0))
        for unit, task_metrics in by_unit.items()
    )
    in_range = all(0 <= part.weight <= MOST_WEIGHT for part in parts)
    if not in_range or not any(part.weight for part in parts):
        raise InputError(
            "Weights must be 0 or more, not infinite, and at least one must be above 0."
        )
    if idle := [unit for unit, weight in weighed.items() if weight and unit not in by_unit]:
        raise InputError(
            f"{listed(map(benchmark.unit_name, idle))} is not among the tasks of this average, so "
            "a weight on it would change nothing. Leave that weight out.",
            fix("Or, to count it,", tasks=",".join([*by_unit, *idle])),
        )
    weighing = tuple(part for part in parts if part.weight)
    return Average(benchmark, weighing, chosen.lenient, method, cast(Summary, groups))


def _by_unit(benchmark: Benchmark, weights: str | Mapping[str, float] | None) -> dict[str, float]:
    """Read weights by unit from a mapping, or from text such as `rte=2,wnli=0.5`."""
    given: Any = weights
    if not hasattr(weights, "items"):  # a mapping, or a Series
        given = dict(item.partition("=")[::2] for item in items(given))
    by_unit = {}
    for name, weight in given.items():
        unit = benchmark.task(name).unit
        try:
            by_unit[unit] = float(weight)
        except (ValueError, TypeError) as error:
            raise InputError(
                f"The weight of {name} is not a number. Write it like rte=2."
            ) from error
    return by_unit


@lru_cache(maxsize=8)
def usual_metrics(benchmark: Benchmark) -> Mapping[str, tuple[TaskMetric, ...]]:
    """Give for each unit the metric that a published score counts as if none is named."""
    lenient = (key for key, preset in benchmark.presets.items() if preset.lenient)
    return {part.unit: part.metrics for key in lenient for part in average_of(benchmark, key).parts}


def between(
    a: Entry,
    b: Entry,
    tasks: str | Sequence[str] | None = None,
    *,
    metrics: Mapping[str, tuple[TaskMetric, ...]] | None = None,
    weights: Mapping[str, float] | None = None,
) -> Average:
    """Build the average for comparing two entries.

    Where either has a score whose metric is not named, the task is taken on its usual metric.
    """
    default_metrics, unnamed = usual_metrics(a.benchmark), {*a.unnamed, *b.unnamed}
    narrowed = {unit: default_metrics[unit] for unit in unnamed & default_metrics.keys()}
    average = average_of(
        a.benchmark, tasks=tasks, metrics={**narrowed, **(metrics or {})}, weights=weights
    )
    return replace(average, lenient=bool(narrowed))


def metrics_held(benchmark: Benchmark, entry: Entry) -> dict[str, tuple[TaskMetric, ...]]:
    """Give the metrics by which an entry can be ranked, for each unit that it has."""
    held, default_metrics = {}, usual_metrics(benchmark)
    for unit in benchmark.scored:
        all_metrics = unit_metrics(benchmark, unit)
        scored = tuple(pair for pair in all_metrics if pair[1] in entry.scores.get(pair[0], {}))
        if scored or unit in entry.means:
            held[unit] = scored or all_metrics
        elif unit in entry.unnamed and unit in default_metrics:
            held[unit] = default_metrics[unit]
    return held


def fitting_preset(benchmark: Benchmark, *entries: Entry) -> str:
    """Name the official preset, unless a published score counts only in a lenient one."""
    lenient = (key for key, preset in benchmark.presets.items() if preset.lenient)
    return next(lenient, "official") if any(entry.unnamed for entry in entries) else "official"


def common_average(average: Average, entries: Sequence[Entry]) -> Average:
    """Narrow an average to the tasks that most of these entries share.

    The task that fewest have is dropped, until two thirds of them have all the rest. An entry
    with under half as many tasks as the fullest has no say.
    """
    held = [
        {part.unit for part in average.parts if not math.isnan(average.value(entry, part)[0])}
        for entry in entries
    ]
    most = max(map(len, held), default=0)
    held = [units for units in held if units and 2 * len(units) >= most]
    units = [part.unit for part in average.parts]
    while 3 * sum(own.issuperset(units) for own in held) < 2 * len(held) and len(units) > 1:
        units.remove(min(reversed(units), key=lambda unit: sum(unit in own for own in held)))
    return replace(average, parts=tuple(part for part in average.parts if part.unit in units))


def with_diagnostics(average: Average) -> Average:
    """Add the diagnostic sets to an average. They are compared but never averaged."""
    benchmark, held = average.benchmark, {part.unit for part in average.parts}
    sets = (task for task in benchmark.tasks.values() if not task.in_score and task.key not in held)
    extra = (Part(benchmark, t.key, tuple((t.key, m) for m in t.metrics)) for t in sets)
    return replace(average, parts=(*average.parts, *extra))


@lru_cache(maxsize=64)
def metric_choices(benchmark: Benchmark, unit: str) -> Mapping[str, tuple[TaskMetric, ...]]:
    """Name the ways to score a unit that has several metrics: their mean, or one alone."""
    every = unit_metrics(benchmark, unit)
    if len(every) == 1:
        return {}
    sections = len(benchmark.scored[unit]) > 1
    singles = (Part(benchmark, unit, (score,)) for score in every)
    return {"Mean of all": every, **{p.name if sections else p.measure: p.metrics for p in singles}}


def averages_on(benchmark: Benchmark, task: Task) -> dict[str, Average]:
    """Build averages of one task, by name: its score, and each of its metrics."""
    whole = Part(benchmark, task.unit, task.task_metrics)
    parts = (whole, *(replace(whole, metrics=(metric,)) for metric in whole.metrics))
    lenient_metrics = [
        preset.tasks.get(task.key) for preset in benchmark.presets.values() if preset.lenient
    ]
    return {
        part.measure: Average(
            benchmark, (part,), tuple(m for _, m in part.metrics) in lenient_metrics
        )
        for part in parts
    }
