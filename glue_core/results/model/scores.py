"""One model's scores: in words, and task by task beside the majority class's and people's."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, average_of, fitting_preset, presets, usual_metrics
from glue_core.analysis.comparison.verdict import score_in_words
from glue_core.analysis.diagnostics.examples import unreadable_count
from glue_core.analysis.guessing import is_collapsed, is_placeholder
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import overall, rank
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Task
from glue_core.results.leaderboard.one_task import references
from glue_core.results.links import ToTask
from glue_core.results.table import (
    HTML,
    UNNAMED,
    Axis,
    Cell,
    Column,
    DotPlot,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.store import Entry, metadata, methods
from glue_core.text import Style, listed, rounded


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
    return {
        "Team": info.team,
        "Rank on the official site": str(cited.official_rank)
        if cited and cited.official_rank
        else None,
        "Score in its source": rounded(cited.reported) if cited and cited.reported else None,
        "Parameters": metadata.shown(info.parameters) if info.parameters else None,
        "Source": cited.source if cited else None,
    }


def on_its_board(entry: Entry, entries: Sequence[Entry]) -> str:
    """Give the score with which a model's board opens, if that is not the benchmark's own."""
    key = fitting_preset(entry.benchmark, *entries)
    average = average_of(entry.benchmark, key)
    if average.official or (score := score_on(entry, average)) is None:
        return ""
    name = presets(entry.benchmark)[key].name
    return f"The leaderboard opens on the {name} {average.phrase}, where it has {rounded(score)}."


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


def scores_plot(entry: Entry) -> DotPlot[Line]:
    """Plot each score of a run, or each number that a published model's source gives."""
    lines = list(_published_lines(entry) if entry.published else _run_lines(entry))
    tasks = entry.benchmark.tasks.values()
    notes = []
    if constant := listed(
        t.name for t in tasks if entry.answered(t.key) and is_placeholder(entry, t)
    ):
        notes.append(
            f"{constant} is a placeholder: every example has the same answer. It counts in the "
            "score, but says nothing about the model."
        )
    axis = Axis(f"Score on {entry.split}", (100,) if entry.published else (0, 100))
    return DotPlot(
        f"{entry.name} on {entry.benchmark.name}",
        lines,
        [
            Column("Task", lambda line: line.name, role="name"),
            Column("Score", lambda line: line.score, axis=axis),
            interval_column(lambda line: line.score.interval),
            Column("Humans", _human_score, "on test", formats=() if entry.runs else HTML),
        ],
        notes,
        [UNNAMED] if entry.unnamed else [],
    )


def _human_score(line: Line) -> Cell:
    return score_cell(next((r.value for r in line.score.references if r.kind == "people"), None))


def _run_lines(entry: Entry) -> Iterator[Line]:
    given = entry.run.info.spreads if entry.run else {}  # by its table of scores
    for task in (task for key, task in entry.benchmark.tasks.items() if entry.scored(key)):
        scored, average = entry.on(task), average_of(entry.benchmark, tasks=[task.key])
        (row,) = rank((entry,), average, entry.split).rows
        metrics = {task.metric_name(key): value for key, value in scored.metrics.items()}
        value, note = scored.score, ", ".join(f"{k} {rounded(v)}" for k, v in metrics.items())
        if len(metrics) == 1:  # perhaps the only one of two that it reports
            ((note, value),) = metrics.items()
        badge = "placeholder" if is_placeholder(entry, task) else ""
        if scored.reported or scored.partial:
            badge = "self-reported" if scored.reported else f"only {scored.n:,} examples"
        note = "; ".join(filter(None, [note, unreadable_count(entry, task)]))
        link = ToTask(entry, task) if entry.answered(task.key) else None
        lines = references(average.parts[0], entry.split)
        score = score_cell(value, row.interval if row.rank else scored.interval, references=lines)
        spreads = [
            given[key] for metric in scored.metrics if (key := f"{task.key}/{metric}") in given
        ]
        if spreads:
            score = score._replace(note=f"± {'/'.join(map(rounded, spreads))}")
        yield Line(text_cell(task.name, link, note=note, badge=badge), score)
    for unit, value in entry.unnamed.items():
        spread = given.get(f"{unit}/unnamed")
        name = text_cell(entry.benchmark.unit_name(unit), note="metric not named")
        yield Line(
            name, score_cell(value, unnamed=True, spreads=() if spread is None else (spread,))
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
            yield Line(
                name, score_cell(value, unnamed=unnamed, symbol="published", references=lines)
            )
