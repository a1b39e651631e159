"""Which kinds of example does each model get wrong?"""

from collections.abc import Callable

import streamlit as st

from glue_core import datasets
from glue_core.analysis.diagnostics.category_sets import CategorySet, answered_by, category_sets
from glue_core.results.diagnostics import many_models, people
from glue_core.results.diagnostics.many_models import MOST_MODELS
from glue_core.store import with_seeds
from glue_core.text import counted
from pages.diagnostics import heatmap, one_category, own_tags, parity, sentence_order
from pages.diagnostics.view import PAPER, DiagnosticsView
from pages.shared import address, boards, controls, frame, missing_data, show

benchmark, view, runs = frame.benchmark(), address.current(DiagnosticsView), boards.runs()
sets = {each.name: each for each in category_sets(benchmark, frame.marks())}
labels = {name: f"{name} · {each.summary}" for name, each in sets.items()}
for task in parity.sets(benchmark):
    sets[task.name], labels[task.name] = CategorySet(task), f"{task.name} · {parity.SUMMARY}"
official = frame.entries("test")
if baselines := boards.with_baselines("test", official)[len(official) :]:
    sets[PAPER], labels[PAPER] = next(iter(sets.values())), "2018 baselines · AX, as published"
labels[own_tags.NAME] = f"{own_tags.NAME} · {own_tags.SUMMARY}"
asked_names = (view.model, *(view.models or ()))
asked_for = [entry for name, entry in with_seeds(runs).items() if name in asked_names]


def default_set() -> str | None:
    """Name a set that the chosen run, or the user's newest, answers: best, one with examples."""
    wanted = [*sorted(asked_for, key=lambda entry: entry.name != view.model), *boards.own(runs)[:1]]
    answered = next(filter(None, map(answered_by, wanted)), [])
    readable = (
        each
        for each in answered or sets.values()
        if each.task.has("dev") and datasets.holding(each.task, "dev")
    )
    return next((each.name for each in (*readable, *answered)), None)


def cleared_by(other: str) -> tuple[str, ...]:
    """List the fields that choosing another set resets. The model stays if it answers that set."""
    stays = other not in (PAPER, own_tags.NAME) and any(
        entry.name == view.model and sets[other].is_answered_by(entry) for entry in asked_for
    )
    fields = view.fields_of_one_set()
    return (*view.FILTERS, *fields, *(() if stays else ("model",)))


def open_set(name: str) -> None:
    """Open another set, as a step that Back undoes."""
    address.go(address.current(DiagnosticsView).changed(cleared_by(name), set=name))


frame.title("Diagnostics")
view.set = view.set or default_set() or next(iter(labels))
with frame.toolbar():
    controls.select_box(
        "set",
        "Set",
        list(labels),
        view.set,
        open_set,
        labels,
        label_visibility="collapsed",
        width=370,
    )
set_name = view.set
controls.found(labels, set_name, "set")
if set_name == own_tags.NAME:
    own_tags.draw(view)
    raise frame.StopPage
category_set = sets[set_name]
task = category_set.task
if not category_set.key and not task.challenge:
    parity.draw(view, task)
    raise frame.StopPage
own_tags.say_how_it_was_read(view)

pool = baselines if set_name == PAPER else runs
able = many_models.models_with(pool, category_set)
untagged = [
    entry
    for entry in boards.own(pool)
    if category_set.is_answered_by(entry) and not category_set.has_scores_of(entry)
]
if untagged and view.view != "Phenomenon":  # that tab has the same offer
    missing_data.has_tags(task, untagged[0].split)  # offers to download the categories
if able and not task.diagnostic:  # dev and test have different examples
    split = next((e for name, e in with_seeds(able).items() if name in asked_names), able[0]).split
    able = [entry for entry in able if entry.split == split]
named = with_seeds(able)
if not view.models:
    opening = many_models.opening_models(able, boards.own(able), task)
    view.models = tuple(e.name for e in able if e in opening or e.name == view.model) or None
if category_set.is_marks and not able:  # they are scored from the labels
    marked_split = next(iter(category_set.declared.files))
    if not missing_data.has_labels(task, marked_split, "score your tags"):
        raise frame.StopPage
if not view.models:
    boards.nothing_yet(f"No run has answered {category_set.examples} yet. {task.description}")
    raise frame.StopPage

count, others = len(view.models), sum(entry.name not in view.models for entry in able)
label = f"{count} of {count + others:,} models" if others else counted(count, "model")
with frame.toolbar():
    panel = controls.panel(label, "checklist", key="models")
if panel:
    with panel:
        controls.several(view, "models", "Models to show", named, clears=["gap_to"], width=340)
        if others and count < MOST_MODELS:
            words = "Show all" if len(able) <= MOST_MODELS else f"Show the best {MOST_MODELS}"
            best = tuple(entry.name for entry in able[:MOST_MODELS])
            show.links({words: view.link_to(["keep_models"], models=best)})
public = boards.without_withheld(
    list(dict.fromkeys(filter(None, (*view.models, view.model)))), task, named
)
shown = [name for name in view.models if name in public]
entries = tuple(controls.present(named, shown, f"model with answers to all of {task.name} named"))
if view.model in public and view.model not in named:
    show.info(f"There is no model “{view.model}” with answers to all of {task.name} here.")
if not entries:
    raise frame.StopPage
with st.container(gap=None):
    about = many_models.set_notes(category_set)
    show.answer(many_models.sentence(entries, task, show.MARKDOWN), about)
    show.notes([task.disclosure])
    chosen = named.get(view.model, entries[0])
    if category_set.declared.votes and (siding := people.sentence(chosen, task, show.MARKDOWN)):
        st.markdown(siding)

tabs: dict[str, Callable[[], object]] = {
    "Heatmap": lambda: heatmap.draw(view, category_set, entries),
    "Phenomenon": lambda: one_category.draw(view, category_set, entries, named),
}
if task.paired and not entries[0].published:
    tabs["Pairs"] = lambda: sentence_order.draw(task, entries)
controls.tabs(view, tabs, {"Phenomenon": "One category", "Pairs": "Sentence order"})
