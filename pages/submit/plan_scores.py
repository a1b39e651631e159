"""What a plan would save, with its scores: one run's tasks, a table's models or a sweep's grid."""

from collections.abc import Sequence

import streamlit as st

from glue_core import store
from glue_core.benchmark import Benchmark
from glue_core.notices import Notice, notice
from glue_core.render import html_table
from glue_core.results.model.standing import own_score, score_on_the_board
from glue_core.results.submitting.many_runs import ScoredRuns
from glue_core.results.submitting.score import ScoreResult, annotated
from glue_core.results.submitting.self_reported import TableResult
from glue_core.results.submitting.sweep_table import by_setting
from glue_core.store import Run, methods
from glue_core.submissions import Plan
from glue_core.text import counted, listed, markdown, rounded
from pages.shared import averages, frame, links, missing_data, show, signing_in
from pages.submit import run_forms


def headline(plan: Plan, runs: Sequence[Run]) -> None:
    """Say in a sentence what was read."""
    if plan.kind == "table":
        st.markdown(TableResult(plan, runs).sentence(show.MARKDOWN))
    elif plan.kind == "run":
        sentence = _card(plan, runs[0]).sentence(show.MARKDOWN)
        st.markdown(_average(plan.benchmark, runs[0]) or sentence)
    else:
        groups = {run.info.group or run.name for run in runs}
        settings = {methods.order(run) for run in runs if run.info.settings}
        seeds = {run.info.seed for run in runs} - {None}
        counts = {"method": len(groups), "setting": len(settings), "seed": len(seeds)}
        parts = listed(counted(count, noun) for noun, count in counts.items() if count)
        of = f": {parts}" if len(groups) < len(runs) else ""
        st.markdown(f"Read **{counted(len(runs), 'run')}**{of}.")


def scores(plan: Plan, runs: Sequence[Run]) -> None:
    """Draw the scores, the warnings on them, and an offer of any labels that they lack."""
    notes: list[Notice] = []
    if plan.kind == "table":
        result = TableResult(plan, runs)
        table, warnings, notes = result.table(), result.remarks(), [*result.notes()]
    elif plan.kind == "run":
        card = _card(plan, runs[0])
        table, warnings = card.table(), [*_twins(plan.benchmark, runs[0]), *card.remarks()]
    else:
        table, warnings = by_setting(plan.benchmark, runs), ScoredRuns(plan, runs).remarks()
    run_forms.first_of(warnings, st.warning, "warning")
    if table.rows:
        show.markup(html_table.write(table), "scores")
    if notes:
        st.caption("  \n".join(map(frame.worded, notes)))
    for run in runs:
        for task in (plan.benchmark.tasks[key] for key in run.card.unscored):
            if missing_data.can_be_had(task, run.info.split):
                missing_data.has_labels(task, run.info.split, "score your predictions")
                return


def _card(plan: Plan, run: Run) -> ScoreResult:
    return ScoreResult.of(annotated(run.card, plan.runs[0].submission))


def _average(benchmark: Benchmark, run: Run) -> str | None:
    """Give the score of a run that has only some tasks, as its page will."""
    card, entry = run.card, store.entry_of("", [run])
    if card.score is not None or card.unscored or not entry.scores:
        return None
    average = averages.average_in(links.ranking_view(entry, "", "", shared=False), benchmark)
    row = own_score(entry, average)
    sentence = f"{markdown(row.average.title)} on {card.split}: **{rounded(row.score)}**."
    if other := score_on_the_board(row, average):
        return f"{sentence} The board will rank it with {markdown(other)}."
    return sentence


def _twins(benchmark: Benchmark, run: Run) -> list[Notice]:
    visible = signing_in.visitor().runs(benchmark)
    same = store.twins(benchmark, run.card.predictions) if run.predictions else []
    names = [twin.name for twin in same if twin in visible]
    message = f"These are exactly the same predictions as those of {listed(names)}."
    return [notice(message, code="same_predictions")] if names else []
