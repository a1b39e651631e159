"""`glueboard compare`: is the gap between two models real?"""

from dataclasses import replace
from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, output, reading, show
from glue_core.ingest import ReadOptions
from glue_core.render.spreadsheet import frame_as_file
from glue_core.results.comparison import compare as question
from glue_core.results.lookup import Query
from glue_core.scoring import DRAWS, SEED


@reading.with_flags()
def compare(
    a: options.Subject,
    b: Annotated[str, typer.Argument(help="The second model. Differences are B minus A.")],
    read_options: ReadOptions,
    tasks: options.Tasks = None,
    preset: options.Preset = None,
    margin: Annotated[
        float | None,
        typer.Option(
            metavar="POINTS",
            help=(
                "Exit with 0 if B is shown to be no worse than A by more than this, else with 1. "
                "With -o FILE.csv, list the examples that flipped."
            ),
        ),
    ] = None,
    categories: Annotated[
        str | None,
        typer.Option(
            metavar="SET",
            help="Show or draw the gaps in a set of categories, such as ax, cola or your own.",
        ),
    ] = None,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    form: options.Format = "table",
    path: output.Output = None,
    force: output.Force = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Compare two models, and test whether the difference is significant."""
    writer = output.result_writer("compare", path, force)
    with show.progress() as progress:
        query = Query(load_benchmark(benchmark), read_options, resamples, seed, progress)
        result = question.compare(a, b, query, tasks, preset, margin, categories)
    if path and result.gate and not categories and path.suffix.lower() == ".csv":
        output.save(frame_as_file(result.flipped()), path, writer)
        result = replace(result, flips_saved=True)
    elif path:
        output.write(result, path, writer)
    if result.gate or as_json or not path:
        show.formatted(result, "json" if as_json else form)
    else:
        show.warn(result.remarks())
    if result.gate and result.gate.outcome != "pass":
        raise typer.Exit(1)
