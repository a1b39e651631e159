"""Read results as a submission, and download the labels that it needs."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from glue_core import corpus, intake
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.benchmark.registry import SHIPPED
from glue_core.corpus import Progress
from glue_core.errors import CorpusMissingError, InputError
from glue_core.intake import Hints, InMemory, Submission, Upload
from glue_core.notices import Notice, fix, notice
from glue_core.scoring import Scorecard
from glue_core.text import listed

_NO_HINTS = Hints()


# A file, folder or zip, or several; a mapping from tasks to answers; or one task's answers.
Results = Any


def read_results(
    results: Results, benchmark: Benchmark, hints: Hints, progress: Progress | None = None
) -> Submission:
    """What a user gave a command or a function, as a submission that can be scored."""
    sources: list[Upload | InMemory] = []
    per_file: dict[str, Hints] = {}
    paths = results if isinstance(results, list | tuple) and results else [results]
    path_like = os.PathLike if hints.task and paths is results else str | os.PathLike
    if all(isinstance(path, path_like) for path in paths):  # beside a task, words are answers
        sources += intake.gather([Path(path) for path in paths])
    elif isinstance(results, Mapping):
        for name, answers in results.items():
            key = benchmark.task(str(name)).key
            if isinstance(answers, str | os.PathLike):
                found = intake.gather([Path(answers)])
                sources += (files := [replace(f, name=f"{name}/{f.name}") for f in found])
                per_file |= {file.name: Hints(task=key) for file in files if len(files) == 1}
            else:
                sources.append(InMemory(str(name), answers))
    elif hints.task:
        sources.append(InMemory(hints.task, results))
    else:
        raise InputError(
            "Give a path, or a mapping from each task to its predictions, as in {'sst2': labels}.",
            fix("For one task's predictions,", task=None),
        )
    submission = read(sources, benchmark, hints, per_file, progress=progress)
    submission.check()
    check_scored(submission, benchmark)
    return submission


def read(
    uploads: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints = _NO_HINTS,
    per_file: Mapping[str, Hints] = MappingProxyType({}),
    *,
    download: bool = True,
    progress: Progress | None = None,
) -> Submission:
    """Bad content raises nothing: it is listed in `problems`. `per_file` is by `Reading.file`."""
    fetch = partial(corpus.ensure_labels, progress=progress) if download else None
    submission = intake.read(uploads, benchmark, hints, per_file, fetch)
    if submission.problems and (other := _meant_for(submission, benchmark)):
        advice = notice(
            f"The file names look like {other.name} tasks.",
            fix("To use that benchmark,", benchmark=other.key),
        )
        return replace(submission, problems=(*submission.problems, advice))
    return submission


def read_splits(
    uploads: Sequence[Upload | InMemory],
    benchmark: Benchmark,
    hints: Hints = _NO_HINTS,
    *,
    assume: str = "dev",
    download: bool = True,
    progress: Progress | None = None,
) -> list[Submission]:
    """As `read`, with a submission for each split that the files hold."""
    fetch = partial(corpus.ensure_labels, progress=progress) if download else None
    return intake.read_splits(uploads, benchmark, hints, fetch, assume=assume)


def check_scored(submission: Submission, benchmark: Benchmark) -> None:
    """Raise if nothing can be scored because public labels could not be had."""
    tasks = [benchmark.tasks[key] for key in submission.predictions]
    scorable = any(corpus.labels_stamp(task, submission.split) for task in tasks)
    if submission.unavailable and not scorable and not submission.reported:
        names = listed(benchmark.tasks[key].name for key in submission.unavailable)
        reason = next(iter(submission.unavailable.values()))
        raise CorpusMissingError(
            f"Nothing can be scored: the {submission.split} labels of {names} are not on this "
            f"machine. {reason.message}",
            *reason.fixes,
        )


def _meant_for(submission: Submission, benchmark: Benchmark) -> Benchmark | None:
    """Another built-in benchmark, if a file has the name of a task that only that one has."""
    files = (*submission.skipped, *(reading.file for reading in submission.readings))
    names = {file.rpartition("/")[2] for file in files}
    for other in map(load_benchmark, SHIPPED):
        if any(t.file in names and t.key not in benchmark.tasks for t in other.tasks.values()):
            return other
    return None


def annotated(card: Scorecard, submission: Submission, more: Sequence[Notice] = ()) -> Scorecard:
    """With what the intake noticed, and why labels could not be had."""
    reasons = {
        key: f"The labels could not be downloaded. {corpus.as_text(reason)}"
        for key, reason in submission.unavailable.items()
        if key in card.unscored
    }
    return card.model_copy(
        update={
            "warnings": (*submission.notices, *card.warnings, *more),
            "unscored": {**card.unscored, **reasons},
        }
    )
