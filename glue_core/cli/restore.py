"""`glueboard restore`: list the trash, or bring things back from it."""

from collections.abc import Sequence
from typing import Annotated

import typer

from glue_core.benchmark import load_benchmark
from glue_core.changes.trash import DAYS
from glue_core.cli import options, show
from glue_core.results.submitting import removing, runs
from glue_core.store import trash

Names = Annotated[
    list[str] | None,
    typer.Argument(help="Names, groups or ids from the list. * stands for any text."),
]


def restore(
    names: Names = None, benchmark: options.Benchmark = "glue", as_json: options.Json = False
) -> None:
    """List what was removed or overwritten, or bring back its last version."""
    chosen = load_benchmark(benchmark)
    if names:
        change = removing.restore(chosen, names)
        show.changes(change.describe())
        if as_json:
            show.document({"restored": change.affected} | runs.changes_json(change.describe()))
    elif as_json:
        show.document([removing.deleted_json(item) for item in trash.deleted(chosen)])
    elif items := trash.deleted(chosen):
        _list(items)
        show.say(f"Each is kept for {DAYS} days. To bring one back, give its name or its id.")
    else:
        show.say(f"The trash of {chosen.name} is empty.")


def _list(items: Sequence[trash.Deleted]) -> None:
    """Print the trash, without the columns that are empty."""
    columns = {
        "Id": [item.id for item in items],
        "Name": [item.title for item in items],
        "Group": [item.group or "" for item in items],
        "Team": [item.team or "" for item in items],
        "Date": [f"{item.date:%Y-%m-%d %H:%M}" for item in items],
        "Holds": [item.contents for item in items],
    }
    shown = {heading: cells for heading, cells in columns.items() if any(cells)}
    show.table(list(shown), zip(*shown.values(), strict=True), left=range(len(shown)))
