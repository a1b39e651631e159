"""The Export tab: choose a board's rows, columns and layout for a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core.analysis.average import Summary
from glue_core.render import latex
from glue_core.render.html import Link
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.leaderboard.table import ON_REQUEST, Layout
from glue_core.results.table import SpreadStyle
from glue_core.text import counted, markdown
from pages.leaderboard import table
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, controls, exports, frame, show

_SPREADS = {"subscript": "As a subscript", "pm": "After ±", "none": "Leave it out"}
_SUMMARIES: dict[str, Summary] = {"Seeds as mean ± SD": "mean", "Seeds as median": "median"}
_IN_THE_PANEL = "Choose another under Rows and layout."


def draw(view: LeaderboardView, result: BoardResult, ask: Callable[[Summary], BoardResult]) -> None:
    """Draw the tab. `ask` gives the same board with its groups of seeds as means or as medians."""
    average = result.board.average
    stem = f"{average.benchmark.key}-{result.board.split}" + ("-shared" if average.shared else "")
    exports.offer(view, stem, partial(_choose, view, result, ask))


def _choose(
    view: LeaderboardView,
    result: BoardResult,
    ask: Callable[[Summary], BoardResult],
    form: str,
    bar: DeltaGenerator,
) -> BoardResult | None:
    names = _rows(view, result, bar)
    with bar:
        panel = controls.panel("Rows and layout", "edit")
    controls.chips(_chips(view))
    if view.paper_columns is None and view.columns:
        view.paper_columns = view.columns  # until the user chooses, those of the table on show
    choices = {key: key for key in (*result.board.columns, *ON_REQUEST)}
    columns = controls.present(choices, view.paper_columns or (), "column")
    if any(row.entry.is_group and row.entry.name in names for row in result.rows):
        view.groups = view.groups or next(iter(_SUMMARIES))
    view.heading = {key: text for key, text in view.heading.items() if key in columns}
    view.spread = view.spread or next(iter(_SPREADS))
    if panel:
        left, right = panel.container(key="layout").columns(2, gap="medium")
        with left:
            _row_controls(view, result, names, list(choices) if form == "latex" else None)
        with right:
            _layout_controls(view, result.choosing(names, columns))
    if not names:
        show.info("The table has no rows to export. Clear the search to see some.")
        return None
    if view.groups:
        result = ask(controls.found(_SUMMARIES, view.groups, "summary of seeds", _IN_THE_PANEL))
    layout = _layout(view, result, names)
    result = result.choosing(names, columns)
    if view.paper_rows or (view.sort, view.order) != ("Rank", "ascending"):
        result = result.in_order_asked()
    if form == "latex":
        for warning in (*result.without_average(), *result.partial_runs(), *latex.warnings(names)):
            show.warning(warning.worded(frame.as_controls))
    return replace(result, layout=layout).for_file(form)


def _rows(view: LeaderboardView, result: BoardResult, bar: DeltaGenerator) -> list[str]:
    """Name the rows to export: those put in order here, the ticked ones, or those of the table."""
    rows = table.rows_on_show(view, result.choosing((), table.metadata_columns(view, result)))
    if view.paper_rows:
        every = {row.entry.name: row for row in result.rows}
        rows = controls.present(every, view.paper_rows, "model")
    elif ticked := table.ticked(view, result):
        labels = {"Shown": f"The {len(rows):,} in the table", "Ticked": f"The {len(ticked)} ticked"}
        choices = {"Shown": rows, "Ticked": result.board.among(ticked).rows}
        with bar:
            rows = controls.switch(view, "only", "Rows", choices, labels=labels)
    return [row.entry.name for row in rows]


def _chips(view: LeaderboardView) -> dict[str, Link]:
    """Name what narrows the rows or changes their scores, each with a link that takes it back."""
    words = {"search": view.search and f"Search: {view.search}", "own": view.own and "Only runs"}
    if view.paper_rows:
        words = {"paper_rows": f"{counted(len(view.paper_rows), 'row')} in your order"}
    if view.groups not in ("", next(iter(_SUMMARIES))):
        words["groups"] = view.groups
    return {text: view.link_to([field]) for field, text in words.items() if text}


def _row_controls(
    view: LeaderboardView, result: BoardResult, names: Sequence[str], columns: Sequence[str] | None
) -> None:
    """Offer the rows, more `columns` (by default, the metadata), and how to sum up seeds."""
    usual = f"These {counted(len(names), 'row')}, in the table's order"
    every = [row.entry.name for row in result.rows]
    controls.several(view, "paper_rows", "Rows, in your order", every, placeholder=usual)
    if offered := columns or result.board.columns:
        controls.several(view, "paper_columns", "More columns", offered, placeholder="None")
    if view.groups:
        controls.select(view, "groups", "Summary of seeds", _SUMMARIES)
    controls.select(view, "spread", "Standard deviation", _SPREADS, labels=_SPREADS)


def _layout(view: LeaderboardView, result: BoardResult, names: Sequence[str]) -> Layout:
    """Read the layout. A rule or a mark on a row that is not exported waits for that row."""
    known = {row.entry.name: row.entry.name for row in result.rows}
    controls.found(_SPREADS, view.spread, "way to write the spread", _IN_THE_PANEL)
    return Layout(
        cast(SpreadStyle, view.spread),
        [name for name in controls.present(known, view.rules, "row") if name in names],
        controls.present(known, view.cited, "row"),
        view.heading,
        held_out=not view.no_held_out,
        caption=view.caption.strip(),
        label=view.label.strip(),
    )


def _layout_controls(view: LeaderboardView, result: BoardResult) -> None:
    def set_heading(key: str, text: str) -> None:
        headings = {**address.current(LeaderboardView).heading, key: text.strip()}
        address.change(heading={key: text for key, text in headings.items() if text})

    controls.text(view, "caption", "Caption's first sentence", placeholder="Optional")
    runs = [row.entry.name for row in result.rows if not row.entry.published]
    controls.several(view, "cited", "Mark as cited", runs, placeholder="Published rows")
    for key in result.columns:
        text = view.heading.get(key, "")
        shown = controls.showing(f"heading-{key}", text, partial(set_heading, key))
        st.text_input(markdown(f"Heading of {key}"), text, placeholder=key, **shown)
    if view.no_held_out or any(row.held_out is not None for row in result.rows):
        controls.toggle(view, "no_held_out", "Leave out the score without tuning on dev")
    controls.several(view, "rules", "A rule below, in LaTeX", result.names, placeholder="Automatic")
    controls.text(view, "label", "Label, in LaTeX", placeholder="tab:glue")
