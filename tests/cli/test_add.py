"""`glueboard add`: one run, more tasks of one, and a tree of runs."""

import json

import pytest

from glue_core import store
from tests.ingest import made_up as up

PATTERN = ("--pattern", "{group}/{task}/seed{seed}")


def own_runs():
    return {name: run for name, run in store.catalogue(up.GLUE).runs.items() if not run.built_in}


@pytest.fixture
def out(tmp_path):
    up.install("rte", "mrpc")
    return up.write(tmp_path / "out", {f"{k}.tsv": up.tsv(up.spelled(k)) for k in ("rte", "mrpc")})


@pytest.fixture
def tree(tmp_path):
    up.install("rte", "mrpc")
    files = {"notes/plan.txt": "More seeds.", "lora/rte/seed3/config.json": "{}"}
    for n, (method, seed) in enumerate([("lora", 1), ("lora", 2), ("full_ft", 1)]):
        rte, mrpc = (f"{method}/{task}/seed{seed}" for task in ("rte", "MRPC"))
        files[f"{rte}/preds.txt"] = "\n".join(up.spelled("rte", seed=n))
        files[f"{rte}/eval_results.json"] = '{"eval_accuracy": 0.1, "eval_samples": 277}'
        files[f"{rte}/checkpoint-9/preds.txt"] = "\n".join(up.spelled("rte", seed=9))
        files[f"{mrpc}/eval_results.json"] = '{"eval_accuracy": 0.8, "eval_f1": 0.9}'
    files["lora/rte/seed1/predict_results_rte.txt"] = up.tsv(up.spelled("rte", "test"))
    return up.write(tmp_path / "tree", files)


def test_a_run_is_kept_with_its_details(cli, out):
    details = ("--link", "https://example.org", "--parameters", "1.5B", "--description", "Ours")
    done = cli("add", out, "--name", "mine", "--group", "g", *details, "--json")
    info = own_runs()["mine"].info
    assert (done.code, json.loads(done.out)["name"]) == (0, "mine")
    assert (info.group, info.parameters, info.description) == ("g", 1_500_000_000, "Ours")


def test_nothing_is_overwritten_unasked_and_twins_are_noticed(cli, out):
    cli("add", out, "--name", "mine")
    assert "--replace" in cli("add", out / "rte.tsv", "--name", "mine").err
    assert "identical to those of 'mine'" in cli("add", out, "--name", "again").err
    assert cli("add", out / "rte.tsv", "--name", "mine", "--replace").code == 0
    assert [list(own_runs()[name].predictions) for name in ("mine", "again")] == [
        ["rte"],
        ["mrpc", "rte"],
    ]


def test_into_adds_tasks(cli, out):
    cli("add", out / "rte.tsv", "--name", "mine")
    assert cli("add", out / "mrpc.tsv", "--into", "mine").code == 0
    assert list(own_runs()["mine"].card.tasks) == ["mrpc", "rte"]
    assert "already has MRPC" in cli("add", out / "mrpc.tsv", "--into", "mine").err


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ((), "--name"),
        (("--name", " "), "1 to 120 characters"),
        (("--into", "nobody"), "no run 'nobody'"),
        (("--name", "a", "--parameters", "many"), "110M"),
        (("--name", "a", "--split", "test"), "size of RTE dev"),
        (("--pattern", "{seeds}"), "{seed}"),
        (PATTERN, "No results under"),
    ],
)
def test_bad_input_stores_nothing(cli, out, flags, words):
    done = cli("add", out, *flags)
    assert (done.code, own_runs()) == (2, {})
    assert words in done.err


def test_a_tree_becomes_groups_of_seeds(cli, tree):
    done = cli("add", tree, *PATTERN)
    runs = own_runs()
    assert {name: (run.info.group, run.info.split) for name, run in runs.items()} == {
        "lora-seed1": ("lora", "dev"),
        "lora-seed2": ("lora", "dev"),
        "lora-seed1-test": ("lora", "test"),
        "full_ft-seed1": ("full_ft", "dev"),
    }
    assert (runs["lora-seed2"].predictions["rte"].values == up.model("rte", seed=1)).all()
    assert runs["lora-seed2"].info.reported == {"mrpc": {"accuracy": 80, "f1": 90}}
    assert "lora/rte/seed2" in done.out
    assert "notes, lora/rte/seed3" in done.err


def test_a_tree_is_kept_whole_or_not_at_all(cli, tree, out):
    cli("add", out, "--name", "lora-seed2")
    assert cli("add", tree, *PATTERN).code == 2
    up.write(tree, {"full_ft/rte/seed1/preds.txt": "entailment\n"})
    assert "full_ft/rte/seed1/preds.txt has 1 row" in cli("add", tree, *PATTERN, "--replace").err
    assert list(own_runs()) == ["lora-seed2"]


def test_a_pattern_may_end_in_the_files_name(cli, tmp_path):
    up.install("rte")
    files = {f"my_bert_RTE_{n}.txt": "\n".join(up.spelled("rte", seed=n)) for n in (1, 22)}
    done = cli(
        "add", up.write(tmp_path / "o", files), "--pattern", "{group}_{task}_{seed}", "--json"
    )
    assert [run["name"] for run in json.loads(done.out)["runs"]] == [
        "my_bert-seed1",
        "my_bert-seed22",
    ]


def test_the_advice_for_a_built_in_runs_name_works(cli, tmp_path):
    (one := tmp_path / "rte.json").write_text('{"eval_accuracy": 0.66}')
    (table := tmp_path / "table.csv").write_text("Model,CoLA\nt5-base,50\nt5-small,40")
    assert cli("add", one, "--name", "mine").code == 0
    for command in (("add", one), ("edit", "mine")):
        refusal = cli(*command, "--name", "t5-base").err
        assert "built-in" in refusal and "--" not in refusal
        assert cli(*command, "--name", refusal.split("'")[-2]).code == 0
    refusal = cli("add", table).err
    assert "--name" in refusal and "--replace" not in refusal
    assert cli("add", table, "--name", "paper").code == 0
