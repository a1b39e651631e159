"""`glueboard board`: a leaderboard."""

from typing import Annotated, Literal

import typer

from glue_core import store
from glue_core.analysis.average import Method, average_of
from glue_core.analysis.board import Board, rank
from glue_core.analysis.ranks import rank_ranges
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, show
from glue_core.errors import InputError, unknown
from glue_core.export.documents import board_document
from glue_core.export.render import RENDERERS
from glue_core.export.tables import board_table
from glue_core.store import published
from glue_core.text import DASH, rounded, span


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
        Literal["mean", "median"], typer.Option(help="Seeds, in an export.")
    ] = "mean",
    output: options.Format = "table",
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Print a leaderboard: dev, unless --split test."""
    declared, side = load_benchmark(benchmark), split or "dev"
    key = f"paper-{side}" if baselines else side
    chosen = average_of(
        declared,
        preset or "official",
        options.items(tasks),
        weights=_weights(declared, weights),
        method=rank_by,
    )
    ranked = rank(store.entries(declared, key, everything=True), chosen, side)
    names = [row.entry.name for row in ranked.rows]
    for name in only or ():
        if name not in names:
            raise unknown("row", name, names)
    for fault in store.catalogue(declared).unreadable.values():
        show.note(f"Warning: {fault}")
    wanted = set(only or names)
    if as_json or output == "json":
        show.document([row for row in board_document(ranked) if row["name"] in wanted])
    elif output == "table":
        _print(ranked, wanted)
        show.say(published.captions(declared.key).get(key, ""))
    else:
        rows = [row for row in ranked.rows if row.entry.name in wanted]
        print(RENDERERS[output](board_table(ranked, rows, groups)), end="")


def _weights(benchmark: Benchmark, flag: str | None) -> dict[str, float]:
    weights = {}
    for item in options.items(flag):
        name, _, weight = item.partition("=")
        unit = benchmark.task(name).unit
        try:
            weights[unit] = float(weight)
        except ValueError as error:
            raise InputError(f"--weights: '{item}' is not TASK=NUMBER, such as rte=2.") from error
    return weights


def _print(ranked: Board, wanted: set[str]) -> None:
    """The tasks' columns are left out where the terminal has no room for them."""
    places, parts = rank_ranges(ranked), ranked.average.parts
    wide = show.console().width >= 80 + 8 * len(parts)
    header = ["Rank", "Model", "Kind", ranked.average.title]
    header += ["95% interval", "Among runs"] * bool(places) + [part.name for part in parts] * wide
    lines = []
    for row in (row for row in ranked.rows if row.entry.name in wanted):
        entry, place = row.entry, places.get(row.entry.name)
        kind = f"{len(entry.runs)} seeds" if len(entry.runs) > 1 else entry.kind
        score = rounded(row.score) + ("" if row.spread is None else f" ± {rounded(row.spread)}")
        sure = [span(row.interval), f"{place.best}-{place.worst}" if place else DASH]
        values = [rounded(v) + "†" * mark for v, mark in zip(row.values, row.unnamed, strict=True)]
        lines.append(
            [str(row.rank or DASH), entry.name, kind, score, *sure * bool(places), *values * wide]
        )
    show.table(header, lines, left=(1, 2))
    show.say(f"{ranked.average.title} on {ranked.split}, over {ranked.average.contents}.")
    if wide and any(any(row.unnamed) for row in ranked.rows):
        show.say("† The source does not name the metric.")
    if len(ranked.ranked) < len(ranked.rows):
        show.say("Unranked rows lack a task or a metric; try --preset paper, or --tasks.")
