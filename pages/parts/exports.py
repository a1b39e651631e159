"""Show a table in the form that a paper needs, and offer it as a file."""

from collections.abc import Callable
from dataclasses import replace

import streamlit as st

from glue_core.analysis import standings
from glue_core.analysis.average import Summary
from glue_core.analysis.board import Board
from glue_core.analysis.standings import RANK
from glue_core.export.render import RENDERERS
from glue_core.questions.board import BoardResult
from glue_core.questions.compare import CompareResult
from glue_core.text import counted
from pages.parts import board_table, controls, show
from pages.parts.views import LeaderboardView, View

_FORMATS = {"LaTeX": ("latex", "tex"), "Markdown": ("markdown", "md"), "CSV": ("csv", "csv")}
_PAGE = {"Web page": ("html", "html")}


def offer(view: View, result: BoardResult | CompareResult, stem: str, title: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        form, suffix = controls.switch(view, "format", "Format", _FORMATS | _PAGE)
        text = result.to_page(title) if form == "html" else RENDERERS[form](result.export())
        content = text.encode("utf-8-sig" if form == "csv" else "utf-8")
        st.download_button(
            "Download", content, f"{stem}.{suffix}", icon=":material/download:", on_click="ignore"
        )
    if form == "html":
        st.html(result.to_html())
    else:
        st.code(text, language=None, height=min(440, 70 + 21 * text.count("\n")))


def of_board(view: LeaderboardView, board: Board, ask: Callable[[Summary], BoardResult]) -> None:
    """`ask` gives the same board with its groups of seeds as means or as medians."""
    rows, groups = board_table.rows_on_show(view, board), board.average.groups
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        if chosen := board_table.ticked(view, board):
            labels = {
                "Shown": f"The {len(rows):,} in the table",
                "Ticked": f"The {len(chosen)} ticked",
            }
            rows = controls.switch(
                view, "only", "Rows", {"Shown": rows, "Ticked": chosen}, labels=labels
            )
        else:
            st.caption(f"The table's {counted(len(rows), 'row')}, in its order.", width="content")
        if any(row.entry.is_group for row in rows):
            summaries: dict[str, Summary] = {
                "Seeds as mean ± SD": "mean",
                "Seeds as median": "median",
            }
            groups = controls.switch(view, "groups", "Summary", summaries)
    if not rows:
        show.info("The table has no rows to export. Clear the search to see some.")
        return
    names = [row.entry.name for row in rows]
    result = ask(groups).choosing(names, board_table.columns_on_show(view, board))
    if (view.sort, view.order) != (RANK, "ascending"):
        order = standings.sorted_by(
            result.board, result.rows, view.sort, descending=view.order == "descending"
        )
        result = replace(result, shown=order)
    benchmark = board.average.benchmark
    stem = f"{benchmark.key}-{board.split}" + ("-shared" if board.average.shared else "")
    offer(view, result, stem, f"{benchmark.name} leaderboard: {view.board}")
