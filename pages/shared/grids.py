"""Grids of coloured cells: the heatmap, a confusion matrix, who beats whom, and correlations."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import pandas as pd

from glue_core.analysis.diagnostics.breakdown import in_words
from glue_core.analysis.leaderboard import rank_uncertainty
from glue_core.analysis.leaderboard.ranking import Row
from glue_core.benchmark import Task
from glue_core.render.charts.grids import ROW_SHARE
from glue_core.render.charts.style import DIVERGING, SEQUENTIAL, shade
from glue_core.render.html import Cell, Heading, Line, Link, Section, Table
from glue_core.store import Entry
from glue_core.text import DASH, rounded, span

MOST_LEVEL = 6  # columns whose names are written level; more are turned upright


def heatmap(
    grid: pd.DataFrame,
    measure: str,
    where: str,
    reach: float,
    heading: Callable[[str], Cell],
    to_model: Callable[[str], Link],
    to_cell: Callable[[str, str], Link],
) -> Table:
    """Categories down, models across. Colours run from -reach to reach, or else from 0 to 100."""
    models = grid["model"].unique().tolist()
    scale, low, high = (DIVERGING, -reach, reach) if reach else (SEQUENTIAL, 0.0, 100.0)
    rows: dict[str, dict[str, dict[Any, Any]]] = {}
    for record in grid.to_dict("records"):
        rows.setdefault(record["category"], {})[record["model"]] = record

    def cell(record: dict[Any, Any] | None) -> Cell:
        if record is None or math.isnan(record["value"]):
            link = record and to_cell(record["model"], record["category"])
            return Cell(DASH, link or None, hint="This score is undefined", fill="#c9ccd3")
        value = record["value"]
        hint = f"{record['model']}, {record['category']}: {rounded(value)}"
        if not math.isnan(record["low"]):
            hint += f" (95% CI {span((record['low'], record['high']))})"
        link = to_cell(record["model"], record["category"])
        return coloured(f"{value:z.0f}", link, hint, scale, (value - low) / (high - low))

    has_sizes = grid["n"].notna().all()  # published tables give none
    lines = []
    for category, cells in rows.items():
        about, line = next(iter(cells.values())), [heading(category)]
        if has_sizes:
            mix = about["mix"] and f"True labels: {about['mix']}"
            line.append(Cell(f"{about['n']:,}", hint=mix, style="gb-quiet"))
        lines.append(Line([*line, *(cell(cells.get(model)) for model in models)]))
    sizes = [Heading("Examples", style="gb-narrow")] if has_sizes else []
    legend = [
        ("gb-diverging" if reach else "gb-sequential", f"{measure}, from {low:g} to {high:g}")
    ]
    legend += [("", "A dash is a score that is undefined.")] if grid["value"].isna().any() else []
    return Table(
        f"{measure} on {where}, by category and model",
        [Heading("Category"), *sizes, *_upright(models, to_model)],
        [Section(lines)],
        style="gb-grid",
        legend=legend,
    )


def confusion(
    entry: Entry,
    task: Task,
    cells: pd.DataFrame,
    to_cell: Callable[[str], Link] | None,
    category: str = "",
) -> Table:
    """True label by answer, shaded by the share of the true label's examples."""
    lines: dict[str, list[Cell]] = {}
    for gold, said, count, share in cells.itertuples(index=False):
        answer = in_words(task, said)
        hint = f"True label {gold}, answered {answer}: {share:.0%} of that label's examples"
        link = to_cell(f"{gold} → {said}") if to_cell else None
        cell = coloured(f"{count:,g}", link, hint, SEQUENTIAL, share)
        lines.setdefault(gold, [Cell(gold)]).append(cell)
    answers = [
        Heading(in_words(task, said), hint="The model's answer")
        for said in cells["prediction"].unique()
    ]
    headings = [Heading("True label ↓", "Its answer →"), *answers]
    body = Section([Line(own) for own in lines.values()])
    title = f"The answers of {entry.name} on {task.with_split(entry.split)}"
    return Table(
        f"{title}: {category}" if category else title,
        headings,
        [body],
        style="gb-grid gb-matrix",
        legend=[("gb-sequential", ROW_SHARE)],
    )


def wins(
    rows: Sequence[Row],
    measure: str,
    to_model: Callable[[str], Link],
    to_pair: Callable[[str, str], Link],
) -> Table:
    shares = rank_uncertainty.wins(rows).set_index(["model", "other"])["share"].to_dict()
    names = [row.entry.name for row in rows]

    def cell(name: str, other: str) -> Cell:
        if name == other:
            return Cell()
        share = shares[name, other]
        hint = f"{name} beats {other} in {share:.1%} of resamples"
        return coloured(f"{share:.0%}", to_pair(other, name), hint, DIVERGING, share)

    lines = [
        Line([Cell(name, to_model(name)), *(cell(name, other) for other in names)])
        for name in names
    ]
    headings = [Heading("This run ↓", "beats →"), *_upright(names, to_model)]
    return Table(
        f"Who beats whom: {measure}",
        headings,
        [Section(lines)],
        style="gb-grid",
        legend=[("gb-diverging", "Share of resamples, from 0 to 100%")],
    )


def correlations(cells: pd.DataFrame, where: str) -> Table:
    lines: dict[str, list[Cell]] = {}
    for task, other, value in cells.itertuples(index=False):
        cell = Cell(DASH, fill="#c9ccd3")
        if not math.isnan(value):
            cell = coloured(
                f"{value:z.2f}", None, f"{task} and {other}", DIVERGING, (value + 1) / 2
            )
        lines.setdefault(task, [Cell(task)]).append(cell)
    body = Section([Line(own) for own in lines.values()])
    return Table(
        f"Correlation between the tasks' scores on {where}",
        [*map(Heading, ["Task", *lines])],
        [body],
        style="gb-grid",
        legend=[("gb-diverging", "Spearman correlation, from -1 to 1")],
    )


def _upright(names: Sequence[str], link: Callable[[str], Link]) -> list[Heading]:
    style = "gb-upright" if len(names) > MOST_LEVEL else ""
    return [Heading(name, link=link(name), style=style) for name in names]


def coloured(text: str, link: Link | None, hint: str, scale: Sequence[str], place: float) -> Cell:
    """`place` is where the value is on the scale, from 0 to 1."""
    fill, dark = shade(tuple(scale), round(min(max(place, 0), 1), 2))
    return Cell(text, link, hint=hint, fill=fill, style="gb-dark" if dark else "")
