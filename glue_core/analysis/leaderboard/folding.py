"""Choose the rows that a reader sees first. The others are a click away, and keep their ranks."""

from collections.abc import Iterable, Sequence

from glue_core.analysis.leaderboard.ranking import Row

WEAK = "baseline"  # the family of models that are there only to be beaten


def other_reports(rows: Iterable[Row]) -> dict[Row, Row]:
    """Map each further report of a method on a backbone to the first of these rows that has it.

    Runs stand alone, and so do the entries of an official board.
    """
    first: dict[tuple[object, object], Row] = {}
    leads = {}
    for row in rows:
        cited, facts = row.entry.info.citation, row.entry.facts
        model = facts["backbone"], facts["method"]
        if cited and not cited.listing and all(model) and first.setdefault(model, row) is not row:
            leads[row] = first[model]
    return leads


def set_aside(rows: Sequence[Row]) -> set[Row]:
    """Find the rows without a rank and the weak baselines, unless no other row has a rank.

    A user's own rows are never among them.
    """
    aside = {
        row
        for row in rows
        if row.rank is None or row.entry.facts["family"] == WEAK
        if row.entry.comes_with_glueboard
    }
    if not any(row.rank and row.entry.comes_with_glueboard for row in set(rows) - aside):
        aside = {row for row in aside if row.rank is None}
    return aside if any(row.rank for row in rows) else set()
