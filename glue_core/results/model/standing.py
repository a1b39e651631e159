"""Where one model stands, in three figures: its score, its rank and its size."""

from collections.abc import Iterator
from typing import NamedTuple

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, average_of, metrics_held
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import Board, Row, rank
from glue_core.analysis.sweeps import tuning
from glue_core.results.links import ToRanking
from glue_core.results.table import UNNAMED_MARK, Target, either_span
from glue_core.store import Entry, metadata
from glue_core.text import in_short, listed, rounded


class Figure(NamedTuple):
    """A number in large type, what it is, and a line under it."""

    number: str
    meaning: str
    note: str = ""
    link: Target | None = None


def figures(entry: Entry, board: Board) -> Iterator[Figure]:
    """Yield what is known of a model. `board` is the one that ranks it on the tasks that it has."""
    row = own_score(entry, board.average)
    if row.score is not None:
        yield _score(row)
    if ranked := next((other for other in board.ranked if other.entry.name == entry.name), None):
        yield _rank(ranked, board, row)
    if size := entry.info.parameters:
        trainable = metadata.as_count(entry.facts["trainable"])
        note = f"{in_short(trainable)} trained" if trainable else ""
        yield Figure(in_short(size), "parameters", note)


def own_score(entry: Entry, on_the_board: Average) -> Row:
    """Score a model's tasks as its benchmark would, or if it lacks a metric, as the board does."""
    units = list(metrics_held(entry.benchmark, entry))
    if units:
        official = average_of(entry.benchmark, tasks=units)
        if (row := _row(entry, official)).score is not None:
            return row
    return _row(entry, on_the_board)


def warnings(entry: Entry) -> list[str]:
    """Say which tasks it answers only in part, and what qualifies its scores."""
    tasks = entry.benchmark.tasks
    partial = [
        task.name
        for key, task in tasks.items()
        if entry.scored(key) and entry.runs and entry.on(task).partial
    ]
    return [
        *([f"Scored on part of {listed(partial)}."] if partial else []),
        *qualifiers.about(entry),
    ]


def score_on_the_board(own: Row, average: Average) -> str:
    """Give a model's score on its board's average, and why it differs, unless it is the same."""
    row = _row(own.entry, average)
    if average.title != own.average.title:
        return f"{rounded(row.score)} on the {average.phrase}"
    if rounded(row.score) == rounded(own.score):
        return ""
    pairs = zip(average.parts, own.average.parts, strict=True)
    narrowed = (f"{p.measure} on {p.name}" for p, whole in pairs if p.metrics != whole.metrics)
    return f"{rounded(row.score)}, counting only {listed(narrowed)}"


def _row(entry: Entry, average: Average) -> Row:
    return rank((tuning.tuned(entry, average),), average, entry.split).rows[0]


def _rank(row: Row, board: Board, own: Row) -> Figure:
    places, score = standings.places(board), score_on_the_board(own, board.average)
    among = f"of {len(places):,} on {board.split}"
    if standings.has_site_ranks(board):
        among = (
            "if it were on the official site" if places[row].off_site else "on the official site"
        )
    return Figure(
        f"Rank {places[row].number}", among, score and f"with {score}", ToRanking(row.entry)
    )


def _score(row: Row) -> Figure:
    entry, notes = row.entry, []
    mark = UNNAMED_MARK if any(row.unnamed) else ""
    mark += qualifiers.mark(qualifiers.qualifiers(entry, row.average.tasks))
    if row.spread is not None:
        seeds = f" over {entry.seed_count} seeds" if entry.is_group else ""
        notes.append(f"± {rounded(row.spread)}{seeds}")
    if row.interval or row.estimated_interval:
        notes.append(f"95% CI {either_span(row.interval, row.estimated_interval)}")
    return Figure(
        rounded(row.score) + mark, f"{row.average.phrase} on {entry.split}", ", ".join(notes)
    )
