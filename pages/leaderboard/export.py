"""The Export tab: choose a board's rows, columns and layout for a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import streamlit as st

from glue_core.analysis.average import Summary
from glue_core.render import latex
from glue_core.results.leaderboard.result import BoardResult
from glue_core.results.leaderboard.table import ON_REQUEST, Layout
from glue_core.results.table import SpreadStyle
from glue_core.text import counted, markdown
from pages.leaderboard import table
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, controls, exports, frame, show

_SPREADS = {"subscript": "As a subscript", "pm": "After ±", "none": "Leave it out"}
_SUMMARIES: dict[str, Summary] = {"Seeds as mean ± SD": "mean", "Seeds as median": "median"}


def draw(view: LeaderboardView, result: BoardResult, ask: Callable[[Summary], BoardResult]) -> None:
    """Draw the tab. `ask` gives the same board with its groups of seeds as means or as medians."""
    average = result.board.average
    stem = f"{average.benchmark.key}-{result.board.split}" + ("-shared" if average.shared else "")
    exports.offer(view, stem, partial(_choose, view, result, ask))


def _choose(
    view: LeaderboardView, result: BoardResult, ask: Callable[[Summary], BoardResult], form: str
) -> BoardResult | None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        names = _rows(view, result)
        columns = _columns(view, result, form)
        panel = controls.panel("Caption and layout", "tune")
    with st.container(horizontal=True, vertical_alignment="center"):
        if any(row.entry.is_group and row.entry.name in names for row in result.rows):
            result = ask(controls.switch(view, "groups", "Summary", _SUMMARIES))
        _chips(view)
    if not names:
        show.info("The table has no rows to export. Clear the search to see some.")
        return None
    result = result.choosing(names, columns)
    if view.paper_rows or (view.sort, view.order) != ("Rank", "ascending"):
        result = result.in_order_asked()
    view.heading = {key: text for key, text in view.heading.items() if key in columns}
    view.spread = view.spread or next(iter(_SPREADS))
    if panel:
        with panel:
            _layout_controls(view, result)
    if form == "latex":
        for warning in (*result.without_average(), *result.partial_runs(), *latex.warnings(names)):
            show.info(
                warning.worded(partial(frame.as_controls, names={"tasks": "the Tasks menu above"}))
            )
    return replace(result, layout=_layout(view, names)).for_file(form)


def _rows(view: LeaderboardView, result: BoardResult) -> list[str]:
    """Name the rows to export: those put in order here, the ticked ones, or those of the table."""
    rows = table.rows_on_show(view, result.choosing((), table.metadata_columns(view, result)))
    every = {row.entry.name: row for row in result.rows}
    if view.paper_rows:
        rows = controls.present(every, view.paper_rows, "model")
    elif ticked := table.ticked(view, result):
        labels = {"Shown": f"The {len(rows):,} in the table", "Ticked": f"The {len(ticked)} ticked"}
        choices = {"Shown": rows, "Ticked": result.board.among(ticked).rows}
        rows = controls.switch(view, "only", "Rows", choices, labels=labels)
    usual = f"These {counted(len(rows), 'row')}, in the table's order"
    controls.several(view, "paper_rows", "Rows, in your order", every, placeholder=usual)
    return [row.entry.name for row in rows]


def _chips(view: LeaderboardView) -> None:
    """Draw the table's own filters, which count here too, each as a link that removes it."""
    words = {"search": view.search and f"Search: {view.search}", "own": view.own and "Only runs"}
    if chips := {f"{text} ✕": view.link_to([field]) for field, text in words.items() if text}:
        show.links(chips, style="gb-chips")


def _columns(view: LeaderboardView, result: BoardResult, form: str) -> list[str]:
    """Let the user choose more columns. Until they do, they are those of the table on show."""
    choices = {key: key for key in (*result.board.columns, *ON_REQUEST)}
    offered = list(choices) if form == "latex" else result.board.columns
    if view.paper_columns is None and view.columns:
        view.paper_columns = view.columns
    if offered:
        controls.several(view, "paper_columns", "More columns", offered, placeholder="None")
    return controls.present(choices, view.paper_columns or (), "column")


def _layout(view: LeaderboardView, names: Sequence[str]) -> Layout:
    known = {name: name for name in names}
    controls.found(_SPREADS, view.spread, "way to write the spread")
    return Layout(
        cast(SpreadStyle, view.spread),
        controls.present(known, view.rules, "row"),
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

    controls.text(view, "caption", "Caption's first sentence", placeholder="Optional", width=340)
    runs = [row.entry.name for row in result.rows if not row.entry.published]
    controls.several(view, "cited", "Mark as cited", runs, placeholder="Published rows")
    controls.select(view, "spread", "Standard deviation", _SPREADS, labels=_SPREADS)
    for key in result.columns:
        text = view.heading.get(key, "")
        shown = controls.showing(f"heading-{key}", text, partial(set_heading, key))
        st.text_input(markdown(f"Heading of {key}"), text, placeholder=key, **shown)
    if view.no_held_out or any(row.held_out is not None for row in result.rows):
        controls.toggle(view, "no_held_out", "Leave out the held-out score")
    controls.several(view, "rules", "A rule below, in LaTeX", result.names, placeholder="Automatic")
    controls.text(view, "label", "Label, in LaTeX", placeholder="tab:glue")
