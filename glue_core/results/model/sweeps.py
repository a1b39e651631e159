"""How was a model trained: which settings did it try, and how did its score grow?"""

import math
from dataclasses import replace

from glue_core.analysis.average import Average, Part, Summary, average_of
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.analysis.sweeps import tuning
from glue_core.analysis.sweeps.curves import curves
from glue_core.benchmark import Task
from glue_core.results.links import ToModel
from glue_core.results.result import ChartText
from glue_core.results.table import Cell, Column, Heatmap, RowInfo, score_cell, text_cell
from glue_core.scoring.resample import defined
from glue_core.store import Entry, methods
from glue_core.text import Style, counted, rounded, some_names


def settings(
    method: Entry, preset: str, groups: Summary, style: Style
) -> tuple[str, Heatmap[Entry | None]] | None:
    """Sum up a method's search on a preset's metrics, and shade each setting on each task."""
    # Where it has only one of a task's two sections or metrics, that one is shown.
    held = {
        part.unit: tuple((t, m) for t, m in part.metrics if m in method.scores.get(t, {}))
        or part.metrics
        for part in average_of(method.benchmark, preset).parts
    }
    average = average_of(method.benchmark, preset, metrics=held, groups=groups)
    method = tuning.tuned(method, average)
    if not (parts := tuple(part for part in average.parts if part.unit in method.chosen)):
        return None
    average = replace(average, parts=parts)
    (row,) = rank((method,), average, method.split).rows
    sentence = f"It tried {tuning.count_in_words(tuning.settings_tried(method, average))}."
    if row.score is not None:
        score = f"{style.strong(rounded(row.score))} ({style.plain(average.phrase)})"
        sentence += f" With the best on dev for each task, it has {score}."
    if row.held_out is not None:
        sentence += f" Without tuning on dev, its score is {style.strong(rounded(row.held_out))}."
    return sentence, _heatmap(method, average)


def _heatmap(method: Entry, average: Average) -> Heatmap[Entry | None]:
    """The row None has the held-out scores."""

    def name(setting: Entry | None) -> Cell:
        if setting is None:
            return text_cell("Without tuning on dev")
        return text_cell(methods.in_words(setting.setting), ToModel(setting))

    held_out = any(not math.isnan(tuning.held_out(method, average, p)) for p in average.parts)
    return Heatmap(
        f"{method.name}: the {average.groups} score of each setting on {method.split}",
        [*method.settings_tried, *([None] if held_out else [])],
        [
            Column("Setting", name, role="name"),
            *(_column(method, average, p) for p in average.parts),
        ],
        [
            tuning.ABOUT_HELD_OUT if held_out else "",
            "These are test scores. The choice was made on dev." if method.split == "test" else "",
            *tuning.not_counted([method], average),
        ],
        [
            "The chosen setting is outlined.",
            "± is the standard deviation over seeds." if method.is_group else "",
        ],
        info=lambda setting: RowInfo(emphasis="" if setting else "strong"),
        legend="Stronger colour is higher within a task",
    )


def _column(method: Entry, average: Average, part: Part) -> Column[Entry | None]:
    values = {s: defined(average.value(s, part)[0]) for s in method.settings_tried}
    known = [value for value in values.values() if value is not None] or [0.0]
    passed_over = {methods.order(setting.runs[0]) for setting in tuning.passed_over(method, part)}

    def cell(setting: Entry | None) -> Cell:
        if setting is None:
            return score_cell(defined(tuning.held_out(method, average, part)))
        if (value := values[setting]) is None:
            return Cell()
        seeds, spread = len(average.by_seed(setting, part)), average.spread(setting, part)
        notes = [] if seeds == method.seed_count else [counted(seeds, "seed")]
        notes += ["passed over"] if methods.order(setting.runs[0]) in passed_over else []
        return score_cell(
            value,
            spreads=() if spread is None else (spread,),
            spread=spread,
            shade=(value - min(known)) / (max(known) - min(known) or 1),
            chosen=setting is method.chosen[part.unit],
            note=", ".join(notes),
        )

    return Column(part.name, cell, part.short)


def tasks_with_logs(entry: Entry) -> list[Task]:
    """List the tasks of which any seed has a training log."""
    logged = {key for run in entry.runs for key in run.info.history}
    return [task for key, task in entry.benchmark.tasks.items() if key in logged]


def training(entry: Entry, task: Task, style: Style) -> ChartText | None:
    """Say when a model's score on dev was highest, unless its logs have no metric in common."""
    logs = curves(entry, task)
    if logs.each.empty:
        return None
    notes = []
    if lacking := [run.name for run in entry.runs if task.key not in run.info.history]:
        notes.append(f"There is no training log of {task.name} for {some_names(lacking)}.")
    if len(logs.mean) < logs.each["at"].nunique():
        notes.append("The mean is drawn only where every seed has an evaluation.")
    if any(task.key in run.info.best_epoch for run in entry.runs):
        notes.append(
            "The board has each run's own best evaluation. That was chosen on dev, which flatters "
            "the score."
        )
    return ChartText(logs.sentence(style), notes)
