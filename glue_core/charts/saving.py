"""Turn any chart into a file."""

from glue_core.charts import FORMATS
from glue_core.charts.style import Chart
from glue_core.errors import unknown


def render(chart: Chart, form: str, width: int = 560) -> bytes:
    import vl_convert

    spec = chart.properties(width=width).to_dict(validate=False)
    if form == "svg":
        return vl_convert.vegalite_to_svg(spec).encode()
    if form == "png":
        return vl_convert.vegalite_to_png(spec, scale=2)
    if form == "pdf":
        return vl_convert.vegalite_to_pdf(spec)
    raise unknown("format of chart", form, FORMATS)
