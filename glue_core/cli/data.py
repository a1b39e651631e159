"""`glueboard data`: the corpus on this machine."""

import math
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Literal

import typer

from glue_core import datasets, paths
from glue_core.benchmark import Benchmark, Task, load_benchmark
from glue_core.benchmark.prompts import read_prompts
from glue_core.cli import options, own_files, show
from glue_core.cli.output import Force, Writer
from glue_core.datasets import batch, inputs
from glue_core.datasets.download import in_words
from glue_core.datasets.importing import summary
from glue_core.datasets.status import SPLITS, categories_of, needed, status_of
from glue_core.errors import InputError, unknown
from glue_core.notices import fix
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
        failures = datasets.fetch(wanted, progress, force=force)
        untagged = datasets.fetch_tags(wanted, progress, force=force)
    lines = in_words(failures, untagged)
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
    use: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="With --hidden, the file that counts if two disagree."),
    ] = None,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Import data that you already have."""
    declared = load_benchmark(benchmark)
    if use and not hidden:
        raise InputError("--use chooses among files of hidden labels. Pass --hidden too.")
    choose = show.choose if show.can_ask() else None
    with show.progress() as progress:
        imported = datasets.import_corpus(
            declared, path, progress, hidden=hidden, use=use or (), choose=choose
        )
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
    force: Force = False,
    form: Annotated[
        Literal["table", "openai-batch"],
        typer.Option("--format", help="A table of inputs, or requests for OpenAI's Batch API."),
    ] = "table",
    model: Annotated[str | None, typer.Option(help="The model that a batch asks.")] = None,
    prompts: Annotated[
        str | None, typer.Option(help="A TOML file of your own prompts for a batch.")
    ] = None,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write a task's inputs, without labels, so that you can run your own model on them."""
    declared = load_benchmark(benchmark)
    chosen = declared.task(task)
    writer = Writer("data export", force, partial(own_files.is_inputs, benchmark=declared))
    if form == "openai-batch":
        _export_batch(chosen, split or "dev", model, prompts, output, writer, as_json=as_json)
        return
    if model or prompts:
        raise InputError("A model and prompts are for a batch. Pass --format openai-batch too.")
    if output:  # its texts are checked too, once the corpus is here
        by_headings = partial(own_files.has_input_headings, benchmark=declared)
        replace(writer, recognises=by_headings).check(output)
    with show.progress() as progress:
        datasets.ensure(chosen, split or "dev", progress)
    frame = inputs.inputs_table(chosen, split or "dev")
    if output:
        writer.write({output: inputs.encode(frame, output.suffix)})
        show.note(f"Wrote {counted(len(frame), 'row')} to {output}.")
        if as_json:
            show.document({"task": chosen.key, "rows": len(frame), "file": str(output)})
    elif as_json:
        show.document(frame.to_dict("records"))
    else:
        sys.stdout.buffer.write(inputs.encode(frame, ".tsv"))


def _export_batch(
    task: Task,
    split: str,
    model: str | None,
    style: str | None,
    output: Path | None,
    writer: Writer,
    *,
    as_json: bool,
) -> None:
    if not (model and model.strip()):
        raise InputError("Each request of a batch names its model.", fix("To name it,", model=None))
    if (output and output.suffix.casefold() != ".jsonl") or (as_json and not output):
        raise InputError("A batch is a JSON Lines file. Pass -o with a name that ends in .jsonl.")
    benchmark = load_benchmark(task.benchmark)
    prompts = read_prompts(style or "instruct", benchmark)
    if style and not prompts.keys() & {task.key, task.trains_on}:
        raise InputError(f"{style} has no prompt for {task.name}. Add a [{task.key}] table to it.")
    rows = task.split(split).rows
    if output:
        writer.check(*_batch_files(output, math.ceil(rows / batch.MAX_REQUESTS)))
    with show.progress() as progress:
        datasets.ensure(task, split, progress)
    parts = batch.files(benchmark, task, split, model.strip(), prompts)
    if output is None:
        if parts[1:]:
            raise InputError(f"{task.name} needs {len(parts)} batches. Pass -o with a file name.")
        sys.stdout.buffer.write(parts[0])
        return
    names = _batch_files(output, len(parts))
    writer.write(dict(zip(names, parts, strict=True)))
    show.note(f"Wrote {counted(rows, 'request')} to {listed(map(str, names))}.")
    words = batch.asked(benchmark, task, prompts).answers
    labels = task.labels if len(words) == len(task.labels) else task.unfolded.labels
    own = ",".join(f"{word}={label}" for word, label in zip(words, labels, strict=False))
    flags = {"benchmark": benchmark.key} if benchmark.key != "glue" else {}
    flags |= {"name": model.strip()} | ({"answers": own} if style and own else {})
    command = f"glueboard add OUTPUT.jsonl {show.as_flags(flags).removeprefix('pass ')}"
    show.note(f"When the batch is done, run `{command}`.")
    if as_json:
        show.document({"task": task.key, "rows": rows, "files": [*map(str, names)]})


def _batch_files(output: Path, parts: int) -> list[Path]:
    if parts == 1:
        return [output]
    return [output.with_stem(f"{output.stem}-{n}") for n in range(1, parts + 1)]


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
