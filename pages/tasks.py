"""What is each task, and who does well on it?"""

import streamlit as st

from glue_core import store
from glue_core.analysis.board import answering
from glue_core.store import with_seeds
from pages.parts import frame, task_views, widgets

benchmark = frame.benchmark()
task = widgets.switch("Task", {task.name: task for task in benchmark.tasks.values()}, "task")
task_views.describe(benchmark, task)

with st.container(horizontal=True, gap="large"):
    key, entries = widgets.choose_board("dev")
    chosen = task_views.choose_metric(benchmark, task, entries)
split = store.BOARDS[key]
if not task.has(split):
    st.info(f"This task has no {split} split.", icon=":material/info:")
    st.stop()

runs = [entry for entry in answering(widgets.own_entries(), task) if entry.split == key]
if not runs or task.kind == "text":
    task_views.models(chosen, entries, split)
    st.stop()
left, right = st.columns([3, 2], gap="large")
with left:
    task_views.models(chosen, entries, split)
with right:
    entry = widgets.select("A run's answers", with_seeds(runs), "model")
    task_views.answers(entry, task)
    widgets.link(
        "examples", "Read its errors", widgets.to_examples([entry], task, "Wrong"), "manage_search"
    )
