"""How does every model score on one task?"""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from statistics import quantiles

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, Part
from glue_core.analysis.check.usual import usual
from glue_core.analysis.leaderboard import folding, standings
from glue_core.analysis.leaderboard.ranking import Row, rank
from glue_core.analysis.leaderboard.trends import human_score
from glue_core.benchmark import Task
from glue_core.metrics import METRICS
from glue_core.results.leaderboard.table import kind_symbols
from glue_core.results.links import ToModel
from glue_core.results.table import (
    UNNAMED,
    Axis,
    Band,
    Cell,
    Column,
    DotPlot,
    Reference,
    RowInfo,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.store import Entry
from glue_core.text import Style, capitalised, rounded, some_names

MOST = 120  # models in the plot
FEW = 8  # models; the axis holds all of so few


def ranked(entries: Sequence[Entry], average: Average, split: str) -> Sequence[Row]:
    """Rank the entries that have a score on an average of one task."""
    return rank(tuple(entries), average, split).ranked


def about(task: Task, average: Average, style: Style) -> str:
    """Say what a task asks, and how it is scored."""
    (part,) = average.parts
    meaning = METRICS[part.metrics[0][1]].meaning if len(part.metrics) == 1 else ""
    scored = f"{part.measure}: {meaning}" if meaning else part.measure
    return style.plain(f"{task.description} Scored by {scored}.")


def sentence(rows: Sequence[Row], style: Style) -> str:
    """Say which of the ranked rows is best."""
    (part,), score = rows[0].average.parts, rounded(rows[0].score)
    best = [row.entry for row in rows if rounded(row.score) == score]
    mark = qualifiers.mark([q for entry in best for q in qualifiers.qualifiers(entry, part.tasks)])
    verb = "tie for best" if len(best) > 1 else "is best"
    return (
        f"{some_names([entry.name for entry in best], style)} {verb} on {style.plain(part.name)}, "
        f"with {style.strong(score)}{mark} ({style.plain(part.measure)})."
    )


def task_plot(rows: Sequence[Row], split: str, chosen: str) -> DotPlot[Row]:
    """Plot the best models on one task, beside the majority class's score and people's."""
    (part,) = rows[0].average.parts
    measure = part.measure + ("" if part.tasks[0].diagnostic else f" on {split}")
    folded = folding.other_reports(rows)
    best = set([row for row in rows if row not in folded][:MOST])
    shown = [row for row in rows if row in best or row.entry.name == chosen]
    lines, start = references(part, split), _start_of_axis(shown, chosen)
    plot = models_plot(part.name, shown, measure, chosen, lines=lines, start=start)
    notes = ["Of several reports of one model, the best is shown." if folded else ""]
    if len(rows) - len(folded) > MOST:
        notes.append(f"These are the best {MOST} of {len(rows) - len(folded):,} models.")
    return replace(plot, notes=notes)


def _start_of_axis(rows: Sequence[Row], chosen: str) -> float:
    """Find the score under which models are outliers, by Tukey's rule. The chosen one is none."""
    scores = [row.score or 0 for row in rows]
    if len(scores) < FEW:
        return -math.inf
    low, _, high = quantiles(scores, n=4)
    ends = (r.interval or r.estimated_interval for r in rows if r.entry.name == chosen)
    return min([low - 1.5 * max(high - low, 1), *(interval[0] for interval in ends if interval)])


def usual_band(entry: Entry, part: Part) -> Band | None:
    """Give the usual range of a model's backbone, for a score on one metric and all of dev."""
    if len(part.metrics) > 1 or entry.split != "dev" or entry.protocol.dev_subset:
        return None
    ((_, metric),) = part.metrics
    if not entry.backbone or not part.tasks[0].in_score:
        return None
    known = usual(entry.benchmark, entry.backbone, part.tasks[0], metric, without=entry).range
    return known and Band(known)


def neighbours(
    entry: Entry, entries: tuple[Entry, ...], average: Average, each_side: int
) -> DotPlot[Row]:
    """Plot a model among those that rank just above and below it. It may have no rows."""
    places = standings.places(rank(entries, average, entry.split))
    rows = list(places)
    place = next((n for n, row in enumerate(rows) if row.entry is entry), None)
    near = [] if place is None else rows[max(0, place - each_side) : place + each_side + 1]
    measure = f"{average.title} on {entry.split}"
    plot = models_plot(measure, near, measure, entry.name, note=lambda row: f"Rank {places[row]}")
    names = replace(plot.columns[0], title="Its neighbours")
    notes = [standings.OFF_SITE] if any(places[r].off_site for r in near) else []
    return replace(plot, columns=[names, *plot.columns[1:]], notes=notes)


def models_plot(
    title: str,
    rows: Sequence[Row],
    measure: str,
    chosen: str,
    *,
    lines: tuple[Reference, ...] = (),
    start: float = -math.inf,
    note: Callable[[Row], str] = lambda _row: "",
) -> DotPlot[Row]:
    """Plot ranked rows by their scores, on an axis that goes no lower than `start`."""
    marks = {row: qualifiers.qualifiers(row.entry, row.average.tasks) for row in rows}

    def score(row: Row) -> Cell:
        return score_cell(
            row.score,
            row.interval,
            estimate=row.estimated_interval,
            band=usual_band(row.entry, row.average.parts[0]) if len(row.values) == 1 else None,
            unnamed=any(row.unnamed),
            qualifiers=qualifiers.messages(marks[row]),
            symbol=row.entry.kind,
            references=lines,
        )

    def name(row: Row) -> Cell:
        badge = "chosen" if row.entry.name == chosen else ""
        return text_cell(row.entry.name, ToModel(row.entry), note=note(row), badge=badge)

    return DotPlot(
        title,
        rows,
        [
            Column("Model", name, role="name"),
            Column("Score", score, axis=Axis(capitalised(measure), bounds=(start, math.inf))),
            interval_column(lambda row: row.interval, lambda row: row.estimated_interval),
        ],
        footnotes=[
            UNNAMED if any(any(row.unnamed) for row in rows) else "",
            *qualifiers.footnote((row.entry.name, marks[row]) for row in rows),
        ],
        info=lambda row: RowInfo(emphasis="chosen" if row.entry.name == chosen else ""),
        symbols=kind_symbols(rows),
    )


def references(part: Part, split: str) -> tuple[Reference, ...]:
    """Give the majority class's score and people's, where they are known."""
    tasks, lines = part.benchmark.tasks, []
    if all(tasks[key].has(split) and m in tasks[key].split(split).floor for key, m in part.metrics):
        lines.append(Reference("floor", part.tasks[0].floor_name(split), part.floor(split)))
    if (human := human_score(part.benchmark, part.metrics)) is not None:
        name = "Humans" if split == "test" or part.tasks[0].diagnostic else "Humans, on test"
        lines.append(Reference("people", name, human))
    return tuple(lines)
