"""The tab of a method's page with every setting that it tried, task by task."""

import math
from dataclasses import replace

import streamlit as st

from glue_core.analysis.average import Average, Part, Summary, average_of, fitting_preset, presets
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.analysis.sweeps import tuning
from glue_core.render.charts.style import SEQUENTIAL
from glue_core.render.html import Cell, Heading, Line, Section, Table
from glue_core.store import Entry, methods
from glue_core.text import DASH, counted, markdown, rounded
from pages.model.view import ModelView
from pages.shared import boards, controls, frame, grids, show

_SUMMARIES: dict[str, Summary] = {"Mean of seeds": "mean", "Median of seeds": "median"}


def draw(view: ModelView, entry: Entry) -> None:
    average = _choose_average(view, entry)
    entry = tuning.tuned(entry, average)
    parts = [part for part in average.parts if part.unit in entry.chosen]
    if not parts:
        show.info("It has none of these tasks. Choose other metrics above.")
        return
    average = replace(average, parts=tuple(parts))
    (row,) = rank((entry,), average, entry.split).rows
    count = tuning.count_in_words(tuning.settings_tried(entry, average))
    sentence = f"It tried {count}."
    if row.score is not None:
        sentence += (
            f" With the best on dev for each task, it has **{rounded(row.score)}** "
            f"({markdown(average.phrase)})."
        )
    if row.held_out is not None:
        sentence += f" Its held-out score is **{rounded(row.held_out)}**."
    st.markdown(sentence, help=tuning.ABOUT_HELD_OUT)
    show.table(_grid(entry, average), "settings")
    show.notes(
        [
            "These are test scores. The choice was made on dev." if entry.split == "test" else "",
            *tuning.not_counted([entry], average),
        ]
    )


def _choose_average(view: ModelView, entry: Entry) -> Average:
    """The choice depends on the metric, so it opens on the metrics that the board opens on."""
    benchmark, known = entry.benchmark, presets(entry.benchmark)
    keys = {p.name: key for key, p in known.items() if key == "official" or p.lenient}
    usual = known[fitting_preset(benchmark, *frame.entries(entry.split))].name
    with st.container(horizontal=True, gap="medium"):
        labels = {name: f"{name} metrics" for name in keys}
        preset = controls.switch(view, "preset", "Metrics", keys, usual, labels=labels)
        groups = controls.switch(view, "groups", "Summary", _SUMMARIES)
    average = average_of(benchmark, preset, groups=groups)
    # Where it has only one of a task's two sections or metrics, that one is shown.
    held = {part.unit: _held(entry, part) for part in average.parts}
    return average_of(benchmark, preset, metrics=held, groups=groups)


def _held(entry: Entry, part: Part) -> tuple[tuple[str, str], ...]:
    own = tuple((t, m) for t, m in part.metrics if m in entry.scores.get(t, {}))
    return own or part.metrics


def _grid(entry: Entry, average: Average) -> Table:
    columns = [_column(entry, average, part) for part in average.parts]
    lines = [
        Line([Cell(methods.in_words(one.setting), boards.to_model(one)), *cells])
        for one, *cells in zip(entry.settings_tried, *columns, strict=True)
    ]
    held_out = [tuning.held_out(entry, average, part) for part in average.parts]
    if not all(map(math.isnan, held_out)):
        name = Cell(f"{tuning.HELD_OUT} score", hint=tuning.ABOUT_HELD_OUT)
        lines.append(Line([name, *(Cell(rounded(value)) for value in held_out)], "gb-strong"))
    headings = [Heading("Setting"), *(Heading(part.name, part.short) for part in average.parts)]
    label = f"{entry.name}: the {average.groups} score of each setting on {entry.split}"
    legend = [("", "The chosen setting is outlined. Stronger colour is higher within a task.")]
    legend += [("", "± is the standard deviation over seeds.")] if entry.is_group else []
    return Table(label, headings, [Section(lines)], style="gb-grid", legend=legend)


def _column(entry: Entry, average: Average, part: Part) -> list[Cell]:
    values = [average.value(one, part)[0] for one in entry.settings_tried]
    known = [value for value in values if not math.isnan(value)] or [0.0]
    passed_over = {methods.order(one.runs[0]) for one in tuning.passed_over(entry, part)}
    cells = []
    for one, value in zip(entry.settings_tried, values, strict=True):
        if math.isnan(value):
            cells.append(Cell(DASH))
            continue
        chosen, spread = one is entry.chosen[part.unit], average.spread(one, part)
        seeds = len(average.by_seed(one, part))
        place = (value - min(known)) / (max(known) - min(known) or 1)
        cell = grids.coloured(
            rounded(value) + (" ✓" if chosen else ""), None, "", SEQUENTIAL, 0.45 * place
        )
        notes = [] if spread is None else [f"± {rounded(spread)}"]
        notes += [] if seeds == entry.seed_count else [counted(seeds, "seed")]
        notes += ["passed over"] if methods.order(one.runs[0]) in passed_over else []
        cells.append(cell._replace(note=", ".join(notes), style="gb-chosen-cell" if chosen else ""))
    return cells
