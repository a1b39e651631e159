"""`glueboard export`: write runs as a zip that `glueboard add` restores on another machine."""

from pathlib import Path
from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.cli import options, output, show
from glue_core.questions import many_runs
from glue_core.text import counted


def export(
    names: options.Runs,
    path: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The zip file.")],
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write runs with all their details as a zip, to add them on another machine."""
    output.check(path, {"a zip": (".zip",)})
    runs = many_runs.export(load_benchmark(benchmark), names, path)
    show.note(f"Wrote {counted(len(runs), 'run')} to {path}. `glueboard add` restores them.")
    if as_json:
        show.document({"runs": runs, "file": str(path)})
