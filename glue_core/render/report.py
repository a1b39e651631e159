"""Write one model's report as a single HTML file that needs no server and no network."""

from glue_core import datasets
from glue_core.render import cards, html, html_table
from glue_core.render.charts import saving, scatter
from glue_core.results.diagnostics import answers
from glue_core.results.model import scores
from glue_core.results.model.report import Report
from glue_core.results.result import signature
from glue_core.text import PLAIN


def write(report: Report, progress: datasets.Progress | None = None) -> str:
    """Write the scores, the findings, and a chapter on each task."""
    entry, chapters = report.entry, []
    for done, task in enumerate(report.answered):
        if progress:
            progress(done, len(report.answered), "Writing the report")
        chart, errors = scatter.answers(entry, task, "residual"), report.confident_errors(task)
        chapter = {
            "task": task,
            "sentences": list(report.sentences(task)),
            "image": (saving.as_address(chart), answers.title(entry, task)) if chart else None,
            "tables": [(table.title, html_table.write(table)) for table in report.tables(task)],
            "errors": cards.cards(errors) if errors and len(errors.rows) else "",
        }
        chapters.append(chapter)
    plot, findings = scores.scores_plot(entry), report.findings()
    card = entry.runs[0].card  # all seeds are scored on the same draws
    page = html.render(
        "report.html",
        title=f"{entry.name} on {entry.benchmark.name}",
        sentence=scores.sentence(entry, PLAIN),
        notes=list(report.notes()),
        scores=html_table.write(plot) if plot.rows else "",
        findings=cards.findings(findings),
        chapters=chapters,
        signature=f"{signature(card.resamples, card.seed)} Quoted examples belong to the authors "
        "of their datasets, whose terms apply.",
    )
    return str(page)
