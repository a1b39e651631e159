"""What a hosted board keeps from visitors and from other teams."""

import numpy as np
import pytest

from glue_core import store
from glue_core.errors import NameInUseError
from glue_core.predictions import Predictions
from glue_core.render import report
from glue_core.results.model.report import Report
from glue_core.server import teams
from glue_core.server.access import Visitor
from pages.submit import run_forms
from tests import generated
from tests.pages.looking import board, button, cards, control, helps, tabs, words

TASKS = ["rte", "stsb", "probe"]


@pytest.fixture
def tokens(glue):
    generated.install(glue, TASKS[:2])
    for seed, name in enumerate(("kept", "shared")):
        generated.add_run(glue, name, TASKS, seed=seed, team="red", scores_only=name == "kept")
    return {name: teams.add_team(name) for name in ("red", "blue")}


def test_scores_alone_keep_their_rank_and_interval(visit, tokens):
    def row(token):
        return board(visit("leaderboard", token, board="Dev", tasks=["RTE", "STS-B"]))["kept"]

    ours, theirs = row(tokens["red"]), row(None)
    assert list(ours.values()) == list(theirs.values())
    assert "not its predictions" in words(visit("model", board="Dev", model="kept"))
    compared = visit("compare", board="Dev", a="shared", b="kept", tasks=["RTE", "STS-B"])
    assert "The predictions of kept are not published" in helps(compared)


def test_only_its_team_reads_its_answers(visit, tokens):
    def answers(model, token):
        return model in " ".join(cards(visit("examples", token, task="RTE", models=model)))

    assert answers("kept", tokens["red"]) and answers("shared", tokens["blue"])
    assert not answers("kept", None) and not answers("kept", tokens["blue"])


@pytest.mark.parametrize(
    "address",
    [
        "leaderboard?board=Dev&tasks=RTE&examples=Shared",
        "model?board=Dev&model=kept",
        "compare?board=Dev&a=shared&b=kept&tasks=RTE",
        "tasks?board=Dev&task=RTE&model=kept",
        "diagnostics?set=Probe+suite&model=kept",
    ],
)
def test_no_page_needs_the_predictions_that_it_does_not_have(visit, tokens, address):
    """The visitor's copy of the run has none, so a page that reached for them would fail."""
    at = visit(address)
    for page in (at, *map(visit, tabs(at)[1:])):
        assert not page.error, words(page)


def test_a_visitors_copy_holds_nothing_but_scores(glue, tokens):
    constant = {"rte": Predictions(np.zeros(277, np.int16))}
    assert generated.extend(
        store.describe(name="kept", team="red"), constant, replace=True
    ).card.warnings
    run = Visitor(hosted=True).run(glue, "kept")
    assert (run.predictions, run.folder, run.card.warnings) == ({}, None, ())
    assert not any(task.confusion or task.categories for task in run.card.tasks.values())
    entry = store.entry_of("kept", [run])
    assert "not its predictions" in report.write(Report(entry, (entry,), list(glue.tasks.values())))
    assert set(Visitor(hosted=False).run(glue, "kept").predictions) == set(TASKS)


@pytest.mark.parametrize("damaged", ["predictions-*", "run.json"])
def test_a_damaged_runs_name_is_for_its_own_team(visit, glue, tokens, damaged):
    run = generated.add_run(glue, "secret-plan", ["rte"], team="red", private=True)
    generated.damage(run, damaged)
    for token in (None, tokens["blue"]):
        shown = words(visit("data", token))
        assert "1 run on this board cannot be read" in shown
        assert "secret" not in shown
    with pytest.raises(NameInUseError, match=r"already a run named 'secret-plan'. Choose[^.]*\.$"):
        generated.add_run(glue, "secret-plan", ["rte"], team="blue")
    # Without run.json, nothing says whose it was.
    assert ("secret" in words(visit("data", tokens["red"]))) == (damaged != "run.json")


@pytest.mark.parametrize(
    "address",
    [
        "examples?task=RTE&models=kept",
        "tasks?board=Dev&task=RTE&model=kept",
        "diagnostics?set=Probe+suite&model=kept",
        "leaderboard?board=Dev&tasks=RTE&examples=Shared",
    ],
)
def test_a_page_says_why_it_lacks_the_answers(visit, tokens, address):
    shown = words(visit(address))
    assert "are not published" in shown
    assert "There is no" not in shown


def test_partial_scores_alone_cannot_be_compared_and_that_is_said(visit, glue, tokens):
    generated.add_partial(glue, "few", {"rte": range(100)}, team="red", scores_only=True)
    assert "has not published" in words(visit("compare", board="Dev", a="few", b="shared"))


def test_a_seed_keeps_its_published_answers_beside_one_that_has_none(visit, glue, tokens):
    generated.update(glue, "kept", "shared", group="mixed")
    assert "shared" in cards(visit("examples", task="RTE", models="shared"))[0]
    for address in ("tasks?board=Dev&task=RTE", "diagnostics?set=Probe+suite"):
        assert "There is no" not in words(visit(f"{address}&model=shared"))


def test_a_form_left_open_does_not_publish_a_run_again(visit, glue, tokens):
    at = visit("submit", tokens["red"], view="Your runs", run="shared")
    generated.update(glue, "shared", private=True, metadata={"lr": 1})  # as from another tab
    control(at, "Description").set_value("Better words")
    button(at, "Save changes").click().run()
    info = store.find_run(glue, "shared").info
    assert (info.description, info.private, info.metadata) == ("Better words", True, {"lr": 1})
    assert control(at, "Who can see it?").value == run_forms.TEAM


@pytest.mark.parametrize(
    ("choice", "seen"),
    [(run_forms.TEAM, []), (run_forms.SCORES, [False]), (run_forms.PREDICTIONS, [True])],
)
def test_one_choice_says_who_sees_a_run(visit, glue, tokens, choice, seen):
    generated.update(glue, "shared", private=choice != run_forms.TEAM)
    at = visit("submit", tokens["red"], view="Your runs", run="shared")
    control(at, "Who can see it?").set_value(choice)
    button(at, "Save changes").click().run()
    runs = Visitor(hosted=True).runs(glue)
    assert [bool(run.predictions) for run in runs if run.name == "shared"] == seen


def test_a_task_that_is_added_to_a_public_run_is_not_published_unasked(visit, glue, tokens):
    generated.install(glue, ["wnli"])
    at = visit("submit", tokens["red"])
    at.file_uploader[0].set_value([("WNLI.txt", b"0\n1\n" * 35 + b"0\n", "text/plain")]).run()
    control(at, "Save as").set_value("More tasks of a run").run()
    control(at, "Which run?").set_value("shared").run()
    button(at, "Add to shared").click().run()
    run = Visitor(hosted=True).run(glue, "shared")
    assert ("wnli" in run.card.tasks, run.predictions) == (True, {})


def test_the_next_team_does_not_find_the_last_ones_files(visit, glue, tokens):
    at = visit("submit", tokens["red"])
    at.file_uploader[0].set_value([("RTE.txt", b"entailment\n" * 277, "text/plain")]).run()
    assert "RTE score on dev" in words(at)
    button(at, "Sign out").click().run()
    control(at, "token").set_value(tokens["blue"])
    button(at, "Sign in").click().run()
    assert at.file_uploader and "RTE score on dev" not in words(at)
