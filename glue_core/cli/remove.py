"""`glueboard remove`: delete a run."""

from typing import Annotated

import typer

from glue_core import store
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, show


def remove(
    name: Annotated[str, typer.Argument(help="The name of the run.")],
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Delete a run."""
    store.remove(load_benchmark(benchmark), name)
    show.note(f"Removed '{name}'.")
    if as_json:
        show.document({"removed": name})
