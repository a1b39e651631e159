"""The scores of a sweep that is about to be saved."""

from collections.abc import Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.results.table import Table, text_table
from glue_core.store import Run, methods
from glue_core.text import DASH, first_few, rounded


def by_setting(benchmark: Benchmark, runs: Sequence[Run]) -> Table[Any]:
    """Declare a row for each method and setting, with its seeds and its mean on each task."""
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
    table = text_table("Scores", list(columns), zip(*columns.values(), strict=True), left)
    seeded = any(run.info.seed is not None for run in runs)
    return replace(table, notes=["A score is the mean over the seeds."] if seeded else [])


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
