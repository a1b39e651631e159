"""The leaderboard's table, and what can be done with the rows that are ticked."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from glue_core.analysis.board import Board, Row
from glue_core.store import NO_PREDICTIONS, Entry
from glue_core.store.metadata import shown
from glue_core.text import DASH, counted, markdown, rounded, span
from pages.parts import board_controls, widgets
from pages.parts.widgets import URL

PAGE = 120
FIT = "Rank on its tasks"


def chosen_rows(board: Board, placeholder: str) -> list[Row]:
    rows = {row.entry.name: row for row in board.rows}
    return widgets.several(
        "Chosen rows", rows, "rows", placeholder=placeholder, label_visibility="collapsed"
    )


def show(board: Board, key: str, search: str, columns: tuple[str, ...]) -> None:
    rows = board.matching(search)
    if not rows:
        st.info(f"No row matches “{markdown(search)}”.", icon=":material/search_off:")
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        prompt = st.container()
        own = [row for row in rows if not row.entry.published]
        if 0 < len(own) < len(rows) and st.toggle("Hide published rows", key="own", **URL):
            rows = own
    page = tuple(_page(board, rows))
    _table(board, key, page, columns)
    notes = [
        markdown(f"{board.average.title} on {board.split}, over {board.average.contents}."),
        "Stronger shades are higher within their column.",
    ]
    if any(any(row.unnamed) for row in page):
        notes.append("† The source does not name the metric.")
    if len(board.ranked) < len(board.rows):
        notes.append("Rows that lack a chosen task or metric stand unranked at the end.")
    st.caption(" ".join(notes))
    chosen = chosen_rows(board, "The ticked rows; you can also choose them here")
    with prompt:
        pair = len(chosen) == 2
        to = widgets.to_compare(chosen[0].entry.name, chosen[1].entry.name) if pair else {}
        label = "**Compare these two**" if pair else "Tick two rows to compare them"
        widgets.link("compare", label, to, "compare_arrows", disabled=not pair)
    for row in chosen[:4]:
        _about(board, key, row)


def _page(board: Board, rows: list[Row]) -> list[Row]:
    """The grid sorts only what it holds, so a board of several pages is sorted here."""
    if len(rows) <= PAGE:
        return rows
    with st.container(horizontal=True, vertical_alignment="center"):
        columns = {f"Sort by {part.name}": i for i, part in enumerate(board.average.parts)}
        by = widgets.optional(
            "Sort by",
            columns,
            "sort",
            placeholder="Sort by rank",
            label_visibility="collapsed",
            width=200,
        )
        start = (st.pagination(math.ceil(len(rows) / PAGE), key="page", **URL) - 1) * PAGE
    if by is not None:
        rows = sorted(
            rows, key=lambda row: math.inf if math.isnan(row.values[by]) else -row.values[by]
        )
    return rows[start : start + PAGE]


def _table(board: Board, key: str, rows: tuple[Row, ...], columns: tuple[str, ...]) -> None:
    table, shades = _cells(rows, columns)
    names = [row.entry.name for row in rows]
    chosen = st.session_state.get("rows") or st.query_params.get_all("rows")
    # The grid keeps its own ticks, so it is made anew when rows or choice change elsewhere.
    before = st.session_state.get("_ticked", (names, []))
    if before != (names, chosen) and (chosen or before[1]):
        st.session_state["_grid"] = st.session_state.get("_grid", 0) + 1
    st.session_state["_ticked"] = (names, chosen)
    grid = f"_grid-{st.session_state.get('_grid', 0)}"

    def tick() -> None:
        ticked = [names[i] for i in st.session_state[grid]["selection"]["rows"]]
        kept = [name for name in chosen if name in ticked or name not in names]
        st.session_state["rows"] = list(dict.fromkeys([*kept, *ticked]))
        st.session_state["_ticked"] = (names, st.session_state["rows"])

    def fit() -> None:
        _fit(board, key, rows[st.session_state["_fit"]["row"]].entry)

    title = board.average.title
    config: dict[str, Any] = {
        "Rank": st.column_config.NumberColumn(width=46),
        "Model": st.column_config.TextColumn(width=min(24 + 6 * max(map(len, names)), 300)),
        "Kind": st.column_config.TextColumn(
            width=98, help="A run is scored here from its predictions."
        ),
        "Score": st.column_config.NumberColumn(title, width=90, alignment="right"),
        "95% interval": st.column_config.TextColumn(width=90, alignment="right"),
        FIT: st.column_config.ButtonColumn(
            "", width=120, type="tertiary", on_click=fit, key="_fit"
        ),
    }
    styled: Any = table.style.apply(lambda _: shades, axis=None)
    styled = styled.format(rounded, table.select_dtypes(float).columns)
    for n, name in enumerate(columns):
        config[f"metadata {n}"] = st.column_config.Column(name)
        styled = styled.format(shown, [f"metadata {n}"], na_rep=DASH)
    for i, part in enumerate(board.average.parts):
        config[f"part {i}"] = st.column_config.NumberColumn(
            part.name,
            width=58,
            alignment="right",
            help=markdown(f"{part.measure} on {board.split}"),
        )
        if marked := [n for n, row in enumerate(rows) if row.unnamed[i]]:
            styled = styled.format("†{:.1f}", subset=(marked, [f"part {i}"]))
    for n, row in enumerate(rows):
        if row.spread is not None:
            styled = styled.format(f"{{:.1f}} ± {row.spread:.1f}", subset=([n], ["Score"]))
    st.dataframe(
        styled,
        column_config=config,
        hide_index=True,
        placeholder=DASH,
        row_height=32,
        height=min(len(rows), 24) * 32 + 37,
        key=grid,
        on_select=tick,
        selection_default={
            "selection": {"rows": [i for i, name in enumerate(names) if name in chosen]}
        },
        alt=f"Leaderboard by {title}",
    )


@lru_cache(maxsize=16)
def _cells(rows: tuple[Row, ...], columns: tuple[str, ...]) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The table, and the style of each cell."""
    table = pd.DataFrame(
        {
            "Rank": pd.array([row.rank for row in rows], dtype="Int64"),
            # The score comes before the name, so that a phone has room for it.
            "Score": np.array([row.score for row in rows], dtype=float),
            "Model": [row.entry.name for row in rows],
            "Kind": [row.entry.label for row in rows],
        }
    )
    if any(row.interval for row in rows):
        table.insert(3, "95% interval", [span(row.interval) for row in rows])
    for n, name in enumerate(columns):
        own = [row.entry.columns.get(name) for row in rows]
        if any(isinstance(value, str) for value in own):
            table[f"metadata {n}"] = [None if value is None else shown(value) for value in own]
        else:
            table[f"metadata {n}"] = np.array(own, dtype=float)
    shades = pd.DataFrame("", table.index, table.columns)
    shades["Score"] = "font-weight: 700"
    shades.loc[[not row.entry.published for row in rows], "Kind"] = "background-color: #6366f133"
    shades.loc[[row.entry.info.human for row in rows]] = (
        "background-color: #009e7340; font-weight: 700"
    )
    # Shades follow a value's place among the rows, so that one outlier does not wash them out.
    every = pd.DataFrame([row.values for row in rows])
    places = (every.rank() / (every.count() + 0.5)).fillna(0).to_numpy()
    for i, (values, heights) in enumerate(zip(every.to_numpy().T, places.T, strict=True)):
        table[f"part {i}"] = values
        tints = (round(height * height * 12) * 8 for height in heights)
        shades[f"part {i}"] = [f"background-color: #6366f1{t:02x}" if t else "" for t in tints]
    fits = [FIT if row.rank is None and not np.isnan(row.values).all() else None for row in rows]
    if any(fits):
        table[FIT], shades[FIT] = fits, ""
    return table, shades


def _fit(board: Board, key: str, entry: Entry) -> None:
    fitted = board_controls.fitted_to(board.average.benchmark, key, entry)
    widgets.choose({**fitted, "rows": [entry.name]})


def _about(board: Board, key: str, row: Row) -> None:
    entry = row.entry
    with st.container(border=True):
        place = "is unranked here: it lacks a chosen task or metric"
        if row.rank:
            place = f"is ranked {row.rank} of {len(board.ranked)}, at {rounded(row.score)}"
        st.markdown(f"**{markdown(entry.name)}** {place}.")
        st.caption(markdown(" ".join(_facts(entry))))
        with st.container(horizontal=True, vertical_alignment="center"):
            if row.rank is None:
                st.button(FIT, key=f"_fit-{entry.name}", on_click=_fit, args=(board, key, entry))
            if not entry.published:
                widgets.link("model", "What it gets wrong", {"run": entry.name}, "troubleshoot")
            if entry.info.link:
                st.link_button(
                    "Read about it",
                    entry.info.link,
                    icon=":material/open_in_new:",
                    type="tertiary",
                    key=f"_link-{entry.name}",
                )


def _facts(entry: Entry) -> Sequence[str]:
    info, cited = entry.info, entry.info.citation
    facts = [f"By {info.team}.", *entry.notes] if info.team else [*entry.notes]
    if cited is None:
        return [info.description, *facts, f"{counted(len(entry.runs), 'seed')}."]
    if cited.reported:
        place = f", at rank {cited.official_rank}" if cited.official_rank else ""
        facts.append(f"Its source reports {cited.reported}{place}.")
    for key, metrics in entry.scores.items():
        task = entry.benchmark.tasks[key]
        if task.diagnostic or len(metrics) > 1:
            facts.append(
                f"{task.name}: "
                f"{', '.join(f'{task.metric_name(m)} {rounded(v)}' for m, v in metrics.items())}."
            )
    return [*facts, f"Source: {cited.source}. It is published, with {NO_PREDICTIONS}."]
