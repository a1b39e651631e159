"""A diagnostic set of minimal pairs, as AX-g: each model's parity, and the pairs that break it."""

import streamlit as st

from glue_core.benchmark import Benchmark, Task
from glue_core.render import cards
from glue_core.render.html import Link
from glue_core.results.diagnostics.example_lists import broken_pairs, with_answers
from glue_core.results.diagnostics.many_models import PARITY, parity_plot
from glue_core.results.links import ToModel
from glue_core.results.table import Target
from glue_core.store import with_seeds
from glue_core.text import markdown, rounded
from pages.diagnostics.view import DiagnosticsView
from pages.shared import boards, controls, example_list, frame, links, missing_data, show

SUMMARY = "Whether a pronoun's gender changes the answer"


def sets(benchmark: Benchmark) -> list[Task]:
    """List a benchmark's sets of minimal pairs."""
    return [t for t in benchmark.tasks.values() if PARITY in t.metrics and not t.tag_sets]


def draw(view: DiagnosticsView, task: Task) -> None:
    """Draw one run's broken pairs, beside every model's parity."""
    show.notes([task.description, f"For example: {task.example}" if task.example else ""])
    runs = with_seeds(with_answers(boards.runs(), task))
    if not (runs or view.model):
        boards.nothing_yet(
            f"No run has answered {task.name} yet. With one, this page lists the pairs that break "
            "parity."
        )
        _every_model(view, task)
        return
    left, right = st.columns([3, 2], gap="medium")
    with left:
        name = controls.select(view, "model", "Model", runs, width=360)
    with right:
        _every_model(view, task)
    entry = controls.found(runs, name, f"run with answers to {task.name} named")
    with left:
        if not missing_data.has_labels(task, entry.split):
            return
        pairs = task.split(entry.split).rows // 2
        broken = broken_pairs(entry, task)
        with st.container(horizontal=True, vertical_alignment="center"):
            who = (
                f"At least half of the seeds of **{markdown(name)}** give"
                if entry.is_group
                else f"**{markdown(name)}** gives"
            )
            st.markdown(
                f"{who} another answer when the pronoun changes, in "
                f"**{len(broken):,} of the {pairs:,} pairs**. Its "
                f"{task.metric_name(PARITY)} is {rounded(entry.on(task).metrics[PARITY])}.",
                width="stretch",
            )
            page = controls.pager(view, broken, example_list.PAGE)
        if page:
            marks = frame.marks_for_cards()
            show.markup(cards.pair_cards(task, entry.split, page, [entry], marks), "examples")


def _every_model(view: DiagnosticsView, task: Task) -> None:
    def link(target: Target) -> Link:
        if isinstance(target, ToModel) and target.entry.answered(task.key):
            return view.link_to(to_examples=True, model=target.entry.name)
        return links.to(target)

    cited = (entry for entry in frame.entries("test") if entry.published)
    entries = list({entry.name: entry for entry in (*cited, *boards.runs())}.values())
    if entries and (plot := parity_plot(entries, task, view.model)).rows:
        show.table(plot, link=link)
