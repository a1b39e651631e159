"""`glueboard compare`: is the gap between two models real?"""

from collections.abc import Iterable
from typing import Annotated

import typer

from glue_core import lookup
from glue_core.analysis.compare import Comparison, Gap
from glue_core.analysis.contrast import contrast
from glue_core.analysis.findings import slice_sentence
from glue_core.analysis.inference import significant
from glue_core.analysis.verdict import verdict
from glue_core.benchmark import load_benchmark
from glue_core.cli import options, show
from glue_core.export.documents import comparison_document
from glue_core.export.render import RENDERERS
from glue_core.export.tables import comparison_table
from glue_core.intake import Hints
from glue_core.scoring import DRAWS, SEED
from glue_core.text import DASH, p_value, rounded, span


def compare(
    a: options.Subject,
    b: Annotated[str, typer.Argument(help="Another. Differences are B minus A.")],
    task: options.Task = None,
    tasks: options.Tasks = None,
    preset: options.Preset = None,
    split: options.Split = None,
    labels: options.Labels = None,
    column: options.Column = None,
    keep_invalid: options.KeepInvalid = False,
    resamples: options.Resamples = DRAWS,
    seed: options.Seed = SEED,
    output: options.Format = "table",
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Compare two runs, groups, published entries or files."""
    hints = Hints(task, split, options.labels(labels), column, keep_invalid)
    with show.progress() as progress:
        query = lookup.Query(load_benchmark(benchmark), hints, resamples, seed, progress)
        comparison = lookup.comparison(a, b, query, options.items(tasks), preset)
    if as_json or output == "json":
        show.document(comparison_document(comparison))
    elif output == "table":
        _print(comparison)
    else:
        print(RENDERERS[output](comparison_table(comparison)), end="")


def _print(comparison: Comparison) -> None:
    said, within = verdict(comparison), contrast(comparison)
    for sentence in (said.headline, *said.details):
        show.say(sentence)
    show.say(f"\nA is {comparison.a.name}; B is {comparison.b.name}.")
    _table("Task", [*comparison.tasks.values(), *filter(None, [comparison.overall])])
    for key, gaps in within.categories.items():
        benchmark = comparison.average.benchmark
        shown = [
            g
            for name, g in gaps.items()
            if significant(g.p_adjusted) or not benchmark.category(name).parent
        ]
        _table(f"{benchmark.tasks[key].name} category", shown)
    if within.categories:
        show.say("Fine categories are listed where the gap holds; --json has them all.")
    for piece in within.slices:
        if significant(piece.p_adjusted):
            show.say(slice_sentence(piece, "B", "A"))
    for sentence in said.caveats:
        show.say(sentence)


def _table(subject: str, gaps: Iterable[Gap]) -> None:
    rows = [
        [
            g.name,
            rounded(g.a),
            rounded(g.b),
            rounded(g.difference, signed=True),
            span(g.interval, signed=True),
            p_value(g.p_adjusted),
            *(f"{g.agreement[side]:,}" if g.agreement else DASH for side in ("only_a", "only_b")),
            g.measure if g.n else "",
        ]
        for g in gaps
    ]
    header = [
        subject,
        "A",
        "B",
        "B - A",
        "95% interval",
        "Adjusted p",
        "Only A",
        "Only B",
        "Metric",
    ]
    kept = [i for i in range(len(header)) if any(row[i] not in ("", DASH) for row in rows)]
    show.table([header[i] for i in kept], ([row[i] for i in kept] for row in rows))
