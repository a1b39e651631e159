"""Is the gap between two models real?"""

from collections.abc import Callable

import streamlit as st

from glue_core.analysis.average import average_of, presets
from glue_core.analysis.board import rank
from glue_core.analysis.compare import compare, with_diagnostics
from glue_core.analysis.verdict import verdict
from glue_core.export.tables import comparison_table
from glue_core.lookup import fitting_preset
from glue_core.text import markdown
from pages.parts import compare_views, exports, frame, widgets

benchmark = frame.benchmark()
key, entries = widgets.choose_board("dev", "on")
if len(widgets.with_seeds(entries)) < 2:
    widgets.nothing_yet("A comparison needs two entries on one board.")
    st.stop()

rows = rank(entries, average_of(benchmark), entries[0].split).rows
named = widgets.with_seeds([row.entry for row in sorted(rows, key=lambda row: not row.entry.runs)])
opening = [name for name, entry in named.items() if entry in entries][:2]
left, middle, right = st.columns([3, 3, 2])
with left:
    a = widgets.select(
        ":orange[**■**] Model A",
        named,
        "a",
        opening[-1],
        help=(
            "Both come from one board: dev and test hold other examples, so their scores cannot "
            "be compared."
        ),
    )
with middle:
    b = widgets.select(":blue[**■**] Model B", named, "b", opening[0])
with right:
    choices = {preset.name: name for name, preset in presets(benchmark).items()}
    preset = widgets.optional("Average", choices, "preset", placeholder="All that they share")

chosen = average_of(benchmark, preset or fitting_preset(benchmark, a, b))
with st.spinner("Resampling"):
    comparison = compare(a, b, with_diagnostics(chosen))
said = verdict(comparison)
with st.container(border=True):
    st.subheader(markdown(said.headline), anchor=False)
    if said.details:
        st.markdown("\n".join(f"- {markdown(sentence)}" for sentence in said.details))
    if said.caveats:
        st.caption(markdown(" ".join(said.caveats)))

views: dict[str, Callable[[], object]] = {"Tasks": lambda: compare_views.by_task(comparison)}
if any(task.key in comparison.tasks for task in benchmark.tagged) and all(
    e.runs or e.categories for e in (a, b)
):
    views["Categories"] = lambda: compare_views.by_category(comparison)
if compare_views.answered(comparison):
    views["Slices"] = lambda: compare_views.by_slice(comparison)
    views["Examples"] = lambda: compare_views.disagreements(comparison)
views["Export"] = lambda: exports.offer(comparison_table(comparison), "comparison")
widgets.tabs(views)
