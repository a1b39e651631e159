"""A row of a board: a run, a group of seeds, a tuned method, or published scores."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from statistics import fmean, stdev
from typing import Any, Literal

import numpy as np

from glue_core import backbones
from glue_core.benchmark import Benchmark, Task, load_benchmark
from glue_core.notices import Notice
from glue_core.predictions import Floats, Predictions
from glue_core.scoring import Interval, TaskScore
from glue_core.store import metadata, protocol
from glue_core.store.folder import Run
from glue_core.store.protocol import Protocol
from glue_core.store.record import ModelInfo
from glue_core.text import counted

Kind = Literal["published", "self-reported", "run"]
KIND_NAMES = {"run": "Run", "published": "Published", "self-reported": "Self-reported"}

NO_PREDICTIONS = "no predictions, so it has no tests or examples"
SCORES_ALONE = "Its team has published its scores, but not its predictions."


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    benchmark: Benchmark
    split: str
    info: ModelInfo
    # By task and metric, for whole splits only. For a group, the mean over the seeds with the task.
    scores: Mapping[str, Mapping[str, float]]
    runs: tuple[Run, ...] = ()
    # What some published rows have in place of scores, by unit, and their scores by category.
    unnamed: Mapping[str, float] = field(default_factory=dict)  # the metric is not named
    means: Mapping[str, float] = field(default_factory=dict)  # only the unit's mean is given
    categories: Mapping[str, float] = field(default_factory=dict)
    # A method has an entry for each setting that it tried, in sorted order, and by unit the one
    # that was chosen. On test, `tuned_on` has the dev entries by which it was chosen.
    settings_tried: tuple["Entry", ...] = ()
    chosen: Mapping[str, "Entry"] = field(default_factory=dict)
    tuned_on: tuple["Entry", ...] = ()

    @cached_property
    def kind(self) -> Kind:
        """Say whether it is published, self-reported or scored from predictions."""
        if self.published:
            return "published"
        reported = any(run.info.reported or run.info.unnamed for run in self.runs)
        return "self-reported" if reported else "run"

    @property
    def published(self) -> bool:
        """Say whether its scores are from a paper or a site, with no run."""
        return not self.runs

    @property
    def withheld(self) -> bool:
        """Whether its team has published scores, but not the predictions behind them."""
        return any(own.withheld for run in self.runs for own in run.card.tasks.values())

    @property
    def is_group(self) -> bool:
        """Say whether it has several runs."""
        return len(self.runs) > 1

    @property
    def run(self) -> Run | None:
        """The one run, unless this is a group or published."""
        return self.runs[0] if len(self.runs) == 1 else None

    @cached_property
    def seeds(self) -> tuple["Entry", ...]:
        """An entry for each run of a group; for anything else, itself."""
        return tuple(entry_of(run.name, [run]) for run in self.runs) if self.is_group else (self,)

    @cached_property
    def seed_count(self) -> int:
        """The most that any task has."""
        held = Counter(
            key for r in self.runs for key in (*r.card.tasks, *r.card.unscored, *r.info.unnamed)
        )
        return max(held.values(), default=len(self.runs))

    @cached_property
    def saved_runs(self) -> tuple[Run, ...]:
        """Those behind it. A method's `runs` are put together from these."""
        return tuple(run for one in self.settings_tried for run in one.runs) or self.runs

    @property
    def sources(self) -> set[Run]:
        """The saved runs that its results come from, also if it is one seed of a method."""
        return {source for run in self.saved_runs for source in run.sources}

    @property
    def setting(self) -> metadata.Metadata:
        """Which setting of a sweep it is, if it is one."""
        info = self.runs[0].info if self.runs else None
        return {key: info.metadata[key] for key in info.settings} if info else {}

    @property
    def label(self) -> str:
        """Its kind, as a table shows it. It is private only if all its runs are."""
        if self.info.human:
            return "Human"
        runs = self.sources
        private = sum(run.info.private for run in runs)
        words = ["Private run" if runs and private == len(runs) else self.kind.capitalize()]
        settings = sum(bool(one.setting) for one in self.settings_tried)
        if settings > 1:
            words.append(f"{settings} settings")
        if settings > 1 or self.is_group:
            words.append(counted(self.seed_count, "seed"))
        if 0 < private < len(runs):
            words.append(f"{private} of {len(runs)} runs private")
        return ", ".join(words)

    @property
    def notes(self) -> tuple[str, ...]:
        """List the notes on the model and on its tasks."""
        by_task = self.info.task_notes.items()
        read = (self.benchmark.about(key) + note for key, own in by_task for note in own)
        return (*([SCORES_ALONE] if self.withheld else []), *self.info.notes, *read)

    @cached_property
    def columns(self) -> metadata.Metadata:
        """What a board can show beside scores: parameters, metadata, and a task's as `task.key`.

        For a method, also the values that each of its settings takes.
        """
        info = self.info
        size = {"parameters": info.parameters} if info.parameters else {}
        by_task = {f"{t}.{k}": v for t, own in info.task_metadata.items() for k, v in own.items()}
        settings = [{k: str(v) for k, v in one.setting.items()} for one in self.chosen.values()]
        return {**size, **metadata.pooled(settings), **info.metadata, **by_task}

    @cached_property
    def backbone(self) -> str | None:
        """Name the pretrained model that it starts from, if all its tasks have the same."""
        info = self.info
        given = (each.get("backbone") for each in (info.metadata, *info.task_metadata.values()))
        if names := {backbones.spelled(str(name)) for name in given if name}:
            return names.pop() if len(names) == 1 else None
        return backbones.known(info.model or str(info.metadata.get("model", "")))

    @cached_property
    def facts(self) -> dict[str, metadata.Value | None]:
        """What any model can be browsed by. All but its size are kept as metadata."""
        given = self.info.metadata
        texts = {key: str(given[key]) if key in given else None for key in ("method", "family")}
        counts = {key: metadata.as_count(given.get(key)) for key in ("year", "trainable")}
        return {"backbone": self.backbone, **texts, **counts, "parameters": self.info.parameters}

    @cached_property
    def protocol(self) -> Protocol:
        """Say how its scores were obtained."""
        scored = (key for run in self.runs for key in run.card.tasks)
        tasks = protocol.tasks_of(
            self.benchmark, [*self.scores, *self.unnamed, *self.means, *scored]
        )
        if self.info.citation and self.published:
            return protocol.of_published(self.info.citation, tasks)
        stated = None if self.is_group else metadata.as_count(self.info.metadata.get("seeds"))
        seeds = stated or (None if self.spreads else self.seed_count or None)
        return protocol.of_runs([run.info for run in self.runs], tasks, seeds)

    @cached_property
    def spreads(self) -> Mapping[str, float]:
        """The spreads over seeds that its source gives, by `task/metric` or `unit/unnamed`."""
        if self.run:
            return self.run.info.spreads
        return self.info.citation.spreads if self.info.citation else {}

    @cached_property
    def comes_with_glueboard(self) -> bool:
        """Say whether it is published or built in, and so no user's own."""
        return all(run.built_in for run in self.saved_runs)

    @property
    def interval(self) -> Interval | None:
        """That of a single run's benchmark score."""
        return self.run.card.interval if self.run else None

    @property
    def unscored(self) -> dict[str, str]:
        """Say for each task without a score why it has none."""
        return {key: why for run in self.runs for key, why in run.card.unscored.items()}

    @property
    def warnings(self) -> list[Notice]:
        """List its runs' warnings, each once."""
        return list(dict.fromkeys(warning for run in self.runs for warning in run.card.warnings))

    def overlaps(self, other: "Entry") -> bool:
        """Whether the two have a run in common."""
        return not self.sources.isdisjoint(other.sources)

    def runs_on(self, task: Task) -> list[Run]:
        """A group's seeds may differ from task to task: these are the ones that have this one."""
        return [run for run in self.runs if task.key in run.card.tasks]

    def seeds_on(self, task: Task) -> list["Entry"]:
        """List the seeds that have a score on a task."""
        return [seed for seed in self.seeds if seed.published or seed.scored(task.key)]

    def scored(self, task: str) -> bool:
        """Whether it has a result for the task, be it partial, hidden or self-reported."""
        return any(task in run.card.tasks for run in self.runs)

    def answered(self, task: str) -> bool:
        """Whether all its results for the task are visible predictions, on visible labels."""
        scores = [run.card.tasks[task] for run in self.runs if task in run.card.tasks]
        return bool(scores) and not any(s.reported or s.hidden or s.withheld for s in scores)

    def withholds(self, task: str) -> bool:
        """Say whether its predictions for a task are kept from this reader."""
        return any(run.card.tasks[task].withheld for run in self.runs if task in run.card.tasks)

    def on(self, task: Task) -> TaskScore:
        """Its results on a task that was scored. A group's are means, without intervals."""
        return self.run.on(task) if self.run else _pooled(self, task)

    def predictions(self, task: Task) -> list[Predictions]:
        """Each seed's."""
        return [run.predictions[task.key] for run in self.runs_on(task) or self.runs]

    def score(self, task: Task) -> float:
        """The mean of the task's metrics, if it has them for the whole split; else NaN."""
        return fmean(self.scores.get(task.key, {}).get(key, math.nan) for key in task.metrics)

    def spread(self, task: Task) -> float | None:
        """The standard deviation of a group's score on a task."""
        seeds = [] if math.isnan(self.score(task)) else self.seeds_on(task)
        return stdev(seed.score(task) for seed in seeds) if len(seeds) > 1 else None

    def draws(self, weights: Mapping[str, float]) -> Floats | None:
        """A weighted sum of `task/metric`s on each shared draw, averaged over the seeds."""
        factors, rows = [], []
        for key, weight in weights.items():
            task = key.partition("/")[0]
            runs = [run for run in self.runs if task in run.card.tasks]
            if not runs:
                return None
            for run in runs:
                if key not in run.draws:
                    return None
                factors.append(weight / len(runs))
                rows.append(run.draws[key])
        return np.asarray(np.array(factors) @ np.array(rows))

    def category_draws(self, task: Task) -> dict[str, Floats]:
        """Give each category's scores on the shared draws, averaged over seeds."""
        each = [run.draws_by_category(task) for run in self.runs_on(task)]
        if len(each) == 1:
            return each[0]
        common = (name for name in each[0] if all(name in seed for seed in each))
        return {name: np.mean([seed[name] for seed in each], axis=0) for name in common}


def entry_of(name: str, runs: Sequence[Run]) -> Entry:
    """A score counts if every run that has the task has the score for the whole split."""
    scores: dict[str, dict[str, float]] = {}
    for key in dict.fromkeys(key for run in runs for key in run.card.tasks):
        each = [run.card.tasks[key] for run in runs if key in run.card.tasks]
        for metric in each[0].metrics:
            values = [s.metrics.get(metric) for s in each if not s.partial]
            if len(known := [value for value in values if value is not None]) == len(each):
                scores.setdefault(key, {})[metric] = fmean(known)
    infos = [run.info for run in runs]
    unnamed = {
        unit: fmean(one.unnamed[unit] for one in infos if unit in one.unnamed)
        for unit in dict.fromkeys(unit for one in infos for unit in one.unnamed)
    }
    info = infos[0]
    if len(runs) > 1:
        tasks = dict.fromkeys(task for one in infos for task in one.task_metadata)
        by_task = {
            t: metadata.pooled([one.task_metadata.get(t, {}) for one in infos]) for t in tasks
        }
        pooled = metadata.pooled([one.metadata for one in infos])
        noted = dict.fromkeys(task for one in infos for task in one.task_notes)
        notes = {task: _common_notes(runs, task) for task in noted}
        pooled_fields = {"metadata": pooled, "task_metadata": by_task, "task_notes": notes}
        info = info.model_copy(update=pooled_fields)
    benchmark = load_benchmark(info.benchmark)
    return Entry(name, benchmark, info.split, info, scores, tuple(runs), unnamed)


def _common_notes(runs: Sequence[Run], task: str) -> tuple[str, ...]:
    """What holds for one seed alone, such as its best epoch, is not said of the group."""
    having = (run.info for run in runs if task in run.card.tasks or task in run.info.task_notes)
    first, *others = (info.task_notes.get(task, ()) for info in having)
    return tuple(note for note in first if all(note in own for own in others))


@lru_cache(maxsize=256)
def _pooled(group: Entry, task: Task) -> TaskScore:
    """With the categories that every seed has."""
    seeds = [run.on(task) for run in group.runs_on(task)]
    if len(seeds) == 1:
        return seeds[0]
    categories = {
        name: first.model_copy(
            update=_means([seed.categories[name] for seed in seeds]) | {"accuracy_interval": None}
        )
        for name, first in seeds[0].categories.items()
        if all(name in seed.categories for seed in seeds)
    }
    return seeds[0].model_copy(
        update=_means(seeds)
        | {"metrics": {key: _mean([s.metrics.get(key) for s in seeds]) for key in seeds[0].metrics}}
        | {"intervals": {}, "categories": categories, "partial": any(s.partial for s in seeds)}
        | {"invalid": sum(seed.invalid for seed in seeds)}
    )


def _means(seeds: Sequence[Any]) -> dict[str, Any]:
    means = {key: _mean([getattr(s, key) for s in seeds]) for key in ("score", "accuracy")}
    counts = [seed.confusion for seed in seeds]  # a self-reported seed has none
    confusion = np.mean(counts, axis=0).tolist() if all(counts) else []
    return means | {"n": min(seed.n for seed in seeds), "confusion": confusion, "interval": None}


def _mean(values: Sequence[Any]) -> float | None:
    return None if None in values else fmean(values)
