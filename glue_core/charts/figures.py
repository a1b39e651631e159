"""The charts that both the pages and the report draw, straight from entries and analyses."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd

from glue_core import corpus
from glue_core.analysis import breakdown, diagnostics
from glue_core.analysis.average import Average, average_of
from glue_core.analysis.board import rank
from glue_core.analysis.compare import Gap
from glue_core.analysis.inference import significant
from glue_core.benchmark import Task, load_benchmark
from glue_core.charts import behaviour, grids, intervals
from glue_core.charts.style import Chart
from glue_core.scoring import Interval
from glue_core.store import Entry
from glue_core.text import p_value

Point = tuple[str, str, float | None, Interval | None]  # name, kind, value and interval


def points(rows: Iterable[Point], title: str, lines: dict[str, float]) -> Chart:
    records = [(*row[:3], *(row[3] or (math.nan, math.nan))) for row in rows]
    frame = pd.DataFrame(records, columns=["name", "kind", "value", "low", "high"])
    return intervals.scores(frame.astype({"value": float}), title, lines)


def on_one_part(entries: Sequence[Entry], chosen: Average, split: str) -> list[Point]:
    """Entries on an average of one task, best first. A single run has its scorecard's interval."""
    (part,) = chosen.parts
    found: list[Point] = []
    for row in rank(tuple(entries), chosen, split).ranked:
        entry, interval = row.entry, row.interval
        if len(entry.runs) == 1 and len(part.tasks) == 1:
            scored = entry.runs[0].card.tasks[part.tasks[0].key]
            interval = (
                scored.intervals.get(part.metrics[0][1])
                if len(part.metrics) == 1
                else scored.interval
            )
        found.append((entry.name + " †" * row.unnamed[0], entry.kind, row.score, interval))
    return found


def own_scores(entry: Entry) -> list[Point]:
    """An entry's score on each task that it has whole."""
    benchmark = load_benchmark(entry.runs[0].info.benchmark)
    return [
        (benchmark.tasks[key].name, kind, value, interval)
        for key in entry.scores
        for _, kind, value, interval in on_one_part(
            [entry], average_of(benchmark, tasks=[key]), entry.split
        )
    ]


def forest(gaps: Iterable[Gap], title: str) -> Chart:
    records = [
        (
            g.name + " *" * g.rough,
            g.difference,
            *(g.interval or (math.nan, math.nan)),
            _outcome(g),
            g.a,
            g.b,
            p_value(g.p_adjusted),
        )
        for g in gaps
        if g.difference is not None
    ]
    columns = ["name", "difference", "low", "high", "outcome", "a", "b", "p"]
    return intervals.forest(pd.DataFrame(records, columns=columns), title)


def answers(entry: Entry, task: Task, field: str = "prediction") -> Chart | None:
    """The confusion matrix or, for numbers, the scatter: binned if the corpus is not here."""
    if task.kind == "classification":
        return grids.confusion(diagnostics.confusion(entry, task), task.labels)
    if task.kind == "regression" and corpus.gold(task, entry.split):
        return behaviour.scatter(breakdown.scatter(entry.runs[0], task), field)
    return (
        behaviour.binned(diagnostics.confusion(entry, task), task.bounds) if task.bounds else None
    )


def facets(entry: Entry, task: Task) -> Chart | None:
    frame = breakdown.by_facet(entry, task)
    title = breakdown.rightness(task).capitalize()
    return behaviour.facets(frame, f"{title} (%)", task.measure) if len(frame) else None


def _outcome(gap: Gap) -> str:
    if gap.p_adjusted is None:
        return "Not tested"
    if not significant(gap.p_adjusted):
        return "Could be chance"
    return "B is better" if (gap.difference or 0) > 0 else "A is better"
