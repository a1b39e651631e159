"""What is each task, and who does well on it?"""

import streamlit as st

from glue_core import store
from glue_core.analysis.average import Average, averages_on
from glue_core.benchmark import Task
from glue_core.render.html import Link
from glue_core.results.diagnostics.example_lists import with_answers
from glue_core.results.leaderboard import one_task
from glue_core.results.links import ToExamples, ToModel
from glue_core.results.table import Target
from glue_core.store import NO_PREDICTIONS, with_seeds
from glue_core.text import markdown
from pages.shared import address, answers, boards, controls, frame, links, show
from pages.shared.views import TasksView

benchmark, view = frame.benchmark(), address.current(TasksView)
followed = with_seeds(boards.runs()).get(view.model)


def cleared_by(other: Task) -> list[str]:
    """List the fields that choosing another task resets. The run stays if it answers that too."""
    return ["metric"] if followed and followed.answered(other.key) else ["metric", "model"]


def describe() -> None:
    """Give an example of the task, and its sizes."""
    with st.container(border=True, gap="xsmall"):
        if task.example:
            st.markdown(markdown(f"For example: {task.example}"))
        sizes = {
            "Examples" if task.diagnostic else f"{name.capitalize()} examples": f"{split.rows:,}"
            for name, split in task.splits.items()
        }
        show.facts(
            {**sizes, "Type": benchmark.task_types.get(task.task_type), "Texts": task.domain}
        )
        show.notes([task.note])


def choose_metric() -> Average:
    """Draw the options. The metric is at first the one that unnamed metrics count as, if any."""
    averages = averages_on(benchmark, task)
    unnamed = any(entry.unnamed for entry in entries)
    lenient = (name for name, average in averages.items() if average.lenient and unnamed)
    usual = next(lenient, next(iter(averages)))
    if len(averages) > 1:
        view.metric = view.metric or usual
    with frame.toolbar():
        panel = controls.panel()
    if panel:
        with panel:
            if len(averages) > 1:
                controls.select(view, "metric", "Metric", averages, width=260)
            controls.toggle(view, "own", "Hide published models")
    chips = {"Only runs": view.link_to(["own"])} if view.own else {}
    if view.metric not in ("", usual):
        chips[view.metric] = view.link_to(["metric"])
    controls.chips(chips)
    return controls.found(averages, view.metric or usual, "metric", controls.REMOVE_IT)


def link(target: Target) -> Link:
    """Link a run's name to its answers here, and any other name to its page."""
    if isinstance(target, ToModel) and target.entry.answered(task.key):
        return view.link_to(model=target.entry.name)
    return links.to(target)


def plot_models() -> None:
    """Draw every model's score."""
    rows = one_task.ranked(entries, average, split)
    if rows := [row for row in rows if not (view.own and row.entry.published)]:
        answer.markdown(one_task.sentence(rows, show.MARKDOWN))
        show.table(one_task.task_plot(rows, split, view.model), link=link)
    else:
        show.info(f"No model on this board has a score for {task.name}.")


tasks = {task.name: task for task in benchmark.tasks.values()}
task = controls.switch(view, "task", "Task", tasks, clears=cleared_by)
frame.title(f"{task.name}: {task.full_name}" if task.full_name else task.name)
key, entries = boards.choose(view, "dev", [view.model], clears=["model", "metric", "own"])
answer = st.container(gap=None)
average = choose_metric()
answer.markdown(one_task.about(task, average, show.MARKDOWN))
split = store.BOARDS[key]
if not task.has(split):
    show.info(f"{task.name} has no {split} split.")
    describe()
    raise frame.StopPage

runs = with_seeds(with_answers(boards.with_published_seeds(entries), task))
if not (runs or view.model):
    plot_models()
    describe()
    raise frame.StopPage
left, right = st.columns([3, 2], gap="medium")
with right:
    newest = next((entry.name for entry in boards.own(entries) if entry.name in runs), None)
    cited = {
        e.name: f"{e.name} (published)" for e in entries if e.published and e.name == view.model
    }
    name = controls.select(
        view, "model", "Show the answers of", [*cited, *runs], newest, labels=cited
    )
with left:
    plot_models()
with right:
    if name in cited:
        show.info(f"{name} is published, with {NO_PREDICTIONS}.")
        show.links({"Open its page": links.to(ToModel(with_seeds(entries)[name]))})
    elif name in runs:
        answers.draw(runs[name], task)
        errors, page = ToExamples((runs[name],), task, "Wrong"), ToModel(runs[name])
        show.links({"Read its errors": links.to(errors), "Open its page": links.to(page)})
    elif boards.without_withheld([name], task, runs):
        show.info(f"There is no run “{name}” with answers to {task.name} here. Choose another.")
    describe()
