"""`glueboard site`: a leaderboard as a static web site."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from glue_core import files
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, output, own_files, show
from glue_core.text import counted


def site(
    folder: Annotated[
        Path, typer.Option("--output", "-o", file_okay=False, help="The folder to write it in.")
    ],
    only: options.Only = None,
    title: Annotated[str, typer.Option(help="The site's title.")] = "",
    split: options.Split = None,
    tasks: options.Tasks = None,
    preset: options.Preset = None,
    columns: Annotated[
        str | None, typer.Option(help="Metadata keys to show as columns, separated by commas.")
    ] = None,
    force: output.Force = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write a leaderboard as a web site that needs no server. It holds only public scores."""
    from glue_core.render import site as renderer
    from glue_core.results import site as question

    writer = output.Writer("site", force, partial(own_files.is_marked, command="site"))
    writer.check(folder / renderer.INDEX)
    result = question.site(
        load_benchmark(benchmark),
        split or "dev",
        title=title,
        only=only,
        preset=preset,
        tasks=tasks,
        columns=columns,
    )
    with show.progress() as progress:
        pages = renderer.pages(result, progress)
    contents = {
        folder / name: own_files.marked(page.replace("\r", "").encode(), ".html", "site")
        for name, page in pages.items()
    }
    # The page of a model that has been taken out, or made private, must not stay on the web.
    earlier = (path for pattern in renderer.OTHER_PAGES for path in folder.glob(pattern))
    stale = [
        path for path in earlier if path not in contents and own_files.was_marked(path, "site")
    ]
    writer.check(*stale)
    writer.write(contents)
    for path in stale:
        with files.writing(path):
            path.unlink()
    show.warn(result.warnings)
    show.note(f"Wrote {counted(len(pages), 'page')}. Open {folder / renderer.INDEX}.")
    if as_json:
        models = [entry.name for entry in result.entries]
        show.document({"folder": str(folder), "pages": list(pages), "models": models})
