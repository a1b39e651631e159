"""`glueboard predict` on sequence classifiers, regressors and PEFT adapters."""

import json

import numpy as np
import pytest

from glue_core import store
from glue_core.benchmark import load_benchmark
from glue_core.errors import InputError
from glue_core.models import head_labels
from glue_core.models.job import Job

BACKWARDS = ("CONTRADICTION", "NEUTRAL", "ENTAILMENT")


@pytest.fixture
def one_by_one(torch, tokenizer, toy):
    """A network's logits with no batching, padding or cache."""

    def logits(network, key):
        rows = Job(toy).rows(toy.tasks[key])
        with torch.no_grad():
            return torch.cat([network(**tokenizer(*r, return_tensors="pt")).logits for r in rows])

    return logits


def test_an_nli_model_answers_in_the_tasks_label_order(made, bert, save, one_by_one):
    network = bert(BACKWARDS)
    run = made("predict", save(network), "--batch-tokens", 64)
    assert run.name == "tiny"
    assert set(run.predictions) == {"nli", "check", "twoway", "tricky"}
    expected = one_by_one(network, "nli").softmax(-1).numpy()
    assert run.predictions["nli"].probabilities == pytest.approx(expected[:, ::-1], abs=1e-3)
    entailed = one_by_one(network, "twoway").softmax(-1).numpy()[:, 2]
    assert run.predictions["twoway"].probabilities[:, 0] == pytest.approx(entailed, abs=1e-3)
    entailed = one_by_one(network, "tricky").softmax(-1).numpy()[:, 2]
    assert run.predictions["tricky"].probabilities[:, 1] == pytest.approx(entailed, abs=1e-3)
    assert run.info.parameters == sum(p.numel() for p in network.parameters())


def test_a_regressor_answers_the_regression_task(made, bert, save, one_by_one):
    network = bert(1)
    run = made("predict", save(network))
    assert list(run.predictions) == ["likeness"]
    expected = one_by_one(network, "likeness")[:, 0].numpy()
    assert run.predictions["likeness"].values == pytest.approx(expected, abs=1e-4)


def test_placeholder_labels_need_the_flag_and_it_sets_their_order(made, on_toy, bert, save):
    folder = save(bert(2))
    refused = on_toy("predict", folder)
    assert refused.code == 2
    assert "LABEL_0, LABEL_1" in refused.err
    assert "--labels" in refused.err
    usual = made("predict", folder, "--labels", "negative,positive").predictions["mood"]
    flipped = made("predict", folder, "--labels", "positive,negative").predictions["mood"]
    assert np.array_equal(usual.probabilities, flipped.probabilities[:, ::-1])


def test_placeholder_labels_are_asked_for_where_there_is_someone_to_ask(toy):
    declared = ["LABEL_0", "LABEL_1"]
    names = head_labels.output_names(Job(toy), "m", declared, (), lambda _: "positive, negative\n")
    assert names == ("positive", "negative")


@pytest.mark.parametrize(
    ("names", "tuned_on", "expected"),
    [
        (BACKWARDS, None, {"mnli_matched", "mnli_mismatched", "rte", "ax", "probe", "med"}),
        (("NEGATIVE", "POSITIVE"), None, {"sst2"}),
        (("entailment", "not_entailment"), "qnli", {"qnli"}),
        (("LABEL_0",), None, {"stsb"}),
    ],
)
def test_the_glue_tasks_that_a_head_answers(names, tuned_on, expected):
    glue = load_benchmark("glue")
    assert glue.tasks.keys() - head_labels.obstacles(Job(glue), names, tuned_on).keys() == expected


def test_labels_that_fit_several_tasks_are_not_guessed_at():
    with pytest.raises(InputError, match=r"QNLI, RTE, WNLI.*tasks="):
        head_labels.obstacles(Job(load_benchmark("glue")), ("entailment", "not_entailment"), None)


def test_an_adapter_runs_on_its_base_model(made, bert, save, one_by_one, tmp_path):
    import peft
    from transformers import AutoModelForSequenceClassification

    base = AutoModelForSequenceClassification.from_pretrained(save(bert(), "base"), num_labels=3)
    lora = peft.LoraConfig(task_type="SEQ_CLS", r=2, init_lora_weights=False)
    adapted = peft.get_peft_model(base, lora).eval()
    adapted.save_pretrained(tmp_path / "adapter")
    run = made("predict", tmp_path / "adapter", "--labels", "entailment,neutral,contradiction")
    expected = one_by_one(adapted, "nli").softmax(-1).numpy()
    assert run.predictions["nli"].probabilities == pytest.approx(expected, abs=1e-3)
    assert "PEFT adapter" in run.info.notes[0]


def test_an_interrupted_run_keeps_nothing_and_resumes(
    made, on_toy, toy, bert, save, one_by_one, monkeypatch
):
    network = bert(("negative", "positive"))
    expected = one_by_one(network, "mood").softmax(-1).numpy()
    forward, batches = type(network).forward, []

    def counted(self, **inputs):
        batches.append(len(inputs["input_ids"]))
        if len(batches) == 3:
            raise KeyboardInterrupt
        return forward(self, **inputs)

    command = ("predict", save(network), "--batch-tokens", 24)
    monkeypatch.setattr(type(network), "forward", counted)
    assert "Interrupted" in on_toy(*command).err
    assert not store.catalogue(toy).runs
    run = made(*command)
    assert sum(batches) - batches[2] == len(set(Job(toy).rows(toy.tasks["mood"])))
    assert run.predictions["mood"].probabilities == pytest.approx(expected, abs=1e-3)


def test_new_weights_in_the_same_folder_are_not_answered_from_the_cache(made, bert, save):
    network = bert(1)
    first = made("predict", save(network))
    network.classifier.bias.data += 1
    second = made("predict", save(network))
    assert second.info.revision != first.info.revision
    gap = second.predictions["likeness"].values - first.predictions["likeness"].values
    assert gap == pytest.approx(1, abs=1e-4)


def test_inputs_longer_than_the_model_allows_are_cut(made, bert, save):
    run = made("predict", save(bert(BACKWARDS, max_position_embeddings=6)), "--tasks", "nli")
    assert run.card.tasks["nli"].n == 40


def claim_a_head(folder):
    config = json.loads((folder / "config.json").read_text())
    claimed = {**config, "architectures": ["BertForSequenceClassification"]}
    (folder / "config.json").write_text(json.dumps(claimed))


@pytest.mark.parametrize(
    ("labels", "damage", "message"),
    [
        (None, lambda folder: None, "no sequence-classification head"),
        (None, claim_a_head, "no weights for classifier.bias"),
        (("cat", "dog"), lambda folder: None, "fits no Toy task"),
        (1, lambda folder: (folder / "config.json").unlink(), "not a checkpoint"),
        (1, lambda folder: (folder / "config.json").write_text("{"), "not a JSON object"),
        (1, lambda folder: (folder / "tokenizer.json").unlink(), "no tokenizer files"),
        (1, lambda folder: (folder / "model.safetensors").write_text("x"), "could not be loaded"),
        (1, lambda folder: (folder / "model.safetensors").unlink(), "never loads .bin files"),
    ],
)
def test_a_checkpoint_that_cannot_answer_is_refused(on_toy, bert, save, labels, damage, message):
    folder = save(bert(labels))
    damage(folder)
    outcome = on_toy("predict", folder)
    assert outcome.code == 2
    assert message in outcome.err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--labels", "entailment,neutral"], "each of the 3 outputs"),
        (["--tasks", "mood"], "Mood needs negative, positive"),
        (["--device", "abacus"], "device abacus cannot be used"),
        (["--prompts", "t5"], "leave out --prompts"),
    ],
)
def test_flags_that_do_not_suit_the_model_are_refused(on_toy, bert, save, flags, message):
    outcome = on_toy("predict", save(bert(BACKWARDS)), *flags)
    assert outcome.code == 2
    assert message in outcome.err


def test_a_model_that_is_nowhere_is_named(on_toy, torch):
    assert "./absent is not a folder" in on_toy("predict", "./absent").err
    assert "could not be downloaded" in on_toy("predict", "nobody/absent").err
