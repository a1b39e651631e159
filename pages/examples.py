"""Read any task's examples, with the chosen models' answers."""

import streamlit as st

from glue_core import datasets
from glue_core.results.diagnostics import example_lists
from glue_core.results.diagnostics.example_lists import UNREADABLE, with_answers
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

voters = example_lists.strong_runs(boards.runs(), task, split)
outcomes, note = example_lists.outcomes(chosen, task, view.outcome, voters)
if view.outcome in ("Wrong", "Right", "Mixed", UNREADABLE) and view.outcome not in outcomes:
    view.outcome = "All"  # too few models are chosen to tell
show.notes([note])
labels = {"Wrong": "All are wrong", "Right": "All are right", "Mixed": "Some are wrong"}
labels[UNREADABLE] = "Some are unreadable"
example_list.browse(
    view, task, split, chosen, outcomes, labels=labels if len(chosen) > 1 else {}, beside=beside
)
