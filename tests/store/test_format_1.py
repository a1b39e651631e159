"""format-1/ was written by release 1.0. Every later release must open it: never rewrite it."""

import errno
import json
import os
import shutil
from itertools import chain

import pytest

import glue_core
from glue_core import store
from glue_core.benchmark import load_benchmark
from glue_core.server import teams
from tests.released.offers import FORMAT_1


@pytest.fixture(autouse=True, params=["as stored", "without derived files"])
def stored(request, home):
    derived = ("scorecard.json", "draws.npz") if request.param != "as stored" else ()
    shutil.copytree(FORMAT_1, home, ignore=shutil.ignore_patterns(*derived))


def test_runs_open_whole(glue):
    assert not store.catalogue(glue).unreadable
    run = store.find_run(glue, "made-up/0 🦜")
    assert (run.info.group, run.info.parameters) == ("made-up", 1000)
    assert (run.info.description, run.info.link) == (
        "Generated answers.",
        "https://example.org/model",
    )
    assert run.predictions["probe"].probabilities.max(axis=1) == pytest.approx(0.8, abs=1e-4)
    assert run.card.tasks["probe"].score == pytest.approx(53.04581062546182)
    # Release 1.0 resampled without the prior, which moves an interval of this size very little.
    assert run.card.tasks["probe"].interval == pytest.approx((48.13, 57.89), abs=0.1)
    assert store.find_run(glue, "reported").card.tasks["rte"].metrics == {"accuracy": 50}
    assert glue_core.compare("majority", "made-up")["tasks"]["probe"]["b"] == pytest.approx(
        53.15909
    )


def test_an_own_benchmark_keeps_its_texts_and_hidden_labels():
    assert not store.catalogue(load_benchmark("mini-fr")).unreadable
    scores = [glue_core.board(split, benchmark="mini-fr")[0]["score"] for split in ("dev", "test")]
    assert scores == pytest.approx([52.0, 58.4], abs=0.05)
    failures = glue_core.diagnose("mots-dev", failures="Négation", benchmark="mini-fr")["failures"]
    assert failures[0]["texte"] == "Ce n'est pas mauvais du tout."


def test_a_token_still_opens_its_team():
    assert teams.team_of("gb_fixture").name == "équipe"


def boards():
    return [
        glue_core.board(tasks=["probe"]),
        glue_core.board(tasks=["rte"]),
        *(glue_core.board(split, benchmark="mini-fr") for split in ("dev", "test")),
    ]


def test_a_read_only_home_gives_the_same_scores_and_intervals(home, monkeypatch, tmp_path):
    """Permissions do not bind root, so the disk refuses every write instead."""

    def refuse(_descriptor):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    before = {path: path.read_bytes() for path in home.rglob("*.*")}
    with monkeypatch.context() as read_only:
        read_only.setattr(os, "fsync", refuse)
        found = boards()
    assert {path: path.read_bytes() for path in home.rglob("*.*")} == before
    monkeypatch.setenv("GLUEBOARD_HOME", str(shutil.copytree(FORMAT_1, tmp_path / "writable")))
    for row, expected in zip(chain(*found), chain(*boards()), strict=True):
        for key in ("name", "score", "interval", "rank_range", "tasks", "notes"):
            assert row[key] == pytest.approx(expected[key], abs=1e-4), row["name"]


def test_a_run_becomes_format_2_when_it_is_changed_and_loses_nothing(glue):
    before, old = boards(), store.find_run(glue, "made-up/0 🦜")
    assert json.loads((old.folder / "run.json").read_bytes())["format_version"] == 1
    assert old.info.task_notes["probe"][0].startswith("Probabilities read in")
    glue_core.edit("made-up/0 🦜", description=old.info.description)
    assert json.loads((old.folder / "run.json").read_bytes())["format_version"] == 2
    assert dict(store.find_run(glue, old.name).info) == dict(old.info)
    assert boards() == before
