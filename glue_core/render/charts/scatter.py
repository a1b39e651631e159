"""A model's answers to a regression task, against the true scores."""

import altair as alt
import numpy as np
import pandas as pd

from glue_core import datasets
from glue_core.analysis.diagnostics import breakdown
from glue_core.benchmark import Task
from glue_core.render.charts import style
from glue_core.render.charts.style import Chart, number
from glue_core.store import Entry

MOST_POINTS = 5000  # all that Altair will embed
ON_CANVAS = {"embedOptions": {"renderer": "canvas"}}  # quicker than an SVG element for each point


def answers(entry: Entry, task: Task, field: str = "prediction") -> Chart | None:
    """Plot a task's numbers, in bins if the data is not here. Other tasks have no such chart."""
    if task.kind == "regression" and datasets.gold(task, entry.split):
        return _scatter(breakdown.scatter(entry, task), field)
    return _binned(np.array(entry.on(task).confusion), task.bounds) if task.bounds else None


def _scatter(frame: pd.DataFrame, field: str) -> Chart:
    title = {"prediction": "Prediction", "residual": "Prediction − true score"}[field]
    ends = [frame["gold"].min(), frame["gold"].max()]
    ideal = pd.DataFrame({"gold": ends, field: ends if field == "prediction" else [0, 0]})
    x, y = alt.X("gold:Q", title="True score"), alt.Y(f"{field}:Q", title=title)
    points = (
        alt.Chart(frame.head(MOST_POINTS).round(3))
        .mark_circle(size=22, opacity=0.3, color=style.ACCENT, aria=False)
        .encode(
            x=x,
            y=y,
            tooltip=[
                number("gold", "True score", ".2f"),
                number("prediction", "Prediction", ".2f"),
            ],
        )
    )
    return (points + _ideal(ideal, "gold", field)).properties(height=320, usermeta=ON_CANVAS)


def _binned(
    counts: np.ndarray[tuple[int, ...], np.dtype[np.floating]], bounds: tuple[float, float]
) -> Chart:
    """The scatter as a scorecard keeps it: counts of gold by prediction, in equal bins."""
    edges = np.linspace(*bounds, len(counts) + 1)
    middles = (edges[1:] + edges[:-1]) / 2
    gold, answer = np.nonzero(counts)
    frame = pd.DataFrame(
        {"gold": middles[gold], "prediction": middles[answer], "rows": counts[gold, answer]}
    )
    scale = alt.Scale(domain=list(bounds))
    points = (
        alt.Chart(frame)
        .mark_circle(color=style.ACCENT, opacity=0.75)
        .encode(
            x=alt.X("gold:Q", title="True score", scale=scale),
            y=alt.Y("prediction:Q", title="Prediction", scale=scale),
            size=alt.Size("rows:Q", title="Examples", scale=alt.Scale(range=[4, 520])),
            tooltip=[
                number("gold", "True score, about", ".2f"),
                number("prediction", "Prediction, about", ".2f"),
                number("rows", "Examples", ",.0f"),
            ],
        )
    )
    ideal = pd.DataFrame({"gold": bounds, "prediction": bounds})
    return (points + _ideal(ideal, "gold", "prediction")).properties(height=320)


def _ideal(frame: pd.DataFrame, x: str, y: str) -> Chart:
    return (
        alt.Chart(frame)
        .mark_line(color=style.NEUTRAL, strokeDash=[4, 3], strokeWidth=1)
        .encode(x=alt.X(f"{x}:Q"), y=alt.Y(f"{y}:Q"))
    )
