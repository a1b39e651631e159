"""A control changes what it says, and keeps the user's other choices."""

import csv
import io
from urllib.parse import parse_qs, urlsplit

import pytest

import glue_core
from glue_core.analysis.average import average_of
from glue_core.results.leaderboard import board as question
from tests import generated, sweeps
from tests.pages.looking import (
    address,
    board,
    cards,
    chips,
    code,
    control,
    html,
    link,
    opened,
    region,
    rows,
    words,
)
from tests.pages.test_counts import listed, number


def query(at):
    return parse_qs(urlsplit(address(at)).query)


def rank_it(at, name):
    (line,) = (
        tr for tr in html(at).all("gb-rows")[0].all("tr") if tr.attributes["data-key"] == name
    )
    return next(a.attributes["href"] for a in line.all("a") if a.text == "Rank it")


@pytest.fixture
def swept(glue, tmp_path):
    generated.install(glue, ["rte", "mrpc"])
    sweeps.write(tmp_path / "out", glue, ["rte", "mrpc"], {"lora": 0.8}, sweeps.RATES[:2], (1, 2))
    glue_core.add(tmp_path / "out", pattern=sweeps.PATTERN)


def test_rank_it_keeps_the_average_so_a_cited_baseline_keeps_its_score(visit, swept):
    ranked = visit(rank_it(visit("?board=Dev&weight-rte=2"), "lora"))
    assert (query(ranked)["preset"], query(ranked)["tasks"]) == (["Paper"], ["MRPC", "RTE"])
    assert query(ranked)["weight-rte"] == ["2"]
    assert all(board(ranked)[name]["Rank"].isdigit() for name in ("lora", "RoBERTa-base"))
    ranked = visit(rank_it(visit("?board=Dev&preset=Official&tasks=RTE&tasks=QQP"), "lora"))
    assert (query(ranked)["preset"], query(ranked)["tasks"]) == (["Official"], ["RTE"])


def test_rank_it_stays_under_every_setting(visit, swept):
    at = visit("?board=Dev&select=none")
    name = next(name for name in board(at) if name.startswith("lora (lr="))
    ranked = visit(rank_it(at, name))
    assert board(ranked)[name]["Rank"].isdigit() and not ranked.warning
    assert "Every setting" in chips(ranked)


def test_rank_it_ranks_every_unranked_row_of_the_dev_board(visit):
    at = visit("?board=Dev")
    links = {
        name: rank_it(at, name)
        for name, row in board(at).items()
        if "Rank it" in row["Average of 8 tasks"]
    }
    one_of_each = {href.partition("&rows=")[0]: name for name, href in links.items()}
    assert len(one_of_each) > 5
    for name in one_of_each.values():
        assert board(visit(links[name]))[name]["Rank"].isdigit(), name


@pytest.mark.parametrize("page", ["/?board=Dev&", "compare?"])
def test_another_average_keeps_tasks_and_weights(visit, page):
    at = visit(f"{page}tasks=RTE&tasks=CoLA&weight-rte=2")
    control(opened(at), "Average").set_value("Official").run()
    assert (query(at)["tasks"], query(at)["weight-rte"]) == (["RTE", "CoLA"], ["2"])
    control(opened(at), "Average").set_value("Small tasks").run()  # which is a choice of tasks
    assert "tasks" not in query(at) and query(at)["weight-rte"] == ["2"]


def test_each_choice_has_a_chip_that_takes_it_back(visit):
    choices = "preset=Official&tasks=RTE&tasks=MRPC&weight-rte=2&metric-mrpc=F1&rank-by=Mean+rank"
    at = visit(f"?board=Dev&{choices}&select=none")
    assert len(chips(at)) == 6
    for text, href in chips(at).items():
        left = chips(visit(href))
        assert text not in left and len(left) == 5


def test_export_them_takes_the_ticks_after_rows_were_put_in_order(visit):
    ticks = "rows=tfidf&rows=t5-small&rows=t5-base"
    at = visit(f"?board=Dev&paper-rows=cbow&paper-rows=majority&cited=cbow&rules=cbow&{ticks}")
    exported = visit(f"{link(at, 'Export them')}&{ticks}&format=CSV")
    names = [row["Model"] for row in csv.DictReader(io.StringIO(code(exported)))]
    assert names == ["t5-base", "t5-small", "tfidf"] and not exported.warning


def test_export_has_its_preview_before_any_menu(visit):
    at = visit("?board=Dev&view=Export")
    assert html(at).all("gb-paper") and not (at.multiselect or at.text_input)
    assert [menu.label for menu in at.selectbox] == ["Benchmark"]


def test_the_chart_of_ticked_rows_has_the_unranked_ones_too(glue):
    result = question.board(average_of(glue), "dev")
    ticked = [row for row in result.rows if row.entry.name in ("bert-base-uncased", "t5-base")]
    assert [row.rank is None for row in ticked] == [False, True]
    plotted = result.of_ticked(ticked).figure().rows
    assert len(plotted) == 2 and len(plotted[0].average.parts) == 4


def test_on_another_task_examples_chooses_its_model_again(visit, real):
    at = visit("examples?task=CoLA")
    assert query(at)["models"] == ["bert-base-uncased"]
    control(at, "Task").set_value("QQP").run()
    assert query(at)["models"] == ["t5-base"] and query(at)["outcome"] == ["Wrong"]
    assert cards(at) and not (at.warning or at.info)


def test_on_another_task_examples_keeps_the_users_model(visit, real):
    at = visit("examples?task=SST-2&models=distilbert-sst2&models=tfidf")
    control(at, "Task").set_value("RTE").run()
    assert query(at)["models"] == ["distilbert-sst2", "tfidf"]
    assert "distilbert-sst2" in at.info[0].value and not at.warning


def test_another_model_keeps_the_tab_only_if_it_has_it(visit, glue, swept):
    history = {"rte": [{"epoch": 1, "accuracy": 60}, {"epoch": 2, "accuracy": 62}]}
    generated.add_run(glue, "logged", ["rte"], history=history)
    for tab, then in (("Training", "Findings"), ("Errors", "Errors")):
        at = visit("model", model="logged", view=tab)
        assert not at.info
        control(at, "Model").set_value("t5-base").run()
        assert query(at)["view"] == [then] and not (at.warning or at.info)


def test_the_margin_is_a_question_on_the_page(visit):
    at = visit("compare?a=t5-small&b=t5-base")
    control(opened(at), "worse than A?").set_value(1).run()
    assert list(chips(at)) == ["Is B at most 1 point worse than A?"]
    assert "t5-base is no more than 1 point worse than t5-small" in at.success[0].value


def test_a_margin_that_lacks_tasks_offers_those_that_both_have(visit, cli):
    at = visit("compare?a=t5-base&b=bert-base-uncased&margin=20")
    assert "Undecided" in at.warning[-1].value
    assert visit(link(at, "Judge only")).success
    assert (
        "--tasks cola,mrpc,stsb,rte"
        in cli("compare", "t5-base", "bert-base-uncased", "--margin=20").out
    )


def test_a_margin_does_not_offer_the_tasks_that_are_chosen(visit, glue):
    generated.install(glue, ["mnli_matched", "rte"])
    generated.add_run(glue, "half", ["mnli_matched", "rte"])
    at = visit("compare?a=t5-base&b=half&margin=50&tasks=MNLI&tasks=RTE")
    assert parse_qs(urlsplit(link(at, "Judge only")).query)["tasks"] == ["RTE"]


def test_the_flips_of_a_margin_are_those_that_the_tasks_open(visit, real):
    at = visit("compare?a=t5-base&b=bert-base-uncased&tasks=RTE&tasks=CoLA&margin=1")
    links = [a for a in html(at).all("a") if "Only+A" in a.attributes["href"] and a.text.isdigit()]
    counts = [number(a.text) for a in links]
    assert counts == [listed(visit(a.attributes["href"])) for a in links]
    assert f"{sum(counts)} examples flipped from right to wrong" in words(at)


def test_a_row_without_the_one_task_is_not_said_to_have_0_of_1(visit):
    lines = rows(region(visit("?board=Dev&tasks=QQP"), "Results on"))
    reasons = {cell.partition("| ")[2] for line in lines for cell in line if "Rank it" in cell}
    assert "has other tasks" in reasons and not any("0 of" in reason for reason in reasons)


def test_categories_on_test_say_that_no_run_has_answered_test(visit, glue, cli, tmp_path):
    generated.install(glue, ["mrpc"], "test")
    (table := tmp_path / "mine.csv").write_text("index,odd\n0,0\n1,1\n3,1\n")
    cli("tags", "add", table, "--task", "mrpc", "--split", "test")
    assert "No run has answered MRPC test yet" in words(visit("diagnostics", set="MRPC: mine"))
