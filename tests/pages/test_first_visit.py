"""What each page opens on, before the user has chosen anything."""

import re
from urllib.parse import parse_qs, urlsplit

import pytest

import glue_core
from glue_core.render import look
from glue_core.text import rounded
from tests import generated
from tests.pages.looking import (
    address,
    board,
    cards,
    chips,
    headline,
    helps,
    html,
    link,
    region,
    rows,
    words,
)


def models_on(heatmap):
    return rows(region(heatmap, "R3"), "thead")[0][2:]


def figures(at):
    return [" ".join(figure.text.split()) for figure in html(at).all("gb-figure")]


def test_one_line_leads_to_a_comparison_a_failure_and_the_check(visit):
    (line,) = (row for row in html(visit("/")).all("gb-links") if "Start here" in row.text)
    compared, failure, check = (visit(a.attributes["href"]) for a in line.all("a"))
    assert "the gap is significant" in headline(compared)
    assert cards(failure) and all("✗ bart-large-mnli" in card for card in cards(failure))
    assert "CoLA MCC" in [box.label for box in check.text_input]


def test_that_line_gives_way_to_the_users_own_runs(visit):
    glue_core.add({"rte": 60.5}, "mine")
    at = visit("/")
    assert (
        "Start here" not in words(at) and board(visit(link(at, "mine")))["mine"]["Rank"].isdigit()
    )


@pytest.mark.parametrize("page", ["/", "tasks", "compare", "diagnostics", "model", "examples"])
def test_a_page_opens_with_few_menus_and_leads_to_the_data(visit, page):
    at = visit(page)
    assert len(at.selectbox) + len(at.multiselect) + len(at.number_input) <= 3
    assert not (chips(at) or at.warning or at.info)
    assert link(at, "Data").startswith("./data")


@pytest.mark.parametrize("name", ["Dev", "Official test"])
def test_compare_opens_on_every_task_and_a_gap(visit, glue, name):
    generated.add_run(glue, "mine", ["probe"], 0.99)
    verdict = headline(visit("compare", board=name))
    assert re.search(r"on the GLUE score, (and the gap is significant|a clear gap)", verdict)


def test_a_models_opponent_has_as_many_of_its_tasks_as_any(visit):
    assert "b=t5-small" in address(visit(link(visit("model", model="t5-base"), "Compare it")))


def test_the_heatmap_opens_on_the_strong_models_and_the_users_own(visit, glue):
    generated.add_run(glue, "mine", ["probe"], 0.3)
    shown = models_on(visit("diagnostics"))
    assert {"bart-large-mnli", "t5-base", "mine"} <= set(shown) and len(shown) <= 7
    assert not {"majority", "tfidf"} & set(shown)
    on_med = rows(region(visit("diagnostics", set="MED"), "Accuracy"), "thead")[0]
    assert "t5-base" in on_med and "majority" not in on_med  # though majority scores more there


def test_a_models_page_has_its_name_score_rank_and_size(visit):
    at = visit("model", model="t5-base")
    row = board(visit("?board=Dev"))["t5-base"]
    score, rank, size = figures(at)
    assert at.title[0].value == "t5-base" and at.subheader[0].value == "What stands out"
    assert score.startswith("79.1 | GLUE score") and size.startswith("223M")
    assert rank.startswith(f"Rank {row['Rank']} ") and row["Average of 8 tasks"] in rank


def test_a_model_with_some_tasks_has_the_score_that_compare_gives_it(visit):
    (row,) = glue_core.board(only="bert-base-uncased", tasks="cola,mrpc,stsb,rte")
    own = figures(visit("model", model="bert-base-uncased"))[0]
    compared = figures(visit("compare", a="bert-base-uncased", b="t5-base"))[0]
    assert "counting only accuracy on MRPC and Pearson on STS-B" in words(
        visit("model", model="bert-base-uncased")
    )
    assert own.split()[0] == compared.split()[0] == rounded(row["score"])


def test_tasks_spells_out_the_task_and_puts_the_axis_where_the_models_are(visit):
    at = visit("tasks", task="QNLI")
    assert "Question Natural Language Inference" in at.title[0].value
    assert "percentage of answers that are right" in words(at)
    plot = html(at).all("table")[0]
    assert min(float(tick.text) for tick in plot.all("gb-axis")[0].all("i")) > 70
    assert plot.all("gb-off-left") and not plot.all("gb-floor")


def test_an_accuracy_heatmap_has_both_colours(visit):
    cells = region(visit("diagnostics", set="MNLI-m"), "Accuracy").all("td")
    fills = [cell.attributes["style"][-9:] for cell in cells if "style" in cell.attributes]
    low, high = (look.fill("diverging", shade)[:7] for shade in (0, 1))
    for colour in (low, high):
        assert 0.35 < sum(fill.startswith(colour) for fill in fills) / len(fills) < 0.65


def test_the_middle_of_a_scale_lets_the_page_show_through():
    assert look.fill("diverging", 0.5)[7:] == look.fill("sequential", 0)[7:] == "00"


def test_on_a_board_only_the_best_scores_have_a_colour(visit):
    cells = region(visit("/"), "Results on").all("td")
    assert not any("style" in cell.attributes for cell in cells)
    best = [cell for cell in cells if cell.attributes.get("class") == "gb-best"]
    assert best == [cell for cell in cells if cell.all("b")] and len(best) < 30


def test_the_method_waits_behind_a_help_icon(visit):
    at = visit("compare")
    assert "only one training run" in helps(at) and "only one training run" not in words(at)


def test_the_menus_of_two_models_have_plain_labels(visit):
    assert {"Model A", "Model B"} <= {menu.label for menu in visit("compare").selectbox}


def test_only_a_heatmap_with_examples_invites_a_click(visit):
    assert "Click a cell" in words(visit("diagnostics"))
    paper = visit("diagnostics", set="The paper's table")
    assert "Click a cell" not in words(paper)
    assert len(parse_qs(urlsplit(address(paper)).query)["models"]) > 1
