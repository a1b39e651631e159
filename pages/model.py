"""Where does one model fail, and is that unusual?"""

from collections.abc import Callable

import streamlit as st

from glue_core.analysis.average import average_of
from glue_core.analysis.board import rank
from glue_core.export.report import report_html
from glue_core.text import file_stem, markdown, rounded, span
from pages.parts import frame, model_views, widgets

benchmark, own = frame.benchmark(), widgets.own_entries()
if not own:
    widgets.nothing_yet("This page explains a run, and there is none yet.")
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    entry = widgets.select("Run or group", widgets.with_seeds(own), "run", width=360)
    st.download_button(
        "Report",
        lambda: report_html(benchmark, entry, own, list(benchmark.tasks.values())),
        f"{file_stem(entry.name)}-report.html",
        "text/html",
        icon=":material/download:",
        on_click="ignore",
        help="These findings and charts as one file that opens offline. It takes a few seconds.",
    )

(row,) = rank((entry,), average_of(benchmark), entry.split).rows
name = f"**{markdown(entry.name)}**"
with st.container(gap=None):
    if row.score is None:
        st.markdown(
            f"{name} has no {markdown(benchmark.name)} score on {entry.split}, which needs every "
            "task."
        )
    else:
        seeds = (
            "" if row.spread is None else f" ± {rounded(row.spread)} over {len(entry.runs)} seeds"
        )
        interval = f" (95% interval {span(row.interval)})" if row.interval else ""
        st.markdown(
            f"{name} has a {markdown(benchmark.name)} score of **{rounded(row.score)}**{seeds} on "
            f"{entry.split}{interval}."
        )
    if entry.notes:
        st.caption(markdown(" ".join(entry.notes)))

tasks = {task.name: task for key, task in benchmark.tasks.items() if entry.answered(key)}
views: dict[str, Callable[[], object]] = {"Scores": lambda: model_views.scores(entry)}
if tasks:
    views = {
        "Findings": lambda: model_views.findings(benchmark, entry, tasks),
        "By task": lambda: model_views.by_task(entry, tasks),
        "Slices": lambda: model_views.slices(benchmark, entry, tasks),
    }
else:
    st.caption(
        "There is no more to show: its figures are self-reported, or scored on hidden labels."
    )
widgets.tabs({**views, "About": lambda: model_views.about(benchmark, entry)})
