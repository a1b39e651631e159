"""`glueboard add`: score predictions and save them, as one run or as a whole tree of runs."""

from typing import Annotated, Any

import typer

from glue_core import submissions
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, reading, show
from glue_core.cli.score import Paths, read
from glue_core.intake import Hints
from glue_core.questions import many_runs, runs
from glue_core.submissions import patterns

Pattern = Annotated[
    str | None,
    typer.Option(
        "--pattern", help=f"Add many runs from one folder, laid out like {patterns.EXAMPLE}."
    ),
]


@reading.with_flags()
def add(
    paths: Paths,
    hints: Hints,
    name: options.Name = None,
    group: options.Group = None,
    into: options.Into = None,
    pattern: Pattern = None,
    replace: options.Replace = False,
    description: Annotated[str, options.DESCRIPTION] = "",
    link: Annotated[str, options.LINK] = "",
    parameters: options.Parameters = None,
    seed: options.TrainingSeed = None,
    metadata: options.Set = None,
    settings: options.Setting = None,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Score predictions and save them as a new run, or add them to an existing run."""
    chosen = load_benchmark(benchmark)
    details: dict[str, Any] = {"description": description, "link": link, "parameters": parameters}
    details |= {
        "group": group,
        "seed": seed,
        "metadata": options.metadata(metadata),
        "settings": options.settings(settings),
        "replace": replace,
    }
    if pattern is not None:
        with show.progress() as progress:
            tree = many_runs.add_tree(
                paths, pattern, chosen, hints, name, into, progress=progress, **details
            )
        show.result(tree, as_json=as_json)
        return
    info = runs.destination(chosen, name, into, **details)
    submission, *others = each = read(paths, chosen, hints)
    if others:
        with show.progress() as progress:
            tree = many_runs.add_prompts(
                each, info, into=bool(into), replace=replace, progress=progress
            )
        show.result(tree, as_json=as_json)
        return
    with show.progress() as progress:
        saved = submissions.save(
            submission, info, into=bool(into), replace=replace, progress=progress
        )
    show.saved(saved, as_json=as_json)
