"""The tab of a run's page on which each category leads to the examples that it gets wrong."""

from collections.abc import Mapping

import streamlit as st

from glue_core.analysis.diagnostics import breakdown, category_scores
from glue_core.analysis.diagnostics.category_scores import OVERALL
from glue_core.analysis.diagnostics.category_sets import CategorySet, answered_by, category_sets
from glue_core.analysis.diagnostics.examples import Filter, group_rule
from glue_core.analysis.diagnostics.findings import MOST_SHOWN
from glue_core.benchmark import Task
from glue_core.render import plots
from glue_core.render.html import Cell, Heading, Line, Link, Section, Table
from glue_core.scoring import CategoryScore
from glue_core.store import Entry
from glue_core.text import counted, listed, markdown, rounded
from pages.diagnostics import own_tags
from pages.diagnostics.view import DiagnosticsView
from pages.model import model_views
from pages.model.view import ModelView
from pages.shared import boards, controls, missing_data, show


def draw(view: ModelView, entry: Entry) -> None:
    sets = {one.name: one for one in answered_by(entry) if one.key}
    own = {
        "Add your own categories": DiagnosticsView(
            benchmark=view.benchmark, set=own_tags.NAME
        ).link()
    }
    if not sets:
        tasks = dict.fromkeys(one.task.name for one in category_sets(entry.benchmark) if one.key)
        those = f" These have: {listed(tasks)}." if tasks else ""
        show.info(f"None of its tasks has categories.{those}")
        show.links(own)
        return
    scored = next((name for name, one in sets.items() if one.task.in_score), None)
    chosen = controls.switch(view, "set", "Set", sets, scored)
    task, categories = chosen.task, chosen.of(entry)
    if not categories:
        if missing_data.has_labels(task, entry.split) and missing_data.has_tags(task, entry.split):
            show.info("None of the examples that it answers is in a category.")
        return
    scored_on = category_scores.examples_scored(entry, task)
    st.markdown(
        f"On {markdown(scored_on)}, it has {markdown(task.measure)} "
        f"**{rounded(entry.on(task).score)}**. Click a category to read its errors there."
    )
    show.notes([chosen.description, category_scores.explanation(task), task.disclosure])
    show.table(_table(entry, chosen, categories), "categories")
    show.notes(
        [
            group_rule([entry], task) if _counts_errors(entry, task, categories) else "",
            "A low score can come from a category's mix of labels, so compare it with other "
            "models before you call it a weakness.",
        ]
    )
    beside = DiagnosticsView(benchmark=view.benchmark, set=chosen.name, model=entry.name)
    whole = {"See it beside other models": beside.link()} if task.key in entry.scores else {}
    show.links(whole | own)
    st.subheader("What stands out", anchor=False)
    profile = model_views.profile_of(entry)
    found = [
        f for f in profile.findings if f.task == task and categories.keys() & f.wanted.categories
    ]
    model_views.show_findings(entry, found[:MOST_SHOWN])
    more = len(found) - MOST_SHOWN
    show.notes(
        [
            "" if found else "No category is significantly better or worse than expected.",
            f"The report has {counted(more, 'more finding')}." if more > 0 else "",
            profile.compared_with(task),
        ]
    )


def _counts_errors(entry: Entry, task: Task, categories: Mapping[str, CategoryScore]) -> bool:
    """Whether the parts of the categories show their errors. If not, they show their scores."""
    parts = {name: one for name, one in categories.items() if one.level == "fine"}
    return bool(parts) and all(
        one.confusion and breakdown.is_countable(entry, task, name) for name, one in parts.items()
    )


def _table(entry: Entry, chosen: CategorySet, categories: Mapping[str, CategoryScore]) -> Table:
    task, scores = chosen.task, category_scores.by_category(entry, chosen.task, chosen.key)
    main = {name: one for name, one in categories.items() if one.level != "fine"}
    with_counts = _counts_errors(entry, task, categories)
    ends = [
        end
        for n in (OVERALL, *main)
        for end in (scores[n]["score"], *(scores[n]["interval"] or ()))
    ]
    axis = plots.Axis.over([end for end in ends if end is not None] or [0, 100])
    whole = scores[OVERALL]["score"]
    references = [] if whole is None else [plots.Reference(plots.PLAIN_LINE, "All examples", whole)]

    def to_errors(name: str) -> Link:
        if task.key not in entry.scores:  # Diagnostics is for runs that answer every example
            return boards.to_examples([entry], task, "Wrong", Filter((name,)))
        return boards.to_failures(entry, chosen, name)

    def part(name: str, one: CategoryScore) -> Cell:
        hint = entry.benchmark.category(task, name).description
        note = rounded(one.score)
        if with_counts:
            counts = breakdown.confusion_counts(entry, task, name)
            note = f"{counts.sum() - counts.trace():,}/{counts.sum():,}"
        return Cell(chosen.short(name), to_errors(name), note, hint=hint)

    lines = []
    for name, one in main.items():
        own = [
            (n, c) for n, c in categories.items() if c.level == "fine" and c.heading == one.heading
        ]
        title = category_scores.title(chosen.short(name), one.level, one.heading)
        lines.append(
            Line(
                [
                    Cell(
                        title,
                        to_errors(name),
                        counted(one.n, "example"),
                        hint=entry.benchmark.category(task, name).description,
                    ),
                    Cell(rounded(one.score), style="gb-narrow"),
                    axis.cell(one.score, scores[name]["interval"], "", references)._replace(
                        style="gb-plot gb-quarter"
                    ),
                    *(
                        [Cell(style="gb-text", parts=[part(*pair) for pair in own])]
                        if len(main) < len(categories)
                        else []
                    ),
                ]
            )
        )
    headings = [
        Heading("Category"),
        Heading("Score"),
        Heading(
            task.measure,
            hint=f"Score on {task.with_split(entry.split)} ({task.measure})",
            style="gb-plot gb-quarter",
            ticks=axis.ticks(),
        ),
        *(
            [
                Heading(
                    "Its parts",
                    "wrong / examples" if with_counts else task.measure,
                    style="gb-text",
                )
            ]
            if len(main) < len(categories)
            else []
        ),
    ]
    legend = [plots.INTERVAL, (plots.PLAIN_LINE, "All examples")]
    return Table(
        f"{entry.name} by category", headings, [Section(lines)], legend=legend, style="gb-whole"
    )
