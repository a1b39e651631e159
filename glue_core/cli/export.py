"""`glueboard export`: write runs as a zip that `glueboard add` restores on another machine."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from glue_core import store
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, output, own_files, show
from glue_core.store import Run, archive
from glue_core.store.effects import all_tasks, task_names
from glue_core.store.selecting import own_runs
from glue_core.text import counted, some_names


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
    would_lose = partial(_left_out, benchmark=chosen, exported=runs)
    writer = output.Writer("export", force, own_files.is_export, would_lose)
    writer.check(path)
    writer.write({path: archive.write(chosen, runs)})
    show.note(f"Wrote {counted(len(runs), 'run')} to {path}. `glueboard add` restores them.")
    if as_json:
        show.document({"runs": [run.name for run in runs], "file": str(path)})


def _left_out(path: Path, benchmark: Benchmark, exported: Sequence[Run]) -> str:
    """Name the runs and tasks of an earlier export that the new one lacks: it may be a back-up."""
    earlier = archive.read(path.name, path)
    if earlier.benchmark.key != benchmark.key:
        return f"it holds runs of {earlier.benchmark.name}"
    now, lost = {run.name: all_tasks(run) for run in exported}, []
    for record in earlier.records.values():
        info = record.run
        if info.name not in now:
            lost.append(f"'{info.name}'")
        elif tasks := {*record.tasks, *info.self_reported}.difference(now[info.name]):
            lost += [f"{task} of '{info.name}'" for task in task_names(benchmark, tasks)]
    return f"it holds {some_names(lost)}, which this export leaves out" if lost else ""
