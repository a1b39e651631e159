"""What a run keeps when it gets new results, and what may never take their place."""

import json
import shutil
from pathlib import Path

import pytest

import glue_core
from glue_core import store
from glue_core.analysis.diagnostics import category_scores
from glue_core.errors import InputError
from glue_core.store import trash
from tests import generated
from tests.ingest import made_up as up
from tests.ingest.harness_files import choices, results, samples

PATTERN = "{group}/{task}/lr{lr}/seed{seed}"


@pytest.fixture
def mine(glue, tmp_path, monkeypatch):
    """A run with predictions for RTE and MRPC. The test's folder has new ones, as rte.tsv."""
    monkeypatch.chdir(tmp_path)
    generated.install(glue, ["rte", "mrpc"])
    values = generated.predictions(glue, ["rte"], seed=1)["rte"].values
    (tmp_path / "rte.tsv").write_text(generated.tsv(glue.tasks["rte"], values))
    return generated.add_run(glue, "mine", ["rte", "mrpc"], description="Kept.")


def row(name, tasks):
    (only,) = glue_core.board(only=name, tasks=tasks, preset="paper")
    return only


def test_a_replacement_names_the_tasks_that_it_drops(glue, cli, mine):
    done = cli("add", "rte.tsv", "--name", "mine", "--replace", "--json")
    assert "overwrote RTE; dropped MRPC" in json.loads(done.out)["changes"][0]["message"]
    run = store.find_run(glue, "mine")
    assert (list(run.predictions), run.info.description) == (["rte"], "Kept.")
    cli("restore", "mine")
    assert store.find_run(glue, "mine").card == mine.card


@pytest.mark.parametrize("destination", ["--name", "--into"])
@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("table.csv", "model,MRPC acc,MRPC F1\nmine,88,91\n"),
        ("unnamed.csv", "model,MRPC\nmine,88\n"),
        ("mrpc_eval_results.json", '{"eval_accuracy": 0.88, "eval_f1": 0.91}'),
    ],
)
def test_typed_scores_never_displace_predictions(glue, cli, mine, name, content, destination):
    up.write(Path(), {name: content})
    done = cli("add", name, destination, "mine", "--replace")
    assert (done.code, "has predictions for" in done.err) == (2, True)
    run = store.find_run(glue, "mine")
    assert (run.info, run.card, trash.deleted(glue)) == (mine.info, mine.card, [])


def test_a_table_with_one_such_row_saves_none_of_its_rows(glue, cli, mine):
    up.write(Path(), {"table.csv": "model,RTE\nfirst,60\nmine,70\nlast,80\n"})
    assert cli("add", "table.csv", "--replace").code == 2
    assert not {"first", "last"} & store.catalogue(glue).runs.keys()


@pytest.mark.parametrize("flags", [(), ("--replace",)])
def test_a_table_joins_a_group_only_on_tasks_without_predictions(glue, cli, mine, flags):
    glue_core.edit("mine", group="lora", seed=9)
    before = row("lora", "rte")
    up.write(
        Path(), {f"{t}.csv": f"model,seed,{t}\nlora,1,98\nlora,2,99\n" for t in ("RTE", "QNLI")}
    )
    assert cli("add", "RTE.csv", *flags).code == 2
    assert row("lora", "rte") == before
    assert "a self-reported score for QNLI" in cli("add", "QNLI.csv", *flags).out
    assert "mix them" in cli("add", "RTE.csv", "--name=typed", "--group=lora", *flags).out
    assert store.find_run(glue, "mine").card == mine.card


def test_a_replacement_says_that_it_changes_the_split(cli, mine):
    up.write(Path(), {"test.tsv": up.tsv(up.named("rte", "test"))})
    done = cli("add", "test.tsv", "--task", "rte", "--name", "mine", "--replace")
    assert "changed the split from dev to test" in done.out


def test_hiding_a_built_in_run_is_said(cli, mine):
    assert "built-in 'tfidf' is hidden" in cli("add", "rte.tsv", "--name=tfidf", "--replace").out


@pytest.mark.parametrize("way", ["--name", "--into"])
def test_the_host_cannot_overwrite_a_teams_results(glue, cli, mine, way):
    theirs = generated.add_run(glue, "theirs", ["rte"], team="red")
    assert cli("add", "rte.tsv", way, "theirs", "--replace").code == 2
    assert store.find_run(glue, "theirs").card == theirs.card


def test_a_replaced_table_loses_the_seeds_that_were_taken_out(shared, cli):
    folder = shared / "open-faults" / "old-seeds"
    cli("add", folder / "v1.csv")
    done = cli("add", folder / "v2.csv", "--replace")
    assert "lora-seed3" in done.out
    assert (row("lora", "rte")["seeds"], row("lora", "rte")["score"]) == (2, 71.0)
    cli("restore", "lora-seed3")
    assert row("lora", "rte")["score"] == pytest.approx(54.0)


def test_a_tree_that_is_added_again_names_the_run_that_changed(glue, real, shared, cli, tmp_path):
    def score():
        return round(store.find_run(glue, "lora-lr1e-5-seed1").card.tasks["rte"].score, 1)

    source = shared / "open-faults" / "rerun-overwrites"
    tree = shutil.copytree(source / "outputs", tmp_path / "outputs", copy_function=shutil.copyfile)
    cli("add", tree, "--pattern", PATTERN)
    shutil.copyfile(source / "restarted.txt", tree / "lora/rte/lr1e-5/seed1/predictions.txt")
    done = cli("add", tree, "--pattern", PATTERN, "--json")
    assert "'lora-lr1e-5-seed1': overwrote RTE" in json.loads(done.out)["changes"][0]["message"]
    assert score() == 51.6
    cli("restore", "lora-lr1e-5-seed1")
    assert score() == 72.9


def test_a_seed_that_is_replaced_stays_in_its_setting(glue, real, shared, cli):
    tree, name = shared / "samples" / "trainer-sweep", "full-lr5e-3-seed1"
    cli("add", tree, "--pattern", PATTERN)
    before, old = row("full", "rte,sst2,mrpc"), store.find_run(glue, name).info
    done = cli("add", *sorted(tree.glob("full/*/lr5e-3/seed1")), "--name", name, "--replace")
    assert done.code == 0, done.err
    new = store.find_run(glue, name).info
    assert (new.group, new.seed, new.setting) == (old.group, old.seed, {"lr": 5e-3})
    assert round(before["score"], 1) == 59.9
    assert row("full", "rte,sst2,mrpc")["score"] == before["score"]


@pytest.mark.parametrize("way", ["--name", "--into"])
def test_the_old_files_prompt_and_shots_go_with_them(glue, cli, tmp_path, way):
    up.install("rte")
    harness = samples(rte_p1=choices("rte", ["yes", "no"], rows=277)) | results(
        rte_p1={"acc,none": 0.8}
    )
    up.write(tmp_path / "old", harness)
    up.write(tmp_path, {"rte.tsv": up.tsv(up.named("rte", seed=1))})
    cli("add", tmp_path / "old", "--name", "mine", "--set", "gpu=none")
    assert {"prompt", "shots"} <= store.find_run(glue, "mine").info.metadata.keys()
    cli("add", tmp_path / "rte.tsv", way, "mine", "--replace")
    info = store.find_run(glue, "mine").info
    assert (info.metadata, info.task_metadata) == ({"gpu": "none"}, {})


def test_a_built_in_model_takes_no_runs(glue, mine):
    before = row("cbow", "rte")
    values = mine.predictions["rte"].values
    for attempt in (
        lambda: glue_core.edit("mine", group="cbow"),
        lambda: glue_core.add({"rte": values}, name="new", group="cbow"),
        lambda: glue_core.add({"rte": values}, into="mine", group="cbow", replace=True),
        lambda: glue_core.add({"rte": values}, name="cbow-seed1", replace=True),
    ):
        with pytest.raises(InputError, match="built-in model"):
            attempt()
    assert row("cbow", "rte") == before


def test_joining_runs_with_other_tasks_is_remarked_on(glue, cli, mine):
    def remarks(*arguments):
        return [one["message"] for one in json.loads(cli(*arguments, "--json").out)["changes"]]

    assert not remarks("edit", "mine", "--group", "ours")
    (remark,) = remarks("add", "rte.tsv", "--name", "short", "--group", "ours")
    assert "'short' has RTE, but the other runs of 'ours' have MRPC and RTE" in remark
    generated.add_partial(glue, "few", {"rte": range(40), "mrpc": None})
    (remark,) = remarks("edit", "few", "--group", "ours")
    assert "'few' has MRPC and part of RTE" in remark
    where = category_scores.examples_scored(generated.entry(glue, "ours"), glue.tasks["rte"])
    assert "40 to 277" in where
