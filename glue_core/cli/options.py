"""The flags that several commands share."""

import re
from typing import Annotated, Any, Literal

import typer

from glue_core.cli import show
from glue_core.text import items as items

Benchmark = Annotated[
    str, typer.Option("--benchmark", help="glue, superglue, or one that you added.")
]
Subject = Annotated[
    str, typer.Argument(help="A run, a group, a published model, or a path to predictions.")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Tasks = Annotated[
    str | None, typer.Option("--tasks", help="Tasks, separated by commas, such as sst2,rte.")
]
Split = Annotated[
    Literal["dev", "test"] | None, typer.Option("--split", help="The split of the predictions.")
]
Resamples = Annotated[
    int, typer.Option("--resamples", min=100, max=100_000, help="Number of bootstrap resamples.")
]
Seed = Annotated[int, typer.Option("--seed", min=0, help="Random seed for the bootstrap.")]
Name = Annotated[str | None, typer.Option("--name", help="The run's name on the leaderboard.")]
Group = Annotated[
    str | None,
    typer.Option("--group", help="A name shared by runs that differ only in their random seed."),
]
Set = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="KEY=VALUE",
        help="Save your own metadata with the run, such as latency_ms=12.5. Can be repeated.",
    ),
]
Setting = Annotated[
    list[str] | None,
    typer.Option(
        "--setting",
        metavar="KEY=VALUE",
        help="A setting that varies within the run's group, such as lr=3e-4. Can be repeated.",
    ),
]
Runs = Annotated[
    list[str],
    typer.Argument(help="Runs or groups. * stands for any text, as in 'lora*'."),
]
LINK = typer.Option("--link", help="The model's page or paper.")
DESCRIPTION = typer.Option("--description", help="A short description of the run.")
Parameters = Annotated[
    str | None, typer.Option("--parameters", help="The model's size, as in 110M or 1.5B.")
]
TrainingSeed = Annotated[
    int | None, typer.Option("--seed", help="The random seed used in training.")
]
Into = Annotated[str | None, typer.Option("--into", help="Add the tasks to this existing run.")]
Replace = Annotated[
    bool, typer.Option("--replace", help="Overwrite the run or its tasks if they already exist.")
]
Preset = Annotated[
    str | None,
    typer.Option(
        "--preset",
        help="Which tasks to average: official, paper, small, or a task type such as inference.",
    ),
]
Only = Annotated[
    list[str] | None,
    typer.Option("--only", help="Show only these models, such as 'full,lora*'. Can be repeated."),
]
Format = Annotated[
    Literal["table", "json", "csv", "markdown", "latex"],
    typer.Option("--format", help="The output format."),
]


def metadata(flags: list[str] | None) -> dict[str, Any]:
    """Read the values of `--set`, and point out text that looks like a number."""
    from glue_core.store.metadata import parse
    from glue_core.store.record import FIELDS_AS_METADATA

    parsed = parse(flags or ())
    for key, value in parsed.items():
        like_a_number = isinstance(value, str) and re.fullmatch(
            r"[0-9][0-9.,_]* ?[A-Za-z%]{0,3}", value
        )
        if like_a_number and key not in FIELDS_AS_METADATA and f"{key}={value}" in (flags or ()):
            show.note(
                f"Note: {key}={value} is saved as text, so it cannot be a chart's axis. To save a "
                "number, write only the digits and put the unit in the key."
            )
    return parsed


def settings(flags: list[str] | None) -> dict[str, str]:
    """Read the values of `--setting` as they were written: 3e-4 is not turned into 0.0003."""
    from glue_core.store.metadata import parse

    return dict(
        zip(parse(flags or ()), (f.partition("=")[2].strip() for f in flags or ()), strict=True)
    )
