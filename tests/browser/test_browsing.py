"""A long board folds in the browser, and a score is checked without a file."""

import pytest
from playwright.sync_api import expect

import glue_core
from glue_core.analysis.average import average_of
from glue_core.results.leaderboard.board import board
from tests.servers import address_has, drawn

LORA = "RoBERTa-base + LoRA"


def names(page):
    return page.locator(".gb-rows tr").evaluate_all("rows => rows.map(row => row.dataset.key)")


def line(page, name):
    return page.locator(f'.gb-rows tr[data-key="{name}"]')


def test_reports_fold_and_the_rest_wait_behind_one_link(page, site, glue):
    glue_core.add({"rte": 60.5}, "mine")
    page.goto(f"{site}/?board=Dev")
    drawn(page)
    first = names(page)
    assert len(first) <= 66 and {"mine", "t5-base", LORA} <= set(first)
    assert not {"tfidf", "RoBERTa-base + VeRA", "RoBERTa-base + LoReFT"} & set(first)
    line(page, LORA).get_by_role("link", name="more reports").dblclick()
    for heading in ("Rank", "CoLA MCC"):
        page.locator("thead").get_by_role("link", name=heading).click()
        now = names(page)
        place = now.index(LORA)
        assert set(now[place + 1 : place + 4]) == set(now) - set(first) != set()
    page.get_by_role("link", name="unranked models").click()
    expect(page.locator(".gb-rows [data-tags~=more]").first).to_be_in_viewport()
    everything = names(page)
    assert {"tfidf", "RoBERTa-base + VeRA"} <= set(everything)
    page.reload()
    drawn(page)
    assert names(page) == everything
    page.get_by_role("tab", name="Export").click()
    expect(page.locator(".gb-paper tbody tr")).to_have_count(len(everything))
    for _ in range(2):
        page.go_back()
        drawn(page)
    assert "tfidf" not in names(page)
    page.get_by_role("searchbox").fill("galore")
    every = board(average_of(glue), "dev").rows
    assert set(names(page)) == {row.entry.name for row in every if "GaLore" in row.entry.name}
    expect(page.locator("thead").get_by_role("link", name="AX R3")).to_be_hidden()


def test_the_filter_menus(page, site):
    page.goto(f"{site}/?board=Dev")
    drawn(page)
    page.get_by_role("button", name="Options").click()
    for menu, option in (("Family", "Prompted"), ("Year", "2023"), ("Family", "Any")):
        page.get_by_role("combobox", name=menu).click()
        page.get_by_role("option", name=option).last.click()
        drawn(page)
    expect(page.locator(".gb-chips a")).to_have_text(["2023 ✕"])
    expect(line(page, "DeBERTaV3-base + AdaLoRA 1.27M")).to_be_attached()
    expect(line(page, "DeBERTa-V3-Large")).not_to_be_attached()


def test_from_a_typed_score_to_a_saved_run(page, site, home):
    page.goto(site)
    drawn(page)
    page.get_by_role("tab", name="Check my score").click()
    page.get_by_label("CoLA MCC").fill("53")
    page.keyboard.press("Enter")
    page.get_by_role("combobox", name="Backbone").fill("bert-base-uncased")
    page.get_by_role("option").first.click()
    for _ in range(2):
        expect(page.get_by_text("CoLA is usual")).to_be_visible()
        expect(page.locator(".gb-strip .gb-dot")).to_be_in_viewport()
        address_has(page, "score-cola=53", "backbone=BERT-base")
        page.reload()
    assert not list(home.glob("runs/*/*"))
    page.get_by_role("button", name="Save as a run").dblclick()
    page.get_by_role("button", name="Save", exact=False).first.click()
    expect(page.get_by_text("is ranked")).to_be_visible()
    assert glue_core.check("My BERT-base")["tasks"]["cola"]["score"] == pytest.approx(53)
