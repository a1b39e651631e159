"""`glueboard score`: score predictions, and store nothing."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import typer

from glue_core import submissions
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, show
from glue_core.intake import Hints, Submission
from glue_core.questions import score as question
from glue_core.scoring import DRAWS, SEED
from glue_core.text import counted, first_few

Paths = Annotated[list[Path], typer.Argument(help="Files of predictions, a folder or a zip.")]


def score(
    paths: Paths,
    task: options.Task = None,
    split: options.Split = None,
    labels: options.Labels = None,
    column: options.Column = None,
    keep_invalid: options.KeepInvalid = False,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Score a file, a folder or a zip of predictions. Nothing is saved."""
    chosen = load_benchmark(benchmark)
    submission = read(
        paths, chosen, Hints(task, split, options.labels(labels), column, keep_invalid)
    )
    with show.progress() as progress:
        card = question.score(submission, chosen, resamples=resamples, seed=seed, progress=progress)
    show.result(card, as_json=as_json, **question.files_json(submission))


def read(paths: Sequence[Path], benchmark: Benchmark, hints: Hints) -> Submission:
    """A submission that can be scored, after saying how each file was read."""
    with show.progress() as progress:
        submission = submissions.read_results(list(paths), benchmark, hints, progress)
    tell(submission, benchmark)
    return submission


def tell(submission: Submission, benchmark: Benchmark) -> None:
    for reading in submission.readings:
        what = ""
        if reading.task:
            task = benchmark.tasks[reading.task]
            split = "" if task.diagnostic else f" {reading.split}"
            what = f" as {task.name}{split}, {counted(reading.rows, 'row')}"
        show.note(f"Read {reading.file}{what}: {reading.how}.")
    if skipped := list(submission.skipped):
        show.note(f"Skipped: {first_few(skipped)}")
