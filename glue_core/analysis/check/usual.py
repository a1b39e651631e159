"""The range that one more honest run of a backbone would get, from published and built-in ones."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from statistics import median, stdev

import numpy as np

from glue_core import store
from glue_core.analysis.average import usual_metrics
from glue_core.analysis.guessing import is_collapsed
from glue_core.benchmark import Benchmark, Task
from glue_core.metrics import METRICS
from glue_core.scoring import Interval
from glue_core.scoring.standard_errors import label_shares, standard_error
from glue_core.store import Entry, published
from glue_core.store.catalogue import built_in_runs

LEAST_REFERENCES = 3
MIDDLE = (0.15, 0.85)  # the quantiles of the references between which the range is built
# The range reaches this many of one seed's standard deviations below and above. It reaches
# further down because papers give means or bests of tuned runs, and a run may end on a worse epoch.
BELOW, ABOVE = 3.0, 2.0
LEAST_SPREAD = 0.7  # of a seed, as a share of the score's standard error over examples
ROUNDING = 0.5  # points by which a typed score may be off


@dataclass(frozen=True)
class Reference:
    """One score that shows what a backbone gets."""

    entry: Entry
    name: str
    score: float
    unnamed: bool = False  # its metric is not named, so it counts as the one that papers mostly use


@dataclass(frozen=True)
class Usual:
    """A backbone's references on one metric, and their range if there are enough."""

    references: tuple[Reference, ...]
    range: Interval | None

    @property
    def median(self) -> float:
        """The middle of the references."""
        return median(reference.score for reference in self.references)


def usual(
    benchmark: Benchmark,
    backbone: str | None,
    task: Task,
    metric: str,
    without: Entry | None = None,
) -> Usual:
    """Find what is usual on dev. The model that is checked is no reference for itself."""
    every = _references(benchmark).get((backbone, task.key, metric), ())
    return from_references([r for r in every if not _is_same(r.entry, without)], task, metric)


def from_references(references: Sequence[Reference], task: Task, metric: str) -> Usual:
    """Widen the middle of some references by what one seed, and its last epoch, can differ."""
    if len(references) < LEAST_REFERENCES:
        return Usual(tuple(references), None)
    scores = [reference.score for reference in references]
    low, high = np.quantile(scores, MIDDLE).tolist()
    spread = seed_spread(task, metric, median(scores))
    return Usual(tuple(references), (low - BELOW * spread, min(high + ABOVE * spread, 100.0)))


def seed_spread(task: Task, metric: str, score: float) -> float:
    """Give the standard deviation of one seed: the median of those published for the task."""
    error = standard_error(task, "dev", metric, score, task.split("dev").rows)
    return max(_published_spread(task, metric), LEAST_SPREAD * error)


def backbones_with_references(benchmark: Benchmark) -> list[str]:
    """Name the backbones that have any reference, those with the most first."""
    counts: dict[str, int] = {}
    for (backbone, _, _), references in _references(benchmark).items():
        counts[str(backbone)] = counts.get(str(backbone), 0) + len(references)
    return sorted(counts, key=lambda name: (-counts[name], name))


def _is_same(reference: Entry, checked: Entry | None) -> bool:
    if checked is None or not checked.comes_with_glueboard:
        return False
    return checked.info is reference.info or any(run.name == reference.name for run in checked.runs)


@lru_cache(maxsize=4)
def _references(benchmark: Benchmark) -> dict[tuple[str | None, str, str], list[Reference]]:
    """Sort the references by backbone, task and metric. A user's own runs are never among them."""
    runs = [run for run in built_in_runs(benchmark) if run.info.split == "dev"]
    entries = [*published.table(benchmark.key, "dev"), *(store.entry_of(r.name, [r]) for r in runs)]
    by_key: dict[tuple[str | None, str, str], list[Reference]] = {}
    for entry in entries:
        excluded = entry.info.citation and entry.info.citation.no_reference
        if excluded or entry.protocol.dev_subset or not entry.backbone:
            continue
        for task in (benchmark.tasks[key] for key in entry.protocol.tasks):
            collapsed = entry.answered(task.key) and is_collapsed(entry, task)
            if not (collapsed or entry.protocol.from_mnli.get(task.key)):
                for metric, reference in _on_task(entry, task):
                    by_key.setdefault((entry.backbone, task.key, metric), []).append(reference)
    return by_key


def _on_task(entry: Entry, task: Task) -> Iterator[tuple[str, Reference]]:
    """Yield an entry's scores by metric. If it took its best epochs, the last count too."""
    scores = dict(entry.scores.get(task.key, {}))
    is_between_the_two = task.unit in entry.protocol.mean_of_two and has_f1_and_accuracy(task)
    if task.unit in entry.unnamed and not is_between_the_two:
        scores |= dict.fromkeys(usual_metrics_on(entry.benchmark, task), entry.unnamed[task.unit])
    for metric, score in scores.items():
        if not is_that_of_one_answer(task, metric, score):
            unnamed = metric not in entry.scores.get(task.key, {})
            yield metric, Reference(entry, entry.name, score, unnamed)
        seeds = published.seeds_of(entry, task.key, metric)
        if last := [seed.last for seed in seeds if seed.best is not None]:
            yield metric, Reference(entry, f"{entry.name}, at the last epoch", median(last))


def usual_metrics_on(benchmark: Benchmark, task: Task) -> list[str]:
    """Name the metrics that papers mostly give for a task."""
    of_unit = usual_metrics(benchmark).get(task.unit, ())
    return [metric for key, metric in of_unit if key == task.key]


def has_f1_and_accuracy(task: Task) -> bool:
    """Say whether a task has these two metrics, which papers mix up, and which are points apart."""
    return len(task.labels) == 2 and {"f1", "accuracy"} <= set(task.metrics)


def is_that_of_one_answer(task: Task, metric: str, score: float) -> bool:
    """Say whether a dev score is what a model gets by giving every example the same answer."""
    dev = task.split("dev")
    if task.adversarial or metric not in dev.floor:  # on WNLI, that is usual
        return False
    if METRICS[metric].lowest < 0:  # a correlation
        return abs(score) <= standard_error(task, "dev", metric, 0, dev.rows)
    if metric == "f1" and has_f1_and_accuracy(task):
        positive = label_shares(task, "dev")[1]
        return min(score, abs(score - 200 * positive / (1 + positive))) <= ROUNDING
    shares = label_shares(task, "dev") if metric == "accuracy" else ()
    return any(
        abs(score - each) <= ROUNDING for each in (dev.floor[metric], *(100 * s for s in shares))
    )


@lru_cache(maxsize=64)
def _published_spread(task: Task, metric: str) -> float:
    spreads = []
    for entry in published.table(task.benchmark, "dev"):
        if len(seeds := published.seeds_of(entry, task.key, metric)) > 1:
            spreads.append(stdev(seed.last for seed in seeds))
        elif f"{task.key}/{metric}" in entry.spreads and not entry.protocol.dev_subset:
            spreads.append(entry.spreads[f"{task.key}/{metric}"])
    return median(spreads) if spreads else 0.0
