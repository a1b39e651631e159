"""`glueboard tags`: lay your own categories over a task."""

from collections import Counter
from pathlib import Path
from shlex import quote
from typing import Annotated, Any

import typer

from glue_core import datasets, ingest, store
from glue_core.benchmark import Task, load_benchmark
from glue_core.cli import options, show
from glue_core.custom import tagging
from glue_core.datasets.marked_task import set_key
from glue_core.datasets.tags import prefix
from glue_core.store import marking, marks
from glue_core.store.marks import TaskMarks
from glue_core.text import counted

app = typer.Typer(no_args_is_help=True, help="Sort a task's examples into your own categories.")

TaskName = Annotated[str, typer.Option("--task", help="The task that the categories are for.")]


@app.command()
def add(
    file: Annotated[
        Path,
        typer.Argument(
            dir_okay=False,
            help="A table with an index or the texts, and columns of tags or of 0 and 1.",
        ),
    ],
    task: TaskName,
    name: Annotated[
        str | None, typer.Option(help="A name for these categories. Default: the file's.")
    ] = None,
    columns: Annotated[
        str | None,
        typer.Option(help="The columns of categories, separated by commas. Default: all of them."),
    ] = None,
    split: options.Split = None,
    replace: Annotated[
        bool, typer.Option("--replace", help="Overwrite the task's categories of the same name.")
    ] = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Add categories from a table. Every saved run is then scored on them."""
    chosen = load_benchmark(benchmark).one_task(task)
    with show.progress() as progress:
        name, notes = tagging.add_tags(
            ingest.gather([file])[0],
            chosen,
            file.stem if name is None else name,
            split or ("dev" if chosen.has("dev") else "test"),
            columns=options.items(columns),
            replace=replace,
            progress=progress,
        )
        progress(0, 1, "Scoring the saved runs by category")
        store.catalogue(extended := load_benchmark(benchmark))
    for note in notes:
        show.note(f"Note: {note}")
    summary = _summary(extended.tasks[chosen.key], name)
    if as_json:
        show.document({**summary, "notes": notes})
        return
    show.table(("Category", "Examples"), ((c, f"{n:,}") for c, n in summary["categories"].items()))
    show.say(
        f"Added '{name}' to {chosen.name}. Use it with "
        f"`glueboard diagnose RUN --tags {quote(name)}`."
    )


@app.command(name="list")
def list_tags(benchmark: options.Benchmark = "glue", as_json: options.Json = False) -> None:
    """List the categories that you have added, and count the marks on your cards."""
    chosen = load_benchmark(benchmark)
    found = [_summary(task, name) for task, name in tagging.own_tags(chosen)]
    own = marks.read(chosen)
    marked = [_marks_summary(each, split) for each in own.tasks.values() for split in each.by_split]
    show.warn([*(fault.notice for fault in own.faults.values()), *own.remarks])
    if as_json:
        show.document([*found, *marked])
        return
    if not (found or marked):
        show.say("You have added no categories.")
        return
    rows = ((s["name"], s["task"], s["split"], str(len(s["categories"]))) for s in found + marked)
    show.table(("Name", "Task", "Split", "Categories"), rows, left=(0, 1, 2))
    for summary in marked:
        show.say(
            f"You have marked {counted(summary['examples'], 'example')} of "
            f"{chosen.tasks[summary['task']].with_split(summary['split'])}: "
            f"{summary['doubtful']:,} as doubtful, and {summary['notes']:,} with a note."
        )


@app.command()
def remove(
    name: Annotated[
        str,
        typer.Argument(
            help="The name that they were added under, or marks for all your marks on the task."
        ),
    ],
    task: TaskName,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Remove categories that you added. Runs keep their predictions and scores."""
    chosen = load_benchmark(benchmark).one_task(task)
    kept = marking.remove(chosen) if name == set_key(chosen) else tagging.remove_tags(chosen, name)
    if as_json:
        show.document({"removed": name, "task": chosen.key})
    else:
        show.say(f"Removed '{name}' from {chosen.name}.")
    show.changes([kept])


def _summary(task: Task, name: str) -> dict[str, Any]:
    (split,) = task.tag_sets[name].files
    gold, opening = datasets.gold(task, split), prefix(name, task.tag_sets[name])
    sizes = {
        category.removeprefix(opening): len(subset.rows)
        for category, subset in (gold.categories if gold else {}).items()
        if subset.tag_set == name
    }
    return {"name": name, "task": task.key, "split": split, "categories": sizes}


def _marks_summary(own: TaskMarks, split: str) -> dict[str, Any]:
    every = own.by_split[split].values()
    return {
        "name": set_key(own.task),
        "task": own.task.key,
        "split": split,
        "categories": dict(Counter(tag for mark in every for tag in mark.tags)),
        "examples": len(every),
        "doubtful": sum(mark.doubtful for mark in every),
        "notes": sum(bool(mark.note) for mark in every),
    }
