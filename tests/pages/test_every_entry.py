"""Every page and tab opens for every kind of entry, with the corpus and without it."""

import os
import shutil
from dataclasses import fields
from itertools import filterfalse
from unittest.mock import Mock

import pytest

import app
import glue_core
from glue_core import paths
from glue_core.server import teams
from pages.model import settings
from tests import generated
from tests.pages.looking import board, tabs, words

TASKS = ["cola", "mrpc", "stsb", "ax"]
# For each kind of entry: its name, and the task to look at.
KINDS = {
    "run": ("one run", "STS-B"),
    "group": ("two seeds", "CoLA"),
    "method": ("swept", "MRPC"),
    "partial": ("a few", "CoLA"),
    "typed scores": ("lora", "QQP"),  # of the manual's table, which names no metric for QQP
    "published": ("RoBERTa-base", "MRPC"),
    "scores only": ("kept", "CoLA"),
}
NAMING_ONE = {"model", "a", "run", "beside"}  # a view with such a field is about chosen entries
WITH_AND_WITHOUT_CORPUS = pytest.mark.parametrize(
    "with_corpus", [True, False], ids=["corpus", "no corpus"]
)


def add_every_kind(glue, folder):
    generated.add_run(glue, "one run", TASKS, best_epoch=["cola"], train_rows={"cola": 100})
    for seed in (1, 2):
        generated.add_run(glue, f"seed {seed}", TASKS, seed=seed, group="two seeds")
    for seed, rate in enumerate((1, 1, 1, 2, None)):  # one is passed over, and one has no setting
        setting = {"metadata": {"lr": rate}, "settings": ["lr"]} if rate else {}
        history = {"mrpc": [{"epoch": epoch, "accuracy": 70 + epoch} for epoch in (1, 2)]}
        about = {"group": "swept", "history": history, **setting}
        generated.add_run(glue, f"job {seed}", TASKS, seed=seed, **about)
    generated.add_partial(glue, "a few", {"cola": range(200), "stsb": range(60), "ax": range(90)})
    generated.add_run(glue, "kept", TASKS, team="red", private=False, scores_only=True)
    manual = (paths.resources() / "docs" / "score-tables.md").read_text(encoding="utf-8")
    (folder / "results.md").write_text(manual.split("```")[1], encoding="utf-8")
    glue_core.add(folder / "results.md", metrics={"mrpc": "f1/accuracy"})
    named = [name for kind, (name, _) in KINDS.items() if kind != "published"]
    glue_core.edit(named, metadata={"backbone": "roberta-base"})


@pytest.fixture(scope="module")
def homes(glue, imported, tmp_path_factory):
    """Homes with every kind of entry, by whether they have the corpus and are hosted."""
    folder, made = tmp_path_factory.mktemp("entries"), {}
    shutil.copytree(imported, folder / "all" / "corpus", copy_function=os.link)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLUEBOARD_HOME", str(folder / "all"))
        add_every_kind(glue, folder)
        for with_corpus in (True, False):
            for hosted in (True, False):
                home = made[with_corpus, hosted] = folder / f"{with_corpus}-{hosted}"
                left_out = None if with_corpus else shutil.ignore_patterns("corpus")
                shutil.copytree(folder / "all", home, ignore=left_out, copy_function=os.link)
                if hosted:
                    patch.setenv("GLUEBOARD_HOME", str(home))
                    teams.add_team("red")
    return made


def is_about_one_entry(page):
    _, view, _ = app.PAGES[page]
    return bool(NAMING_ONE & {field.name for field in fields(view)})


def open_every_tab(visit, page, **query):
    """Return the first tab, and all that any tab refuses. `visit` fails on an exception.

    A page ignores the keys of the query that it does not have.
    """
    first = visit(page, board="Dev", **query)
    opened = [first, *map(visit, tabs(first)[1:])]
    return first, [box.value for at in opened for box in at.error]


@WITH_AND_WITHOUT_CORPUS
@pytest.mark.parametrize("kind", KINDS)
def test_the_pages_about_one_entry(visit, homes, monkeypatch, kind, with_corpus):
    monkeypatch.setenv("GLUEBOARD_HOME", str(homes[with_corpus, kind == "scores only"]))
    name, task = KINDS[kind]
    naming = {"model": name, "models": name, "run": name, "a": "t5-base", "b": name}
    for page in filter(is_about_one_entry, app.PAGES):
        first, refusals = open_every_tab(visit, page, task=task, set="AX", margin="100", **naming)
        needs_labels = (page, kind, with_corpus) == ("compare", "partial", False)
        assert bool(refusals) == needs_labels, (page, refusals)
        if page in ("model", "compare") and not needs_labels:
            assert name in words(first) and "There is no model" not in words(first)
            assert tabs(first) or (page, kind) == ("model", "published")


@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_can_be_checked_and_set_against_a_paper(homes, monkeypatch, kind):
    monkeypatch.setenv("GLUEBOARD_HOME", str(homes[True, False]))
    name, paper = KINDS[kind][0], "RoBERTa-base + LoRA"
    checked = glue_core.check(name, against=paper)
    assert checked["backbone"] == "RoBERTa-base" and checked.to_frame()["usual_low"].notna().any()
    outcomes = {task["outcome"] for task in checked["tasks"].values()}
    assert (outcomes == {"unknown"}) == (kind == "partial")
    if kind != "partial":
        compared = glue_core.compare(name, paper)
        assert compared["estimated"] and compared["protocol_differences"]


@WITH_AND_WITHOUT_CORPUS
@pytest.mark.parametrize("hosted", [False, True], ids=["own machine", "visitor"])
def test_the_pages_about_all_entries(visit, homes, monkeypatch, hosted, with_corpus):
    monkeypatch.setenv("GLUEBOARD_HOME", str(homes[with_corpus, hosted]))
    ticked = ["kept", "RoBERTa-base"] if hosted else [name for name, _ in KINDS.values()]
    for page in filterfalse(is_about_one_entry, app.PAGES):
        first, refusals = open_every_tab(visit, page, rows=ticked, tasks=["CoLA", "MRPC"])
        assert not refusals, page
        if page == "leaderboard":
            assert set(ticked) <= set(board(first)) and tabs(first)


def test_an_exception_in_any_tab_is_noticed(visit, homes, monkeypatch):
    monkeypatch.setenv("GLUEBOARD_HOME", str(homes[False, False]))
    monkeypatch.setattr(settings, "draw", broken := Mock(side_effect=KeyError))
    with pytest.raises(AssertionError):
        open_every_tab(visit, "model", model="swept")
    assert broken.called
