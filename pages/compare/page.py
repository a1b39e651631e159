"""Is the gap between two models real?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from glue_core.analysis.average import between, with_diagnostics
from glue_core.results.comparison import compare as question
from glue_core.results.comparison import opponents
from glue_core.results.links import SIDES
from pages.compare import answer, by_task, errors, examples, gate
from pages.compare.view import CompareView
from pages.shared import address, averages, boards, controls, exports, frame
from pages.shared.averages import SHARED


def swap() -> None:
    """Exchange A and B. The same examples stay on show."""
    view = address.current(CompareView)
    other = {SIDES["only_a"]: SIDES["only_b"], SIDES["only_b"]: SIDES["only_a"]}
    outcome = other.get(view.outcome, view.outcome)
    address.go(view.changed(["confusion"], a=view.b, b=view.a, outcome=outcome, page=view.page))


benchmark, view = frame.benchmark(), address.current(CompareView)
frame.title("Compare")
of_one_pair = (*view.FILTERS, "task", "set", "detail", "open")
split, entries = boards.choose(view, "dev", [view.a, view.b], ["a", "b", "view", *of_one_pair])
if not (view.a or view.b) and (pair := opponents.opening_pair(entries)):
    view.a, view.b = (entry.name for entry in pair)
entries = boards.with_baselines(split, entries)
named = opponents.models_to_choose(entries)
if len(named) < 2 and not (view.a or view.b):
    boards.nothing_yet("A comparison needs two models on one board.")
    raise frame.StopPage

view.b = view.b or opponents.opponent(view.a, entries)
view.a = view.a or opponents.opponent(view.b, entries)
with frame.toolbar():
    st.button("Swap", icon=":material/swap_horiz:", on_click=swap)
    panel = controls.panel()
with st.container(horizontal=True, wrap=False):
    cards = [st.container(key=f"side-{side}", gap="xxsmall") for side in "ab"]
for side, card in zip("ab", cards, strict=True):
    with card:
        controls.select(view, side, f"Model {side.upper()}", named, clears=of_one_pair)
a, b = (boards.model(named, name) for name in (view.a, view.b))

margin = controls.number_in(view, "margin", 100)
chooser = averages.Chooser(view, benchmark, SHARED, partial(between, a, b))
if panel:
    with panel, st.container(width=430):
        gate.ask(margin)
        chooser.draw()
verdict = st.container(gap="xsmall")
with verdict:
    controls.chips(chooser.chips() | gate.chips(view))
average = chooser.average()
if view.preset == SHARED and not view.tasks:
    average = with_diagnostics(average)
with verdict:
    result = question.compare_entries(a, b, average, margin, tasks_chosen=bool(view.tasks))
    answer.draw(result, cards)
    gate.draw(view, result)

tabs: dict[str, Callable[[], object]] = {"Tasks": lambda: by_task.draw(view, result)}
if result.comparison.answered or result.category_sets(frame.marks()):
    tabs["Categories"] = lambda: errors.draw(view, result)
if result.comparison.answered:
    tabs["Examples"] = lambda: examples.draw(view, result)
tabs["Export"] = lambda: exports.offer(view, "comparison", lambda _form, _bar: result)
controls.tabs(view, tabs, {"Tasks": "By task", "Categories": "Errors"})
