"""`glueboard remove`: move runs to the trash, or erase them."""

from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, show
from glue_core.results.submitting import removing, runs

Forever = Annotated[
    bool,
    typer.Option("--forever", help="Erase them at once, and their versions in the trash too."),
]


def remove(
    name: options.Runs,
    forever: Forever = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Move runs, or all the runs of a group, to the trash."""
    take_out = removing.erase if forever else removing.remove
    change = take_out(load_benchmark(benchmark), name)
    show.changes(change.describe())
    if as_json:
        document = {"runs": change.affected}
        show.document(document | runs.changes_json(change.describe()))
