"""A diagnostic set of minimal pairs, as AX-g: each model's parity, and the pairs that break it."""

import streamlit as st

from glue_core.analysis.average import Average, Part
from glue_core.analysis.diagnostics import examples
from glue_core.analysis.leaderboard.ranking import on_one_part, with_answers
from glue_core.benchmark import Benchmark, Task
from glue_core.render import cards, plots
from glue_core.render.html import Link
from glue_core.store import with_seeds
from glue_core.text import markdown, rounded
from pages.diagnostics.view import DiagnosticsView
from pages.shared import boards, controls, example_list, frame, missing_data, show

PARITY = "gender_parity"
SUMMARY = "Whether a pronoun's gender changes the answer"


def sets(benchmark: Benchmark) -> list[Task]:
    return [t for t in benchmark.tasks.values() if PARITY in t.metrics and not t.tag_sets]


def draw(view: DiagnosticsView, task: Task) -> None:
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
        broken = examples.broken_pairs(entry, task)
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
            st.html(cards.pair_cards(task, entry.split, page, [entry]))


def _every_model(view: DiagnosticsView, task: Task) -> None:
    benchmark = frame.benchmark()
    cited = (entry for entry in frame.entries("test") if entry.published)
    entries = {entry.name: entry for entry in (*cited, *boards.runs())}
    part = Part(benchmark, task.unit, ((task.key, PARITY),))
    others = [metric for metric in task.metrics if metric != PARITY]

    def beside(name: str) -> str:
        own = entries[name].scores[task.key]
        return ", ".join(f"{task.metric_name(m)} {rounded(own.get(m))}" for m in others)

    def link(name: str) -> Link:
        if entries[name].answered(task.key):
            return view.link_to(to_examples=True, model=name)
        return boards.to_model(entries[name], boards.board_name(benchmark, "test"))

    points = on_one_part(list(entries.values()), Average(benchmark, (part,)), "test")
    if points := [point._replace(note=beside(point.name)) for point in points]:
        show.table(
            plots.plot(points, "Model", part.measure, link=link, chosen=view.model, title=task.name)
        )
