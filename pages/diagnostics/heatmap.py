"""The Heatmap tab. It has every measure and category, and the browser shows the chosen ones."""

from functools import partial
from pathlib import Path
from typing import Any

from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.render import figure, html, html_table
from glue_core.render.html import Link
from glue_core.results.diagnostics import many_models
from glue_core.results.links import ToCategory
from glue_core.results.table import Heatmap, Table, Target
from glue_core.store import Entry
from pages.diagnostics.view import DiagnosticsView
from pages.shared import controls, links, show


def draw(view: DiagnosticsView, category_set: CategorySet, entries: tuple[Entry, ...]) -> None:
    """Draw the heatmap, whose cells lead to a model's errors in a category."""
    named = {entry.name: entry for entry in entries}
    reference = controls.present(named, [view.gap_to] if view.gap_to else [], "model")
    measures = many_models.heatmaps(entries, category_set, *reference)
    first = next(iter(measures.values()))
    if view.show and view.show not in measures:
        show.info(f"These models have no measure “{view.show}”.")
    if view.show not in measures:
        view.show = next(iter(measures))
    # A click keeps the models and the reader's choices, so hundreds of links need not name them.
    brief = view.changed(["models", "show", "detail", "open", "sort", "order"])
    to_cell = brief.links_to(
        view.FILTERS, ("model", "category"), view="Phenomenon", outcome="Wrong"
    )

    def link(target: Target) -> Link:
        if isinstance(target, ToCategory):
            return to_cell(target.entry.name, target.category)
        return links.to(target)

    tools = html.render(
        "tools.html",
        Path(__file__).parent,
        measure=many_models.GAP,
        names=named,
        chosen=view.gap_to,
        has_examples=not entries[0].published,
    )
    on_show = _as_sorted(view, show.as_folded(measures[view.show]))
    with show.downloads(partial(figure.draw, on_show), on_show.title, "heatmap"):
        show.markup(html_table.write(first, link, html_table.Controls(measures, tools)))


def _as_sorted(view: DiagnosticsView, heatmap: Table[Any]) -> Table[Any]:
    """Put the rows in the reader's order, or say that the model to sort by is not there."""
    assert isinstance(heatmap, Heatmap)
    columns = {column.title: column for column in heatmap.columns if column.link}
    if view.sort not in columns:
        if view.sort:
            show.info(f"This heatmap has no model “{view.sort}” to sort by.")
        view.sort = view.order = ""
        return heatmap
    descending, flat = view.order == "descending", view.detail == html_table.ALL_PARTS
    view.order = "descending" if descending else "ascending"
    return heatmap.arranged(columns[view.sort], descending=descending, flat=flat)
