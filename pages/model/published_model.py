"""A published model's page: its source, its scores against people's, and its neighbours."""

from dataclasses import replace

import streamlit as st

from glue_core.analysis.average import average_of, usual_metrics
from glue_core.analysis.comparison.verdict import score_in_words
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import Point, overall, rank
from glue_core.analysis.leaderboard.trends import human_score
from glue_core.render import plots
from glue_core.render.html import Cell, Heading, Line, Section, Table
from glue_core.store import NO_PREDICTIONS, Entry, metadata
from glue_core.text import rounded
from pages.leaderboard import board_table
from pages.model.view import ModelView
from pages.shared import averages, boards, show
from pages.shared.views import TasksView

NEIGHBOURS = 3  # on each side


def draw(view: ModelView, entry: Entry, entries: tuple[Entry, ...]) -> None:
    info, cited = entry.info, entry.info.citation
    assert cited is not None
    with st.container(gap="xxsmall"):
        st.markdown(score_in_words(overall(entry), show.MARKDOWN))
        facts = {
            "Team": info.team,
            "Rank on the official site": cited.official_rank and str(cited.official_rank),
            "Score in its source": cited.reported and rounded(cited.reported),
            "Parameters": info.parameters and metadata.shown(info.parameters),
        }
        show.facts({label: value or None for label, value in facts.items()})
        show.facts({"Source": cited.source})
        show.notes([*entry.notes, f"It is a published result with {NO_PREDICTIONS}."])
    if info.link:
        st.link_button("Read about it", info.link, icon=":material/open_in_new:")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.subheader("Its scores", anchor=False)
        _scores(view, entry)
    with right:
        st.subheader("Its neighbours on the board", anchor=False)
        _neighbours(view, entry, entries)


def _scores(view: ModelView, entry: Entry) -> None:
    benchmark, usual = entry.benchmark, usual_metrics(entry.benchmark)
    official, scores = average_of(benchmark), {}
    for part in (*official.parts, *standings.diagnostic_parts(official)):
        if part.unit in entry.means:
            scores[part] = (entry.means[part.unit], "")
        if part.unit in entry.unnamed and part.unit in usual:
            scores[replace(part, metrics=usual[part.unit])] = (entry.unnamed[part.unit], "†")
        for key, metric in part.metrics:
            if metric in entry.scores.get(key, {}):
                scores[replace(part, metrics=((key, metric),))] = (entry.scores[key][metric], "")
    lines = {part: plots.references(part, entry.split) for part in scores}
    values = [
        *(value for value, _ in scores.values()),
        *(r.value for own in lines.values() for r in own),
    ]
    axis, body = plots.Axis.over([*values, 100]), []
    for part, (value, mark) in scores.items():
        human = human_score(benchmark, part.metrics)
        on_task = TasksView(
            benchmark=view.benchmark, task=part.tasks[0].name, board=view.board, model=entry.name
        )
        on_task.metric = part.measure if len(part.metrics) == 1 else ""
        cells = [
            Cell(part.name, on_task.link(), "metric not named" if mark else part.measure),
            Cell(rounded(value) + mark, style="gb-strong"),
            Cell(rounded(human)),
            axis.cell(value, None, "gb-published", lines[part])._replace(
                text=rounded(value) + mark
            ),
        ]
        body.append(Line(cells))
    title = f"Score on {entry.split}"
    headings = [
        Heading("Task"),
        Heading("Score"),
        Heading("Humans", "on test"),
        Heading(title, style="gb-plot", ticks=axis.ticks()),
    ]
    legend = plots.legend_of(lines.values())
    show.table(Table(f"{entry.name} on {benchmark.name}", headings, [Section(body)], legend=legend))
    if entry.split != "test" and plots.PEOPLE in dict(legend):
        st.caption("Humans were measured on test only, so their line is only a guide on dev.")
    show.notes([standings.UNNAMED if entry.unnamed else ""])


def _neighbours(view: ModelView, entry: Entry, entries: tuple[Entry, ...]) -> None:
    there = averages.board_for(entry, view.board)
    average = averages.average_in(there, entry.benchmark)
    places = standings.places(rank(entries, average, entry.split))
    rows = list(places)
    own = next((n for n, row in enumerate(rows) if row.entry is entry), None)
    if own is None or len(rows) < 2:
        show.info("No other model on this board has the same tasks and metrics.")
        return
    near = rows[max(0, own - NEIGHBOURS) : own + NEIGHBOURS + 1]
    points = [
        Point(r.entry.name, r.entry.kind, r.score, None, note=f"Rank {places[r]}") for r in near
    ]
    links = {row.entry.name: boards.to_model(row.entry, view.board) for row in near}
    show.table(
        plots.plot(
            points, "Model", f"{average.title} on {entry.split}", link=links.get, chosen=entry.name
        ),
        "neighbours",
    )
    show.notes([standings.OFF_SITE if any(places[row].off_site for row in near) else ""])
    others = (rows[n].entry.name for n in (own - 1, own + 1) if 0 <= n < len(rows))
    show.links(
        {f"Compare with {name}": board_table.to_compare(there, entry.name, name) for name in others}
    )
