"""What a plan would save, with its scores: one run's tasks, a table's models or a sweep's grid."""

from collections.abc import Sequence
from statistics import fmean

import streamlit as st

from glue_core import store
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.benchmark import Benchmark
from glue_core.notices import Notice, notice
from glue_core.render import html
from glue_core.results.result import TextTable
from glue_core.results.submitting.many_runs import ScoredRuns
from glue_core.results.submitting.score import ScoreResult, annotated
from glue_core.results.submitting.self_reported import TableResult
from glue_core.store import Run, methods
from glue_core.submissions import Plan
from glue_core.text import DASH, counted, first_few, listed, markdown, rounded
from pages.shared import averages, frame, missing_data, show, signing_in


def headline(plan: Plan, runs: Sequence[Run]) -> None:
    """Say in a sentence what was read."""
    if plan.kind == "table":
        st.markdown(TableResult(plan, runs).sentence(show.MARKDOWN))
    elif plan.kind == "run":
        sentence = _card(plan, runs[0]).sentence(show.MARKDOWN)
        st.markdown(_average(plan.benchmark, runs[0]) or sentence)
    else:
        groups = {run.info.group or run.name for run in runs}
        settings = {methods.order(run) for run in runs if run.info.settings}
        seeds = {run.info.seed for run in runs} - {None}
        counts = {"method": len(groups), "setting": len(settings), "seed": len(seeds)}
        parts = listed(counted(count, noun) for noun, count in counts.items() if count)
        of = f": {parts}" if len(groups) < len(runs) else ""
        st.markdown(f"Read **{counted(len(runs), 'run')}**{of}.")


def scores(plan: Plan, runs: Sequence[Run]) -> None:
    """Draw the scores, the warnings on them, and an offer of any labels that they lack."""
    notes: list[str | Notice] = []
    if plan.kind == "table":
        result = TableResult(plan, runs)
        table, warnings, notes = result.table(), result.remarks(), [*result.notes()]
    elif plan.kind == "run":
        card = _card(plan, runs[0])
        blocks = list(card.blocks()) if card.tasks else []
        table = next((block for block in blocks if isinstance(block, TextTable)), TextTable((), ()))
        notes = [block for block in blocks if not isinstance(block, TextTable)]
        warnings = [*_twins(plan.benchmark, runs[0]), *card.remarks()]
    else:
        table, warnings = _grid(plan.benchmark, runs), ScoredRuns(plan, runs).remarks()
        if any(run.info.seed is not None for run in runs):
            notes = ["A score is the mean over the seeds."]
    if table.rows:
        show.table(html.text_table("Scores", table.header, table.rows, table.left), "scores")
    if notes:
        words = (markdown(note) if isinstance(note, str) else frame.worded(note) for note in notes)
        st.caption("  \n".join(words))
    if warnings:
        lines = (f":orange[:material/warning:] {frame.worded(warning)}" for warning in warnings)
        st.caption("  \n".join(lines))
    for run in runs:
        for task in (plan.benchmark.tasks[key] for key in run.card.unscored):
            if missing_data.can_be_had(task, run.info.split):
                missing_data.has_labels(task, run.info.split, "score your predictions")
                return


def _card(plan: Plan, run: Run) -> ScoreResult:
    return ScoreResult.of(annotated(run.card, plan.runs[0].submission))


def _average(benchmark: Benchmark, run: Run) -> str | None:
    """The score by which the board will rank a run that has only some tasks."""
    card, entry = run.card, store.entry_of("", [run])
    if card.score is not None or card.unscored or not entry.scores:
        return None
    average = averages.average_in(averages.board_for(entry, ""), benchmark)
    (row,) = rank((entry,), average, card.split).rows
    scored = f"**{counted(len(card.tasks), 'task')} scored**"
    return f"{scored}. {markdown(average.title)} on {card.split}: **{rounded(row.score)}**."


def _twins(benchmark: Benchmark, run: Run) -> list[Notice]:
    visible = signing_in.visitor().runs(benchmark)
    same = store.twins(benchmark, run.card.predictions) if run.predictions else []
    names = [twin.name for twin in same if twin in visible]
    message = f"These are exactly the same predictions as those of {listed(names)}."
    return [notice(message, code="same_predictions")] if names else []


def _grid(benchmark: Benchmark, runs: Sequence[Run]) -> TextTable:
    """A row for each method and setting, with its seeds and its mean on each task."""
    rows: dict[tuple[str, str, str], list[Run]] = {}
    for run in sorted(runs, key=lambda run: (run.info.group or run.name, methods.order(run))):
        values = {key: run.info.metadata[key] for key in run.info.settings}
        setting = methods.in_words(values) if values else DASH
        rows.setdefault((run.info.group or run.name, setting, run.info.split), []).append(run)
    columns = {
        "Method": [method for method, _, _ in rows],
        "Setting": [setting for _, setting, _ in rows],
        "Seeds": [_seeds(alike) for alike in rows.values()],
        "Split": [split for _, _, split in rows],
    }
    columns = {title: cells for title, cells in columns.items() if set(cells) != {DASH}}
    left = range(len(columns))
    for key, task in benchmark.tasks.items():
        if any(key in (*run.card.tasks, *run.card.unscored) for run in runs):
            title = f"{task.name} ({'/'.join(map(task.metric_name, task.metrics))})"
            columns[title] = [_mean(alike, key, task.metrics) for alike in rows.values()]
    for unit in dict.fromkeys(unit for run in runs for unit in run.info.unnamed):
        title = f"{benchmark.unit_name(unit)} (metric unknown)"
        columns[title] = [_unnamed_mean(alike, unit) for alike in rows.values()]
    return TextTable(list(columns), list(zip(*columns.values(), strict=True)), left)


def _seeds(runs: Sequence[Run]) -> str:
    seeds = {str(run.info.seed) for run in runs if run.info.seed is not None}
    return first_few(sorted(seeds, key=lambda seed: (len(seed), seed))) or DASH


def _unnamed_mean(runs: Sequence[Run], unit: str) -> str:
    values = [run.info.unnamed[unit] for run in runs if unit in run.info.unnamed]
    return rounded(fmean(values)) if values else DASH


def _mean(runs: Sequence[Run], task: str, metrics: Sequence[str]) -> str:
    scored = [run.card.tasks[task] for run in runs if task in run.card.tasks]
    if not scored:
        return DASH
    means = []
    for metric in metrics:
        values = [value for result in scored if (value := result.metrics.get(metric)) is not None]
        means.append(rounded(fmean(values)) if values else DASH)
    marks = ["partial"] if any(result.partial for result in scored) else []
    if any(result.reported for result in scored):
        marks.append("self-reported")
    if len(scored) < len(runs):
        marks.append(f"{len(scored)} of {len(runs)} runs")
    return "/".join(means) + (f" ({', '.join(marks)})" if marks else "")
