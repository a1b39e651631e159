"""What a click is refused is announced, so that it is in sight, with advice that can be taken."""

import pytest

from glue_core import store
from glue_core.errors import InputError
from glue_core.server import quota, teams
from pages.shared import frame
from tests import generated
from tests.pages.looking import button, control, words
from tests.pages.test_submit import dropped, saved
from tests.pages.test_your_runs import renamed

SCORES = ("rte_eval_results.json", '{"eval_accuracy": 0.66}')


@pytest.fixture
def announced(monkeypatch):
    """The errors that were announced."""
    errors = []

    def note(message):
        if isinstance(message, InputError):
            errors.append(message.notice)

    monkeypatch.setattr(frame, "announce", note)
    return errors


def test_a_built_in_name_is_answered_with_a_free_one(visit, glue, announced):
    at = saved(dropped(visit("submit"), *SCORES), "t5-base")
    (refusal,) = announced
    assert refusal.code == "name_in_use" and "Save as" not in refusal.message
    saved(at, free := refusal.message.split("'")[-2])
    assert not store.find_run(glue, free).built_in


def test_renaming_and_restoring(visit, glue, announced):
    generated.add_run(glue, "old", ["probe"])
    generated.remove(glue, "old")
    generated.add_run(glue, "mine", ["probe"], group="old")
    at = saved(visit("submit", view="Your runs", run="mine"), "t5-base", "Save changes")
    assert control(at, "Name").value == "t5-base"  # what was typed is kept
    renamed(visit("submit", view="Your runs", group="old"), "group", "cbow")
    button(visit("submit", view="Your runs"), "Restore").click().run()
    assert [error.message.split("'")[1] for error in announced] == ["t5-base", "cbow", "old"]


def test_an_option_far_down_the_page(visit, glue, announced):
    at = dropped(visit("submit"), "rte.txt", "entailment\n" * 277)
    control(at, "Change a file").set_value("rte.txt").run()
    control(at, "Task").set_value("cola").run()
    assert len(announced) == 1 and button(at, "Save").disabled


def test_a_damaged_zip_of_data(visit, announced):
    at = visit("data")
    at.file_uploader[0].upload("data.zip", b"PK\x03\x04 cut off").run()
    assert not button(at, "Import").click().run().file_uploader[0].value
    assert len(announced) == 1


@pytest.mark.parametrize(
    ("table", "advice"),
    [("id,a,b\nx,1,0\ny,0,1", "named index"), ("index,label\n0,entailment\n1,neutral", "Columns")],
)
def test_a_table_of_categories(visit, announced, table, advice):
    at = visit("diagnostics", set="Add your own", task="Probe suite")
    button(dropped(at, "tags.csv", table), "Add the categories").click().run()
    (refusal,) = announced
    assert advice in refusal.message and frame.FOLD not in refusal.message


def test_a_team_without_submissions_cannot_submit_and_is_told_when(visit):
    token = teams.add_team("ours", quota=1)
    saved(dropped(visit("submit", token), *SCORES), "first", "Submit")
    assert quota.left(teams.teams()["ours"]) == 0
    at = dropped(visit("submit", token), *SCORES)
    assert button(at, "Submit").disabled and "24 h 0 min" in at.error[0].value


def test_a_partial_run_is_told_what_it_has(visit, glue):
    generated.install(glue, ["rte", "cola"])
    at = visit("submit")
    for key, answers in generated.predictions(glue, ["rte", "cola"]).items():
        dropped(at, f"{key}.tsv", generated.tsv(glue.tasks[key], answers.values[:100]))
    assert "Scored on part of **CoLA and RTE** (dev)." in words(at)
    assert at.warning
