"""Points with intervals, a row each: models on a task, gaps between two, and ranges of ranks."""

import altair as alt
import pandas as pd

from glue_core.charts import style
from glue_core.charts.style import Chart, number, words


def scores(frame: pd.DataFrame, title: str, lines: dict[str, float]) -> Chart:
    """Columns: name, kind, value, low, high."""
    x = alt.X(
        "value:Q",
        title=title,
        scale=alt.Scale(zero=False, padding=14),
        axis=alt.Axis(grid=True, tickCount=6, orient="top", titleAnchor="end"),
    )
    base = alt.Chart(frame).encode(
        y=style.names("name", frame["name"].tolist(), grid=True, gridOpacity=0.45)
    )
    ranges = base.mark_rule(strokeWidth=2, color=style.ACCENT, opacity=0.6).encode(
        x=alt.X("low:Q"), x2=alt.X2("high:Q")
    )
    tips = [
        words("name", "Name"),
        number("value", title),
        number("low", "95% from"),
        number("high", "to"),
    ]
    points = base.mark_point(filled=True, size=80, opacity=1, cursor="pointer").encode(
        x=x, tooltip=tips, **style.by_kind(frame)
    )
    return style.rows_high(
        alt.layer(
            points.add_params(style.picker("name")), ranges, *style.vertical_lines(lines, "value")
        )
    )


def forest(frame: pd.DataFrame, title: str) -> Chart:
    """Columns: name, difference, low, high, outcome, a, b, p. Outcomes are those of `OUTCOMES`."""
    told = style.told_apart("outcome", OUTCOMES, set(frame["outcome"]))
    base = alt.Chart(frame).encode(
        y=style.names("name", frame["name"].tolist(), grid=True, gridOpacity=0.45)
    )
    x = alt.X(
        "difference:Q",
        title=title,
        scale=alt.Scale(padding=14),
        axis=alt.Axis(grid=True, format="+~f", tickCount=6, orient="top"),
    )
    tips = [
        words("name", "Name"),
        number("a", "A"),
        number("b", "B"),
        number("difference", "B − A", "+.1f"),
    ]
    tips += [
        number("low", "95% from", "+.1f"),
        number("high", "to", "+.1f"),
        words("p", "Adjusted p"),
    ]
    points = base.mark_point(filled=True, size=90, opacity=1, cursor="pointer").encode(
        x=x, tooltip=tips, **told
    )
    ranges = base.mark_rule(strokeWidth=2).encode(
        x=alt.X("low:Q"), x2=alt.X2("high:Q"), color=told["color"]
    )
    zero = (
        alt.Chart(pd.DataFrame({"difference": [0]}))
        .mark_rule(color=style.NEUTRAL)
        .encode(x=alt.X("difference:Q"))
    )
    return style.rows_high(alt.layer(points.add_params(style.picker("name")), ranges, zero), 26)


OUTCOMES = {
    "Could be chance": style.NEUTRAL,
    "A is better": style.A,
    "B is better": style.B,
    "Not tested": "#9a8fb8",
}


def rank_ranges(frame: pd.DataFrame) -> Chart:
    """Columns: name, rank, best, worst, first."""
    frame = frame.assign(start=frame["best"] - 0.4, stop=frame["worst"] + 0.4)
    top = int(frame["worst"].max())
    axis = alt.Axis(format="d", tickMinStep=1, tickCount=min(top, 12), grid=True)
    scale = alt.Scale(domain=[0.5, top + 0.5], nice=False, zero=False)
    tips = [
        words("name", "Run"),
        number("rank", "Rank among runs", "d"),
        number("best", "95% from", "d"),
    ]
    tips += [number("worst", "to", "d"), number("first", "Chance of being first", ".0%")]
    base = alt.Chart(frame).encode(
        y=style.names("name", frame["name"].tolist(), grid=True, gridOpacity=0.45), tooltip=tips
    )
    bars = base.mark_bar(height=12, cornerRadius=6, color=style.ACCENT, opacity=0.35).encode(
        x=alt.X("start:Q", title="Rank among runs, with its 95% range", scale=scale, axis=axis),
        x2=alt.X2("stop:Q"),
    )
    return style.rows_high(
        bars
        + base.mark_point(filled=True, size=70, opacity=1, color=style.ACCENT).encode(
            x=alt.X("rank:Q")
        )
    )
