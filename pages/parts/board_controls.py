"""The leaderboard's choices: preset, tasks, metrics, weights and the way to rank."""

import streamlit as st

from glue_core.analysis.average import (
    METHODS,
    Average,
    average_of,
    fitting_preset,
    metric_choices,
    metrics_held,
    presets,
)
from glue_core.benchmark import Benchmark
from glue_core.store import Entry
from glue_core.text import markdown
from pages.parts import widgets
from pages.parts.widgets import URL

AS_PRESET = "As in the preset"


def choose(
    benchmark: Benchmark, board: str, entries: tuple[Entry, ...]
) -> tuple[Average, str, tuple[str, ...]]:
    """The average, the words to search for, and the metadata to show."""
    known = presets(benchmark)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        search = st.text_input(
            "Search",
            key="search",
            placeholder="Model or team",
            icon=":material/search:",
            width=230,
            **URL,
        )
        preset = widgets.select(
            "Average",
            {preset.name: key for key, preset in known.items()},
            f"{board}-preset",
            known[fitting_preset(benchmark, *entries)].name,
            width=230,
            help="  \n".join(markdown(f"{p.name}: {p.description}") for p in known.values()),
        )
        units = {benchmark.unit_name(unit): unit for unit in benchmark.scored}
        tasks = widgets.several("Tasks", units, "tasks", placeholder="Those of the average")
        parts = average_of(benchmark, preset, tasks).parts
        keys = {key: key for entry in entries for key in entry.columns}
        columns = (
            widgets.several("Columns", keys, "columns", placeholder="Add metadata", width=200)
            if keys
            else []
        )
        with st.popover("Weights and metrics", icon=":material/tune:"):
            method = widgets.select(
                "Rank by",
                {name: key for key, name in METHODS.items()},
                "rank-by",
                help=(
                    "Mean rank averages a model's place on each task. Rescaling takes each "
                    "task's floor, the majority class's score, to 0; where test labels are "
                    "private, dev's floor is used."
                ),
            )
            metrics, weights = {}, {}
            for part in parts:
                with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
                    name = markdown(benchmark.unit_name(part.unit))
                    weights[part.unit] = st.number_input(
                        f"{name} weight",
                        0.0,
                        100.0,
                        1.0,
                        0.5,
                        "%g",
                        key=f"weight-{part.unit}",
                        width=140,
                        **URL,
                    )
                    if len(choices := metric_choices(benchmark, part.unit)) > 1:
                        options = {AS_PRESET: part.metrics, **choices}
                        metrics[part.unit] = widgets.select(
                            f"{name} metric", options, f"metric-{part.unit}", width=210
                        )
    return (
        average_of(benchmark, preset, tasks, metrics=metrics, weights=weights, method=method),
        search or "",
        tuple(columns),
    )


def fitted_to(benchmark: Benchmark, board: str, entry: Entry) -> dict[str, str | list[str]]:
    """The choices under which an entry is ranked, on all that it has."""
    held = metrics_held(benchmark, entry)
    preset = fitting_preset(benchmark, entry)
    choices: dict[str, str | list[str]] = {
        f"{board}-preset": presets(benchmark)[preset].name,
        "tasks": [benchmark.unit_name(unit) for unit in held],
    }
    for part in average_of(benchmark, preset, list(held)).parts if held else ():
        names = {metrics: name for name, metrics in metric_choices(benchmark, part.unit).items()}
        if len(names) > 1:
            own = held[part.unit]
            choices[f"metric-{part.unit}"] = (
                AS_PRESET if own == part.metrics else names.get(own, AS_PRESET)
            )
    return choices
