"""A pair of metrics has one order, whatever the order in the user's file."""

import json

import pytest

from glue_core import store
from tests.pages.looking import words
from tests.pages.test_submit import dropped, saved

SCORES = '{"eval_accuracy": 0.841, "eval_f1": 0.892}'  # as run_glue.py writes them


@pytest.mark.parametrize("task", ["mrpc", "qqp"])
def test_f1_comes_before_accuracy(visit, glue, task):
    at = dropped(visit("submit"), f"{task}_eval_results.json", SCORES)
    assert "F1 89.2, accuracy 84.1" in words(at)
    saved(at, "mine")
    for page in ("model?model=mine", f"?board=Dev&preset=Official&tasks={glue.tasks[task].name}"):
        assert "89.2/84.1" in words(visit(page)) or "F1 89.2, accuracy 84.1" in words(visit(page))


def test_also_in_a_run_that_was_stored_in_the_other_order(visit, glue):
    saved(dropped(visit("submit"), "mrpc_eval_results.json", SCORES), "mine")
    folder = store.find_run(glue, "mine").folder
    card = json.loads((folder / "scorecard.json").read_text())
    card["tasks"]["mrpc"]["metrics"] = dict(sorted(card["tasks"]["mrpc"]["metrics"].items()))
    (folder / "scorecard.json").write_text(json.dumps(card))
    assert list(store.folder.read(folder, glue).card.tasks["mrpc"].metrics) == ["f1", "accuracy"]
