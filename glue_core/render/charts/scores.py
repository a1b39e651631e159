"""Scores as points with intervals, a row each: of models, of tasks, or of categories."""

from collections.abc import Iterable, Sequence

from glue_core.analysis.average import average_of
from glue_core.analysis.diagnostics import category_scores
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.analysis.leaderboard import ranking
from glue_core.analysis.leaderboard.ranking import Point
from glue_core.analysis.leaderboard.standings import UNNAMED
from glue_core.benchmark import load_benchmark
from glue_core.notices import fix
from glue_core.render.charts import NoChartError
from glue_core.render.charts.dots import INTERVAL, Dot, dots
from glue_core.render.charts.style import Chart
from glue_core.scoring import Scorecard
from glue_core.store import Entry, Run, entry_of
from glue_core.store.entry import KIND_NAMES
from glue_core.text import capitalised, rounded


def scorecard(card: Scorecard) -> Chart:
    known = load_benchmark(card.benchmark).tasks
    marks = (
        Point(
            f"{known[key].name} (partial)" if own.partial else known[key].name,
            "self-reported" if own.reported else "run",
            own.score,
            own.interval,
            note=known[key].measure,
        )
        for key, own in card.tasks.items()
    )
    return points(marks, f"Each task's own score on {card.split}")


def leaderboard(ranked: ranking.Board, rows: Sequence[ranking.Row]) -> Chart:
    if not any(row.rank for row in rows):
        raise NoChartError(
            "There is no chart, because none of these models has a score on every chosen task.",
            fix("To rank on fewer tasks,", tasks=None),
        )
    marks = (
        Point(r.entry.name, r.entry.kind, r.score, r.interval, any(r.unnamed))
        for r in rows
        if r.rank
    )
    return points(marks, measure(ranked))


def measure(ranked: ranking.Board) -> str:
    """An axis's title. On one task, it names the metric."""
    average = ranked.average
    title = average.title
    if len(average.parts) == 1 and average.method == "mean":
        title = f"{average.parts[0].name} {average.parts[0].measure}"
    return f"{title} on {ranked.where}"


def of_runs(runs: Sequence[Run]) -> Chart:
    """On the tasks that they all have whole."""
    entries = tuple(entry_of(run.name, [run]) for run in runs)
    shared = (t.key for t in entries[0].benchmark.tasks.values() if t.in_score)
    keys = [key for key in shared if all(key in entry.scores for entry in entries)]
    ranked = ranking.rank(entries, average_of(entries[0].benchmark, tasks=keys), entries[0].split)
    return leaderboard(ranked, ranked.rows)


def categories(entry: Entry, chosen: CategorySet) -> Chart:
    """Groups are bold, with their parts under them."""
    found = category_scores.by_category(entry, chosen.task, chosen.key)
    grouped = any(own["level"] == "fine" for own in found.values())
    rows = [
        Dot(
            category_scores.title(chosen.short(name), own["level"], own["heading"]),
            own["score"],
            own["interval"],
            rounded(own["score"]),
            entry.kind,
            strong=name == category_scores.OVERALL or (grouped and own["level"] == "coarse"),
        )
        for name, own in found.items()
    ]
    legend = {"range": INTERVAL} if any(row.interval for row in rows) else {}
    axis = capitalised(chosen.task.measure)
    return dots(rows, f"{axis} on {chosen.task.with_split(entry.split)}", legend).properties(
        title=f"{entry.name} by category"
    )


def points(marks: Iterable[Point], title: str) -> Chart:
    shown = list(marks)
    rows = [
        Dot(
            p.name,
            p.value,
            p.interval,
            rounded(p.value) + ("†" if p.unnamed else ""),
            p.kind,
            p.note,
        )
        for p in shown
    ]
    kinds = {kind: name for kind, name in KIND_NAMES.items() if any(p.kind == kind for p in shown)}
    legend = kinds if len(kinds) > 1 else {}
    legend |= {"range": INTERVAL} if any(p.interval for p in shown) else {}
    legend |= {"": UNNAMED} if any(p.unnamed for p in shown) else {}
    return dots(rows, title, legend)
