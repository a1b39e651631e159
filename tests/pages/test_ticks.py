"""Whichever models are ticked, the table of wins has those, and says which it leaves out."""

import pytest

import glue_core
from glue_core.results.leaderboard import wins
from glue_core.text import rounded
from tests import generated
from tests.pages.looking import address, control, html, link, opened, region, rows, words


def ticking(visit, *names, **query):
    return visit("leaderboard", **{"board": "Dev", "view": "Uncertainty", **query}, rows=[*names])


def table(at):
    """The cells by row and by column."""
    shown = region(at, "Who beats whom")
    headings = rows(shown, "thead")[0][1:]
    return {name: dict(zip(headings, cells, strict=True)) for name, *cells in rows(shown)}


def test_runs_and_groups_are_resampled_and_published_models_are_estimated(visit):
    at = ticking(visit, "tfidf", "cbow", "DeBERTa-V3-Large", "DeBERTa-XXL + LoRA")
    cells = table(at)
    assert list(cells) == ["DeBERTa-V3-Large", "DeBERTa-XXL + LoRA", "cbow", "tfidf"]
    assert cells["DeBERTa-V3-Large"]["DeBERTa-XXL + LoRA"] == "within noise"
    assert cells["DeBERTa-V3-Large"]["cbow"] == "wins"
    assert cells["cbow"]["DeBERTa-V3-Large"] == "loses"
    assert int(cells["cbow"]["tfidf"][:-1]) + int(cells["tfidf"]["cbow"][:-1]) == 100


@pytest.mark.parametrize("rank_by", ["Mean score", "Mean rank", "Rescaled from floor"])
def test_published_models_alone_have_a_table(visit, rank_by):
    names = ["ERNIE", "GLUE Human Baselines", "Vega v1"]
    at = ticking(visit, *names, board="Official test", **{"rank-by": rank_by})
    assert sorted(table(at)) == names
    assert table(at)["Vega v1"]["GLUE Human Baselines"] == "wins"


def test_models_without_the_boards_average_meet_on_the_tasks_that_they_have(visit):
    names = ["roberta-large-mnli", "nli-deberta-v3-xsmall", "t5-small"]
    at = ticking(visit, *names, "distilbert-sst2")
    ranked = glue_core.board(preset="paper", tasks="mnli,rte", only=names)
    assert {name: cells["Its score"].rstrip("§") for name, cells in table(at).items()} == {
        row["name"]: rounded(row["score"]) for row in ranked
    }
    assert "distilbert-sst2" in at.info[0].value
    assert "tasks=MNLI" in link(at, "100%")


def test_partial_runs_are_led_to_their_shared_examples(visit, glue):
    generated.install(glue, ["rte"])
    names = [f"few {n}" for n in range(3)]
    for n, name in enumerate(names):
        generated.add_partial(glue, name, {"rte": range(100)}, 0.9 - n / 5, n)
    at = ticking(visit, *names)
    assert "no table of wins" in words(at) and "Who beats whom" not in words(at)
    assert list(table(visit(link(at, "Compare the runs")))) == names


def test_a_partial_run_is_offered_no_heatmap(visit, glue):
    generated.install(glue, ["cola"])
    generated.add_partial(glue, "few", {"cola": range(100)})

    def has_heatmap(name, **query):
        page = html(visit("leaderboard", board="Dev", **query))
        row = next(line for line in page.all("tr") if line.attributes.get("data-key") == name)
        offered = {a.attributes.get("data-heatmap") for a in page.all("a")}
        return bool(offered & set(row.attributes["data-tags"].split()))

    assert has_heatmap("tfidf")
    assert not (has_heatmap("few") or has_heatmap("few", examples="Shared"))


def test_more_ticks_than_the_table_holds_are_named(visit, monkeypatch):
    monkeypatch.setattr(wins, "MOST_CHOSEN", 2)
    at = ticking(visit, "tfidf", "t5-small", "t5-base")
    assert list(table(at)) == ["t5-base", "t5-small"]
    assert "tfidf" in at.info[0].value


def test_ticked_models_stay_on_the_heatmap_of_another_set_until_all_are_shown(visit):
    at = visit("diagnostics?set=AX&models=tfidf&models=t5-base&keep-models=true&sort=tfidf")
    at = visit(address(control(at, "Set").set_value("CoLA").run()))
    assert rows(region(at, "Matthews"), "thead")[0][2:] == ["tfidf", "t5-base"]
    assert "keep-models" not in address(visit(link(opened(at), "Show all")))


def test_a_sort_by_a_model_that_is_not_on_the_heatmap_is_dropped(visit):
    at = visit("diagnostics?set=AX&models=tfidf&sort=t5-base&order=sideways")
    assert "t5-base" in at.info[0].value
    assert "sort" not in address(at) and "order" not in address(at)
