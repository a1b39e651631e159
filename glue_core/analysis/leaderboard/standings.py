"""A board as its readers see it: the ranks that are printed, ties, and each task's own numbers."""

import math
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import Any, NamedTuple

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, Part, with_diagnostics
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.qualifiers import Qualifier
from glue_core.analysis.sweeps.tuning import (
    ABOUT_HELD_OUT,
    HELD_OUT,
    has_chosen,
    held_out,
    not_counted,
    unequal_tuning,
)
from glue_core.scoring.resample import defined
from glue_core.store import Entry
from glue_core.text import DASH, as_shown, listed, rounded, some_names

RANK, MODEL, SCORE, INTERVAL = "Rank", "Model", "Score", "95% CI"  # columns
OFF_SITE = "A rank in brackets is where a model would be, if the site ranked it."
UNNAMED = "† The source does not say which metric this is."
TWO_SEEDS = "With only two seeds, a confidence interval is too wide to say much."
UNEVEN = "Each task counts the seeds that it has."
FEW_SHARED = 50  # with fewer examples of a task, bootstrap intervals and ranks are rough


class Place(NamedTuple):
    number: int
    off_site: bool = False  # the official site lacks the row; this is the rank it would have there

    def __str__(self) -> str:
        return f"({self.number})" if self.off_site else str(self.number)


class TaskCell(NamedTuple):
    """One task's cell, as papers print it."""

    value: float  # the task's score; NaN if a metric is missing
    metrics: tuple[float, ...]  # each of them, or the one number that a source gives
    unnamed: bool
    spreads: tuple[float | None, ...] = ()  # of each of those numbers, over seeds
    qualifiers: tuple[Qualifier, ...] = ()

    def __str__(self) -> str:
        if self.empty:
            return DASH
        return "/".join(map(rounded, self.metrics)) + ("†" if self.unnamed else "")

    @property
    def empty(self) -> bool:
        return all(map(math.isnan, self.metrics))

    @property
    def spread(self) -> str:
        """Such as `± 0.3/0.5`; empty without any."""
        shown = [s for s, v in zip(self.spreads, self.metrics, strict=False) if not math.isnan(v)]
        known = any(spread is not None for spread in shown)
        return f"± {'/'.join(map(rounded, shown))}" if known else ""


def site_rank(entry: Entry) -> int | None:
    return entry.info.citation.official_rank if entry.info.citation else None


def has_site_ranks(board: Board) -> bool:
    return board.average.official and any(site_rank(row.entry) for row in board.rows)


@lru_cache(maxsize=16)
def places(board: Board) -> dict[Row, Place]:
    """The ranked rows in order. Scores that round alike share a rank, unless the site says."""
    sign = 1 if board.average.method == "rank" else -1
    merit = {row: sign * as_shown(row.score or 0) for row in board.ranked}
    site = {r: site_rank(r.entry) for r in merit} if has_site_ranks(board) else {}
    counted = sorted(value for row, value in merit.items() if not site or site[row])
    ordered = sorted(merit, key=lambda row: (merit[row], site.get(row) or math.inf))
    return {
        row: Place(
            site.get(row) or bisect_left(counted, merit[row]) + 1, bool(site) and not site[row]
        )
        for row in ordered
    }


def in_order(board: Board, rows: Iterable[Row]) -> list[Row]:
    """These rows in the order of their places. Unranked rows follow."""
    wanted = set(rows)
    return [row for row in dict.fromkeys([*places(board), *board.rows]) if row in wanted]


def leaders(board: Board) -> list[Row]:
    """The rows with the best score, as it is printed."""
    rows = list(places(board))
    return [row for row in rows if rounded(row.score) == rounded(rows[0].score)]


def printed(entry: Entry, average: Average, part: Part) -> TaskCell:
    value, unnamed = average.value(entry, part)
    if len(part.metrics) == 1 or (part.whole and part.unit in entry.means):
        cell = TaskCell(value, (value,), unnamed, (average.spread(entry, part),))
    else:
        strict = replace(average, lenient=False)
        each = [replace(part, metrics=(one,)) for one in part.metrics]
        values = tuple(strict.value(entry, one)[0] for one in each)
        cell = TaskCell(value, values, unnamed, tuple(strict.spread(entry, one) for one in each))
    if entry.published or cell.empty:
        return cell
    return cell._replace(qualifiers=qualifiers.qualifiers(entry, part.tasks))


def diagnostic_parts(average: Average) -> list[Part]:
    """The benchmark's own diagnostic sets, which its site prints beside the averaged tasks."""
    extra = with_diagnostics(average).parts[len(average.parts) :]
    return [part for part in extra if part.tasks[0].in_zip]


@lru_cache(maxsize=16)
def task_cells(board: Board) -> dict[Part, dict[Row, TaskCell]]:
    """Every row's cell on the averaged tasks, and then on the diagnostic sets."""
    average = board.average
    return {
        part: {row: printed(row.entry, average, part) for row in board.rows}
        for part in (*average.parts, *diagnostic_parts(average))
    }


def task_columns(board: Board, rows: Sequence[Row]) -> dict[Part, dict[Row, TaskCell]]:
    """Without the columns in which these rows have nothing."""
    cells = task_cells(board).items()
    return {part: own for part, own in cells if not all(own[row].empty for row in rows)}


def row_qualifiers(board: Board, row: Row, parts: Iterable[Part]) -> list[Qualifier]:
    """List what qualifies a row's cells in these columns."""
    cells = task_cells(board)
    return [qualifier for part in parts for qualifier in cells[part][row].qualifiers]


def score_qualifiers(board: Board, row: Row) -> list[Qualifier]:
    """List what qualifies a row's average: all that qualifies the tasks in it."""
    return [] if row.score is None else row_qualifiers(board, row, board.average.parts)


def qualifiers_footnote(board: Board, rows: Iterable[Row], parts: Collection[Part]) -> list[str]:
    """Write the footnote to the marks in these rows and columns, if they have any."""
    return qualifiers.footnote((row.entry.name, row_qualifiers(board, row, parts)) for row in rows)


def sort_keys(board: Board) -> dict[str, Callable[[Row], float | str | None]]:
    """For each column's name, what a row is sorted by. Metadata is named `metadata.KEY`."""
    order = {row: n for n, row in enumerate(places(board))}

    def task(cells: dict[Row, TaskCell]) -> Callable[[Row], float | None]:
        return lambda row: defined(cells[row].value)

    def metadata(key: str) -> Callable[[Row], float | str | None]:
        return lambda row: row.entry.columns.get(key)

    return {
        **{part.name: task(cells) for part, cells in task_cells(board).items()},
        **{f"metadata.{key}": metadata(key) for key in board.columns},
        RANK: order.get,
        MODEL: lambda row: row.entry.name,
        SCORE: lambda row: None if row.score is None else as_shown(row.score),
        HELD_OUT: lambda row: row.held_out,
        INTERVAL: lambda row: row.interval and row.interval[0],
    }


def sorted_by(board: Board, rows: Iterable[Row], column: str, *, descending: bool) -> list[Row]:
    """Rows without a value come last either way, and equal ones keep the order of their ranks."""
    key = sort_keys(board)[column]
    values = {row: key(row) for row in in_order(board, rows)}

    def comparable(row: Row) -> tuple[bool, Any]:
        value = values[row]
        return (True, value.casefold()) if isinstance(value, str) else (False, value)

    known = [row for row, value in values.items() if value is not None]
    known.sort(key=comparable, reverse=descending)
    return [*known, *(row for row, value in values.items() if value is None)]


def shared_example_notes(board: Board) -> list[str]:
    """How many examples of each task a board of shared examples is on; for any other, nothing."""
    if not board.average.shared:
        return []
    tasks = board.average.benchmark.tasks
    sizes = {tasks[one.task]: one.n for part in board.average.parts for one in part.subsets}
    each = []
    for task, n in sizes.items():
        rows = task.split(board.split).rows
        each.append(f"{n:,} of {task.name}'s {rows:,}" if n < rows else f"all {n:,} of {task.name}")
    if len(sizes) > 2 and len(set(sizes.values())) == 1:
        each = [f"{max(sizes.values()):,} of each task"]
    notes = [f"Every run is scored on the examples that they all answer: {listed(each)}."]
    if few := [task.name for task, n in sizes.items() if n < FEW_SHARED]:
        notes.append(f"With so few examples of {listed(few)}, intervals and ranks are rough.")
    return notes


def footnotes(board: Board, rows: Sequence[Row]) -> list[str]:
    """What the marks in a table of these rows mean."""
    notes, known = [], places(board)
    if any(row in known and known[row].off_site for row in rows):
        notes.append(f"Ranks are the official site's. {OFF_SITE}")
    if any(any(row.unnamed) for row in rows):
        notes.append(UNNAMED)
    notes += qualifiers_footnote(board, rows, task_cells(board))
    return [*notes, *seed_notes(board.average, rows), *setting_notes(board.average, rows)]


def seed_notes(average: Average, rows: Sequence[Row]) -> list[str]:
    notes = []
    if groups := [row.entry for row in rows if row.entry.is_group]:
        notes.append(f"A group of seeds shows its {average.groups} ± standard deviation.")
        if uneven := [entry.name for entry in groups if average.is_uneven(entry)]:
            notes.append(f"In {some_names(uneven)}, some seeds lack some tasks. {UNEVEN}")
        if any(len(entry.runs) == 2 for entry in groups):
            notes.append(TWO_SEEDS)
    if any(row.entry.run and row.entry.run.info.spreads for row in rows):
        notes.append("A self-reported spread is shown as its table gave it.")
    return notes


def with_held_out(rows: Iterable[Row]) -> bool:
    """Whether a table of these rows has a column for the held-out score."""
    tuned = (row for row in rows if row.entry.settings_tried and has_chosen(row.entry, row.average))
    return any(row.held_out is not None for row in tuned)


def setting_notes(average: Average, rows: Sequence[Row]) -> list[str]:
    """Say how the methods among these rows chose their settings."""
    notes, methods = [], [row for row in rows if row.entry.settings_tried]
    if tuned := [row for row in methods if has_chosen(row.entry, average)]:
        notes.append(
            f"A method shows, for each task, the setting with the best {average.groups} on dev."
        )
        notes += [ABOUT_HELD_OUT] if with_held_out(tuned) else []
        notes += _without_held_out(average, [row for row in tuned if row.rank])
        notes += unequal_tuning((row.entry for row in methods), average)
    return [*notes, *not_counted((row.entry for row in methods), average)]


def _without_held_out(average: Average, rows: Sequence[Row]) -> list[str]:
    lacking = [
        (row.entry.name, part.name)
        for row in rows
        for part in average.parts
        if row.entry.split == "dev" and not average.shared
        if math.isnan(held_out(row.entry, average, part))
    ]
    if not lacking:
        return []
    names, tasks = (list(dict.fromkeys(column)) for column in zip(*lacking, strict=True))
    return [
        f"A held-out score for {some_names(names)} would need the predictions of every setting on "
        f"{listed(tasks)}."
    ]
