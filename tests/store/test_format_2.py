"""format-2/ is a store of format 2. Every later release must open it: never rewrite it."""

import json
import shutil
from pathlib import Path

import pytest

import glue_core
from glue_core import store
from glue_core.benchmark import load_benchmark
from glue_core.changes import trash

ANSWERS = {"proximite": [1, 2, 3, 4, 5] * 2}


@pytest.fixture(params=["as stored", "without derived files"])
def run(request, home):
    derived = ("scorecard.json", "draws.npz") if request.param != "as stored" else ()
    source = Path(__file__).with_name("format-2")
    shutil.copytree(source, home, ignore=shutil.ignore_patterns(*derived))
    return lambda name="made-up-1": store.find_run(load_benchmark("mini-fr"), name)


def check_whole(run):
    info = run.info
    assert (info.group, info.seed, info.task_metadata) == ("made-up", 1, {"avis": {"lr": 3e-4}})
    assert info.metadata == {"latency_ms": 11, "trainable": 294912, "précision": "int8"}
    assert info.history["avis"][1] == {"epoch": 2, "accuracy": 75}
    assert info.task_notes["avis"] == ("A note.",)
    assert run.predictions["avis"].raw[1] == "Réponse : positif"


def test_it_opens_whole(run):
    check_whole(run())
    (row,) = glue_core.board(benchmark="mini-fr")
    assert row["score"] == pytest.approx((22.5 + 28.42948717948718) / 2)
    assert glue_core.diagnose("made-up", benchmark="mini-fr")["overall"]["score"] == pytest.approx(
        12.5
    )


def test_changes_keep_all_of_a_run_and_keys_that_a_later_release_wrote(run):
    path = run().folder / "run.json"
    document = json.loads(path.read_text("utf-8"))
    document |= {"signature": [1], "run": document["run"] | {"energy": {"kWh": 3}}}
    path.write_text(json.dumps(document))
    card = path.with_name("scorecard.json")
    card.write_text(json.dumps(json.loads(card.read_text("utf-8")) | {"more": 1}))
    glue_core.edit("made-up-1", name="renamed", benchmark="mini-fr")
    glue_core.add(ANSWERS, into="renamed", benchmark="mini-fr")
    check_whole(run("renamed"))
    kept = json.loads(path.read_text("utf-8"))
    assert (kept["signature"], kept["run"]["energy"], kept["run"]["reported"]) == (
        [1],
        {"kWh": 3},
        {},
    )


def test_raw_answers_open_with_their_labels_marked(home, glue):
    shutil.copytree(Path(__file__).with_name("format-2-raw-answers"), home)
    run = store.find_run(glue, "chat")
    answers = run.predictions["probe"]
    assert answers.rows.tolist() == [0, 1, 4, 5]
    assert answers.raw[[1, 3]].tolist() == ["I cannot say.", ""]
    marked = [
        text[start:end] for text, (start, end) in zip(answers.raw, answers.marks, strict=True)
    ]
    assert marked == ["neutral", "", "Entailment", ""]
    assert run.card.tasks["probe"].invalid == 2


def test_a_challenge_set_and_own_categories_open_whole(home):
    shutil.copytree(Path(__file__).with_name("format-2-additions"), home)
    found = glue_core.diagnose("made-up", task="swaps")["categories"]
    assert {name: one["score"] for name, one in found.items()} == {"order": 100, "overlap": 50}
    assert glue_core.diagnose("made-up", tags="early")["categories"]["first"]["n"] == 2
    assert glue_core.score({"swaps": ["contradiction"] * 8}).tasks["swaps"].score == 50


def test_a_trash_opens_and_is_restored(home, cli, monkeypatch):
    shutil.copytree(Path(__file__).with_name("format-2-trash"), home)
    monkeypatch.setattr(trash, "DAYS", 100_000)

    def info():
        return store.find_run(load_benchmark("glue"), "made-up").info

    assert (info().description, info().host_published, info().scores_only) == ("Third.", True, True)
    assert cli("restore", "early", "made-up").code == 0
    assert (info().description, info().host_published) == ("Second.", False)
    assert glue_core.diagnose("made-up", tags="early")["categories"]["first"]["n"] == 2


def test_scores_on_a_part_stay_partial_when_they_are_scored_again(home, glue):
    shutil.copytree(Path(__file__).with_name("format-2-partial-scores"), home)
    own = store.find_run(glue, "half").card.tasks["rte"]
    assert (own.n, own.partial, own.reported, own.score) == (100, True, True, 80)


@pytest.mark.parametrize("source", ["format-2-sweep", "exported-runs-1.zip"])
def test_a_sweep_opens_whole_from_a_store_or_an_exported_zip(home, glue, source):
    path = Path(__file__).with_name(source)
    shutil.copytree(path, home) if path.is_dir() else glue_core.add(path)
    (row,) = glue_core.board(only="lora", preset="paper", tasks="rte,qqp")
    assert (row["selected"]["rte"], row["tasks"]) == ({"lr": "3e-4"}, {"qqp": 88, "rte": 72})
    run = store.find_run(glue, "lora-lr3e-4")
    assert (run.info.best_epoch, run.info.spreads) == (("rte",), {"qqp/unnamed": 0.5})
    assert (run.info.source.runs, run.info.history["rte"][0]["accuracy"]) == (1, 72)
    assert run.predictions["probe"].values.tolist() == [0, 1]
