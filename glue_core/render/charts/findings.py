"""Findings as pairs of bars."""

from collections.abc import Sequence

import altair as alt

from glue_core.analysis.diagnostics.finding import Finding
from glue_core.render.charts import lettering, style
from glue_core.render.charts.dots import NAMES, PLOT
from glue_core.render.charts.style import Chart
from glue_core.results.diagnostics.findings import FindingList
from glue_core.text import rounded


def bars(findings: FindingList) -> Chart:
    """Draw each finding's two bars."""
    colours = (style.A, style.B) if findings.of_pair else (style.ACCENT, style.NEUTRAL)
    charts = (_bars(shown.finding, findings.split, colours) for shown in findings.shown)
    return alt.vconcat(*charts, spacing=16, title=findings.subject)


def _bars(finding: Finding, split: str, colours: Sequence[str]) -> Chart:
    names = {str(n): lettering.wrapped(name, NAMES) for n, (name, _) in enumerate(finding.bars)}
    records = [
        {"bar": key, "value": value, "end": max(value, 0), "text": rounded(value), "fill": colour}
        for key, (_, value), colour in zip(names, finding.bars, colours, strict=False)
    ]
    where = "" if finding.task.diagnostic else f" on {split}"
    axis = alt.Axis(
        labelExpr=style.looked_up(names, "datum.value"), labelLimit=0, ticks=False, labelPadding=6
    )
    base = alt.Chart({"values": records}).encode(y=alt.Y("bar:N", title=None, axis=axis))
    x = alt.X(
        "value:Q",
        title=finding.measure + where,
        scale=alt.Scale(domainMax=100),
        axis=alt.Axis(tickCount=5),
    )
    return alt.layer(
        base.mark_bar(size=12).encode(x=x, fill=alt.Fill("fill:N", scale=None)),
        base.mark_text(align="left", dx=4, fontSize=lettering.SIZE).encode(
            x=alt.X("end:Q"), text=alt.Text("text:N")
        ),
        title=alt.Title(
            lettering.wrapped(finding.title, PLOT + 60), frame="group", fontSize=lettering.SIZE
        ),
        width=PLOT,
        height=alt.Step(lettering.LINE * max(map(len, names.values())) + 6),
    )
