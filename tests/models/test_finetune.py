import numpy as np
import pytest

from glue_core import datasets
from glue_core.datasets import cache

QUICK = ("--learning-rate", "0.01", "--batch-size", "16")


@pytest.fixture
def encoder(bert, save):
    pytest.importorskip("accelerate", reason="needs the `models` extra")
    network = bert(hidden_dropout_prob=0, attention_probs_dropout_prob=0)
    for weights in network.parameters():
        weights.data *= 0.2 if weights.ndim > 1 else 1
    return save(network)


@pytest.fixture
def tune(made, encoder):
    return lambda *flags: made("baseline", "finetune", "--encoder", encoder, *QUICK, *flags)


def test_it_learns_each_task_and_says_how(tune):
    run = tune("--epochs", "6", "--seed", "3")
    assert set(run.predictions) == {
        "mood",
        "nli",
        "twoway",
        "answers",
        "likeness",
        "check",
        "tricky",
    }
    assert min(run.card.tasks[key].score for key in ("mood", "nli", "check", "tricky")) > 90
    assert (run.name, run.info.seed, run.info.train_rows["nli"]) == ("tiny-seed3", 3, 240)
    assert "Epochs: 6; batch size: 16; learning rate: 0.01" in run.info.training


def test_the_seed_decides_the_model_and_dev_labels_do_not(tune, toy, home):
    def probabilities(seed):
        for folder in home.glob("cache/models/finetuned-*"):
            folder.rename(folder.with_name(f"unused-{np.random.default_rng().random()}"))
        return (
            tune("--tasks", "mood", "--epochs", "1", "--seed", seed)
            .predictions["mood"]
            .probabilities
        )

    first, other, mood = probabilities(0), probabilities(1), toy.tasks["mood"]
    dev = datasets.load(mood, "dev")
    cache.save(mood, "dev", dev.assign(label=1 - dev["label"]))
    np.testing.assert_array_equal(probabilities(0), first)
    assert not np.array_equal(first, other)


def test_it_resumes_with_the_task_that_was_interrupted(tune, on_toy, encoder, monkeypatch, home):
    from glue_core.models import finetune

    trained, train = [], finetune._train

    def interrupted_once(encoder, task, *rest):
        train(encoder, task, *rest)
        trained.append(task.key)
        if trained == ["mood", "nli"]:
            raise KeyboardInterrupt

    monkeypatch.setattr(finetune, "_train", interrupted_once)
    flags = ("--tasks", "mood,nli", "--epochs", "1")
    assert on_toy("baseline", "finetune", "--encoder", encoder, *QUICK, *flags).code != 0
    assert set(tune(*flags).predictions) == {"mood", "nli"}
    assert trained == ["mood", "nli", "nli"]
    assert not list(home.glob("cache/models/.*"))


def test_settings_that_it_would_ignore_are_refused(on_toy):
    assert "leave out --layers" in on_toy("baseline", "finetune", "--layers", "2").err
    assert "leave out --epochs" in on_toy("baseline", "tfidf", "--epochs", "2").err
    assert "above 0" in on_toy("baseline", "finetune", "--epochs", "0").err
