"""The colours and encodings that all charts share. Each reads on white and on near-black.

Charts give every channel as its class, `x=alt.X("a:Q")`: Altair takes 10 ms to wrap a bare string.
"""

import json
from collections.abc import Container, Mapping, Sequence
from itertools import cycle
from typing import Any

import altair as alt
import pandas as pd

# Okabe and Ito's palette, which readers with any common colour blindness can tell apart.
A, B, ACCENT, GOLD, NEUTRAL = "#e08a00", "#2f8fd6", "#6366f1", "#009e73", "#8a8f9c"
SERIES = ["#6366f1", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#8a8f9c", "#b8a400"]
SHAPES = [
    "circle",
    "square",
    "triangle-up",
    "diamond",
    "cross",
    "triangle-down",
    "triangle-right",
    "triangle-left",
]
KINDS = {"run": ACCENT, "published": NEUTRAL, "self-reported": GOLD}

ROW = 24  # pixels for one row of a chart

Chart = Any  # Altair's charts, layers and facets have no common typed base


def names(field: str, order: Sequence[str], **axis: Any) -> alt.Y:
    """Make a y axis of names, in a given order, none skipped or cut."""
    axis = {
        "labelLimit": 330,
        "labelOverlap": False,
        "labelFlush": False,
        "ticks": False,
        "domain": False,
        "labelPadding": 6,
        **axis,
    }
    return alt.Y(
        f"{field}:N", scale=alt.Scale(domain=list(order)), title=None, axis=alt.Axis(**axis)
    )


def number(field: str, title: str, pattern: str = ".1f") -> alt.Tooltip:
    """Show a number in a tooltip."""
    return alt.Tooltip(f"{field}:Q", title=title, format=pattern)


def words(field: str, title: str) -> alt.Tooltip:
    """Show text in a tooltip."""
    return alt.Tooltip(f"{field}:N", title=title)


def told_apart(
    field: str, colours: dict[str, str], present: Container[str] | None = None, legend: bool = True
) -> dict[str, Any]:
    """Encode a field by colour and shape, so that nothing depends on colour alone.

    A value keeps both from chart to chart, whichever others are `present`.
    """
    key = alt.Legend(title=None, orient="top", labelLimit=260, columns=4) if legend else None
    domain = [name for name in colours if present is None or name in present]
    shapes = dict(zip(colours, cycle(SHAPES)))

    def scale(marks: dict[str, str]) -> alt.Scale:
        return alt.Scale(domain=domain, range=[marks[name] for name in domain])

    return {
        "color": alt.Color(f"{field}:N", scale=scale(colours), legend=key),
        "shape": alt.Shape(f"{field}:N", scale=scale(shapes), legend=key),
    }


def by_kind(frame: pd.DataFrame) -> dict[str, Any]:
    """Tell runs, published and self-reported scores apart."""
    present = set(frame["kind"])
    return told_apart("kind", KINDS, present, legend=len(present) > 1)


def looked_up(texts: Mapping[str, object], key: str) -> str:
    """Write a Vega expression for the text that goes with `key`. No text can become code."""
    return f"{json.dumps(list(texts.values()))}[indexof({json.dumps(list(texts))}, '' + {key})]"


def rows_high(chart: Chart, step: int = ROW) -> Chart:
    """Give each row of a chart a height."""
    chart.height = alt.Step(step)  # `properties` would copy the chart, and check it
    return chart
