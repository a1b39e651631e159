"""What a reader must know about a board's table: its metrics, seeds, settings and marks."""

import math
from collections.abc import Collection, Iterator, Sequence

from glue_core.analysis.average import Average
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.sweeps import tuning
from glue_core.results.table import CITED_MARK, SpreadStyle
from glue_core.text import listed, some_names

FEW_SHARED = 50  # with fewer examples of a task, bootstrap intervals and ranks are rough
MOST_SOURCES = 4  # that a note names
BOLD = (
    "Bold marks the best score in each column, and those that are not significantly worse "
    "(95% interval of the difference, uncorrected)."
)
_AVERAGES = {
    "mean": "the mean over the tasks",
    "rank": "the mean of a model's ranks among all the models of the leaderboard",
    "rescaled": "the mean over the tasks, each rescaled so that the majority class has 0",
}


def protocol(board: Board, rows: Sequence[Row], spread_style: SpreadStyle) -> Iterator[str]:
    """Say how the scores of these rows were computed, and which of them can be tested."""
    average, entries = board.average, [row.entry for row in rows]
    yield _metrics(average, rows)
    if len(average.parts) > 1 and any(row.rank for row in rows):
        yield _average(average, rows)
    yield from shared_examples(board)
    yield from _seeds(average, rows, spread_style)
    yield from _settings(average, rows)
    yield BOLD
    without_predictions = [entry for entry in entries if entry.kind != "run"]
    if any(not entry.is_group for entry in without_predictions):
        yield "A single score without predictions is bold only if it equals the best."
    if any(entry.is_group for entry in without_predictions):
        yield "Seeds without predictions get Welch's test."
    yield from (task.disclosure for task in average.tasks)


def citations(cited: Collection[Row], *, marked: bool) -> str:
    """Name the sources of the cited rows, if they are few."""
    if not cited:
        return ""
    infos = (row.entry.info for row in cited)
    sources = dict.fromkeys(info.citation.source for info in infos if info.citation)
    named = f" ({'; '.join(sources)})" if 0 < len(sources) <= MOST_SOURCES else ""
    lead = f"{CITED_MARK} Cited" if marked else "All scores are cited"
    return f"{lead} from earlier work{named}."


def shared_examples(board: Board) -> list[str]:
    """Say how many examples of each task a board of shared examples is on."""
    if not board.average.shared:
        return []
    tasks = board.average.benchmark.tasks
    sizes = {tasks[s.task]: s.n for part in board.average.parts for s in part.subsets}
    counts = []
    for task, n in sizes.items():
        rows = task.split(board.split).rows
        counts.append(
            f"{n:,} of {task.name}'s {rows:,}" if n < rows else f"all {n:,} of {task.name}"
        )
    if len(sizes) > 2 and len(set(sizes.values())) == 1:
        counts = [f"{max(sizes.values()):,} of each task"]
    notes = [f"Every run is scored on the examples that they all answer: {listed(counts)}."]
    if few := [task.name for task, n in sizes.items() if n < FEW_SHARED]:
        notes.append(f"With so few examples of {listed(few)}, intervals and ranks are rough.")
    return notes


def missing_held_out(average: Average, rows: Sequence[Row]) -> Iterator[str]:
    """Say what the ranked methods without a held-out score would need for one."""
    methods = [r.entry for r in rows if r.rank and r.entry.settings_tried and not average.shared]
    lacking = [
        (entry.name, part.name)
        for entry in methods
        if entry.split == "dev" and tuning.has_chosen(entry, average)
        for part in average.parts
        if math.isnan(tuning.held_out(entry, average, part))
    ]
    if lacking:
        names, tasks = (list(dict.fromkeys(column)) for column in zip(*lacking, strict=True))
        yield (
            f"A held-out score for {some_names(names)} would need the predictions of every setting "
            f"on {listed(tasks)}."
        )


def _metrics(average: Average, rows: Sequence[Row]) -> str:
    by_measure: dict[str, list[str]] = {}
    for n, part in enumerate(average.parts):
        if not all(math.isnan(row.values[n]) for row in rows):
            weight = "" if part.weight == 1 else f" (weight {part.weight:g})"
            by_measure.setdefault(part.measure, []).append(part.name + weight)
    clauses = "; ".join(f"{measure} for {listed(names)}" for measure, names in by_measure.items())
    return f"Metrics: {clauses}." if clauses else ""


def _average(average: Average, rows: Sequence[Row]) -> str:
    meaning = _AVERAGES[average.method]
    if average.groups == "median" and average.method != "rank":
        groups = (row.entry for row in rows if row.rank and row.entry.is_group)
        if by_seed := [entry.name for entry in groups if average.is_by_seed(entry)]:
            meaning += f"; for {listed(by_seed)}, the median of that over the seeds"
    return f"{average.title}: {meaning}."


def _seeds(average: Average, rows: Sequence[Row], spread_style: SpreadStyle) -> Iterator[str]:
    groups = [row for row in rows if row.entry.is_group]
    counts = sorted(
        len(average.by_seed(row.entry, part))
        for row in groups
        for part, value in zip(average.parts, row.values, strict=True)
        if not math.isnan(value)
    )
    if counts:
        number = f"{counts[0]} to {counts[-1]}" if counts[0] < counts[-1] else counts[0]
        names = some_names([row.entry.name for row in groups], most=4)
        subject = "Scores" if len(groups) == len(rows) else f"Scores of {names}"
        with_spread = "" if spread_style == "none" else ", ± the standard deviation"
        yield f"{subject} are the {average.groups} over {number} seeds{with_spread}."
    if uneven := [row.entry.name for row in groups if average.is_uneven(row.entry)]:
        yield f"In {some_names(uneven)}, some seeds lack some tasks. Each task counts those it has."
    yield from tuning.fewer_seeds_notes((row.entry for row in groups), average)
    if spread_style != "none" and any(row.entry.spreads for row in rows):
        yield "Spreads of scores without predictions are as their source gives them."


def _settings(average: Average, rows: Sequence[Row]) -> Iterator[str]:
    methods = [row.entry for row in rows if row.entry.settings_tried]
    if any(tuning.has_chosen(entry, average) for entry in methods):
        tried = (each for entry in methods for each in entry.tuned_on or entry.settings_tried)
        varied = {tuple(each.setting) for each in tried if each.setting}
        keys = listed(varied.pop()) if len(varied) == 1 else "setting"
        unequal = list(tuning.unequal_tuning(methods, average))
        count = tuning.count_in_words(tuning.settings_tried(methods[0], average))
        among = "" if unequal else f", among {count}"
        yield f"Each task has the {keys} with the best {average.groups} on dev{among}."
        yield from unequal
    yield from tuning.not_counted(methods, average)
