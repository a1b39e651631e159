"""Nothing is shown to a board's visitors until its owner publishes it."""

import os
import stat

import numpy as np
import pytest

import glue_core
from glue_core import store
from glue_core.server import sign_ins, teams
from glue_core.server.access import Visitor
from tests import generated
from tests.refusals import raises_code


@pytest.fixture
def file(glue, tmp_path):
    """Write a task's predictions, and return the path."""
    generated.install(glue, ["rte", "wnli"])

    def write(key, seed=0):
        values = generated.predictions(glue, [key], seed=seed)[key].values
        (tmp_path / f"{key}.tsv").write_text(generated.tsv(glue.tasks[key], values))
        return tmp_path / f"{key}.tsv"

    return write


@pytest.fixture
def shown(glue):
    """What a visitor without a token gets of the run 'mine'."""

    def look():
        run = next((run for run in Visitor(hosted=True).runs(glue) if run.name == "mine"), None)
        if run is None:
            return "nothing"
        return "predictions" if run.predictions else "scores"

    return look


def test_the_first_team_does_not_open_the_hosts_runs(glue, cli, file, shown):
    cli("add", file("rte"), "--name", "mine")
    assert shown() == "predictions"  # a read-only board, which has no teams
    token = cli("team", "add", "red").out.strip()
    assert shown() == "nothing"
    theirs = Visitor(hosted=True, team=teams.team_of(token))
    assert all(run.built_in for run in theirs.runs(glue))
    assert "mine" in [row["name"] for row in glue_core.board(tasks="rte")]
    teams.revoke_team("red")
    assert shown() == "nothing"


@pytest.mark.parametrize(
    ("flag", "publish", "expected"),
    [("--publish", True, "predictions"), ("--publish-scores", "scores", "scores")],
)
def test_add_and_edit_publish(cli, file, shown, flag, publish, expected):
    teams.add_team("red")
    steps = [
        (lambda: cli("add", file("rte"), "--name", "mine", flag), expected),
        (lambda: cli("edit", "mine", "--description", "Public."), expected),
        (lambda: cli("edit", "mine", "--private"), "nothing"),
        (lambda: cli("edit", "mine", flag), expected),
        (lambda: glue_core.edit("mine", publish=False), "nothing"),
        (lambda: glue_core.add(file("wnli"), into="mine"), "nothing"),
        (lambda: glue_core.add(file("rte"), name="mine", replace=True, publish=publish), expected),
    ]
    for step, after in steps:
        step()
        assert shown() == after


@pytest.mark.parametrize(
    ("task", "way"), [("wnli", "--into"), ("rte", "--into"), ("rte", "--name")]
)
def test_new_predictions_of_a_public_run_are_not_published_unasked(cli, file, shown, task, way):
    teams.add_team("red")
    cli("add", file("rte"), "--name", "mine", "--publish")
    done = cli("add", file(task, seed=1), way, "mine", "--replace")
    assert (shown(), "only the scores" in done.out) == ("scores", True)
    cli("add", file(task, seed=2), way, "mine", "--replace", "--publish")
    assert shown() == "predictions"


def test_a_restored_version_is_no_more_public_than_the_present_one(cli, file, shown):
    teams.add_team("red")
    cli("add", file("rte"), "--name", "mine", "--publish")
    cli("add", file("rte", seed=1), "--name", "mine", "--replace")
    cli("edit", "mine", "--private")
    assert cli("restore", "mine").code == 0
    assert shown() == "nothing"


@pytest.mark.parametrize("team", [None, "red"])
def test_a_run_from_another_machine_arrives_private(glue, cli, shown, tmp_path, team):
    teams.add_team("red")
    generated.add_run(glue, "mine", ["probe"], team=team, host_published=team is None)
    assert shown() == "predictions"
    cli("export", "mine", "-o", tmp_path / "runs.zip")
    cli("remove", "mine")
    assert cli("add", tmp_path / "runs.zip").code == 0
    assert shown() == "nothing"


def test_a_team_sees_and_restores_only_its_own_trash(glue, cli):
    red, blue = (Visitor(True, teams.team_of(teams.add_team(name))) for name in ("red", "blue"))
    generated.add_run(glue, "hosts", ["probe"])
    generated.add_run(glue, "reds", ["probe"], team="red", private=True)
    cli("remove", "hosts", "reds")
    (item,) = red.deleted(glue)
    assert (item.name, blue.deleted(glue), Visitor(True).deleted(glue)) == ("reds", [], [])
    with raises_code("not_your_run"):
        blue.restore(glue, [item])
    red.restore(glue, [item])
    assert store.find_run(glue, "reds").info.private


@pytest.mark.skipif(os.name == "nt", reason="needs permission bits")
def test_only_their_owner_can_read_secrets(glue, home, cli):
    usual = os.umask(0)
    try:
        for labels in (np.arange(3000) % 2, np.arange(3000) // 2 % 2):
            generated.hide_labels(glue, labels)
        assert cli("restore", "rte-hidden").code == 0
        sign_ins.start(teams.add_team("red"))
    finally:
        os.umask(usual)
    files = (path for path in home.rglob("*") if path.is_file() and path.suffix != ".lock")
    secrets = [path for path in files if path.name not in (".lock", "part.json")]
    assert len(secrets) == 4  # the labels, their other version, the teams and the sign-ins
    assert {stat.S_IMODE(path.stat().st_mode) for path in secrets} == {0o600}
