"""Precision, recall and a task's score against the threshold."""

import altair as alt

from glue_core.analysis.diagnostics.thresholds import Classifier, Point
from glue_core.render.charts import style
from glue_core.render.charts.style import Chart, number
from glue_core.results.model.thresholds import STEPS
from glue_core.scoring.resample import defined
from glue_core.text import capitalised

_FIELDS = ("precision", "recall", "score")
_COLOURS = [style.ACCENT, style.SERIES[1], style.GOLD]
_DASHES = [[1, 0], [6, 3], [2, 2]]  # for print without colour


def threshold_curves(model: Classifier, threshold: float) -> Chart:
    """Plot the three curves at the slider's steps, and mark one threshold."""
    task, split = model.task, model.entry.split
    names = ["Precision", "Recall", capitalised(task.measure)]
    records = [_record(model.curve.at(step)) for step in sorted({*STEPS, threshold})]
    label = task.labels[model.positive]
    x = alt.X(
        "threshold:Q",
        title=f"Threshold on the probability of “{label}”",
        scale=alt.Scale(domain=[0, 1]),
        axis=alt.Axis(format="~f", tickCount=10, grid=False),
    )
    y = alt.Y("value:Q", title=f"On {task.with_split(split)}")
    legend = alt.Legend(title=None, orient="top", symbolType="stroke", labelLimit=0, columns=2)
    colour = alt.Color("line:N", scale=alt.Scale(domain=names, range=_COLOURS), legend=legend)
    dash = alt.StrokeDash("line:N", scale=alt.Scale(domain=names, range=_DASHES), legend=legend)
    long = [
        {"threshold": record["threshold"], "line": name, "value": record[field]}
        for record in records
        for name, field in zip(names, _FIELDS, strict=True)
    ]
    marked = alt.Chart({"values": [each for each in long if each["threshold"] == threshold]})
    tips = [number("threshold", "Threshold", "~f"), *map(number, _FIELDS, names)]
    return alt.layer(
        alt.Chart({"values": long}).mark_line().encode(x=x, y=y, color=colour, strokeDash=dash),
        marked.mark_rule(color=style.NEUTRAL).encode(x=x),
        marked.mark_circle(size=70, opacity=1).encode(x=x, y=y, color=colour),
        alt.Chart({"values": records})
        .mark_rule(strokeWidth=6, opacity=0)
        .encode(x=x, tooltip=tips),
        height=320,
    )


def _record(point: Point) -> dict[str, float | None]:
    figures = {field: defined(round(getattr(point, field), 3)) for field in _FIELDS}
    return {"threshold": point.threshold, **figures}
