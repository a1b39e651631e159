"""The gaps between two models, a row each, with their intervals."""

from collections.abc import Iterable

import altair as alt
import pandas as pd

from glue_core.analysis.compare import Comparison, Gap
from glue_core.analysis.inference import significant
from glue_core.charts import style
from glue_core.charts.style import NO_INTERVAL, Chart, number, words
from glue_core.text import p_value

AXIS = "B minus A, in points, with its 95% confidence interval"
OUTCOMES = {
    "Could be chance": style.NEUTRAL,
    "A is better": style.A,
    "B is better": style.B,
    "Not tested": "#9a8fb8",
}


def by_task(comparison: Comparison) -> Chart:
    return _forest([*filter(None, [comparison.overall]), *comparison.tasks.values()], AXIS)


def _outcome(gap: Gap) -> str:
    if gap.p_adjusted is None:
        return "Not tested"
    if not significant(gap.p_adjusted):
        return "Could be chance"
    return "B is better" if (gap.difference or 0) > 0 else "A is better"


def _forest(gaps: Iterable[Gap], title: str) -> Chart:
    shown = [g for g in gaps if g.difference is not None]
    frame = pd.DataFrame(
        [
            (g.name, g.a, g.b, g.difference, *(g.interval or NO_INTERVAL), _outcome(g))
            for g in shown
        ],
        columns=["name", "a", "b", "difference", "low", "high", "outcome"],
    )
    frame["label"] = [f"{g.name} *" if g.rough else g.name for g in shown]
    frame["p"] = [p_value(g.p_adjusted) for g in shown]
    told = style.told_apart("outcome", OUTCOMES, set(frame["outcome"]))
    base = alt.Chart(frame).encode(
        y=style.names("label", frame["label"].tolist(), grid=True, gridOpacity=0.45)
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
        number("low", "95% CI from", "+.1f"),
        number("high", "to", "+.1f"),
        words("p", "Adjusted p"),
    ]
    points = base.mark_point(filled=True, size=90, opacity=1).encode(x=x, tooltip=tips, **told)
    ranges = base.mark_rule(strokeWidth=2).encode(
        x=alt.X("low:Q"), x2=alt.X2("high:Q"), color=told["color"]
    )
    zero = (
        alt.Chart(pd.DataFrame({"difference": [0]}))
        .mark_rule(color=style.NEUTRAL)
        .encode(x=alt.X("difference:Q"))
    )
    return style.rows_high(alt.layer(points, ranges, zero), 26)
