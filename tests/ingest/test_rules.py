"""What stops a score from being ranked, what splits a table, and what the manual says of it."""

import ast
import gzip
import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from glue_core.formats import limits
from glue_core.ingest import vetoes
from glue_core.ingest.rules import column, labels, rows, split, task
from tests.ingest import made_up as up

ROOT = Path(__file__).parents[2]
RTE = pd.DataFrame({"idx": range(277), "prediction": up.named("rte")})


@pytest.fixture(autouse=True)
def corpus():
    up.install("rte", "sst2", "qnli", "mnli_matched", "mnli_mismatched")


@pytest.mark.parametrize(
    "count",
    [
        "n",
        "total",
        "num_examples",
        "n_samples",
        "eval_size",
        "support",
        "max_eval_samples",
        "limit",
        "subset_size",
        "samples_evaluated",
        "num_eval_samples",
    ],
)
def test_fewer_examples_under_any_usual_key_make_a_score_partial(count):
    for document in (
        {"eval_accuracy": 0.9, count: 40},
        {"rte": {"accuracy": 0.9, count: 40}},
        {"rte": {"accuracy": 0.9}, count: 40},
        {"results": {"rte": {"accuracy": 0.9}}, count: 40},
    ):
        assert up.read({"rte/r.json": json.dumps(document)}).reported_rows == {"rte": 40}, document


@pytest.mark.parametrize(
    "document",
    [
        {"accuracy": {"accuracy": 0.9, "total": 40}},
        {"metrics": {"accuracy": 0.9}, "config": {"max_eval_samples": 40, "n": 1}},
        {"accuracy": 0.9, "macro avg": {"support": 40}, "entailment": {"support": 25}},
        {"accuracy": 0.9, "by_length": {"short": {"n": 7}}, "n": 40},
    ],
)
def test_only_the_count_of_all_scored_examples_is_taken(document):
    assert up.read({"rte/r.json": json.dumps(document)}).reported_rows == {"rte": 40}


def test_one_count_for_several_tasks_limits_each():
    scores = {"rte": {"accuracy": 0.9}, "sst2": {"accuracy": 0.8}}
    assert up.read({"r.json": json.dumps({**scores, "n": 500})}).reported_rows == {"sst2": 500}
    assert up.read({"r.json": json.dumps({**scores, "n": 277 + 872})}).reported_rows == {}


@pytest.mark.parametrize(
    ("name", "document", "code"),
    [
        ("r.json", {"accuracy": 0.9, "status": "crashed"}, "run_unfinished"),
        ("r.json", {"metrics": {"accuracy": 0.9}, "state": "FAILED"}, "run_unfinished"),
        ("r.json", {"accuracy": 0.9, "completed": False}, "run_unfinished"),
        ("r.json", {"accuracy": 0.9, "split": "train"}, "training_scores"),
        ("train_metrics.json", {"accuracy": 0.9}, "training_scores"),
        ("hans_results.json", {"accuracy": 0.9}, "other_data_set"),
    ],
)
def test_scores_of_a_crashed_run_of_train_or_of_other_data_are_left_out(name, document, code):
    files = {f"rte/{name}": json.dumps(document)}
    assert up.codes(files) == [code]
    beside = {**files, "sst2/r.json": json.dumps({"accuracy": 0.8, "status": "finished"})}
    for options in ({}, {"split": "dev"}):
        assert up.read(beside, **options).reported == {"sst2": {"accuracy": 80}}
        assert code in up.codes(beside, **options)


def test_the_user_can_say_that_scores_are_on_dev_though_they_are_called_train():
    files = {"rte/train.json": json.dumps({"accuracy": 0.9, "split": "train"})}
    run = up.read(files, split="dev")
    assert (run.split, run.reported) == ("dev", {"rte": {"accuracy": 90}})
    assert up.read({"rte/train.json": json.dumps({"val_accuracy": 0.9})}).reported


@pytest.mark.parametrize(
    "other",
    [
        *({"train_samples": 40}, {"batch_size": 32}, {"size": 125_000_000}, {"limit": 1000}),
        *({"n": 277}, {"dataset_size": 2490}, {"params": {"total": 125_000_000}}),
        {"args": {"phase": "train", "n": 3}},
    ],
)
def test_other_numbers_leave_a_score_whole(other):
    run = up.read({"rte/r.json": json.dumps({"eval_accuracy": 0.9, **other})})
    assert (run.reported, run.reported_rows) == ({"rte": {"accuracy": 90}}, {})


@pytest.mark.parametrize(("speed", "rows"), [(130.5, {}), (121.9, {"rte": 256}), (900.0, None)])
def test_time_and_speed_count_the_examples_as_exactly_as_they_are_written(speed, rows):
    document = {"eval_accuracy": 0.9, "eval_runtime": 2.1, "eval_samples_per_second": speed}
    run = up.read({"rte/r.json": json.dumps(document)})
    assert (None if run.problems else run.reported_rows) == rows


@pytest.mark.parametrize(
    ("name", "document"),
    [
        ("rte/r.json", {"dataset": "imdb", "accuracy": 0.9}),
        ("r.json", {"task": "adv_rte", "accuracy": 0.9}),
        ("rte/r.json", {"accuracy": 0.9, "config": {"eval_dataset": "scitail"}}),
        ("rte/r.json", {"dataset": "adv_glue", "rte": {"accuracy": 0.9}}),
        ("r.json", {"task": "rte", "eval_task": "hans", "accuracy": 0.9}),
        ("r.json", {"task": "rte", "target_dataset": "snli", "accuracy": 0.9}),
        ("rte/snli_results.json", {"accuracy": 0.9}),
        ("adv_glue_rte/r.json", {"accuracy": 0.9}),
        ("results.json", {"results": {"rte_es": {"acc": 0.9}}, "versions": {}}),
    ],
)
def test_another_data_set_counts_only_if_the_user_says_so(name, document):
    files = {name: json.dumps(document)}
    assert up.codes(files) == ["other_data_set"]
    assert up.read(files, task="rte").reported == {"rte": {"accuracy": 90}}


def test_a_language_code_marks_other_data_only_beside_a_task():
    assert up.read({"rte/bert_hi_lr.json": json.dumps({"accuracy": 0.9})}).reported


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("rte.csv", RTE[:100].assign(dataset="snli").to_csv(index=False)),
        ("rte.csv", RTE[:100].assign(split="train").to_csv(index=False)),
        ("rte.json", json.dumps({"dataset": "snli", **RTE[:100].to_dict("list")})),
    ],
    ids=["column", "train", "key"],
)
def test_predictions_on_other_data_count_only_if_the_user_says_so(name, text):
    assert up.codes({name: text}) == ["other_data_set"]
    assert len(up.answers({name: text}, "rte", task="rte").values) == 100


def test_a_whole_split_that_a_column_cuts_in_two_stays_whole():
    for names in (["val", "test"], ["train"]):
        files = {"rte.csv": RTE.assign(split=np.resize(names, 277)).to_csv(index=False)}
        assert (up.answers(files, "rte").values == up.model("rte")).all()


def test_a_left_over_column_that_barely_follows_the_labels_asks():
    labels = up.gold("qnli")
    is_long = np.where(np.random.default_rng(0).random(len(labels)) < 0.57, labels, 1 - labels)
    frame = pd.DataFrame({"idx": range(len(labels)), "label": labels, "is_long": is_long})
    assert up.codes({"qnli.csv": frame.to_csv(index=False)}) == ["several_columns"]


def test_models_above_tasks_in_json_are_runs():
    document = {model: {"rte": up.named("rte", seed=n)} for n, model in enumerate(["a", "b"])}
    for n, run in enumerate(up.runs({"all.json": json.dumps(document)})):
        assert run.model == "ab"[n]
        assert (run.predictions["rte"].values == up.model("rte", seed=n)).all()


def test_nothing_beside_the_predictions_in_json_is_dropped_in_silence():
    document = {"rte": up.named("rte"), "imdb": [0, 1] * 50, "sst2": {"accuracy": 0.9}}
    run = up.read({"all.json": json.dumps(document)})
    assert (list(run.predictions), list(run.reported)) == (["rte"], ["sst2"])
    assert "other_data_set" in [notice.code for notice in run.notices]


def test_a_list_of_errors_or_of_losses_leaves_the_score_as_it_is():
    document = {"rte": {"accuracy": 0.9}, "errors": RTE[:28].to_dict("records"), "loss": [0.5] * 30}
    files = {"r.json": json.dumps(document)}
    assert up.read(files).reported == {"rte": {"accuracy": 90}}
    assert up.codes(files) == ["self_reported"]


def test_rows_of_predictions_count_before_the_score_beside_them():
    document = {"accuracy": 0.5, "details": RTE.to_dict("records")}
    assert (up.answers({"rte.json": json.dumps(document)}, "rte").values == up.model("rte")).all()


def test_a_whole_file_of_an_adversarially_trained_model_is_read():
    assert list(up.read({"rte_adv.csv": RTE.to_csv(index=False)}).predictions) == ["rte"]


def test_a_table_whose_column_is_named_holds_predictions():
    frame = pd.DataFrame({"model": "a", "RTE": up.model("stsb")[:20], "index": range(20)})
    files = {"stsb.csv": frame.to_csv(index=False)}
    assert up.answers(files, "stsb", column="RTE").values.tolist() == frame["RTE"].tolist()


def test_qnli_at_chance_asks_for_its_split():
    files = {"QNLI.tsv": up.tsv(up.named("qnli")[::-1])}
    (question,) = up.read(files).questions
    assert (question.option, list(question.choices)) == ("split", ["dev", "test"])
    assert up.read(files, split="test").split == "test"
    assert not up.read({"QNLI.tsv": up.tsv(up.named("qnli"))}).problems


def test_a_subset_that_follows_the_other_section_asks():
    files = {"mnli.tsv": up.tsv(up.named("mnli_mismatched")[:300])}
    assert up.read(files).problems[0].advised == {"task": "mnli_mismatched"}


def test_ids_from_one_that_only_the_predictions_show_are_refused():
    rows = np.arange(0, 872, 3)
    files = {"sst2.tsv": up.tsv(np.array(up.named("sst2"))[rows], rows + 1)}
    assert up.codes(files) == ["ids_from_one"]


def test_rows_of_another_data_set_or_of_train_are_named():
    frame = pd.concat([RTE.assign(task=name) for name in ("rte", "imdb")])
    run = up.read({"all.csv": frame.to_csv(index=False)})
    assert (list(run.predictions), list(run.skipped)) == (["rte"], ["all.csv/imdb"])
    assert "other_data_set" in [notice.code for notice in run.notices]
    frame = pd.concat([RTE.assign(split=name) for name in ("validation", "train")])
    run = up.read({"rte.csv": frame.to_csv(index=False)})
    assert (len(run.predictions["rte"].values), list(run.skipped)) == (277, ["rte.csv/train"])
    assert run.notices


def test_one_prompt_for_each_example_is_one_run():
    files = {"rte.csv": RTE.assign(prompt=np.resize(["a", "b"], 277)).to_csv(index=False)}
    assert up.codes(files) == ["read_as_one_run"]
    assert not up.answers(files, "rte").partial


def test_models_by_seeds_are_groups(cli, tmp_path):
    frames = (
        RTE.assign(model=model, seed=seed, prediction=up.named("rte", seed=seed + len(model)))
        for model in ("a", "bert")
        for seed in (1, 2)
    )
    pd.concat(frames).to_csv(tmp_path / "rte.csv", index=False)
    runs = json.loads(cli("add", tmp_path / "rte.csv", "--json").out)["runs"]
    assert {(run["group"], run["training_seed"]) for run in runs} == {
        (model, seed) for model in ("a", "bert") for seed in (1, 2)
    }


def test_a_reply_that_reached_the_token_limit_has_no_label():
    replies = [f"First, this might be {name}, since the" for name in up.named("rte")[:5]]
    replies += [f"Answer: {name}" for name in up.named("rte")[5:]]
    frame = pd.DataFrame({"response": replies, "finish_reason": ["length"] * 5 + ["stop"] * 272})
    files = {"rte.csv": frame.to_csv(index=False)}
    assert up.answers(files, "rte", extract=True).invalid == 5
    assert "answers_cut_off" in up.codes(files, extract=True)


@pytest.mark.parametrize(
    ("name", "text"),
    [("rte.csv", RTE.to_csv()), ("rte.jsonl", RTE.to_json(orient="records", lines=True))],
    ids=["csv", "jsonl"],
)
def test_gzip_reads_as_the_file_within(name, text, tmp_path):
    packed = {f"{name}.gz": gzip.compress(text.encode())}
    for files in (packed, {"a.zip": up.zipped(packed)}, up.write(tmp_path / "out", packed)):
        assert (up.answers(files, "rte").values == up.model("rte")).all()


def test_gzip_is_held_to_the_limit_and_may_be_damaged(monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", limits.MB)
    assert up.codes({"rte.csv.gz": gzip.compress(b"0\n" * 2 * limits.MB)}) == ["too_large"]
    assert up.codes({"rte.csv.gz": gzip.compress(RTE.to_csv().encode())[:-30]}) == ["damaged_file"]


@pytest.mark.parametrize(
    ("decision", "rules"),
    [
        ("Task", task.TASK_RULES),
        ("Section", task.SECTION_RULES),
        ("Split", split.SPLIT_RULES),
        ("Rows", rows.ROW_RULES),
        ("Column", column.COLUMN_RULES),
        ("Labels", labels.LABEL_RULES),
        ("Vetoes", vetoes.VETOES),
    ],
)
def test_the_manual_has_the_rules_in_their_order(decision, rules):
    text = (ROOT / "docs" / "architecture.md").read_text()
    table = re.search(rf"^\| \*\*{decision}\*\* .*\n(\| +\|.*\n)*", text, re.M)[0]
    assert re.findall(r"^\|[^|]*\| `(\w+)`", table, re.M) == [r.__name__[1:] for r in rules]


def test_every_notice_has_a_code():
    """And so has every error of a reader."""
    readers = ("ingest", "formats", "submissions")
    lacking = []
    for path in (ROOT / "glue_core").rglob("*.py"):
        names = {"notice", "InputError"} if set(readers) & set(path.parts) else {"notice"}
        for node in ast.walk(ast.parse(path.read_text())):
            is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "") in names
            if is_call and "code" not in (keyword.arg for keyword in node.keywords):
                lacking.append(f"{path.relative_to(ROOT)}:{node.lineno}")
    assert not lacking, " ".join(lacking)
