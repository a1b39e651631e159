"""Categories on every page, and the defaults that show the strong runs."""

import pytest

import glue_core
from glue_core import datasets, store
from tests import generated
from tests.pages.looking import (
    address,
    board,
    button,
    cards,
    control,
    html,
    link,
    region,
    rows,
    tabs,
    words,
)


def test_diagnostics_lists_every_set_with_what_it_tests(visit):
    lines = dict(one.split(" · ") for one in control(visit("diagnostics"), "Set").options)
    mnli = ["MNLI-m", "MNLI-m: agreement", "MNLI-mm"]
    assert list(lines)[:7] == ["AX", "CoLA", *mnli, "Probe suite", "MED"]
    assert len(set(lines.values())) == len(lines)


def test_it_opens_on_a_set_that_the_run_has_answered(visit, real, glue):
    assert "set=AX" in address(visit("diagnostics"))
    assert "set=CoLA" in address(visit("diagnostics", model="bert-base-uncased"))
    generated.add_run(glue, "mine", ["mnli_mismatched"])
    assert "set=MNLI-mm" in address(visit("diagnostics"))
    at = visit("diagnostics", model="t5-base")
    assert "set=AX" in address(at)
    assert "model=t5-base" in address(control(at, "Set").set_value("MED").run())


def test_without_the_categories_their_examples_offer_the_download(visit, shared, glue):
    datasets.import_corpus(glue, shared / "glue/glue_data/CoLA")
    generated.add_run(glue, "mine", ["cola"])
    for page in (
        "diagnostics?set=CoLA",
        "diagnostics?set=CoLA&view=Phenomenon&model=t5-base&category=Passive",
        "examples?task=CoLA&category=Passive",
        "model?model=mine&view=Errors",
        "compare?a=mine&b=t5-base&view=Categories",
    ):
        at = visit(page)
        assert "The categories of CoLA are not on this machine" in words(at), page
        assert button(at, "Download the data")
    assert "What stands out" in words(visit("model", model="t5-base"))


def test_a_model_leads_to_its_failures_in_a_category(visit, real):
    at = visit(link(visit("model", model="t5-base", view="Errors"), "CoLA"))
    wrong = glue_core.diagnose("t5-base", task="cola", failures="Passive")["failures"]
    failures = visit(link(at, f"{len(wrong)} of 114"))
    assert f"**{len(wrong)} of 114 wrong**" in words(failures)
    assert wrong[0]["sentence"] in cards(failures)[0]


def test_compare_finds_a_strong_opponent_and_their_categories(visit, real):
    groups = visit(link(visit("compare", a="bert-base-uncased"), "Errors"))
    assert "of 78** categories" in words(groups) and "detail=Main+categories" in address(groups)
    assert "b=t5-base" in address(visit("compare", a="distilbert-sst2"))


def test_the_dev_board_has_runs_in_sight_and_others_to_rank_or_compare_in_one_click(visit, glue):
    page = html(visit("leaderboard", board="Dev"))
    assert page.all("gb-pinned")[0].all("a")[0].text == "t5-base"
    lines = {line.all("a")[0].text: line for line in page.all("gb-rows")[0].all("tr")}
    to_rank, to_compare = (a.attributes["href"] for a in lines["bert-base-uncased"].all("a")[1:])
    assert board(visit(to_rank))["bert-base-uncased"]["Rank"].isdigit()
    (answered,) = (e.scores for e in store.entries(glue, "dev") if e.name == "bert-base-uncased")
    assert f"on the average of {len(answered)} tasks" in words(visit(to_compare))


@pytest.mark.parametrize("tagged", [True, False])
def test_a_challenge_set_works_on_every_page(visit, cli, tmp_path, tagged):
    toml = generated.CHALLENGE if tagged else generated.CHALLENGE.replace('tags = "trick"', "")
    cli("benchmark", "add", generated.challenge_set(tmp_path, toml))
    glue_core.add({"swaps": ["entailment", "neutral", "neutral"] * 20}, "a")
    glue_core.add({"swaps": ["entailment", "neutral"] * 30}, "b")
    for page in (
        "leaderboard?board=Dev&tasks=swaps",
        "tasks?task=swaps",
        "compare?a=a&b=b",
        "diagnostics",
        "model?model=a",
        "examples?task=swaps",
        "submit?template=swaps",
        "data",
    ):
        at = visit(page)
        assert "swaps" in words(at) + address(at), page
        for shown in (at, *map(visit, tabs(at))):
            assert not shown.error and "There is no" not in words(shown), page


def test_visitors_of_a_shared_board_cannot_add_categories(visit, cli):
    assert visit("diagnostics", set="Add your own").get("file_uploader")
    cli("team", "add", "ours")
    at = visit("diagnostics", set="Add your own")
    assert "only its host" in words(at) and not at.get("file_uploader")


def test_the_heatmap_has_each_categorys_size_and_plain_scores(visit):
    grid = region(visit("diagnostics", set="CoLA"), "Matthews correlation on CoLA")
    size, *scores = next(cells[1:] for cells in rows(grid) if cells[0] == "Imperative")
    assert size == "12"
    assert all(-100 <= int(score) <= 100 for score in scores)
