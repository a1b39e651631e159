"""Which kinds of example does each model get wrong?"""

from collections.abc import Callable
from statistics import fmean

import streamlit as st

from glue_core import datasets
from glue_core.analysis.diagnostics import category_scores
from glue_core.analysis.diagnostics.category_sets import CategorySet, answered_by, category_sets
from glue_core.analysis.leaderboard.trends import human_score
from glue_core.store import with_seeds
from glue_core.text import markdown, rounded, some_names
from pages.diagnostics import diagnostic_views, own_tags, parity
from pages.diagnostics.view import DiagnosticsView
from pages.shared import address, boards, controls, frame, missing_data, show

SHOWN = 30
PAPER = "The paper's table"

benchmark, view, runs = frame.benchmark(), address.current(DiagnosticsView), boards.runs()
sets = {one.name: one for one in category_sets(benchmark)}
sets |= {task.name: CategorySet(task) for task in parity.sets(benchmark)}
summaries = {name: one.summary for name, one in sets.items()}
summaries |= {task.name: parity.SUMMARY for task in parity.sets(benchmark)}
if cited := frame.entries("paper-test"):
    sets[PAPER] = next(iter(sets.values()))
    summaries[PAPER] = "AX, as published for the baselines"
summaries[own_tags.NAME] = own_tags.SUMMARY
asked_for = [
    e for name, e in with_seeds(runs).items() if name in (view.model, *(view.models or ()))
]


def usual_set() -> str | None:
    """One that the chosen run, or else the user's newest, has answered; best, one with examples."""
    wanted = [*sorted(asked_for, key=lambda e: e.name != view.model), *boards.own(runs)[:1]]
    answered = next(filter(None, map(answered_by, wanted)), [])
    readable = (
        one
        for one in answered or sets.values()
        if one.task.has("dev") and datasets.holding(one.task, "dev")
    )
    return next((one.name for one in (*readable, *answered)), None)


def cleared_by(other: str) -> tuple[str, ...]:
    """The fields that choosing another set resets. The model stays if it has answered that set."""
    stays = other != PAPER and any(
        entry.name == view.model and sets.get(other) in answered_by(entry) for entry in asked_for
    )
    fields = ("models", "beside", "show", "gap_to", "view", "outcome", "detail", "open", "task")
    return (*view.FILTERS, *fields, *(() if stays else ("model",)))


options = {name: name for name in summaries}
picked = controls.switch(
    view, "set", "Set", options, usual_set(), notes=summaries, clears=cleared_by
)
if picked == own_tags.NAME:
    own_tags.draw(view)
    raise frame.StopPage
chosen = sets[picked]
task = chosen.task
if not chosen.key and not task.challenge:
    parity.draw(view, task)
    raise frame.StopPage
own_tags.say_how_it_was_read(view)

pool = cited if picked == PAPER else runs
able = category_scores.with_categories(pool, task, chosen.key)
untagged = [e for e in boards.own(pool) if chosen in answered_by(e) and not chosen.of(e)]
if untagged and view.view != "Phenomenon":  # that tab has the same offer
    missing_data.has_tags(task, untagged[0].split)  # offers to download the categories
if able and not task.diagnostic:  # dev and test have different examples
    asked = (
        e for name, e in with_seeds(able).items() if name in (view.model, *(view.models or ()))
    )
    split = next(asked, able[0]).split
    able = [entry for entry in able if entry.split == split]
named = with_seeds(able)
if not view.models:
    mine = boards.own(able)[:5]
    best = [entry for entry in able if entry not in mine][: SHOWN - len(mine)]
    view.models = (
        tuple(e.name for e in able if e in best or e in mine or e.name == view.model) or None
    )
if not able and not view.models:
    boards.nothing_yet(f"No run has answered {task.name} yet. {task.description}")
    raise frame.StopPage
top = st.container(horizontal=True, vertical_alignment="center", gap="medium")
answer = top.container(gap=None, key="answer")
with top:
    diagnostic_views.choose_models(view, able, SHOWN)
wanted = dict.fromkeys(filter(None, (*(view.models or ()), view.model)))
open_to_all = boards.without_withheld(list(wanted), task, named)
shown = [name for name in view.models or () if name in open_to_all]
entries = tuple(controls.present(named, shown, f"model with answers to {task.name} named"))
if view.model in open_to_all and view.model not in named:
    show.info(f"There is no model “{view.model}” with answers to {task.name} here.")
if not entries:
    raise frame.StopPage

scores = {entry.name: fmean(entry.scores[task.key].values()) for entry in entries}
highest = rounded(max(scores.values()))
first = [name for name, score in scores.items() if rounded(score) == highest]
human = human_score(benchmark, task.task_metrics)
who, score = some_names(first, show.MARKDOWN), f"{markdown(task.measure)} **{highest}**"
where = markdown(task.name) + ("" if task.diagnostic else f" {entries[0].split}")
with answer:
    st.markdown(
        (
            f"Of these {len(entries)} models, {who} {'do' if first[1:] else 'does'} best on "
            f"{where}, with {score}."
            if entries[1:]
            else f"On {where}, {who} has {score}."
        )
        + (f" Humans score {human:.0f}{'' if task.diagnostic else ' on test'}." if human else "")
    )
    show.notes([chosen.description or task.description, category_scores.explanation(task)])

tabs: dict[str, Callable[[], object]] = {
    "Heatmap": lambda: diagnostic_views.heatmap(view, chosen, entries),
    "Phenomenon": lambda: diagnostic_views.failures(view, chosen, entries, named),
}
if task.paired and not entries[0].published:
    tabs["Pairs"] = lambda: diagnostic_views.pairs(task, entries)
controls.tabs(view, tabs, {"Phenomenon": "One category", "Pairs": "Sentence order"})
