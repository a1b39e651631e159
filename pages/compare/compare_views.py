"""Compare's answer, and its tabs: tasks, categories, slices and examples."""

import math
from collections.abc import Callable, Sequence
from functools import partial

import streamlit as st

from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.comparison.verdict import verdict
from glue_core.analysis.comparison.within_tasks import GapsWithinTasks, gaps_within_tasks
from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.category_sets import answered_by, category_sets
from glue_core.analysis.diagnostics.findings import HALVES, between_models
from glue_core.analysis.inference import significant
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.render import cards, html, plots
from glue_core.render.charts import gaps as gap_chart
from glue_core.render.html import Cell, Heading, Line, Link, Section, Table
from glue_core.store import Entry
from glue_core.text import DASH, counted, listed, markdown, p_value, rounded, span
from pages.compare.view import CompareView
from pages.shared import (
    address,
    boards,
    category_groups,
    controls,
    example_list,
    missing_data,
    show,
)

SIDES = {
    "only_a": "Only A right",
    "only_b": "Only B right",
    "neither": "Neither right",
    "both": "Both right",
}
MOST_SLICES = 10
_CORRECTED = (
    "Testing many rows makes a fluke likelier, so the p-values are corrected for that. A gap can "
    "therefore be chance even where its interval misses zero."
)


def swap() -> None:
    """The same examples stay on show."""
    view = address.current(CompareView)
    other = {SIDES["only_a"]: SIDES["only_b"], SIDES["only_b"]: SIDES["only_a"]}
    outcome = other.get(view.outcome, view.outcome)
    address.go(view.changed(["confusion"], a=view.b, b=view.a, outcome=outcome, page=view.page))


def answer(view: CompareView, comparison: Comparison) -> None:
    """The two models side by side, then the verdict."""
    main, said = comparison.main, verdict(comparison)
    what = main.name if main is comparison.overall else f"{main.name} ({main.measure})"

    def side(letter: str, entry: Entry, score: float | None) -> tuple[object, ...]:
        notes = [f"{what} on {entry.split}"]
        if comparison.average.parts and score is not None:
            (row,) = rank((entry,), comparison.average, entry.split).rows
            if row.interval and math.isclose(row.score or 0, score, abs_tol=1e-6):
                notes.append(f"95% confidence interval: {span(row.interval)}")
        notes += [] if entry.label == "Run" else [entry.label]
        return letter, entry.name, boards.to_model(entry, view.board), rounded(score), notes

    sides = [side("A", comparison.a, main.a), side("B", comparison.b, main.b)]
    st.html(html.render("sides.html", address.WEB, sides=sides))
    with st.container(gap="xxsmall"):
        st.subheader(markdown(said.headline), anchor=False)
        if said.details:
            st.markdown("\n".join(f"- {markdown(sentence)}" for sentence in said.details))
        show.notes(said.caveats)


def by_task(view: CompareView, comparison: Comparison) -> None:
    answered = {task.name: task for task in comparison.answered}

    def to_examples(gap: Gap, side: str) -> Link | None:
        if gap.name not in answered or gap is comparison.overall:
            return None
        return view.link_to(
            view.FILTERS, to_examples=True, view="Examples", task=gap.name, outcome=SIDES[side]
        )

    def heading(gap: Gap) -> Cell:
        winning_side = to_examples(gap, "only_a" if (gap.difference or 0) < 0 else "only_b")
        return Cell(gap.name, winning_side, gap.measure if gap.n else "")

    compared = [*filter(None, [comparison.overall]), *comparison.tasks.values()]
    measure = f"score on {comparison.a.split}"
    show.table(_gaps(comparison, "Task", measure, compared, heading, to_examples))
    tests = listed(dict.fromkeys(g.test for g in compared if g.test))
    counted_rows = any(g.agreement for g in compared)
    show.notes(
        [
            *(
                f"{listed(t.name for t in p.tasks)} count as one task."
                for p in comparison.average.parts
                if p.tasks[1:]
            ),
            "The last columns count examples. Click a count to read them." if counted_rows else "",
            *(breakdown.what_counts_as_right(task) for task in answered.values() if counted_rows),
            "A gap is significant if its p-value is under 0.05. " + _CORRECTED if tests else "",
        ],
        help=f"Tests: {tests}. p-values are corrected for the number of tasks (Holm)."
        if tests
        else None,
    )


def by_category(view: CompareView, comparison: Comparison) -> None:
    a, b, within = comparison.a, comparison.b, _gaps_within_tasks(comparison)
    sets = {
        one.name: one
        for one in category_sets(a.benchmark)
        if one.key
        and (
            len(category_scores.with_categories([a, b], one.task, one.key)) == 2
            or all(one in answered_by(entry) for entry in (a, b))
        )
    }
    if not sets:
        show.info("Only one of the two models has scores by category.")
        return
    bar = st.container(horizontal=True, vertical_alignment="center", gap="medium")
    with bar:
        chosen = controls.switch(view, "set", "Set", sets, clears=["detail", "open"])
    task = chosen.task
    gaps = within.categories.get(task.key, {})
    places = category_scores.places([a, b], task, chosen.key) if gaps else {}
    if not (compared := [gap for name, gap in gaps.items() if name in places]):
        if missing_data.has_tags(task, a.split):
            show.info(f"To be compared by category, both must answer all of {task.name}.")
        return
    with bar:
        groups = category_groups.choose(view, chosen, places)
    if any(g.p is not None for g in compared):
        real = sum(significant(g.p_adjusted) for g in compared)
        st.markdown(
            f"The gap in {markdown(task.measure)} is significant in **{real} of {len(compared)}** "
            "categories.",
            help=(
                "p-values are corrected for the number of categories and slices "
                "(Benjamini-Hochberg)."
            ),
        )

    def to_examples(gap: Gap) -> Link | None:
        if task not in comparison.answered:
            return None
        return boards.to_examples(
            [comparison.a, comparison.b], task, "Mixed", examples.Filter((gap.name,))
        )

    def heading(gap: Gap) -> Cell:
        parts = [g for g in compared if groups.parents.get(g.name) == gap.name]
        real = sum(significant(g.p_adjusted) for g in parts)
        words = f"▸ {len(parts)} parts" + (f", {real} significant" if real else "")
        toggle = groups.toggle(gap.name)
        return Cell(
            category_scores.title(chosen.short(gap.name), *places[gap.name]),
            to_examples(gap),
            counted(gap.n, "example") if gap.n else "",
            hint=a.benchmark.category(task, gap.name).description,
            style="gb-inner" if gap.name in groups.parents else "",
            parts=[Cell("▾ Close" if groups.is_open(gap.name) else words, toggle)]
            if toggle
            else (),
        )

    measure = f"{task.measure} on {task.with_split(a.split)}"
    shown = [gap for gap in compared if groups.shows(gap.name)]
    show.table(_gaps(comparison, "Category", measure, shown, heading))
    show.notes(
        [
            _CORRECTED if any(g.p is not None for g in compared) else "",
            "Click a category to read the examples that only one model gets right."
            if task in comparison.answered
            else "",
            chosen.description,
            task.note,
        ]
    )


def by_slice(comparison: Comparison) -> None:
    a, b, found = comparison.a, comparison.b, _gaps_within_tasks(comparison).slices
    confirmed = [piece for piece in found if significant(piece.p_adjusted)]
    largest = f" These are the {MOST_SLICES} largest." if len(confirmed) > MOST_SLICES else ""
    st.markdown(
        f"On **{counted(len(confirmed), 'kind')} of example**, the gap between A and B is "
        f"unusually large or small.{largest}",
    )
    shown = []
    for piece in confirmed[:MOST_SLICES]:
        finding = between_models(piece, a.split, a.name, b.name)
        side = examples.agreement(a, b, piece.task)["only_a" if finding.behind else "only_b"]
        rows = (examples.matching(piece.task, a.split, finding.wanted) & side).nonzero()[0]
        example = cards.cards(piece.task, a.split, rows[:1], [a, b])
        link = boards.to_examples([a, b], piece.task, "All", finding.wanted)
        shown.append((finding, example, link, f"Read these {counted(piece.n, 'example')}"))
    if shown:
        show.findings(shown, a.split, f"{a.name} and {b.name}", of_pair=True)
        tasks = dict.fromkeys(piece.task for piece in confirmed[:MOST_SLICES])
        show.notes([HALVES, cards.MARKED, *map(breakdown.what_counts_as_right, tasks)])
    missing_data.has_labels(comparison.answered[0], a.split, "search its examples")


def disagreements(view: CompareView, comparison: Comparison) -> None:
    a, b, tasks = comparison.a, comparison.b, {task.name: task for task in comparison.answered}
    readable = next((g.name for g in comparison.tasks.values() if g.agreement), None)
    task = controls.switch(view, "task", "Task", tasks, readable, clears=view.FILTERS)
    if missing_data.has_labels(task, a.split):
        masks = examples.agreement(a, b, task)
        outcomes = {title: partial(masks.__getitem__, side) for side, title in SIDES.items()}
        example_list.browse(view, task, a.split, [a, b], outcomes)


def _gaps_within_tasks(comparison: Comparison) -> GapsWithinTasks:
    with st.spinner("Testing categories and kinds of example"):
        return gaps_within_tasks(comparison)


def _gaps(
    comparison: Comparison,
    subject: str,
    measure: str,
    gaps: Sequence[Gap],
    heading: Callable[[Gap], Cell],
    to_examples: Callable[[Gap, str], Link | None] | None = None,
) -> Table:
    """The axis is centred on zero, so that swapping A and B mirrors the plot."""
    marks = {g.name: f"gb-{gap_chart.mark(g, comparison)}" for g in gaps}
    ends = [abs(end) for g in gaps for end in (g.difference or 0, *(g.interval or ()))]
    axis = plots.Axis.over([-max(ends), max(ends)])
    zero = [plots.Reference(plots.PLAIN_LINE, "No gap", 0)]
    tested = any(g.p_adjusted is not None for g in gaps)
    sides = list(SIDES) if any(g.agreement for g in gaps) else []
    lines = []
    for g in gaps:
        cells = [
            heading(g),
            Cell(rounded(g.a)),
            Cell(rounded(g.b)),
            Cell(
                rounded(g.difference, signed=True),
                note=span(g.interval, signed=True) if g.interval else "",
                style="gb-strong",
            ),
            axis.cell(g.difference, g.interval, marks[g.name], zero),
            *([Cell(p_value(g.p_adjusted))] if tested else []),
        ]
        for side in sides:
            counts = g.agreement
            cells.append(
                Cell(f"{counts[side]:,}", to_examples and to_examples(g, side))
                if counts
                else Cell(DASH)
            )
        lines.append(Line(cells, "" if g.n or subject != "Task" else "gb-strong"))
    headings = [
        Heading(subject),
        Heading("A"),
        Heading("B"),
        Heading("B − A", "95% CI" if tested else ""),
        Heading(
            "← A is better · B is better →",
            hint=gap_chart.axis(measure),
            style="gb-plot",
            ticks=axis.ticks("+g"),
        ),
        *([Heading("p-value", "corrected")] if tested else []),
        *(Heading(SIDES[side].removesuffix(" right"), "right") for side in sides),
    ]
    legend = [
        (f"gb-dot gb-{mark}", words)
        for mark, words in gap_chart.MEANINGS.items()
        if f"gb-{mark}" in marks.values()
    ]
    return Table(
        gap_chart.title(comparison),
        headings,
        [Section(lines)],
        legend=legend + ([plots.INTERVAL] if tested else []),
    )
