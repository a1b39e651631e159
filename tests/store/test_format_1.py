"""format-1/ was written by release 1.0. Every later release must open it: never rewrite it."""

import shutil
from pathlib import Path

import pytest

import glue_core
from glue_core import store
from glue_core.benchmark import load_benchmark
from glue_core.hosting import teams


@pytest.fixture(autouse=True, params=["as stored", "without derived files"])
def stored(request, home):
    derived = ("scorecard.json", "draws.npz") if request.param != "as stored" else ()
    source = Path(__file__).with_name("format-1")
    shutil.copytree(source, home, ignore=shutil.ignore_patterns(*derived))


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
    assert run.card.tasks["probe"].interval == pytest.approx(
        (48.133684550467514, 57.89277280128714)
    )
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
