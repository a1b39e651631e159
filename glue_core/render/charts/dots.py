"""A dot with its interval on each row, between the row's name and its number."""

from typing import Any, NamedTuple

import altair as alt

from glue_core.render import look
from glue_core.render.charts import lettering, style
from glue_core.render.charts.lettering import FAINT, INK, LINE, SIZE, SMALL
from glue_core.render.charts.style import Chart
from glue_core.results.table import Axis, Cell, Column, RowInfo, Table, either_span

NAMES, PLOT = 150, 200  # pixels across; with the numbers, they suit one column of a paper
_GAP = 6  # pixels between rows


class Mark(NamedTuple):
    """How a dot or a line looks."""

    colour: str
    shape: str = "circle"  # Vega's name for it, or an SVG path


_RING = "M-1,0A1,1 0 1 0 1,0A1,1 0 1 0 -1,0ZM-.6,0A.6,.6 0 1 1 .6,0A.6,.6 0 1 1 -.6,0Z"
_BAND = "#cdeee4"
_UPRIGHT = "M-.15,-1h.3v2h-.3Z"
_DOTTED = "".join(f"M-.15,{y}L.15,{y}L.15,{y + 0.5}L-.15,{y + 0.5}Z" for y in (-1.25, -0.25, 0.75))
# By symbol, or kind of line. Their shapes differ, for print without colour.
MARKS = {
    "run": Mark(style.ACCENT),
    "published": Mark(style.NEUTRAL, "square"),
    "self-reported": Mark(style.GOLD, "diamond"),
    "a": Mark(style.A, "diamond"),
    "b": Mark(style.B),
    "unsure": Mark(style.NEUTRAL, _RING),
    "none": Mark(style.NEUTRAL, "triangle-up"),
    "range": Mark(style.NEUTRAL, "M-1.4,-.2h2.8v.4h-2.8Z"),
    "estimate": Mark(style.NEUTRAL, "".join(f"M{x},-.2h.5v.4h-.5Z" for x in (-1.3, -0.25, 0.8))),
    "band": Mark(_BAND, "square"),
    "other": Mark(style.NEUTRAL, _UPRIGHT),
    "line": Mark(FAINT, _UPRIGHT),
    "floor": Mark("#d55e00", _DOTTED),
    "people": Mark(style.GOLD, _UPRIGHT),
    "footnote": Mark("transparent"),
}


def dots(table: Table[Any], column: Column[Any]) -> Chart:
    """Plot one column of a table."""
    assert column.axis is not None
    names = next(each for each in table.columns if each.role == "name")
    cells = [_plotted(table, column, row) for row in table.rows]
    records, lines, bands, top = [], [], [], 0.0
    for row, cell in zip(table.rows, cells, strict=True):
        records.append(_record(names.cell(row), cell, table.info(row), column.axis, top))
        ends = {"top": top, "bottom": records[-1]["bottom"]}
        in_reach = (r for r in cell.references if column.axis.within(r.value) == r.value)
        lines += [{"mark": line.kind, "value": line.value, **ends} for line in in_reach]
        if cell.band:
            middle = records[-1]["middle"]
            ends_of_band = {"top": middle - 7, "bottom": middle + 7}
            if cell.band.range:
                low, high = cell.band.range
                bands.append({"low": low, "high": high, **ends_of_band})
            lines += [{"mark": "other", "value": v, **ends_of_band} for _, v in cell.band.scores]
        top = ends["bottom"]
    legend = look.legend(table, column, cells)
    marks = {mark for cell in (*cells, *map(names.cell, table.rows)) for mark in cell.marks}
    if footnotes := " ".join(note for note in table.footnotes if note[:1] in marks):
        legend["footnote"] = footnotes
    whole = all(isinstance(cell.value, int) for cell in cells)
    axis, pattern = column.axis.title, ("+" if column.axis.sides else "") + ("d" if whole else "~f")
    base = alt.Chart({"values": records})
    # The legend's entries are the start of the scales' domain, so that one legend has them all.
    keys = list(dict.fromkeys([*legend, *(each["mark"] for each in (*records, *lines))]))
    meanings = {key: lettering.wrapped(words, PLOT + 20) for key, words in legend.items()}
    shown = alt.Legend(
        title=None,
        values=list(legend),
        labelExpr=style.looked_up(meanings, "datum.value"),
        orient="bottom",
        direction="vertical",
        labelLimit=0,
        symbolOpacity=1,
    )

    def by_mark(channel: Any, part: str) -> Any:
        scale = alt.Scale(domain=keys, range=[getattr(MARKS[key], part) for key in keys])
        return channel("mark:N", scale=scale, legend=shown if legend else None)

    def text(field: str, x: Any, y: str, **looks: Any) -> Chart:
        mark = base.mark_text(lineBreak="\n", lineHeight=LINE, baseline="middle", **looks)
        return mark.encode(x=alt.XValue(x), y=_pixels(y), text=alt.Text(f"{field}:N"))  # type: ignore[no-untyped-call]

    colour, weight = by_mark(alt.Color, "colour"), alt.ExprRef("datum.strong ? 700 : 400")
    x = alt.X(
        "value:Q",
        title=axis,
        scale=alt.Scale(zero=False, padding=8, nice=False),
        axis=alt.Axis(
            grid=True,
            tickCount=4,
            format=pattern,
            labelExpr="datum.value ? datum.label : '0'",
            tickMinStep=1 if "d" in pattern else alt.Undefined,
        ),
    )
    dotted = alt.ExprRef("datum.estimated ? [2, 2] : [1, 0]")
    tips = [style.words("title", "Name"), style.words("hint", axis)]
    dot_size = alt.ExprRef("datum.beyond ? 0 : 64")
    layers = [
        base.mark_rule(color="#eceef2").encode(y=_pixels("middle")),
        base.mark_rule(strokeWidth=2, opacity=0.7, strokeDash=dotted).encode(
            x=alt.X("low:Q"), x2=alt.X2("high:Q"), y=_pixels("middle"), color=colour
        ),
        base.mark_point(filled=True, size=dot_size, opacity=1, strokeWidth=0).encode(
            x=x, y=_pixels("middle"), color=colour, shape=by_mark(alt.Shape, "shape"), tooltip=tips
        ),
        text("name", -8, "name_y", align="right", color=INK, fontSize=SIZE, fontWeight=weight),
        text("note", -8, "note_y", align="right", color=FAINT, fontSize=SMALL),
        text(
            "text",
            "width",
            "middle",
            align="left",
            dx=8,
            color=INK,
            fontSize=SIZE,
            fontWeight=weight,
        ),
    ]
    if beyond := [record for record in records if record["beyond"]]:
        outwards = alt.ExprRef("'triangle-' + datum.beyond")
        arrows = alt.Chart({"values": beyond}).mark_point(
            shape=outwards, filled=True, size=90, opacity=1
        )
        layers.append(arrows.encode(x=x, y=_pixels("middle"), color=colour, tooltip=tips))
    if lines:
        dashes = alt.ExprRef("datum.mark == 'floor' ? [2, 2] : [1, 0]")
        rules = alt.Chart({"values": lines}).mark_rule(strokeWidth=1.3, strokeDash=dashes)
        layers.insert(
            1,
            rules.encode(x=alt.X("value:Q"), y=_pixels("top"), y2=alt.Y2("bottom:Q"), color=colour),
        )
    if bands:
        areas = alt.Chart({"values": bands}).mark_rect(color=_BAND)
        sides = {"x": alt.X("low:Q"), "x2": alt.X2("high:Q"), "y2": alt.Y2("bottom:Q")}
        layers.insert(1, areas.encode(y=_pixels("top"), **sides))
    return alt.layer(*layers, width=PLOT, height=top)


def _plotted(table: Table[Any], column: Column[Any], row: Any) -> Cell:
    """Give a row's cell. A gap is drawn without its two scores, so it takes their marks."""
    cell = column.cell(row)
    if column.axis is None or not column.axis.sides:
        return cell
    qualifiers = (message for each in table.columns for message in each.cell(row).qualifiers)
    unnamed = any(each.cell(row).unnamed for each in table.columns)
    return cell._replace(qualifiers=tuple(qualifiers), unnamed=unnamed)


def _record(named: Cell, cell: Cell, info: RowInfo, axis: Axis, top: float) -> dict[str, Any]:
    """Lay out a row, which is as high as its name needs."""
    strong = info.emphasis in ("strong", "chosen")
    name = lettering.wrapped(named.text + named.marks, NAMES / (1.08 if strong else 1)) or [""]
    note = lettering.wrapped(named.note, NAMES, SMALL)
    height = LINE * len(name + note) + _GAP
    ends = cell.interval or cell.estimate
    low, high = map(axis.within, ends) if ends else (None, None)
    value = axis.within(cell.value) if isinstance(cell.value, float) else cell.value
    text = f"{cell.text} {cell.spread_text}".rstrip() + cell.marks
    return {
        "title": lettering.printable(named.text),
        "hint": text if low is None else f"{text} ({either_span(cell.interval, cell.estimate)})",
        "estimated": not cell.interval,
        "name": "\n".join(name),
        "note": "\n".join(note),
        "text": text,
        "mark": cell.symbol,
        "strong": strong,
        "value": value,
        "beyond": "" if value == cell.value else "left" if value == axis.bounds[0] else "right",
        "low": low,
        "high": high,
        "name_y": top + (_GAP + LINE) / 2,
        "note_y": top + (_GAP + LINE) / 2 + LINE * len(name),
        "middle": top + height / 2,
        "bottom": top + height,
    }


def _pixels(field: str) -> alt.Y:
    return alt.Y(f"{field}:Q", scale=None, axis=None)
