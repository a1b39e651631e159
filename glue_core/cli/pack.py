"""`glueboard pack`: write the zip that the benchmark's server accepts."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from glue_core import ingest, store, submissions
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.cli import options, own_files, reading, show
from glue_core.cli.output import Force, Writer
from glue_core.errors import InputError
from glue_core.ingest import ReadOptions
from glue_core.predictions import Predictions
from glue_core.submissions import pack as packing

Sources = Annotated[
    list[str], typer.Argument(help="Files of test predictions, a folder, a zip, or a run's name.")
]
Output = Annotated[Path, typer.Option("--output", "-o", help="The zip to write.")]
Fill = Annotated[
    bool, typer.Option("--fill-missing", help="Write a constant prediction for each missing task.")
]


@reading.with_flags(without=["keep_invalid"])
def pack(
    sources: Sources,
    output: Output,
    read_options: ReadOptions,
    force: Force = False,
    fill_missing: Fill = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Write test predictions as the zip that gluebenchmark.com accepts."""
    chosen = load_benchmark(benchmark)
    if output.is_dir():
        raise InputError(
            f"{output} is a folder. Pass -o with a file name, such as submission.zip.",
            code="output_is_folder",
        )
    if output.resolve() in [Path(source).resolve() for source in sources]:
        raise InputError(
            f"{output} is also an input, and would be overwritten. Pass -o with another name.",
            code="output_is_input",
        )
    writer = Writer("pack", force, partial(own_files.is_submission, benchmark=chosen))
    writer.check(output)
    found, predictions = _predictions(sources, output, chosen, read_options)
    packed = packing.pack(chosen, predictions, fill_missing=fill_missing, split=found)
    writer.write({output: packed.content})
    for note in packed.notes:
        show.note(f"Note: {note}")
    if as_json:
        show.document({"output": str(output), "notes": packed.notes})
    else:
        show.say(f"Wrote {output}.")


def _predictions(
    sources: list[str], output: Path, benchmark: Benchmark, read_options: ReadOptions
) -> tuple[str, Mapping[str, Predictions]]:
    if len(sources) == 1 and not Path(sources[0]).exists():
        try:
            run = store.find_run(benchmark, sources[0])
        except InputError as error:
            raise InputError(
                f"{sources[0]} is not a file or folder. {error}", code="no_such_file"
            ) from error
        wanted = [task.key for task in benchmark.select(read_options.task)] or run.predictions
        return run.info.split, {k: p for k, p in run.predictions.items() if k in wanted}
    uploads = ingest.gather([Path(source) for source in sources], without=output)
    # Labels would only check the order of class numbers, which is no reason to need a network.
    submission = submissions.read_one_run(
        uploads, benchmark, read_options, usual_split="test", download=False
    )
    show.files_read(submissions.plan_of([submission], benchmark))
    show.warn(benchmark.naming_tasks(submission.notices))
    return submission.split, submission.predictions
