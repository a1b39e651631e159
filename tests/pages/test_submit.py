import numpy as np
import pytest
from streamlit import config

import app
from glue_core import corpus, store
from glue_core.hosting import quota, teams
from glue_core.predictions import Predictions
from tests import generated
from tests.generated import hide_labels
from tests.pages.looking import button, field, words


@pytest.fixture
def values(glue):
    generated.install(glue, ["rte"])
    return generated.predictions(glue, ["rte"], 0.9)["rte"].values


def dropped(at, name, text):
    at.file_uploader[0].upload(name, text.encode()).run()
    assert not at.exception, at.exception[0].stack_trace
    return at


def saved(at, name, label="Save"):
    field(at, "Name").set_value(name)
    button(at, label).click().run()
    assert not at.exception, at.exception[0].stack_trace
    return at


def test_drop_name_save_and_land_on_the_row(visit, glue, values):
    at = dropped(visit("submit"), "rte.tsv", generated.tsv(glue.tasks["rte"], values))
    assert "1 task scored" in words(at)
    saved(at, "mine")
    assert at.title[0].value == "Leaderboard"
    assert "**mine** is ranked" in words(at)
    again = dropped(visit("submit"), "rte.tsv", generated.tsv(glue.tasks["rte"], values))
    assert "very predictions of mine" in words(again)
    assert "already a run named" in saved(again, "mine").error[0].value


def test_a_label_order_is_fixed_in_place(visit, values):
    at = dropped(visit("submit"), "rte.txt", "\n".join(map(str, 1 - values)))
    assert "1 problem to fix" in words(at)
    button(at, "Read the numbers as not").click().run()
    assert "1 task scored" in words(at)


def test_a_column_is_chosen_in_place(visit, glue, values):
    names = np.array(glue.tasks["rte"].labels)
    rows = "".join(f"{i},{names[v]},{names[1 - v]}\n" for i, v in enumerate(values))
    at = dropped(visit("submit"), "rte.csv", "id,pred_a,pred_b\n" + rows)
    next(box for box in at.selectbox if box.label.startswith("Which column")).select("pred_a").run()
    assert "1 task scored" in words(at)


def test_a_run_is_renamed_and_deleted(visit, glue):
    generated.add_run(glue, "before", ["probe"])
    at = saved(visit("submit", view="Your runs"), "after", "Save changes")
    assert "after" in store.catalogue(glue).runs
    button(at, "Yes, delete it").click().run()
    assert not {"before", "after"} & set(store.catalogue(glue).runs)


@pytest.mark.parametrize("why", ["teams", "address"])
def test_a_hosted_board_is_read_only_for_visitors(visit, why):
    teams.add_team("some") if why == "teams" else config.set_option("server.address", "0.0.0.0")
    for page in ("submit", "data"):
        at = visit(page)
        assert not at.file_uploader
        assert [found.label for found in at.button] == ["Sign in"]


def test_a_team_pays_before_it_sees_a_hidden_score(visit, glue):
    labels = np.arange(3000) % 2
    hide_labels(glue, labels)
    token, text = teams.add_team("ours"), generated.tsv(glue.tasks["rte"], np.arange(3000) % 3 % 2)
    at = dropped(visit("submit", token), "RTE.tsv", text)
    assert "0 tasks scored" in words(at)
    assert "**ours** is ranked" in words(saved(at, "ours", "Submit"))
    assert quota.left(teams.teams()["ours"]) == 1
    assert "ours" not in visit("leaderboard").dataframe[0].value["Model"].tolist()
    assert "no runs yet" in words(visit("submit", teams.add_team("theirs"), view="Your runs"))


def test_pages_show_nothing_of_hidden_labels(visit, glue, monkeypatch, tmp_path):
    """Two sets of labels that give two runs the same scores must give the same pages."""
    a, b = np.arange(3000) % 2, np.arange(3000) // 2 % 2
    first, seen = np.where(np.arange(3000) < 2000, a, b), []
    for number, labels in enumerate([first, np.roll(first, 1000)]):
        monkeypatch.setenv("GLUEBOARD_HOME", str(tmp_path / str(number)))
        hide_labels(glue, labels)
        teams.add_team("team")
        for name, values in {"a": a, "b": b}.items():
            store.save(store.RunInfo(name=name, split="test"), {"rte": Predictions(values)})
        query = {
            "board": "Official test",
            "task": "RTE",
            "tasks": ["RTE"],
            "on": "Official test",
            "from": "RTE",
            "run": "a",
            "models": ["a"],
            "a": "a",
            "b": "b",
        }
        drawn = [visit(page, **query) for page in app.PAGES]
        drawn += [visit(page, view="Export", **query) for page in ("leaderboard", "compare")]
        seen.append([(words(at), [table.value.to_csv() for table in at.dataframe]) for at in drawn])
        assert "a is ahead of b" in words(drawn[2])
        assert "cannot be tested" in words(drawn[2])
        assert corpus.gold(glue.tasks["rte"], "test") is None
    assert seen[0] == seen[1]
