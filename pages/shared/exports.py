"""Show a table in the form that a paper needs, and offer it as a file."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import cast

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from glue_core.analysis.average import Summary
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import Board
from glue_core.analysis.leaderboard.standings import RANK
from glue_core.render import latex
from glue_core.render.cells import Spread
from glue_core.render.documents import RENDERERS, as_file
from glue_core.render.paper import ON_REQUEST, Layout
from glue_core.results.comparison.compare import CompareResult
from glue_core.results.leaderboard.board import BoardResult
from glue_core.text import counted, markdown
from pages.leaderboard import board_table
from pages.leaderboard.view import LeaderboardView
from pages.shared import address, controls, frame, show, signing_in
from pages.shared.views import View

_FORMATS = {"LaTeX": ("latex", "tex"), "Markdown": ("markdown", "md"), "CSV": ("csv", "csv")}
_FORMATS |= {"Web page": ("html", "html")}
_SPREADS = {"subscript": "As a subscript", "pm": "After ±", "none": "Leave it out"}


def offer(view: View, result: BoardResult | CompareResult, stem: str) -> None:
    _hand_over(result, stem, *_choose_format(view))


def of_board(view: LeaderboardView, board: Board, ask: Callable[[Summary], BoardResult]) -> None:
    """`ask` gives the same board with its groups of seeds as means or as medians."""
    rows, groups = board_table.rows_on_show(view, board), board.average.groups
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        form, suffix, bar = _choose_format(view)
        if view.paper_rows:
            rows = controls.present({r.entry.name: r for r in board.rows}, view.paper_rows, "model")
        elif chosen := board_table.ticked(view, board):
            labels = {
                "Shown": f"The {len(rows):,} in the table",
                "Ticked": f"The {len(chosen)} ticked",
            }
            rows = controls.switch(
                view, "only", "Rows", {"Shown": rows, "Ticked": chosen}, labels=labels
            )
        if any(row.entry.is_group for row in rows):
            summaries: dict[str, Summary] = {
                "Seeds as mean ± SD": "mean",
                "Seeds as median": "median",
            }
            groups = controls.switch(view, "groups", "Summary", summaries)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        every = [row.entry.name for row in standings.in_order(board, board.rows)]
        usual = f"These {counted(len(rows), 'row')}, in the table's order"
        controls.several(view, "paper_rows", "Rows, in your order", every, placeholder=usual)
        columns = _columns(view, board, form)
    if not rows:
        show.info("The table has no rows to export. Clear the search to see some.")
        return
    result = ask(groups).choosing([row.entry.name for row in rows], columns)
    if view.paper_rows:
        result = result.in_order_asked()
    elif (view.sort, view.order) != (RANK, "ascending"):
        order = standings.sorted_by(
            result.board, result.rows, view.sort, descending=view.order == "descending"
        )
        result = replace(result, shown=order)
    if form == "latex":
        result = replace(result, layout=_layout(view, result))
        for warning in (*result.export_warnings(), *latex.warnings(r.entry.name for r in rows)):
            show.info(
                warning.worded(partial(frame.as_controls, names={"tasks": "the Tasks menu above"}))
            )
    stem = f"{board.average.benchmark.key}-{board.split}"
    _hand_over(result, stem + ("-shared" if board.average.shared else ""), form, suffix, bar)


def _choose_format(view: View) -> tuple[str, str, DeltaGenerator]:
    """The format, its suffix, and the place for the download button."""
    with (bar := st.container(horizontal=True, vertical_alignment="center", width="content")):
        return *controls.switch(view, "format", "Format", _FORMATS), bar


def _hand_over(
    result: BoardResult | CompareResult, stem: str, form: str, suffix: str, bar: DeltaGenerator
) -> None:
    content: bytes | Callable[[], str] = result.to_page  # its charts are drawn when it is asked for
    if form == "html":
        st.html(result.to_html())
    else:
        table = result.export()
        text = RENDERERS[form](table)
        content = as_file(text, form)
        if form == "latex":
            st.html(latex.preview(table))
        st.code(text, language=None, height=min(440, 70 + 21 * text.count("\n")))
    with bar:
        signing_in.download_button(
            "Download", content, f"{stem}.{suffix}", icon=":material/download:"
        )


def _columns(view: LeaderboardView, board: Board, form: str) -> list[str]:
    """Until the user chooses, those of the table on show."""
    choices = {key: key for key in (*board.columns, *ON_REQUEST)}
    offered = [key for key in choices if form == "latex" or key in board.columns]
    if view.paper_columns is None and view.columns:
        view.paper_columns = view.columns
    if offered:
        controls.several(view, "paper_columns", "More columns", offered, placeholder="None")
    return controls.present(choices, view.paper_columns or (), "column")


def _layout(view: LeaderboardView, result: BoardResult) -> Layout:
    names = {row.entry.name: row.entry.name for row in result.shown}
    own = [row.entry.name for row in result.shown if not row.entry.published]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        rules = controls.several(view, "rules", "A rule below", names, placeholder="Automatic")
        cited = controls.several(view, "cited", "Mark as cited", own, placeholder="Published rows")
        spread = controls.select(view, "spread", "Standard deviation", _SPREADS, labels=_SPREADS)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        caption = controls.text(view, "caption", "Caption's first sentence", placeholder="Optional")
        label = controls.text(view, "label", "Label", placeholder="tab:glue", width=200)
        headings = _headings(view, result.paper_columns)
        if view.no_held_out or standings.with_held_out(result.rows):
            controls.toggle(view, "no_held_out", "Leave out the held-out score")
    controls.found(_SPREADS, spread, "way to write the spread")
    return Layout(
        cast(Spread, spread),
        controls.present(names, rules, "row"),
        controls.present(names, cited, "row"),
        headings,
        held_out=not view.no_held_out,
        caption=caption,
        label=label,
    )


def _headings(view: LeaderboardView, columns: Sequence[str]) -> dict[str, str]:
    def changed(key: str, text: str) -> None:
        headings = {**address.current(LeaderboardView).heading, key: text.strip()}
        address.change(heading={key: own for key, own in headings.items() if own})

    view.heading = {key: text for key, text in view.heading.items() if key in columns}
    for key in columns:
        text = view.heading.get(key, "")
        shown = controls.showing(f"heading-{key}", text, partial(changed, key))
        st.text_input(markdown(f"Heading of {key}"), text, placeholder=key, width=170, **shown)
    return view.heading
