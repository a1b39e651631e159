"""`glueboard board`: a leaderboard."""

from typing import Annotated, Any, Literal

import typer

from glue_core.analysis.average import Method, average_of
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, output, show
from glue_core.render import latex
from glue_core.render.files import BY_SUFFIX
from glue_core.results.leaderboard import board as question
from glue_core.results.leaderboard.table import Layout
from glue_core.results.table import SpreadStyle


def _for_paper(text: str, *names: str, **more: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="A table for a paper", **more)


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
    only: options.Only = None,
    where: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KEY=VALUE",
            help=(
                "Rank only the models with this backbone, method, family, year, parameters or "
                "metadata. Also <= and >=, as in 'year>=2023'. Can be repeated."
            ),
        ),
    ] = None,
    select: Annotated[
        Literal["best", "none"],
        typer.Option(help="Show a method's best setting for each task, or each setting as a row."),
    ] = "best",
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
        str | None,
        typer.Option(
            help=(
                "Metadata keys to show as columns, separated by commas. KEY=HEADING renames one in "
                "an exported table. LaTeX also takes rank, kind and parameters."
            )
        ),
    ] = None,
    order: Annotated[
        Literal["rank", "given"] | None,
        _for_paper("Rows by rank, or as --only gives them. LaTeX takes the given order."),
    ] = None,
    spread: Annotated[
        SpreadStyle,
        _for_paper("Write the standard deviation as a subscript, after ±, or not at all."),
    ] = "subscript",
    rule_after: Annotated[
        list[str] | None, _for_paper("Draw a rule below these rows.", metavar="NAMES")
    ] = None,
    cited: Annotated[
        list[str] | None, _for_paper("Mark these rows as cited from other papers.", metavar="NAMES")
    ] = None,
    held_out: Annotated[bool, _for_paper("Show the held-out score of tuned methods.")] = True,
    caption: Annotated[str, _for_paper("The first sentence of the caption.")] = "",
    label: Annotated[str, _for_paper("The LaTeX label, such as tab:glue.")] = "",
    form: options.Format = "table",
    path: output.Output = None,
    force: output.Force = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Print the dev leaderboard, or the test leaderboard with --split test."""
    writer = output.result_writer("board", path, force)
    headings = {
        k.strip(): h.strip() for k, _, h in (c.partition("=") for c in options.items(columns))
    }
    renamed = {key: heading for key, heading in headings.items() if heading}
    layout = Layout(spread, rule_after or (), cited or (), renamed, held_out, caption, label)
    side, chosen = split or "dev", load_benchmark(benchmark)
    average = average_of(
        chosen, preset or "official", tasks, weights=weights, method=rank_by, groups=groups
    )
    result = question.board(
        average,
        f"paper-{side}" if baselines else side,
        only=only,
        columns=list(headings),
        select=select,
        shared_rows=shared_rows,
        tasks_chosen=bool(options.items(tasks)),
        where=where,
        preset_chosen=bool(preset),
    )
    file_form = BY_SUFFIX[path.suffix.lower()] if path else form
    if order == "given" or (file_form == "latex" and not order):
        result = result.in_order_asked()
    result = result.laid_out(layout)
    if path:
        output.write(result.for_file(file_form), path, writer)
    if as_json or (form in ("table", "json") and not path):
        show.result(result, as_json=as_json or form == "json")
    elif path:
        show.warn(result.remarks())
    else:
        show.formatted(result.for_file(form), form)
    if file_form == "latex":
        show.warn([*result.without_average(), *result.partial_runs()])
        show.warn(latex.warnings(row.entry.name for row in result.rows))
