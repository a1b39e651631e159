"""Scores as points with intervals, a row each: of models, of tasks, or of categories."""

from collections.abc import Iterable, Mapping, Sequence

import altair as alt
import pandas as pd

from glue_core.analysis import board, diagnostics
from glue_core.analysis.average import Average, average_of
from glue_core.analysis.board import Point
from glue_core.analysis.landscape import human_score
from glue_core.benchmark import Task, load_benchmark
from glue_core.charts import style
from glue_core.charts.style import NO_INTERVAL, Chart, number, words
from glue_core.scoring import Scorecard
from glue_core.store import Entry, Run, entry_of
from glue_core.text import rounded

MOST = 120  # models in the chart of one task


def models_on_task(average: Average, entries: tuple[Entry, ...], split: str) -> Chart:
    (part,) = average.parts
    task = part.tasks[0]
    floor = "Majority" if task.labels else "No correlation" if task.bounds else "Floor"
    known = all(metric in task.split(split).floor for _, metric in part.metrics)
    lines = {
        floor: part.floor(split) if known else None,
        "Human (test)": human_score(average.benchmark, part.metrics),
    }
    title = f"{part.name}: {part.measure}" + ("" if task.diagnostic else f" on {split}")
    return points(board.on_one_part(entries, average, split)[:MOST], title, lines)


def models_in_category(task: Task, entries: tuple[Entry, ...], category: str) -> Chart:
    grid, kinds = diagnostics.grid(entries, task), {entry.name: entry.kind for entry in entries}
    cells = grid[grid["category"] == category].sort_values("value", ascending=False)
    rows = cells[["model", "value", "low", "high"]].itertuples(index=False)
    human = human_score(entries[0].benchmark, task.task_metrics)
    return points(
        (Point(name, kinds[name], value, (low, high)) for name, value, low, high in rows),
        f"{task.measure}: {category}",
        {f"Human, whole set: {rounded(human)}": human},
    )


def tasks(entry: Entry) -> Chart:
    return points(board.by_task(entry), f"Each task's own score on {entry.split}")


def scorecard(card: Scorecard) -> Chart:
    known = load_benchmark(card.benchmark).tasks
    marks = (
        Point(
            f"{known[key].name} (partial)" if own.partial else known[key].name,
            "self-reported" if own.reported else "run",
            own.score,
            own.interval,
        )
        for key, own in card.tasks.items()
    )
    return points(marks, f"Each task's own score on {card.split}")


def leaderboard(ranked: board.Board, rows: Sequence[board.Row]) -> Chart:
    marks = (
        Point(r.entry.name, r.entry.kind, r.score, r.interval, any(r.unnamed))
        for r in rows
        if r.rank
    )
    return points(marks, f"{ranked.average.title} on {ranked.split}")


def of_runs(runs: Sequence[Run]) -> Chart:
    """On the tasks that they all have whole."""
    entries = tuple(entry_of(run.name, [run]) for run in runs)
    shared = (t.key for t in entries[0].benchmark.tasks.values() if t.in_score)
    keys = [key for key in shared if all(key in entry.scores for entry in entries)]
    ranked = board.rank(entries, average_of(entries[0].benchmark, tasks=keys), entries[0].split)
    return leaderboard(ranked, ranked.rows)


def categories(entry: Entry, task: Task) -> Chart:
    found = diagnostics.by_category(entry, task).items()
    marks = (Point(name, entry.kind, own["score"], own["interval"]) for name, own in found)
    return points(marks, f"{task.name}: {task.measure}")


def points(
    marks: Iterable[Point], title: str, lines: Mapping[str, float | None] | None = None
) -> Chart:
    records = [
        (
            p.name,
            f"{p.name} †" if p.unnamed else p.name,
            p.kind,
            p.value,
            *(p.interval or NO_INTERVAL),
        )
        for p in marks
    ]
    frame = pd.DataFrame(records, columns=["name", "label", "kind", "value", "low", "high"])
    frame = frame.astype({"value": float})
    known = {name: value for name, value in (lines or {}).items() if value is not None}
    x = alt.X(
        "value:Q",
        title=title,
        scale=alt.Scale(zero=False, padding=14),
        axis=alt.Axis(grid=True, tickCount=6, orient="top", titleAnchor="end"),
    )
    base = alt.Chart(frame).encode(
        y=style.names("label", frame["label"].tolist(), grid=True, gridOpacity=0.45)
    )
    ranges = base.mark_rule(strokeWidth=2, color=style.ACCENT, opacity=0.6).encode(
        x=alt.X("low:Q"), x2=alt.X2("high:Q")
    )
    tips = [
        words("name", "Name"),
        number("value", title),
        number("low", "95% from"),
        number("high", "to"),
    ]
    dots = base.mark_point(filled=True, size=80, opacity=1, cursor="pointer").encode(
        x=x, tooltip=tips, **style.by_kind(frame)
    )
    return style.rows_high(
        alt.layer(
            dots.add_params(style.picker("name")), ranges, *style.vertical_lines(known, "value")
        )
    )
