"""One model's findings and charts as a single HTML file that needs no server and no network."""

import base64
from collections.abc import Iterator, Sequence
from html import escape
from importlib.metadata import version

import numpy as np

from glue_core import corpus
from glue_core.analysis import breakdown, diagnostics, examples
from glue_core.analysis.board import overall
from glue_core.analysis.findings import Finding, profile
from glue_core.analysis.verdict import standing
from glue_core.benchmark import Task
from glue_core.charts import behaviour, saving, scores
from glue_core.charts.style import Chart
from glue_core.errors import InputError
from glue_core.export import cards
from glue_core.store import NO_PREDICTIONS, Entry, metadata
from glue_core.text import rounded

EXAMPLES = 3  # for each finding, and each task's most confident errors
_STYLE = """
body{font:16px/1.5 system-ui,sans-serif;color:#1c1f26;background:#fff;
  max-width:62rem;margin:2rem auto;padding:0 1rem}
h2{margin-top:2.2rem;border-bottom:1px solid #ddd}
figure{display:inline-block;vertical-align:top;margin:.5rem 1.5rem .5rem 0;max-width:100%}
img{max-width:100%}
figcaption,.quiet{color:#5b6170;font-size:.88rem}
summary{cursor:pointer;margin:.35rem 0}
"""


def report_html(
    entry: Entry,
    entries: tuple[Entry, ...],
    tasks: Sequence[Task],
    progress: corpus.Progress | None = None,
) -> str:
    """`entries` are those among which comparable runs are sought."""
    benchmark = entry.benchmark
    if entry.published:
        raise InputError(f"'{entry.name}' is published, with {NO_PREDICTIONS}. Choose a run.")
    answered = [task for task in tasks if entry.answered(task.key)]
    body = [f"<h1>{escape(entry.name)}</h1>", *_summary(entry)]
    if answered:
        found = profile(entry, entries)
        held = [finding for finding in found.findings if finding.task in answered]
        body += ["<h2>Findings</h2>", *(_finding(entry, finding) for finding in held)]
        body.append(_quiet(found.method))
    for done, task in enumerate(answered):
        if progress:
            progress(done, len(answered), "Drawing the charts")
        body += _task(entry, task)
    card = entry.runs[0].card  # all seeds are scored on the same draws
    body.append(
        _quiet(
            f"Glueboard {version('glueboard')}; {card.resamples:,} bootstrap draws, seed "
            f"{card.seed}. Quoted examples belong to their corpora's authors, whose terms apply."
        )
    )
    return (
        '<!doctype html><html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width,initial-scale=1">'
        f"<title>{escape(entry.name)} on {escape(benchmark.name)}</title>"
        f"<style>{_STYLE}{cards.STYLE}</style><body>{''.join(body)}</body></html>"
    )


def _summary(entry: Entry) -> Iterator[str]:
    yield f"<p>{escape(standing(overall(entry)))}</p>"
    yield from map(_quiet, entry.notes)
    yield from (_quiet(f"{key}: {metadata.shown(value)}") for key, value in entry.columns.items())
    if entry.scores:
        yield _figure(scores.tasks(entry), "Each task's score, with its 95% interval.", 560)


def _finding(entry: Entry, finding: Finding) -> str:
    task, shown = finding.task, "<p>The examples need the corpus.</p>"
    if corpus.gold(task, entry.split):
        wanted = examples.Filter(tuple(filter(None, [finding.category])), finding.slice)
        outcome = (examples.failing if finding.behind else examples.passing)(entry, task)
        rows = np.flatnonzero(examples.matching(task, entry.split, wanted) & outcome)
        shown = cards.cards(task, entry.split, cards.one_a_pair(task, rows)[:EXAMPLES], [entry])
    word = "Behind" if finding.behind else "Ahead"
    return f"<details><summary><b>{word}.</b> {escape(finding.sentence)}</summary>{shown}</details>"


def _task(entry: Entry, task: Task) -> Iterator[str]:
    yield f"<h2>{escape(task.name)}</h2>{_quiet(task.description)}"
    if chart := behaviour.answers(entry, task, "residual"):
        yield _figure(chart, "Its answers against gold.", 300)
    if task.tag_sets and diagnostics.diagnosable([entry], task):
        caption = "By category. Label mixes differ between them."
        yield _figure(scores.categories(entry, task), caption, 300)
    if not corpus.gold(task, entry.split):
        return
    if chart := behaviour.facets(entry, task):
        yield _figure(chart, "By kind of row, with 95% intervals.", 280)
    if calibrated := breakdown.calibration(entry, task):
        caption = f"Calibration: expected error {rounded(calibrated[1])} points."
        yield _figure(behaviour.calibration(entry, task), caption, 280)
        wrong = breakdown.most_confident_first(
            entry, task, np.flatnonzero(examples.failing(entry, task))
        )
        shown = cards.cards(task, entry.split, wrong[:EXAMPLES], [entry])
        yield f"<details><summary>Its most confident errors</summary>{shown}</details>"


def _quiet(text: str) -> str:
    return f'<p class="quiet">{escape(text)}</p>'


def _figure(chart: Chart, caption: str, width: int) -> str:
    """As an image, an SVG can run no script and load nothing."""
    svg = saving.render(chart, "svg", width)
    source = f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}"
    text = escape(caption)
    return f'<figure><img src="{source}" alt="{text}"><figcaption>{text}</figcaption></figure>'
