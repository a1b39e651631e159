"""A board as its readers see it: the ranks that are printed, ties, and each task's own numbers."""

import math
from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, Part, with_diagnostics
from glue_core.analysis.inference import Sample, gap
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.qualifiers import Qualifier
from glue_core.analysis.sweeps.tuning import has_chosen
from glue_core.scoring.resample import defined
from glue_core.store import Entry
from glue_core.text import as_shown, rounded

OFF_SITE = "A rank in brackets is where a model would be, if the site ranked it."
TWO_SEEDS = "With only two seeds, a confidence interval is too wide to say much."


class Place(NamedTuple):
    """The rank that a table prints."""

    number: int
    off_site: bool = False  # the official site lacks the row; this is the rank it would have there

    def __str__(self) -> str:
        return f"({self.number})" if self.off_site else str(self.number)


class TaskCell(NamedTuple):
    """One task's numbers, as papers print them."""

    value: float | None  # the task's score; None if a metric is missing
    metrics: tuple[float, ...] = ()  # each of them, or a source's one number; none if all are NaN
    unnamed: bool = False
    spreads: tuple[float | None, ...] = ()  # of each of those numbers, over seeds
    qualifiers: tuple[Qualifier, ...] = ()


def site_rank(entry: Entry) -> int | None:
    """Give an entry's rank on the benchmark's own site, if it has one."""
    return entry.info.citation.official_rank if entry.info.citation else None


def has_site_ranks(board: Board) -> bool:
    """Say whether a board prints the ranks of the benchmark's own site."""
    return board.whole and board.average.official and any(site_rank(r.entry) for r in board.rows)


@lru_cache(maxsize=16)
def places(board: Board) -> dict[Row, Place]:
    """Number the ranked rows in order. Scores that round alike share a rank."""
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
    """Put these rows in the order of their places. Unranked rows follow."""
    wanted = set(rows)
    return [row for row in dict.fromkeys([*places(board), *board.rows]) if row in wanted]


def leaders(board: Board) -> list[Row]:
    """Find the rows with the best score, as it is printed."""
    rows = list(places(board))
    return list(takewhile(lambda row: rounded(row.score) == rounded(rows[0].score), rows))


def _task_cell(entry: Entry, average: Average, part: Part, each: Sequence[Part]) -> TaskCell:
    """Read an entry's numbers on a task. `each` has a part for each of its metrics."""
    value, unnamed = average.value(entry, part)
    if len(each) == 1 or (part.unit in entry.means and part.whole):
        values: tuple[float, ...] = (value,)
        spreads: tuple[float | None, ...] = (average.spread(entry, part),)
    else:
        strict = replace(average, lenient=False) if average.lenient else average
        values = tuple(strict.value(entry, metric)[0] for metric in each)
        spreads = tuple(strict.spread(entry, metric) for metric in each)
    if all(map(math.isnan, values)):
        return TaskCell(None)
    marks = qualifiers.qualifiers(entry, part.tasks)
    return TaskCell(defined(value), values, unnamed, spreads, marks)


def diagnostic_parts(average: Average) -> list[Part]:
    """List the diagnostic sets that the benchmark's site prints beside the averaged tasks."""
    extra = with_diagnostics(average).parts[len(average.parts) :]
    return [part for part in extra if part.tasks[0].in_zip]


@lru_cache(maxsize=16)
def task_cells(board: Board) -> dict[Part, dict[Entry, TaskCell]]:
    """Give every entry's cell on the averaged tasks, and then on the diagnostic sets."""
    average, entries = board.average, frozenset(row.entry for row in board.rows)
    return {
        part: _task_column(
            entries, replace(average, parts=(replace(part, weight=1),), method="mean")
        )
        for part in (*average.parts, *diagnostic_parts(average))
    }


@lru_cache(maxsize=64)
def _task_column(entries: frozenset[Entry], one_task: Average) -> dict[Entry, TaskCell]:
    """Compute one column, which stays the same while other tasks or weights are chosen."""
    (part,) = one_task.parts
    each = [replace(part, metrics=(metric,)) for metric in part.metrics]
    return {entry: _task_cell(entry, one_task, part, each) for entry in entries}


def qualifiers_by_row(board: Board, parts: Iterable[Part]) -> dict[Row, list[Qualifier]]:
    """List what qualifies each row's cells in these columns."""
    columns = [task_cells(board)[part] for part in parts]
    return {
        row: [qualifier for cells in columns for qualifier in cells[row.entry].qualifiers]
        for row in board.rows
    }


def with_held_out(rows: Iterable[Row]) -> bool:
    """Say whether a table of these rows has a column for the held-out score."""
    tuned = (row for row in rows if row.entry.settings_tried and has_chosen(row.entry, row.average))
    return any(row.held_out is not None for row in tuned)


def best_or_tied(
    values: Mapping[Row, float | None],
    sample_of: Callable[[Row], Sample | None],
    *,
    lowest_wins: bool = False,
) -> set[Row]:
    """Find the rows with the best value as it is printed, or not significantly worse than it."""
    known = {row: value for row, value in values.items() if value is not None}
    if not known:
        return set()
    top = (min if lowest_wins else max)(known, key=known.__getitem__)
    top_text = rounded(known[top])
    near = (row for row, value in known.items() if abs(value - known[top]) < 0.11)
    tied = {row for row in near if rounded(known[row]) == top_text}
    best = sample_of(top)
    if best is None or (best.draws is None and best.spread is None):  # nothing can be tested
        return tied
    for row in known.keys() - tied:
        other = sample_of(row)
        interval = gap(best, other, tested=False).interval if other else None
        if interval and interval[1] >= 0:
            tied.add(row)
    return tied
