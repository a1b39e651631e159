"""One task: what it is, every model on it, and a run's answers."""

import streamlit as st

from glue_core import corpus
from glue_core.analysis.average import Average, averages_on
from glue_core.analysis.board import on_one_part
from glue_core.benchmark import Benchmark, Task
from glue_core.charts import behaviour, scores
from glue_core.store import Entry
from glue_core.text import markdown, rounded
from pages.parts import widgets


def describe(benchmark: Benchmark, task: Task) -> None:
    with st.container(border=True):
        st.markdown(f"**{markdown(task.name)}.** {markdown(task.description)}")
        if task.example:
            st.caption(markdown(f"For instance: {task.example} {task.note}"))
        facts = {
            "Metric": task.measure,
            "Type": benchmark.task_types.get(task.task_type),
            "Texts": task.domain,
        }
        sizes = {
            "Rows" if task.diagnostic else name.capitalize(): f"{split.rows:,}"
            for name, split in task.splits.items()
        }
        widgets.facts({**sizes, **facts})


def choose_metric(benchmark: Benchmark, task: Task, entries: tuple[Entry, ...]) -> Average:
    """Where sources leave metrics unnamed, it opens on the one that those scores count as."""
    averages = averages_on(benchmark, task)
    if len(averages) == 1:
        return next(iter(averages.values()))
    lenient = (
        name for name, one in averages.items() if one.lenient and any(e.unnamed for e in entries)
    )
    return widgets.switch("Metric", averages, "metric", next(lenient, None))


def models(chosen: Average, entries: tuple[Entry, ...], split: str) -> None:
    """Every entry on one chart. A click on a run picks it for the chart beside."""
    (part,) = chosen.parts
    points = on_one_part(entries, chosen, split)
    if not points:
        st.info("No entry of this board has a score for this task.", icon=":material/info:")
        return
    best = points[0]
    st.markdown(
        f"**{markdown(best.name)}** is best on {markdown(part.name)}, at **{rounded(best.value)}** "
        f"({markdown(part.measure)})."
    )
    widgets.draw(
        scores.models_on_task,
        chosen,
        entries,
        split,
        alt="Every model's score",
        key=f"models-{part.name}",
        on_pick=_inspect,
    )
    notes = ["Lines are 95% intervals; published scores have none."]
    if any(point.unnamed for point in points):
        notes.append("† The source does not name the metric or section.")
    if len(points) > scores.MOST:
        notes.append(f"The best {scores.MOST} of {len(points):,} are shown.")
    st.caption(" ".join(notes))


def answers(entry: Entry, task: Task, field: str = "prediction") -> None:
    """The confusion matrix, whose cells lead to their examples, or the scatter."""
    classes = task.kind == "classification"
    key = "confusion" if classes else None
    mark = widgets.draw(behaviour.answers, entry, task, field, alt="Answers against gold", key=key)
    if mark:
        confusion = f"{mark['gold']} → {mark['prediction']}"
        widgets.go("examples", widgets.to_examples([entry], task, "All", confusion=confusion))
    if classes:
        seeds = ", averaged over seeds" if entry.is_group else ""
        st.caption(
            f"Rows of each gold label, by the answer given{seeds}. Click a cell to read them."
        )
    elif task.kind == "regression" and not corpus.gold(task, entry.split):
        st.caption("Counts in bins. With the corpus, each row gets a point.")


def _inspect(mark: dict[str, str]) -> None:
    widgets.choose({"model": mark["name"]})
