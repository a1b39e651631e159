"""The flags that several commands share."""

import shlex
from typing import Annotated, Literal

import typer

from glue_core.notices import Options
from glue_core.text import items as items

Benchmark = Annotated[
    str, typer.Option("--benchmark", help="glue, superglue, or one that you added.")
]
Subject = Annotated[str, typer.Argument(help="A run, a group, a published entry, or a path.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON document.")]
Task = Annotated[
    str | None, typer.Option("--task", help="The file's task, or the one task to use of a run.")
]
Tasks = Annotated[str | None, typer.Option("--tasks", help="Task keys, separated by commas.")]
Split = Annotated[
    Literal["dev", "test"] | None, typer.Option("--split", help="The split of the predictions.")
]
Labels = Annotated[
    list[str] | None,
    typer.Option(
        "--labels",
        help="What 0, 1, ... mean: label names, with commas. Repeat it for other tasks' labels; "
        "TASK=a,b is for one task.",
    ),
]
Column = Annotated[str | None, typer.Option("--column", help="The column of predictions.")]
KeepInvalid = Annotated[
    bool, typer.Option("--keep-invalid", help="Score answers that are no label as wrong.")
]
Resamples = Annotated[
    int, typer.Option("--resamples", min=100, max=100_000, help="Bootstrap draws.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="Seed of the random draws.")]
Name = Annotated[str | None, typer.Option("--name", help="The run's name on the board.")]
Group = Annotated[
    str | None, typer.Option("--group", help="Runs in one group are seeds of one method.")
]
Into = Annotated[str | None, typer.Option("--into", help="Add the tasks to this run.")]
Replace = Annotated[
    bool, typer.Option("--replace", help="Overwrite the run, or the tasks, already there.")
]
Preset = Annotated[
    str | None, typer.Option("--preset", help="official, paper, small, or a type of task.")
]
Format = Annotated[
    Literal["table", "json", "csv", "markdown", "latex"],
    typer.Option("--format", help="How to print it."),
]


def labels(flags: list[str] | None) -> tuple[str, ...]:
    return items(",".join(flags or ()))


def as_flags(options: Options) -> str:
    words = []
    for key, value in options.items():
        words += [f"--{key.replace('_', '-')}", *([value] if isinstance(value, str) else [])]
    return f"{'leave out' if False in options.values() else 'pass'} {shlex.join(words)}"
