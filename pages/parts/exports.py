"""Show a table in the form that a paper needs, and offer it as a file."""

import streamlit as st

from glue_core.analysis.board import Board
from glue_core.export.render import RENDERERS, ExportTable
from glue_core.export.tables import Summary, board_table
from pages.parts import board_table as grid
from pages.parts import widgets

_FORMATS = {"LaTeX": ("latex", "tex"), "Markdown": ("markdown", "md"), "CSV": ("csv", "csv")}


def offer(table: ExportTable, stem: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        form, suffix = widgets.switch("Format", _FORMATS, "format")
        text = RENDERERS[form](table)
        content = text.encode("utf-8-sig" if form == "csv" else "utf-8")
        st.download_button(
            "Download", content, f"{stem}.{suffix}", icon=":material/download:", on_click="ignore"
        )
    st.code(text, language=None, height=min(440, 70 + 21 * text.count("\n")))


def of_board(board: Board, search: str) -> None:
    st.caption(
        "The chosen rows, or else all that the search finds. The best, and runs statistically "
        "tied with it, are bold."
    )
    chosen = grid.chosen_rows(board, "All rows, or choose some here")
    rows = sorted(chosen, key=board.rows.index) or grid.matching(board, search)
    groups: Summary = "mean"
    if any(len(row.entry.runs) > 1 for row in rows):
        summaries: dict[str, Summary] = {"Seeds as mean ± SD": "mean", "Seeds as median": "median"}
        groups = widgets.switch("Groups", summaries, "groups")
    offer(board_table(board, rows, groups), f"{board.average.benchmark.key}-{board.split}")
