"""`glueboard export`: write runs as a zip that `glueboard add` restores on another machine."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from glue_core import store
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, output, show
from glue_core.export import recognising
from glue_core.store import archive
from glue_core.store.selecting import own_runs
from glue_core.text import QUOTED, counted, some_names


def export(
    names: options.Runs,
    path: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The zip file.")],
    force: output.Force = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write runs with all their details as a zip, to add them on another machine."""
    output.check_suffix(path, {"a zip": (".zip",)})
    chosen = load_benchmark(benchmark)
    runs = [store.find_run(chosen, name) for name in own_runs(chosen, names, built_in=True)]
    exported = [run.name for run in runs]
    would_lose = partial(_runs_left_out, benchmark=chosen, exported=exported)
    writer = output.Writer("export", force, recognising.is_export, would_lose)
    writer.check(path)
    writer.write({path: archive.write(chosen, runs)})
    show.note(f"Wrote {counted(len(runs), 'run')} to {path}. `glueboard add` restores them.")
    if as_json:
        show.document({"runs": exported, "file": str(path)})


def _runs_left_out(path: Path, benchmark: Benchmark, exported: Sequence[str]) -> str:
    """Name the runs of an earlier export that the new one lacks, since it may be a back-up."""
    earlier = archive.read(path)
    assert earlier is not None
    if earlier.benchmark.key != benchmark.key:
        return f"it holds runs of {earlier.benchmark.name}"
    names = [record.run.name for record in earlier.records.values()]
    lost = [name for name in names if name not in exported]
    return f"it holds {some_names(lost, QUOTED)}, which this export leaves out" if lost else ""
