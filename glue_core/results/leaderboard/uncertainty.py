"""How sure are the ranks of a board's runs?"""

from collections.abc import Sequence
from dataclasses import replace

from glue_core.analysis import qualifiers
from glue_core.analysis.leaderboard.rank_uncertainty import rank_ranges, with_draws
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.leaderboard.standings import places
from glue_core.analysis.leaderboard.within_noise import gaps_to_the_first
from glue_core.results.leaderboard.one_task import models_plot
from glue_core.results.leaderboard.table import measure
from glue_core.results.links import ToModel
from glue_core.results.table import (
    Axis,
    Cell,
    Column,
    DotPlot,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.scoring import DRAWS
from glue_core.text import Style, counted

MOST_RANGES = 40
MOST_LEADERS, CLEARLY_BEHIND = 25, 3  # rows that are plotted, and of those, clearly behind ones
ESTIMATES = (
    "A gap is within noise if it would not be significant even for two models that nearly always "
    "agree. It is clear if it would be even for independent errors. Scores do not tell which holds."
)
METHOD = (
    f"The examples are resampled {DRAWS:,} times, and the runs are ranked on each resample. A "
    "group also varies over its seeds. Published models have no predictions, so they are left out."
)


def is_known(board: Board) -> bool:
    """Say whether at least two of the ranked models can be resampled."""
    runs = (row for row in board.ranked if row.entry.kind == "run" and with_draws([row]))
    return next(runs, None) is not None and next(runs, None) is not None


def is_estimated(board: Board) -> bool:
    """Say whether the first model has no predictions, and others can be judged against it."""
    return len(board.ranked) > 1 and next(iter(places(board))).estimated_interval is not None


def leaders_sentence(board: Board, style: Style) -> str:
    """Say how many models cannot be told from the first."""
    outcomes = [gap.outcome for gap in gaps_to_the_first(board).values()]
    leader = next(iter(places(board))).entry
    first, near = style.strong(leader.name), outcomes.count("within noise")
    sentence = f"No model is within noise of {first}."
    if near:
        verb = "is" if near == 1 else "are"
        sentence = f"{style.strong(counted(near, 'model'))} {verb} within noise of {first}."
    unclear = outcomes.count("unclear")
    if unclear:
        sentence += f" For {unclear:,}{' more' if near else ''}, the gap is unclear."
    marks = qualifiers.qualifiers(leader, board.average.tasks)
    return f"{sentence} {style.plain(qualifiers.in_words([('It', marks)]))}".strip()


def leaders_plot(board: Board) -> DotPlot[Row]:
    """Plot the models that are not clearly behind the first, and the next few."""
    gaps, rows = gaps_to_the_first(board), list(places(board))
    last = max(
        (n for n, row in enumerate(rows) if row in gaps and gaps[row].outcome != "clear"), default=0
    )
    shown = rows[: min(last + 1 + CLEARLY_BEHIND, MOST_LEADERS)]

    def gap(row: Row) -> Cell:
        return text_cell(gaps[row].outcome) if row in gaps else Cell()

    plot = models_plot(f"The leaders: {measure(board)}", shown, measure(board), "")
    return replace(plot, columns=[*plot.columns, Column("Gap to the first", gap, role="text")])


def sentence(board: Board, style: Style) -> str:
    """Say how often the best run comes first."""
    ranges = rank_ranges(board)
    name, ranks = next(iter(ranges.items()))
    return (
        f"Of the {len(ranges):,} ranked runs, {style.strong(name)} comes first in "
        f"{style.strong(f'{ranks.first:.1%}')} of bootstrap resamples. Each resample draws the "
        f"{board.split} examples again at random."
    )


def rank_plot(board: Board, chosen: Sequence[Row]) -> DotPlot[Row]:
    """Plot the range of ranks of the top runs, and of the chosen ones."""
    ranges = rank_ranges(board)
    order = {name: place for place, name in enumerate(ranges, start=1)}
    runs = [row for row in board.ranked if row.entry.name in ranges]

    def first(row: Row) -> Cell:
        share = ranges[row.entry.name].first
        return Cell(f"{share:.1%}", share)

    def ranks(row: Row) -> Cell:
        best, worst = ranges[row.entry.name].best, ranges[row.entry.name].worst
        text = f"{best} to {worst}" if best < worst else str(best)
        return Cell(text, order[row.entry.name], (best, worst))

    notes = []
    if any(row.entry.is_group for row in runs):
        notes.append(
            "A group with few seeds is less sure, so even a low one is now and then first."
        )
    if len(runs) > MOST_RANGES:
        notes.append(f"These are the top {MOST_RANGES}, and any ticked in the Table tab.")
    axis = Axis("Rank among the runs", (1, 6), interval="Its ranks in 95% of resamples")
    return DotPlot(
        f"How sure the ranks are: {measure(board)}",
        [row for n, row in enumerate(runs) if n < MOST_RANGES or row in chosen],
        [
            Column("Run", _name, role="name"),
            Column(board.average.title, lambda row: score_cell(row.score, row.interval)),
            interval_column(lambda row: row.interval),
            Column("Comes first", first, "share of resamples"),
            Column("Rank", ranks, "in 95% of resamples", axis=axis),
        ],
        notes,
    )


def _name(row: Row) -> Cell:
    return text_cell(row.entry.name, ToModel(row.entry))
