"""Grids of coloured cells, each with its number written in it."""

import altair as alt
import numpy as np
import pandas as pd

from glue_core.analysis import diagnostics, landscape, ranks
from glue_core.analysis.board import Board, Row
from glue_core.analysis.diagnostics import View
from glue_core.benchmark import Task
from glue_core.charts import style
from glue_core.charts.style import Chart, number, words
from glue_core.metrics import METRICS
from glue_core.store import Entry
from glue_core.text import DASH, rounded, span

MOST_CLASSES = 12  # of a confusion matrix


def heatmap(
    task: Task, entries: tuple[Entry, ...], view: View, reference: Entry | None, fine: bool
) -> Chart:
    """Categories down, models across."""
    frame = diagnostics.grid(entries, task, view, reference)
    frame = frame if fine else frame[frame["level"] != "fine"]
    # The scale runs from -reach to reach, or else from 0 to 100.
    title, reach = "Accuracy", 0
    if view == "gap":
        title = f"Gap in {task.measure} to {reference.name if reference else 'the others'}"
        reach = 50
    elif view == "score":
        title, reach = task.measure, -int(METRICS[task.metrics[0]].lowest)
    models = frame["model"].unique().tolist()
    headed = frame["level"].isin(["all", "coarse"])
    prefix = (frame["heading"] + ": ").where(frame["level"] == "domain", "")
    strength = frame["value"].abs() / reach if reach else frame["value"] / 100
    shown = frame.assign(
        label=prefix + frame["category"],
        text=[DASH if np.isnan(v) else f"{v:z.0f}" for v in frame["value"]],
        dark=strength > 0.7,
        interval=[
            "none" if np.isnan(low) else span((low, high)) + (" (rough)" if rough else "")
            for low, high, rough in zip(frame["low"], frame["high"], frame["rough"], strict=True)
        ],
        exact=[rounded(v).replace(DASH, "undefined") for v in frame["value"]],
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
        words("exact", title),
        words("interval", "95% interval"),
    ]
    if frame["families"].notna().any():
        tips += [words("n", "Rows"), words("families", "Families"), words("mix", "Gold labels")]
    base = alt.Chart(shown.drop(columns=["heading", "level", "low", "high"])).encode(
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


def confusion(entry: Entry, task: Task, category: str = diagnostics.OVERALL) -> Chart | None:
    """Gold by prediction, shaded by the share of the gold label's rows."""
    counts = np.array(diagnostics.part_of(entry, task, category).confusion)
    if not counts.size:
        return None
    errors = counts.sum(axis=1) + counts.sum(axis=0)[:-1] - 2 * counts.diagonal()
    shown = sorted(np.argsort(-errors, kind="stable")[:MOST_CLASSES])
    labels = [task.labels[i] for i in shown]
    answers = [*labels, "invalid"] if counts[:, -1].any() else labels
    title = "Gold" if len(shown) == len(counts) else f"Gold: the {len(shown)} most confused classes"
    frame = pd.DataFrame(
        [
            (gold, answer, round(float(counts[i, j]), 1), counts[i, j] / max(counts[i].sum(), 1))
            for i, gold in zip(shown, labels, strict=True)
            for j, answer in zip([*shown, -1], answers, strict=False)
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
        y=alt.Y("gold:N", sort=labels, title=title, axis=alt.Axis(labelOverlap=False)),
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


def wins(rows: tuple[Row, ...]) -> Chart:
    frame = ranks.wins(rows)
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


def correlations(board: Board) -> Chart:
    frame = landscape.task_correlations(board)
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
