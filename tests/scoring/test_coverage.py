"""How often intervals in small categories hold the true value, in samples of real predictions.

A task's examples stand for all that there could be, so a built-in run's score on them is the true
one. Each trial is a category of a few families, picked from them with replacement.

`python -m tests.scoring.test_coverage` prints a larger simulation. It needs the imported corpus.
"""

from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np
import pandas as pd

from glue_core import datasets, store
from glue_core.analysis.diagnostics import category_scores
from glue_core.benchmark import load_benchmark
from glue_core.datasets import Gold
from glue_core.datasets.tags import Subset
from glue_core.predictions import Predictions
from glue_core.scoring.build import score_task
from glue_core.scoring.resample import measure, remembering_draws

SIZES = (5, 8, 15, 30, 60)  # in families
SEEDS = ("cbow-seed0", "cbow-seed1", "cbow-seed2")


@dataclass(frozen=True)
class Case:
    name: str
    task: str
    models: tuple[str, ...]  # the first is compared with the second, and with the mean of the rest
    group: tuple[str, ...] = SEEDS
    metrics: tuple[str, ...] = ()  # if not the task's own
    rare: int | None = None  # a label that is thinned out to a tenth of the examples
    category: str = ""  # a real category, if the samples are not from the whole task


BERT, ROBERTA = "bert-base-uncased", "roberta-large-mnli"
CASES = (
    Case("AX, R3", "ax", (ROBERTA, "bart-large-mnli", "t5-base")),
    Case("CoLA, Matthews", "cola", ("t5-base", BERT, "tfidf")),
    Case("CoLA, Matthews, a rare label", "cola", (BERT, "tfidf", "t5-base"), rare=0),
    Case("MRPC, F1 and accuracy", "mrpc", ("t5-base", BERT, "t5-small")),
    Case("QQP, F1, a rare label", "qqp", ("t5-base", "t5-small", "tfidf"), metrics=("f1",), rare=1),
    Case("MNLI-m, accuracy", "mnli_matched", (ROBERTA, "t5-base", "t5-small")),
    Case("MED, accuracy", "med", (ROBERTA, "t5-base", "t5-small"), group=()),
    Case("STS-B, Pearson and Spearman", "stsb", ("stsb-roberta-base", BERT, "t5-base")),
)
MORE_CASES = (
    Case("CoLA, Matthews, one answer", "cola", ("majority", "t5-small", "tfidf")),
    Case("CoLA's passives", "cola", ("t5-base", BERT, "tfidf"), category="Passive"),
    Case("AX's logic", "ax", ("t5-base", "tfidf", ROBERTA), category="Logic"),
    Case("MNLI-m, macro F1", "mnli_matched", (ROBERTA, "t5-base", "tfidf"), metrics=("macro_f1",)),
)


def population(case, gold):
    """The rows that samples come from."""
    if case.category:
        return gold.categories[case.category].rows
    if case.rare is None:
        return np.arange(len(gold.labels))
    common = np.flatnonzero(gold.labels != case.rare)
    return np.union1d(common, np.flatnonzero(gold.labels == case.rare)[: len(common) // 9])


def sampled(gold, rows, families, trials, random):
    """The rows of all trials, and their labels with a category for each trial."""
    keys = rows if gold.clusters is None else gold.clusters[rows]
    members = list(pd.Series(rows).groupby(keys).indices.values())
    picked = [rows[members[n]] for n in random.integers(len(members), size=families * trials)]
    family = np.repeat(np.arange(len(picked)), [len(one) for one in picked])
    categories = {
        str(trial): Subset("", "Trials", "fine", np.flatnonzero(family // families == trial))
        for trial in range(trials)
    }
    rows = np.concatenate(picked)
    clusters = None if gold.clusters is None else family
    return rows, Gold(gold.labels[rows], clusters=clusters, categories=categories)


def rescored(run, task, gold, rows, draws, seed):
    answers = Predictions(run.predictions[task.key].values[rows])
    scored, _, drawn = score_task(task, gold, answers, draws, seed)
    card = run.card.model_copy(update={"tasks": {task.key: scored}})
    return replace(run, card=card, unsaved_draws=drawn)


def simulate(case, families, trials, draws, seed):
    """List the heatmap's intervals in each trial, beside the true values."""
    glue = load_benchmark("glue")
    task = glue.tasks[case.task]
    gold = datasets.gold(task, "dev")
    task = task.model_copy(update={"metrics": case.metrics or task.metrics, "paired": False})
    runs = {name: store.find_run(glue, name) for name in (*case.models, *case.group)}
    every = population(case, gold)
    truth = {
        name: fmean(
            measure(task, gold.take(every), run.predictions[task.key].values[every]).values()
        )
        for name, run in runs.items()
    }
    rows, sample = sampled(gold, every, families, trials, np.random.default_rng([families, seed]))
    with remembering_draws():
        runs = {name: rescored(run, task, sample, rows, draws, seed) for name, run in runs.items()}
    first, *others = (store.entry_of(name, [runs[name]]) for name in case.models)

    def cells(kind, true, entry, beside=(), reference=None):
        view = "gap" if beside or reference else "score"
        grid = category_scores.grid((entry, *beside), task, view, reference)
        own = grid[(grid["model"] == entry.name) & (grid["category"] != category_scores.OVERALL)]
        return own.dropna(subset="value").assign(kind=kind, true=true, families=families)

    own = truth[first.name]
    found = [
        cells("score", own, first),
        cells("gap", own - truth[others[0].name], first, reference=others[0]),
        cells("gap to others", own - fmean(truth[one.name] for one in others), first, others),
    ]
    if case.group:
        group = store.entry_of("group", [runs[name] for name in case.group])
        mean = fmean(truth[name] for name in case.group)
        found += [cells("group", mean, group), cells("group's gap", mean - own, group, (), first)]
    return pd.concat(found).eval("covered = 100 * (low - 1e-6 <= true <= high + 1e-6)")


def test_intervals_cover_92_percent_in_small_categories(real):
    """A hundred trials measure coverage only to about two points, so they are pooled two ways."""
    trials = pd.concat(
        simulate(case, families, 100, 400, 0).assign(case=case.name)
        for case in CASES
        for families in SIZES
    )
    assert (trials["high"] - trials["low"] > 0.1).all()
    for by in ("case", "families"):
        coverage = trials.groupby([by, "kind"])["covered"].mean()
        assert coverage.min() >= 92, coverage
    # Intervals that were simply very wide would cover nearly always.
    assert trials.query("families == 60")["covered"].mean() < 97


if __name__ == "__main__":
    for one in (*CASES, *MORE_CASES):
        table = pd.concat(simulate(one, n, 100, 2000, seed) for n in SIZES for seed in range(10))
        shares = table.pivot_table("covered", "kind", "families", sort=False).round(1)
        narrowest = (table["high"] - table["low"]).min(skipna=False)
        print(f"{one.name}: the narrowest is {narrowest:.1f}\n{shares}\n", flush=True)
