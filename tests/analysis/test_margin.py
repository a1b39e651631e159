"""`compare --margin`: is B no worse than A by more than some points?"""

import csv
import json

import numpy as np
import pytest

import glue_core
from glue_core import datasets
from glue_core.analysis.comparison.margin import outcome_of
from glue_core.scoring.paired import differences
from glue_core.scoring.resample import percentiles
from tests import generated


@pytest.fixture
def worse(glue):
    """Save `old`, which is always right, and a run that gets its first examples wrong."""
    generated.install(glue, ["sst2", "rte"])
    labels = {key: datasets.gold(glue.tasks[key], "dev").labels for key in ("sst2", "rte")}
    glue_core.add(labels, "old")

    def add(**wrong):
        answers = {k: labels[k] ^ (np.arange(len(labels[k])) < n) for k, n in wrong.items()}
        glue_core.add(answers, "new")

    return add


@pytest.mark.parametrize(
    ("wrong", "outcome", "code"), [(1, "pass", 0), (8, "undecided", 1), (30, "fail", 1)]
)
def test_the_exit_status_follows_the_outcome(cli, worse, wrong, outcome, code):
    worse(sst2=wrong)
    done = cli("compare", "old", "new", "--tasks", "sst2", "--margin", 1, "--json")
    found = json.loads(done.out)
    assert (done.code, found["margin"]) == (code, {"points": 1.0, "outcome": outcome})
    assert found["flipped"] == {"only_a": wrong, "only_b": 0}


def test_the_flipped_examples_are_listed(cli, worse, tmp_path):
    worse(sst2=2, rte=1)
    done = cli("compare", "old", "new", "--margin", 2, "-o", tmp_path / "flips.csv")
    assert done.code == 0
    with (tmp_path / "flips.csv").open(encoding="utf-8-sig") as file:
        rows = list(csv.DictReader(file))
    assert [(r["task"], r["index"]) for r in rows] == [("sst2", "0"), ("sst2", "1"), ("rte", "0")]
    assert all(r["prediction: old"] == r["gold"] != r["prediction: new"] for r in rows)
    assert [bool(r["text 2"]) for r in rows] == [False, False, True]


def test_a_model_cannot_pass_by_lacking_a_task_or_predictions(cli, worse):
    worse(sst2=0)
    assert glue_core.compare("old", "new", margin=5)["margin"]["outcome"] == "undecided"
    done = cli("compare", "old", "RoBERTa-large", "--tasks", "sst2", "--margin", 50)
    assert done.code == 1


def test_too_few_examples_show_nothing_even_if_all_agree(worse):
    """A model that is 1 point worse gives the same 277 answers 6% of the time."""
    worse(rte=0)
    outcomes = [glue_core.compare("old", "new", task="rte", margin=m)["margin"] for m in (1, 2)]
    assert [one["outcome"] for one in outcomes] == ["undecided", "pass"]


@pytest.mark.parametrize("margin", [-1, "nan", 101])
def test_a_margin_that_is_no_number_of_points_is_bad_input(cli, margin):
    done = cli("compare", "tfidf", "majority", f"--margin={margin}")
    assert (done.code, "from 0 to 100" in done.err) == (2, True)


@pytest.mark.parametrize("n", [277, 872, 5463])
@pytest.mark.parametrize("churn", [0, 0.005, 0.05])
def test_a_model_that_is_worse_by_exactly_the_margin_seldom_passes(glue, n, churn):
    """`churn` is the share of examples that flip each way, beyond those that make the loss."""
    task, random, passed = glue.tasks["rte"], np.random.default_rng(n), 0
    gold = generated.gold_of(np.zeros(n, np.int16))
    for trial in range(300):
        kind = random.choice(3, n, p=[churn + 0.01, churn, 0.99 - 2 * churn])
        old, new = ((kind == wrong).astype(np.int16) for wrong in (1, 0))
        interval = percentiles(
            differences(task, gold, old, new, 400, trial).drawn["accuracy"][:, 0]
        )
        passed += outcome_of(100 * np.mean(old - new), interval, 1, 100 / n) == "pass"
    assert passed / 300 <= 0.05
