"""What a team may save in one submission."""

import numpy as np
import pytest

from glue_core import store, submissions
from glue_core.errors import InputError
from glue_core.ingest import ReadOptions, Upload
from glue_core.server import quota, teams
from glue_core.server.access import MOST_RUNS_AT_ONCE, Visitor
from glue_core.store import archive
from glue_core.submissions.describing import destination
from tests import generated


def member(name):
    return Visitor(hosted=True, team=teams.team_of(teams.add_team(name)))


def table(glue, models):
    rows = "".join(f"{model},60,70\n" for model in models)
    return submissions.plan(Upload("t.csv", f"Model,CoLA,RTE\n{rows}".encode()), glue)


def refusal(visitor, plan):
    """The code with which both a trial and a save are refused, at no cost."""
    codes = set()
    for attempt in (visitor.trial, visitor.save):
        with pytest.raises(InputError) as refused:
            attempt(plan)
        codes.add(refused.value.notice.code)
    assert quota.left(teams.teams()[visitor.team.name]) == 2
    (code,) = codes
    return code


def test_a_table_costs_one_submission_and_is_private(glue):
    runs = member("red").save(table(glue, "abc")).runs
    assert [(run.info.team, run.info.private) for run in runs] == [("red", True)] * 3
    assert quota.left(teams.teams()["red"]) == 1
    too_many = table(glue, [f"model {n}" for n in range(MOST_RUNS_AT_ONCE + 1)])
    assert refusal(member("blue"), too_many) == "too_many_runs"


def test_no_team_overwrites_anothers_run(glue):
    member("red").save(table(glue, "ab").to(destination(publish=True)))
    blue = member("blue")
    assert refusal(blue, table(glue, "bc").to(destination(replace=True))) == "not_your_run"
    assert refusal(blue, table(glue, "b").to(destination(into="b"))) == "not_your_run"
    assert refusal(blue, table(glue, "ab")) == "name_in_use"
    assert store.find_run(glue, "b").info.team == "red"


def test_one_submission_buys_one_look_at_hidden_labels(glue):
    generated.hide_labels(glue, np.arange(3000) % 2)
    files = [
        Upload(f"seed{seed}/RTE.tsv", generated.tsv(glue.tasks["rte"], answers).encode())
        for seed, answers in enumerate(np.random.default_rng(0).integers(0, 2, (2, 3000)))
    ]
    plan = submissions.plan(files, glue, ReadOptions(pattern="seed{seed}"), download=False)
    assert refusal(member("red"), plan.to(destination(name="a"))) == "several_hidden_runs"


def test_a_team_cannot_add_exported_runs(glue):
    generated.install(glue, ["rte"])
    export = archive.write(glue, [generated.add_run(glue, "mine", ["rte"])])
    plan = submissions.plan(Upload("runs.zip", export), glue)
    assert refusal(member("red"), plan) == "export_on_host"
