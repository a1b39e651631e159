"""What is each task, and who does well on it?"""

import streamlit as st

from glue_core import store
from glue_core.analysis.leaderboard.ranking import with_answers
from glue_core.benchmark import Task
from glue_core.store import NO_PREDICTIONS, with_seeds
from pages.shared import address, boards, controls, frame, show, task_views
from pages.shared.views import TasksView

benchmark, view = frame.benchmark(), address.current(TasksView)
followed = with_seeds(boards.runs()).get(view.model)


def of_one_task(task: Task) -> list[str]:
    """The chosen run stays, if it has answered the other task too."""
    return ["metric"] if followed and followed.answered(task.key) else ["metric", "model"]


tasks = {task.name: task for task in benchmark.tasks.values()}
task = controls.switch(view, "task", "Task", tasks, clears=of_one_task)
task_views.describe(benchmark, task)

with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    key, entries = boards.choose(view, "dev", [view.model], clears=["model", "metric", "own"])
    average = task_views.choose_metric(view, benchmark, task, entries)
    if view.own or len({entry.published for entry in entries}) > 1:
        controls.toggle(view, "own", "Hide published models")
split = store.BOARDS[key]
if not task.has(split):
    show.info(f"{task.name} has no {split} split.")
    raise frame.StopPage

runs = with_seeds(with_answers(boards.with_published_seeds(entries), task))
if not (runs or view.model):
    task_views.models(view, average, entries, split)
    raise frame.StopPage
left, right = st.columns([3, 2], gap="medium")
with right:
    mine = [entry.name for entry in boards.own(entries) if entry.name in runs]
    cited = {
        e.name: f"{e.name} (published)" for e in entries if e.published and e.name == view.model
    }
    name = controls.select(
        view, "model", "Show the answers of", [*cited, *runs], next(iter(mine), None), labels=cited
    )
with left:
    task_views.models(view, average, entries, split)
with right:
    if name in cited:
        show.info(f"{name} is published, with {NO_PREDICTIONS}.")
        show.links({"Open its page": boards.to_model(with_seeds(entries)[name], view.board)})
    elif name not in runs:
        if boards.without_withheld([name], task, runs):
            show.info(f"There is no run “{name}” with answers to {task.name} here. Choose another.")
    else:
        entry = runs[name]
        task_views.answers(entry, task)
        errors = boards.to_examples([entry], task, "Wrong")
        show.links({"Read its errors": errors, "Open its page": boards.to_model(entry)})
