"""`glueboard export`: write runs and marks as a zip that `glueboard add` restores elsewhere."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from glue_core import store
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, output, own_files, show
from glue_core.errors import InputError
from glue_core.store import Run, archive, mark_files
from glue_core.store.archive import MarksByTask
from glue_core.store.effects import all_tasks, task_names
from glue_core.store.selecting import own_runs
from glue_core.text import counted, listed, some_names


def export(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Runs or groups. * stands for any text. Without any, only marks."),
    ] = None,
    *,
    path: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="The zip file.")],
    no_marks: Annotated[
        bool, typer.Option("--no-marks", help="Leave out your tags, notes and doubts on examples.")
    ] = False,
    force: output.Force = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write runs with all their details, and your marks, as a zip to add on another machine."""
    output.check_suffix(path, {"a zip": (".zip",)})
    chosen = load_benchmark(benchmark)
    own = own_runs(chosen, names, built_in=True) if names else []
    runs = [store.find_run(chosen, name) for name in own]
    marks = {} if no_marks else _marks_of(chosen)
    if not (runs or marks):
        raise InputError(
            "There is nothing to export. Name some runs or groups, or '*' for all of them.",
            code="nothing_to_export",
        )
    would_lose = partial(_left_out, benchmark=chosen, exported=runs, marks=marks)
    writer = output.Writer("export", force, own_files.is_export, would_lose)
    writer.check(path)
    writer.write({path: archive.write(chosen, runs, marks)})
    marked = sum(map(len, marks.values()))
    contents = [counted(len(runs), "run")] if runs else []
    if marked:
        contents.append(f"your marks on {counted(marked, 'example')}")
    show.note(f"Wrote {listed(contents)} to {path}. `glueboard add` restores them.")
    if runs and marked:
        show.note("To give the runs to others without your marks, pass --no-marks.")
    if as_json:
        show.document({"runs": [run.name for run in runs], "marks": marked, "file": str(path)})


def _marks_of(benchmark: Benchmark) -> MarksByTask:
    by_task = {key: mark_files.load(task) for key, task in benchmark.tasks.items()}
    return {key: marked for key, marked in by_task.items() if marked}


def _left_out(path: Path, benchmark: Benchmark, exported: Sequence[Run], marks: MarksByTask) -> str:
    """Name what an earlier export has and the new one lacks: it may be a back-up."""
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
    for key, marked in earlier.marks.items():
        task = benchmark.tasks.get(key)
        if task is None or not mark_files.covers(task, marks.get(key, ()), marked):
            lost.append(f"marks on {task.name if task else repr(key)}")
    return f"it holds {some_names(lost)}, which this export leaves out" if lost else ""
