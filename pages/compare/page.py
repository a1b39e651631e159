"""Is the gap between two models real?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from glue_core.analysis.average import between, with_diagnostics
from glue_core.results.comparison import compare as question
from glue_core.results.links import SIDES
from glue_core.text import counted
from pages.compare import answer, by_category, by_kind_of_example, by_task, examples, gate
from pages.compare.view import CompareView
from pages.shared import address, averages, boards, controls, exports, frame

SHARED = "Shared"  # the preset of every task that both models have


def swap() -> None:
    """Exchange A and B. The same examples stay on show."""
    view = address.current(CompareView)
    other = {SIDES["only_a"]: SIDES["only_b"], SIDES["only_b"]: SIDES["only_a"]}
    outcome = other.get(view.outcome, view.outcome)
    address.go(view.changed(["confusion"], a=view.b, b=view.a, outcome=outcome, page=view.page))


benchmark, view = frame.benchmark(), address.current(CompareView)
of_one_pair = (*view.FILTERS, "task", "set", "detail", "open")
split, entries = boards.choose(view, "dev", [view.a, view.b], ["a", "b", "view", *of_one_pair])
entries = boards.with_baselines(split, entries)
named = question.models_to_choose(entries)
if len(named) < 2 and not (view.a or view.b):
    boards.nothing_yet("A comparison needs two models on one board.")
    raise frame.StopPage

view.b = view.b or question.opponent(view.a, entries)
view.a = view.a or question.opponent(view.b, entries)
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.select(view, "a", ":orange[**■**] Model A", named, clears=of_one_pair)
    st.button("Swap", icon=":material/swap_horiz:", on_click=swap, help="Swap A and B")
    controls.select(view, "b", ":blue[**■**] Model B", named, clears=of_one_pair)
a, b = (boards.model(named, name) for name in (view.a, view.b))

top = st.container()
count = question.shared_task_count(a, b)
tasks = (
    f"The {counted(count, 'task')} that both have"
    if count
    else "The diagnostic sets that both have"
)
if count == len(benchmark.scored):
    tasks = f"All {count} tasks"
with st.container(horizontal=True, vertical_alignment="bottom"):
    average = averages.choose(view, benchmark, SHARED, (SHARED, tasks, partial(between, a, b)))
    margin = gate.choose(view)
averages.changes(view, average)
if view.preset == SHARED and not view.tasks:
    average = with_diagnostics(average)
with top:
    result = question.compare_entries(a, b, average, margin, tasks_chosen=bool(view.tasks))
    answer.draw(result)
gate.draw(view, result)

tabs: dict[str, Callable[[], object]] = {"Tasks": lambda: by_task.draw(view, result)}
if result.category_sets(frame.marks()):
    tabs["Categories"] = lambda: by_category.draw(view, result)
if result.comparison.answered:
    tabs["Slices"] = lambda: by_kind_of_example.draw(result)
    tabs["Examples"] = lambda: examples.draw(view, result)
tabs["Export"] = lambda: exports.offer(view, "comparison", lambda _form: result)
controls.tabs(
    view, tabs, {"Tasks": "By task", "Categories": "By category", "Slices": "By kind of example"}
)
