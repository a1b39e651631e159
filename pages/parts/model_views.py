"""The tabs of Model: findings, one task in parts, slices, and where the run came from."""

import numpy as np
import streamlit as st

from glue_core import corpus
from glue_core.analysis import breakdown, examples
from glue_core.analysis.features import Slice, features
from glue_core.analysis.findings import Finding, Profile, of_slice, profile
from glue_core.analysis.inference import significant
from glue_core.benchmark import Task
from glue_core.charts import behaviour
from glue_core.charts import scores as score_charts
from glue_core.store import Entry
from glue_core.store.metadata import shown, written
from glue_core.text import counted, interval_clause, listed, markdown, rounded, span
from pages.parts import corpus_gate, example_list, task_views, widgets
from pages.parts.widgets import URL

FIRST = 6  # findings of each kind that are shown unasked


def facts(entry: Entry) -> None:
    """The model's size and metadata; of a group, the mean over its seeds."""
    widgets.facts({key: shown(value) for key, value in entry.columns.items()})


def findings(entry: Entry, tasks: dict[str, Task]) -> None:
    found = _profile(entry)
    for title, icon, behind in (("Behind", "trending_down", True), ("Ahead", "trending_up", False)):
        if some := [finding for finding in found.findings if finding.behind == behind]:
            st.subheader(f":material/{icon}: {title}", anchor=False)
            for finding in some[:FIRST]:
                _finding(entry, finding)
            if len(some) > FIRST:
                with st.expander(f"{len(some) - FIRST} more"):
                    for finding in some[FIRST:]:
                        _finding(entry, finding)
    if not found.findings:
        st.markdown(
            "Nothing sets it apart from comparable runs, once the number of tests is allowed for."
        )
    peers = (
        f"{entry.benchmark.tasks[key].name}: {listed(names)}."
        for key, names in found.peers.items()
        if names
    )
    st.caption(
        found.method,
        help="  \n".join(map(markdown, peers)) or None,
    )
    if lacking := next((t for t in tasks.values() if not corpus.gold(t, entry.split)), None):
        corpus_gate.has_labels(lacking, entry.split, "Findings on slices")
    st.subheader("Scores", anchor=False)
    scores(entry)


def scores(entry: Entry) -> None:
    if entry.scores:
        widgets.draw(
            score_charts.tasks,
            entry,
            alt="Its score on each task",
            key="scores",
            on_pick=lambda mark: widgets.choose({"view": "By task", "task": mark["name"]}),
        )


def by_task(entry: Entry, tasks: dict[str, Task]) -> None:
    task = _choose_task(entry, tasks)
    scored, spread = entry.on(task), entry.spread(task)
    metrics = listed(
        f"{task.metric_name(m)} **{rounded(v)}**{interval_clause(scored.intervals.get(m))}"
        for m, v in scored.metrics.items()
    )
    seeds = (
        "" if spread is None else f" Over its seeds, the standard deviation is {rounded(spread)}."
    )
    st.markdown(f"{markdown(task.name)}, {scored.n:,} rows: {metrics}.{seeds}")
    left, right = st.columns([2, 3], gap="large")
    with left:
        task_views.answers(entry, task, "residual")
    with right:
        if not corpus_gate.has_labels(task, entry.split, "Scores by kind of row"):
            return
        with st.spinner("Reading the texts"):
            mark = widgets.draw(
                behaviour.facets, entry, task, alt="Score by kind of row", key=f"facets-{task.key}"
            )
        if mark:
            widgets.go(
                "examples",
                widgets.to_examples([entry], task, "Wrong", Slice("", (mark["feature"],))),
            )
        st.caption("With 95% intervals. Hover for the task's own metric; click for the errors.")
    title = "Its errors"
    if calibrated := breakdown.calibration(entry, task):
        title = "Its most confident errors"
        with left:
            widgets.draw(behaviour.calibration, entry, task, alt="Calibration")
            st.caption(
                f"On average its confidence is {rounded(calibrated[1])} points from its accuracy. "
                "Points under the line are overconfident."
            )
    st.subheader(title, anchor=False)
    wrong = np.flatnonzero(examples.failing(entry, task))
    example_list.listing(
        task, entry.split, breakdown.most_confident_first(entry, task, wrong), [entry]
    )


def slices(entry: Entry, tasks: dict[str, Task]) -> None:
    task = _choose_task(entry, tasks)
    if not corpus_gate.has_labels(task, entry.split, "Slices"):
        return
    st.subheader("Found automatically", anchor=False)
    tested = [piece for piece in _profile(entry).slices if piece.task is task]
    for piece in (confirmed := [piece for piece in tested if significant(piece.p_adjusted)]):
        widgets.finding(
            of_slice(piece),
            widgets.to_examples([entry], task, "Wrong", piece.slice),
            with_p=True,
        )
    st.caption(
        "Words and features were searched on half of the rows. Of "
        f"{counted(len(tested), 'candidate')}, {len(confirmed)} held on the other half, after "
        "correction."
    )
    st.subheader("Your own", anchor=False)
    words = features(task, entry.split).words
    with st.container(horizontal=True, vertical_alignment="bottom"):
        word = st.text_input(
            "Keyword", key="keyword", placeholder="Such as: because", width=240, **URL
        )
        low = st.number_input("At least this many words", 0, key="shortest", width=200, **URL)
        high = st.number_input(
            "At most", 1, value=None, key="longest", placeholder=str(words.max()), width=160, **URL
        )
    wanted = examples.Filter(
        slice=Slice((word or "").strip()), length=(low, high or int(words.max()))
    )
    mask = examples.matching(task, entry.split, wanted)
    if mask.all():
        st.caption("Give a keyword or a length to see how it does on those rows.")
        return
    with st.container(horizontal=True):
        for title, rows in (("In the slice", mask), ("Elsewhere", ~mask)):
            if part := breakdown.scores_on(entry, task, rows):
                note = (
                    f"{breakdown.rightness(task)} {rounded(part['right'])} "
                    f"({span((part['low'], part['high']))})"
                )
                st.metric(
                    markdown(f"{title}, {counted(int(part['n']), 'row')}: {task.measure}"),
                    rounded(part["score"]),
                    note,
                    "off",
                    delta_arrow="off",
                    border=True,
                )
    example_list.listing(
        task, entry.split, np.flatnonzero(mask & examples.failing(entry, task)), [entry]
    )


def about(entry: Entry) -> None:
    for seed, run in zip(entry.seeds[:10], entry.runs, strict=False):
        info = run.info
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


def _profile(entry: Entry) -> Profile:
    with st.spinner("Searching for what sets it apart"):
        return profile(entry, widgets.own_entries())


def _choose_task(entry: Entry, tasks: dict[str, Task]) -> Task:
    telling = (
        n
        for n, t in tasks.items()
        if corpus.gold(t, entry.split) and not examples.is_collapsed(entry, t)
    )
    return widgets.switch("Task", tasks, "task", next(telling, None))


def _finding(entry: Entry, finding: Finding) -> None:
    task, outcome = finding.task, "Wrong" if finding.behind else "Right"
    if finding.category:
        to = {"set": task.name, "tab": "Phenomenon", "category": finding.category}
        to |= {"model": entry.name, "outcome": outcome}
        widgets.finding(finding, to, "diagnostics")
    else:
        to_rows = widgets.to_examples([entry], task, outcome, finding.slice)
        widgets.finding(finding, to_rows)
