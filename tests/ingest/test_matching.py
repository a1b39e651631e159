"""Which task, split and rows a file answers, and which files of a folder count."""

import json

import numpy as np
import pytest

from glue_core.errors import InputError
from glue_core.ingest import ReadOptions, gather
from tests.ingest import made_up as up
from tests.refusals import raises_code

RTE, QNLI, MRPC = (up.tsv(up.spelled(key)) for key in ("rte", "qnli", "mrpc"))
EVAL = json.dumps({"eval_accuracy": 0.85, "eval_f1": 0.9, "eval_samples": 408, "eval_loss": 0.4})


@pytest.mark.parametrize(
    ("name", "key"),
    [
        ("SST-2.tsv", "sst2"),
        ("sst_2 (1).csv", "sst2"),
        ("fit1_mnli-mm.tsv", "mnli_mismatched"),
        ("mnli_dev_mismatched.tsv", "mnli_mismatched"),
        ("samples_mnli_mismatch_2026.txt", "mnli_mismatched"),
        ("predict_results_mnli.txt", "mnli_matched"),
        ("diagnostic.tsv", "ax"),
        ("roberta-mnli/stsb/out.tsv", "stsb"),
        ("qnli/RTE.tsv", "rte"),
    ],
)
def test_a_name_gives_the_task(name, key):
    assert list(up.read({name: up.tsv(up.spelled(key)[:20])}).predictions) == [key]


def test_the_size_gives_the_task_unless_a_name_is_firm():
    assert list(up.read({"roberta-large-mnli/out.tsv": RTE}).predictions) == ["rte"]
    assert "size of RTE dev" in up.problem({"QNLI.tsv": RTE})
    assert list(up.read({"QNLI.tsv": RTE}, task="rte").predictions) == ["rte"]
    assert up.answers({"QNLI.tsv": RTE}, "qnli", task="qnli", split="dev").partial
    assert "CoLA 1,043 on dev and 1,063 on test" in up.problem({"out.txt": "1\n" * 500})
    assert "SST-2 has 872 on dev and 1,821 on test" in up.problem({"sst2.tsv": up.tsv([1] * 1101)})


def test_qnlis_split_comes_from_its_name_or_its_neighbours():
    assert up.read({"qnli_test.tsv": QNLI}).split == "test"
    assert up.read({"bert-test/qnli.tsv": QNLI}).split == "test"
    assert up.read({"QNLI.tsv": QNLI, "RTE.tsv": up.tsv(up.spelled("rte", "test"))}).split == "test"
    assert up.read({"qnli_dev.tsv": QNLI}, split="test").split == "test"
    assert not up.read({"test_results_qnli.txt": QNLI, "test_results_rte.txt": RTE}).problems
    alone = up.read({"test_new_tokenizer/QNLI.tsv": QNLI})
    assert alone.split == "dev"
    assert alone.notices[0].fixes[0].options == {"split": "test"}


def test_a_split_that_the_size_contradicts_is_refused():
    assert "pass --split dev" in up.problem({"MRPC.tsv": MRPC}, split="test")


def test_a_subset_is_scored_on_its_rows():
    up.install("rte")
    rows = [200, 3, 77]
    card = up.card(
        {"rte.tsv": up.tsv([up.GLUE.tasks["rte"].labels[c] for c in up.gold("rte")[rows]], rows)}
    )
    assert (card.tasks["rte"].partial, card.tasks["rte"].n, card.tasks["rte"].score) == (
        True,
        3,
        100,
    )


def test_a_subset_numbered_from_one_is_ambiguous():
    files = {"rte.tsv": up.tsv(up.spelled("rte")[1:], range(1, 277))}
    assert up.problem_code(files) == "ids_from_one"
    assert up.answers(files, "rte", task="rte", split="dev").rows[0] == 1


def test_a_zip_may_hold_folders_and_other_things():
    inner = {
        "out/dev/RTE.tsv": RTE,
        "out\\MRPC.tsv": MRPC,
        "__MACOSX/out/._RTE.tsv": "\0\5",
        "out/.DS_Store": "",
        "out/checkpoint-500/RTE.tsv": RTE,
        "out/README.md": "# RTE",
        "out/notes.txt": "Tried a lower rate.\nIt helped.",
        "out/log.csv": "step,loss\n1,0.5\n2,0.4",
        "out/config.json": '{"id2label": {"0": "a"}}',
        "out/old.zip": up.zipped({"RTE.tsv": RTE}),
    }
    submission = up.read({"sub.zip": up.zipped(inner)})
    assert (list(submission.predictions), submission.problems) == (["mrpc", "rte"], ())
    assert len(submission.skipped) == 5
    assert "zip inside a zip" in submission.skipped["sub.zip/out/old.zip"].message


def test_all_problems_are_reported_at_once():
    files = {
        "a/RTE.tsv": RTE,
        "b/rte_preds.tsv": up.tsv(up.named("rte", seed=1)),
        "CoLA.tsv": up.tsv([1] * 2000),
        "SST-2.tsv": up.tsv(["positive", "meh"]),
        "more.zip": b"PK",
    }
    with pytest.raises(InputError, match="There are 4 problems") as caught:
        up.read(files).check()
    assert "a/RTE.tsv and b/rte_preds.tsv are both for RTE" in str(caught.value)


def test_each_file_can_be_mended_by_itself():
    files = {"a.tsv": RTE, "b.tsv": RTE, "cola.tsv": MRPC}
    mended = {
        "b.tsv": ReadOptions(skip=True),
        "cola.tsv": ReadOptions(task="mrpc", labels=("1", "0")),
    }
    submission = up.read(files, per_file=mended)
    assert (submission.problems, list(submission.skipped)) == ((), ["b.tsv"])
    assert (submission.predictions["mrpc"].values == 1 - up.model("mrpc")).all()


def test_task_picks_one_file_of_several():
    assert list(up.read({"RTE.tsv": RTE, "x.tsv": MRPC}, task="mrpc").predictions) == ["mrpc"]
    assert "Did you mean 'mrpc'" in up.problem({"x.tsv": MRPC}, task="mprc")


def test_a_trainers_folder(tmp_path):
    folder = up.write(
        tmp_path / "mrpc",
        {
            "eval_results.json": EVAL,
            "all_results.json": EVAL,
            "train_results.json": '{"train_loss": 0.3, "train_samples": 3668}',
            "training_args.bin": b"\x80\x02",
            "vocab.txt": "1\n" * 408,
        },
    )
    first = up.read(folder)
    assert (first.reported, first.problems) == ({"mrpc": {"accuracy": 85, "f1": 90}}, ())
    assert ["glue_core.track" in notice.message for notice in first.notices] == [True]
    up.write(folder, {"dev_predictions.npy": up.npy(np.eye(2)[up.model("mrpc")] * 3.5)})
    second = up.read(folder)
    assert (second.reported, list(second.predictions)) == ({}, ["mrpc"])


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("eval_results_rte.txt", "eval_loss = 0.6\neval_acc = 0.7\n", {"rte": {"accuracy": 70}}),
        ("r.txt", "eval_mnli-mm/acc = 0.8\n", {"mnli_mismatched": {"accuracy": 80}}),
        (
            "all_results.json",
            '{"eval_accuracy": 0.8, "eval_samples": 9815, "eval_accuracy_mm": 0.7}',
            {"mnli_matched": {"accuracy": 80}, "mnli_mismatched": {"accuracy": 70}},
        ),
        (
            "results_2026.json",
            '{"results": {"cola": {"mcc,none": -0.1, "mcc_stderr,none": "N/A"},'
            '"hellaswag": {"acc,none": 0.3}, "mnli_mismatch": {"acc,none": 0.5}}}',
            {"cola": {"matthews_correlation": -10}, "mnli_mismatched": {"accuracy": 50}},
        ),
        (
            "val_metrics.json",
            '{"aggregated": 0.7, "rte": {"metrics": {"major": 0.7, "minor": {"acc": 0.7}}}}',
            {"rte": {"accuracy": 70}},
        ),
    ],
)
def test_scores_without_predictions(name, content, expected):
    submission = up.read({name: content})
    assert (submission.reported, submission.problems) == (expected, ())
    assert len(submission.readings) == 1


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ('{"eval_accuracy": 0.9, "eval_samples": 500}', "scores for 500 examples"),
        ('{"results": {"rte": {"acc,none": 0.9}}, "config": {"limit": 10}}', "some examples"),
        ('{"eval_accuracy": 250}', "not a possible accuracy"),
        ('{"eval_accuracy": NaN}', "undefined"),
    ],
)
def test_scores_that_cannot_stand(content, words):
    assert words in up.problem({"rte/eval_results.json": content})


def test_gather_keeps_names_apart_and_refuses_a_wrong_path(tmp_path):
    up.write(tmp_path, {"a/RTE.tsv": RTE, "b/RTE.tsv": RTE})
    paths = [tmp_path / "a/RTE.tsv", tmp_path / "b/RTE.tsv", tmp_path / "a/RTE.tsv"]
    assert len({upload.name for upload in gather(paths)}) == len(gather(paths)) == 2
    with raises_code("no_such_file"):
        gather([tmp_path / "c"])
