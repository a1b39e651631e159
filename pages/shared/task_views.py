"""One task: what it is, every model on it, and a run's answers."""

import streamlit as st

from glue_core import datasets
from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, averages_on
from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.analysis.leaderboard.ranking import on_one_part
from glue_core.benchmark import Benchmark, Task
from glue_core.render import plots
from glue_core.render.charts import behaviour
from glue_core.render.html import Link
from glue_core.store import Entry
from glue_core.text import markdown, rounded, some_names
from pages.shared import boards, controls, grids, show
from pages.shared.views import TasksView

MOST = 120  # models in the plot


def describe(benchmark: Benchmark, task: Task) -> None:
    with st.container(border=True, gap="xsmall"):
        st.markdown(f"**{markdown(task.name)}.** {markdown(task.description)}")
        show.notes([task.example and f"For example: {task.example}", task.note])
        sizes = {
            "Examples" if task.diagnostic else f"{name.capitalize()} examples": f"{split.rows:,}"
            for name, split in task.splits.items()
        }
        kind = benchmark.task_types.get(task.task_type)
        show.facts({**sizes, "Metric": task.measure, "Type": kind, "Texts": task.domain})


def choose_metric(
    view: TasksView, benchmark: Benchmark, task: Task, entries: tuple[Entry, ...]
) -> Average:
    """Where sources leave metrics unnamed, it opens on the one that those scores count as."""
    averages = averages_on(benchmark, task)
    if len(averages) == 1 and view.metric in ("", *averages):
        return next(iter(averages.values()))
    lenient = (
        name for name, one in averages.items() if one.lenient and any(e.unnamed for e in entries)
    )
    return controls.switch(view, "metric", "Metric", averages, next(lenient, None))


def models(view: TasksView, average: Average, entries: tuple[Entry, ...], split: str) -> None:
    """Every model in one plot. A run's name shows its answers; any other leads to its page."""
    (part,) = average.parts
    task, by_name = part.tasks[0], {entry.name: entry for entry in entries}
    every = [
        p for p in on_one_part(entries, average, split) if not (view.own and p.kind == "published")
    ]
    if not every:
        show.info(f"No model on this board has a score for {task.name}.")
        return
    best = [point.name for point in every if rounded(point.value) == rounded(every[0].value)]

    def qualified(name: str) -> tuple[qualifiers.Qualifier, ...]:
        return qualifiers.qualifiers(by_name[name], part.tasks)

    mark = qualifiers.mark([qualifier for name in best for qualifier in qualified(name)])
    st.markdown(
        f"{some_names(best, show.MARKDOWN)} {'tie for best' if best[1:] else 'is best'} on "
        f"{markdown(part.name)}, with **{rounded(every[0].value)}**{mark} "
        f"({markdown(part.measure)})."
    )

    def link(name: str) -> Link:
        entry = by_name[name]
        return (
            view.link_to(model=name)
            if entry.answered(task.key)
            else boards.to_model(entry, view.board)
        )

    points = [point for n, point in enumerate(every) if n < MOST or point.name == view.model]
    measure = part.measure + ("" if task.diagnostic else f" on {split}")
    show.table(
        plots.plot(
            points,
            "Model",
            measure,
            plots.references(part, split),
            link=link,
            chosen=view.model,
            title=part.name,
            qualifiers=qualified,
        )
    )
    show.notes(
        [
            f"These are the best {MOST} of {len(every):,} models." if len(every) > MOST else "",
            *qualifiers.footnote((point.name, qualified(point.name)) for point in points),
        ]
    )


def answers(entry: Entry, task: Task, field: str = "prediction") -> None:
    """The confusion matrix, whose cells lead to their examples, or the scatter."""
    if count := examples.unreadable_count(entry, task):
        scored = "the mean prediction" if task.kind == "regression" else "wrong"
        link = boards.to_examples([entry], task, examples.UNREADABLE)
        show.links({"Read the examples": link}, f"It has {count}, scored as {scored}.")
    if task.kind != "classification":
        title = f"The answers of {entry.name} on {task.with_split(entry.split)}"
        show.chart(behaviour.answers, entry, task, field, alt=title)
        if task.kind == "regression" and not datasets.gold(task, entry.split):
            st.caption(
                "A larger circle is more examples. With the data, each example gets a point."
            )
    elif not (cells := breakdown.confusion(entry, task)).empty:

        def to_cell(cell: str) -> Link:
            return boards.to_examples([entry], task, "All", confusion=cell)

        linked = breakdown.is_countable(entry, task)
        show.table(grids.confusion(entry, task, cells, to_cell if linked else None), "confusion")
        show.notes(
            [
                "The number of examples with each true label and answer.",
                "Click one to read them." if linked else "",
                breakdown.how_counted(entry, task),
                "Only the most confused labels are shown."
                if len(task.labels) > breakdown.MOST_CLASSES
                else "",
            ]
        )
