"""Is the gap between two models real?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from glue_core import store
from glue_core.analysis import qualifiers
from glue_core.analysis.average import average_of, between, with_diagnostics
from glue_core.analysis.comparison import gaps as analysis
from glue_core.analysis.comparison.verdict import compared_qualifiers
from glue_core.analysis.diagnostics.category_scores import with_categories
from glue_core.analysis.diagnostics.category_sets import answered_by
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.analysis.leaderboard.strength import rival, strongest_first
from glue_core.results.comparison.compare import CompareResult
from glue_core.store import with_seeds
from glue_core.text import counted
from pages.compare import compare_views, gate
from pages.compare.view import CompareView
from pages.shared import address, averages, boards, controls, exports, frame, show

SHARED = "Shared"  # the preset of every task that both models have

benchmark, view = frame.benchmark(), address.current(CompareView)
of_one_pair = (*view.FILTERS, "task", "set", "detail", "open")
key, entries = boards.choose(view, "dev", [view.a, view.b], ["a", "b", "view", *of_one_pair])
if len(with_seeds(entries)) < 2 and not (view.a or view.b):
    boards.nothing_yet("A comparison needs two models on one board.")
    raise frame.StopPage

rows = rank(entries, average_of(benchmark), store.BOARDS[key]).rows
ranked = [row.entry for row in sorted(rows, key=lambda row: row.entry.published)]
named = with_seeds(ranked)
preferred = list(dict.fromkeys([*strongest_first(entries), *ranked]))


def opponent(name: str) -> str:
    """A strong model that has a task in common with the named one, or failing that, any other."""
    found = rival(named[name], preferred) if name in named else preferred[0] if preferred else None
    return found.name if found else next((other for other in named if other != name), name)


view.b = view.b or opponent(view.a)
view.a = view.a or opponent(view.b)
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.select(view, "a", ":orange[**■**] Model A", named, clears=of_one_pair)
    st.button(
        "Swap", icon=":material/swap_horiz:", on_click=compare_views.swap, help="Swap A and B"
    )
    controls.select(view, "b", ":blue[**■**] Model B", named, clears=of_one_pair)
a, b = (boards.model(named, name) for name in (view.a, view.b))

answer = st.container()
both = len(analysis.shared_parts(a, b, between(a, b)))
label = (
    f"All {both} tasks"
    if both == len(benchmark.scored)
    else f"The {counted(both, 'task')} that both have"
)
label = label if both else "The diagnostic sets that both have"
with st.container(horizontal=True, vertical_alignment="bottom"):
    average = averages.choose(view, benchmark, SHARED, (SHARED, label, partial(between, a, b)))
    margin = gate.choose(view)
averages.changes(view, average)
with answer:
    whole = view.preset == SHARED and not view.tasks
    comparison = analysis.compare(a, b, with_diagnostics(average) if whole else average)
    compare_views.answer(view, comparison)
    if margin is None:  # or else the gate's box says it
        show.notes([qualifiers.in_words(compared_qualifiers(comparison))])
judged = None if margin is None else gate.draw(view, comparison, average, margin)

tabs: dict[str, Callable[[], object]] = {"Tasks": lambda: compare_views.by_task(view, comparison)}
if set(answered_by(a)) & set(answered_by(b)) or any(
    len(with_categories([a, b], task)) == 2 for task in benchmark.tagged
):
    # Categories count toward no average, so they are the same whichever is chosen.
    tabs["Categories"] = lambda: compare_views.by_category(
        view, analysis.compare(a, b, with_diagnostics(between(a, b)))
    )
if comparison.answered:
    tabs["Slices"] = lambda: compare_views.by_slice(comparison)
    tabs["Examples"] = lambda: compare_views.disagreements(view, comparison)
tabs["Export"] = lambda: exports.offer(view, CompareResult(comparison, judged), "comparison")
controls.tabs(
    view, tabs, {"Tasks": "By task", "Categories": "By category", "Slices": "By kind of example"}
)
