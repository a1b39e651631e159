"""Show a table in the form that a paper needs, and offer it as a file."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from glue_core.analysis.average import Summary
from glue_core.analysis.board import Board
from glue_core.export.render import RENDERERS, ExportTable
from glue_core.questions.board import board as ask
from glue_core.store import Entry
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


def of_board(
    board: Board, key: str, entries: tuple[Entry, ...], search: str, columns: Sequence[str]
) -> None:
    st.caption(
        "The chosen rows, or else all that the search finds. The best, and runs statistically "
        "tied with it, are bold."
    )
    rows = grid.chosen_rows(board, "All rows, or choose some here") or board.matching(search)
    if not rows:
        st.info("No row matches the search.", icon=":material/search_off:")
        return
    average = board.average
    if any(row.entry.is_group for row in rows):
        summaries: dict[str, Summary] = {"Seeds as mean ± SD": "mean", "Seeds as median": "median"}
        average = replace(average, groups=widgets.switch("Groups", summaries, "groups"))
    result = ask(average, key, entries, only=[row.entry.name for row in rows], columns=columns)
    offer(result.export(), f"{average.benchmark.key}-{board.split}")
