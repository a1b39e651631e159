"""The gaps between two models, a row each, with their intervals."""

from collections.abc import Sequence

from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.comparison.verdict import gives_one_answer
from glue_core.analysis.inference import significant
from glue_core.render.charts import NoChartError
from glue_core.render.charts.dots import INTERVAL, Dot, dots
from glue_core.render.charts.style import Chart
from glue_core.text import p_value, rounded

MEANINGS = {
    "a": "A is significantly better",
    "b": "B is significantly better",
    "unsure": "Could be chance",
    "published": "Cannot be tested",
    "none": "Higher, but by always giving the same answer",
}


def by_task(comparison: Comparison, margin: float | None = None) -> Chart:
    """With a `margin`, a line marks the most that B may lose."""
    every = [*filter(None, [comparison.overall]), *comparison.tasks.values()]
    lines = [("line", 0.0), *([] if margin is None else [("floor", -margin)])]
    if not (rows := [_dot(g, comparison, lines) for g in every if g.difference is not None]):
        raise NoChartError("There is no chart, because every gap between the two is undefined.")
    marks = {row.mark for row in rows}
    legend = {key: words for key, words in MEANINGS.items() if key in marks}
    legend |= {"range": INTERVAL} if any(row.interval for row in rows) else {}
    legend |= {} if margin is None else {"floor": f"The margin: {-margin:zg}"}
    chart = dots(rows, axis(f"score on {comparison.a.split}"), legend, "+~f")
    return chart.properties(title=title(comparison))


def axis(measure: str) -> str:
    return f"B minus A: {measure}, in points"


def title(comparison: Comparison) -> str:
    return f"A: {comparison.a.name}; B: {comparison.b.name}"


def mark(gap: Gap, comparison: Comparison) -> str:
    """One of `MEANINGS`. To be ahead on a task by giving one answer throughout is no win."""
    ahead = comparison.b if (gap.difference or 0) > 0 else comparison.a
    tasks = (key for key, own in comparison.tasks.items() if own is gap)
    if gap.difference and any(gives_one_answer(ahead, key) for key in tasks):
        return "none"
    if gap.p_adjusted is None:
        return "published"
    if not significant(gap.p_adjusted):
        return "unsure"
    return "b" if ahead is comparison.b else "a"


def _dot(gap: Gap, comparison: Comparison, lines: Sequence[tuple[str, float]]) -> Dot:
    return Dot(
        gap.name,
        gap.difference,
        gap.interval,
        rounded(gap.difference, signed=True),
        mark(gap, comparison),
        note=gap.measure if gap.n else "",
        strong=gap is comparison.overall,
        lines=lines,
        hint=f"A: {rounded(gap.a)}; B: {rounded(gap.b)}; adjusted p: {p_value(gap.p_adjusted)}",
    )
