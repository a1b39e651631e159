"""The pages for visitors who have only scores: filters, estimates and the check."""

import glue_core
from tests.pages.looking import address, board, button, control, html, link, region, rows, words

LORA = "RoBERTa-base + LoRA"


def test_all_methods_on_a_backbone_are_two_clicks_from_the_first_page(visit):
    at = visit(link(visit(link(visit("/"), "Dev")), "RoBERTa-base"))
    lines = board(at)
    assert lines[LORA]["Rank"] == "1" and "DeBERTa-V3-Large" not in lines
    assert "§" in lines[LORA]["RTE"] and "§" not in lines[LORA]["CoLA"]
    assert lines[LORA]["95% CI"].startswith("≈") and "Average of 7 tasks" in lines[LORA]
    assert "DeBERTa-V3-Large" in board(visit(link(at, "RoBERTa-base ✕")))


def test_each_published_dev_row_links_to_its_source(visit):
    lines = html(visit("/", board="Dev")).all("gb-rows")[0].all("tr")
    cited = [line for line in lines if "published" in line.attributes.get("data-tags", "")]
    assert len(cited) == 175
    assert all(line.all("gb-source")[0].attributes["href"].startswith("https://") for line in cited)


def test_a_mistyped_filter_says_so_and_can_be_removed(visit):
    at = visit("/", board="Dev", where="backbone=roberta")
    assert "RoBERTa-base" in at.error[0].value and board(visit(link(at, "roberta ✕")))


def test_a_baseline_of_the_paper_leads_to_its_page_and_back(visit):
    filtered = visit("/", board="Official test", where="family=2018 baseline")
    assert len(board(filtered)) == 17
    page = visit(link(filtered, "GenSen"))
    assert "1804.07461" in words(page) and len(board(visit(link(page, "Rank ")))) == 17
    assert "baselines" not in " ".join(nav.text for nav in html(page).all("nav"))


def test_the_official_board_shows_which_leaders_are_within_noise(visit):
    lines = rows(region(visit("/", view="Uncertainty"), "The leaders"))
    outcomes = [line[-1] for line in lines[1:]]
    assert outcomes[:5] == ["within noise"] * 5 and outcomes[-1] == "clear"
    assert all("≈" in line[1] for line in lines)


def test_a_comparison_names_the_protocol_before_the_verdict(visit):
    elements = visit("compare", a="RoBERTa-base", b=LORA).main
    text = " ".join(each.value for each in elements if each.type in ("warning", "subheader"))
    assert text.index("fine-tuned on MNLI") < text.index("On the other 5") < text.index("by 0.9")


def test_a_typed_score_is_checked_and_saved_only_if_asked(visit, home):
    at = visit("/", view="Check")
    control(at, "RTE acc").set_value("60").run()
    control(at, "CoLA MCC").set_value("0").run()
    control(at, "Backbone").set_value("RoBERTa-base").run()
    strips = region(at, "Your scores")
    assert [line[3] for line in rows(strips)] == ["collapsed", "low"]
    assert len(strips.all("gb-band")) == len(strips.all("gb-dot")) == 2
    assert len(strips.all("gb-other")) == 14 + 13
    control(at, "gap to a paper").set_value(LORA).run()
    assert "about 79" in words(at) and "about 79" in words(visit(address(at)))
    assert not list(home.glob("runs/*/*"))
    button(at, "Save as a run").click().run()
    assert address(at).startswith("./submit") and not list(home.glob("runs/*/*"))


def test_a_bad_score_keeps_the_boxes(visit):
    at = visit("/", view="Check", backbone="BERT-base", **{"score-rte": "<b>"})
    assert at.error and control(at, "RTE acc").value == "<b>"


def test_the_model_page_and_tasks_show_the_band_of_the_check(visit):
    glue_core.add({"rte": 62.1}, "mine", metadata={"backbone": "bert-base-uncased"})
    low, high = glue_core.check("mine")["tasks"]["rte"]["usual"]
    assert f"{low:.1f} to {high:.1f}" in words(visit("model", model="mine", view="Usual"))
    for at in (visit("model", model="mine"), visit("tasks", task="RTE", board="Dev")):
        lines = (line for line in html(at).all("tr") if "62.1" in line.text)
        (band,) = next(each for each in lines if each.text.split()[0] in ("mine", "RTE")).all(
            "gb-band"
        )
        assert f"{low:.1f} to {high:.1f}" in band.attributes["title"]


def test_the_leaders_keep_their_marks_and_one_backbone_is_charted_by_what_it_trains(visit):
    filtered = {"board": "Dev", "where": "backbone=RoBERTa-base"}
    at = visit("/", view="Uncertainty", **filtered)
    assert "§" in rows(region(at, "The leaders"))[0][1] and "fine-tuned on MNLI" in words(at)
    assert "axis=trainable" in address(visit("/", view="Size", **filtered))
    assert "backbone=RoBERTa-base&" in address(visit("/", view="Check", **filtered)) + "&"


def test_a_run_without_a_backbone_leads_to_the_check_with_its_scores(visit):
    glue_core.add({"rte": 62.1}, "mine")
    at = visit(link(visit("model", model="mine"), "Are these scores usual"))
    assert control(at, "RTE acc").value == "62.1"
