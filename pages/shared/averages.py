"""Choose what is averaged, on Leaderboard and Compare: a preset, tasks, weights and metrics."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial

import streamlit as st

from glue_core.analysis.average import (
    METHODS,
    Average,
    Method,
    Part,
    average_of,
    metric_choices,
    presets,
)
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.render.html import Link
from glue_core.text import counted, markdown, some_names
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, controls, show
from pages.shared.controls import REMOVE_IT
from pages.shared.views import AverageView

# Makes an average from `tasks`, `metrics` and `weights`.
Maker = Callable[..., Average]

SHARED = "Shared"  # the preset of every task that two models have
MEAN = "Mean score"
RANK_BY: dict[str, Method] = {MEAN: "mean", "Mean rank": "rank", "Rescaled from floor": "rescaled"}
_RANK_LABELS = {name: METHODS[key] for name, key in RANK_BY.items()}
_RANK_HELP = (
    "Mean rank averages a model's rank on each task. Gain over the majority class rescales each "
    "task, so that always giving the commonest answer scores 0."
)


@dataclass(frozen=True)
class Chooser:
    """The average that a view names, with its controls and its chips."""

    view: AverageView
    benchmark: Benchmark
    default: str  # the name of a preset
    shared: Maker | None = None  # of the `SHARED` preset, on a page that has it
    narrow: Callable[[Average], Average] | None = None  # a preset's tasks, until the user chooses

    def __post_init__(self) -> None:
        self.view.preset = self.view.preset or self.default
        if isinstance(self.view, LeaderboardView):
            self.view.rank_by = self.view.rank_by or MEAN

    def average(self) -> Average:
        """Give the average. The view loses its weights and metrics on tasks that are not in it."""
        view, in_average = self.view, {part.unit for part in self._plain().parts}
        view.weight = {unit: text for unit, text in view.weight.items() if unit in in_average}
        with_choice = {unit for unit in in_average if metric_choices(self.benchmark, unit)}
        view.metric = {unit: text for unit, text in view.metric.items() if unit in with_choice}
        return average_in(view, self.benchmark, self._make)

    def chips(self) -> dict[str, Link]:
        """Name each choice that is not the page's own, with a link that takes it back."""
        with suppress(InputError):  # a name that is not there keeps its chip, to remove it by
            self.average()
        view, chips = self.view, {}
        if view.preset != self.default:
            # With tasks of the user's own, a preset gives only its metrics.
            words = f"{view.preset} metrics" if view.tasks else self._labels.get(view.preset)
            chips[words or view.preset] = view.link_to(["preset"])
        if view.tasks:
            chips[some_names(view.tasks, most=5)] = view.link_to(["tasks"])
        for field in ("weight", "metric"):
            chosen = getattr(view, field)
            for unit, text in chosen.items():
                rest = {key: value for key, value in chosen.items() if key != unit}
                name = {key: name for name, key in _units(self.benchmark).items()}.get(unit, unit)
                chips[f"{name} {field}: {text}"] = view.changed(**{field: rest}).link()
        if isinstance(view, LeaderboardView) and view.rank_by != MEAN:
            chips[_RANK_LABELS.get(view.rank_by, view.rank_by)] = view.link_to(["rank_by"])
        return chips

    def draw(self) -> None:
        """Draw the controls."""
        view, known = self.view, presets(self.benchmark).values()
        about = show.explained(f"{self._labels[p.name]}. {p.description}" for p in known)
        labels, clears = self._labels, self._cleared_by
        controls.select(view, "preset", "Average", labels, labels=labels, clears=clears, help=about)
        controls.several(view, "tasks", "Tasks", _units(self.benchmark), placeholder="As above")
        if isinstance(view, LeaderboardView):
            controls.select(
                view, "rank_by", "Rank by", RANK_BY, labels=_RANK_LABELS, help=_RANK_HELP
            )
        weights = st.expander("Weights and metrics", key="weights", on_change="rerun")
        if not weights.open:
            return
        with weights, suppress(InputError):  # the page has the error
            for part in self._plain().parts:
                with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                    _weight(view, part)
                    _metric(view, part)

    @cached_property
    def _labels(self) -> dict[str, str]:
        labels = {SHARED: "Every task that both have"} if self.shared else {}
        for key, preset in presets(self.benchmark).items():
            tasks = counted(len(average_of(self.benchmark, key).parts), "task")
            labels[preset.name] = f"Common {tasks}" if preset.lenient else f"{preset.name}: {tasks}"
        return labels

    @cached_property
    def _make(self) -> Maker:
        known = _makers(self.benchmark) | ({SHARED: self.shared} if self.shared else {})
        make = controls.found(known, self.view.preset, "average", REMOVE_IT)
        if self.narrow and not self.view.tasks:
            return partial(_on_tasks, make, [task.key for task in self.narrow(make()).tasks])
        return make

    def _plain(self) -> Average:
        return self._make(_tasks(self.view, self.benchmark))

    def _cleared_by(self, name: str) -> list[str]:
        """Keep the user's tasks, unless the new preset is nothing but a choice of tasks."""
        for key, preset in presets(self.benchmark).items():
            if preset.name == name and key != "official" and not any(preset.tasks.values()):
                return ["tasks"]
        return []


def average_in(view: AverageView, benchmark: Benchmark, make: Maker | None = None) -> Average:
    """Give the average that a view names."""
    make = make or _makers(benchmark)[view.preset]
    metrics = {
        unit: controls.found(metric_choices(benchmark, unit), name, "metric", REMOVE_IT)
        for unit, name in view.metric.items()
    }
    average = make(_tasks(view, benchmark), metrics=metrics, weights=view.weight)
    if not isinstance(view, LeaderboardView):
        return average
    method = controls.found(RANK_BY, view.rank_by or MEAN, "way to rank", REMOVE_IT)
    return replace(average, method=method)


def _makers(benchmark: Benchmark) -> dict[str, Maker]:
    return {p.name: partial(average_of, benchmark, key) for key, p in presets(benchmark).items()}


def _on_tasks(make: Maker, tasks: list[str], _unsaid: object = (), **more: object) -> Average:
    return make(tasks, **more)


def _weight(view: AverageView, part: Part) -> None:
    try:
        weight = min(max(float(view.weight.get(part.unit, 1)), 0.0), 1000.0)
    except ValueError:  # `average_of` names it
        weight = 1.0

    def changed(new: float) -> None:
        _set("weight", part.unit, None if new == 1 else f"{new:g}")

    label = markdown(f"{part.benchmark.unit_name(part.unit)} weight")
    shown = controls.showing(f"weight-{part.unit}", weight, changed)
    st.number_input(label, 0.0, 1000.0, weight, 0.5, "%g", width=110, **shown)


def _metric(view: AverageView, part: Part) -> None:
    if choices := metric_choices(part.benchmark, part.unit):
        default = next(
            (name for name, metrics in choices.items() if metrics == part.metrics),
            "As in the preset",
        )
        controls.select_box(
            f"metric-{part.unit}",
            markdown(f"{part.benchmark.unit_name(part.unit)} metric"),
            list(dict.fromkeys([*choices, default])),
            view.metric.get(part.unit, default),
            lambda name: _set("metric", part.unit, None if name == default else name),
            width=125,
        )


def _set(field: str, unit: str, text: str | None) -> None:
    chosen = {**getattr(address.current(AverageView), field), unit: text}
    address.change(**{field: {key: value for key, value in chosen.items() if value}})


def _units(benchmark: Benchmark) -> dict[str, str]:
    return {benchmark.unit_name(task.unit): task.unit for task in benchmark.tasks.values()}


def _tasks(view: AverageView, benchmark: Benchmark) -> list[str]:
    units = _units(benchmark)
    return [controls.found(units, name, "task", REMOVE_IT) for name in view.tasks]
