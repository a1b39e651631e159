"""`glueboard submit`: send predictions to a hosted board."""

from pathlib import Path
from typing import Annotated, Any

import typer

from glue_core import ingest
from glue_core.cli import options, publishing, reading, show
from glue_core.errors import InputError
from glue_core.ingest.options import OPTIONS, ReadOptions
from glue_core.notices import Notice
from glue_core.server.client import send
from glue_core.store.metadata import written
from glue_core.text import counted, rounded


@reading.with_flags(
    many_runs=True, without=[name for name, option in OPTIONS.items() if not option.hosted]
)
def submit(
    path: Annotated[Path, typer.Argument(help="A file, folder or zip of results.")],
    to: Annotated[str, typer.Option(help="The board's address.")],
    read_options: ReadOptions,
    token: Annotated[
        str | None, typer.Option(envvar="GLUEBOARD_TOKEN", help="Your team's.")
    ] = None,
    name: options.Name = None,
    group: options.Group = None,
    metadata: options.Set = None,
    publish: publishing.Publish = False,
    publish_scores: publishing.PublishScores = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
    into: Annotated[str | None, typer.Option(help="Add these tasks to this run of yours.")] = None,
    replace: Annotated[
        bool,
        typer.Option("--replace", help="Overwrite the run, or with --into, these tasks of it."),
    ] = False,
) -> None:
    """Submit predictions to a Glueboard server. They stay private until you publish them."""
    if not token:
        raise InputError(
            "Submitting needs your team's token. Set GLUEBOARD_TOKEN, or pass --token.",
            code="no_token",
        )
    given = read_options.given() | {"name": name, "group": group, "benchmark": benchmark}
    given |= {"publish": publishing.chosen(publish, publish_scores)}
    given |= {"into": into, "replace": replace}
    fields = {key: _as_text(value) for key, value in given.items() if value}
    settings = written(options.metadata(metadata))
    uploads = [upload for upload in ingest.gather([path]) if not upload.aside]
    reply = send(uploads, to, token, {**fields, "set": settings})
    runs = reply.get("runs", [reply])
    _show_warnings(reply)
    if as_json:
        show.document(reply)
    elif len(runs) > 1:
        _show_runs(runs)
    else:
        _show_tasks(runs[0])
    show.changes(map(Notice.model_validate, reply.get("changes", ())))
    saved = counted(len(runs), "run") if len(runs) > 1 else f"as '{runs[0]['name']}'"
    shared = f"published {'without' if runs[0].get('scores_only') else 'with'} predictions"
    state = "private to your team" if runs[0]["private"] else shared
    left = counted(reply["submissions_left"], "submission")
    show.note(f"Saved {saved}, {state}; {left} left today.")


def _show_warnings(reply: dict[str, Any]) -> None:
    """Of several runs' warnings, the first of each kind stands for the rest."""
    lines: dict[object, str] = {}
    for run in (reply, *reply.get("runs", ())):
        for warning in map(Notice.model_validate, run.get("warnings", ())):
            line = f"{warning.task or 'all tasks'}: {warning.worded(show.as_flags)}"
            if run is reply:
                lines[line] = line
            else:
                lines.setdefault((warning.task, warning.code), f"({run['name']}) {line}")
    for line in lines.values():
        show.note(f"Warning: {line}")


# The server's benchmark may be unknown here, so tasks and metrics go by their keys.
def _show_tasks(run: dict[str, Any]) -> None:
    rows = []
    for key, task in run["tasks"].items():
        metrics = (f"{metric} {rounded(value)}" for metric, value in task["metrics"].items())
        rows.append([key, rounded(task["score"]), ", ".join(metrics)])
    show.table(["Task", "Score", "Metrics"], rows, left=(0, 2))
    for key, reason in run["unscored"].items():
        show.say(f"{key}: not scored. {reason}")
    show.say(f"Score on {run['split']}: {rounded(run['score'])}")


def _show_runs(runs: list[dict[str, Any]]) -> None:
    rows = []
    for run in runs:
        scores = (f"{key} {rounded(task['score'])}" for key, task in run["tasks"].items())
        rows.append([run["name"], run["split"], rounded(run["score"]), ", ".join(scores)])
    show.table(["Run", "Split", "Score", "Tasks"], rows, left=(0, 1, 3))


def _as_text(value: Any) -> str:
    return "true" if value is True else ",".join(value) if isinstance(value, tuple) else str(value)
