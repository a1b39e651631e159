"""A table of scores on Submit."""

import json

import numpy as np
import pytest

from glue_core import store
from glue_core.errors import InputError
from glue_core.hosting import quota, teams
from glue_core.hosting.access import Visitor
from glue_core.store import RunInfo
from tests import generated
from tests.generated import hide_labels
from tests.pages.looking import button, control, words

TABLE = "| Model | RTE | MRPC |\n|---|---|---|\n| a <b> | 70±2 | 91/88 |\n| \\*b\\* | 60 | 89/85 |"


def own(glue):
    return {name: run.info for name, run in store.catalogue(glue).runs.items() if not run.built_in}


def test_a_team_answers_the_question_and_pays_once_for_the_table(visit, glue):
    at = visit("submit", teams.add_team("ours"))
    at.file_uploader[0].upload("results.md", TABLE.encode()).run()
    assert "MRPC (?/?)" in words(at)
    assert not [found for found in at.button if found.label.startswith("Submit")]
    control(at, "91/88").set_value("accuracy then F1").run()
    control(at, "Split").set_value("test").run()
    before = quota.left(teams.teams()["ours"])
    button(at, "Submit 2 models").click().run()
    assert not at.exception
    run = own(glue)["*b*"]
    assert run.reported["mrpc"] == {"f1": 85, "accuracy": 89}
    assert (run.split, run.team, run.private) == ("test", "ours", True)
    assert quota.left(teams.teams()["ours"]) == before - 1


def test_a_table_cannot_take_anothers_run_or_stand_in_for_hidden_labels(glue):
    scores = {"reported": {"cola": {"matthews_correlation": 60.0}}}
    teams.add_team("ours")
    generated.save(RunInfo(name="theirs", team="theirs", **scores), {})
    hide_labels(glue, np.arange(3000) % 2)
    visitor, first = Visitor(True, teams.teams()["ours"]), RunInfo(name="first", **scores)
    hidden = RunInfo(name="second", split="test", reported={"rte": {"accuracy": 99.0}})
    for others, replace, message in [
        ([RunInfo(name="theirs", **scores)], True, "not your run"),
        ([RunInfo(name="theirs", **scores)], False, "already a run"),
        ([hidden], False, "labels of RTE are hidden"),
        ([RunInfo(name=str(n), **scores) for n in range(50)], False, "takes 50"),
    ]:
        with pytest.raises(InputError, match=message):
            visitor.submit_table([first, *others], replace=replace)
    with pytest.raises(InputError, match="token"):
        Visitor(True).submit_table([first])
    assert list(own(glue)) == ["theirs"]
    assert not teams.teams()["ours"].submitted


def test_a_training_log_gets_a_menu_for_its_epoch(visit, glue):
    log = [{"epoch": n, "step": n, "eval_accuracy": score} for n, score in ((1, 0.7), (2, 0.6))]
    at = visit("submit")
    at.file_uploader[0].upload(
        "trainer_state.json", json.dumps({"log_history": log}).encode()
    ).run()
    control(at, "Which evaluation counts?").set_value("last").run()
    assert at.session_state["_draft"].general(glue).epoch == "last"
