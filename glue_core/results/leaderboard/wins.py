"""Who beats whom: among the top runs of a board, or among the models that a user chose."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from glue_core.analysis import qualifiers
from glue_core.analysis.leaderboard.rank_uncertainty import wins, with_draws
from glue_core.analysis.leaderboard.ranking import Board, Row, rank
from glue_core.results.leaderboard.table import measure
from glue_core.results.links import ToComparison, ToModel
from glue_core.results.table import Cell, Column, Heatmap, score_cell, text_cell
from glue_core.text import Style, as_shown, rounded, some_names

TOP = 8  # runs, if none are chosen
MOST_CHOSEN = 30
_FROM_SCORES = "Where a model has no predictions, the gap is judged from the scores alone."


@dataclass(frozen=True)
class Contest:
    """Some chosen models, ranked among themselves."""

    board: Board
    narrowed: bool  # to the tasks that they all have

    @property
    def rows(self) -> Sequence[Row]:
        """List the rows that the table has room for."""
        return self.board.ranked[:MOST_CHOSEN]

    def sentence(self, style: Style) -> str:
        """Say which of them has the highest score, and on what."""
        if len(ranked := self.board.ranked) < 2:
            return "The ticked models have no score in common, so there is no table of wins."
        best = as_shown(ranked[0].score or 0)
        names = [row.entry.name for row in ranked if as_shown(row.score or 0) == best]
        where = " on the tasks that they all have" if self.narrowed else ""
        return (
            f"Of these {len(ranked)} models, {some_names(names, style)} "
            f"{'lead' if len(names) > 1 else 'leads'}{where}, with {style.strong(rounded(best))} "
            f"({style.plain(self.board.average.phrase)})."
        )

    def left_out(self) -> str:
        """Name those that are not in the table, and say why."""
        board, sentences = self.board, []
        lacking = [row for row in board.rows if row.rank is None and row not in board.partial]
        for rows, reason in (
            (board.partial, "for answering only some of the examples"),
            (lacking, "for lack of a score on these tasks and examples"),
            (board.ranked[MOST_CHOSEN:], f"because the table holds the best {MOST_CHOSEN}"),
        ):
            if rows:
                names = some_names([row.entry.name for row in rows], most=TOP)
                sentences.append(f"Left out {reason}: {names}.")
        return " ".join(sentences)

    def table(self) -> Heatmap[Row]:
        """Declare their table of wins."""
        return _heatmap(self.board, self.rows)


def among(board: Board, chosen: Sequence[Row]) -> Contest:
    """Rank some of a board's models as Compare would: by mean score, on the tasks that all have."""
    average = board.average
    has_score = ~np.isnan([row.values for row in chosen])  # rows by parts
    # If no task is common to all, as many models as possible are kept.
    kept = has_score[has_score[:, has_score.sum(axis=0).argmax()]]
    parts = tuple(part for n, part in enumerate(average.parts) if kept[:, n].all())
    narrowed = len(parts) < len(average.parts)
    if narrowed:
        average = replace(average, parts=parts)
    if average.method == "rank":
        average = replace(average, method="mean")
    entries = tuple(row.entry for row in chosen)
    return Contest(rank(entries, average, board.split, whole=False), narrowed)


def of_the_top(board: Board) -> Heatmap[Row]:
    """Declare the table of wins of a board's best runs."""
    runs = with_draws(board.ranked)
    note = f"These are the top {TOP}. For others, tick them in the Table tab."
    return _heatmap(board, runs[:TOP], note if len(runs) > TOP else "")


def _heatmap(board: Board, rows: Sequence[Row], note: str = "") -> Heatmap[Row]:
    runs = with_draws(rows)
    pairs = wins(runs).itertuples(index=False) if len(runs) > 1 else ()
    shares = {(model, other): share for model, other, share in pairs}
    marks = {row: qualifiers.qualifiers(row.entry, board.average.tasks) for row in rows}

    def name(row: Row) -> Cell:
        return text_cell(row.entry.name, ToModel(row.entry))

    def score(row: Row) -> Cell:
        return score_cell(row.score, qualifiers=qualifiers.messages(marks[row]))

    def column(other: Row) -> Column[Row]:
        def cell(row: Row) -> Cell:
            if row is other:
                return Cell("")
            link = ToComparison(other.entry, row.entry)
            if (share := shares.get((row.entry.name, other.entry.name))) is None:
                return _from_scores(row, other)._replace(link=link)
            hint = f"{row.entry.name} beats {other.entry.name} in {share:.1%} of resamples"
            return Cell(f"{share:.0%}", share, shade=share, hint=hint, link=link)

        return Column(other.entry.name, cell, link=ToModel(other.entry))

    return Heatmap(
        f"Who beats whom: {measure(board)}",
        rows,
        [
            Column("This model", name, "beats", role="name"),
            Column("Its score", score),
            *map(column, rows),
        ],
        [
            "Click a cell to compare the model on the left with the one at the top.",
            _FROM_SCORES if len(runs) < len(rows) else "",
            note,
        ],
        qualifiers.footnote((row.entry.name, marks[row]) for row in rows),
        scale="diverging",
        legend="Share of resamples won, from 0 to 100%" if shares else "From a clear loss to a win",
    )


def _from_scores(row: Row, other: Row) -> Cell:
    """Judge a gap that cannot be resampled. Only a clear one is a win or a loss."""
    difference, gap = (row.score or 0) - (other.score or 0), row.estimated_gap_to(other)
    hint = f"{row.entry.name} minus {other.entry.name}: {rounded(difference, signed=True)} points"
    if gap is None or gap.outcome != "clear":
        return text_cell(gap.outcome if gap else "unknown", shade=0.5, hint=hint)
    return text_cell("wins" if difference > 0 else "loses", shade=float(difference > 0), hint=hint)
