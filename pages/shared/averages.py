"""Choose what is averaged, on Leaderboard and Compare: a preset, tasks, weights and metrics."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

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
from glue_core.text import counted, markdown
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, controls, show
from pages.shared.views import AverageView

# Makes an average from `tasks`, `metrics` and `weights`.
Maker = Callable[..., Average]

RANK_BY: dict[str, Method] = {
    "Mean score": "mean",
    "Mean rank": "rank",
    "Rescaled from floor": "rescaled",
}
_IN_THE_PANEL = "Choose another under Weights and metrics."
_CHOICES = ("tasks", "metric", "weight")


def _makers(benchmark: Benchmark) -> dict[str, Maker]:
    return {p.name: partial(average_of, benchmark, key) for key, p in presets(benchmark).items()}


def choose(
    view: AverageView,
    benchmark: Benchmark,
    default: str,
    first: tuple[str, str, Maker] | None = None,
    narrow: Callable[[Average], Average] | None = None,
) -> Average:
    """Draw the controls. `first` is one more preset: its name, its tasks in words, its maker.

    `narrow` leaves a preset the tasks that some runs share, until the user chooses tasks.
    """
    known = _makers(benchmark)
    labels = {name: _label(name, make()) for name, make in known.items()}
    if first:
        known, labels = (
            {first[0]: first[2], **known},
            {first[0]: "Every task that both have", **labels},
        )
    about = "  \n".join(markdown(f"{p.name}: {p.description}") for p in presets(benchmark).values())
    name = controls.select(
        view, "preset", "Average", known, default, labels=labels, clears=_CHOICES, help=about
    )
    make = controls.found(known, name, "average")
    every = first[1] if first and name == first[0] else f"All {counted(len(make().parts), 'task')}"
    if narrow and not view.tasks:
        shared = [task.key for task in narrow(make()).tasks]
        make = partial(_on_tasks, make, shared)
        every = f"The {counted(len(make().parts), 'shared task')}"
    controls.several(view, "tasks", "Tasks", _units(benchmark), placeholder=every)
    plain = make(_tasks(view, benchmark))
    in_average = {part.unit for part in plain.parts}
    view.weight = {unit: text for unit, text in view.weight.items() if unit in in_average}
    with_choice = {unit for unit in in_average if metric_choices(benchmark, unit)}
    view.metric = {unit: text for unit, text in view.metric.items() if unit in with_choice}
    if isinstance(view, LeaderboardView):
        view.rank_by = view.rank_by or next(iter(RANK_BY))
    if panel := controls.panel("Weights and metrics", "tune", key="weights"):
        with panel:
            _panel(view, plain)
    return average_in(view, benchmark, make)


def average_in(view: AverageView, benchmark: Benchmark, make: Maker | None = None) -> Average:
    """Give the average that a view names."""
    make = make or _makers(benchmark)[view.preset]
    metrics = {
        unit: controls.found(metric_choices(benchmark, unit), name, "metric", _IN_THE_PANEL)
        for unit, name in view.metric.items()
    }
    average = make(_tasks(view, benchmark), metrics=metrics, weights=view.weight)
    if not isinstance(view, LeaderboardView):
        return average
    method = controls.found(
        RANK_BY, view.rank_by or next(iter(RANK_BY)), "way to rank", _IN_THE_PANEL
    )
    return replace(average, method=method)


def changes(view: AverageView, average: Average) -> None:
    """Draw the weights and metrics that are in force, each as a link that takes it back."""
    name, chips = average.benchmark.unit_name, {}
    for field, words in (("weight", "{} weight: {} ✕"), ("metric", "{} metric: {} ✕")):
        chosen = getattr(view, field)
        for unit, text in chosen.items():
            rest = {key: value for key, value in chosen.items() if key != unit}
            chips[words.format(name(unit), text)] = view.changed(**{field: rest}).link()
    if chips:
        show.links(chips, style="gb-chips")


def _on_tasks(make: Maker, tasks: list[str], _unsaid: object = (), **more: object) -> Average:
    return make(tasks, **more)


def _label(name: str, average: Average) -> str:
    benchmark, units = average.benchmark, {part.unit for part in average.parts}
    left_out = [benchmark.unit_name(unit) for unit in benchmark.scored if unit not in units]
    return f"{name}: {counted(len(units), 'task')}" + (
        f", no {left_out[0]}" if len(left_out) == 1 else ""
    )


def _panel(view: AverageView, plain: Average) -> None:
    if isinstance(view, LeaderboardView):
        controls.select(
            view,
            "rank_by",
            "Rank by",
            RANK_BY,
            labels={name: METHODS[key] for name, key in RANK_BY.items()},
            help=(
                "Mean rank averages a model's rank on each task. Gain over the majority class "
                "rescales each task, so that always giving the commonest answer scores 0."
            ),
        )
    for part in plain.parts:
        with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
            _weight(view, part)
            _metric(view, part)


def _weight(view: AverageView, part: Part) -> None:
    try:
        weight = min(max(float(view.weight.get(part.unit, 1)), 0.0), 1000.0)
    except ValueError:  # `average_of` names it
        weight = 1.0

    def changed(new: float) -> None:
        _set("weight", part.unit, None if new == 1 else f"{new:g}")

    label = markdown(f"{part.benchmark.unit_name(part.unit)} weight")
    shown = controls.showing(f"weight-{part.unit}", weight, changed)
    st.number_input(label, 0.0, 1000.0, weight, 0.5, "%g", width=140, **shown)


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
            width=190,
        )


def _set(field: str, unit: str, text: str | None) -> None:
    chosen = {**getattr(address.current(AverageView), field), unit: text}
    address.change(**{field: {key: value for key, value in chosen.items() if value}})


def _units(benchmark: Benchmark) -> dict[str, str]:
    return {benchmark.unit_name(task.unit): task.unit for task in benchmark.tasks.values()}


def _tasks(view: AverageView, benchmark: Benchmark) -> list[str]:
    units, advice = _units(benchmark), "Take it out of Tasks above."
    return [controls.found(units, name, "task", advice) for name in view.tasks]
