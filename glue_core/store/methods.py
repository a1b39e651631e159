"""A group whose runs differ by settings, as one entry: its best setting for each task."""

import math
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from statistics import fmean, median
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.predictions import Floats, Predictions
from glue_core.scoring import Draws
from glue_core.store import metadata
from glue_core.store.entry import Entry, entry_of
from glue_core.store.folder import Run

Metrics = tuple[tuple[str, str], ...]  # tasks of one unit, each with one of its metrics
_BY_TASK = ("task_metadata", "task_notes", "reported", "reported_rows", "history")


@dataclass(frozen=True, eq=False)
class Combined(Run):
    """One seed of a method. Each of its tasks comes from a run of the setting chosen for it."""

    by_task: Mapping[str, Run] = field(default_factory=dict)

    @property
    def sources(self) -> Collection[Run]:
        """List the saved runs that it is put together from."""
        return self.by_task.values()

    @cached_property
    def predictions(self) -> Mapping[str, Predictions]:
        """Give each task's predictions, from the run that was chosen for it."""
        answered = ((key, run) for key, run in self.by_task.items() if key in run.predictions)
        return {key: run.predictions[key] for key, run in answered}

    @cached_property
    def draws(self) -> Draws:
        """Give each task's scores on the shared draws, from the run chosen for it."""
        if self.unsaved_draws is not None:
            return self.unsaved_draws
        return {
            name: values
            for key, run in self.by_task.items()
            for name, values in run.draws.items()
            if name.startswith(f"{key}/")
        }

    def category_draws(self, task: str) -> dict[str, Floats]:
        """Give a task's category scores on the shared draws."""
        return self.by_task[task].category_draws(task)


def by_setting(name: str, runs: Sequence[Run]) -> tuple[Entry, ...]:
    """An entry for each setting, such as `lora (lr=1e-3)`, in sorted order."""
    groups: dict[Any, list[Run]] = {}
    for run in runs:
        groups.setdefault(order(run), []).append(run)
    each = (entry_of(name, own) for _, own in sorted(groups.items()))
    return tuple(replace(one, name=f"{name} ({in_words(one.setting)})") for one in each)


def in_words(setting: Mapping[str, metadata.Value]) -> str:
    """Write a setting, as in `lr=3e-4, batch=16`."""
    return ", ".join(f"{key}={value}" for key, value in setting.items()) or "no settings"


def method(
    name: str,
    tried: tuple[Entry, ...],
    tuned_on: tuple[Entry, ...] = (),
    metrics: Mapping[str, Metrics] | None = None,
    summary: str = "mean",
) -> Entry | None:
    """None if no setting can be chosen. `metrics` are by unit; a unit's default is all of its own.

    A test score never chooses: on test, the choice is that among the dev entries `tuned_on`.
    """
    benchmark, chosen = tried[0].benchmark, {}
    for unit, every in _units(benchmark).items():
        having = _with_results(tried, unit)
        # A diagnostic set is test data, so it follows the task whose model answers it.
        task = benchmark.tasks[every[0][0]]
        deciding = benchmark.tasks[task.trains_on].unit if task.diagnostic else unit
        dev = tried if tried[0].split == "dev" else tuned_on
        if benchmark.tasks[task.trains_on].diagnostic:
            dev = ()
        best = _best(dev, deciding, (metrics or {}).get(deciding), summary)
        same = [one for one in having if best and order(one.runs[0]) == order(best.runs[0])]
        if same or len(having) == 1:
            chosen[unit] = (same or having)[0]
    return _combined(name, tried, tuple(chosen.items()), tuned_on) if chosen else None


def has_unit(entry: Entry, unit: str) -> bool:
    """Say whether any of an entry's runs has this task."""
    return any(_tasks_of(run, unit, entry.benchmark) for run in entry.runs)


def _with_results(tried: Sequence[Entry], unit: str) -> list[Entry]:
    """List the settings that have a unit. Runs without settings count only where none has it."""
    having = [one for one in tried if has_unit(one, unit)]
    return [one for one in having if one.setting] or having


def rivals(tried: Sequence[Entry], unit: str, wanted: Metrics | None) -> dict[Entry, list[float]]:
    """The settings that can be compared on a unit, each with its seeds' scores. Undefined is NaN.

    Whole results come before partial ones, and those with more of the metrics before the others.
    """
    found: dict[tuple[bool, int, Metrics], dict[Entry, list[float]]] = {}
    for one in _with_results(tried, unit):
        every, tasks = _units(one.benchmark)[unit], one.benchmark.tasks
        results = {key: one.on(tasks[key]) for key, _ in every if one.scored(key)}
        held = tuple(m for m in every if m[0] in results and m[1] in results[m[0]].metrics)
        counted = tuple(m for m in held if m in (wanted or every))
        if used := counted or held:
            cards = [run.card.tasks for run in one.runs]
            seeds = [
                [card[key].metrics.get(metric) for key, metric in used]
                for card in cards
                if all(key in card for key, _ in used)
            ]
            scores = [fmean(math.nan if v is None else v for v in seed) for seed in seeds]
        else:
            scores = [run.info.unnamed[unit] for run in one.runs if unit in run.info.unnamed]
        if scores:
            whole = not any(result.partial for result in results.values())
            found.setdefault((whole, len(counted), used), {})[one] = scores
    return found[max(found)] if found else {}


def with_enough_seeds(scores: Mapping[Entry, list[float]]) -> dict[Entry, list[float]]:
    """Keep the settings that have at least half as many seeds as the fullest one.

    Where most of a setting's seeds crashed, the survivors flatter it.
    """
    most = max(map(len, scores.values()), default=0)
    return {setting: seeds for setting, seeds in scores.items() if 2 * len(seeds) >= most}


def _best(tried: Sequence[Entry], unit: str, wanted: Metrics | None, summary: str) -> Entry | None:
    """Choose the setting with the best mean or median over its seeds. Ties go to the first."""
    scores = with_enough_seeds(rivals(tried, unit, wanted))

    def merit(one: Entry) -> float:
        if any(map(math.isnan, scores[one])):
            return -math.inf
        return round((median if summary == "median" else fmean)(scores[one]), 9)

    return max(scores, key=merit, default=None)


@lru_cache(maxsize=1024)
def _combined(
    name: str,
    tried: tuple[Entry, ...],
    chosen: tuple[tuple[str, Entry], ...],
    tuned_on: tuple[Entry, ...],
) -> Entry:
    """The same choices give the same entry, which can therefore key a cache."""
    benchmark = tried[0].benchmark
    seeds: dict[str, dict[str, Run]] = {}
    for unit, one in chosen:
        for label, run in zip(_seed_labels(one.runs), one.runs, strict=True):
            for key in _tasks_of(run, unit, benchmark):
                seeds.setdefault(label, {})[key] = run
    labels = sorted(seeds, key=lambda label: (len(label), label))
    runs = [_seed(f"{name} ({label})", seeds[label], benchmark) for label in labels]
    return replace(
        entry_of(name, runs), settings_tried=tried, chosen=dict(chosen), tuned_on=tuned_on
    )


def _seed_labels(runs: Sequence[Run]) -> list[str]:
    """Runs without a seed, or with the same one, are numbered."""
    seen: Counter[object] = Counter()
    labels = []
    for seed in (run.info.seed for run in runs):
        seen[seed] += 1
        number = [f"run {seen[seed]}"] if seed is None or seen[seed] > 1 else []
        labels.append(", ".join(([] if seed is None else [f"seed {seed}"]) + number))
    return labels


def _seed(name: str, by_task: Mapping[str, Run], benchmark: Benchmark) -> Run:
    """Put one seed of a method together, from the run that has each of its tasks."""

    def gathered(of: str, name: str) -> dict[str, Any]:
        each = ((key, getattr(getattr(run, of), name)) for key, run in by_task.items())
        return {key: own[key] for key, own in each if key in own}

    sources = list(dict.fromkeys(by_task.values()))
    first, infos = sources[0], [run.info for run in sources]
    plain = [{k: v for k, v in one.metadata.items() if k not in one.settings} for one in infos]
    sizes = [one.parameters for one in infos if one.parameters]
    train_rows: dict[str, int] = {}
    for key, run in by_task.items():
        trains_on = benchmark.tasks[key].trains_on if key in benchmark.tasks else key
        if trains_on in run.info.train_rows:
            train_rows.setdefault(trains_on, run.info.train_rows[trains_on])
    info = first.info.model_copy(
        update={field: gathered("info", field) for field in (*_BY_TASK, "unnamed")}
        | {"name": name, "settings": (), "metadata": metadata.pooled(plain), "spreads": {}}
        | {"parameters": round(fmean(sizes)) if sizes else None}
        | {"private": all(one.private for one in infos), "train_rows": train_rows}
        | {"best_epoch": tuple(k for k, run in by_task.items() if k in run.info.best_epoch)}
    )
    warnings = (w for key, run in by_task.items() for w in run.card.warnings if w.task == key)
    card = first.card.model_copy(
        update={field: gathered("card", field) for field in ("tasks", "unscored", "labels")}
        | {"score": None, "interval": None, "warnings": tuple(warnings)}
    )
    return Combined(info, card, first.folder, first.file, first.built_in, by_task=by_task)


def _tasks_of(run: Run, unit: str, benchmark: Benchmark) -> list[str]:
    """The keys under which a run has results for a unit."""
    keys = dict.fromkeys(key for key, _ in _units(benchmark)[unit])
    own = [key for key in keys if key in run.card.tasks or key in run.card.unscored]
    return own or ([unit] if unit in run.info.unnamed else [])


@lru_cache(maxsize=8)
def _units(benchmark: Benchmark) -> dict[str, Metrics]:
    units: dict[str, Metrics] = {}
    for task in benchmark.tasks.values():
        units[task.unit] = (*units.get(task.unit, ()), *task.task_metrics)
    return units


def order(run: Run) -> tuple[tuple[str, bool, Any], ...]:
    """Numbers sort by their value, and 1e-3 is the same setting as 0.001."""
    values = ((key, metadata.as_number(run.info.metadata[key])) for key in run.info.settings)
    return tuple(sorted((key, isinstance(value, str), value) for key, value in values))
