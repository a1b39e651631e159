"""Entries by category of a diagnostic set, from scorecards and shared draws alone."""

import math
from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean
from typing import Any, Literal

import numpy as np
import pandas as pd

from glue_core.analysis.average import average_of
from glue_core.analysis.inference import Sample, gap, interval_of, sample
from glue_core.benchmark import Task, load_benchmark
from glue_core.errors import InputError
from glue_core.scoring import CategoryScore, Interval, Pairs
from glue_core.scoring.metrics import from_counts
from glue_core.scoring.resample import defined
from glue_core.store import Entry

OVERALL = "All"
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
    "rough",
    "mix",
]


def diagnosable(entries: Sequence[Entry], task: Task) -> list[Entry]:
    """The entries with figures for the task's categories, best first."""
    published = task is load_benchmark(task.benchmark).tagged[0]
    able = [
        entry
        for entry in entries
        if task.key in entry.scores
        and (entry.answered(task.key) or (published and entry.categories))
    ]
    return sorted(able, key=lambda entry: -fmean(entry.scores[task.key].values()))


def layout(entry: Entry, task: Task) -> dict[str, CategoryScore]:
    """A run's categories. Their sizes and label mixes are the same for every whole run."""
    return entry.runs[0].card.tasks[task.key].categories if entry.answered(task.key) else {}


@lru_cache(maxsize=256)
def samples(entry: Entry, task: Task) -> dict[str, Sample]:
    """The entry's score overall and in each category. Undefined is NaN."""
    found = {OVERALL: sample(entry, average_of(load_benchmark(task.benchmark), tasks=[task.key]))}
    if not entry.runs:
        return found | {name: Sample((value,), None) for name, value in entry.categories.items()}
    stored = [d for run in entry.runs if (d := run.category_draws(task.key)) is not None]
    draws = np.mean(stored, axis=0) if len(stored) == len(entry.runs) else None
    for i, name in enumerate(layout(entry, task)):
        scores = (run.card.tasks[task.key].categories[name].score for run in entry.runs)
        seeds = tuple(math.nan if score is None else score for score in scores)
        found[name] = Sample(seeds, None if draws is None else draws[i])
    return found


def pooled(others: Sequence[Sample]) -> Sample:
    """Several entries' mean, as a fixed mark to be measured against."""
    draws = [other.draws for other in others if other.draws is not None]
    mean = np.mean(draws, axis=0) if len(draws) == len(others) else None
    return Sample((fmean(other.mean for other in others),), mean)


def confusion(entry: Entry, task: Task, category: str = OVERALL) -> np.ndarray[Any, Any]:
    """Gold by prediction; for a group, the mean over its seeds."""
    scores = [run.card.tasks[task.key] for run in entry.runs]
    counts = [
        s.confusion if category == OVERALL else s.categories[category].confusion for s in scores
    ]
    return np.asarray(np.mean(counts, axis=0))


@lru_cache(maxsize=32)
def grid(
    entries: tuple[Entry, ...], task: Task, view: View = "score", reference: Entry | None = None
) -> pd.DataFrame:
    """A row for each entry and category. A gap is to `reference`, or else to the other entries."""
    facts = _facts(entries, task)
    every = {entry: samples(entry, task) for entry in entries}
    records = []
    for name, about in facts.items():
        having = {entry: own[name] for entry, own in every.items() if name in own}
        whole = pooled(list(having.values())) if view == "gap" and having else None
        for entry, own in having.items():
            if whole is None:
                value, interval = _own(entry, task, name, own, view)
            else:
                mark = (
                    samples(reference, task).get(name)
                    if reference
                    else _without(whole, own, len(having))
                )
                estimate = gap(mark, own, tested=False) if mark else None
                value, interval = (
                    (estimate.difference, estimate.interval) if estimate else (None, None)
                )
            low, high = interval or (None, None)
            records.append(
                {
                    "model": entry.name,
                    "category": name,
                    "value": value,
                    "low": low,
                    "high": high,
                    **about,
                }
            )
    frame = pd.DataFrame(records, columns=COLUMNS)
    return frame.astype({"value": float, "low": float, "high": float})


def pair_scores(entry: Entry, task: Task) -> dict[str, float] | None:
    """How often both directions are right, and one answer is given where the labels differ."""
    counts: list[Pairs] = [p for run in entry.runs if (p := run.card.tasks[task.key].pairs)]
    if not counts:
        return None
    return {
        "pairs": counts[0].n,
        "both_right": fmean(100 * c.both_right / c.n for c in counts),
        "asymmetric": counts[0].asymmetric,
        "same_answer": fmean(100 * c.same_answer / max(c.asymmetric, 1) for c in counts),
    }


def diagnosis(entry: Entry, task: Task) -> dict[str, Any]:
    """The document of `glueboard diagnose --json`, without the failures."""
    if not entry.answered(task.key) and not diagnosable([entry], task):
        why = next(
            (r.card.unscored[task.key] for r in entry.runs if task.key in r.card.unscored), ""
        )
        raise InputError(
            f"'{entry.name}' has no scored answers to {task.name}. "
            + (
                why
                or f"Write its inputs with `glueboard data export --task {task.key}`, answer "
                "them, and add them with --into."
            )
        )
    facts = _facts((entry,), task)
    figures: dict[str, dict[str, Any]] = {}
    for name, own in samples(entry, task).items():
        score, interval = _own(entry, task, name, own, "score")
        about = {key: value for key, value in facts[name].items() if key != "mix"}
        accuracy = _own(entry, task, name, own, "accuracy")[0]
        figures[name] = {**about, "score": score, "interval": interval, "accuracy": accuracy}
    overall = figures.pop(OVERALL)
    # Where every row has a tag in every column, those tags are the categories.
    categories = {name: f for name, f in figures.items() if f["level"] != "domain"} or figures
    return {
        "task": task.key,
        "overall": overall,
        "categories": categories,
        "domains": {name: f for name, f in figures.items() if name not in categories},
        "pairs": pair_scores(entry, task),
    }


def _own(
    entry: Entry, task: Task, name: str, own: Sample, view: View
) -> tuple[float | None, Interval | None]:
    """An entry's own figure. A single run's are those of its scorecard."""
    if not entry.runs or (view == "accuracy" and not task.labels):
        return (defined(own.mean), None) if view == "score" else (None, None)
    scored = entry.runs[0].card.tasks[task.key]
    category = scored.categories.get(name) if name != OVERALL else None
    single = len(entry.runs) == 1
    if view == "accuracy":
        accuracy = from_counts(task, confusion(entry, task, name).ravel(), ["accuracy"])["accuracy"]
        interval = category.accuracy_interval if category else scored.intervals.get("accuracy")
        return float(accuracy), interval if single else None
    if single:
        return (category or scored).score, (category or scored).interval
    return defined(own.mean), interval_of(own)


def _without(whole: Sample, own: Sample, count: int) -> Sample | None:
    """The mean of the others, from the mean of all."""
    if count < 2:
        return None
    draws = None
    if whole.draws is not None and own.draws is not None:
        draws = (whole.draws * count - own.draws) / (count - 1)
    return Sample(((whole.mean * count - own.mean) / (count - 1),), draws)


def _facts(entries: Sequence[Entry], task: Task) -> dict[str, dict[str, Any]]:
    """Each category's place, size and label mix, in the order in which to show them."""
    run = next((entry for entry in entries if layout(entry, task)), None)
    unsized = {"n": None, "families": None, "rough": False, "mix": ""}
    rows = run.runs[0].card.tasks[task.key].n if run else task.split("test").rows
    mix = _mix(task, confusion(run, task)) if run else ""
    facts = {OVERALL: {**unsized, "heading": OVERALL, "level": "all", "n": rows, "mix": mix}}
    if run is None:
        for category in load_benchmark(task.benchmark).categories:
            level = "fine" if category.parent else "coarse"
            facts[category.name] = {
                **unsized,
                "heading": category.parent or category.name,
                "level": level,
            }
        return facts
    for name, scored in layout(run, task).items():
        facts[name] = {
            "heading": scored.heading,
            "level": scored.level,
            "n": scored.n,
            "families": scored.families,
            "rough": scored.rough,
            "mix": _mix(task, np.array(scored.confusion)),
        }
    return facts


def _mix(task: Task, counts: np.ndarray[Any, Any]) -> str:
    if not task.labels:
        return ""
    shares = counts.sum(axis=1) / counts.sum()
    return ", ".join(f"{s:.0%} {label}" for s, label in zip(shares, task.labels, strict=True))
