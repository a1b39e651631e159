"""What `predict` and `baseline` share: their flags, the command on record, and the report."""

import shlex
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from glue_core.cli import options

if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from glue_core.corpus import Progress
    from glue_core.models.job import Job, Outcome

Split = Annotated[Literal["dev", "test"], typer.Option("--split", help="The split to answer.")]
Device = Annotated[
    str | None, typer.Option("--device", help="cpu (the default), cuda, cuda:1 or mps.")
]
Precision = Annotated[
    Literal["float32", "bfloat16", "float16"] | None,
    typer.Option("--precision", help="float32 by default; bfloat16 is faster where supported."),
]

# They change where the result goes, not what it is.
_OFF_THE_RECORD = ("as_json", "replace")


def run_and_save(context: typer.Context, wish: str, work: "Callable[[Job], Outcome]") -> None:
    """Do `work` on the job that the command's flags describe; `wish` is the run's usual name."""
    from glue_core.benchmark import load_benchmark
    from glue_core.cli import show
    from glue_core.models import saving
    from glue_core.models.job import Job

    flags = context.params
    benchmark = load_benchmark(flags["benchmark"])
    named = benchmark.select(flags["tasks"])
    job = Job(benchmark, flags["split"], named)
    destination_flags = {flag: flags[flag] for flag in ("name", "group", "into", "replace")}
    destination = saving.destination(job, wish, **destination_flags)
    try:
        with _progress_once_needed() as progress:
            outcome = work(replace(job, progress=progress))
    except KeyboardInterrupt:
        show.note("Interrupted, and no run was kept. The same command takes up the saved work.")
        raise
    for key, reason in outcome.skipped.items():
        show.note(f"Skipped {benchmark.tasks[key].name}. {reason.worded(options.as_flags)}")
    run = saving.keep(job, outcome, _command(context), destination)
    for note in (outcome.description, *run.info.origin.notes):
        show.note(note)
    show.kept(run, as_json=flags["as_json"])


@contextmanager
def _progress_once_needed() -> "Iterator[Progress]":
    """A live bar would wipe the user's typing, and the hub's download bars, which come first."""
    from glue_core.cli import show

    with ExitStack() as stack:
        bar = cache(lambda: stack.enter_context(show.progress()))
        yield lambda done, total, what: bar()(done, total, what)


def _command(context: typer.Context) -> str:
    """The command that makes the same run again."""
    words = ["glueboard", str(context.command.name)]
    for parameter in context.command.params:
        value = context.params.get(parameter.name or "")
        if value != parameter.default and parameter.name not in _OFF_THE_RECORD:
            flag = parameter.opts[:1] if parameter.param_type_name == "option" else []
            words += [*flag, str(value)]
    return shlex.join(words)
