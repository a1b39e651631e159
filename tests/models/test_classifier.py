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
def decoder_classifier(torch, tiny):
    import transformers

    def build(kind, **more):
        torch.manual_seed(0)
        config = getattr(transformers, f"{kind}Config")(
            **tiny,
            id2label={0: "negative", 1: "positive"},
            bos_token_id=1,
            eos_token_id=1,
            **more,
        )
        return getattr(transformers, f"{kind}ForSequenceClassification")(config).eval()

    return build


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


def test_each_checkpoint_gives_its_tasks_their_backbone(made, bert, save):
    def backbone(*arguments):
        run = made("predict", *arguments)
        return store.entry_of(run.name, [run]).backbone

    classifier, regressor = save(bert(BACKWARDS), "bert-base-cased"), save(bert(1), "roberta-base")
    assert backbone(classifier, "--tasks", "nli", "--name", "mine") == "BERT-base"
    assert backbone(regressor, "--into", "mine") is None
    assert backbone(regressor, "--into", "mine", "--replace", "--set", "backbone=mine") == "mine"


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
    ],
)
def test_the_glue_tasks_that_a_head_answers(names, tuned_on, expected):
    own = head_labels.own_tasks(Job(load_benchmark("glue")), names, tuned_on)
    assert {task.key for task in own} == expected


def test_labels_that_fit_several_tasks_are_not_guessed_at():
    with pytest.raises(InputError, match=r"QNLI, RTE, WNLI.*tasks="):
        head_labels.own_tasks(Job(load_benchmark("glue")), ("entailment", "not_entailment"), None)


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


@pytest.mark.parametrize("decoder", ["Llama", "GPT2"])
@pytest.mark.parametrize(("side", "pad"), [("left", 0), ("right", 2), ("left", 2), ("right", None)])
def test_a_decoders_answers_do_not_depend_on_the_batch(
    made, decoder_classifier, save, one_by_one, decoder, side, pad
):
    """The tokenizer pads with 0. `pad` is the id that the model's config gives."""
    network = decoder_classifier(decoder, pad_token_id=pad)
    settings = save(network) / "tokenizer_config.json"
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"padding_side": side}))
    expected = one_by_one(network, "mood").softmax(-1).numpy()
    answers = made("predict", settings.parent).predictions["mood"]
    assert answers.probabilities == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize(
    ("base", "method"),
    [
        ("BERT", "PromptTuningConfig"),
        ("BERT", "PrefixTuningConfig"),
        ("Llama", "PromptTuningConfig"),
        ("Llama", "PrefixTuningConfig"),
    ],
)
def test_prompt_and_prefix_tuning_bring_their_head(
    made, bert, decoder_classifier, save, one_by_one, tmp_path, base, method
):
    import peft
    from transformers import AutoModelForSequenceClassification

    headless = bert() if base == "BERT" else decoder_classifier(base, pad_token_id=0).model
    network = AutoModelForSequenceClassification.from_pretrained(save(headless), num_labels=3)
    config = getattr(peft, method)(task_type="SEQ_CLS", num_virtual_tokens=4)
    adapted = peft.get_peft_model(network, config).eval()
    adapted.save_pretrained(tmp_path / "adapter")
    run = made("predict", tmp_path / "adapter", "--labels", "entailment,neutral,contradiction")
    expected = one_by_one(adapted, "nli").softmax(-1).numpy()
    assert run.predictions["nli"].probabilities == pytest.approx(expected, abs=1e-3)


def test_virtual_tokens_leave_less_room_for_the_input(made, bert, save, tmp_path):
    import peft

    network = bert(BACKWARDS, max_position_embeddings=10)
    base = type(network).from_pretrained(save(network))
    config = peft.PromptTuningConfig(task_type="SEQ_CLS", num_virtual_tokens=4)
    peft.get_peft_model(base, config).save_pretrained(tmp_path / "adapter")
    assert made("predict", tmp_path / "adapter", "--tasks", "nli").card.tasks["nli"].n == 40


def test_an_adapter_without_a_task_type_runs_as_the_class_that_it_was_trained_on(
    made, on_toy, bert, save, one_by_one, tmp_path
):
    import peft
    from transformers import AutoModelForSequenceClassification

    def adapter(name, **more):
        base = AutoModelForSequenceClassification.from_pretrained(save(bert()), num_labels=3)
        lora = peft.LoraConfig(r=2, init_lora_weights=False, **more)
        adapted = peft.get_peft_model(base, lora).eval()
        adapted.save_pretrained(tmp_path / name)
        return adapted, ("predict", tmp_path / name, "--labels", "entailment,neutral,contradiction")

    adapted, command = adapter("whole", modules_to_save=["classifier"])
    expected = one_by_one(adapted, "nli").softmax(-1).numpy()
    assert made(*command).predictions["nli"].probabilities == pytest.approx(expected, abs=1e-3)
    assert "no weights for classifier.bias" in on_toy(*adapter("headless")[1]).err


def test_the_tasks_that_a_model_was_not_made_for_take_one_line(on_toy, bert, save):
    def skipped(network):
        lines = on_toy("predict", save(network), "--replace").err.splitlines()
        return [line for line in lines if line.startswith("Skipped")]

    assert skipped(bert(("negative", "positive"))) == [
        "Skipped Nli, Twoway and 6 others. The model seems to be made for Mood."
    ]
    (line,) = skipped(bert(BACKWARDS))
    assert line.endswith("pass --tasks answers.")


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
        (("cat", "dog"), lambda folder: None, "fit no Toy task"),
        (1, lambda folder: (folder / "config.json").unlink(), "not a checkpoint"),
        (1, lambda folder: (folder / "config.json").write_text("{"), "not a valid JSON file"),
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
        (["--activation", "sigmoid"], "leave out --activation"),
    ],
)
def test_flags_that_do_not_suit_the_model_are_refused(on_toy, bert, save, flags, message):
    outcome = on_toy("predict", save(bert(BACKWARDS)), *flags)
    assert outcome.code == 2
    assert message in outcome.err


def test_a_model_that_is_nowhere_is_named(on_toy, torch):
    assert "./absent is not a folder" in on_toy("predict", "./absent").err
    assert "could not be downloaded" in on_toy("predict", "nobody/absent").err
