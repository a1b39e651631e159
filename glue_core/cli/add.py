"""`glueboard add`: score predictions and keep them, as one run or as a whole tree of runs."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated

import typer

from glue_core import submissions
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, show
from glue_core.cli.score import Paths, read
from glue_core.errors import InputError
from glue_core.intake import Hints
from glue_core.store import Run
from glue_core.submissions import trees
from glue_core.text import counted, rounded

Pattern = Annotated[
    str | None,
    typer.Option("--pattern", help=f"Take a tree of runs, laid out like {trees.EXAMPLE}."),
]
Link = Annotated[str, typer.Option("--link", help="The model's page or paper.")]
Description = Annotated[str, typer.Option("--description", help="A sentence on the run.")]
Parameters = Annotated[
    str | None, typer.Option("--parameters", help="The model's size, as in 110M or 1.5B.")
]


def add(
    paths: Paths,
    name: options.Name = None,
    group: options.Group = None,
    into: options.Into = None,
    pattern: Pattern = None,
    replace: options.Replace = False,
    description: Description = "",
    link: Link = "",
    parameters: Parameters = None,
    task: options.Task = None,
    split: options.Split = None,
    labels: options.Labels = None,
    column: options.Column = None,
    keep_invalid: options.KeepInvalid = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Score predictions and keep them: as a new run, as more tasks of one, or as a tree of runs."""
    chosen = load_benchmark(benchmark)
    hints = Hints(task, split, options.labels(labels), column, keep_invalid)
    details = {"description": description, "link": link, "parameters": _count(parameters)}
    if pattern is not None:
        if into or len(paths) > 1:
            raise InputError("--pattern makes new runs of one folder. Give one, without --into.")
        with show.progress() as progress:
            tree = trees.read_tree(
                paths[0], pattern, chosen, hints, name=name, group=group, progress=progress
            )
        runs = trees.save_tree(tree, chosen, replace=replace, **details)
        _show_tree(tree, runs, chosen, as_json=as_json)
        return
    if (name is None) == (into is None):
        raise InputError(
            "Pass one of --name NAME for a new run, --into NAME to add tasks to a run, or "
            "--pattern for a tree of runs."
        )
    target = submissions.Target(
        chosen, name or into or "", into is not None, replace, {**details, "group": group}
    )
    submissions.check_target(target)
    show.kept(submissions.deliver(read(paths, chosen, hints), target), as_json=as_json)


def _count(text: str | None) -> int | None:
    if text is None:
        return None
    number = r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,16}(?:\.[0-9]+)?(?:e[0-9]{1,2})?) ?([kmbt]?)"
    if not (found := re.fullmatch(number, text.casefold().replace("_", "").strip())):
        raise InputError(f"--parameters {text} is not a count. Write it as 110M, 1.5B or 66000000.")
    return round(float(found[1].replace(",", "")) * 1000.0 ** " kmbt".index(found[2] or " "))


def _show_tree(tree: trees.Tree, runs: list[Run], benchmark: Benchmark, *, as_json: bool) -> None:
    said: dict[str, list[str]] = {}
    for branch, run in zip(tree.branches, runs, strict=True):
        notices = (*branch.submission.notices, *run.card.warnings)
        for notice in (*notices, *submissions.repeats(run, benchmark)):
            subject = f"{benchmark.tasks[notice.task].name}: " if notice.task else ""
            said.setdefault(f"{subject}{notice.worded(options.as_flags)}", []).append(run.name)
    for message, names in said.items():
        show.note(f"Warning ({', '.join(names)}): {message}")
    if tree.unmatched:
        shown = ", ".join(tree.unmatched[:8]) + ", …" * (len(tree.unmatched) > 8)
        show.note(f"Not matched, or without results: {shown}")
    files = [{r.file: r.task for r in branch.submission.readings} for branch in tree.branches]
    if as_json:
        documents = [
            {"name": run.name, "group": run.info.group, "files": own, **run.card.to_json()}
            for run, own in zip(runs, files, strict=True)
        ]
        show.document({"runs": documents, "unmatched": tree.unmatched})
    else:
        rows = (_row(run, own, benchmark) for run, own in zip(runs, files, strict=True))
        show.table(("Run", "Group", "Split", "Score", "Tasks", "From"), rows, left=(0, 1, 2, 4, 5))
    show.note(f"Kept {counted(len(runs), 'run')}. See them with `glueboard serve`.")


def _row(run: Run, files: Mapping[str, object], benchmark: Benchmark) -> tuple[str, ...]:
    tasks = [benchmark.tasks[key].name for key in run.predictions]
    tasks += [f"{benchmark.tasks[key].name} (self-reported)" for key in run.info.reported]
    places = dict.fromkeys(str(Path(file).parent) if "/" in file else file for file in files)
    group = run.info.group or ""
    return (
        run.name,
        group,
        run.info.split,
        rounded(run.card.score),
        *map(", ".join, (tasks, places)),
    )
