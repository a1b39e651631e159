"""How does one model score, where does it fail, and is that unusual?"""

from collections.abc import Callable

import streamlit as st

from glue_core.analysis.comparison.verdict import score_in_words
from glue_core.analysis.leaderboard.ranking import overall
from glue_core.render.report import report_html
from glue_core.store import metadata, with_seeds
from glue_core.text import file_stem
from pages.model import by_category, model_views, published_model, settings, training
from pages.model.view import ModelView
from pages.shared import address, averages, boards, controls, frame, show, signing_in

benchmark, view, runs = frame.benchmark(), address.current(ModelView), boards.runs()
default = next(iter([*boards.own(runs), *runs]), None)
if not (view.model or view.board) and default:
    view.model = default.name
of_one_model = ("view", "task", "set", "keyword", "shortest", "longest")
key, entries = boards.choose(view, "dev", [view.model], clears=["model", *of_one_model])
named = with_seeds([*(e for e in runs if e.split == key), *(e for e in entries if e.published)])
if not named and not view.model:
    boards.nothing_yet("This page explains one model, and this board has none yet.")
    raise frame.StopPage

top = st.container(horizontal=True, vertical_alignment="center")
with top:
    name = controls.select(
        view,
        "model",
        "Model",
        named,
        clears=["task", "set"],
        label_visibility="collapsed",
        width=360,
    )
entry = boards.model(named, name)
with top:
    if not entry.published:
        signing_in.download_button(
            "Report",
            lambda: report_html(entry, runs, list(benchmark.tasks.values())),
            f"{file_stem(entry.name)}-report.html",
            "text/html",
            icon=":material/download:",
            help="All findings and charts, as one file that opens offline. It takes a few seconds.",
        )
    row = next(one for one in entries if one is entry or one.overlaps(entry))
    show.links(
        {
            "See it on the board": averages.board_with(row, view.board).link(),
            "Compare it": boards.to_compare(entry, view.board),
        },
        width="content",
    )

if entry.published:
    view.view = ""
    published_model.draw(view, entry, entries)
    raise frame.StopPage

with st.container(gap="xxsmall"):
    st.markdown(score_in_words(overall(entry), show.MARKDOWN))
    model_views.other_average(entry)
    kind = {} if entry.label == "Run" else {"Kind": entry.label}
    show.facts(kind | {key: metadata.shown(value) for key, value in entry.columns.items()})
    show.notes([*model_views.choices(entry), *entry.notes])

tasks = {task.name: task for key, task in benchmark.tasks.items() if entry.answered(key)}
tabs: dict[str, Callable[[], object]] = {
    "Findings": lambda: model_views.overview(view, entry, tasks)
}
if tasks:
    tabs["By task"] = lambda: model_views.by_task(view, entry, tasks)
    tabs["By category"] = lambda: by_category.draw(view, entry)
    tabs["Slices"] = lambda: model_views.slices(view, entry, tasks)
if entry.settings_tried:
    tabs["Settings"] = lambda: settings.draw(view, entry)
if training.tasks_of(entry):
    tabs["Training"] = lambda: training.draw(view, entry)
tabs["About"] = lambda: model_views.about(entry)
controls.tabs(view, tabs, {"Findings": "Overview", "Slices": "By kind of example"})
