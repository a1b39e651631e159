"""The leaderboard's other tabs: uncertainty, stability, size, history, and what helps."""

import streamlit as st

from glue_core.analysis import gains, landscape, ranks
from glue_core.analysis.board import Board
from glue_core.benchmark import Benchmark
from glue_core.charts import grids, trends
from glue_core.text import listed, markdown, rounded, span
from pages.parts import board_table, frame, widgets

TOP = 8
_THE_TOP = f"The top {TOP}, or choose rows here"


def uncertainty(board: Board) -> None:
    places, runs = ranks.rank_ranges(board), ranks.with_draws(board.ranked)
    st.markdown(
        f"Among the {len(runs)} runs, **{markdown(runs[0].entry.name)}** is first in "
        f"**{places[runs[0].entry.name].first:.0%}** of resamples of the {board.split} set.",
        help=(
            "All runs are scored on the same 2,000 bootstrap draws and ranked within each. A "
            "group's draws include its variation over seeds. Published entries have no "
            "predictions, so they are left out."
        ),
    )
    widgets.draw(trends.rank_ranges, board, alt="Ranges of ranks")
    st.subheader("Who beats whom", anchor=False)
    st.caption(
        "The share of draws in which the row's run beats the column's. Click a cell to compare "
        "them."
    )
    chosen = ranks.with_draws(board_table.chosen_rows(board, _THE_TOP))
    rows = tuple(chosen if len(chosen) > 1 else runs[:TOP])
    if mark := widgets.draw(grids.wins, rows, alt="Who beats whom", key="wins", wide=True):
        widgets.go("compare", widgets.to_compare(mark["other"], mark["model"]))
    sure = [places[row.entry.name] for row in runs]
    table = {
        "Run": [row.entry.name for row in runs],
        board.average.title: [rounded(row.score) for row in runs],
        "95% interval": [span(row.interval) for row in runs],
        "Range of ranks": [
            f"{s.best} to {s.worst}" if s.best < s.worst else str(s.best) for s in sure
        ],
        "Chance of being first": [f"{s.first:.1%}" for s in sure],
    }
    right = {name: st.column_config.TextColumn(alignment="right") for name in list(table)[1:]}
    st.dataframe(table, column_config=right, hide_index=True)


def stability(board: Board) -> None:
    changes = landscape.other_leaders(landscape.leave_one_out(board))
    leader = markdown(board.ranked[0].entry.name)
    others = listed(
        f"without {markdown(task)} it is **{markdown(name)}**" for task, name in changes.items()
    )
    st.markdown(
        f"The leader depends on the tasks: {others}."
        if changes
        else f"**{leader}** leads whichever task is left out."
    )
    chosen = [row for row in board_table.chosen_rows(board, _THE_TOP) if row.rank]
    names = tuple(row.entry.name for row in (chosen or board.ranked)[:TOP])
    widgets.draw(trends.moves, board, names, alt="Ranks with each task left out", wide=True)
    st.subheader("Do the tasks agree?", anchor=False)
    st.caption(
        f"Spearman correlation between tasks' scores, over the {len(board.ranked)} ranked entries."
    )
    widgets.draw(grids.correlations, board, alt="Correlation between tasks", wide=True)


def size(board: Board) -> None:
    keys = landscape.size_columns(board)
    key = widgets.select("Horizontal axis", {key: key for key in keys}, "axis", width=260)
    known = landscape.sizes(board, key)
    front = listed(f"**{markdown(name)}**" for name in known["model"][known["front"]])
    low = "as small" if key == "parameters" else f"as low in {markdown(key)}"
    st.markdown(
        f"Nothing {low} does better than {front}: they are the Pareto front, on the dashed line."
    )
    widgets.draw(trends.sizes, board, key, alt=f"Score against {key}")
    caption = f"This number is known for {len(known)} of the {len(board.ranked)} ranked entries."
    if key == "parameters":
        caption += " Sources differ on whether embeddings count."
    st.caption(caption)


def history(benchmark: Benchmark) -> None:
    steps = landscape.record(benchmark)
    human = landscape.human_score(benchmark)
    if human and len(past := steps[steps["score"] > human]):
        first = past.iloc[0]
        st.markdown(
            f"The record passed the human baseline on {first['date']}, with "
            f"**{markdown(first['system'])}** at {rounded(first['score'])}."
        )
    widgets.draw(trends.record, benchmark, alt="The best score over time")
    st.caption(
        "Official scores as reported at the time. Records without a known date are in the table "
        "only."
    )
    st.dataframe(
        steps.drop(columns="when").rename(columns=str.capitalize),
        hide_index=True,
        height="content",
        column_config={"Score": st.column_config.NumberColumn(format="%.1f")},
    )


def what_helps(benchmark: Benchmark, board: str) -> None:
    visitor = frame.visitor()
    cited = board if board.startswith("paper") else "paper-dev"
    sides = {
        f"The paper's models, on {cited.removeprefix('paper-')}": visitor.entries(benchmark, cited),
        "Small BiLSTMs trained here, on dev": visitor.entries(benchmark, "dev"),
    }
    sides = {
        title: entries for title, entries in sides.items() if len(gains.gains(benchmark, entries))
    }
    st.markdown(
        "What multi-task training, attention and contextual vectors gain on each task, from the "
        "smallest training set to the largest."
    )
    for column, (title, entries) in zip(
        st.columns(len(sides), gap="large"), sides.items(), strict=True
    ):
        with column:
            st.subheader(title, anchor=False)
            widgets.draw(trends.what_helps, benchmark, entries, alt=title)
    st.caption(
        "Each point averages the pairs of BiLSTMs that differ by that change alone. The models "
        "trained here are far smaller than the paper's, and saw fewer rows. A gain of a few "
        "points on a small task is within its noise."
    )
