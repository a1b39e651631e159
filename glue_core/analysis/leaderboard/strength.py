"""Which runs are strong, although they may have answered different tasks."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from glue_core.store import Entry

STRONG = 10  # points by which a run may trail the best on each of its tasks, on average


@lru_cache(maxsize=8)
def strongest_first(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Sort the runs with scored tasks: the strong ones first, by how many they have."""
    scores = {
        entry: by_task for entry in entries if not entry.published and (by_task := _scores(entry))
    }
    best: dict[str, float] = {}
    for by_task in scores.values():
        best |= {key: max(score, best.get(key, score)) for key, score in by_task.items()}

    def place(entry: Entry) -> tuple[int, float]:
        behind = fmean(best[key] - score for key, score in scores[entry].items())
        return -len(scores[entry]) if behind <= STRONG else 0, behind

    return tuple(sorted(scores, key=place))


def rival(entry: Entry, others: Sequence[Entry]) -> Entry | None:
    """Find the first of the others that shares the most scored tasks with it, or else any task."""
    own = _scores(entry).keys()
    apart = (o for o in others if o is not entry and not o.overlaps(entry))
    able = [other for other in apart if other.scores.keys() & entry.scores.keys()]
    return max(able, key=lambda other: len(own & _scores(other).keys()), default=None)


def _scores(entry: Entry) -> dict[str, float]:
    tasks = entry.benchmark.tasks
    return {
        key: fmean(metrics.values()) for key, metrics in entry.scores.items() if tasks[key].in_score
    }
