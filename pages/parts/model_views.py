"""The tabs of Model: findings, one task in parts, slices, and where the run came from."""

import numpy as np
import streamlit as st

from glue_core import corpus
from glue_core.analysis import breakdown, examples
from glue_core.analysis.features import Slice, features
from glue_core.analysis.findings import Finding, Profile, profile, slice_sentence
from glue_core.analysis.inference import significant
from glue_core.benchmark import Benchmark, Task
from glue_core.charts import behaviour, figures
from glue_core.charts.style import Chart
from glue_core.store import Entry
from glue_core.text import counted, listed, markdown, p_clause, rounded, span
from pages.parts import corpus_gate, example_list, task_views, widgets
from pages.parts.widgets import URL

FIRST = 6  # findings of each kind that are shown unasked


def findings(benchmark: Benchmark, entry: Entry, tasks: dict[str, Task]) -> None:
    found = _profile(benchmark, entry)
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
        f"{benchmark.tasks[key].name}: {listed(names)}."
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
            _scores,
            entry,
            alt="Its score on each task",
            key="scores",
            on_pick=lambda mark: widgets.choose({"view": "By task", "task": mark["name"]}),
        )


def by_task(entry: Entry, tasks: dict[str, Task]) -> None:
    task = _choose_task(entry, tasks)
    scored = entry.runs[0].card.tasks[task.key]
    if len(entry.runs) == 1:
        metrics = (
            f"{task.metric_name(m)} **{rounded(v)}** ({span(scored.intervals.get(m))})"
            for m, v in scored.metrics.items()
        )
        st.markdown(f"{markdown(task.name)}, {scored.n:,} rows: {listed(metrics)}.")
    left, right = st.columns([2, 3], gap="large")
    with left:
        task_views.answers(entry, task, "residual")
    with right:
        if not corpus_gate.has_labels(task, entry.split, "Scores by kind of row"):
            return
        with st.spinner("Reading the texts"):
            mark = widgets.draw(
                figures.facets, entry, task, alt="Score by kind of row", key=f"facets-{task.key}"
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
            widgets.draw(_calibration, entry, task, alt="Calibration")
            st.caption(
                f"On average its confidence is {rounded(calibrated[1])} points from its accuracy. "
                "Points under the line are overconfident."
            )
    st.subheader(title, anchor=False)
    wrong = np.flatnonzero(examples.failing(entry, task))
    example_list.listing(
        task, entry.split, breakdown.most_confident_first(entry, task, wrong), [entry]
    )


def slices(benchmark: Benchmark, entry: Entry, tasks: dict[str, Task]) -> None:
    task = _choose_task(entry, tasks)
    if not corpus_gate.has_labels(task, entry.split, "Slices"):
        return
    st.subheader("Found automatically", anchor=False)
    tested = [piece for piece in _profile(benchmark, entry).slices if piece.task is task]
    for piece in (confirmed := [piece for piece in tested if significant(piece.p_adjusted)]):
        widgets.finding(
            f"{slice_sentence(piece)} ({p_clause(piece.p_adjusted or 0)})",
            widgets.to_examples([entry], task, "Wrong", piece.slice),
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


def about(benchmark: Benchmark, entry: Entry) -> None:
    for run in entry.runs[:10]:
        info, origin = run.info, run.info.origin
        with st.container(border=True):
            st.markdown(f"**{markdown(run.name)}** {markdown(info.description)}")
            facts = {
                "Team": info.team,
                "Model": origin.model,
                "Revision": origin.revision,
                "Parameters": info.parameters and f"{info.parameters:,}",
                "Training": origin.training,
                "Notes": " ".join(origin.notes),
                **{
                    f"{benchmark.tasks[key].name}, not scored": why
                    for key, why in run.card.unscored.items()
                },
            }
            lines = [
                f"- **{markdown(name)}:** {markdown(fact)}" for name, fact in facts.items() if fact
            ]
            lines += [
                "- :material/warning: "
                f"{markdown(benchmark.tasks[w.task].name if w.task else '')}: "
                f"{markdown(w.message)}"
                for w in run.card.warnings
            ]
            st.markdown("\n".join(lines))
            if origin.command:
                st.code(origin.command, language=None, wrap_lines=True)


def _profile(benchmark: Benchmark, entry: Entry) -> Profile:
    with st.spinner("Searching for what sets it apart"):
        return profile(benchmark, entry, widgets.own_entries())


def _choose_task(entry: Entry, tasks: dict[str, Task]) -> Task:
    telling = (
        n
        for n, t in tasks.items()
        if corpus.gold(t, entry.split) and not examples.is_collapsed(entry.runs[0], t)
    )
    return widgets.switch("Task", tasks, "task", next(telling, None))


def _finding(entry: Entry, finding: Finding) -> None:
    task, outcome = finding.task, "Wrong" if finding.behind else "Right"
    if finding.category:
        to = {"set": task.name, "tab": "Phenomenon", "category": finding.category}
        to |= {"model": entry.name, "outcome": outcome}
        widgets.finding(finding.sentence, to, "diagnostics")
    else:
        to_rows = widgets.to_examples([entry], task, outcome, finding.slice)
        widgets.finding(finding.sentence, to_rows)


def _scores(entry: Entry) -> Chart:
    return figures.points(figures.own_scores(entry), f"Each task's own score on {entry.split}", {})


def _calibration(entry: Entry, task: Task) -> Chart | None:
    calibrated = breakdown.calibration(entry, task)
    return behaviour.calibration(calibrated[0]) if calibrated else None
