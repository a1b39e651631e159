"""A run takes its backbone from the files that were saved with its model."""

import json

import pytest

import glue_core
from tests.ingest import trainer_files

ROBERTA = {
    "model_type": "roberta",
    "num_hidden_layers": 12,
    "hidden_size": 768,
    "vocab_size": 50265,
}
CARD = "This model is a fine-tuned version of [bert-base-cased](https://example.org) on RTE."


def backbone(folder, files, **options):
    for name, content in {"rte/eval_results.json": trainer_files.results(0.7), **files}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content if isinstance(content, str) else json.dumps(content))
    glue_core.add(folder, "mine", **options)
    return glue_core.board(only="mine*")[0]["backbone"]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"rte/config.json": {"_name_or_path": "FacebookAI/roberta-large"}}, "RoBERTa-large"),
        ({"rte/adapter_config.json": {"base_model_name_or_path": "roberta-base"}}, "RoBERTa-base"),
        ({"rte/config.json": ROBERTA}, "RoBERTa-base"),
        ({"config.json": ROBERTA}, "RoBERTa-base"),
        ({"rte/config.json": ROBERTA | {"hidden_size": 64}}, None),
        ({"rte/config.json": ROBERTA | {"_name_or_path": "lab/bio-roberta"}}, "lab/bio-roberta"),
        ({"rte/config.json": ROBERTA | {"_name_or_path": "out/checkpoint-500"}}, "RoBERTa-base"),
        ({"rte/config.json": {"_name_or_path": "/home/someone/models/t5-base/"}}, "T5-base"),
        ({"rte/config.json": {"_name_or_path": "/home/someone/secret-model"}}, None),
        ({"rte/README.md": CARD, "rte/config.json": ROBERTA}, "BERT-base"),
        ({"other/config.json": ROBERTA}, None),
        ({"rte/config.json": '{"_name_or_path": ["roberta-base"]}'}, None),
        ({"rte/config.json": '\ufeff{"_name_or_path": "roberta-base"}'}, "RoBERTa-base"),
    ],
)
def test_what_a_folder_tells(tmp_path, files, expected):
    assert backbone(tmp_path / "out", files) == expected


def test_the_user_overrides_the_config(tmp_path):
    given = {"backbone": "bert-base-uncased"}
    assert backbone(tmp_path / "out", {"rte/config.json": ROBERTA}, metadata=given) == "BERT-base"


def test_each_run_of_a_tree_has_its_own(tmp_path):
    files = {"rte/config.json": ROBERTA}
    assert backbone(tmp_path / "out", files, pattern="{task}") == "RoBERTa-base"


def test_tasks_on_different_backbones_give_none(tmp_path):
    files = {"rte/config.json": ROBERTA, "sst2/eval_results.json": trainer_files.results(0.9)}
    files["sst2/config.json"] = {"_name_or_path": "bert-base-cased"}
    assert backbone(tmp_path / "out", files) is None


def add_task(folder, task, model, **options):
    """Add one task's output folder, whose config names a model, to the run `mine`."""
    (output := folder / model / task).mkdir(parents=True)
    (output / "eval_results.json").write_text(trainer_files.results(0.7))
    (output / "config.json").write_text(json.dumps({"_name_or_path": model}))
    glue_core.add(output, **options)
    return glue_core.board(only="mine")[0]["backbone"]


def test_a_task_brings_its_backbone_and_takes_the_one_that_it_overwrites(tmp_path):
    assert add_task(tmp_path, "rte", "roberta-base", name="mine") == "RoBERTa-base"
    assert add_task(tmp_path, "sst2", "t5-base", into="mine") is None
    assert add_task(tmp_path, "rte", "t5-base", into="mine", replace=True) == "T5-base"


def test_a_correction_covers_the_tasks_before_it_and_after_it(tmp_path):
    add_task(tmp_path, "rte", "roberta-base", name="mine")
    add_task(tmp_path, "sst2", "roberta-base", into="mine")
    glue_core.edit("mine", metadata={"backbone": "lab/bio"})
    assert glue_core.board(only="mine")[0]["backbone"] == "lab/bio"
    assert add_task(tmp_path, "qnli", "roberta-base", into="mine") == "lab/bio"
    assert add_task(tmp_path, "qnli", "t5-base", into="mine", replace=True) == "lab/bio"


def test_typed_lines_may_name_some_metrics_and_lose_none(tmp_path):
    (tmp_path / "scores.txt").write_text("CoLA: 62.6\nmrpc_f1: 90.1\nRTE accuracy: 60.3\n")
    assert list(glue_core.score(tmp_path / "scores.txt").tasks) == ["cola", "mrpc", "rte"]
