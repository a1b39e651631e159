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
        str | None, typer.Option(help="Such as rte=2,wnli=0.5; others weigh 1.")
    ] = None,
    rank_by: Annotated[
        Method, typer.Option(help="Mean, mean rank, or rescaled from each floor.")
    ] = "mean",
    baselines: Annotated[bool, typer.Option("--baselines", help="The paper's baselines.")] = False,
    only: Annotated[list[str] | None, typer.Option(help="Print this row; may be repeated.")] = None,
    groups: Annotated[
        Literal["mean", "median"], typer.Option(help="What a group shows of its seeds.")
    ] = "mean",
    columns: Annotated[str | None, typer.Option(help="Metadata to show, with commas.")] = None,
    output: options.Format = "table",
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Print a leaderboard: dev, unless --split test."""
    side, chosen = split or "dev", load_benchmark(benchmark)
    average = average_of(
        chosen, preset or "official", tasks, weights=weights, method=rank_by, groups=groups
    )
    found = question.board(
        average, f"paper-{side}" if baselines else side, only=only, columns=columns
    )
    show.formatted(found, "json" if as_json else output)
