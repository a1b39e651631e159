"""`glueboard predict` on language models: prompts, label words, and the real t5-small."""

import numpy as np
import pandas as pd
import pytest

from glue_core import datasets, store
from glue_core.benchmark import load_benchmark
from glue_core.benchmark.prompts import STYLES, read_prompts
from glue_core.datasets import cache
from glue_core.errors import InputError
from glue_core.models.job import Job

PROMPTS = """
[nli]
template = "{premise} {hypothesis} comet"
answers = { contradiction = "no", neutral = "yes maybe", entailment = "yes" }

[likeness]
template = "{first} {second}"
answers = ["1", "2", "3"]
mean = true

[mood]
majority = "it has no prompt"
"""


@pytest.fixture
def prompts(tmp_path):
    (tmp_path / "prompts.toml").write_text(PROMPTS)
    return tmp_path / "prompts.toml"


@pytest.fixture(params=["text-to-text", "causal"])
def network(request, torch, tokenizer):
    import transformers

    torch.manual_seed(0)
    shared = {"vocab_size": len(tokenizer), "eos_token_id": 1, "pad_token_id": 0}
    if request.param == "causal":
        config = transformers.GPT2Config(
            n_embd=16, n_layer=1, n_head=2, bos_token_id=1, initializer_range=0.3, **shared
        )
        return transformers.GPT2LMHeadModel(config).eval()
    config = transformers.T5Config(
        d_model=16, d_kv=8, d_ff=16, num_layers=1, num_heads=2, decoder_start_token_id=0, **shared
    )
    return transformers.T5ForConditionalGeneration(config).eval()


def test_label_words_are_scored_fork_by_fork(made, toy, torch, tokenizer, network, save, prompts):
    run = made("predict", save(network), "--prompts", prompts, "--batch-tokens", 100)
    assert set(run.predictions) == {"nli", "check", "tricky", "likeness", "mood"}
    yes, no, maybe, end = tokenizer.convert_tokens_to_ids(["yes", "no", "maybe", "[END]"])
    for row, (premise, hypothesis) in enumerate(Job(toy).rows(toy.tasks["nli"])):
        prompt = f"{premise} {hypothesis} comet"
        if network.config.is_encoder_decoder:
            tokens = {"input_ids": tokenizer(prompt).input_ids, "decoder_input_ids": [0, yes]}
        else:
            tokens = {"input_ids": [*tokenizer(f"{prompt}\nAnswer:").input_ids, yes]}
        logits = network(**{k: torch.tensor([v]) for k, v in tokens.items()}).logits[0].detach()
        first, second = logits[-2, [yes, no]].softmax(0), logits[-1, [end, maybe]].softmax(0)
        expected = np.array([first[0] * second[0], first[0] * second[1], first[1]])
        assert run.predictions["nli"].probabilities[row] == pytest.approx(expected, abs=1e-3)
    means = run.predictions["likeness"].values
    assert ((means > 1) & (means < 3)).all()
    assert run.info.notes == (
        "On Mood, this run predicts the majority class of the training set: it has no prompt.",
    )


def test_a_long_prompt_loses_text_and_keeps_its_question(network, save, tokenizer):
    from glue_core.benchmark.prompts import Question
    from glue_core.models import checkpoint, loading, prompted
    from glue_core.models.runtime import Runtime

    model = loading.load(checkpoint.locate(str(save(network))), Runtime(max_length=12))
    question = Question("{a} {b} comet", ("a", "b"), ("yes", "no"))
    tokens = prompted.prompt_tokens(model, question, ("otter " * 100, "tulip"))
    assert len(tokens) <= 12
    assert "otter tulip comet" in tokenizer.decode(tokens, skip_special_tokens=True)


def test_answers_that_the_tokenizer_confuses_are_refused(on_toy, network, save, prompts):
    prompts.write_text('[mood]\ntemplate = "{sentence}"\nanswers = {negative="x", positive="y"}')
    outcome = on_toy("predict", save(network), "--prompts", prompts)
    assert outcome.code == 2
    assert "cannot tell the answers x, y apart" in outcome.err


@pytest.mark.parametrize("style", STYLES)
def test_the_shipped_prompts_are_valid_and_cover_glue(style, glue):
    assert set(read_prompts(style, glue)) == {task.trains_on for task in glue.tasks.values()}
    assert "cb" in read_prompts(style, load_benchmark("superglue"))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{premise}", "{text}", r"\[nli\].*\{premise\} and \{hypothesis\}"),
        ("{premise}", "{premise", "malformed"),
        ("neutral =", "unsure =", "words for each of entailment"),
        ('"3"', '"three"', "must list numbers"),
        ("mean =", "average =", "likeness.average"),
        ("[mood]", "[moood]", "Did you mean 'mood'"),
        ("[mood]", "[mood", "could not be read"),
    ],
)
def test_a_faulty_prompt_file_is_refused(toy, prompts, old, new, message):
    prompts.write_text(PROMPTS.replace(old, new))
    with pytest.raises(InputError, match=message):
        read_prompts(str(prompts), toy)


def test_t5_small_agrees_with_free_decoding(real, samples, torch, cli, glue):
    from huggingface_hub import try_to_load_from_cache

    if not isinstance(try_to_load_from_cache("google-t5/t5-small", "model.safetensors"), str):
        pytest.skip("needs google-t5/t5-small in the Hugging Face cache")
    # A sentence is asked about once, however often it occurs.
    sst2, asked = glue.tasks["sst2"], np.arange(872) % 150
    cache.save(sst2, "dev", datasets.load(sst2, "dev").iloc[asked].reset_index(drop=True))
    outcome = cli("predict", "google-t5/t5-small", "--tasks", "sst2,wnli", "--name", "t5", "--json")
    assert outcome.code == 0, outcome.err
    run = store.find_run(glue, "t5")
    decoded = pd.read_csv(samples / "t5-small-dev" / "SST-2.tsv", sep="\t")["prediction"]
    assert np.array_equal(run.predictions["sst2"].values, decoded[asked])
    assert len(run.info.revision) == 40
    assert [note.split(":")[0] for note in run.info.notes] == [
        "Trained on GLUE",
        "On WNLI, this run predicts the majority class of the training set",
    ]


@pytest.mark.parametrize("typed", [True, False])
def test_a_lora_adapter_equals_its_merged_model(
    made, on_toy, network, save, prompts, tmp_path, typed
):
    import peft

    base = save(network)
    kind = "SEQ_2_SEQ_LM" if network.config.is_encoder_decoder else "CAUSAL_LM"
    lora = peft.LoraConfig(
        task_type=kind if typed else None,
        r=2,
        init_lora_weights=False,
        fan_in_fan_out=kind == "CAUSAL_LM",
    )
    adapted = peft.get_peft_model(type(network).from_pretrained(base), lora)
    adapted.save_pretrained(tmp_path / "lora")
    plain, lora, merged = (
        made("predict", folder, "--prompts", prompts, "--tasks", "likeness").predictions["likeness"]
        for folder in (base, tmp_path / "lora", save(adapted.merge_and_unload(), "merged"))
    )
    assert lora.values == pytest.approx(merged.values, abs=1e-3)
    assert lora.values != pytest.approx(plain.values, abs=1e-3)

    virtual = peft.PromptTuningConfig(task_type=kind, num_virtual_tokens=2)
    peft.get_peft_model(type(network).from_pretrained(base), virtual).save_pretrained(
        tmp_path / "p"
    )
    assert "prompt-tuning adapter" in on_toy("predict", tmp_path / "p", "--prompts", prompts).err


@pytest.mark.parametrize(
    ("opening", "expected"),
    [
        ("{% if enable_thinking is false %}no{% else %}maybe{% endif %}", "otter no"),
        ("<think>\n", "otter <think>\n\n</think>\n\n"),
    ],
    ids=["as Qwen3", "as DeepSeek-R1"],
)
@pytest.mark.parametrize("network", ["causal"], indirect=True)
def test_a_chat_model_answers_without_reasoning_first(network, save, tokenizer, opening, expected):
    from glue_core.benchmark.prompts import Question
    from glue_core.models import checkpoint, loading, prompted
    from glue_core.models.runtime import Runtime

    folder = save(network)
    (folder / "chat_template.jinja").write_text("{{ messages[0].content }} " + opening)
    model = loading.load(checkpoint.locate(str(folder)), Runtime())
    tokens = prompted.prompt_tokens(model, Question("{a}", ("a",), ("yes", "no")), ("otter",))
    assert tokens == tokenizer(expected, add_special_tokens=False).input_ids


@pytest.mark.parametrize("kind", ["Gemma3", "Llava"])
def test_a_model_that_also_sees_images_answers_text(
    made, toy, torch, tokenizer, save, prompts, kind
):
    import transformers

    torch.manual_seed(0)
    small = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1}
    small |= {"num_attention_heads": 2}
    text = {"vocab_size": len(tokenizer), "num_key_value_heads": 2, "head_dim": 8}
    config = getattr(transformers, f"{kind}Config")(
        text_config=small | text | {"initializer_range": 0.5},
        vision_config=small | {"image_size": 32, "patch_size": 2},
    )
    network = getattr(transformers, f"{kind}ForConditionalGeneration")(config).eval()
    prompts.write_text(
        '[mood]\ntemplate = "{sentence}"\nanswers = {negative="bad", positive="good"}'
    )
    answers = made("predict", save(network), "--prompts", prompts).predictions["mood"]
    words = tokenizer.convert_tokens_to_ids(["bad", "good"])
    for row, (sentence,) in enumerate(Job(toy).rows(toy.tasks["mood"])):
        logits = network(**tokenizer(f"{sentence}\nAnswer:", return_tensors="pt")).logits
        expected = logits[0, -1, words].detach().softmax(0).numpy()
        assert answers.probabilities[row] == pytest.approx(expected, abs=1e-3)
