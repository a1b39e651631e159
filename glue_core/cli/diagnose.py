"""`glueboard diagnose`: a model by category of the diagnostic set."""

from typing import Annotated, Any

import typer

from glue_core import lookup
from glue_core.benchmark import Task, load_benchmark
from glue_core.cli import options, show
from glue_core.export.documents import diagnosis_document
from glue_core.intake import Hints
from glue_core.scoring import DRAWS, SEED
from glue_core.scoring.scorecard import ROUGH
from glue_core.text import DASH, counted, rounded, span


def diagnose(
    a: options.Subject,
    failures: Annotated[
        str | None, typer.Option(help="Print the wrong examples of this category, or of All.")
    ] = None,
    task: options.Task = None,
    split: options.Split = None,
    labels: options.Labels = None,
    column: options.Column = None,
    keep_invalid: options.KeepInvalid = False,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Score a model by phenomenon. `--task probe` picks the probe suite."""
    hints = Hints(task, split, options.labels(labels), column, keep_invalid)
    with show.progress() as progress:
        query = lookup.Query(load_benchmark(benchmark), hints, resamples, seed, progress)
        entry, tagged = lookup.diagnosed(a, query, examples=failures is not None)
    document = diagnosis_document(entry, tagged, failures)
    if as_json:
        show.document(document)
        return
    show.say(f"{entry.name} on {tagged.name}. {tagged.note}".strip())
    if failures is None:
        _categories(tagged, document)
    else:
        _failures(tagged, failures, document["failures"])


def _categories(task: Task, document: dict[str, Any]) -> None:
    figures = {"All": document["overall"], **document["categories"], **document["domains"]}
    rows = [
        [
            {"fine": "  ", "domain": f"{f['heading']}: "}.get(f["level"], "") + name,
            f"{f['n']:,}" if f["n"] else DASH,
            str(f["families"] or DASH),
            rounded(f["score"]),
            span(f["interval"]) + (" ~" if f["rough"] else "  "),
            rounded(f["accuracy"]),
        ]
        for name, f in figures.items()
    ]
    show.table(["Category", "Rows", "Families", task.measure, "95% interval", "Accuracy"], rows)
    if any(f["rough"] for f in figures.values()):
        show.say(f"~ A rough interval: {ROUGH}.")
    if pairs := document["pairs"]:
        show.say(
            f"Both directions are right in {rounded(pairs['both_right'])}% of {pairs['pairs']} "
            f"pairs. Of the {pairs['asymmetric']} whose labels differ, "
            f"{rounded(pairs['same_answer'])}% get one answer both ways."
        )
    show.say("Compare models within a category, not categories within a model: label mixes differ.")


def _failures(task: Task, category: str, failures: list[dict[str, Any]]) -> None:
    show.say(f"{counted(len(failures), 'failure')} in {category}.")
    for failure in failures:
        show.say(f"\nRow {failure['index']} ({failure['tags']})")
        for field in (*task.inputs, "gold", "prediction"):
            show.say(f"  {field + ':':<12}{failure[field]}")
