"""The tabs of a run's page: its scores and findings, one task in parts, slices, and its origin."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import streamlit as st
from markupsafe import Markup

from glue_core import datasets
from glue_core.analysis import qualifiers
from glue_core.analysis.average import average_of, fitting_preset, presets
from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.category_sets import answered_by
from glue_core.analysis.diagnostics.features import Slice, features
from glue_core.analysis.diagnostics.findings import HALVES, Finding, Findings, of_slice, profile
from glue_core.analysis.guessing import is_collapsed, is_placeholder
from glue_core.analysis.inference import significant
from glue_core.analysis.leaderboard.ranking import Point, rank
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Task
from glue_core.render import cards, plots
from glue_core.render.html import Cell, Heading, Line, Link, Section, Table
from glue_core.store import Entry, entry_of
from glue_core.store.metadata import written
from glue_core.text import counted, interval_clause, listed, markdown, rounded, span
from pages.model.view import ModelView
from pages.shared import boards, controls, example_list, frame, missing_data, show, task_views

MOST_RUNS = 10  # in About


def other_average(entry: Entry) -> None:
    """Say so if its board opens on another average, and so shows another number."""
    benchmark = entry.benchmark
    key = fitting_preset(benchmark, *frame.entries(entry.split))
    average = average_of(benchmark, key)
    (row,) = rank((tuning.tuned(entry, average),), average, entry.split).rows
    if row.score is not None and not row.average.official:
        name = presets(benchmark)[key].name
        show.notes(
            [
                f"The leaderboard opens on the {name} {row.average.phrase}, where it has "
                f"{rounded(row.score)}."
            ]
        )


def choices(entry: Entry) -> list[str]:
    """Say that settings were chosen on dev, and what else qualifies the scores."""
    average = average_of(entry.benchmark)
    tuned = "Each task has the setting with the best mean on dev: see Settings."
    qualified = qualifiers.about(entry)
    return [tuned, *qualified] if tuning.has_chosen(entry, average) else qualified


def overview(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    def to_task(task: Task) -> Link | None:
        return view.link_to(view="By task", task=task.name) if task.name in tasks else None

    if any(map(entry.scored, entry.benchmark.tasks)):
        show.table(plots.task_scores(entry, to_task))
    filled = listed(task.name for task in tasks.values() if is_placeholder(entry, task))
    waiting = None  # a task whose labels can be downloaded
    reasons: dict[str, list[str]] = {}
    for key, why in entry.unscored.items():
        task = entry.benchmark.tasks[key]
        if missing_data.can_be_had(task, entry.split):
            why, waiting = "The data is not on this machine yet.", task
        reasons.setdefault(why, []).append(task.name)
    show.notes(
        [
            filled
            and (
                f"{filled} is a placeholder: every example has the same answer. It counts in the "
                "score, but says nothing about the model."
            ),
            *(f"Not scored: {listed(names)}. {why}" for why, names in reasons.items()),
            ""
            if tasks or entry.withheld
            else "It has no findings or examples, which need predictions on public labels.",
        ]
    )
    if waiting:
        missing_data.has_labels(waiting, entry.split, "score this run")
    if sets := [one for one in answered_by(entry) if one.key]:
        links = {one.name: view.link_to(view="By category", set=one.name) for one in sets}
        show.links(links, "Its errors by category:")
    if tasks:
        _highlights(entry, tasks)


def _highlights(entry: Entry, tasks: dict[str, Task]) -> None:
    st.subheader("What stands out", anchor=False)
    found = profile_of(entry)
    show_findings(entry, found.highlights)
    if not found.findings:
        st.markdown("Nothing sets it apart from similar models.")
    more = len(found.findings) - len(found.highlights)
    peers = (
        f"{entry.benchmark.tasks[key].name}: {listed(names)}."
        for key, names in found.peers.items()
        if names
    )
    show.notes(
        [f"The report has {counted(more, 'more finding')}." if more else "", found.method],
        help=" ".join(peers) or None,
    )
    if lacking := next((t for t in tasks.values() if not datasets.gold(t, entry.split)), None):
        missing_data.has_labels(lacking, entry.split, "find more")


def by_task(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    task = _choose_task(view, entry, tasks)
    scored, spread = entry.on(task), entry.spread(task)
    metrics = listed(
        f"{markdown(task.metric_name(m))} "
        f"**{rounded(v)}**{interval_clause(scored.intervals.get(m))}"
        for m, v in scored.metrics.items()
    )
    seeds = (
        "" if spread is None else f" The standard deviation over its seeds is {rounded(spread)}."
    )
    where = markdown(category_scores.examples_scored(entry, task))
    st.markdown(f"On {where}, it has {metrics}.{seeds}")
    left, right = st.columns([2, 3], gap="medium")
    with left:
        task_views.answers(entry, task, "residual")
    with right:
        if not missing_data.has_labels(task, entry.split, "see more"):
            return
        _facets(entry, task)
    title = "Its errors"
    if calibrated := breakdown.calibration(entry, task):
        title = "Its most confident errors"
        with left:
            _calibration(f"{entry.name} on {task.with_split(entry.split)}", *calibrated)
    st.subheader(title, anchor=False)
    wrong = breakdown.most_confident_first(
        entry, task, np.flatnonzero(examples.failing(entry, task))
    )
    example_list.listing(view, task, entry.split, wrong, [entry], scored.n)


def _calibration(subject: str, bins: pd.DataFrame, error: float) -> None:
    axis, lines = plots.Axis.over([0, 100]), []
    for sure, right, n in bins[["confidence", "accuracy", "n"]].itertuples(index=False):
        stated = plots.Reference(plots.FLOOR, "", sure)
        name = Cell(f"About {sure:.0f}% sure", note=counted(n, "example"))
        lines.append(Line([name, Cell(f"{right:.0f}%"), axis.cell(right, None, "", [stated])]))
    headings = [
        Heading("Its confidence"),
        Heading("Its accuracy"),
        Heading("", hint="Accuracy and confidence (%)", style="gb-plot", ticks=axis.ticks()),
    ]
    legend = [("gb-dot", "Accuracy"), (plots.FLOOR, "Confidence")]
    show.table(
        Table(f"Calibration of {subject}", headings, [Section(lines)], legend=legend), "calibration"
    )
    st.caption(breakdown.miscalibration(error))


def _facets(entry: Entry, task: Task) -> None:
    if (facets := breakdown.by_facet(entry, task)).empty:
        return
    phrases = features(task, entry.split).phrases
    names = {f"… {phrases[feature]}": feature for feature in facets["feature"]}
    points = [
        Point(
            name, "run", row["right"], (row["low"], row["high"]), note=counted(row["n"], "example")
        )
        for name, row in zip(names, facets.to_dict("records"), strict=True)
    ]
    overall = 100 * (1 - float(np.nanmean(examples.errors(entry, task))))

    def link(name: str) -> Link:
        wanted = examples.Filter(slice=Slice("", (names[name],)))
        return boards.to_examples([entry], task, "Wrong", wanted)

    line = plots.Reference(plots.PLAIN_LINE, "All examples", overall)
    title = f"{entry.name} on {task.with_split(entry.split)}, by kind of example"
    show.table(
        plots.plot(points, "Examples", "Answered correctly (%)", [line], link=link, title=title)
    )
    show.notes(["Click a line's name to read its errors.", breakdown.what_counts_as_right(task)])


def slices(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> None:
    task = _choose_task(view, entry, tasks)
    if not missing_data.has_labels(task, entry.split, "search its examples"):
        return
    st.subheader("Try a word or a length", anchor=False)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word = controls.search(
            view, "keyword", "Word or phrase", placeholder="Such as: because", width=240
        )
        low = controls.count(view, "shortest", "At least this many words", width=190)
        high = controls.count(view, "longest", "At most (0 for no limit)", width=190)
    if word or low or high:
        length = (low, high or int(features(task, entry.split).words.max()))
        _own_slice(view, entry, task, examples.Filter(slice=Slice(word), length=length))
    st.subheader("Found automatically", anchor=False)
    tested = [piece for piece in profile_of(entry).slices if piece.task is task]
    confirmed = [of_slice(piece, entry) for piece in tested if significant(piece.p_adjusted)]
    show_findings(entry, confirmed)
    show.notes(
        [
            f"These kinds of example are harder or easier for it than the rest of {task.name}."
            if confirmed
            else (
                "No kind of example is significantly harder or easier for it than the rest of "
                f"{task.name}."
            ),
            HALVES if confirmed else "",
        ]
    )


def _own_slice(view: ModelView, entry: Entry, task: Task, wanted: examples.Filter) -> None:
    mask = examples.matching(task, entry.split, wanted)
    with st.container(horizontal=True):
        for title, rows in (("These", mask), ("The other", ~mask)):
            if part := breakdown.scores_on(entry, task, rows):
                st.metric(
                    markdown(f"{title} {counted(int(part['n']), 'example')}: {task.measure}"),
                    rounded(part["score"]),
                    f"Right: {rounded(part['right'])}% (95% CI "
                    f"{span((part['low'], part['high']))})",
                    "off",
                    delta_arrow="off",
                    border=True,
                )
    wrong = np.flatnonzero(mask & examples.failing(entry, task))
    if len(wrong):
        st.markdown("Its errors among them:")
    example_list.listing(view, task, entry.split, wrong, [entry], int(mask.sum()))


def about(entry: Entry) -> None:
    for run in entry.saved_runs[:MOST_RUNS]:
        seed, info = entry_of(run.name, [run]), run.info
        with st.container(border=True):
            st.markdown(f"**{markdown(run.name)}** {markdown(info.description)}")
            known = {
                "Team": info.team,
                "Model": info.model,
                "Revision": info.revision,
                "Seed": None if info.seed is None else str(info.seed),
                "Parameters": info.parameters and f"{info.parameters:,}",
                "Metadata": ", ".join(written(info.metadata)),
                "Training": info.training,
                "Notes": " ".join(seed.notes),
                **{
                    f"{entry.benchmark.tasks[key].name}, not scored": why
                    for key, why in seed.unscored.items()
                },
            }
            lines = [
                f"- **{markdown(name)}:** {markdown(fact)}" for name, fact in known.items() if fact
            ]
            warnings = entry.benchmark.naming_tasks(seed.warnings)
            lines += [f"- :material/warning: {markdown(w.message)}" for w in warnings]
            st.markdown("\n".join(lines))
            if info.command:
                st.code(info.command, language=None, wrap_lines=True)
    if more := len(entry.saved_runs[MOST_RUNS:]):
        show.notes([f"It has {counted(more, 'more run')}. The menu at the top has them all."])


def profile_of(entry: Entry) -> Findings:
    with st.spinner("Searching for what sets it apart"):
        return profile(entry, boards.runs())


def _choose_task(view: ModelView, entry: Entry, tasks: dict[str, Task]) -> Task:
    telling = (
        n for n, t in tasks.items() if datasets.gold(t, entry.split) and not is_collapsed(entry, t)
    )
    return controls.switch(view, "task", "Task", tasks, next(telling, None))


def show_findings(entry: Entry, found: Iterable[Finding]) -> None:
    shown = []
    for finding in found:
        task, outcome = finding.task, "Wrong" if finding.behind else "Right"
        example, words = Markup(), "Read the examples"
        if finding.readable(entry):
            example = cards.cards(task, entry.split, finding.telling_row(entry), [entry])
            words = (
                f"Read the {counted(len(finding.rows(entry)), 'example')} that it gets "
                f"{outcome.lower()}"
            )
        link = boards.to_examples([entry], task, outcome, finding.wanted, beside=finding.peers)
        shown.append((finding, example, link, words))
    if shown:
        show.findings(shown, entry.split, entry.name)
        tasks = dict.fromkeys(finding.task for finding, *_ in shown)
        marked = cards.MARKED if any(len(task.inputs) == 2 for task in tasks) else ""
        show.notes([marked, *map(breakdown.what_counts_as_right, tasks)])
