"""Turn any chart into a file that is fit for print."""

import base64
import re
from collections.abc import Iterator
from typing import Any

from glue_core.errors import unknown
from glue_core.render.charts import FIGURES, lettering
from glue_core.render.charts.lettering import FAINT, INK, SIZE
from glue_core.render.charts.style import NEUTRAL, Chart, looked_up

WIDTH, MOST_HEIGHT = 300, 260  # pixels of a plot; in a paper's column, its type is then about 7 pt
DPI = 300
MOST_PIXELS = 40e6  # of a PNG, at 4 bytes each while it is drawn; a longer chart gets fewer dpi

_TYPE = {"labelFontSize": SIZE, "titleFontSize": SIZE, "labelColor": INK, "titleColor": INK}
_PRINT = {
    "font": "Arial, Liberation Sans, Helvetica, sans-serif",
    "axis": {**_TYPE, "titleFontWeight": 400, "titlePadding": 6, "gridColor": "#e3e5ea"},
    "legend": {**_TYPE, "titleFontWeight": 400, "offset": 10},
    "title": {
        "fontSize": SIZE + 1,
        "color": INK,
        "anchor": "start",
        "frame": "bounds",
        "offset": 8,
    },
    "view": {"stroke": None},
}
_PANELS = {"facet", "repeat", "concat", "hconcat", "vconcat"}


def render(chart: Chart, form: str, width: int | None = None) -> bytes:
    """Write a chart as SVG, PDF or PNG. `width` is that of the plot alone."""
    import vl_convert

    if form not in FIGURES:
        raise unknown("format of chart", form, FIGURES)
    svg = vl_convert.vegalite_to_svg(_for_print(chart.to_dict(validate=False), width))
    if form == "svg":
        return svg.encode()
    if form == "pdf":
        return vl_convert.svg_to_pdf(svg)
    across, down = map(float, re.findall(r'width="([\d.]+)" height="([\d.]+)"', svg[:500])[0])
    return vl_convert.svg_to_png(svg, ppi=min(DPI, 72 * (MOST_PIXELS / across / down) ** 0.5))


def as_address(chart: Chart, width: int | None = None) -> str:
    """Write a chart as the source of an `img`, in which an SVG can run and load nothing."""
    return f"data:{FIGURES['svg']};base64,{base64.b64encode(render(chart, 'svg', width)).decode()}"


def _for_print(spec: dict[str, Any], width: int | None) -> dict[str, Any]:
    config = spec.setdefault("config", {})
    for key, look in _PRINT.items():
        config[key] = look | config.get(key, {}) if isinstance(look, dict) else look
    if not _PANELS & spec.keys():
        # A chart with no width of its own was made to fill a screen.
        if not isinstance(spec.get("width"), int | float):
            spec["width"] = WIDTH
            if isinstance(spec.get("height"), int | float):
                spec["height"] = min(spec["height"], MOST_HEIGHT)
        spec["width"] = width or spec["width"]
    across = spec.get("width", WIDTH)
    for view in _views(spec):
        _wrap(view, max(across, WIDTH) + 40, SIZE + 2)
        if isinstance(mark := view.get("mark"), dict) and mark.get("type") == "text":
            # The grey that suits both themes of a screen is too faint for paper.
            mark |= {"color": FAINT} if mark.get("color") == NEUTRAL else {}
        for name, channel in view.get("encoding", {}).items():
            if name in ("x", "y"):
                _wrap(channel, max(across + 60, 260) if name == "x" else MOST_HEIGHT, SIZE)
            elif isinstance(channel, dict) and channel.get("legend"):
                _unfold(channel, across + 40)
    return spec | {"background": "white", "padding": 6}


def _views(spec: dict[str, Any]) -> Iterator[dict[str, Any]]:
    yield spec
    for key in ("layer", "concat", "hconcat", "vconcat"):
        for part in spec.get(key, ()):
            yield from _views(part)
    if "spec" in spec:
        yield from _views(spec["spec"])


def _wrap(titled: dict[str, Any], room: float, size: float) -> None:
    if isinstance(title := titled.get("title"), str):
        titled["title"] = lettering.wrapped(title, room, size) or None


def _unfold(channel: dict[str, Any], room: float) -> None:
    """On paper there is no tooltip, so a legend goes under the plot with its names whole."""
    legend, names = channel["legend"], (channel.get("scale") or {}).get("domain")
    if "labelExpr" in legend or channel.get("type") != "nominal" or not isinstance(names, list):
        return
    lines = {str(name): lettering.wrapped(str(name), room - 20) for name in names}
    widest = max((lettering.width("\n".join(name)) for name in lines.values()), default=0)
    legend |= {
        "orient": "bottom",
        "columns": max(1, int(room // (widest + 28))),
        "labelLimit": 0,
        "labelExpr": looked_up(lines, "datum.value"),
    }
