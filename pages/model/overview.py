"""The Overview tab: what stands out, beside a run's scores."""

import streamlit as st

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.render.html import Link
from glue_core.results.check.check import as_typed
from glue_core.results.diagnostics import findings
from glue_core.results.links import ToTask
from glue_core.results.model.scores import scores_plot
from glue_core.results.table import Target
from glue_core.store import Entry
from glue_core.store.entry import SCORES_ALONE
from glue_core.text import listed
from pages.leaderboard.view import LeaderboardView
from pages.model.view import ModelView
from pages.shared import boards, missing_data, show


def draw(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    """Draw the tab. `tasks` are those for which the run has predictions on public labels."""

    def link(target: Target) -> Link:
        assert isinstance(target, ToTask)
        return view.link_to(view="By task", task=target.task.name)

    left, right = st.columns([5, 4], gap="medium") if tasks else (None, st.container())
    with right:
        if (plot := scores_plot(entry)).rows:
            show.table(plot, link=link)
        show.notes(entry.info.notes)
        _explain_unscored(entry)
        _lead_to_a_check(view, entry)
    if left:
        with left:
            _what_stands_out(view, entry, tasks)
    elif entry.withheld:
        show.notes([SCORES_ALONE])
    else:
        show.notes(["Findings and examples need predictions on public labels."])


def _what_stands_out(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    with st.spinner("Searching for what sets it apart"):
        count, highlights = findings.highlights(entry, boards.runs())
    show.findings(highlights, "What stands out")
    more = (
        f"See all {count} findings" if count > len(highlights.shown) else "See where it fails most"
    )
    show.links({more: view.link_to(["task"], view="Errors")})
    if lacking := next((t for t in tasks.values() if not datasets.gold(t, entry.split)), None):
        missing_data.has_labels(lacking, entry.split, "find more")


def _lead_to_a_check(view: ModelView, entry: Entry) -> None:
    """Take the scores of a run whose backbone is not known to where one can be chosen."""
    if entry.backbone or entry.comes_with_glueboard or entry.split != "dev":
        return
    if scores := as_typed(entry):
        there = LeaderboardView(
            benchmark=view.benchmark, board=view.board, view="Check", score=scores
        )
        show.links({"Are these scores usual for its backbone?": there.link()})


def _explain_unscored(entry: Entry) -> None:
    """Say why some tasks have no score, and offer their labels if those can be downloaded."""
    downloadable = None
    reasons: dict[str, list[str]] = {}
    for key, why in entry.unscored.items():
        task = entry.benchmark.tasks[key]
        if missing_data.can_be_had(task, entry.split):
            why, downloadable = "The data is not on this machine yet.", task
        reasons.setdefault(why, []).append(task.name)
    show.notes(f"Not scored: {listed(names)}. {why}" for why, names in reasons.items())
    if downloadable:
        missing_data.has_labels(downloadable, entry.split, "score this run")
