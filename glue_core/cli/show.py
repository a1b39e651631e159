"""Print results on standard output, and messages and progress on standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Table

from glue_core.cli.options import as_flags
from glue_core.datasets import Progress
from glue_core.notices import Notice
from glue_core.results.result import Result, TextTable
from glue_core.submissions import Plan
from glue_core.text import counted, first_few

if TYPE_CHECKING:
    from glue_core.results.comparison.compare import CompareResult
    from glue_core.results.leaderboard.board import BoardResult
    from glue_core.submissions.saving import Saved


def console(*, stderr: bool = False) -> Console:
    """Text is printed as it is: never read as markup, and not wrapped when piped."""
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else 400
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(message: str) -> None:
    console().print(message, soft_wrap=not sys.stdout.isatty())


def note(message: str) -> None:
    console(stderr=True).print(message, soft_wrap=True)


def document(value: Any) -> None:
    json.dump(value, sys.stdout, indent=2, allow_nan=False)  # in pieces: it can be large
    print()


def table(header: Sequence[str], rows: Iterable[Sequence[str]], left: Sequence[int] = (0,)) -> None:
    """Columns are right-aligned, but for those whose positions are in `left`."""
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, collapse_padding=len(header) > 8)
    for position, name in enumerate(header):
        grid.add_column(name, justify="left" if position in left else "right", overflow="fold")
    for row in rows:
        grid.add_row(*row)
    console().print(grid)


@contextmanager
def progress() -> Iterator[Progress]:
    """A bar on a terminal; elsewhere, a line whenever the work's name changes."""
    if not sys.stderr.isatty():
        said: list[str] = []

        def log(_done: int, _total: int, label: str) -> None:
            if said != [label]:
                said[:] = [label]
                note(label)

        yield log
        return
    from rich import progress as bars

    columns = (bars.TextColumn("{task.description}", markup=False), bars.BarColumn())
    counts = (bars.MofNCompleteColumn(), bars.TimeElapsedColumn())
    bar = bars.Progress(*columns, *counts, console=console(stderr=True), transient=True)
    step = bar.add_task("")

    def draw(done: int, total: int, label: str) -> None:
        bar.update(step, completed=done, total=total, description=label)
        bar.start()  # not sooner: it would wipe a question, or the hub's own download bars

    try:
        yield draw
    finally:
        if bar.live.is_started:
            bar.stop()


def can_ask() -> bool:
    return sys.stdin.isatty() and sys.stderr.isatty()


def choose(problem: str, choices: Sequence[str]) -> str:
    from rich.prompt import Prompt

    numbered = {str(number): choice for number, choice in enumerate(choices, start=1)}
    note("\n".join([problem, *(f"  {number}. {choice}" for number, choice in numbered.items())]))
    return numbered[Prompt.ask("Which counts?", console=console(stderr=True), choices=[*numbered])]


def result(found: Result, *, as_json: bool = False, **more: Any) -> None:
    """Warnings go to standard error. `more` is added to the JSON."""
    warn(found.remarks())
    if as_json:
        document({**more, **found.to_json()} if more else found.to_json())
        return
    say(found.sentence())
    for block in found.blocks():
        if isinstance(block, TextTable):
            last = zip(
                *(row[-block.optional :] for row in (block.header, *block.rows)), strict=True
            )
            needed = 80 + sum(max(map(len, column)) + 2 for column in last)
            narrow = block.optional and console().width < needed
            end = -block.optional if narrow else None
            table(block.header[:end], (row[:end] for row in block.rows), block.left)
        else:
            say(block if isinstance(block, str) else block.worded(as_flags))


def formatted(found: "BoardResult | CompareResult", form: str) -> None:
    from glue_core.render.documents import RENDERERS

    if form in RENDERERS:
        warn(found.remarks())
        print(RENDERERS[form](found.export()), end="")
    else:
        result(found, as_json=form == "json")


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
    for warning in warnings:
        note(f"Warning: {warning.worded(as_flags)}")
