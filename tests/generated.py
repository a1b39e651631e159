"""Made-up corpora and predictions, for tests and benchmarks that must not need the real ones."""

from contextvars import copy_context

import numpy as np
import pandas as pd

from glue_core import datasets, files, store
from glue_core.benchmark import load_benchmark
from glue_core.datasets import Gold, cache
from glue_core.predictions import Predictions
from glue_core.scoring.resample import remembering_draws

WORDS = np.array([f"w{a}{b}" for a in "abcdefghijklmno" for b in "abcdefghij"] + ["not", "7"])

with remembering_draws():
    _ONE_SWEEP = copy_context()  # all made-up runs are scored on draws that are made only once


def labels_for(task, n, random):
    if task.kind == "regression":
        return random.integers(0, 26, n) / 5
    return random.integers(0, len(task.labels), n).astype(np.int16)


def gold_of(labels, clusters=None):
    return Gold(np.asarray(labels), "generated", clusters, {})


def frame_for(task, split, seed=0):
    random, n = np.random.default_rng(seed), task.split(split).rows
    texts = {
        column: [" ".join(row[: 4 + i % 7]) for i, row in enumerate(random.choice(WORDS, (n, 10)))]
        for column in task.inputs
    }
    return pd.DataFrame({**texts, "label": labels_for(task, n, random)})


def install(benchmark, keys, split="dev"):
    """Put a made-up corpus of the declared size in the home folder."""
    for key in keys:
        cache.save(benchmark.tasks[key], split, frame_for(benchmark.tasks[key], split))


def hide_labels(glue, labels):
    """Install these as RTE's hidden test labels."""
    frame = frame_for(glue.tasks["rte"], "test").assign(label=labels)
    datasets.import_corpus(glue, {"RTE/test.tsv": frame.to_csv(sep="\t").encode()}, hidden=True)


def answers(task, labels, skill, random):
    """Right with probability `skill`; for numbers, the noise shrinks as it grows."""
    if task.kind == "regression":
        return np.clip(labels + random.normal(0, 4 * (1 - skill), len(labels)), 0, 5)
    other = (labels + random.integers(1, len(task.labels), len(labels))) % len(task.labels)
    return np.where(random.random(len(labels)) < skill, labels, other).astype(np.int16)


def predictions(benchmark, keys, skill=0.8, seed=0, split="dev"):
    random = np.random.default_rng([seed, 1])
    tasks = (benchmark.tasks[key] for key in keys)
    return {
        t.key: Predictions(answers(t, datasets.scoring_gold(t, split).labels, skill, random))
        for t in tasks
    }


def save(info, answers, **options):
    """Save one run, and return it."""
    with store.changing(load_benchmark(info.benchmark)) as change:
        change.save(info, answers, **options)
    return change.saved[0]


def extend(info, answers, **options):
    with store.changing(load_benchmark(info.benchmark)) as change:
        change.extend(info, answers, **options)
    return change.saved[0]


def update(benchmark, /, *names, **changes):
    with store.changing(benchmark) as change:
        change.update(names, **changes)
    return change.saved


def remove(benchmark, name):
    with store.changing(benchmark) as change:
        change.remove(name)


def damage(run, pattern):
    """Put a broken file in the place of one of a run's."""
    files.write_atomically(next(run.folder.glob(pattern)), b"{")


def write_files(contents):
    for path, content in contents.items():
        files.write_atomically(path, content)


def add_run(benchmark, name, keys, skill=0.8, seed=0, split="dev", **about):
    info = store.describe(name=name, benchmark=benchmark.key, split=split, **about)
    return _ONE_SWEEP.copy().run(save, info, predictions(benchmark, keys, skill, seed, split))


def add_partial(benchmark, name, rows, skill=0.8, seed=0, **about):
    """A dev run that answers, of each task in `rows`, those rows; or all of them for None."""
    whole = predictions(benchmark, rows, skill, seed)
    some = {k: p if rows[k] is None else p.on_rows(np.array(rows[k])) for k, p in whole.items()}
    return save(store.describe(name=name, benchmark=benchmark.key, split="dev", **about), some)


def entry(benchmark, name, board="dev"):
    return store.with_seeds(store.entries(benchmark, board, everything=True))[name]


def tsv(task, values):
    spelled = values if task.kind == "regression" else [task.labels[value] for value in values]
    return "index\tprediction\n" + "".join(f"{i}\t{value}\n" for i, value in enumerate(spelled))


CHALLENGE = """
extends = "glue"
[tasks.swaps]
inputs = ["premise", "hypothesis"]
labels = ["entailment", "non-entailment"]
tags = "trick"
test = "swaps.csv"
"""


def challenge_set(folder, toml=CHALLENGE, rows=60):
    """Write a small challenge set, and get its TOML file."""
    lines = (
        f"Cat {n} saw a dog,A dog saw cat {n},{'non-' * (n % 2)}entailment,"
        + ("order" if n % 4 < 2 else "overlap")
        for n in range(rows)
    )
    (folder / "swaps.csv").write_text("\n".join(["premise,hypothesis,label,trick", *lines]))
    (folder / "swaps.toml").write_text(toml)
    return folder / "swaps.toml"
