"""Where does one model fail, and is that unusual?"""

from collections.abc import Callable

import streamlit as st

from glue_core.analysis.board import overall
from glue_core.analysis.verdict import standing
from glue_core.export.report import report_html
from glue_core.store import with_seeds
from glue_core.text import file_stem, markdown
from pages.parts import frame, model_views, widgets

benchmark, own = frame.benchmark(), widgets.own_entries()
if not own:
    widgets.nothing_yet("This page explains a run, and there is none yet.")
    st.stop()

with st.container(horizontal=True, vertical_alignment="bottom"):
    entry = widgets.select("Run or group", with_seeds(own), "run", width=360)
    st.download_button(
        "Report",
        lambda: report_html(entry, own, list(benchmark.tasks.values())),
        f"{file_stem(entry.name)}-report.html",
        "text/html",
        icon=":material/download:",
        on_click="ignore",
        help="These findings and charts as one file that opens offline. It takes a few seconds.",
    )

with st.container(gap=None):
    st.markdown(standing(overall(entry), widgets.MARKDOWN))
    if entry.notes:
        st.caption(markdown(" ".join(entry.notes)))

model_views.facts(entry)

tasks = {task.name: task for key, task in benchmark.tasks.items() if entry.answered(key)}
views: dict[str, Callable[[], object]] = {"Scores": lambda: model_views.scores(entry)}
if tasks:
    views = {
        "Findings": lambda: model_views.findings(entry, tasks),
        "By task": lambda: model_views.by_task(entry, tasks),
        "Slices": lambda: model_views.slices(entry, tasks),
    }
else:
    st.caption(
        "There is no more to show: its scores are self-reported, or scored on hidden labels."
    )
widgets.tabs({**views, "About": lambda: model_views.about(entry)})
