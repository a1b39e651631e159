"""One model's scores: in words, and task by task beside the majority class's and people's."""

from collections.abc import Iterator
from dataclasses import replace
from statistics import fmean, median
from typing import Any, NamedTuple

from glue_core.analysis import estimates, qualifiers
from glue_core.analysis.average import (
    Average,
    Part,
    average_of,
    unit_metrics,
    usual_metrics,
)
from glue_core.analysis.comparison.verdict import score_in_words
from glue_core.analysis.diagnostics.examples import unreadable_count
from glue_core.analysis.guessing import is_collapsed, is_placeholder
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import overall, rank
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Task
from glue_core.results.leaderboard.one_task import references, usual_band
from glue_core.results.links import ToTask
from glue_core.results.table import (
    HTML,
    UNNAMED,
    Axis,
    Cell,
    Column,
    DotPlot,
    Interval,
    Table,
    count_cell,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.store import Entry, metadata, methods, published
from glue_core.text import Style, listed, rounded, span


class Line(NamedTuple):
    """One task or metric of a model."""

    name: Cell
    score: Cell


def score_on(entry: Entry, average: Average) -> float | None:
    """Give a model's score on an average, with a method's settings chosen for it."""
    return rank((tuning.tuned(entry, average),), average, entry.split).rows[0].score


def sentence(entry: Entry, style: Style) -> str:
    """Give a model's benchmark score, or say why it has none."""
    return score_in_words(overall(entry), style)


def facts(entry: Entry) -> dict[str, str | None]:
    """Give what is known of a published model, by label."""
    info, cited = entry.info, entry.info.citation
    known = entry.facts if entry.comes_with_glueboard else {}  # a site keeps users' metadata back
    trainable = known.get("trainable")
    return {
        "Team": info.team,
        **{key.capitalize(): str(known.get(key) or "") for key in ("backbone", "method", "year")},
        "Seeds": _seeds_in_words(entry),
        "Rank on the official site": str(cited.official_rank)
        if cited and cited.official_rank
        else None,
        "Score in its source": rounded(cited.reported) if cited and cited.reported else None,
        "Parameters": metadata.shown(info.parameters) if info.parameters else None,
        "Trainable": metadata.shown(trainable) if trainable else None,
        "Source": cited.source if cited else None,
    }


def _seeds_in_words(entry: Entry) -> str:
    """Write how a published model's seeds were summed up, as in `median of 5`."""
    words = (entry.protocol.aggregate, str(entry.protocol.seeds or ""))
    return " of ".join(filter(None, words)) if entry.published else ""


def published_seeds(entry: Entry) -> Table[tuple[Task, str]]:
    """Sum up the single seeds of a published model, task by task. It may have no rows."""
    every = {
        (task, metric): seeds
        for task in entry.benchmark.tasks.values()
        for metric in task.metrics
        if (seeds := published.seeds_of(entry, task.key, metric))
    }

    def column(title: str, epoch: str) -> Column[tuple[Task, str]]:
        def cell(row: tuple[Task, str]) -> Cell:
            known = [score for seed in every[row] if (score := getattr(seed, epoch)) is not None]
            if not known:
                return Cell()
            return score_cell(median(known), note=span((min(known), max(known))))

        return Column(title, cell, "median, and range")

    return Table(
        f"The seeds of {entry.name}",
        list(every),
        [
            Column("Task", lambda row: text_cell(row[0].name), role="name"),
            Column("Seeds", lambda row: count_cell(len(every[row]))),
            column("Last epoch", "last"),
            column("Best epoch", "best"),
        ],
    )


def choices(entry: Entry) -> Iterator[str]:
    """Say which settings were chosen on dev, and what else qualifies the scores."""
    row = overall(entry)
    if tuning.has_chosen(entry, row.average):
        count = tuning.count_in_words(tuning.settings_tried(entry, row.average))
        best = "; ".join(
            f"{entry.benchmark.unit_name(unit)}: {methods.in_words(setting)}"
            for unit, setting in tuning.selected(entry, row.average).items()
        )
        yield f"It tried {count}, and each task has the one with the best mean on dev. {best}."
    if row.held_out is not None:
        yield f"Its held-out score is {rounded(row.held_out)}. {tuning.ABOUT_HELD_OUT}"
    yield from qualifiers.about(entry)


def is_informative(entry: Entry, task: Task) -> bool:
    """Say whether a model's answers to a task vary enough to be worth reading."""
    return not is_collapsed(entry, task)


def scores_plot(entry: Entry, *, with_bands: bool = True) -> DotPlot[Line]:
    """Plot each score of a run, or each number that a published model's source gives."""
    lines = list(_published_lines(entry) if entry.published else _run_lines(entry))
    if not with_bands:
        lines = [Line(name, score._replace(band=None)) for name, score in lines]
    tasks = entry.benchmark.tasks.values()
    notes = []
    if constant := listed(
        t.name for t in tasks if entry.answered(t.key) and is_placeholder(entry, t)
    ):
        notes.append(
            f"{constant} is a placeholder: every example has the same answer. It counts in the "
            "score, but says nothing about the model."
        )
    marks = qualifiers.qualifiers(entry, tasks)
    ends = (100,) if entry.published else (0, 100)
    axis = Axis(f"Score on {entry.split}", ends, band=f"Usual for {entry.backbone}")
    return DotPlot(
        f"{entry.name} on {entry.benchmark.name}",
        lines,
        [
            Column("Task", lambda line: line.name, role="name"),
            Column("Score", lambda line: line.score, axis=axis),
            interval_column(lambda line: line.score.interval, lambda line: line.score.estimate),
            Column("Humans", _human_score, "on test", formats=() if entry.runs else HTML),
        ],
        notes,
        [
            UNNAMED if entry.unnamed else "",
            *(qualifiers.footnote([(entry.name, marks)]) if entry.published else ()),
        ],
    )


def _human_score(line: Line) -> Cell:
    return score_cell(next((r.value for r in line.score.references if r.kind == "people"), None))


def _run_lines(entry: Entry) -> Iterator[Line]:
    for task in (task for key, task in entry.benchmark.tasks.items() if entry.scored(key)):
        scored, average = entry.on(task), average_of(entry.benchmark, tasks=[task.key])
        (row,) = rank((entry,), average, entry.split).rows
        metrics = {task.metric_name(key): value for key, value in scored.metrics.items()}
        value, note = scored.score, ", ".join(f"{k} {rounded(v)}" for k, v in metrics.items())
        if len(metrics) == 1:  # perhaps the only one of two that it reports
            ((note, value),) = metrics.items()
        badge = "placeholder" if is_placeholder(entry, task) else ""
        if scored.reported or scored.partial:
            badge = f"only {scored.n:,} examples" if scored.partial else "self-reported"
        note = "; ".join(filter(None, [note, unreadable_count(entry, task)]))
        link = ToTask(entry, task) if entry.answered(task.key) else None
        part = replace(average.parts[0], metrics=tuple((task.key, m) for m in scored.metrics))
        lines = references(part, entry.split)
        interval = row.interval if row.rank else scored.interval
        score = _score(entry, part, value, interval, references=lines)
        yield Line(text_cell(task.name, link, note=note, badge=badge), score)
    for unit, value in entry.unnamed.items():
        name = text_cell(entry.benchmark.unit_name(unit), note="metric not named")
        metrics_meant = usual_metrics(entry.benchmark).get(
            unit, unit_metrics(entry.benchmark, unit)[:1]
        )
        yield Line(
            name, _score(entry, Part(entry.benchmark, unit, metrics_meant), value, unnamed=True)
        )


def _score(
    entry: Entry, part: Part, value: float | None, interval: Interval | None = None, **more: Any
) -> Cell:
    """Make the cell of one score, with its estimate, its source's spread and its usual range."""
    average = Average(entry.benchmark, (part,), lenient=True)
    keys = [f"{part.unit}/unnamed"] if more.get("unnamed") else map("/".join, part.metrics)
    spreads = tuple(entry.spreads[key] for key in keys if key in entry.spreads)
    return score_cell(
        value,
        interval,
        estimate=None if value is None else estimates.interval(entry, average, value),
        spreads=(fmean(spreads),) if spreads else (),
        band=usual_band(entry, part),
        **more,
    )


def _published_lines(entry: Entry) -> Iterator[Line]:
    official, usual = average_of(entry.benchmark), usual_metrics(entry.benchmark)
    for whole in (*official.parts, *standings.diagnostic_parts(official)):
        # For each number that the source gives: what it measures, and whether that is a guess.
        numbers = [(whole, entry.means[whole.unit], False)] if whole.unit in entry.means else []
        if whole.unit in entry.unnamed and whole.unit in usual:
            numbers.append(
                (replace(whole, metrics=usual[whole.unit]), entry.unnamed[whole.unit], True)
            )
        for key, metric in whole.metrics:
            if metric in entry.scores.get(key, {}):
                part = replace(whole, metrics=((key, metric),))
                numbers.append((part, entry.scores[key][metric], False))
        for part, value, unnamed in numbers:
            link = ToTask(entry, part.tasks[0], part.measure if len(part.metrics) == 1 else "")
            name = text_cell(part.name, link, note="metric not named" if unnamed else part.measure)
            lines = references(part, entry.split)
            marks = qualifiers.messages(qualifiers.qualifiers(entry, part.tasks))
            looks: dict[str, Any] = {"unnamed": unnamed, "symbol": "published", "qualifiers": marks}
            yield Line(name, _score(entry, part, value, references=lines, **looks))
