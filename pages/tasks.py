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
    """Say what the task is."""
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{markdown(task.name)}.** {markdown(task.description)}")
        show.notes([task.example and f"For example: {task.example}", task.note])
        sizes = {
            "Examples" if task.diagnostic else f"{name.capitalize()} examples": f"{split.rows:,}"
            for name, split in task.splits.items()
        }
        kind = benchmark.task_types.get(task.task_type)
        show.facts({**sizes, "Metric": task.measure, "Type": kind, "Texts": task.domain})


def choose_metric() -> Average:
    """Draw the choice of a metric. It opens on the one that unnamed metrics count as, if any."""
    averages = averages_on(benchmark, task)
    if len(averages) == 1 and view.metric in ("", *averages):
        return next(iter(averages.values()))
    unnamed = any(entry.unnamed for entry in entries)
    lenient = (name for name, average in averages.items() if average.lenient and unnamed)
    return controls.switch(view, "metric", "Metric", averages, next(lenient, None))


def link(target: Target) -> Link:
    """Link a run's name to its answers here, and any other name to its page."""
    if isinstance(target, ToModel) and target.entry.answered(task.key):
        return view.link_to(model=target.entry.name)
    return links.to(target)


def plot_models() -> None:
    """Draw every model's score."""
    rows = one_task.ranked(entries, average, split)
    if rows := [row for row in rows if not (view.own and row.entry.published)]:
        st.markdown(one_task.sentence(rows, show.MARKDOWN))
        show.table(one_task.task_plot(rows, split, view.model), link=link)
    else:
        show.info(f"No model on this board has a score for {task.name}.")


tasks = {task.name: task for task in benchmark.tasks.values()}
task = controls.switch(view, "task", "Task", tasks, clears=cleared_by)
describe()
with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
    key, entries = boards.choose(view, "dev", [view.model], clears=["model", "metric", "own"])
    average = choose_metric()
    if view.own or len({entry.published for entry in entries}) > 1:
        controls.toggle(view, "own", "Hide published models")
split = store.BOARDS[key]
if not task.has(split):
    show.info(f"{task.name} has no {split} split.")
    raise frame.StopPage

runs = with_seeds(with_answers(boards.with_published_seeds(entries), task))
if not (runs or view.model):
    plot_models()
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
