"""Read any task's examples, with the chosen models' answers."""

import streamlit as st

from glue_core import datasets
from glue_core.analysis.diagnostics import examples
from glue_core.analysis.leaderboard.ranking import with_answers
from glue_core.store import with_seeds
from pages.shared import address, boards, controls, example_list, frame, missing_data, show
from pages.shared.views import ExamplesView

benchmark, view = frame.benchmark(), address.current(ExamplesView)
tasks = {task.name: task for task in benchmark.tasks.values()}
readable = (
    name for name, task in tasks.items() if task.has("dev") and datasets.holding(task, "dev")
)

with st.container(horizontal=True, vertical_alignment="bottom"):
    of_one_task = (*view.FILTERS, "beside")
    name = controls.select(
        view, "task", "Task", tasks, next(readable, None), clears=of_one_task, width=170
    )
    task = controls.found(tasks, name, "task")
    able = with_answers(boards.runs(), task)
    named = with_seeds(able)
    view.models = tuple(named)[:1] if view.models is None else view.models
    controls.several(
        view, "models", "Models", named, clears=["confusion"], placeholder="None: true labels only"
    )
    if view.beside:
        controls.several(view, "beside", "Also show the answers of", named)

kind = f"run with answers to {task.name} named"
chosen, beside = (
    controls.present(named, boards.without_withheld(names, task, named), kind)
    for names in (view.models, view.beside)
)
split = chosen[0].split if chosen else "dev" if task.has("dev") else "test"
if not task.diagnostic and any(entry.split != split for entry in (*chosen, *beside)):
    show.info("Dev and test have different examples. Choose models that are all on one of them.")
    raise frame.StopPage
if not missing_data.has_labels(task, split):
    raise frame.StopPage

crowd = examples.informative([e for e in able if task.diagnostic or e.split == split][:40], task)
outcomes = examples.outcomes(chosen, task, crowd, view.outcome)
of_models = ("Wrong", "Right", "Mixed", examples.UNREADABLE)
if view.outcome in of_models and view.outcome not in outcomes:
    view.outcome = "All"  # too few models are chosen to tell
if view.outcome == examples.HARD_FOR_ALL:
    st.caption(
        f"At least {examples.NEARLY_ALL:.0%} of {len(crowd)} runs get these wrong. Some are "
        "hard, and some may be errors in the labels."
    )
labels = {"Wrong": "All are wrong", "Right": "All are right", "Mixed": "Some are wrong"}
labels[examples.UNREADABLE] = "Some are unreadable"
example_list.browse(
    view, task, split, chosen, outcomes, labels=labels if chosen[1:] else {}, beside=beside
)
