"""`glueboard board`: a leaderboard."""

from typing import Annotated, Literal

import typer

from glue_core.analysis.average import Method, average_of
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, show
from glue_core.questions import board as question


def board(
    split: options.Split = None,
    tasks: options.Tasks = None,
    preset: options.Preset = None,
    weights: Annotated[
        str | None,
        typer.Option(help="Task weights, such as rte=2,wnli=0.5. Other tasks have weight 1."),
    ] = None,
    rank_by: Annotated[
        Method,
        typer.Option(
            help=(
                "Rank by mean score, by mean rank over the tasks, or by scores rescaled so that "
                "the majority-class score is 0."
            )
        ),
    ] = "mean",
    baselines: Annotated[
        bool, typer.Option("--baselines", help="Show the baselines from the benchmark's paper.")
    ] = False,
    only: Annotated[
        list[str] | None, typer.Option(help="Show only this model. Can be repeated.")
    ] = None,
    shared_rows: Annotated[
        bool,
        typer.Option(
            "--shared-rows",
            help=(
                "Rank the runs on the examples that they all answer, so that runs on a subset get "
                "a rank. --only chooses the runs."
            ),
        ),
    ] = False,
    groups: Annotated[
        Literal["mean", "median"],
        typer.Option(help="Show the mean or the median of a group's seeds."),
    ] = "mean",
    columns: Annotated[
        str | None, typer.Option(help="Metadata keys to show as columns, separated by commas.")
    ] = None,
    output: options.Format = "table",
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Print the dev leaderboard, or the test leaderboard with --split test."""
    side, chosen = split or "dev", load_benchmark(benchmark)
    average = average_of(
        chosen, preset or "official", tasks, weights=weights, method=rank_by, groups=groups
    )
    found = question.board(
        average,
        f"paper-{side}" if baselines else side,
        only=only,
        columns=columns,
        shared_rows=shared_rows,
        tasks_chosen=bool(options.items(tasks)),
    )
    show.formatted(found, "json" if as_json else output)
