"""A method is one row: its best setting for each task, and the held-out score."""

import shutil
from itertools import product
from statistics import fmean, variance

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.analysis.sweeps.tuning import cross_fitted
from glue_core.predictions import Predictions
from glue_core.scoring import halves
from glue_core.scoring.resample import measure
from tests import generated


@pytest.fixture
def report(glue):
    """Save a self-reported run of a sweep."""

    def save(lr, seed, split="dev", group="lora", **scores):
        reported = {k: v if isinstance(v, dict) else {"accuracy": v} for k, v in scores.items()}
        about = {"group": group, "seed": seed, "metadata": {"lr": lr}, "settings": ["lr"]}
        name = f"{group}-{lr}-{seed}-{split}"
        return generated.save(
            store.describe(name=name, split=split, reported=reported, **about), {}
        )

    return save


def row(name="lora", **options):
    (found,) = glue_core.board(only=name, **options)
    return found


def test_a_setting_is_chosen_by_its_mean_or_median_and_never_by_one_seed(report):
    for lr, scores in {"1e-4": (70, 71, 72), "3e-4": (50, 74, 75), "1e-3": (60, 60, 90)}.items():
        for seed, score in enumerate(scores):
            report(lr, seed, rte=score)
    mean, median = (row(tasks="rte", groups=groups) for groups in ("mean", "median"))
    assert (mean["score"], mean["selected"], mean["spread"]) == (71, {"rte": {"lr": "1e-4"}}, 1)
    assert (median["score"], median["selected"]) == (74, {"rte": {"lr": "3e-4"}})
    assert (mean["seeds"], mean["settings_tried"], mean["held_out"]) == (3, 3, None)
    assert "lr" not in mean["metadata"]


@pytest.mark.parametrize(("seeds", "chosen"), [(1, "1"), (2, "2")])
def test_a_setting_needs_half_the_seeds_of_the_fullest_on_each_task(report, seeds, chosen):
    for split in ("dev", "test"):
        for seed in range(4):
            report("1", seed, split, rte=70, sst2=80)
            report("2", seed, split, sst2=90, **({"rte": 77} if seed < seeds else {}))
    for split in ("dev", "test"):
        found = row(split=split, tasks="rte,sst2")
        assert found["selected"] == {"sst2": {"lr": "2"}, "rte": {"lr": chosen}}
        assert found["passed_over"] == ({"rte": [{"lr": "2"}]} if chosen == "1" else {})


def test_a_lone_seed_has_no_part_in_the_held_out_score_and_that_is_said(glue, cli):
    generated.install(glue, ["rte"])

    def add(lr, seed, skill):
        about = {"group": "lora", "metadata": {"lr": lr}, "settings": ["lr"]}
        generated.add_run(glue, f"{lr}-{seed}", ["rte"], skill, 3 * lr + seed, **about)

    for lr, seed in product((1, 2), range(3)):
        add(lr, seed, 0.7)
    before = row(tasks="rte")
    add(3, 0, 0.95)
    after = row(tasks="rte")
    assert (after["score"], after["held_out"]) == (before["score"], before["held_out"])
    assert glue_core.compare("tfidf", "lora")["passed_over"]["b"] == {"rte": [{"lr": 3}]}
    board = ("board", "--only=lora", "--tasks=rte")
    for command in (board, (*board, "--format=latex"), ("compare", "1-0", "lora")):
        assert "lr=3 on RTE (1 of 3 seeds) was passed over" in " ".join(cli(*command).out.split())


def test_the_real_setting_whose_other_seeds_crashed_does_not_win(real, shared):
    tree = shared / "open-faults" / "one-seed-wins"
    glue_core.add(tree, pattern="{group}/{task}/lr{lr}/seed{seed}")
    found = row("h", tasks="rte")
    assert (round(found["score"], 1), found["seeds"]) == (71.6, 3)


def test_a_run_without_settings_wins_nothing_but_stays_in_reach(glue, report, cli):
    for lr, split in product("12", ("dev", "test")):
        report(lr, 1, split, rte=60 + int(lr))
    for split in ("dev", "test"):
        glue_core.add({"rte": 90, "wnli": 56}, f"stray-{split}", group="lora", split=split)
    for split in ("dev", "test"):
        found = row(split=split, tasks="rte,wnli")
        assert found["tasks"] == {"rte": 62, "wnli": 56}  # no setting has WNLI
        assert (found["selected"], found["settings_tried"]) == ({"rte": {"lr": "2"}}, 2)
    assert generated.entry(glue, "lora").label == "Self-reported, 2 settings, 1 seed"
    assert generated.entry(glue, "stray-dev").scores["rte"] == {"accuracy": 90}
    assert glue_core.board(only="lora", tasks="rte", select="none")[0]["score"] == 90
    assert "stray-dev has no settings" in cli("board", "--only=lora", "--tasks=rte").out


def test_a_tie_goes_to_the_smallest_number_however_it_is_written(report):
    for lr, seed in (("1e-3", 1), ("5e-4", 1), ("0.0005", 2)):
        report(lr, seed, rte=70)
    found = row(tasks="rte")
    assert (found["settings_tried"], found["seeds"]) == (2, 2)
    assert float(found["selected"]["rte"]["lr"]) == 5e-4


def test_the_metric_on_show_chooses_and_mnli_has_one_setting(report):
    report("1", 1, mrpc={"accuracy": 85, "f1": 80}, mnli_matched=80, mnli_mismatched=70)
    report("2", 1, mrpc={"accuracy": 84, "f1": 90}, mnli_matched=79, mnli_mismatched=79)
    first, second = ({"mrpc": {"lr": lr}, "mnli": {"lr": lr}} for lr in "12")
    assert row(tasks="mrpc,mnli", preset="paper")["selected"] == first
    assert row(tasks="mrpc,mnli")["selected"] == second


def test_a_test_score_never_chooses(report):
    for lr, dev, test in (("1", 70, 60), ("2", 65, 90)):
        report(lr, 1, "test", rte=test)
        report(lr, 1, "test", "untuned", rte=test)
        report(lr, 1, rte=dev)
    assert (row(split="test", tasks="rte")["score"]) == 60
    names = [one["name"] for one in glue_core.board("test", tasks="rte", only="untuned*")]
    assert names == ["untuned (lr=2)", "untuned (lr=1)"]


def test_tasks_may_have_different_seeds_and_settings(report):
    rte, sst2 = (70, 74, 75), (90, 93)
    for seed, score in enumerate(rte):
        report("1", seed, rte=score)
    for seed, score in enumerate(sst2):
        report("2", seed, sst2=score)
    found = row(tasks="rte,sst2")
    assert found["score"] == pytest.approx((fmean(rte) + fmean(sst2)) / 2)
    assert found["spread"] == pytest.approx((variance(rte) + variance(sst2)) ** 0.5 / 2)
    assert found["selected"] == {"sst2": {"lr": "2"}, "rte": {"lr": "1"}}
    assert row(tasks="rte,sst2", groups="median")["score"] == (74 + 91.5) / 2


def test_other_metadata_never_splits_a_group_and_select_none_shows_each_setting(glue):
    generated.install(glue, ["rte"])
    for n, (lr, seed) in enumerate([(1e-4, 1), (1e-4, 2), (3e-4, 1)]):
        answers = {"rte": generated.predictions(glue, ["rte"], seed=n)["rte"].values}
        about = {"settings": {"lr": lr}, "metadata": {"latency": n}, "seed": seed}
        glue_core.add(answers, f"run {n}", group="lora", **about)
    rows = glue_core.board(tasks="rte", only="lora", select="none")
    assert {one["name"]: (one["seeds"], one["metadata"]) for one in rows} == {
        "lora (lr=0.0001)": (2, {"latency": 0.5, "lr": 1e-4}),
        "lora (lr=0.0003)": (1, {"latency": 2, "lr": 3e-4}),
    }


@pytest.fixture
def tuned(glue):
    """`many` tried three settings with two seeds, and `one` a single setting."""
    generated.install(glue, ["mrpc", "stsb", "rte"])
    for n, (group, lr) in enumerate([("many", 1), ("many", 2), ("many", 3), ("one", 1)]):
        for seed in (1, 2):
            about = {"group": group, "metadata": {"lr": lr}, "settings": ["lr"]}
            keys = ["mrpc", "stsb", "rte", "probe"]
            run = generated.add_run(glue, f"{group}{lr}-{seed}", keys, 0.8, 2 * n + seed, **about)
            generated.update(glue, run.name, seed=seed)


@pytest.mark.parametrize("key", ["mrpc", "stsb"])
def test_the_held_out_score_equals_a_plain_loop_over_the_halves(glue, tuned, key):
    task, stored = glue.tasks[key], store.catalogue(glue).runs
    gold = datasets.gold(task, "dev")
    answers = [
        [stored[f"many{lr}-{seed}"].predictions[key].values for seed in (1, 2)] for lr in (1, 2, 3)
    ]

    def score(seeds, rows):
        return fmean(fmean(measure(task, gold.take(rows), s[rows]).values()) for s in seeds)

    scores = []
    for half in halves._first_halves(task, len(gold.labels)).T.astype(bool):
        first, second = ([score(own, np.flatnonzero(h)) for own in answers] for h in (half, ~half))
        scores += [second[np.argmax(first)], first[np.argmax(second)]]
    assert row("many", tasks=key)["held_out"] == pytest.approx(fmean(scores))


def test_a_method_is_compared_and_inspected_like_a_group(glue, tuned, home):
    many, one = (row(name, tasks="mrpc,stsb,rte") for name in ("many", "one"))
    found = glue_core.compare("many", "one")
    assert (many["held_out"] < many["score"], one["held_out"]) == (True, one["score"])
    assert found["overall"]["a"] == pytest.approx(many["score"])
    assert found["held_out"] == pytest.approx(one["score"] - many["held_out"])
    assert found["settings_tried"] == {"a": 3, "b": 1}
    assert "many tried 3 settings and one tried 1 setting" in " ".join(found["verdict"])
    chosen = store.find_run(glue, f"many{many['selected']['rte']['lr']}-2")
    said = glue_core.examples("many", task="rte")["many (seed 2)"]
    assert said.tolist() == [glue.tasks["rte"].labels[v] for v in chosen.predictions["rte"].values]
    assert glue_core.diagnose("one", task="probe")["overall"]["score"] > 0
    assert glue_core.compare("many (lr=1)", "many2-1")["tasks"]["rte"]["p"] is not None


def test_the_held_out_score_needs_no_corpus_once_the_runs_are_saved(tuned, home, monkeypatch):
    expected = row("many", tasks="rte")["held_out"]
    shutil.copytree(home / "runs", home.with_name("other") / "runs")
    monkeypatch.setenv("GLUEBOARD_HOME", str(home.with_name("other")))
    assert row("many", tasks="rte")["held_out"] == expected is not None


def test_a_diagnostic_set_follows_the_setting_of_the_task_that_answers_it(glue, report):
    labels = datasets.gold(glue.tasks["probe"], "dev").labels
    for lr, mnli, probe in (("1", 80, np.roll(labels, 1)), ("2", 70, labels)):
        run = report(lr, 1, mnli_matched=mnli)
        generated.extend(store.describe(name=run.name), {"probe": Predictions(probe)})
    assert row(tasks="probe")["selected"] == {"probe": {"lr": "1"}}


def test_among_equal_settings_the_held_out_score_is_unbiased_and_the_best_on_dev_is_not(glue):
    task, random, best, held_out = glue.tasks["rte"], np.random.default_rng(0), [], []
    for _ in range(200):
        gold = generated.gold_of(generated.labels_for(task, 277, random))
        runs = [generated.answers(task, gold.labels, 0.75, random) for _ in range(6 * 2)]
        scores = np.array([halves.on_halves(task, gold, run)["accuracy"] for run in runs])
        held_out.append(cross_fitted(scores.reshape(6, 2, 2, -1).mean(axis=1)))
        best.append(100 * (np.array(runs) == gold.labels).reshape(6, -1).mean(axis=1).max())
    error = np.std(held_out) / 200**0.5
    assert abs(fmean(held_out) - 75) < 2 * error < 0.3
    assert fmean(best) - 75 > 2
