"""Is the gap between two models real?"""

from collections.abc import Callable

import streamlit as st

from glue_core.analysis.average import average_of, presets
from glue_core.analysis.board import rank
from glue_core.analysis.diagnostics import diagnosable
from glue_core.analysis.verdict import verdict
from glue_core.questions.compare import compare
from glue_core.questions.lookup import Query
from glue_core.store import with_seeds
from glue_core.text import markdown
from pages.parts import compare_views, exports, frame, widgets

benchmark = frame.benchmark()
key, entries = widgets.choose_board("dev", "on")
if len(with_seeds(entries)) < 2:
    widgets.nothing_yet("A comparison needs two entries on one board.")
    st.stop()

rows = rank(entries, average_of(benchmark), entries[0].split).rows
named = with_seeds([row.entry for row in sorted(rows, key=lambda row: row.entry.published)])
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

with st.spinner("Resampling"):
    result = compare(a, b, Query(benchmark), preset=preset)
comparison = result.comparison
said = verdict(comparison)
with st.container(border=True):
    st.subheader(result.sentence(widgets.MARKDOWN), anchor=False)
    if said.details:
        st.markdown("\n".join(f"- {markdown(sentence)}" for sentence in said.details))
    if said.caveats:
        st.caption(markdown(" ".join(said.caveats)))

views: dict[str, Callable[[], object]] = {"Tasks": lambda: compare_views.by_task(comparison)}
if any(len(diagnosable([a, b], task)) == 2 for task in benchmark.tagged):
    views["Categories"] = lambda: compare_views.by_category(
        compare(a, b, Query(benchmark)).comparison
    )
if comparison.answered:
    views["Slices"] = lambda: compare_views.by_slice(comparison)
    views["Examples"] = lambda: compare_views.disagreements(comparison)
views["Export"] = lambda: exports.offer(result.export(), "comparison")
widgets.tabs(views)
