"""One task: what it is, every model on it, and a run's answers."""

from dataclasses import replace

import streamlit as st

from glue_core import corpus
from glue_core.analysis.average import Average, Part
from glue_core.analysis.landscape import human_scores
from glue_core.benchmark import Benchmark, Task
from glue_core.charts import figures
from glue_core.charts.style import Chart
from glue_core.store import Entry
from glue_core.text import markdown, rounded
from pages.parts import widgets

MOST = 120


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
        with st.container(horizontal=True, gap="medium"):
            for label, value in (sizes | facts).items():
                if value:
                    st.markdown(f":small[:gray[{label}]]  \n{markdown(value)}", width="content")


def choose_metric(benchmark: Benchmark, task: Task, entries: tuple[Entry, ...]) -> Average:
    """Where sources leave metrics unnamed, it opens on the one that those figures count as."""
    whole = Part(benchmark, task.unit, tuple((task.key, metric) for metric in task.metrics))
    parts = dict.fromkeys([whole, *(replace(whole, metrics=(f,)) for f in whole.metrics)])
    usual = [preset.tasks.get(task.key) for preset in benchmark.presets.values() if preset.lenient]
    averages = {
        part.measure: Average(
            benchmark, (part,), lenient=tuple(m for _, m in part.metrics) in usual
        )
        for part in parts
    }
    if len(averages) == 1:
        return averages[whole.measure]
    lenient = (
        name for name, one in averages.items() if one.lenient and any(e.unnamed for e in entries)
    )
    return widgets.switch("Metric", averages, "metric", next(lenient, None))


def models(chosen: Average, entries: tuple[Entry, ...], split: str) -> None:
    """Every entry on one chart. A click on a run picks it for the chart beside."""
    (part,) = chosen.parts
    points = figures.on_one_part(entries, chosen, split)
    if not points:
        st.info("No entry of this board has a figure for this task.", icon=":material/info:")
        return
    name, _, best, _ = points[0]
    st.markdown(
        f"**{markdown(name)}** is best on {markdown(part.name)}, at **{rounded(best)}** "
        f"({markdown(part.measure)})."
    )
    widgets.draw(
        _models,
        chosen,
        entries,
        split,
        alt="Every model's score",
        key=f"models-{part.name}",
        on_pick=_inspect,
    )
    notes = ["Lines are 95% intervals; published figures have none."]
    notes += ["† The source does not name the metric or section."] * any(
        p[0].endswith("†") for p in points
    )
    notes += [f"The best {MOST} of {len(points):,} are shown."] * (len(points) > MOST)
    st.caption(" ".join(notes))


def answers(entry: Entry, task: Task, field: str = "prediction") -> None:
    """The confusion matrix, whose cells lead to their examples, or the scatter."""
    classes = task.kind == "classification"
    key = "confusion" if classes else None
    mark = widgets.draw(figures.answers, entry, task, field, alt="Answers against gold", key=key)
    if mark:
        confusion = f"{mark['gold']} → {mark['prediction']}"
        widgets.go("examples", widgets.to_examples([entry], task, "All", confusion=confusion))
    if classes:
        st.caption(
            "Rows of each gold label, by the answer given"
            + ", averaged over seeds" * (len(entry.runs) > 1)
            + ". Click a cell to read them."
        )
    elif task.kind == "regression" and not corpus.gold(task, entry.split):
        st.caption("Counts in bins. With the corpus, each row gets a point.")


def _inspect(mark: dict[str, str]) -> None:
    widgets.choose({"model": mark["name"]})


def _models(chosen: Average, entries: tuple[Entry, ...], split: str) -> Chart:
    (part,) = chosen.parts
    task, metrics = part.tasks[0], [metric for _, metric in part.metrics]
    lines = {}
    for name, known in (
        (
            "Majority" if task.labels else "No correlation" if task.bounds else "Floor",
            task.split(split).floor,
        ),
        ("Human (test)", human_scores(chosen.benchmark).get(task.key, {})),
    ):
        if all(metric in known for metric in metrics):
            lines[name] = sum(known[metric] for metric in metrics) / len(metrics)
    title = f"{part.name}: {part.measure}" + ("" if task.diagnostic else f" on {split}")
    return figures.points(figures.on_one_part(entries, chosen, split)[:MOST], title, lines)
