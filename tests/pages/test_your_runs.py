"""Runs, groups and tables of scores under Your runs."""

import pytest

from glue_core import store
from glue_core.server import teams
from glue_core.server.access import NotAllowedError, Visitor
from glue_core.store import marking
from tests import generated
from tests.pages.looking import address, button, control, html, link, rows, words


@pytest.fixture(autouse=True)
def saved():
    runs = {
        "alone": {},
        "lora-1": {"group": "lora"},
        "lora-2": {"group": "lora"},
        "paper-a": {"table": "paper"},
        "paper-b-1": {"table": "paper", "group": "paper-b"},
        "paper-b-2": {"table": "paper", "group": "paper-b"},
    }
    for name, details in runs.items():
        generated.save(store.RunInfo(name=name, reported={"rte": {"accuracy": 70}}, **details), {})


def stored(glue):
    runs = store.catalogue(glue).runs.values()
    return {run.name: run.info.group for run in runs if not run.built_in}


def opened(visit, name):
    return visit(link(visit("submit", view="Your runs"), name))


def renamed(at, kind, name):
    control(at, f"Name of the {kind}").set_value(name)
    return button(at, "Rename").click().run()


def test_scores_count_as_tasks_whether_or_not_their_metric_is_named(visit, glue):
    named = {"reported": {"rte": {"accuracy": 70}, "sst2": {"accuracy": 90}}}
    generated.save(store.RunInfo(name="four", unnamed={"qqp": 88, "mnli": 85}, **named), {})
    every = dict.fromkeys(glue.scored, 80)
    generated.save(store.RunInfo(name="nine", unnamed=every), {})
    tasks = {row[0]: row[1] for row in rows(html(visit("submit", view="Your runs")))}
    assert tasks["four"].startswith("SST-2, QQP, MNLI and RTE")
    assert tasks["nine"].startswith("All 9 tasks")


def test_the_trash_says_what_marks_hold(visit, glue, cli):
    probe = glue.tasks["probe"]
    marking.save(marking.card(probe, "test", 3), ["irony"], "Why?", doubtful=False)
    marking.save(marking.card(probe, "test", 3), [], "", doubtful=False)
    for shown in (words(visit("submit", view="Your runs")), cli("restore").out):
        assert all(part in shown for part in ("example 3", "'irony'", "1 note"))


def test_a_group_and_a_table_are_one_row_each(visit):
    (table,) = html(visit("submit", view="Your runs")).all("table")
    assert sorted(row[0].split()[0] for row in rows(table)) == ["alone", "lora", "paper"]
    assert [row[0] for row in rows(html(opened(visit, "lora")))] == ["lora-1", "lora-2"]


@pytest.mark.parametrize(("name", "left"), [("lora", 4), ("paper", 3)])
def test_they_are_deleted_and_restored_together(visit, glue, name, left):
    before, at = stored(glue), opened(visit, name)
    button(at, f"Delete {len(before) - left} runs").click().run()
    assert len(stored(glue)) == left
    button(at, "Undo").click().run()
    assert stored(glue) == before


def test_they_are_renamed_together_but_never_merged(visit, glue):
    at = opened(visit, "lora")
    assert address(renamed(at, "group", "paper-b")).endswith("group=lora")
    assert address(renamed(at, "group", "dora")).endswith("group=dora")
    renamed(opened(visit, "paper"), "table", "2019")
    assert stored(glue) == {
        "alone": None,
        "lora-1": "dora",
        "lora-2": "dora",
        "2019-a": None,
        "2019-b-1": "2019-b",
        "2019-b-2": "2019-b",
    }


def test_a_team_cannot_reach_anothers_group(visit, glue):
    scores = {"reported": {"rte": {"accuracy": 70}}}
    generated.save(store.RunInfo(name="theirs-1", group="theirs", team="red", **scores), {})
    at = visit("submit", teams.add_team("blue"), view="Your runs", group="theirs")
    assert [found.label for found in at.button] == ["Sign out"]
    blue = Visitor(True, teams.teams()["blue"])
    with pytest.raises(NotAllowedError), blue.changing(glue, ["theirs-1"]):
        pass
