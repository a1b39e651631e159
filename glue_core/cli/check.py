"""`glueboard check`: are these scores usual?"""

from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, reading, show
from glue_core.ingest import ReadOptions
from glue_core.results.check import check as question
from glue_core.results.check import typed
from glue_core.results.lookup import Query


@reading.with_flags()
def check(
    scores: Annotated[
        list[str],
        typer.Argument(
            metavar="TASK=SCORE... | RUN",
            help="Dev scores, as in cola=53 mrpc_f1=89.2; or a run, a published model or a path.",
        ),
    ],
    read_options: ReadOptions,
    backbone: Annotated[
        str | None,
        typer.Option(help="The pretrained model, such as bert-base-uncased. A run may have one."),
    ] = None,
    against: Annotated[
        str | None,
        typer.Option(
            metavar="MODEL",
            help="List what could explain the gap to this model, or to scores such as cola=64.",
        ),
    ] = None,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Say whether dev scores are usual for their backbone, low, too high or collapsed."""
    with show.progress() as progress:
        query = Query(load_benchmark(benchmark), read_options, progress=progress)
        other = None if against is None else typed.from_words([against], query.benchmark)
        result = question.check(typed.from_words(scores, query.benchmark), query, backbone, other)
    show.result(result, as_json=as_json)
