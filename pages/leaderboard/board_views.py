"""The leaderboard's other tabs: uncertainty, stability, size, history, and what helps."""

from functools import partial

import streamlit as st

from glue_core.analysis.leaderboard import gains, rank_uncertainty, standings, trends
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.benchmark import Benchmark
from glue_core.render.charts import board_charts, scores
from glue_core.render.html import Cell, Heading, Line, Section, Table, text_table
from glue_core.render.plots import Axis
from glue_core.store import published
from glue_core.text import DASH, counted, markdown, rounded, some_names, span
from pages.leaderboard import board_table
from pages.leaderboard.view import LeaderboardView
from pages.shared import boards, controls, frame, grids, show

TOP = 8
MOST_RANGES = 40
_TOP_OR_TICKED = f"These are the top {TOP}. To choose others, tick them in the Table tab."


def uncertainty(view: LeaderboardView, board: Board) -> None:
    ranges, runs = rank_uncertainty.rank_ranges(board), rank_uncertainty.with_draws(board.ranked)
    st.markdown(
        f"Of the {len(runs):,} ranked runs, **{markdown(runs[0].entry.name)}** comes first in "
        f"**{ranges[runs[0].entry.name].first:.1%}** of bootstrap resamples. Each resample draws "
        "the "
        f"{board.split} examples again at random.",
        help=(
            "The examples are resampled 2,000 times, and the runs are ranked on each resample. A "
            "group also varies over its seeds. Published models have no predictions, so they are "
            "left out."
        ),
    )
    chosen = rank_uncertainty.with_draws(board_table.ticked(view, board))
    show.table(
        _rank_ranges(board, [row for n, row in enumerate(runs) if n < MOST_RANGES or row in chosen])
    )
    if any(row.entry.is_group for row in runs):
        st.caption("A group with few seeds is less sure, so even a low one is now and then first.")
    if len(runs) > MOST_RANGES:
        st.caption(f"These are the top {MOST_RANGES}, and any that you ticked.")
    st.subheader("Who beats whom", anchor=False)
    rows = chosen if len(chosen) > 1 else runs[:TOP]
    show.notes(
        [
            "How often the run on the left beats the run at the top. Click a cell to compare them.",
            _TOP_OR_TICKED if rows is not chosen and len(runs) > TOP else "",
        ]
    )
    links = {row.entry.name: boards.to_model(row.entry) for row in rows}
    to_pair = partial(board_table.to_compare, view)
    show.table(grids.wins(rows, scores.measure(board), links.__getitem__, to_pair), "wins")


def _rank_ranges(board: Board, rows: list[Row]) -> Table:
    ranges = rank_uncertainty.rank_ranges(board)
    among = {name: n for n, name in enumerate(ranges, start=1)}
    axis = Axis.over([1, 6, *(ranges[row.entry.name].worst for row in rows)])
    lines = []
    for row in rows:
        name, own = row.entry.name, ranges[row.entry.name]
        cells = [
            Cell(name, boards.to_model(row.entry)),
            Cell(rounded(row.score), note=span(row.interval), style="gb-strong"),
            Cell(f"{own.first:.1%}"),
            Cell(f"{own.best} to {own.worst}" if own.best < own.worst else str(own.best)),
            axis.cell(among[name], (own.best, own.worst), ""),
        ]
        lines.append(Line(cells))
    headings = [
        Heading("Run"),
        Heading(board.average.title, "95% CI"),
        Heading("Comes first", "share of resamples"),
        Heading("Rank", "in 95% of resamples"),
        Heading("Rank among the runs", style="gb-plot", ticks=axis.ticks()),
    ]
    return Table(
        f"How sure the ranks are: {scores.measure(board)}",
        headings,
        [Section(lines)],
        legend=[("gb-range", "Its ranks in 95% of resamples")],
    )


def stability(view: LeaderboardView, board: Board) -> None:
    changes = trends.other_leaders(trends.leave_one_out(board))
    first = [row.entry.name for row in standings.leaders(board)]
    others = " ".join(
        f"Without {markdown(task)}, it is {some_names(names, show.MARKDOWN)}."
        for task, names in changes.items()
    )
    st.markdown(
        f"Who comes first depends on the tasks. {others}"
        if changes
        else f"Whichever task is left out, {'one of ' if first[1:] else ''}"
        f"{some_names(first, show.MARKDOWN)} is still first."
    )
    chosen = [row for row in board_table.ticked(view, board) if row.rank]
    names = tuple(row.entry.name for row in (chosen or list(standings.places(board)))[:TOP])
    show.chart(board_charts.moves, board, names, alt="Ranks with each task left out", wide=True)
    show.notes(
        [
            "Scores that round alike share a rank here, even where the official site splits them."
            if standings.has_site_ranks(board)
            else "",
            "" if chosen else _TOP_OR_TICKED,
        ]
    )
    st.subheader("Do the tasks agree?", anchor=False)
    st.caption(
        f"Whether a model that does well on one task does well on another: Spearman correlation "
        f"over the {len(board.ranked):,} ranked models. At 1, two tasks rank them in the same "
        "order."
    )
    show.table(grids.correlations(trends.task_correlations(board), board.where))


def size(view: LeaderboardView, board: Board) -> None:
    keys = {key: key for key in trends.size_columns(board)}
    key = controls.found(
        keys, controls.select(view, "axis", "Plot the score against", keys, width=260), "number"
    )
    known = trends.sizes(board, key)
    front = known["model"][known["front"]].tolist()
    small = "smaller" if key == "parameters" else f"lower in {markdown(key)}"
    st.markdown(
        f"Of the {len(known):,} models in this chart, {some_names(front[::-1], show.MARKDOWN)} "
        f"score better than every one that is {small}."
        if front[1:]
        else (
            f"Of the {len(known):,} models in this chart, {some_names(front, show.MARKDOWN)} "
            f"scores best, and none is {small}."
        )
    )
    show.chart(board_charts.sizes, board, key, alt=f"Score against {key}")
    left_out = len(board.ranked) - len(known)
    show.notes(
        [
            "The dashed line is the best score so far, from left to right (the Pareto front)."
            if front[1:]
            else "",
            f"The chart leaves out {counted(left_out, 'ranked model')} with no value for {key}."
            if left_out
            else "",
            "Some sources count embeddings as parameters, and some do not."
            if key == "parameters"
            else "",
        ]
    )


def history(benchmark: Benchmark) -> None:
    steps = trends.record(benchmark)
    human = trends.human_score(benchmark)
    if human and len(past := steps[steps["score"] > human]):
        first = past.iloc[0]
        st.markdown(
            f"**{markdown(first['system'])}** was the first to pass the human baseline, with "
            f"{rounded(first['score'])} on {first['date']}."
        )
    show.chart(board_charts.record, benchmark, alt="The best score over time")
    st.caption(
        "The best official score, as reported at the time. The chart has those with a known date."
    )
    rows = [
        (step.system, step.date or DASH, rounded(step.score), step.source, step.note)
        for step in published.milestones(benchmark.key)
    ]
    header = ("Model", "Date", "Score", "Source", "Note")
    show.table(text_table("The best score over time", header, rows, (0, 3, 4)))


def what_helps(benchmark: Benchmark, board: str) -> None:
    cited = board if board.startswith("paper") else "paper-dev"
    sides = {
        f"The paper's models, on {cited.removeprefix('paper-')}": frame.entries(cited),
        "Glueboard's small BiLSTMs, on dev": frame.entries("dev"),
    }
    sides = {
        title: entries for title, entries in sides.items() if len(gains.gains(benchmark, entries))
    }
    st.markdown(
        "How many points does a BiLSTM gain from multi-task training, attention or contextual "
        "word vectors? The tasks with the least training data come first."
    )
    for column, (title, entries) in zip(
        st.columns(len(sides), gap="large"), sides.items(), strict=True
    ):
        with column:
            st.subheader(title, anchor=False)
            show.chart(board_charts.what_helps, benchmark, entries, alt=title)
    st.caption(
        "Each point is the average over pairs of models that differ only by that change. "
        "Glueboard's models are far smaller than the paper's, and were trained on fewer examples. "
        "A BiLSTM is the recurrent network that the GLUE paper used as its baseline. On a small "
        "task, a gain of a few points could be chance."
    )
