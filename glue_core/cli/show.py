"""Print results on standard output, and messages and progress on standard error."""

import json
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table

from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli.options import as_flags
from glue_core.corpus import Progress
from glue_core.notices import Notice
from glue_core.scoring import Scorecard
from glue_core.store import Run
from glue_core.text import rounded, span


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
    print(json.dumps(value, indent=2, allow_nan=False))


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
    with bars.Progress(*columns, *counts, console=console(stderr=True), transient=True) as bar:
        step = bar.add_task("", visible=False)
        yield lambda done, total, label: bar.update(
            step, completed=done, total=total, description=label, visible=True
        )


def scorecard(card: Scorecard, *, as_json: bool = False, **more: Any) -> None:
    benchmark = load_benchmark(card.benchmark)
    warn(card.warnings, benchmark)
    if as_json:
        document({**more, **card.to_json()})
        return
    rows = []
    for key, scored in card.tasks.items():
        task = benchmark.tasks[key]
        metrics = ", ".join(
            f"{task.metric_name(m)} {rounded(v)}" for m, v in scored.metrics.items()
        )
        marks = {
            "partial": scored.partial,
            "self-reported": scored.reported,
            "hidden": scored.hidden,
        }
        name = task.name + "".join(f" ({mark})" for mark, applies in marks.items() if applies)
        rows.append((name, f"{scored.n:,}", rounded(scored.score), span(scored.interval), metrics))
    if rows:
        table(("Task", "Rows", "Score", "95% interval", "Metrics"), rows, left=(0, 4))
    for sentence in filter(None, (benchmark.tasks[key].disclosure for key in card.tasks)):
        say(sentence)
    for key, reason in card.unscored.items():
        say(f"{benchmark.tasks[key].name}: not scored. {reason}")
    if card.score is not None:
        interval = f" (95% interval {span(card.interval)})" if card.interval else ""
        say(f"{benchmark.name} score on {card.split}: {rounded(card.score)}{interval}")
    else:
        say(
            f"No {benchmark.name} score on {card.split}: that needs all {len(benchmark.scored)} "
            "tasks, whole and scored."
        )


def kept(run: Run, *, as_json: bool = False) -> None:
    """A run that has just been stored."""
    scorecard(run.card, as_json=as_json, name=run.name)
    note(f"Kept as '{run.name}'. See it with `glueboard serve`.")


def warn(warnings: Iterable[Notice], benchmark: Benchmark) -> None:
    for warning in warnings:
        note(f"Warning: {benchmark.about(warning.task)}{warning.worded(as_flags)}")
