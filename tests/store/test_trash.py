"""What is removed or overwritten waits in the trash, and comes back as it was."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.benchmark import load_benchmark
from glue_core.changes import trash
from glue_core.store import folder
from tests import generated
from tests.custom.test_own import DEV
from tests.custom.test_own import add as add_benchmark


def own(benchmark):
    return {name: run for name, run in store.catalogue(benchmark).runs.items() if not run.built_in}


@pytest.fixture
def listed(cli):
    return lambda *flags: json.loads(cli("restore", "--json", *flags).out)


def test_a_removed_group_is_listed_and_comes_back_whole(glue, cli, listed):
    before = {
        name: generated.add_run(glue, name, ["probe"], seed=seed, group="ours", metadata={"a": 1})
        for seed, name in enumerate(["one", "two"])
    }
    assert json.loads(cli("remove", "ours", "--json").out)["runs"] == ["one", "two"]
    assert not own(glue)
    assert [(item["name"], item["tasks"]) for item in listed()] == [
        ("one", ["Probe suite"]),
        ("two", ["Probe suite"]),
    ]
    assert listed()[0]["date"][:10] in cli("restore").out
    assert cli("restore", "ours").code == 0
    after = {name: (run.info, run.card, run.file.created) for name, run in own(glue).items()}
    assert after == {name: (run.info, run.card, run.file.created) for name, run in before.items()}
    assert (listed(), cli("restore", "ours").code) == ([], 2)


def test_restoring_takes_the_last_version_or_the_one_of_an_id(glue, cli, listed):
    cards = []
    for seed in range(3):
        answers = generated.predictions(glue, ["probe"], seed=seed)
        cards.append(generated.save(store.RunInfo(name="mine"), answers, replace=True).card)
    oldest = listed()[-1]["id"]
    for wanted, version in [("mine", 1), ("mine", 2), (oldest, 0)]:
        cli("restore", wanted)
        assert (own(glue)["mine"].card, len(listed())) == (cards[version], 2)


def test_a_change_that_loses_nothing_leaves_the_trash_empty(glue, cli, listed):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["probe"], description="First.")
    glue_core.edit("mine", name="ours", link="https://example.org", publish=True)
    glue_core.add({"rte": generated.predictions(glue, ["rte"])["rte"].values}, into="ours")
    assert not listed()
    done = cli("edit", "ours", "--name", "last", "--description", "Second.")
    assert "`glueboard restore ours`" in done.err
    cli("restore", "ours")
    assert own(glue)["ours"].info.description == "First."


def test_the_trash_keeps_a_run_for_seven_days(glue, cli, listed, monkeypatch):
    generated.add_run(glue, "mine", ["probe"])
    cli("remove", "mine")
    (item,), now, hour = store.trash.deleted(glue), trash.time.time_ns(), 3600 * 10**9
    for hours, is_kept in [(7 * 24 - 1, True), (7 * 24 + 1, False)]:
        monkeypatch.setattr(trash.time, "time_ns", lambda hours=hours: now + hours * hour)
        generated.add_run(glue, f"after {hours} hours", ["probe"])
        assert (bool(listed()), item.folder.exists()) == (is_kept, is_kept)


def test_forever_erases_a_run_with_its_earlier_versions(glue, cli, listed, home):
    for name in ("secret", "secret", "gone", "other"):
        answers = generated.predictions(glue, ["probe"], seed=len(own(glue)))
        generated.save(store.RunInfo(name=name), answers, replace=True)
    cli("remove", "gone", "other")
    assert cli("remove", "secret", "gone", "--forever").code == 0
    assert [item["name"] for item in listed()] == ["other"]
    assert len(list(home.rglob("predictions-*"))) == 1


def test_a_wildcard_takes_no_teams_run(glue, cli, listed):
    generated.add_run(glue, "my-try", ["probe"])
    generated.add_run(glue, "first-try", ["probe"], team="red", private=True, group="red-try")
    assert json.loads(cli("remove", "*try", "--json").out)["runs"] == ["my-try"]
    assert cli("edit", "*try", "--publish").code == 2
    assert list(own(glue)) == ["first-try"]
    assert cli("remove", "first-try").code == 0
    assert cli("remove", "*", "--forever").code == 0
    assert [(item["name"], item["team"]) for item in listed()] == [("first-try", "red")]


def test_forever_asks_which_teams_run_is_meant(glue, cli, listed):
    for team in ("red", "blue"):
        generated.add_run(glue, "gone", ["probe"], team=team)
        cli("remove", "gone")
    assert cli("remove", "gone", "--forever").code == 2
    assert "from the trash" in cli("remove", listed()[0]["id"], "--forever").err
    assert [item["team"] for item in listed()] == ["red"]


def test_a_reader_does_not_bring_back_the_folder_of_a_removed_run(glue, monkeypatch):
    run = generated.add_run(glue, "mine", ["probe"])
    (run.folder / folder.CARD).unlink()
    score = folder._score

    def score_while_it_is_removed(*arguments):
        run.folder.rename(run.folder.with_name(trash.folder_name(trash.time.time_ns(), 1)))
        return score(*arguments)

    monkeypatch.setattr(folder, "_score", score_while_it_is_removed)
    assert folder.read(run.folder, glue).card == run.card
    assert not run.folder.exists()


def test_one_unknown_name_removes_nothing(glue, cli):
    generated.add_run(glue, "mine", ["probe"])
    assert cli("remove", "mine", "mistyped").code == 2
    assert list(own(glue)) == ["mine"]


def test_a_run_does_not_come_back_under_a_name_that_is_now_anothers(glue, cli, listed):
    generated.add_run(glue, "taken", ["probe"])
    cli("remove", "taken")
    theirs = generated.add_run(glue, "taken", ["probe"], seed=1, team="red")
    assert cli("restore", "taken").code == 2
    assert (own(glue)["taken"].card, len(listed())) == (theirs.card, 1)


def test_a_run_that_hid_a_built_in_one_comes_back(glue, cli):
    answers = generated.predictions(glue, ["probe"])
    generated.save(store.RunInfo(name="tfidf"), answers, replace=True)
    cli("remove", "tfidf")
    assert store.find_run(glue, "tfidf").built_in
    cli("restore", "tfidf")
    assert list(own(glue)) == ["tfidf"]


def test_a_run_that_release_1_1_0_deleted_comes_back(home, cli):
    shutil.copytree(Path(__file__).with_name("format-2"), home)
    benchmark = load_benchmark("mini-fr")
    run = store.find_run(benchmark, "made-up-1")
    run.folder.rename(run.folder.with_name(f".deleted-{trash.time.time_ns()}"))
    assert cli("restore", "made-up-1", "--benchmark", "mini-fr").code == 0
    assert store.find_run(benchmark, "made-up-1").card == run.card


def test_categories_come_back_after_a_replacement_and_after_removal(glue, cli, tmp_path):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["rte"])
    figures = []
    for step in (2, 3):
        rows = "".join(f"{row},{int(row % step == 0)}\n" for row in range(277))
        (tmp_path / "own.csv").write_text(f"index,marked\n{rows}")
        cli("tags", "add", tmp_path / "own.csv", "--task", "rte", "--replace")
        figures.append(glue_core.diagnose("mine", tags="own")["categories"])
    assert [categories["marked"]["n"] for categories in figures] == [139, 93]
    cli("restore", "own")
    assert glue_core.diagnose("mine", tags="own")["categories"] == figures[0]
    cli("tags", "remove", "own", "--task", "rte")
    assert json.loads(cli("tags", "list", "--json").out) == []
    cli("restore", "own")
    assert glue_core.diagnose("mine", tags="own")["categories"] == figures[0]


@pytest.mark.parametrize("commands", [["swaps", "mine"], ["mine", "swaps"], ["mine swaps"]])
def test_a_challenge_set_and_its_run_come_back_in_any_order(cli, tmp_path, commands):
    cli("benchmark", "add", generated.challenge_set(tmp_path))
    before = glue_core.add({"swaps": ["entailment", "non-entailment"] * 30}, name="mine")
    cli("remove", "mine")
    assert cli("benchmark", "detach", "swaps").code == 0
    assert "swaps" not in load_benchmark("glue").tasks
    for names in commands:
        assert cli("restore", *names.split()).code == 0
    after = store.find_run(load_benchmark("glue"), "mine").card
    assert after.tasks["swaps"] == before.tasks["swaps"]


def test_a_replaced_benchmark_comes_back_with_its_labels(cli, tmp_path):
    def score():
        return store.find_run(load_benchmark("kurs"), "mine").card.score

    add_benchmark(tmp_path)
    glue_core.add({"ton": ["nett", "böse", "nett", "nett"]}, name="mine", benchmark="kurs")
    add_benchmark(tmp_path, replace=True, dev=DEV.replace("Gern,nett", "Gern,böse"))
    assert score() == 75
    assert cli("restore", "kurs", "--benchmark", "kurs").code == 0
    assert score() == 100


def test_hidden_labels_come_back(glue, cli, listed):
    first, second = np.arange(3000) % 2, np.arange(3000) // 2 % 2
    for labels in (first, second):
        generated.hide_labels(glue, labels)
    (item,) = listed()
    cli("restore", item["name"])
    assert (datasets.scoring_gold(glue.tasks["rte"], "test").labels == first).all()
