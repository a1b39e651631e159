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
    fitting_preset,
    metric_choices,
    metrics_held,
    presets,
)
from glue_core.benchmark import Benchmark
from glue_core.store import Entry
from glue_core.text import counted, markdown
from pages.leaderboard.view import SHARED_EXAMPLES, LeaderboardView
from pages.shared import address, boards, controls, show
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


def makers(benchmark: Benchmark) -> dict[str, Maker]:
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
    known = makers(benchmark)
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
    with st.popover(
        "Weights and metrics", icon=":material/tune:", key="weights", on_change="rerun"
    ) as panel:
        if panel.open:
            _panel(view, plain)
    return average_in(view, benchmark, make)


def average_in(view: AverageView, benchmark: Benchmark, make: Maker | None = None) -> Average:
    make = make or makers(benchmark)[view.preset]
    metrics = {
        unit: controls.found(metric_choices(benchmark, unit), name, "metric", _IN_THE_PANEL)
        for unit, name in view.metric.items()
    }
    average = make(_tasks(view, benchmark), metrics=metrics, weights=view.weight)
    if not isinstance(view, LeaderboardView):
        return average
    view.rank_by = view.rank_by or next(iter(RANK_BY))
    return replace(
        average, method=controls.found(RANK_BY, view.rank_by, "way to rank", _IN_THE_PANEL)
    )


def changes(view: AverageView, average: Average) -> None:
    """The weights and metrics that are in force, each as a link that takes it back."""
    name, chips = average.benchmark.unit_name, {}
    for field, words in (("weight", "{} weight: {} ✕"), ("metric", "{} metric: {} ✕")):
        chosen = getattr(view, field)
        for unit, text in chosen.items():
            rest = {key: value for key, value in chosen.items() if key != unit}
            chips[words.format(name(unit), text)] = view.changed(**{field: rest}).link()
    if chips:
        show.links(chips, style="gb-chips")


def board_for(entry: Entry, board: str) -> LeaderboardView:
    """The board on which an entry is ranked on all that it has. `board` is the board's name."""
    benchmark = entry.benchmark
    held, preset = metrics_held(benchmark, entry), fitting_preset(benchmark, entry)
    view = LeaderboardView(
        benchmark=boards.benchmark_name(),
        board=board,
        preset=presets(benchmark)[preset].name,
        rows=(entry.name,),
    )
    units = list(held) or [key for key in entry.scores if not benchmark.tasks[key].in_score][:1]
    if units != [part.unit for part in average_of(benchmark, preset).parts]:
        view.tasks = tuple(map(benchmark.unit_name, units))
    for part in average_of(benchmark, preset, list(held)).parts if held else ():
        names = {metrics: name for name, metrics in metric_choices(benchmark, part.unit).items()}
        if held[part.unit] != part.metrics and held[part.unit] in names:
            view.metric[part.unit] = names[held[part.unit]]
    return view


def board_with(entry: Entry, board: str) -> LeaderboardView:
    """As `board_for`, but a partial run is ranked on the examples that it shares with others."""
    benchmark = entry.benchmark
    if not average_of(benchmark).is_partial(entry):
        return board_for(entry, board)
    units = (u for u, own in benchmark.scored.items() if all(entry.answered(t.key) for t in own))
    return LeaderboardView(
        benchmark=boards.benchmark_name(),
        board=board,
        preset=presets(benchmark)["official"].name,
        tasks=tuple(map(benchmark.unit_name, units)),
        examples=SHARED_EXAMPLES,
        rows=(entry.name,),
    )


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
        usual = next(
            (name for name, own in choices.items() if own == part.metrics), "As in the preset"
        )
        controls.select_box(
            f"metric-{part.unit}",
            markdown(f"{part.benchmark.unit_name(part.unit)} metric"),
            list(dict.fromkeys([*choices, usual])),
            view.metric.get(part.unit, usual),
            lambda name: _set("metric", part.unit, None if name == usual else name),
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
