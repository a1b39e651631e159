"""A table of scores on Submit."""

import json

import numpy as np
import pytest

from glue_core import store
from glue_core.server import quota, teams
from glue_core.store import RunInfo
from tests import generated
from tests.generated import hide_labels
from tests.pages.looking import button, control, words
from tests.pages.test_submit import dropped, saved

TABLE = "| Model | RTE | MRPC |\n|---|---|---|\n| a <b> | 70±2 | 91/88 |\n| \\*b\\* | 60 | 89/85 |"


def own(glue):
    return {name: run.info for name, run in store.catalogue(glue).runs.items() if not run.built_in}


def test_a_team_answers_the_question_and_pays_once_for_the_table(visit, glue):
    at = visit("submit", teams.add_team("ours"))
    at.file_uploader[0].upload("results.md", TABLE.encode()).run()
    assert "MRPC (?/?)" in words(at)
    assert button(at, "Submit").disabled
    control(at, "MRPC's two numbers?").set_value("accuracy then F1").run()
    control(at, "Split").set_value("test").run()
    before = quota.left(teams.teams()["ours"])
    button(at, "Submit 2 runs").click().run()
    assert not at.exception
    run = own(glue)["*b*"]
    assert run.reported["mrpc"] == {"f1": 85, "accuracy": 89}
    assert (run.split, run.team, run.private) == ("test", "ours", True)
    assert quota.left(teams.teams()["ours"]) == before - 1


def test_a_corrected_table_is_asked_about_again(visit):
    at = dropped(visit("submit"), "results.md", TABLE)
    control(at, "MRPC's two numbers?").set_value("accuracy then F1").run()
    assert not button(at, "Save").disabled
    assert button(dropped(at, "results.md", TABLE.replace("91/88", "88/91")), "Save").disabled


def test_a_table_cannot_take_anothers_run_or_stand_in_for_hidden_labels(visit, glue):
    scores = {"reported": {"cola": {"matthews_correlation": 60.0}}}
    token = teams.add_team("ours")
    generated.save(RunInfo(name="theirs", team="theirs", **scores), {})
    generated.save(RunInfo(name="mine", team="ours", **scores), {})
    hide_labels(glue, np.arange(3000) % 2)
    at = dropped(visit("submit", token), "results.csv", "Model,CoLA\nfirst,50\ntheirs,70")
    for replace in (False, True):
        control(at, "of the same names").set_value(replace).run()
        assert button(at, "Submit").click().run().error
    many = "".join(f"\nm{n},50" for n in range(51))
    for table in ("Model,RTE (test)\na,99\nb,98", f"Model,CoLA{many}"):
        assert dropped(at, "results.csv", table).error and button(at, "Submit").disabled
    assert set(own(glue)) == {"theirs", "mine"}
    assert not teams.teams()["ours"].submitted


def test_two_tables_of_one_name_are_two_rows_of_your_runs(visit, glue):
    for first, second in ("ab", "cd"):
        at = dropped(visit("submit"), "results.csv", f"Model,CoLA\n{first},50\n{second},70")
        button(at, "Save").click().run()
    at = dropped(visit("submit"), "fixed.csv", "Model,CoLA\nb,71\ne,20")
    control(at, "of the same names").set_value(True).run()
    button(at, "Save").click().run()
    tables = {name: info.table for name, info in own(glue).items()}
    assert tables == dict.fromkeys("abe", "results.csv") | dict.fromkeys("cd", "results.csv (2)")


@pytest.mark.parametrize(
    "typed",
    [
        "CoLA: 62.6\nSST-2: 93.1",
        "Model\tCoLA\tSST-2\nx\t62.6\t93.1",
        "|CoLA|SST-2|\n|-|-|\n|62.6|93.1|",
    ],
)
def test_scores_are_typed_or_pasted(visit, glue, typed):
    at = visit("submit")
    at.text_area[0].set_value(typed)
    saved(button(at, "Read them").click().run(), "mine")
    reported = own(glue)["mine"].reported
    assert reported == {"cola": {"matthews_correlation": 62.6}, "sst2": {"accuracy": 93.1}}


def test_the_epoch_of_a_training_log_is_chosen(visit, glue):
    log = [{"epoch": n, "step": n, "eval_accuracy": score} for n, score in ((1, 0.7), (2, 0.6))]
    for epoch, score in (("last", 60), ("best", 70)):
        at = dropped(visit("submit"), "rte/trainer_state.json", json.dumps({"log_history": log}))
        saved(control(at, "Epoch").set_value(epoch).run(), epoch)
        assert own(glue)[epoch].reported["rte"]["accuracy"] == pytest.approx(score)
