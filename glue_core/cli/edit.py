"""`glueboard edit`: rename, describe or group a run, or change its metadata."""

from typing import Annotated, Any

import typer

from glue_core import store
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, publishing, show
from glue_core.errors import InputError
from glue_core.results.submitting import runs
from glue_core.store.metadata import written
from glue_core.text import some_names

MOST_LISTED = 8  # runs, each with its metadata


def edit(
    run: options.Runs,
    name: Annotated[str | None, typer.Option("--name", help="Its new name.")] = None,
    group: Annotated[
        str | None, typer.Option(help="The group of seeds to put it in. Use '' for no group.")
    ] = None,
    description: Annotated[str | None, options.DESCRIPTION] = None,
    link: Annotated[str | None, options.LINK] = None,
    parameters: options.Parameters = None,
    seed: options.TrainingSeed = None,
    metadata: options.Set = None,
    settings: options.Setting = None,
    unset: Annotated[
        list[str] | None,
        typer.Option(metavar="KEY", help="Remove this metadata key. Can be repeated."),
    ] = None,
    task: Annotated[str | None, typer.Option(help="Set the metadata for this task only.")] = None,
    publish: publishing.Publish = False,
    publish_scores: publishing.PublishScores = False,
    private: publishing.Private = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Rename, describe, group or publish runs, or change their metadata."""
    changes: dict[str, Any] = {"name": name, "group": group, "seed": seed, "link": link}
    changes |= {"description": description, "parameters": parameters}
    changes |= {"settings": options.settings(settings)}
    changes |= {"publish": publishing.chosen(publish, publish_scores, private)}
    given = options.metadata(metadata)
    if both := given.keys() & set(unset or ()):
        raise InputError(f"'{min(both)}' is both set and unset. Choose one.")
    changes["metadata"] = dict.fromkeys(unset or ()) | given
    change = runs.edit(load_benchmark(benchmark), run, task=task, **changes)
    changed = change.saved
    if len(changed) > MOST_LISTED:
        show.note(f"Saved {len(changed):,} runs: {some_names([one.name for one in changed])}.")
    else:
        for one in changed:
            own = {} if one.info.seed is None else {"seed": one.info.seed}
            now = written(own | store.entry_of(one.name, [one]).columns)
            show.note(f"Saved '{one.name}'{': ' if now else ''}{', '.join(now)}.")
    show.changes(change.describe())
    if as_json:
        document = {"runs": [runs.run_json(one) for one in changed]}
        show.document(document | runs.changes_json(change.describe()))
