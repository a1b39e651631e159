"""Grids of coloured cells, each with its figure written in it."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from glue_core.charts import style
from glue_core.charts.style import Chart, number, words
from glue_core.text import DASH, rounded


def heatmap(frame: pd.DataFrame, title: str, reach: float | None) -> Chart:
    """Categories down, models across. The scale runs from -reach to reach, or from 0 to 100.

    Columns: those of `analysis.diagnostics.grid`.
    """
    models = frame["model"].unique().tolist()
    headed = frame["level"].isin(["all", "coarse"])
    prefix = (frame["heading"] + ": ").where(frame["level"] == "domain", "")
    strength = frame["value"].abs() / reach if reach else frame["value"] / 100
    shown = frame.assign(
        label=prefix + frame["category"],
        text=[DASH if np.isnan(v) else f"{v:z.0f}" for v in frame["value"]],
        dark=strength > 0.7,
        interval=[
            "none" if np.isnan(low) else f"{rounded(low)} to {rounded(high)}{' (rough)' * rough}"
            for low, high, rough in zip(frame["low"], frame["high"], frame["rough"], strict=True)
        ],
        figure=[rounded(v).replace(DASH, "undefined") for v in frame["value"]],
    )
    shown["text"] = shown["text"].where(
        ~shown["rough"] | shown["value"].isna(), "(" + shown["text"] + ")"
    )
    crowded = len(models) > 22
    weight = alt.expr(
        f"indexof({shown['label'][headed].unique().tolist()!r}, datum.value) >= 0 ? 700 : 400"
    )
    across = alt.Axis(
        orient="top",
        labelAngle=-50 if len(models) > 5 else 0,
        labelLimit=230,
        labelOverlap=False,
        labelFlush=False,
        ticks=False,
        domain=False,
    )
    tips = [
        words("model", "Model"),
        words("category", "Category"),
        words("figure", title),
        words("interval", "95% interval"),
    ]
    if frame["families"].notna().any():
        tips += [words("n", "Rows"), words("families", "Families"), words("mix", "Gold labels")]
    kept = [
        "model",
        "category",
        "label",
        "value",
        "text",
        "dark",
        "rough",
        "interval",
        "figure",
        "n",
        "families",
        "mix",
    ]
    base = alt.Chart(shown[kept]).encode(
        x=alt.X("model:N", scale=alt.Scale(domain=models), title=None, axis=across),
        y=style.names("label", shown["label"].unique().tolist(), labelFontWeight=weight),
    )
    scale = (
        _diverging(reach)
        if reach
        else alt.Scale(domain=[0, 50, 100], range=style.SEQUENTIAL, interpolate="rgb")
    )
    legend = alt.Legend(title=title, orient="bottom", gradientLength=220, titleLimit=340)
    cells = base.mark_rect(cursor="pointer", cornerRadius=3, invalid=None).encode(
        color=alt.Color(
            "value:Q",
            scale=scale,
            legend=legend,
            condition={"test": "!isValid(datum.value)", "value": "#c9ccd3"},
        ),
        tooltip=tips,
    )
    labels = base.mark_text(fontSize=9 if crowded else 11, aria=False).encode(
        text=alt.Text("text:N"), color=style.ink("dark")
    )
    chart = alt.layer(cells.add_params(style.picker("model", "category")), labels)
    return style.rows_high(chart).configure_scale(bandPaddingInner=0.06)


def confusion(
    counts: np.ndarray[tuple[int, ...], np.dtype[np.floating]], labels: Sequence[str]
) -> Chart:
    """Gold by prediction, shaded by the share of the gold label's rows."""
    answers = [*labels, "invalid"][: len(labels) + int(counts[:, -1].any())]
    frame = pd.DataFrame(
        [
            (gold, answer, round(float(counts[i, j]), 1), counts[i, j] / max(counts[i].sum(), 1))
            for i, gold in enumerate(labels)
            for j, answer in enumerate(answers)
        ],
        columns=["gold", "prediction", "rows", "share"],
    )
    frame = frame.assign(text=[f"{rows:,g}" for rows in frame["rows"]], dark=frame["share"] > 0.65)
    base = alt.Chart(frame).encode(
        x=alt.X(
            "prediction:N",
            sort=answers,
            title="Prediction",
            axis=alt.Axis(labelAngle=0, labelOverlap=False),
        ),
        y=alt.Y("gold:N", sort=list(labels), title="Gold", axis=alt.Axis(labelOverlap=False)),
        tooltip=[
            words("gold", "Gold"),
            words("prediction", "Prediction"),
            words("text", "Rows"),
            number("share", "Of this gold label", ".1%"),
        ],
    )
    scale = alt.Scale(domain=[0, 0.5, 1], range=style.SEQUENTIAL, interpolate="rgb")
    return _written(
        base, alt.Color("share:Q", scale=scale, legend=None), 56, 14, ("gold", "prediction")
    )


def wins(frame: pd.DataFrame) -> Chart:
    """Columns: model, other, share."""
    order = frame["model"].unique().tolist()
    frame = frame.assign(lead=frame["share"] - 0.5, text=[f"{s:.0%}" for s in frame["share"]])
    base = _square(frame.assign(dark=frame["lead"].abs() > 0.35), "model", order).encode(
        tooltip=[
            words("model", "This run"),
            words("other", "beats"),
            number("share", "in draws", ".1%"),
        ]
    )
    return _written(
        base, alt.Color("lead:Q", scale=_diverging(0.5), legend=None), 30, 11, ("model", "other")
    )


def correlations(frame: pd.DataFrame) -> Chart:
    """Columns: task, other, correlation."""
    values = frame["correlation"]
    frame = frame.assign(
        text=[DASH if np.isnan(v) else f"{v:.2f}" for v in values], dark=values.abs() > 0.7
    )
    base = _square(frame, "task", frame["task"].unique().tolist()).encode(
        tooltip=[words("task", "Task"), words("other", "and"), words("text", "Spearman")]
    )
    return _written(base, alt.Color("correlation:Q", scale=_diverging(1), legend=None), 34, 11, ())


def _diverging(reach: float) -> alt.Scale:
    return alt.Scale(
        domain=np.linspace(-reach, reach, 5).tolist(),
        range=style.DIVERGING,
        clamp=True,
        interpolate="rgb",
    )


def _square(frame: pd.DataFrame, field: str, order: list[str]) -> Chart:
    axis = alt.Axis(
        orient="top",
        labelAngle=-40,
        labelLimit=200,
        labelOverlap=False,
        labelFlush=False,
        ticks=False,
        domain=False,
    )
    return alt.Chart(frame).encode(
        x=alt.X("other:N", scale=alt.Scale(domain=order), title=None, axis=axis),
        y=style.names(field, order),
    )


def _written(
    base: Chart, colour: alt.Color, step: int, size: int, picked: tuple[str, ...]
) -> Chart:
    cells = base.mark_rect(cornerRadius=3, cursor="pointer" if picked else "default").encode(
        color=colour
    )
    labels = base.mark_text(fontSize=size, aria=False).encode(
        text=alt.Text("text:N"), color=style.ink("dark")
    )
    chart = alt.layer(cells.add_params(style.picker(*picked)) if picked else cells, labels)
    return style.rows_high(chart, step).configure_scale(bandPaddingInner=0.05)
