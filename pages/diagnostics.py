"""Which kinds of example does each model get wrong?"""

from collections.abc import Callable
from statistics import fmean

import streamlit as st

from glue_core import corpus
from glue_core.analysis import diagnostics
from glue_core.analysis.landscape import human_score
from glue_core.store import with_seeds
from glue_core.text import counted, markdown, rounded, some_names
from pages.parts import address, boards, controls, diagnostic_views, frame, parity_views, show
from pages.parts.views import DiagnosticsView

SHOWN = 30

benchmark, view, runs = frame.benchmark(), address.current(DiagnosticsView), boards.runs()
sets = {task.name: (task, runs) for task in (*benchmark.tagged, *parity_views.sets(benchmark))}
if not sets:
    show.info(
        "This page needs examples that are sorted into categories, and this benchmark has none."
    )
    raise frame.StopPage
if cited := frame.entries("paper-test"):
    sets["The paper's table"] = (benchmark.tagged[0], cited)
readable = (
    name for name, (task, _) in sets.items() if task.has("dev") and corpus.holding(task, "dev")
)

top = st.container(horizontal=True, vertical_alignment="center", gap="medium")
with top:
    of_one_set = (*view.FILTERS, "models", "model", "beside", "show", "gap_to", "view", "outcome")
    task, pool = controls.switch(view, "set", "Set", sets, next(readable, None), clears=of_one_set)
if not task.tag_sets:
    parity_views.draw(view, task)
    raise frame.StopPage

able = diagnostics.diagnosable(pool, task)
if able and not task.diagnostic:  # dev and test have different examples
    asked = (
        e for name, e in with_seeds(able).items() if name in (view.model, *(view.models or ()))
    )
    split = next(asked, able[0]).split
    able = [entry for entry in able if entry.split == split]
named = with_seeds(able)
if not view.models:
    mine = boards.own(able)[:5]
    best = [entry for entry in able if entry not in mine][: SHOWN - len(mine)]
    view.models = (
        tuple(e.name for e in able if e in best or e in mine or e.name == view.model) or None
    )
if not able and not view.models:
    boards.nothing_yet(f"No run has answered {task.name} yet. {task.description}")
    raise frame.StopPage
with top:
    diagnostic_views.choose_models(view, able, SHOWN)
entries = tuple(
    controls.present(named, view.models or (), f"model with answers to {task.name} named")
)
if view.model and view.model not in named:
    show.info(f"There is no model “{view.model}” with answers to {task.name} here.")
if not entries:
    raise frame.StopPage

scores = {entry.name: fmean(entry.scores[task.key].values()) for entry in entries}
highest = rounded(max(scores.values()))
first = [name for name, score in scores.items() if rounded(score) == highest]
human = human_score(benchmark, task.task_metrics)
with st.container(gap=None):
    st.markdown(
        f"Of these {counted(len(entries), 'model')}, {some_names(first, show.MARKDOWN)} "
        f"{'do' if first[1:] else 'does'} best on "
        f"{markdown(task.name)}, with {markdown(task.measure)} **{highest}**."
        + (f" Humans score {human:.0f}." if human else "")
    )
    show.notes([task.description, diagnostics.explanation(task)])

tabs: dict[str, Callable[[], object]] = {
    "Heatmap": lambda: diagnostic_views.heatmap(view, task, entries),
    "Phenomenon": lambda: diagnostic_views.failures(view, task, entries, named),
}
if task.paired and not entries[0].published:
    tabs["Pairs"] = lambda: diagnostic_views.pairs(task, entries)
controls.tabs(view, tabs, {"Phenomenon": "One category", "Pairs": "Sentence order"})
