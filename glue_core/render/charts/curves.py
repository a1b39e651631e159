"""Learning curves: a task's score on dev during training, for each seed and on average."""

import altair as alt
import pandas as pd

from glue_core.analysis.sweeps.curves import curves
from glue_core.benchmark import Task
from glue_core.render.charts import style
from glue_core.render.charts.style import Chart, number, words
from glue_core.store import Entry

MEAN, SEED = "Mean of the seeds", "One seed"
MOST_DOTTED = 30  # evaluations; more dots would hide the line


def learning_curves(entry: Entry, task: Task) -> Chart:
    """Plot a model's score on dev at each evaluation."""
    logs = curves(entry, task)
    several = logs.seeds > 1
    title, unit = f"{task.name} dev: {logs.measure}", logs.unit.capitalize()
    mean = logs.mean.assign(run=MEAN if several else logs.each["run"].iloc[0], line=MEAN)
    each = logs.each.assign(line=SEED)
    whole = bool((each["at"] % 1 == 0).all())
    span = each["at"].max() - each["at"].min()
    x = alt.X(
        "at:Q",
        title=unit,
        scale=alt.Scale(zero=False, nice=False, padding=14),
        axis=alt.Axis(
            format=",~f",
            grid=False,
            tickCount=8,
            # Vega's least step does not keep ticks off the halves of a short, padded axis.
            values=sorted({*each["at"]}) if whole and span <= 8 else alt.Undefined,
        ),
    )
    y = alt.Y("score:Q", title=title, scale=alt.Scale(zero=False, nice=False, padding=26))
    tips = [words("run", "Run"), number("at", unit, ",.2~f"), number("score", title)]
    colour = alt.Color(
        "line:N",
        scale=alt.Scale(domain=[MEAN, SEED], range=[style.ACCENT, style.NEUTRAL]),
        legend=alt.Legend(title=None, orient="top", symbolType="stroke") if several else None,
    )

    def layers(frame: pd.DataFrame, width: float, opacity: float) -> list[Chart]:
        base = alt.Chart(frame).encode(x=x, y=y)
        line = base.mark_line(strokeWidth=width, strokeOpacity=opacity)
        dotted = frame["at"].nunique() <= MOST_DOTTED
        dots = base.mark_circle(size=18 * width if dotted else 80, opacity=opacity if dotted else 0)
        return [
            line.encode(color=colour, detail=alt.Detail("run:N")),
            dots.encode(color=colour, tooltip=tips),
        ]

    drawn = [*(layers(each, 1.2, 0.7) if several else ()), *layers(mean, 2.5, 1)]
    if best := logs.best:
        late = best.at > each["at"].min() + span / 2
        top = pd.DataFrame({"at": [best.at], "score": [best.score]})
        base = alt.Chart(top.assign(text=f"Best: {logs.when(best.at)}")).encode(x=x)
        label = base.mark_text(
            color=style.NEUTRAL,
            baseline="top",
            align="right" if late else "left",
            dx=-6 if late else 6,
            dy=2,
        )
        drawn += [
            base.mark_rule(color=style.NEUTRAL, strokeDash=[4, 3]),
            base.mark_point(size=170, color=style.ACCENT, opacity=1).encode(y=y),
            label.encode(y=alt.YValue(0), text=alt.Text("text:N")),  # type: ignore[no-untyped-call]
        ]
    return alt.layer(*drawn).properties(height=380)
