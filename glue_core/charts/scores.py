"""Scores as points with intervals, a row each: of models, of tasks, or of categories."""

from collections.abc import Iterable, Sequence

import altair as alt
import pandas as pd

from glue_core.analysis import board, diagnostics
from glue_core.analysis.average import average_of
from glue_core.analysis.board import Point
from glue_core.analysis.category_sets import CategorySet
from glue_core.benchmark import load_benchmark
from glue_core.charts import style
from glue_core.charts.style import NO_INTERVAL, Chart, number, words
from glue_core.scoring import Scorecard
from glue_core.store import Entry, Run, entry_of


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
    return points(marks, f"{ranked.average.title} on {ranked.where}")


def of_runs(runs: Sequence[Run]) -> Chart:
    """On the tasks that they all have whole."""
    entries = tuple(entry_of(run.name, [run]) for run in runs)
    shared = (t.key for t in entries[0].benchmark.tasks.values() if t.in_score)
    keys = [key for key in shared if all(key in entry.scores for entry in entries)]
    ranked = board.rank(entries, average_of(entries[0].benchmark, tasks=keys), entries[0].split)
    return leaderboard(ranked, ranked.rows)


def categories(entry: Entry, chosen: CategorySet) -> Chart:
    found = diagnostics.by_category(entry, chosen.task, chosen.key).items()
    marks = (
        Point(chosen.short(name), entry.kind, own["score"], own["interval"]) for name, own in found
    )
    return points(marks, f"{chosen.name}: {chosen.task.measure}")


def points(marks: Iterable[Point], title: str) -> Chart:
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
        number("low", "95% CI from"),
        number("high", "to"),
    ]
    dots = base.mark_point(filled=True, size=80, opacity=1).encode(
        x=x, tooltip=tips, **style.by_kind(frame)
    )
    return style.rows_high(alt.layer(dots, ranges))
