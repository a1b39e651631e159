"""Charts of a board as a whole: the record over time, ranks, size, and what helps."""

from collections.abc import Hashable

import altair as alt
import pandas as pd

from glue_core.analysis.leaderboard import trends
from glue_core.analysis.leaderboard.gains import TRAITS, gains
from glue_core.analysis.leaderboard.ranking import Board
from glue_core.benchmark import Benchmark
from glue_core.render.charts import style
from glue_core.render.charts.lettering import LINE, wrapped
from glue_core.render.charts.saving import MOST_HEIGHT
from glue_core.render.charts.style import Chart, number, words
from glue_core.results.leaderboard.table import measure
from glue_core.store import Entry
from glue_core.text import rounded

MOST_NAMED = 8  # points; the names of more would overlap
PADDING = 20  # pixels above and below the points of a scatter


def record(benchmark: Benchmark) -> Chart:
    """Plot the best published score over time."""
    frame = trends.record(benchmark).dropna(subset="when")
    human = trends.human_score(benchmark)
    title = f"Best {benchmark.name} score on test"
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
            pd.DataFrame({"score": [human], "text": [f"Humans, on test: {rounded(human)}"]})
        ).encode(y=alt.Y("score:Q"))
        layers.append(line.mark_rule(color=style.GOLD, strokeDash=[5, 4]))
        layers.append(
            line.mark_text(align="right", dy=10, color=style.GOLD).encode(
                x=alt.XValue("width"),  # type: ignore[no-untyped-call]
                text=alt.Text("text:N"),
            )
        )
    return alt.layer(*layers).properties(height=380)


def moves(board: Board, names: tuple[str, ...]) -> Chart:
    """Plot the ranks of at most eight models, with each task left out."""
    frame = trends.leave_one_out(board)
    frame = frame[frame["model"].isin(names)]
    models = frame["model"].unique().tolist()
    encodings = style.told_apart("model", dict(zip(models, style.SERIES, strict=False)))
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
            title=f"Rank by {board.average.phrase} on {board.where}",
            scale=alt.Scale(domain=[worst + 0.5, 0.5], nice=False),
            axis=alt.Axis(format="d", values=list(range(1, worst + 1, 1 + worst // 12))),
        ),
    )
    tips = [
        words("model", "Model"),
        words("without", "Without"),
        number("rank", "Rank", "d"),
        number("score", "Score", ".2f"),
    ]
    lines = base.mark_line(strokeWidth=2, opacity=0.7).encode(color=encodings["color"])
    return (
        lines + base.mark_point(filled=True, size=100, opacity=1).encode(tooltip=tips, **encodings)
    ).properties(height=420)


def sizes(board: Board, key: str) -> Chart:
    """Plot the score against parameters, or any numeric metadata."""
    frame, title = trends.sizes(board, key), measure(board)
    name = trends.SIZE_NAMES.get(key, key)
    low, high = frame["size"].agg(["min", "max"])
    log = low > 0 and (key in trends.SIZE_NAMES or high > 20 * low)
    billions = "replace(datum.label, 'G', 'B')"
    frame = _with_names(frame)
    base = alt.Chart(frame).encode(
        x=alt.X(
            "size:Q",
            title=f"{name} (log scale)" if log else name,
            scale=alt.Scale(type="log" if log else "linear", zero=False, padding=16, nice=False),
            axis=alt.Axis(
                format="~s" if high >= 1e4 else ".6~g",
                labelExpr=billions,
                tickCount=5,
                labelSeparation=6,
                grid=False,
            ),
        ),
        # The axis is at the right, so that names can reach out of the plot at the left.
        y=alt.Y(
            "score:Q",
            title=title,
            scale=alt.Scale(zero=False, padding=PADDING, nice=False),
            axis=alt.Axis(orient="right", tickCount=6),
        ),
    )
    tips = [
        words("model", "Model"),
        number("size", name, ","),
        number("score", title),
    ]
    key_of_front = alt.Legend(title=None, orient="top", symbolStrokeColor=style.GOLD)
    front = (
        base.transform_filter("datum.front")
        .transform_calculate(line="'Pareto front'")
        .mark_line(interpolate="step-after", color=style.GOLD)
        .encode(
            strokeDash=alt.StrokeDash(
                "line:N",
                scale=alt.Scale(domain=["Pareto front"], range=[[5, 3]]),
                legend=key_of_front if frame["front"].sum() > 1 else None,
            )
        )
    )
    points = base.mark_point(filled=True, size=90, opacity=0.9).encode(
        tooltip=tips, **style.by_kind(frame)
    )
    named, lifted = base.transform_filter("datum.label"), alt.ExprRef("-datum.lift")
    pointers = named.mark_rule(color=style.NEUTRAL, opacity=0.5, x2Offset=-12, y2Offset=lifted)
    names = named.mark_text(
        dx=-14,
        dy=alt.ExprRef(f"-datum.lift - {LINE} * (datum.lines - 1)"),
        align="right",
        lineBreak="\n",
        lineHeight=LINE,
        color=style.NEUTRAL,
    )
    layers = [
        front,
        pointers.encode(x2=alt.X2("size:Q"), y2=alt.Y2("score:Q")),
        points,
        names.encode(text=alt.Text("label:N")),
    ]
    return alt.layer(*layers).properties(height=400)


def _with_names(frame: pd.DataFrame) -> pd.DataFrame:
    """Of many points, the front's are named, each above and to the left, where no point can be.

    A name is lifted until it clears the one below it, at the least height that the plot has.
    One that the front's line would cross hangs below its point, or is left to the tooltip.
    """
    named = frame if len(frame) <= MOST_NAMED else frame[frame["front"]]
    low, high = frame["score"].agg(["min", "max"])
    pixels = (MOST_HEIGHT - 2 * PADDING) / ((high - low) or 1)
    labels: dict[Hashable, tuple[str, int, float]] = {}
    free = 0.0
    for index, row in named.sort_values("score").iterrows():
        lines, height = wrapped(row["model"], 180), (row["score"] - low) * pixels
        place, tall = max(height + 8, free), LINE * len(lines)
        steps = frame[frame["front"] & (frame["size"] < row["size"])]["score"] - row["score"]
        if any(0 < step * pixels < place - height + tall for step in steps):
            place = height - tall
            if labels and place < free:
                continue
        labels[index] = ("\n".join(lines), len(lines), place - height)
        free = place + tall
    return frame.join(pd.DataFrame(labels.values(), list(labels), ["label", "lines", "lift"]))


def what_helps(benchmark: Benchmark, entries: tuple[Entry, ...]) -> Chart:
    """Plot what each design choice gains. Tasks stand in the order of their training sets."""
    frame = (
        gains(benchmark, entries)
        .sort_values("rows")
        .assign(label=lambda f: f["task"] + f["rows"].map(" ({:,.0f})".format))
    )
    colours = dict(zip(TRAITS.values(), style.SERIES, strict=False))
    encodings = style.told_apart("trait", colours, set(frame["trait"]))
    encodings = {
        name: channel.legend(title=None, orient="top", columns=2, labelLimit=220)
        for name, channel in encodings.items()
    }
    tips = [
        words("trait", "Change"),
        words("task", "Task"),
        number("gain", "Gain", "+.1f"),
        number("rows", "Training examples", ","),
        number("pairs", "Pairs of models", "d"),
    ]
    points = (
        alt.Chart(frame)
        .mark_point(filled=True, size=90, opacity=0.95)
        .encode(
            x=alt.X(
                "gain:Q",
                title=f"Gain in the task's score on {entries[0].split}, in points",
                axis=alt.Axis(format="+~f", grid=True, tickCount=6),
            ),
            y=style.names("label", frame["label"].unique().tolist(), grid=True).title(
                "Task (training examples)"
            ),
            tooltip=tips,
            **encodings,
        )
    )
    zero = (
        alt.Chart(pd.DataFrame({"gain": [0]}))
        .mark_rule(color=style.NEUTRAL)
        .encode(x=alt.X("gain:Q"))
    )
    return style.rows_high(points + zero, 34)
