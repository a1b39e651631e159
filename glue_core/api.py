"""The commands as functions, for notebooks and training loops."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace as changed
from pathlib import Path
from typing import Any, Literal, get_args

from glue_core import intake, lookup, store, submissions
from glue_core.analysis.average import average_of
from glue_core.analysis.board import rank
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.errors import InputError, unknown
from glue_core.export.documents import board_document, comparison_document, diagnosis_document
from glue_core.intake import Hints, InMemory, Submission, Upload
from glue_core.scoring import DRAWS, SEED, Scorecard

Subject = str | os.PathLike[str]
Results = Subject | Mapping[str, Any]
Labels = str | Sequence[str] | Mapping[str, Sequence[str]] | None
SplitName = Literal["dev", "test"]


def score(
    results: Results,
    *,
    benchmark: str = "glue",
    task: str | None = None,
    split: SplitName | None = None,
    labels: Labels = None,
    column: str | None = None,
    keep_invalid: bool = False,
    resamples: int = DRAWS,
    seed: int = SEED,
) -> Scorecard:
    """Score predictions, and store nothing.

    `results` is a file, folder or zip, or a mapping from each task to its predictions: a list, a
    NumPy array, a tensor, a Series or the output of `Trainer.predict`, of labels, class numbers,
    probabilities or logits. `labels` says what class numbers mean, as in
    `["contradiction", "neutral", "entailment"]`, or maps tasks to such lists.

    The scorecard's `warnings` say what looks wrong. Bad input raises `InputError`.
    """
    if resamples < 100 or seed < 0:
        raise InputError("resamples must be at least 100, and seed must not be negative.")
    chosen = load_benchmark(benchmark)
    submission = _read(results, chosen, Hints(task, split, _flat(labels), column, keep_invalid))
    return submissions.scorecard(submission, chosen, resamples=resamples, seed=seed)


def add(
    results: Results,
    name: str | None = None,
    *,
    into: str | None = None,
    group: str | None = None,
    description: str = "",
    link: str = "",
    parameters: int | None = None,
    replace: bool = False,
    benchmark: str = "glue",
    task: str | None = None,
    split: SplitName | None = None,
    labels: Labels = None,
    column: str | None = None,
    keep_invalid: bool = False,
) -> Scorecard:
    """Score predictions as `score` does, and keep them: as the run `name`, or `into` a run.

    Runs of one `group` are seeds of one method. Nothing is overwritten without `replace`.
    """
    chosen = load_benchmark(benchmark)
    if (name is None) == (into is None):
        raise InputError("Give either a name for a new run, or into= a run to add the tasks to.")
    details = {"group": group, "description": description, "link": link, "parameters": parameters}
    hints = Hints(task, split, _flat(labels), column, keep_invalid)
    target = submissions.Target(chosen, name or into or "", into is not None, replace, details)
    submissions.check_target(target)
    return submissions.deliver(_read(results, chosen, hints), target).card


def board(
    split: SplitName = "dev",
    *,
    tasks: Sequence[str] = (),
    preset: str = "official",
    benchmark: str = "glue",
) -> list[dict[str, Any]]:
    """A leaderboard's rows, as `glueboard board --json` prints them."""
    chosen = load_benchmark(benchmark)
    entries = store.entries(chosen, _split(split), everything=True)
    return board_document(rank(entries, average_of(chosen, preset, _flat(tasks)), split))


def compare(
    a: Subject,
    b: Subject,
    *,
    tasks: Sequence[str] = (),
    preset: str | None = None,
    split: SplitName | None = None,
    labels: Labels = None,
    benchmark: str = "glue",
) -> dict[str, Any]:
    """B against A, as `glueboard compare --json` prints it. Each is a run, a group or a path."""
    query = lookup.Query(load_benchmark(benchmark), Hints(None, split, _flat(labels)))
    found = lookup.comparison(_subject(a), _subject(b), query, _flat(tasks), preset)
    return comparison_document(found)


def diagnose(
    a: Subject,
    *,
    failures: str | None = None,
    task: str | None = None,
    labels: Labels = None,
    benchmark: str = "glue",
) -> dict[str, Any]:
    """A run, a group or a path by category, as `glueboard diagnose --json` prints it."""
    query = lookup.Query(load_benchmark(benchmark), Hints(task, None, _flat(labels)))
    entry, tagged = lookup.diagnosed(_subject(a), query, examples=failures is not None)
    return diagnosis_document(entry, tagged, failures)


def _subject(what: Subject) -> str | Path:
    return what if isinstance(what, str) else Path(what)


def _split(name: str) -> str:
    if name not in get_args(SplitName):
        raise unknown("split", name, get_args(SplitName))
    return name


def _read(results: Results, benchmark: Benchmark, hints: Hints) -> Submission:
    sources: list[Upload | InMemory] = []
    per_file: dict[str, Hints] = {}
    if isinstance(results, str | os.PathLike):
        sources += intake.gather([Path(results)])
    elif isinstance(results, Mapping):
        for name, answers in results.items():
            key = benchmark.task(str(name)).key
            if isinstance(answers, str | os.PathLike):
                found = intake.gather([Path(answers)])
                sources += (files := [changed(f, name=f"{name}/{f.name}") for f in found])
                per_file |= {file.name: Hints(task=key) for file in files if len(files) == 1}
            else:
                sources.append(InMemory(str(name), answers))
    elif hints.task:
        sources.append(InMemory(hints.task, results))
    else:
        raise InputError(
            "Give a path, or a mapping from each task to its predictions, as in {'sst2': labels}."
        )
    submission = submissions.read(sources, benchmark, hints, per_file)
    submission.check()
    submissions.check_scored(submission, benchmark)
    return submission


def _flat(labels: Labels) -> tuple[str, ...]:
    if isinstance(labels, Mapping):
        labels = ",".join(f"{task}={','.join(_flat(order))}" for task, order in labels.items())
    return tuple(labels.split(",") if isinstance(labels, str) else map(str, labels or ()))
