"""Which runs are strong, although they may have answered different tasks."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from glue_core.store import Entry

STRONG = 10  # points by which a run may trail the best on each of its tasks, on average


@lru_cache(maxsize=8)
def strongest_first(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """The runs with scored tasks. The strong ones come first, in order of how many they have."""
    scores = {entry: own for entry in entries if not entry.published and (own := _scores(entry))}
    best: dict[str, float] = {}
    for own in scores.values():
        best |= {key: max(score, best.get(key, score)) for key, score in own.items()}

    def place(entry: Entry) -> tuple[int, float]:
        behind = fmean(best[key] - score for key, score in scores[entry].items())
        return -len(scores[entry]) if behind <= STRONG else 0, behind

    return tuple(sorted(scores, key=place))


def rival(entry: Entry, others: Sequence[Entry]) -> Entry | None:
    """The first of the others that shares a task with it: a scored task, if any does."""
    apart = [o for o in others if o is not entry and not o.overlaps(entry)]
    scored = (other for other in apart if _scores(other).keys() & _scores(entry).keys())
    at_all = (other for other in apart if other.scores.keys() & entry.scores.keys())
    return next(scored, None) or next(at_all, None)


def _scores(entry: Entry) -> dict[str, float]:
    tasks = entry.benchmark.tasks
    return {key: fmean(own.values()) for key, own in entry.scores.items() if tasks[key].in_score}
