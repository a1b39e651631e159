"""What does a board's order rest on: the tasks, the models' size, or their date?"""

import math
from collections.abc import Sequence
from typing import Any

from glue_core.analysis.leaderboard import gains, standings, trends
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.benchmark import Benchmark
from glue_core.results.result import ChartText
from glue_core.results.table import Cell, Column, Heatmap, Table, text_cell, text_table
from glue_core.store import Entry, published
from glue_core.text import DASH, Style, counted, rounded, some_names

SIZE_NAMES = trends.SIZE_NAMES
_SMALLER = {"parameters": "is smaller", "trainable": "trains fewer parameters"}
TOP = 8  # models in the chart of ranks


def followed(board: Board, chosen: Sequence[Row]) -> tuple[str, ...]:
    """Name the models whose ranks are charted: the chosen ones, or else the top ones."""
    rows = [row for row in chosen if row.rank] or list(standings.places(board))
    return tuple(row.entry.name for row in rows[:TOP])


def without_a_task(board: Board, style: Style) -> ChartText:
    """Say whether leaving out one task changes who is first."""
    changes = trends.other_leaders(trends.leave_one_out(board))
    leaders = [row.entry.name for row in standings.leaders(board)]
    if changes:
        sentence = "Who comes first depends on the tasks." + "".join(
            f" Without {style.plain(task)}, it is {some_names(names, style)}."
            for task, names in changes.items()
        )
    else:
        subject = ("one of " if len(leaders) > 1 else "") + some_names(leaders, style)
        sentence = f"Whichever task is left out, {subject} is still first."
    ties = "Scores that round alike share a rank here, even where the official site splits them."
    return ChartText(sentence, [ties] if standings.has_site_ranks(board) else [])


def task_correlations(board: Board) -> Heatmap[str]:
    """Show how far each two tasks agree on the order of the models."""
    matrix = {
        (a, b): value for a, b, value in trends.task_correlations(board).itertuples(index=False)
    }
    tasks = [part.name for part in board.average.parts]

    def column(other: str) -> Column[str]:
        def cell(task: str) -> Cell:
            value = matrix[task, other]
            if math.isnan(value):
                return Cell()
            return Cell(f"{value:z.2f}", value, shade=(value + 1) / 2, hint=f"{task} and {other}")

        return Column(other, cell)

    note = (
        "Whether a model that does well on one task does well on another: Spearman correlation "
        f"over the {len(board.ranked):,} ranked models. At 1, two tasks rank them alike."
    )
    return Heatmap(
        f"Correlation between the tasks' scores on {board.where}",
        tasks,
        [Column("Task", text_cell, role="name"), *map(column, tasks)],
        [note],
        scale="diverging",
        legend="Spearman correlation, from -1 to 1",
    )


def size_keys(board: Board, least: int = 2) -> list[str]:
    """List the numeric metadata against which at least so many scores can be charted."""
    return trends.size_columns(board, least)


def by_size(board: Board, key: str, style: Style) -> ChartText:
    """Name the models that no smaller one beats."""
    sizes = trends.sizes(board, key)
    front = sizes["model"][sizes["front"]].tolist()
    smaller = _SMALLER.get(key, f"is lower in {style.plain(key)}")
    subject = f"Of the {len(sizes):,} models in this chart, {some_names(front[::-1], style)}"
    sentence, notes = f"{subject} scores best, and none {smaller}.", []
    if len(front) > 1:
        sentence = f"{subject} score better than every one that {smaller}."
        notes.append(
            "The dashed line is the best score so far, from left to right (the Pareto front)."
        )
    if left_out := len(board.ranked) - len(sizes):
        notes.append(
            f"The chart leaves out {counted(left_out, 'ranked model')} without this number."
        )
    if key == "parameters":
        notes.append("Some sources count embeddings as parameters, and some do not.")
    if key == "trainable":
        notes.append("Most sources do not count the task's head.")
    return ChartText(sentence, notes)


def over_time(benchmark: Benchmark, style: Style) -> ChartText:
    """Say which model first passed the human baseline, if any has."""
    human = trends.human_score(benchmark) or math.inf
    first = next((step for step in published.milestones(benchmark.key) if step.score > human), None)
    sentence = ""
    if first:
        sentence = (
            f"{style.strong(first.system)} was the first to pass the human baseline, with "
            f"{rounded(first.score)} on {first.date}."
        )
    note = (
        "The best official score, as reported at the time. The chart has those with a known date."
    )
    return ChartText(sentence, [note])


def milestones(benchmark: Benchmark) -> Table[Any]:
    """List each new best score, with its date and source."""
    rows = [
        (step.system, step.date or DASH, rounded(step.score), step.source, step.note)
        for step in published.milestones(benchmark.key)
    ]
    header = ("Model", "Date", "Score", "Source", "Note")
    return text_table("The best score over time", header, rows, (0, 3, 4))


def has_baselines(entries: Sequence[Entry]) -> bool:
    """Say whether any of these models is described by its design choices, as the paper's are."""
    return any(entry.info.traits for entry in entries if entry.comes_with_glueboard)


def has_gains(benchmark: Benchmark, entries: tuple[Entry, ...]) -> bool:
    """Say whether any two of these models differ by just one design choice."""
    return not gains.gains(benchmark, entries).empty
