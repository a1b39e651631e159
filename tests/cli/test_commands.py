import json

import pytest

from glue_core.cli import PANELS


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
