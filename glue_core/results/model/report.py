"""What should a reader know of one model?"""

from glue_core import datasets, store
from glue_core.render.report import report_html
from glue_core.results.lookup import Query, all_entries, candidates
from glue_core.scoring import score_run
from glue_core.store import Run
from glue_core.submissions import Results


def report(what: Results, query: Query) -> tuple[str, str]:
    """The model's name, and one HTML file about it."""
    benchmark, entry = query.benchmark, candidates(what, query)[0]
    tasks = benchmark.select(query.options.task) or list(benchmark.tasks.values())
    datasets.ensure_labels([t for t in tasks if entry.answered(t.key)], entry.split, query.progress)
    run = entry.run
    if run and (run.card.resamples, run.card.seed) != (query.resamples, query.seed):
        datasets.ensure_labels(
            [benchmark.tasks[key] for key in run.predictions], entry.split, query.progress
        )
        card, _ = score_run(
            benchmark,
            entry.split,
            run.predictions,
            run.info.reported,
            reported_rows=run.info.reported_rows,
            resamples=query.resamples,
            seed=query.seed,
        )
        entry = store.entry_of(entry.name, [Run(run.info, card, unsaved=run.predictions)])
    return entry.name, report_html(entry, tuple(all_entries(benchmark)), tasks, query.progress)
