"""How does one model score, where does it fail, and is that unusual?"""

from collections.abc import Callable
from functools import partial

from glue_core.results.check.check import of_model
from glue_core.results.model import sweeps
from glue_core.results.model.thresholds import tasks_with_thresholds
from glue_core.store import Entry, with_seeds
from pages.model import (
    about,
    by_task,
    errors,
    overview,
    published_model,
    settings,
    summary,
    threshold,
    training,
)
from pages.model.view import ModelView
from pages.shared import address, boards, checks, controls, frame

benchmark, view, runs = frame.benchmark(), address.current(ModelView), boards.runs()


def tabs_of(entry: Entry) -> dict[str, Callable[[], object]]:
    """Give the tabs that a run has."""
    tasks = {task.name: task for key, task in benchmark.tasks.items() if entry.answered(key)}
    tabs: dict[str, Callable[[], object]] = {"Findings": partial(overview.draw, view, entry, tasks)}
    if checked := of_model(entry):
        tabs["Usual"] = partial(checks.draw, checked)
    if tasks:
        tabs["Errors"] = partial(errors.draw, view, entry, tasks)
        tabs["By task"] = partial(by_task.draw, view, entry, tasks)
    if two_class := tasks_with_thresholds(entry):
        tabs["Threshold"] = partial(threshold.draw, view, entry, two_class)
    if entry.settings_tried:
        tabs["Settings"] = partial(settings.draw, view, entry)
    if sweeps.tasks_with_logs(entry):
        tabs["Training"] = partial(training.draw, view, entry)
    return tabs | {"About": partial(about.draw, entry)}


def cleared_by_model(name: str) -> tuple[str, ...]:
    """List the fields that another model resets. The tab stays if that model has it too."""
    has_tab = name in named and view.view in tabs_of(named[name])
    return ("task", *view.OF_ONE_THRESHOLD, *(() if has_tab else ("view",)))


def cleared_by_tab(tab: str) -> tuple[str, ...]:
    """List the fields that a tab resets. The task stays, unless the tab has nothing on it."""
    listing = {"Threshold": tasks_with_thresholds, "Training": sweeps.tasks_with_logs}.get(tab)
    lacks_task = listing and all(task.name != view.task for task in listing(entry))
    return (*view.OF_ONE_THRESHOLD, *(["task"] if lacks_task else []))


if runs and not (view.model or view.board):
    view.model = (boards.own(runs) or runs)[0].name
of_one_model = ("view", "task", "keyword", *view.OF_ONE_THRESHOLD)
key, entries = boards.choose(view, "dev", [view.model], clears=["model", *of_one_model])
cited = (entry for entry in boards.with_baselines(key, entries) if entry.published)
named = with_seeds([*(entry for entry in runs if entry.split == key), *cited])
if not named and not view.model:
    boards.nothing_yet("This page explains one model, and this board has none yet.")
    raise frame.StopPage

with frame.toolbar():
    name = controls.select(
        view,
        "model",
        "Model",
        named,
        clears=cleared_by_model,
        label_visibility="collapsed",
        width=170,
    )
entry = boards.model(named, name)
frame.title(entry.name)
summary.draw(view, entry, entries)
if entry.published:
    view.view = ""
    published_model.draw(view, entry, entries)
else:
    labels = {"Findings": "Overview", "Usual": "Is it usual?", "Settings": "Settings tried"}
    controls.tabs(view, tabs_of(entry), labels, cleared_by_tab)
