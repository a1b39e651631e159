"""`glueboard report`: one HTML file about a model."""

from pathlib import Path
from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, output, reading, show
from glue_core.ingest import ReadOptions
from glue_core.results.lookup import Query
from glue_core.scoring import DRAWS, SEED


@reading.with_flags()
def report(
    a: options.Subject,
    file: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The HTML file.")],
    read_options: ReadOptions,
    force: output.Force = False,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write a model's findings and charts as one file that opens offline."""
    writer = output.result_writer("report", file, force, output.PAGE)
    from glue_core.render import report as renderer
    from glue_core.results.model import report as question

    with show.progress() as progress:
        query = Query(load_benchmark(benchmark), read_options, resamples, seed, progress)
        result = question.report(a, query)
        page = renderer.write(result, progress)
    output.save(page.encode(), file, writer)
    if as_json:
        show.document({"name": result.entry.name, "report": str(file)})
