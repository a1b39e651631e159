"""How does one model score, where does it fail, and is that unusual?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from glue_core.render import report
from glue_core.results.check.check import of_model
from glue_core.results.links import ToComparison, ToRanking
from glue_core.results.model import scores, sweeps
from glue_core.results.model.report import Report
from glue_core.results.model.thresholds import tasks_with_thresholds
from glue_core.store import metadata, with_seeds
from glue_core.text import file_stem
from pages.model import (
    about,
    by_task,
    errors,
    overview,
    published_model,
    settings,
    threshold,
    training,
)
from pages.model.view import ModelView
from pages.shared import address, boards, checks, controls, frame, links, show, signing_in

benchmark, view, runs = frame.benchmark(), address.current(ModelView), boards.runs()
if runs and not (view.model or view.board):
    view.model = (boards.own(runs) or runs)[0].name
of_one_model = ("view", "task", "keyword", *view.OF_ONE_THRESHOLD)
key, entries = boards.choose(view, "dev", [view.model], clears=["model", *of_one_model])
cited = (entry for entry in boards.with_baselines(key, entries) if entry.published)
named = with_seeds([*(entry for entry in runs if entry.split == key), *cited])
if not named and not view.model:
    boards.nothing_yet("This page explains one model, and this board has none yet.")
    raise frame.StopPage

with (top := st.container(horizontal=True, vertical_alignment="center")):
    clears = ["task", *view.OF_ONE_THRESHOLD]
    name = controls.select(
        view, "model", "Model", named, clears=clears, label_visibility="collapsed", width=360
    )
entry = boards.model(named, name)
with top:
    if not entry.published:
        signing_in.download_button(
            "Report",
            lambda: report.write(Report(entry, runs, list(benchmark.tasks.values()))),
            f"{file_stem(entry.name)}-report.html",
            "text/html",
            icon=":material/download:",
            help="All findings and charts, as one file that opens offline. It takes a few seconds.",
        )
    is_a_row = entry.published or entry in entries
    row = entry if is_a_row else next(other for other in entries if other.overlaps(entry))
    places = {"See it on the board": ToRanking(row), "Compare it": ToComparison(entry)}
    show.links({words: links.to(target) for words, target in places.items()}, width="content")

if entry.published:
    view.view = ""
    published_model.draw(view, entry, entries)
    raise frame.StopPage

with st.container(gap="xxsmall"):
    st.markdown(scores.sentence(entry, show.MARKDOWN))
    kind = {} if entry.label == "Run" else {"Kind": entry.label}
    show.facts(kind | {key: metadata.shown(value) for key, value in entry.columns.items()})
    show.notes([scores.on_its_board(entry, entries), *scores.choices(entry), *entry.notes])

tasks = {task.name: task for key, task in benchmark.tasks.items() if entry.answered(key)}
tabs: dict[str, Callable[[], object]] = {"Findings": lambda: overview.draw(view, entry, tasks)}
if checked := of_model(entry):
    tabs["Usual"] = partial(checks.draw, checked)
if tasks:
    tabs["Errors"] = lambda: errors.draw(view, entry, tasks)
    tabs["By task"] = lambda: by_task.draw(view, entry, tasks)
if two_class := tasks_with_thresholds(entry):
    tabs["Threshold"] = lambda: threshold.draw(view, entry, two_class)
if entry.settings_tried:
    tabs["Settings"] = lambda: settings.draw(view, entry)
if sweeps.tasks_with_logs(entry):
    tabs["Training"] = lambda: training.draw(view, entry)
tabs["About"] = lambda: about.draw(entry)
labels = {"Findings": "Overview", "Usual": "Is it usual?"}


def cleared_by(tab: str) -> tuple[str, ...]:
    """List the fields that a tab resets. A threshold is for one task, and not all have one."""
    lacks_task = tab == "Threshold" and tasks.get(view.task) not in two_class
    return (*view.OF_ONE_THRESHOLD, *(["task"] if lacks_task else []))


controls.tabs(view, tabs, labels, cleared_by)
