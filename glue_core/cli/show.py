"""Print results on standard output, and messages and progress on standard error."""

import json
import shlex
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich.console import Console

from glue_core.datasets import Progress
from glue_core.notices import Notice, Options, as_command
from glue_core.render import terminal
from glue_core.results.result import Result
from glue_core.results.table import text_table
from glue_core.submissions import Plan
from glue_core.text import counted, first_few, without_controls

if TYPE_CHECKING:
    from glue_core.submissions.saving import Saved


def as_flags(options: Options) -> str:
    """Word a fix for the command line, as in `pass --split test`."""
    if command := as_command(options):
        return command
    words = []
    for key, value in options.items():
        words += [f"--{key.replace('_', '-')}", *([value] if isinstance(value, str) else [])]
    return f"{'leave out' if False in options.values() else 'pass'} {shlex.join(words)}"


def console(*, stderr: bool = False) -> Console:
    """Make a console that does not wrap its lines when they are piped."""
    stream = sys.stderr if stderr else sys.stdout
    return terminal.console(stderr=stderr, width=None if stream.isatty() else terminal.PIPE_WIDTH)


def say(message: str) -> None:
    """Print a line on standard output."""
    console().print(message, soft_wrap=not sys.stdout.isatty())


def note(message: str) -> None:
    """Print a line on standard error."""
    console(stderr=True).print(message, soft_wrap=True)


def document(value: Any) -> None:
    """Print JSON."""
    json.dump(value, sys.stdout, indent=2, allow_nan=False)  # in pieces: it can be large
    print()


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = (0,)) -> None:
    """Print rows of text. Columns are right-aligned, but for those in `left`."""
    terminal.print_table(text_table("", header, rows, left), console())


@contextmanager
def progress() -> Iterator[Progress]:
    """Show progress: a bar on a terminal; elsewhere, a line whenever the work's name changes."""
    if not sys.stderr.isatty():
        labels: list[str] = []

        def log(_done: int, _total: int, label: str) -> None:
            if labels != [label]:
                labels[:] = [label]
                note(label)

        yield log
        return
    from rich import progress as bars

    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn())
    counts = (bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    bar = bars.Progress(*columns, *counts, console=console(stderr=True), transient=True)
    step = bar.add_task("")

    def draw(done: int, total: int, label: str) -> None:
        bar.update(step, completed=done, total=total, description=without_controls(label))
        bar.start()  # not sooner: it would wipe a question, or the hub's own download bars

    try:
        yield draw
    finally:
        if bar.live.is_started:
            bar.stop()


def can_ask() -> bool:
    """Say whether a person is there to answer."""
    return sys.stdin.isatty() and sys.stderr.isatty()


def choose(problem: str, choices: Sequence[str]) -> str:
    """Ask the user to choose."""
    from rich.prompt import Prompt

    numbered = {str(number): choice for number, choice in enumerate(choices, start=1)}
    note("\n".join([problem, *(f"  {number}. {choice}" for number, choice in numbered.items())]))
    return numbered[Prompt.ask("Which counts?", console=console(stderr=True), choices=[*numbered])]


def result(answer: Result, *, as_json: bool = False, **more: Any) -> None:
    """Print a result, with its warnings on standard error. `more` is added to the JSON."""
    warn(answer.remarks())
    if as_json:
        document({**more, **answer.to_json()} if more else answer.to_json())
    else:
        terminal.print_result(answer, console(), as_flags)


def formatted(answer: Result, form: str) -> None:
    """Print a result in the format that `--format` names."""
    from glue_core.render.files import TEXTS

    if form in TEXTS:
        warn(answer.remarks())
        print(without_controls(TEXTS[form](answer.table())), end="")
    else:
        result(answer, as_json=form == "json")


def files_read(plan: Plan) -> None:
    """Say how each file of predictions was read. A tree has too many."""
    if plan.kind not in ("run", "runs"):
        return
    lines = []
    for reading in (reading for run in plan.runs for reading in run.submission.readings):
        what = ""
        if reading.task:
            task = plan.benchmark.tasks[reading.task]
            what = f" as {task.with_split(str(reading.split))}, {counted(reading.rows, 'row')}"
        lines.append(f"Read {reading.file}{what}: {reading.how}.")
    for line in dict.fromkeys(lines):
        note(line)
    if skipped := list(plan.runs[0].submission.skipped):
        note(f"Skipped: {first_few(skipped)}")


def saved(done: "Saved", *, as_json: bool = False) -> None:
    """Report what was saved."""
    from glue_core.results.submitting import adding

    if as_json:
        warn(adding.result(done).remarks())
        document(adding.document(done))
    else:
        result(adding.result(done))
    if done.plan.kind == "run":
        note(f"Saved as '{done.runs[0].name}'. See it with `glueboard serve`.")


def changes(notices: Iterable[Notice]) -> None:
    """Report what a transaction did."""
    for change in notices:
        note(change.worded(as_flags))


def warn(warnings: Iterable[Notice]) -> None:
    """Print warnings on standard error."""
    for warning in warnings:
        note(f"Warning: {warning.worded(as_flags)}")
