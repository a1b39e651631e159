"""Entries by category of a task, from scorecards and shared draws alone."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from statistics import fmean
from typing import Any, Literal

import numpy as np
import pandas as pd

from glue_core.analysis.diagnostics.category_sets import CategorySet, category_sets
from glue_core.analysis.diagnostics.examples import labels_of
from glue_core.analysis.inference import Estimate, Sample, gap, interval_of
from glue_core.benchmark import Task
from glue_core.datasets import tags
from glue_core.metrics import METRICS
from glue_core.predictions import Floats, Indices
from glue_core.scoring import CategoryScore, Interval, Pairs, TaskScore, score_run
from glue_core.scoring.resample import defined
from glue_core.store import Entry, Run, entry_of
from glue_core.text import first_few

OVERALL = tags.ALL
COMPARE_WITHIN = (
    "Compare models within one category. Scores in different categories are not comparable, "
    "because each has its own mix of labels."
)
View = Literal["score", "accuracy", "gap"]

COLUMNS = [
    "model",
    "category",
    "heading",
    "level",
    "value",
    "low",
    "high",
    "n",
    "families",
    "mix",
]


def with_categories(
    entries: Sequence[Entry], task: Task, tag_set: str | None = None
) -> list[Entry]:
    """List the entries with scores for the categories of the whole task, best first."""

    def has_categories(entry: Entry) -> bool:
        if entry.published:
            return (
                bool(entry.categories)
                and CategorySet(task, tag_set or next(iter(task.tag_sets), ""))
                == category_sets(entry.benchmark)[0]
            )
        if tag_set:
            return CategorySet(task, tag_set).has_scores_of(entry)
        return entry.answered(task.key) if tag_set == "" else bool(layout(entry, task))

    able = [entry for entry in entries if task.key in entry.scores and has_categories(entry)]
    return sorted(able, key=lambda entry: -fmean(entry.scores[task.key].values()))


def layout(entry: Entry, task: Task, tag_set: str | None = None) -> dict[str, CategoryScore]:
    """Give a run's categories, of one tag set or of all. Every whole run has the same ones."""
    if tag_set is not None:
        return CategorySet(task, tag_set).of(entry)
    return entry.on(task).categories if entry.answered(task.key) else {}


def distinct(entry: Entry, task: Task) -> dict[str, CategoryScore]:
    """Give a run's categories, without any part that is the whole of its group."""
    scores = layout(entry, task)
    groups = {(c.tag_set, c.heading): c.n for c in scores.values() if c.level == "coarse"}
    return {
        name: c
        for name, c in scores.items()
        if c.level != "fine" or c.n != groups.get((c.tag_set, c.heading))
    }


def is_bookkeeping(task: Task, category: CategoryScore) -> bool:
    """Say whether a category is one that nobody can act on, such as where a text came from."""
    tag_set = task.tag_sets.get(category.tag_set)
    return tag_set is not None and category.heading in tag_set.bookkeeping


def title(name: str, level: str, heading: str) -> str:
    """Give a category's title. A domain has no group above it, so its heading goes first."""
    return (
        f"{heading}: {name}" if level == "domain" and not name.startswith(f"{heading}: ") else name
    )


@lru_cache(maxsize=256)
def samples(entry: Entry, task: Task) -> dict[str, Sample]:
    """Give the entry's score overall and in each category. Undefined is NaN."""
    if entry.published:
        scores = {OVERALL: entry.score(task), **entry.categories}
        return {name: Sample((value,), None) for name, value in scores.items()}
    seeds, draws = [seed.on(task) for seed in entry.seeds_on(task)], entry.category_draws(task)
    whole = entry.draws({f"{task.key}/{metric}": 1 / len(task.metrics) for metric in task.metrics})

    def sample(parts: Sequence[TaskScore | CategoryScore], drawn: Floats | None) -> Sample:
        scores = tuple(math.nan if part.score is None else part.score for part in parts)
        return Sample(scores, drawn, lowest(task))

    return {OVERALL: sample(seeds, whole)} | {
        name: sample([seed.categories[name] for seed in seeds], draws.get(name))
        for name in layout(entry, task)
    }


def category_gap(
    a: Sample, b: Sample, *, tested: bool = True, families: float = math.inf
) -> Estimate:
    """Estimate B minus A in a category.

    Models with the same answers on the whole task have the same draws, which would claim a gap of
    exactly 0 on any other examples too. Their draws are taken unpaired instead.
    """
    estimate = gap(a, b, tested=tested, families=families)
    if (
        a.draws is not None
        and estimate.interval
        and estimate.interval[1] - estimate.interval[0] < 1e-3
    ):
        return gap(replace(a, draws=a.draws[::-1]), b, tested=tested, families=families)
    return estimate


def rescored(
    entry: Entry, task: Task, resamples: int, seed: int, rows: Indices | None = None
) -> Entry:
    """Score an entry's task again, unless it already has these draws and no `rows` are given."""
    runs = entry.runs_on(task)
    has_draws = all((run.card.resamples, run.card.seed) == (resamples, seed) for run in runs)
    if has_draws and rows is None:
        return entry
    labels_of(task, entry.split)  # raises if they are not here
    scored = []
    for run, answers in zip(runs, entry.predictions(task), strict=True):
        chosen = {task.key: answers if rows is None else answers.on_rows(rows)}
        card, draws = score_run(
            entry.benchmark, entry.split, chosen, resamples=resamples, seed=seed
        )
        scored.append(Run(run.info, card, unsaved=chosen, unsaved_draws=draws))
    return entry_of(entry.name, scored)


def examples_scored(entry: Entry, task: Task) -> str:
    """Name what a score is on, such as `200 of the 1,043 examples of CoLA`."""
    sizes = {run.card.tasks[task.key].n for run in entry.runs_on(task)}
    if len(sizes) > 1:
        return f"each seed's own examples of {task.name} ({min(sizes):,} to {max(sizes):,} of them)"
    scored, whole = entry.on(task), f"the {task.split(entry.split).rows:,} examples of {task.name}"
    return f"{scored.n:,} of {whole}" if scored.partial else whole


def explanation(task: Task) -> str:
    """Say what a diagnostic set's score is, where its name does not."""
    if task.measure != "R3":
        return ""
    return "R3 is the Matthews correlation for three classes: 100 is perfect, and 0 is guessing."


def lowest(task: Task) -> float:
    """Give the lowest score that the task allows."""
    return fmean(METRICS[metric].lowest for metric in task.metrics)


def pooled(others: Sequence[Sample]) -> Sample:
    """Average several entries into a fixed mark to be measured against."""
    draws = [other.draws for other in others if other.draws is not None]
    mean = np.mean(draws, axis=0) if len(draws) == len(others) else None
    return Sample((fmean(other.mean for other in others),), mean, others[0].lowest)


def part_of(entry: Entry, task: Task, category: str = OVERALL) -> TaskScore | CategoryScore:
    """Give an entry's results in one category, or on the whole task."""
    return entry.on(task) if category == OVERALL else entry.on(task).categories[category]


@lru_cache(maxsize=32)
def grid(
    entries: tuple[Entry, ...],
    task: Task,
    view: View = "score",
    reference: Entry | None = None,
    tag_set: str | None = None,
) -> pd.DataFrame:
    """Tabulate each entry in each category. A gap is to `reference`, or else to the others."""
    facts = _facts(entries, task, tag_set)
    scored = {entry: set(_names(entry, task)) for entry in entries}
    records = []
    for name, about in facts.items():
        heading, level, n, families, mix = (
            about[key] for key in ("heading", "level", "n", "families", "mix")
        )
        having = [entry for entry in entries if name in scored[entry]]
        cells = (
            _gaps(having, task, name, reference)
            if view == "gap" and having
            else (_value_and_interval(entry, task, name, view) for entry in having)
        )
        for entry, (value, interval) in zip(having, cells, strict=True):
            low, high = interval or (None, None)
            records.append((entry.name, name, heading, level, value, low, high, n, families, mix))
    frame = pd.DataFrame(records, columns=COLUMNS)
    return frame.astype({"value": float, "low": float, "high": float})


def pair_scores(entry: Entry, task: Task) -> dict[str, float] | None:
    """Give how often both directions are right, and how often unlike labels get one answer."""
    counts: list[Pairs] = [p for seed in entry.seeds_on(task) if (p := seed.on(task).pairs)]
    if not counts:
        return None
    return {
        "pairs": counts[0].n,
        "both_right": fmean(100 * c.both_right / c.n for c in counts),
        "asymmetric": counts[0].asymmetric,
        "same_answer": fmean(100 * c.same_answer / max(c.asymmetric, 1) for c in counts),
    }


def by_category(entry: Entry, task: Task, tag_set: str | None = None) -> dict[str, dict[str, Any]]:
    """Give the size, score, interval and accuracy of the whole task and of each category."""
    facts, categories = _facts((entry,), task, tag_set), {}
    for name in _names(entry, task):
        if name not in facts:
            continue
        score, interval = _value_and_interval(entry, task, name, "score")
        about = {key: value for key, value in facts[name].items() if key != "mix"}
        accuracy = _value_and_interval(entry, task, name, "accuracy")[0]
        categories[name] = {**about, "score": score, "interval": interval, "accuracy": accuracy}
    return categories


def places(
    entries: Sequence[Entry], task: Task, tag_set: str | None = None
) -> dict[str, tuple[str, str]]:
    """Give each category's level and heading."""
    facts = _facts(entries, task, tag_set)
    return {name: (about["level"], about["heading"]) for name, about in facts.items()}


def _names(entry: Entry, task: Task) -> list[str]:
    """The whole task, then the categories that the entry has a score for."""
    return [OVERALL, *(entry.categories if entry.published else layout(entry, task))]


def _value_and_interval(
    entry: Entry, task: Task, name: str, view: View
) -> tuple[float | None, Interval | None]:
    """An entry's own value and interval. A single run's are in its scorecard: no draws are read."""
    if entry.published:
        return (defined(samples(entry, task)[name].mean) if view == "score" else None), None
    part = part_of(entry, task, name)
    if view == "accuracy":
        return part.accuracy, part.accuracy_interval
    if len(entry.runs_on(task)) > 1:
        return part.score, interval_of(samples(entry, task)[name])
    return part.score, part.interval


def _gaps(
    entries: Sequence[Entry], task: Task, name: str, reference: Entry | None
) -> Iterator[tuple[float | None, Interval | None]]:
    scores = [samples(entry, task)[name] for entry in entries]
    whole = pooled(scores)
    for entry, score in zip(entries, scores, strict=True):
        mark = (
            samples(reference, task).get(name)
            if reference
            else _mean_of_others(whole, score, len(scores))
        )
        if mark is None:
            yield None, None
        elif entry is reference:
            yield defined(score.mean - mark.mean), None
        else:
            estimate = category_gap(mark, score, tested=False)
            yield estimate.difference, estimate.interval


def _mean_of_others(whole: Sample, left_out: Sample, count: int) -> Sample | None:
    """The mean of the others, from the mean of all."""
    if count < 2:
        return None
    draws = None
    if whole.draws is not None and left_out.draws is not None:
        draws = (whole.draws * count - left_out.draws) / (count - 1)
    return Sample(((whole.mean * count - left_out.mean) / (count - 1),), draws, left_out.lowest)


def _facts(entries: Sequence[Entry], task: Task, tag_set: str | None) -> dict[str, dict[str, Any]]:
    """Each category's place, size and label mix, in the order in which to show them."""
    run = next((entry for entry in entries if not entry.published), None)
    unsized = {"n": None, "families": None, "rough": False, "mix": ""}
    rows = run.on(task).n if run else task.split("test").rows
    mix = _mix(task, run.on(task).confusion) if run else ""
    facts = {OVERALL: {**unsized, "heading": OVERALL, "level": "all", "n": rows, "mix": mix}}
    if run is None:
        for category in entries[0].benchmark.categories:
            level = "fine" if category.parent else "coarse"
            facts[category.name] = {
                **unsized,
                "heading": category.parent or category.name,
                "level": level,
            }
        return facts
    for name, scored in layout(run, task, tag_set).items():
        facts[name] = {
            "heading": scored.heading,
            "level": scored.level,
            "n": scored.n,
            "families": scored.families,
            "rough": scored.is_rough(task),
            "mix": _mix(task, scored.confusion),
        }
    return facts


def _mix(task: Task, confusion: Sequence[Sequence[float]]) -> str:
    if not (task.labels and confusion):
        return ""
    sizes = [sum(row) for row in confusion]
    total = sum(sizes)
    return first_few(
        f"{n / total:.0%} {label}" for n, label in zip(sizes, task.labels, strict=True)
    )
