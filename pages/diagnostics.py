"""Which phenomena does each model get wrong?"""

from collections.abc import Callable

import streamlit as st

from glue_core import corpus
from glue_core.analysis import diagnostics
from glue_core.analysis.landscape import human_score
from glue_core.store import with_seeds
from glue_core.text import markdown, rounded
from pages.parts import diagnostic_views, frame, widgets

SHOWN = 30

benchmark, own = frame.benchmark(), widgets.own_entries()
if not benchmark.tagged:
    st.info(
        "No task of this benchmark has tag columns, which the heatmap is made from.",
        icon=":material/info:",
    )
    st.stop()

sets = {task.name: (task, own) for task in benchmark.tagged}
if cited := frame.visitor().entries(benchmark, "paper-test"):
    sets["The paper's table"] = (benchmark.tagged[0], cited)
readable = next(
    (task.name for task in benchmark.tagged if task.has("dev") and corpus.holding(task, "dev")),
    None,
)
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    task, pool = widgets.switch("Set", sets, "set", readable)
    able = diagnostics.diagnosable(pool, task)
    if not task.diagnostic:  # dev and test hold other rows
        able = [entry for entry in able if entry.split == able[0].split]
    named = with_seeds(able)
    everyone = (
        f"All {len(able)} models"
        if len(able) <= SHOWN
        else f"The best {SHOWN} of {len(able):,} models"
    )
    entries = tuple(
        widgets.several(
            "Models", named, "models", placeholder=everyone, label_visibility="collapsed"
        )
        or able[:SHOWN]
    )
if not entries:
    widgets.nothing_yet(
        f"No run has answered {markdown(task.name)} yet. {markdown(task.description)}"
    )
    st.stop()

best = diagnostics.diagnosable(entries, task)[0]
score = diagnostics.samples(best, task)[diagnostics.OVERALL].mean
human = human_score(benchmark, task.task_metrics)
with st.container(gap=None):
    st.markdown(
        f"**{markdown(best.name)}** does best on {markdown(task.name)}, with "
        f"{markdown(task.measure)} **{rounded(score)}**"
        + (f"; people score {human:.0f}." if human else "."),
        help=(
            "R3 is the Matthews correlation for three classes: 100 is perfect, 0 is chance or a "
            "constant answer."
        )
        if task.measure == "R3"
        else None,
    )
    st.caption(markdown(task.description))

views: dict[str, Callable[[], object]] = {
    "Heatmap": lambda: diagnostic_views.heatmap(task, entries),
    "Phenomenon": lambda: diagnostic_views.phenomenon(task, entries),
}
if task.paired and not best.published:
    views["Pairs"] = lambda: diagnostic_views.pairs(task, entries)
widgets.tabs(views, "tab")
