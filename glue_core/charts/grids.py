"""Grids of coloured cells, each with its number written in it."""

import altair as alt

from glue_core.analysis import breakdown
from glue_core.benchmark import Task
from glue_core.charts import style
from glue_core.charts.style import Chart, number, words
from glue_core.store import Entry


def confusion(entry: Entry, task: Task) -> Chart | None:
    """True label by answer, shaded by the share of the true label's examples."""
    if (frame := breakdown.confusion(entry, task)).empty:
        return None
    frame["prediction"] = [breakdown.in_words(task, said) for said in frame["prediction"]]
    labels, answers = (frame[column].unique().tolist() for column in ("gold", "prediction"))
    title = "True label" + (" (the most confused)" if len(labels) < len(task.labels) else "")
    frame = frame.assign(text=[f"{rows:,g}" for rows in frame["rows"]], dark=frame["share"] > 0.65)
    base = alt.Chart(frame).encode(
        x=alt.X(
            "prediction:N",
            sort=answers,
            title="Prediction",
            axis=alt.Axis(labelAngle=0, labelOverlap=False),
        ),
        y=alt.Y("gold:N", sort=labels, title=title, axis=alt.Axis(labelOverlap=False)),
        tooltip=[
            words("gold", "True label"),
            words("prediction", "Prediction"),
            words("text", "Examples"),
            number("share", "Share of this true label", ".1%"),
        ],
    )
    scale = alt.Scale(domain=[0, 0.5, 1], range=style.SEQUENTIAL, interpolate="rgb")
    return _written(base, alt.Color("share:Q", scale=scale, legend=None), 56, 14)


def _written(base: Chart, colour: alt.Color, step: int, size: int) -> Chart:
    cells = base.mark_rect(cornerRadius=3).encode(color=colour)
    labels = base.mark_text(fontSize=size, aria=False).encode(
        text=alt.Text("text:N"), color=style.ink("dark")
    )
    chart = alt.layer(cells, labels)
    return style.rows_high(chart, step).configure_scale(bandPaddingInner=0.05)
