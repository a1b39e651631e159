"""Row-by-row outcomes of entries, and the rows that pass a filter. All of it needs the corpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core import datasets
from glue_core.analysis.diagnostics.features import Mask, Slice, features
from glue_core.analysis.guessing import is_collapsed
from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.errors import CorpusMissingError, InputError
from glue_core.notices import fix
from glue_core.predictions import INVALID, Floats, Predictions, is_invalid
from glue_core.scoring.outcomes import is_right
from glue_core.store import Entry, Run
from glue_core.text import counted

UNREADABLE = "Unreadable"
MOST_CONFUSIONS = 2000
PROBABILITY_DECIMALS = 4  # as many as are stored
HALF_OF_SEEDS = 0.5
GROUP_RULE = "A group counts as wrong on an example if at least half of its seeds are."


@dataclass(frozen=True)
class Filter:
    """Conditions on examples, all of which must hold."""

    categories: tuple[str, ...] = ()
    slice: Slice = field(default_factory=Slice)
    text: str = ""
    confusion: tuple[int, int] | None = None  # gold, and the entry's answer


def labels_of(task: Task, split: str) -> Gold:
    """Give a split's public labels, or raise an error that says why they are not here."""
    gold = datasets.gold(task, split)
    if gold is not None:
        return gold
    if datasets.is_hidden(task, split) or not task.split(split).public:
        raise InputError(
            f"The labels of {task.name} {split} are private, so its examples cannot be shown."
        )
    raise CorpusMissingError(
        f"The examples of {task.name} are not on this machine.",
        fix("To download them,", command="data fetch"),
        fix("Or, if you have a copy,", command="data import PATH"),
    )


def has_data(task: Task, split: str, wanted: Filter) -> bool:
    """Whether this machine has the labels, and the categories that the filter names."""
    gold = datasets.gold(task, split)
    return gold is not None and all(name in gold.categories for name in wanted.categories)


def spread_out(answers: Predictions, values: NDArray[Any], rows: int, gap: Any) -> NDArray[Any]:
    """Give one value for each row of the split, with `gap` where a partial run has none."""
    if answers.rows is None:
        return values
    whole = np.full(rows, gap, dtype=object if isinstance(gap, str) else float)
    whole[answers.rows] = values
    return whole


def errors(entry: Entry, task: Task) -> Floats:
    """Give for each row the share of the entry's seeds that get it wrong; NaN if unanswered."""
    gold = labels_of(task, entry.split)
    seeds = [_wrong(run, task, gold) for run in entry.runs_on(task)]
    return np.asarray(np.mean(seeds, axis=0, dtype=float))


def _right_and_wrong(entry: Entry, task: Task) -> tuple[Mask, Mask]:
    """Mark the rows that it passes, and those that at least half of its seeds fail."""
    share = errors(entry, task)
    return share < HALF_OF_SEEDS, share >= HALF_OF_SEEDS


def failing(entry: Entry, task: Task) -> Mask:
    """Mark the rows that an entry gets wrong; a group, in at least half of its seeds."""
    return _right_and_wrong(entry, task)[1]


def passing(entry: Entry, task: Task) -> Mask:
    """Mark the rows that an entry gets right; a group, in most of its seeds."""
    return _right_and_wrong(entry, task)[0]


def classes_given(entry: Entry, task: Task) -> Floats:
    """Give each row the one class that it is counted and listed under; NaN if unanswered.

    A group's is the true label where it passes. Where it fails, it is the commonest wrong answer
    of its seeds, and of equally common ones the earliest seed's.
    """
    labels = labels_of(task, entry.split).labels
    seeds = np.array(
        [spread_out(p, p.values, len(labels), np.nan) for p in entry.predictions(task)]
    )
    wrong_votes = [(seeds == seed).sum(axis=0) * (seed != labels) for seed in seeds]
    commonest_wrong = seeds[np.argmax(wrong_votes, axis=0), np.arange(len(labels))]
    right, wrong = _right_and_wrong(entry, task)
    return np.where(right, labels, np.where(wrong, commonest_wrong, np.nan))


def unreadable(entries: Sequence[Entry], task: Task) -> Mask:
    """Mark the rows on which any of these entries, or their seeds, gave no label or number."""
    mask = np.zeros(task.split(entries[0].split).rows, bool)
    for answers in (seed for entry in entries for seed in entry.predictions(task) if seed.invalid):
        places = np.flatnonzero(is_invalid(answers.values))
        mask[places if answers.rows is None else answers.rows[places]] = True
    return mask


def group_rule(entries: Sequence[Entry], task: Task) -> str:
    """Say how a group's examples are counted, if any of these entries has seeds on the task."""
    return GROUP_RULE if any(len(entry.runs_on(task)) > 1 for entry in entries) else ""


def unreadable_count(entry: Entry, task: Task) -> str:
    """Count unreadable answers in words, as `12 unreadable answers`; empty if none."""
    if not (count := entry.on(task).invalid):
        return ""
    seeds = f" over {len(entry.runs_on(task))} seeds" if entry.is_group else ""
    return counted(count, "unreadable answer") + seeds


def raw_column(name: str) -> str:
    """Name the column of a run's raw answers, in any table of examples."""
    return f"raw answer: {name}"


def probability_columns(task: Task, name: str, answers: Predictions, rows: int) -> pd.DataFrame:
    """Give a run's probability of each label, if it has those, for any table of examples."""
    if answers.probabilities is None:
        return pd.DataFrame(index=range(rows))
    headings = [f"p({label}): {name}" for label in task.labels]
    stored = answers.probabilities.astype(float).round(PROBABILITY_DECIMALS)
    return pd.DataFrame(stored, answers.rows, headings).reindex(range(rows))


def agreement(a: Entry, b: Entry, task: Task) -> dict[str, Mask]:
    """Mark the rows that only A, only B, neither and both get right."""
    right_a, wrong_a = _right_and_wrong(a, task)
    right_b, wrong_b = _right_and_wrong(b, task)
    return {
        "only_a": right_a & wrong_b,
        "only_b": wrong_a & right_b,
        "neither": wrong_a & wrong_b,
        "both": right_a & right_b,
    }


def informative(entries: Sequence[Entry], task: Task) -> list[Entry]:
    """List the entries that answer all of a task, and not with one answer throughout."""
    whole = (e for e in entries if e.answered(task.key) and task.key in e.scores)
    return [entry for entry in whole if not is_collapsed(entry, task)]


def outcomes(entries: Sequence[Entry], task: Task, asked: str = "") -> dict[str, Callable[[], Any]]:
    """Name the ways to pick rows by how these entries did. Each gives a mask.

    Unreadable answers are offered where there are any, or where they are `asked` for.
    """

    def each(test: Callable[[Entry, Task], Mask]) -> list[Mask]:
        return [test(entry, task) for entry in entries]

    ways: dict[str, Callable[[], Any]] = {}
    if entries:
        ways["Wrong"] = lambda: np.all(each(failing), axis=0)
        ways["Right"] = lambda: np.all(each(passing), axis=0)
    if len(entries) > 1:
        ways["Mixed"] = lambda: np.any(each(failing), axis=0) & np.any(each(passing), axis=0)
    if entries and (asked == UNREADABLE or any(entry.on(task).invalid for entry in entries)):
        ways[UNREADABLE] = lambda: unreadable(entries, task)
    ways["All"] = lambda: np.True_
    return ways


def confusions(entry: Entry, task: Task) -> dict[str, tuple[int, int]]:
    """Name the cells of an entry's confusion matrix; of many classes, the fullest ones."""
    counts, answers = np.array(entry.on(task).confusion), [*task.labels, "invalid"]
    counts = counts if entry.on(task).invalid else counts[:, :-1]
    fullest = np.sort(np.argsort(-counts.ravel(), kind="stable")[:MOST_CONFUSIONS])
    return {
        f"{answers[gold]} → {answers[given]}": (
            gold,
            given if given < len(task.labels) else INVALID,
        )
        for gold, given in (divmod(int(cell), counts.shape[1]) for cell in fullest)
    }


def broken_pairs(entry: Entry, task: Task) -> list[NDArray[np.intp]]:
    """List the minimal pairs that do not get one answer; of a group, from half its seeds."""
    gold = labels_of(task, entry.split)
    seeds = (spread_out(p, p.values, len(gold.labels), np.nan) for p in entry.predictions(task))
    pairs = pd.DataFrame(dict(enumerate(seeds))).groupby(gold.clusters)
    broken = (pairs.nunique() > 1).mean(axis=1) >= 0.5
    return [np.asarray(pairs.indices[pair]) for pair in broken.index[broken]]


def matching(task: Task, split: str, wanted: Filter, entry: Entry | None = None) -> Mask:
    """Mark the rows that pass a filter. A cell of the confusion matrix needs the `entry`."""
    gold = labels_of(task, split)
    mask = np.ones(len(gold.labels), bool)
    for name in wanted.categories:
        mask &= gold.mask(name)
    if wanted.slice != Slice() or wanted.text:
        described = features(task, split)
        mask &= described.mask(wanted.slice)
        if wanted.text:
            mask &= described.containing(wanted.text)
    if wanted.confusion and entry:
        label, answer = wanted.confusion
        mask &= (gold.labels == label) & (classes_given(entry, task) == answer)
    return mask


def table(
    task: Task,
    split: str,
    rows: NDArray[np.intp],
    entries: Sequence[Entry] = (),
    *,
    probabilities: bool = False,
) -> pd.DataFrame:
    """Tabulate rows as text: inputs, gold, tags, each run's prediction and its raw answer."""
    shown = datasets.load(task, split).iloc[rows][list(task.inputs)]
    shown["gold"] = written(task, labels_of(task, split).labels[rows])
    if task.tag_sets:
        shown["tags"] = tags_of(task, split, rows)
    for seed in (seed for entry in entries for seed in entry.seeds_on(task)):
        (answers,) = seed.predictions(task)
        if answers.rows is None:
            predicted = written(task, answers.values[rows])
        else:
            words = np.array(written(task, answers.values), dtype=object)
            predicted = spread_out(answers, words, task.split(split).rows, "")[rows].tolist()
        shown[f"prediction: {seed.name}"] = predicted
        if probabilities:
            columns = probability_columns(task, seed.name, answers, task.split(split).rows)
            shown[columns.columns] = columns.iloc[rows]
        if answers.raw is not None:
            raw = spread_out(answers, answers.raw, task.split(split).rows, "")[rows]
            shown[raw_column(seed.name)] = [text or "" for text in raw]
    return shown.rename_axis("index")


def tags_of(task: Task, split: str, rows: NDArray[np.intp]) -> list[str]:
    """List each row's categories, without the groups that they are parts of."""
    subsets = labels_of(task, split).take(rows).categories
    groups = {
        (subset.tag_set, subset.heading) for subset in subsets.values() if subset.level == "fine"
    }
    names: list[list[str]] = [[] for _ in rows]
    for name, subset in subsets.items():
        if subset.level != "coarse" or (subset.tag_set, subset.heading) not in groups:
            for place in subset.rows:
                names[place].append(name)
    return ["; ".join(row_names) for row_names in names]


def written(task: Task, values: NDArray[Any]) -> list[str]:
    """Write labels or answers as text."""
    if task.kind == "classification":
        return list(np.array([*task.labels, "invalid"], dtype=object)[values])
    if task.kind == "regression":
        return ["invalid" if np.isnan(value) else f"{value:.2f}" for value in values]
    return [
        value if isinstance(value, str) else " / ".join(dict.fromkeys(value)) for value in values
    ]


@lru_cache(maxsize=256)
def _wrong(run: Run, task: Task, gold: Gold) -> Floats:
    answers = run.predictions[task.key]
    labels = gold.labels if answers.rows is None else gold.labels[answers.rows]
    wrong = ~is_right(task, labels, answers.values)
    return spread_out(answers, wrong, len(gold.labels), np.nan).astype(np.float16)
