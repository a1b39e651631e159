"""`glueboard score`: score predictions, and store nothing."""

from pathlib import Path
from typing import Annotated

import typer

from glue_core import submissions
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, reading, show
from glue_core.ingest import ReadOptions
from glue_core.results.submitting import unsaved
from glue_core.results.submitting.score import files_json
from glue_core.scoring import DRAWS, SEED

Paths = Annotated[
    list[Path], typer.Argument(help="Files of predictions, a folder, a zip or a table of scores.")
]


@reading.with_flags(many_runs=True)
def score(
    paths: Paths,
    read_options: ReadOptions,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Score a file, a folder or a zip of predictions. Nothing is saved."""
    with show.progress() as progress:
        plan = submissions.plan(paths, load_benchmark(benchmark), read_options, progress=progress)
    plan.check()
    show.files_read(plan)
    with show.progress() as progress:
        result = unsaved.score_plan(plan, resamples=resamples, seed=seed, progress=progress)
    files = files_json(plan.runs[0].submission) if plan.kind == "run" else {}
    show.result(result, as_json=as_json, **files)
