"""One model's findings and charts as a single HTML file that needs no server and no network."""

import base64
from collections.abc import Iterator, Sequence

import numpy as np
from markupsafe import Markup

from glue_core import corpus
from glue_core.analysis import breakdown, diagnostics, examples
from glue_core.analysis.board import overall
from glue_core.analysis.category_sets import CategorySet
from glue_core.analysis.findings import Finding, profile
from glue_core.analysis.verdict import standing
from glue_core.benchmark import Task
from glue_core.charts import behaviour, saving, scores
from glue_core.charts.style import Chart
from glue_core.errors import InputError
from glue_core.export import cards, plots
from glue_core.export.html import render
from glue_core.export.tables import signature
from glue_core.store import NO_PREDICTIONS, Entry, metadata

EXAMPLES = 3  # for each finding, and each task's most confident errors


def report_html(
    entry: Entry,
    entries: tuple[Entry, ...],
    tasks: Sequence[Task],
    progress: corpus.Progress | None = None,
) -> str:
    """`entries` are those among which similar runs are sought."""
    if entry.published:
        raise InputError(f"'{entry.name}' is published, with {NO_PREDICTIONS}. Choose a run.")
    answered = [task for task in tasks if entry.answered(task.key)]
    found, sections = profile(entry, entries), []
    for done, task in enumerate(answered):
        if progress:
            progress(done, len(answered), "Drawing the charts")
        sections.append((task, list(_figures(entry, task)), _confident_errors(entry, task)))
    card = entry.runs[0].card  # all seeds are scored on the same draws
    facts = (f"{key}: {metadata.shown(value)}" for key, value in entry.columns.items())
    return str(
        render(
            "report.html",
            title=f"{entry.name} on {entry.benchmark.name}",
            standing=standing(overall(entry)),
            notes=[*entry.notes, *facts],
            scores=plots.task_scores(entry),
            findings=cards.findings(
                (f, _examples(entry, f), None, "") for f in found.findings if f.task in answered
            ),
            method=found.method,
            tasks=sections,
            signature=signature(card.resamples, card.seed),
        )
    )


def _examples(entry: Entry, finding: Finding) -> Markup:
    task = finding.task
    if not finding.readable(entry):
        return Markup()
    return cards.cards(
        task, entry.split, cards.one_a_pair(task, finding.rows(entry))[:EXAMPLES], [entry]
    )


def _confident_errors(entry: Entry, task: Task) -> Markup:
    if not corpus.gold(task, entry.split) or not breakdown.confidence(entry, task):
        return Markup()
    wrong = breakdown.most_confident_first(
        entry, task, np.flatnonzero(examples.failing(entry, task))
    )
    return cards.cards(task, entry.split, wrong[:EXAMPLES], [entry])


def _figures(entry: Entry, task: Task) -> Iterator[tuple[str, str]]:
    """Each chart as an image, with its caption."""
    if chart := behaviour.answers(entry, task, "residual"):
        yield _image(chart, 300), "Its answers against the true ones."
    for chosen in (CategorySet(task, key) for key in task.tag_sets):
        if diagnostics.diagnosable([entry], task, chosen.key):
            yield _image(scores.categories(entry, chosen), 300), "Its score in each category."
    if not corpus.gold(task, entry.split):
        return
    if chart := behaviour.facets(entry, task):
        yield _image(chart, 280), "By kind of example, with 95% confidence intervals."
    if calibrated := breakdown.calibration(entry, task):
        yield (
            _image(behaviour.calibration(entry, task), 280),
            breakdown.miscalibration(calibrated[1]),
        )


def _image(chart: Chart, width: int) -> str:
    svg = saving.render(chart, "svg", width)
    return f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
