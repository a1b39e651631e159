"""A toy benchmark that a small model can learn, and tiny random checkpoints to run on it."""

import json

import numpy as np
import pandas as pd
import pytest

from glue_core import store
from glue_core.benchmark import Benchmark
from glue_core.benchmark.registry import benchmark_file
from glue_core.datasets import cache
from glue_core.models.job import Job
from tests import generated

NOUNS = ["otter", "kettle", "violin", "comet", "tulip", "ferry"]
PADDING = ["the", "a", "some", "that", "old", "new"]
WORDS = [*NOUNS, *PADDING, "good", "bad", "always", "maybe", "never", "yes", "no", "1", "2", "3"]
NLI = ("entailment", "neutral", "contradiction")
TWO_WAY = ("entailment", "not_entailment")
PAIR = ("premise", "hypothesis")
ROWS = {"train": 240, "dev": 40, "test": 40}

TASKS = {
    "mood": {"labels": ("negative", "positive"), "inputs": ("sentence",)},
    "nli": {"labels": NLI, "inputs": PAIR},
    "twoway": {"labels": TWO_WAY, "inputs": PAIR},
    "answers": {"labels": TWO_WAY, "inputs": ("question", "sentence")},
    "likeness": {
        "kind": "regression",
        "bounds": (0, 5),
        "metrics": ("pearson",),
        "inputs": ("first", "second"),
    },
    "triple": {"labels": ("false", "true"), "inputs": ("a", "b", "c")},
    "check": {"labels": NLI, "inputs": PAIR, "diagnostic": True, "trains_on": "nli"},
    "tricky": {
        "labels": ("neutral", "entailment"),
        "folds": {"entailment": "entailment", "neutral": "neutral", "contradiction": "neutral"},
        "inputs": PAIR,
        "diagnostic": True,
        "trains_on": "nli",
    },
    "cloze": {"kind": "text", "metrics": ("exact_match",), "inputs": ("query",)},
}


def toy_row(key, random):
    """The label shows in one word of the last input; in `likeness`, in a shared noun."""

    def phrase(word):
        return " ".join([*random.choice(PADDING, random.integers(1, 5)), word])

    task = TASKS[key]
    texts = [phrase(random.choice(NOUNS)) for _ in task["inputs"]]
    if key == "cloze":
        return [*texts, ["otter"]]
    if key == "likeness":
        noun, other = random.choice(NOUNS, 2, replace=False)
        same = random.random() < 0.5
        return [phrase(noun), phrase(noun if same else other), 5.0 * same]
    cues = ["always", "maybe", "never"] if task["labels"] == NLI else ["bad", "good"]
    cues = [random.choice(["maybe", "never"]), "always"] if key == "tricky" else cues
    label = int(random.choice(len(cues), p=[0.25, 0.25, 0.5] if len(cues) == 3 else [0.35, 0.65]))
    return [*texts[:-1], phrase(cues[label]), label]


@pytest.fixture(scope="session")
def toy_corpus():
    """The benchmark, and the examples of each task and split."""
    tasks = {}
    for key, task in TASKS.items():
        splits = ["test"] if task.get("diagnostic") else ["train", "dev"]
        named = {"key": key, "name": key.title(), "file": f"{key}.tsv", "benchmark": "toy"}
        sizes = {split: {"rows": ROWS[split]} for split in splits}
        tasks[key] = {"metrics": ("accuracy",), **named, **task, "splits": sizes}
    benchmark = Benchmark.model_validate({"key": "toy", "name": "Toy", "tasks": tasks})
    random, frames = np.random.default_rng(0), {}
    for task in benchmark.tasks.values():
        for split in task.splits:
            rows = [toy_row(task.key, random) for _ in range(ROWS[split])]
            frames[task, split] = pd.DataFrame(rows, columns=[*task.inputs, "label"])
    return benchmark, frames


@pytest.fixture
def toy(home, toy_corpus):
    """The benchmark `toy`, with its corpus in this test's home."""
    benchmark, frames = toy_corpus
    generated.write_files(benchmark_file(benchmark))
    for (task, split), frame in frames.items():
        cache.save(task, split, frame)
    return benchmark


@pytest.fixture
def on_toy(toy, cli):
    """Run a command on the toy benchmark."""
    return lambda *arguments: cli(*arguments, "--benchmark", "toy")


@pytest.fixture
def made(on_toy, toy):
    """Run a command that must succeed, and get the run that it kept."""

    def run(*arguments):
        outcome = on_toy(*arguments, "--json")
        assert outcome.code == 0, outcome.err
        return store.find_run(toy, json.loads(outcome.out)["name"])

    return run


@pytest.fixture(scope="session")
def torch():
    for package in ("transformers", "peft", "sentence_transformers"):
        pytest.importorskip(package, reason="needs the `models` extra")
    torch = pytest.importorskip("torch", reason="needs the `models` extra")
    torch.set_num_threads(1)
    return torch


@pytest.fixture(scope="session")
def tokenizer(torch):
    from tokenizers import Tokenizer, models, pre_tokenizers, processors
    from transformers import PreTrainedTokenizerFast

    vocabulary = {word: i for i, word in enumerate(["[PAD]", "[END]", "[UNK]", *WORDS])}
    words = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.post_processor = processors.TemplateProcessing(
        "$A [END]", "$A [END] $B [END]", special_tokens=[("[END]", 1)]
    )
    return PreTrainedTokenizerFast(
        tokenizer_object=words, pad_token="[PAD]", eos_token="[END]", unk_token="[UNK]"
    )


@pytest.fixture
def save(tokenizer, tmp_path):
    """Save a network with the toy tokenizer, and get its folder."""

    def write(network, name="tiny"):
        network.save_pretrained(tmp_path / name)
        tokenizer.save_pretrained(tmp_path / name)
        return tmp_path / name

    return write


@pytest.fixture
def tiny(tokenizer):
    """The config of a network that is quick, and whose answers still vary with its input."""
    return {
        "vocab_size": len(tokenizer),
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 1,
        "num_attention_heads": 2,
        "initializer_range": 0.5,
    }


@pytest.fixture
def bert(torch, tiny):
    """A random BERT: a classifier with these labels (or this many), or with none an encoder."""
    import transformers

    def build(labels=None, **more):
        torch.manual_seed(0)
        if labels:
            counted = isinstance(labels, int)
            more |= {"num_labels": labels} if counted else {"id2label": dict(enumerate(labels))}
        config = transformers.BertConfig(**tiny, **more)
        kind = transformers.BertForSequenceClassification if labels else transformers.BertModel
        return kind(config).eval()

    return build


@pytest.fixture
def one_by_one(torch, tokenizer, toy):
    """A network's logits with no batching, padding or cache."""

    def logits(network, key):
        rows = Job(toy).rows(toy.tasks[key])
        with torch.no_grad():
            return torch.cat([network(**tokenizer(*r, return_tensors="pt")).logits for r in rows])

    return logits


@pytest.fixture
def glove(tmp_path):
    """A GloVe-format file of random vectors for the toy words."""
    vectors = np.random.default_rng(0).normal(size=(len(WORDS), 16))
    lines = [" ".join([word, *map(str, row)]) for word, row in zip(WORDS, vectors, strict=True)]
    (tmp_path / "glove.txt").write_text("\n".join(lines) + "\n")
    return tmp_path / "glove.txt"
