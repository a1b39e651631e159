"""Draw a table as an Altair chart, which is a Vega-Lite specification."""

from typing import Any

import altair as alt

from glue_core.render.charts.dots import dots
from glue_core.render.charts.grids import grid
from glue_core.render.charts.style import Chart
from glue_core.results.result import NoChartError
from glue_core.results.table import Heatmap, Table


def draw(table: Table[Any]) -> Chart:
    """Draw a heatmap's cells, or else a plot for each column that has an axis."""
    if isinstance(table, Heatmap):
        return grid(table).properties(title=table.title)
    plots = [dots(table, column) for column in table.columns if column.axis]
    if not (plots and table.rows):
        raise NoChartError("There is no chart, because there are no scores to plot.")
    if len(plots) == 1:
        return plots[0].properties(title=table.title)
    stacked = alt.vconcat(*plots, title=table.title)
    return stacked.resolve_scale(color="independent", shape="independent")
