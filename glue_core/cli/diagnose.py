"""`glueboard diagnose`: a model by category of the diagnostic set."""

from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, show
from glue_core.intake import Hints
from glue_core.questions import diagnose as question
from glue_core.questions.lookup import Query
from glue_core.scoring import DRAWS, SEED


def diagnose(
    a: options.Subject,
    failures: Annotated[
        str | None,
        typer.Option(
            help=(
                "List the examples that the model gets wrong in this category. Use All for every "
                "category."
            )
        ),
    ] = None,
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
    """Score a model on each linguistic phenomenon. `--task probe` uses the probe suite."""
    hints = Hints(task, split, options.labels(labels), column, keep_invalid)
    with show.progress() as progress:
        query = Query(load_benchmark(benchmark), hints, resamples, seed, progress)
        found = question.diagnose(a, query, failures)
    show.result(found, as_json=as_json)
