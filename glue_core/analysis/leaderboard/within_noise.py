"""Which of a board's leaders cannot be told from the first, by their scores alone."""

from functools import lru_cache

from glue_core.analysis.estimates import EstimatedGap
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import Board, Row


@lru_cache(maxsize=16)
def gaps_to_the_first(board: Board) -> dict[Row, EstimatedGap]:
    """Judge each later row against the first. Empty unless the first has an estimated interval."""
    rows = list(standings.places(board))
    if not (rows and rows[0].estimated_interval):
        return {}
    gaps = {row: row.estimated_gap_to(rows[0]) for row in rows[1:]}
    return {row: gap for row, gap in gaps.items() if gap}
