"""`glueboard diagnose`: a model by category."""

from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, output, reading, show
from glue_core.ingest import ReadOptions
from glue_core.results.diagnostics import diagnose as question
from glue_core.results.lookup import Query
from glue_core.scoring import DRAWS, SEED


@reading.with_flags()
def diagnose(
    a: options.Subject,
    read_options: ReadOptions,
    failures: Annotated[
        str | None,
        typer.Option(
            help=(
                "List the examples that the model gets wrong in this category. Use All for every "
                "category."
            )
        ),
    ] = None,
    tags: Annotated[
        str | None,
        typer.Option(
            help=(
                "A set of categories: agreement on mnli_matched, marks for the tags on your cards, "
                "or one that you added with `tags add`."
            )
        ),
    ] = None,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    file: output.Output = None,
    force: output.Force = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Score a model by category: on AX, or with `--task` on cola, mnli_matched, med and more."""
    writer = output.result_writer("diagnose", file, force)
    with show.progress() as progress:
        query = Query(load_benchmark(benchmark), read_options, resamples, seed, progress)
        result = question.diagnose(a, query, failures, tags)
    if file:
        output.write(result, file, writer)
    if as_json or not file:
        show.result(result, as_json=as_json)
    else:
        show.warn(result.remarks())
