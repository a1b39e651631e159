"""A sweep's folders: adding them, adding them again, and naming many runs at once."""

import json
import shutil

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.scoring import score_run
from tests import generated, sweeps


def own(glue):
    return {name: run for name, run in store.catalogue(glue).runs.items() if not run.built_in}


@pytest.fixture
def root(glue, tmp_path):
    """Two methods, two learning rates and two seeds, on two tasks."""
    generated.install(glue, ["rte", "stsb"])
    methods = {"lora": 0.8, "full": 0.9}
    sweeps.write(tmp_path / "out", glue, ("rte", "stsb"), methods, ("1e-4", "3e-4"), (1, 2))
    return tmp_path / "out"


@pytest.fixture
def add(cli, root):
    def run(*flags, folder=root, pattern=sweeps.PATTERN):
        done = cli("add", folder, "--pattern", pattern, "--json", *flags)
        assert done.code == 0, done.err
        found = json.loads(done.out)
        return [one["name"] for one in found["runs"]], len(found["unchanged"])

    return run


def test_the_real_sweep(real, samples, cli):
    assert cli("add", samples / "trainer-sweep", "--pattern", sweeps.PATTERN).code == 0
    rows = glue_core.board(tasks="rte,sst2", only="full,lora", select="none")
    means = {row["name"]: (round(row["tasks"]["rte"], 2), row["tasks"]["sst2"]) for row in rows}
    assert means["full (lr=1e-3)"] == (51.74, pytest.approx(50.92, abs=0.005))
    assert means["full (lr=5e-3)"] == (50.90, pytest.approx(59.63, abs=0.005))
    assert [means[f"lora (lr={lr})"][0] for lr in ("1e-3", "5e-3")] == [52.71, 50.90]
    (full,) = glue_core.board(tasks="rte,sst2", only="full")
    assert full["selected"] == {"sst2": {"lr": "5e-3"}, "rte": {"lr": "1e-3"}}
    assert full["score"] == pytest.approx((51.74 + 59.63) / 2, abs=0.01)


def test_runs_of_a_tree_have_the_draws_that_each_would_have_alone(glue, real, tmp_path):
    keys = ("cola", "stsb", "mrpc")
    sweeps.write(tmp_path / "out", glue, keys, {"a": 0.8}, ["1"], [1, 2])
    glue_core.add(tmp_path / "out", pattern=sweeps.PATTERN)
    run = store.find_run(glue, "a-lr1-seed2")
    card, draws = score_run(glue, "dev", run.predictions, shared=True)
    assert card.tasks["cola"] == run.card.tasks["cola"]
    assert len(run.draws) == 5
    for name, values in run.draws.items():
        assert values == pytest.approx(draws[name], abs=1e-4)


def test_adding_again_takes_only_what_is_new_or_changed(glue, add, root):
    assert len(add()[0]) == 8
    glue_core.edit("lora-lr1e-4-seed1", name="renamed", description="Mine")
    (root / "lora/rte/lr1e-4/seed1/train.log").write_text("still growing")
    assert add() == ([], 8)
    labels = datasets.gold(glue.tasks["rte"], "dev").labels
    np.save(root / "lora/rte/lr1e-4/seed1/dev_predictions.npy", np.eye(2)[labels] * 3 - 1)
    sweeps.write(root, glue, ["rte"], {"full": 0.9}, ["1e-4"], [3])
    assert add() == (["full-lr1e-4-seed3", "renamed"], 7)
    run = own(glue)["renamed"]
    assert (run.card.tasks["rte"].score, run.info.description) == (100, "Mine")
    assert (run.info.group, run.info.settings, run.info.seed) == ("lora", ("lr",), 1)
    assert len(add("--set", "gpu=A100")[0]) == 9


def test_another_tree_overwrites_nothing_unasked(glue, cli, add, root):
    add()
    other = shutil.copytree(root, root.with_name("other"))
    assert add(folder=other) == ([], 8)
    shutil.rmtree(other / "lora" / "stsb")
    done = cli("add", other, "--pattern", sweeps.PATTERN)
    assert (done.code, done.err.count("--replace"), "and 2 others" in done.err) == (2, 1, True)
    shutil.rmtree(root / "lora" / "stsb")
    assert (
        "keeps its earlier results for STS-B" in cli("add", root, "--pattern", sweeps.PATTERN).err
    )
    add("--replace")
    assert list(own(glue)["lora-lr1e-4-seed1"].predictions) == ["rte"]


def test_links_are_followed_but_not_in_circles(add, root, tmp_path):
    (root / "lora").rename(tmp_path / "elsewhere")
    (root / "lora").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere" / "rte" / "lr1e-4" / "seed1" / "up").symlink_to(root)
    assert len(add()[0]) == 8


def test_a_checkpoint_that_the_pattern_names_is_a_setting(glue, add, root):
    for seed in (1, 2):
        for step, rate in ((500, "1e-4"), (1000, "3e-4")):
            target = root / "steps" / f"seed{seed}" / f"checkpoint-{step}"
            shutil.copytree(root / "full" / "rte" / f"lr{rate}" / f"seed{seed}", target)
    names, _ = add(folder=root / "steps", pattern="seed{seed}/checkpoint-{step}")
    assert names[:2] == ["steps-step1000-seed1", "steps-step1000-seed2"]
    assert [one.name for one in generated.entry(glue, "steps").settings_tried] == [
        "steps (step=500)",
        "steps (step=1000)",
    ]


@pytest.mark.parametrize("key", ["seeds", "random_seed", "Task", "parameters", "a b", ""])
def test_a_mistyped_key_is_no_setting(cli, root, key):
    done = cli("add", root, "--pattern", f"{{group}}/{{task}}/lr{{lr}}/seed{{{key}}}")
    assert (done.code, f"'{key}' cannot be" in done.err) == (2, True)


def test_edit_and_remove_take_groups_settings_and_wildcards(glue, cli, add):
    add()
    assert cli("edit", "lora", "full*seed1", "--set", "gpu=A100").code == 0
    assert sum("gpu" in run.info.metadata for run in own(glue).values()) == 6
    assert "Rename one run or one group" in cli("edit", "*", "--name", "x").err
    assert (cli("remove", "lora", "fool").code, len(own(glue))) == (2, 8)
    assert cli("remove", "full (lr=1e-4)", "lora").code == 0
    assert list(own(glue)) == ["full-lr3e-4-seed1", "full-lr3e-4-seed2"]
    assert (cli("remove", "*").code, own(glue)) == (0, {})
    assert "tfidf" in store.catalogue(glue).runs


def test_a_whole_name_wins_over_a_wildcard_or_a_list(glue, cli):
    for name in ("a*", "ab", "a, b", "a"):
        generated.add_run(glue, name, ["probe"])
    assert cli("remove", "a*", "a, b").code == 0
    assert set(own(glue)) == {"ab", "a"}


def test_a_diverged_run_is_named_and_can_count_as_failed(glue, cli, add, root):
    np.save(root / "full/rte/lr3e-4/seed1/dev_predictions.npy", np.full((277, 2), np.nan))
    np.save(root / "full/stsb/lr1e-4/seed2/dev_predictions.npy", np.full((1500, 1), np.nan))
    (root / "lora/stsb/lr1e-4/seed1/dev_predictions.npy").unlink()
    (root / "lora/stsb/lr1e-4/seed1/eval_results.json").write_text(
        '{"eval_pearson": NaN, "eval_spearmanr": NaN}'
    )
    error = cli("add", root, "--pattern", sweeps.PATTERN).err
    assert (error.count("when a training diverges"), error.count("--keep-invalid")) == (1, 2)
    add("--keep-invalid")
    full, lora = (glue_core.board(only=name, tasks="rte,stsb")[0] for name in ("full", "lora"))
    assert full["selected"] == {"rte": {"lr": "1e-4"}, "stsb": {"lr": "3e-4"}}
    assert lora["selected"]["stsb"] == {"lr": "3e-4"}


def test_plain_scores_in_each_folder_are_its_runs(glue, add, tmp_path):
    scores = {"cola": 0.626, "qqp": "0.9±0.01", "mrpc": {"f1": 0.9, "accuracy": 0.86}}
    (folder := tmp_path / "plain" / "ia3" / "seed1").mkdir(parents=True)
    (folder / "results.json").write_text(json.dumps(scores))
    (folder / "config.json").write_text('{"hidden_size": 8}')
    add(folder=tmp_path / "plain", pattern="{group}/seed{seed}")
    info = own(glue)["ia3-seed1"].info
    assert (list(info.reported), info.unnamed, info.spreads) == (
        ["cola", "mrpc"],
        {"qqp": 90},
        {"qqp/unnamed": 1},
    )


def test_naming_mnlis_section_keeps_the_other_tasks(cli, tmp_path):
    for task in ("mnli", "rte"):
        (tmp_path / "out" / task).mkdir(parents=True)
        (tmp_path / "out" / task / "all_results.json").write_text('{"eval_accuracy": 0.84}')
    assert "--section mnli_mismatched" in cli("score", tmp_path / "out").err
    card = glue_core.score(tmp_path / "out", section="mismatched")
    assert list(card.tasks) == ["mnli_mismatched", "rte"]
    assert "no section 'rte'" in cli("score", tmp_path / "out", "--section", "rte").err


def test_timings_show_that_a_score_is_on_half_of_dev(tmp_path):
    results = {"eval_accuracy": 0.5, "eval_runtime": 10.0, "eval_samples_per_second": 13.9}
    (tmp_path / "rte.json").write_text(json.dumps(results))
    own = glue_core.score(tmp_path / "rte.json").tasks["rte"]
    assert (own.n, own.partial) == (139, True)


def test_folders_without_results_are_named_and_so_is_a_choice_on_fewer_seeds(cli, root, tmp_path):
    for rate in ("1e-4", "3e-4"):
        (root / f"lora/rte/lr{rate}/seed2/dev_predictions.npy").unlink()
    (root / "lora/rte/lr3e-4/seed2/train.log").write_text("out of memory")
    (root / "dead").symlink_to(tmp_path / "nowhere")
    found = glue_core.add(root, pattern=sweeps.PATTERN)
    assert sorted(found["unmatched"]) == ["dead", "lora/rte/lr1e-4/seed2", "lora/rte/lr3e-4/seed2"]
    glue_core.add({"rte": 99.0}, "lucky", group="full", settings={"lr": "1e-2"}, seed=1)
    done = cli("board", "--only=full", "--tasks=rte", "--columns=lr", "--format=latex")
    assert "takes lr=1e-2, which has 1 seed. Another setting has 2." in done.out
    assert "1e-2" in done.out.partition("midrule")[2].partition("bottomrule")[0]


def test_a_tree_that_changes_after_its_method_was_renamed(glue, cli, add, root):
    add()
    glue_core.edit("lora", name="LoRA")
    sweeps.write(root, glue, ["rte"], {"lora": 0.8}, ["1e-4", "1e-04"], [3])
    for task in ("rte", "stsb"):
        shutil.rmtree(root / "full" / task / "lr3e-4")
    said = cli("add", root, "--pattern", sweeps.PATTERN).err
    assert {run.info.group for run in own(glue).values()} == {"LoRA", "full"}
    assert "The folders of full-lr3e-4-seed1 and full-lr3e-4-seed2 are gone" in said
    assert "lora-lr1e-04-seed3 and lora-lr1e-4-seed3 have the same setting and seed" in said
