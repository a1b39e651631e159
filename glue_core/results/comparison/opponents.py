"""Which models can be compared, and which are, until the user chooses."""

import math

from glue_core import store
from glue_core.analysis.average import average_of
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.analysis.leaderboard.strength import rival, strongest_first
from glue_core.store import Entry


def models_to_choose(entries: tuple[Entry, ...]) -> dict[str, Entry]:
    """Name all that can be compared: the runs and their seeds, the best first, then the rest."""
    if not entries:
        return {}
    rows = rank(entries, average_of(entries[0].benchmark), entries[0].split).rows
    return store.with_seeds(
        [row.entry for row in sorted(rows, key=lambda row: row.entry.published)]
    )


def opening_pair(entries: tuple[Entry, ...]) -> tuple[Entry, Entry] | None:
    """Pick A and B with every task: B is the best, and A the best that is plainly behind it.

    Runs come before published models, since their examples can be read.
    """
    if not entries:
        return None
    ranked = rank(entries, average_of(entries[0].benchmark), entries[0].split).ranked
    for rows in ([row for row in ranked if row.entry.kind == "run"], ranked):
        if len(rows) > 1:
            best, *others = rows
            low, _ = best.interval or best.estimated_interval or (math.inf, None)
            ends = ((row, row.interval or row.estimated_interval) for row in others)
            behind = (row for row, interval in ends if interval and interval[1] < low)
            return next(behind, others[0]).entry, best.entry
    return None


def opponent(name: str, entries: tuple[Entry, ...]) -> str:
    """Name a strong model with a task in common with the named one, or failing that, any other."""
    named, rows = models_to_choose(entries), set(entries)
    preferred = list(
        dict.fromkeys([*strongest_first(entries), *filter(rows.__contains__, named.values())])
    )
    strong = rival(named[name], preferred) if name in named else next(iter(preferred), None)
    return strong.name if strong else next((other for other in named if other != name), name)
