import json

import numpy as np
import pytest
from sklearn.metrics import matthews_corrcoef

from glue_core import datasets, store
from glue_core.cli import PANELS
from tests import generated


@pytest.mark.parametrize("command", [name for names in PANELS.values() for name in names])
def test_every_command_has_help(cli, command):
    done = cli(command, "--help")
    assert (done.code, command in done.out) == (0, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("board", "--tasks", "colaa"), "Did you mean 'cola'?"),
        (("board", "--preset", "papers"), "Did you mean 'paper'?"),
        (("board", "--weights", "rte=much"), "like rte=2"),
        (("compare", "tfidf", "majorty"), "Did you mean 'majority'?"),
        (("diagnose", "tfidf", "--task", "rte"), "has no categories"),
        (("diagnose", "tfidf", "--failures", "Logik"), "Did you mean 'Logic'?"),
        (("diagnose", "tfidf", "--failures", "Logic"), "data import"),
        (("remove", "nobody"), "There is no run 'nobody'"),
        (("data", "import", "nowhere"), "does not exist"),
        (("team", "revoke", "nobody"), "There is no team"),
        (("submit", "x", "--to", "http://127.0.0.1:1"), "GLUEBOARD_TOKEN"),
    ],
)
def test_bad_input_exits_2_with_the_fix(cli, arguments, message):
    done = cli(*arguments)
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_everything_but_examples_works_without_the_corpus(cli):
    assert "Turing ULR v6" in cli("board", "--split", "test").out
    assert "CBoW" in cli("board", "--baselines", "--rank-by", "rank").out
    assert "tfidf is ahead of majority" in cli("compare", "majority", "tfidf").out
    assert "Double negation" in cli("diagnose", "tfidf").out
    assert json.loads(cli("diagnose", "CBoW", "--json").out)["categories"]["Logic"]["score"] == 5


def test_the_probe_suite_has_examples_without_the_corpus(cli):
    out = cli("diagnose", "majority", "--task", "probe", "--failures", "logic").out
    assert "model-labelled" in out
    assert out.count("premise:") == out.count("prediction:") > 10


@pytest.mark.parametrize("task", ["cola", "med"])
def test_categories_show_accuracy_once(cli, task):
    lines = cli("diagnose", "tfidf", "--task", task).out.splitlines()
    (header,) = (line for line in lines if line.split()[:2] == ["Category", "Examples"])
    assert header.lower().count("accuracy") == 1


def test_a_weight_on_a_task_outside_the_average_is_refused(cli):
    done = cli("board", "--preset=paper", "--weights=wnli=5")
    assert (done.code, "WNLI is not among the tasks" in done.err) == (2, True)
    advice = done.err.rstrip(".\n").split()[-2:]
    assert "WNLI (weight 5)" in cli("board", "--preset=paper", "--weights=wnli=5", *advice).out
    assert cli("board", "--preset=paper", "--weights=wnli=0").code == 0


def test_a_group_whose_seeds_answer_other_subsets_is_diagnosed_on_what_they_share(cli, glue):
    seeds = [generated.predictions(glue, ["probe"], seed=seed)["probe"] for seed in range(3)]
    for seed, rows in enumerate([np.arange(300), np.arange(200, 754), np.arange(400, 500)]):
        info = store.describe(name=f"s{seed}", group="ours" if seed < 2 else None)
        generated.save(info, {"probe": seeds[seed].on_rows(rows)})
    found = json.loads(cli("diagnose", "ours", "--json").out)
    gold = datasets.gold(glue.tasks["probe"], "dev").labels[200:300]
    expected = np.mean([matthews_corrcoef(gold, one.values[200:300]) for one in seeds[:2]])
    assert (found["partial"], found["overall"]["n"]) == (True, 100)
    assert found["overall"]["score"] == pytest.approx(100 * expected)
    assert "300 of the 754 examples of Probe suite, a partial result" in cli("diagnose", "s0").out
    assert not json.loads(cli("diagnose", "tfidf", "--json").out)["partial"]
    cli("edit", "s2", "--group=ours")
    assert "no example in common" in cli("diagnose", "ours").err
