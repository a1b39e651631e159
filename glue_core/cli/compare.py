"""`glueboard compare`: is the gap between two models real?"""

from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, reading, show
from glue_core.intake import Hints
from glue_core.questions import compare as question
from glue_core.questions.lookup import Query
from glue_core.scoring import DRAWS, SEED


@reading.with_flags()
def compare(
    a: options.Subject,
    b: Annotated[str, typer.Argument(help="The second model. Differences are B minus A.")],
    hints: Hints,
    tasks: options.Tasks = None,
    preset: options.Preset = None,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    output: options.Format = "table",
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Compare two models, and test whether the difference is significant."""
    with show.progress() as progress:
        query = Query(load_benchmark(benchmark), hints, resamples, seed, progress)
        found = question.compare(a, b, query, tasks, preset)
    show.formatted(found, "json" if as_json else output)
