"""Charts of a board as a whole: the record over time, moving ranks, size, and what helps."""

import altair as alt
import pandas as pd

from glue_core.analysis.gains import TRAITS
from glue_core.charts import style
from glue_core.charts.style import Chart, number, words
from glue_core.text import rounded


def record(frame: pd.DataFrame, title: str, human: float | None) -> Chart:
    """Columns: when, date, score, system, source, note."""
    frame = frame.dropna(subset="when")
    jump = frame["score"].diff().fillna(100)
    frame = frame.assign(
        named=frame["system"].where((jump > 2.4) | (frame.index == frame.index[-1]), "")
    )
    base = alt.Chart(frame).encode(
        x=alt.X(
            "when:T",
            title="Date",
            scale=alt.Scale(padding=20, type="utc"),
            axis=alt.Axis(format="%Y", tickCount="year"),
        ),
        y=alt.Y("score:Q", title=title, scale=alt.Scale(zero=False, padding=18)),
    )
    tips = [
        words("system", "System"),
        number("score", title),
        words("date", "Date"),
        words("source", "Source"),
        words("note", "Note"),
    ]
    layers = [
        base.mark_line(interpolate="step-after", color=style.ACCENT),
        base.mark_point(filled=True, size=70, opacity=1, color=style.ACCENT).encode(tooltip=tips),
        base.transform_filter(
            f"datum.when < toDate('{frame['when'].iloc[-1]}') && datum.score < {human or 100}"
        )
        .mark_text(align="left", dx=8, dy=10, color=style.NEUTRAL)
        .encode(text=alt.Text("named:N")),
        alt.Chart(frame.tail(1))
        .mark_text(align="right", dy=-12, color=style.NEUTRAL)
        .encode(x=alt.X("when:T"), y=alt.Y("score:Q"), text=alt.Text("system:N")),
    ]
    if human is not None:
        line = alt.Chart(
            pd.DataFrame({"score": [human], "text": [f"Human (test): {rounded(human)}"]})
        ).encode(y=alt.Y("score:Q"))
        layers.append(line.mark_rule(color=style.GOLD, strokeDash=[5, 4]))
        layers.append(
            line.mark_text(align="right", dy=10, color=style.GOLD).encode(
                x=alt.XValue("width"),  # type: ignore[no-untyped-call]
                text=alt.Text("text:N"),
            )
        )
    return alt.layer(*layers).properties(height=380)


def moves(frame: pd.DataFrame) -> Chart:
    """Columns: model, without, rank, score; for at most eight models."""
    models = frame["model"].unique().tolist()
    told = style.told_apart("model", dict(zip(models, style.SERIES, strict=False)))
    worst = int(frame["rank"].max())
    base = alt.Chart(frame).encode(
        x=alt.X(
            "without:N",
            sort=frame["without"].unique().tolist(),
            title="Task left out",
            axis=alt.Axis(labelAngle=-30, labelOverlap=False),
        ),
        y=alt.Y(
            "rank:Q",
            title="Rank",
            scale=alt.Scale(domain=[worst + 0.5, 0.5], nice=False),
            axis=alt.Axis(format="d", tickMinStep=1),
        ),
    )
    tips = [
        words("model", "Model"),
        words("without", "Without"),
        number("rank", "Rank", "d"),
        number("score", "Score", ".2f"),
    ]
    lines = base.mark_line(strokeWidth=2, opacity=0.7).encode(color=told["color"])
    return (
        lines + base.mark_point(filled=True, size=100, opacity=1).encode(tooltip=tips, **told)
    ).properties(height=420)


def sizes(frame: pd.DataFrame, title: str) -> Chart:
    """Columns: model, kind, parameters, score, front."""
    billions = "replace(datum.label, 'G', 'B')"
    base = alt.Chart(frame).encode(
        x=alt.X(
            "parameters:Q",
            title="Parameters (log scale)",
            scale=alt.Scale(type="log", padding=40, nice=False),
            axis=alt.Axis(format="~s", labelExpr=billions, tickCount=5),
        ),
        y=alt.Y("score:Q", title=title, scale=alt.Scale(zero=False, padding=20)),
    )
    tips = [
        words("model", "Model"),
        number("parameters", "Parameters", ","),
        number("score", title),
    ]
    front = base.transform_filter("datum.front").mark_line(
        interpolate="step-after", color=style.GOLD, strokeDash=[5, 3]
    )
    points = base.mark_point(filled=True, size=90, opacity=0.9).encode(
        tooltip=tips, **style.by_kind(frame)
    )
    return (front + points).properties(height=400)


def gains(frame: pd.DataFrame) -> Chart:
    """Columns: trait, task, rows, gain, pairs. Tasks stand in the order of their training sets."""
    frame = frame.sort_values("rows").assign(
        label=lambda f: f["task"] + f["rows"].map(" ({:,.0f})".format)
    )
    colours = dict(zip(TRAITS.values(), style.SERIES, strict=False))
    told = style.told_apart("trait", colours, set(frame["trait"]))
    told = {
        name: channel.legend(title=None, orient="top", columns=2, labelLimit=220)
        for name, channel in told.items()
    }
    tips = [
        words("trait", "Change"),
        words("task", "Task"),
        number("gain", "Gain", "+.1f"),
        number("rows", "Training rows", ","),
        number("pairs", "Pairs of models", "d"),
    ]
    points = (
        alt.Chart(frame)
        .mark_point(filled=True, size=90, opacity=0.95)
        .encode(
            x=alt.X(
                "gain:Q",
                title="Gain in the task's score",
                axis=alt.Axis(format="+~f", grid=True, tickCount=6),
            ),
            y=style.names("label", frame["label"].unique().tolist(), grid=True).title(
                "Task (training rows)"
            ),
            tooltip=tips,
            **told,
        )
    )
    zero = (
        alt.Chart(pd.DataFrame({"gain": [0]}))
        .mark_rule(color=style.NEUTRAL)
        .encode(x=alt.X("gain:Q"))
    )
    return style.rows_high(points + zero, 34)
