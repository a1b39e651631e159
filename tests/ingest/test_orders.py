"""What class numbers mean, and when another order is suspected."""

import numpy as np
import pandas as pd
import pytest

from glue_core.datasets import cache
from glue_core.ingest.agreement import better_order
from tests import generated
from tests.ingest import made_up as up


def numbers(*keys, split="test"):
    return {f"{key}.tsv": up.tsv(up.model(key, split)) for key in keys}


@pytest.mark.parametrize("key", ["mnli_matched", "ax", "qnli", "rte"])
def test_without_labels_to_check_the_order_must_be_given(key):
    assert "pass --labels" in up.problem(numbers(key), split="test")
    given = up.answers(numbers(key), key, split="test", labels=up.GLUE.tasks[key].labels)
    assert (given.values == up.model(key, "test")).all()


def test_several_orders_in_one_submission_leave_wnli_alone():
    files = numbers("mnli_matched", "rte", "wnli", "cola")
    labels = ("Not entailment", "entailment", "contradiction", "neutral", "entailment")
    read = up.read(files, labels=labels).predictions
    assert (read["rte"].values == 1 - up.model("rte", "test")).all()
    assert (read["mnli_matched"].values == 2 - up.model("mnli_matched", "test")).all()
    wnli = up.model("wnli", "test")
    assert (up.answers(numbers("rte", "wnli"), "wnli", labels=labels[1::-1]).values == wnli).all()
    assert (up.answers(numbers("wnli"), "wnli", labels=labels[1::-1]).values == 1 - wnli).all()


def test_an_order_may_name_its_task():
    labels = ("entailment", "not_entailment", "qnli=not_entailment", "entailment")
    read = up.read(numbers("rte", "qnli"), labels=labels).predictions
    assert (read["rte"].values == up.model("rte", "test")).all()
    assert (read["qnli"].values == 1 - up.model("qnli", "test")).all()


def test_an_order_that_is_none_or_has_no_use():
    assert "entailment,neutral,contradiction" in up.problem(numbers("cola"), labels=("a", "b"))
    unused = up.read(numbers("cola"), labels=("positive", "negative"))
    assert "was not used" in unused.notices[0].message


def test_yes_means_entailment():
    text = up.tsv(["Yes", "no", "True"])
    assert up.answers({"rte.tsv": text}, "rte").values.tolist() == [0, 1, 0]
    assert up.answers({"wnli.tsv": text}, "wnli").values.tolist() == [1, 0, 1]


def test_a_stray_number_among_names_is_invalid():
    assert "line 4: '1'" in up.problem({"rte.tsv": up.tsv(["entailment", "entailment", "1"])})


def test_names_that_are_mixed_up_are_a_question_with_either_answer():
    up.install("sst2")
    files = {"sst2.tsv": up.tsv(np.array(["positive", "negative"])[up.model("sst2")])}
    (question,) = up.read(files).questions
    swapped, kept = (tuple(words.split(",")) for words in question.choices.values())
    assert (up.answers(files, "sst2", answers=swapped).values == up.model("sst2")).all()
    assert (up.answers(files, "sst2", answers=kept).values == 1 - up.model("sst2")).all()
    assert "labels_mixed_up" in up.codes(files, answers=kept)


def test_a_weak_or_constant_model_is_not_suspected():
    random = np.random.default_rng(0)
    labels = (random.random(408) < 0.7).astype(int)
    assert better_order(np.zeros(408, int), labels, 2) is None
    assert (
        sum(better_order(random.integers(0, 2, 408), labels, 2) is not None for _ in range(300))
        <= 2
    )


def test_many_classes_are_matched_too():
    labels = np.arange(400) % 8
    assert better_order((labels + 1) % 8, labels, 8).meaning == (7, 0, 1, 2, 3, 4, 5, 6)
    assert better_order(labels, labels, 8) is None


def test_nothing_that_is_said_depends_on_hidden_labels():
    task, said = up.GLUE.tasks["mrpc"], []
    for labels in (up.gold("mrpc", "test"), 1 - up.gold("mrpc", "test")):
        generated.write_files(cache.hidden_file(task, pd.DataFrame({"label": labels})))
        submission = up.read(numbers("mrpc"))
        said.append((submission.readings, submission.notices, submission.problems))
    assert said[0] == said[1]
    assert not said[0][2]
