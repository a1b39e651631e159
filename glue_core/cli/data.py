"""`glueboard data`: the corpus on this machine."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from glue_core import corpus, files, paths
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, show
from glue_core.corpus.importing import summary
from glue_core.corpus.status import SPLITS, categories_of, needed, status_of
from glue_core.errors import InputError, unknown
from glue_core.export import inputs
from glue_core.text import counted, listed

app = typer.Typer(
    help="Download, import, list or export the benchmark's data.", no_args_is_help=True
)


@app.command()
def fetch(
    split: Annotated[
        str | None,
        typer.Option(help="train, dev, test or all. Default: every split that can be scored."),
    ] = None,
    tasks: options.Tasks = None,
    force: Annotated[
        bool, typer.Option("--force", help="Download again, even if you already have it.")
    ] = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Download the dev sets, their categories, the diagnostic sets and the public test labels."""
    declared = load_benchmark(benchmark)
    splits = SPLITS if split == "all" else options.items(split)
    for name in splits:
        if name not in SPLITS:
            raise unknown("split", name, SPLITS)
    wanted = needed(declared.select(tasks) or declared.tasks.values(), splits)
    with show.progress() as progress:
        failures = corpus.fetch(wanted, progress, force=force)
        untagged = corpus.fetch_tags(wanted, progress, force=force)
    reasons: dict[str, list[str]] = {}
    for (task, name), reason in failures.items():
        reasons.setdefault(reason, []).append(f"{task.name} {name}")
    for (task, _), why in untagged.items():
        reasons.setdefault(corpus.as_text(why), []).append(f"the categories of {task.name}")
    lines = [f"Could not get {listed(names)}: {reason}" for reason, names in reasons.items()]
    # Categories, challenge sets and test labels are extras, and not every mirror has them.
    if any(
        (task.in_zip or tasks) and (splits or task.diagnostic or name != "test")
        for task, name in failures
    ):
        raise InputError("\n".join(lines))
    for line in lines:
        show.note(f"Warning: {line}")
    _print(declared, as_json)


@app.command("import")
def import_(
    path: Annotated[
        Path, typer.Argument(help="A folder or zip: glue_data/, or the Hugging Face Hub's files.")
    ],
    hidden: Annotated[
        bool, typer.Option("--hidden", help="Use its test labels for scoring, but never show them.")
    ] = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Import data that you already have."""
    declared = load_benchmark(benchmark)
    with show.progress() as progress:
        imported = corpus.import_corpus(declared, path, progress, hidden=hidden)
    show.note(summary(imported))
    _print(declared, as_json)


@app.command()
def status(benchmark: options.Benchmark = "glue", as_json: options.Json = False) -> None:
    """List the data that is on this machine."""
    _print(load_benchmark(benchmark), as_json)


@app.command()
def export(
    task: Annotated[str, typer.Option(help="The task to export.")],
    split: options.Split = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="The file to write: .tsv, .csv, .jsonl or .parquet.",
        ),
    ] = None,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write a task's inputs, without labels, so that you can run your own model on them."""
    chosen = load_benchmark(benchmark).task(task)
    with show.progress() as progress:
        corpus.ensure(chosen, split or "dev", progress)
    frame = inputs.inputs_table(chosen, split or "dev")
    if output:
        files.write_atomically(output, inputs.encode(frame, output.suffix))
        show.note(f"Wrote {counted(len(frame), 'row')} to {output}.")
        if as_json:
            show.document({"task": chosen.key, "rows": len(frame), "file": str(output)})
    elif as_json:
        show.document(frame.to_dict("records"))
    else:
        sys.stdout.buffer.write(inputs.encode(frame, ".tsv"))


def _print(benchmark: Benchmark, as_json: bool) -> None:
    states = {
        key: {split: status_of(task, split) for split in task.splits}
        for key, task in benchmark.tasks.items()
    }
    if as_json:
        tasks = {key: {s: vars(state) for s, state in own.items()} for key, own in states.items()}
        categories = {task.key: categories_of(task) for task in benchmark.tagged}
        show.document({"home": str(paths.home()), "tasks": tasks, "categories": categories})
        return
    rows = (
        [
            benchmark.tasks[key].name,
            *(own[s].words if s in own else "" for s in SPLITS),
            categories_of(benchmark.tasks[key]),
        ]
        for key, own in states.items()
    )
    show.table(["Task", *(split.capitalize() for split in SPLITS), "Categories"], rows)
    show.say(f"The data is saved in {paths.home()}.")
