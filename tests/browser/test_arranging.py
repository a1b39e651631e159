"""Sorting, searching, ticking and folding happen in the browser, and the address keeps up."""

import csv
import io
import json
import re
import shutil
from urllib.parse import parse_qs, urlsplit

from playwright.sync_api import expect

import glue_core
from tests import generated
from tests.servers import address_has, drawn


def column(page, selector):
    return page.locator(f".gb-rows tr > {selector}").all_inner_texts()


def query(page):
    return parse_qs(urlsplit(page.url).query)


def opened(page, url):
    """Open a page, and give the list of messages that it sends to the server from then on."""
    sent = []
    page.on("websocket", lambda socket: socket.on("framesent", lambda frame: sent.append(frame)))
    page.goto(url)
    drawn(page)
    sent.clear()
    return sent


def add_250_runs(glue):
    originals = [
        generated.add_run(glue, f"own {n:03}", ["probe"], 0.5 + n / 25, n) for n in range(10)
    ]
    for number in range(10, 250):
        source = originals[number % 10].folder
        record = json.loads((source / "run.json").read_text())
        record["run"]["name"] = f"own {number:03}"
        copy = shutil.copytree(source, source.with_name(f"copy-{number}"))
        (copy / "run.json").write_text(json.dumps(record))


def test_a_sort_covers_all_pages_and_works_by_keyboard(page, glue, site):
    add_250_runs(glue)
    sent = opened(page, f"{site}/?board=Dev&tasks=Probe+suite&search=own")
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 5")).to_be_visible()
    heading = page.locator("thead").get_by_role("link", name="Model")
    heading.focus()
    for order, numbers in (("ascending", range(50)), ("descending", range(249, 199, -1))):
        page.keyboard.press("Enter")
        expect(page.locator(f"th[aria-sort={order}]")).to_have_text("Model")
        assert column(page, "th > a") == [f"own {n:03}" for n in numbers]
        expect(heading).to_be_focused()
    page.locator("thead a:visible").last.click()
    scores = column(page, "td:nth-last-child(2)")
    for _ in range(4):
        page.get_by_role("link", name="Next").click()
        scores += column(page, "td:nth-last-child(2)")
    assert len(scores) == 250
    assert scores == sorted(scores, key=float, reverse=True)
    box = page.locator(".gb-rows input").first
    box.focus()
    page.keyboard.press("Space")
    expect(page.get_by_text("is ranked")).to_be_visible()
    expect(page.get_by_text("Page 5 of 5")).to_be_visible()
    expect(box).to_be_focused()
    assert sent == []


def test_unfolded_rows_come_into_sight_even_on_a_later_page(page, glue, site):
    add_250_runs(glue)
    opened(page, f"{site}/?board=Dev&tasks=Probe+suite")
    first = column(page, "th > a")
    unfolded = page.locator(".gb-rows [data-tags~=more]").first
    for _ in range(2):
        page.get_by_role("link", name="unranked models").click()
        expect(unfolded).to_be_in_viewport()
        page.go_back()
        expect(unfolded).not_to_be_attached()
        assert column(page, "th > a") == first


def test_a_double_click_does_not_open_the_row_that_moves_under_it(page, site):
    sent = opened(page, f"{site}/?board=Dev")
    page.get_by_role("link", name="more reports").first.dispatch_event("click", {"detail": 1})
    page.locator(".gb-rows th > a").first.dispatch_event("click", {"detail": 2})
    drawn(page)
    assert "open" in query(page) and sent == []


def test_the_server_learns_what_the_browser_did_when_it_needs_to(page, site):
    sent = opened(page, f"{site}/?board=Dev")
    whole = query(page)
    page.get_by_role("searchbox").fill(" LSTM")
    page.get_by_role("link", name="RTE acc").dblclick()
    page.get_by_label("Hide published models").check()
    names = column(page, "th > a")
    for name in names[1:3]:
        page.get_by_label(f"Compare {name}", exact=True).last.check()
    arranged = {"search": [" LSTM"], "sort": ["RTE"], "order": ["descending"], "own": ["true"]}
    assert (sent, query(page)) == ([], whole | arranged | {"rows": names[1:3]})

    page.get_by_role("button", name="Save chart").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="SVG").click()
    chart = download.value.path().read_text("utf-8")
    assert [f'Name: {name}"' in chart for name in names] == [False, True, True, False]
    page.keyboard.press("Escape")
    drawn(page)
    assert column(page, "th > a") == names

    page.get_by_role("link", name="Clear").click()
    page.get_by_role("tab", name="Export").click()
    page.get_by_role("link", name="CSV").click()
    drawn(page)  # until then, the last export may stand beside the new one
    expect(page.locator("code")).to_contain_text("Rank,Model")
    exported = csv.DictReader(io.StringIO(page.locator("code").inner_text()))
    assert [row["Model"] for row in exported] == names
    assert arranged.items() <= query(page).items() and "rows" not in query(page)


def test_rows_without_an_average_get_a_reason_in_place_of_a_chart(page, site):
    opened(page, f"{site}/?board=Dev&search=roberta-large-mnli")
    page.get_by_role("button", name="Save chart").click()
    expect(page.get_by_text("There is no chart")).to_be_visible()
    expect(page.get_by_role("button", name="SVG")).to_have_count(0)


def test_gaps_sort_last_and_empty_columns_go(page, site):
    opened(page, f"{site}/?board=Dev&sort=WNLI&preset=Official&more=true")
    heading = page.get_by_role("link", name="WNLI acc")
    for descending in (True, False):
        cells = [text.split("\n")[0] for text in column(page, "td:nth-last-child(2)")]
        known = [float(cell) for cell in cells[: cells.index("–")]]
        assert known == sorted(known, reverse=descending) and set(cells[len(known) :]) == {"–"}
        heading.click()
    page.get_by_role("searchbox").fill("roberta-large-mnli")
    expect(heading).to_have_count(0)
    expect(page.get_by_role("cell", name="48.6")).to_be_visible()
    page.get_by_role("searchbox").fill("no such model")
    expect(page.get_by_role("status").filter(has_text="no such model")).to_be_visible()


def test_a_heatmap_changes_its_measure_and_unfolds_without_the_server(page, site):
    def cell():
        return page.locator("td[title^='t5-base, Passive:']")

    passive = glue_core.diagnose("t5-base", task="cola")["categories"]["Passive"]
    other = glue_core.diagnose("tfidf", task="cola")["categories"]["Passive"]
    sent = opened(page, f"{site}/diagnostics?set=CoLA&models=t5-base&models=tfidf")
    expect(page.get_by_role("rowheader")).to_have_count(16)
    page.get_by_role("link", name="parts of Argument alternations").click()
    expect(cell()).to_have_text(f"{passive['score']:.0f}")
    page.get_by_role("link", name="Accuracy").click()
    expect(cell()).to_have_text(f"{passive['accuracy']:.0f}")
    page.get_by_role("link", name="Gap", exact=True).click()
    assert sent == []
    page.get_by_label("Gap to").select_option("tfidf")
    for reloaded in (False, True):
        if reloaded:
            page.reload()
        expect(cell()).to_have_text(f"{passive['score'] - other['score']:.0f}")
        expect(page.get_by_role("rowheader")).to_have_count(20)
        drawn(page)
    page.go_back()
    expect(cell()).to_have_text(f"{passive['accuracy']:.0f}")
    page.get_by_role("link", name="All categories").click()
    expect(page.get_by_role("rowheader")).to_have_count(79)


def test_the_chart_library_is_loaded_before_a_chart_is_asked_for(page, site):
    with page.expect_response("**/ArrowVegaLiteChart.*.js") as loading:
        page.goto(site)
    assert loading.value.ok
    expect(page.get_by_role("table")).to_be_visible()
    assert page.faults == []


def test_a_heatmap_sorts_by_a_model_and_its_chart_follows(page, site):
    def names():
        return [name.split("\n")[0] for name in column(page, "th")]

    def values(rows=""):
        cells = page.locator(f".gb-rows tr{rows} > td[title^='t5-base,']").all_inner_texts()
        return [int(cell) for cell in cells[1:]]

    def saved_order():
        page.get_by_role("button", name="Save chart").click()
        with page.expect_download() as download:
            page.get_by_role("button", name="SVG").click()
        page.keyboard.press("Escape")
        drawn(page)
        texts = re.findall(r">([^<>]+)</text>", download.value.path().read_text("utf-8"))
        return [text for text in texts if text in ("All", "Logic", "Negation", "Knowledge")]

    def order_on_show():
        keys = page.locator(".gb-rows tr").evaluate_all("rows => rows.map(r => r.dataset.key)")
        return [key for key in keys if key in ("All", "Logic", "Negation", "Knowledge")]

    sent = opened(page, f"{site}/diagnostics?set=AX&models=tfidf&models=t5-base")
    unsorted, control = names(), page.get_by_role("link", name="Sort by t5-base")
    control.focus()
    page.keyboard.press("Enter")
    expect(page.locator("th[aria-sort=ascending]")).to_have_text("t5-base")
    assert names()[:2] == ["All", "Downward monotone"] and values() == sorted(values())
    by_score = names()
    page.get_by_role("link", name="Accuracy").click()
    assert names() != by_score and values() == sorted(values())
    assert sent == []
    assert saved_order() == order_on_show()

    page.get_by_role("link", name="Main categories").click()
    page.get_by_role("link", name="parts of Logic").click()
    control.click()
    address_has(page, "order=descending", "open=Logic")
    page.reload()
    drawn(page)
    groups = values(":not([data-parent])")
    assert groups == sorted(groups, reverse=True)
    parents = page.locator(".gb-rows tr[data-key=Logic] + tr")
    expect(parents).to_have_attribute("data-parent", "Logic")
    assert saved_order() == order_on_show()
    control.click()
    page.get_by_role("link", name="All categories").click()
    assert names() == unsorted and "sort" not in query(page)


def test_three_ticks_lead_to_their_wins_and_to_the_heatmap_that_most_have(page, site):
    names = ["t5-base", "bert-base-uncased", "DeBERTa-V3-Large"]
    opened(page, f"{site}/?board=Dev&more=true")
    for name in names:
        page.get_by_label(f"Compare {name}", exact=True).last.check()
    page.get_by_role("link", name="Who beats whom").click()
    drawn(page)
    wins = page.get_by_role("region", name="Who beats whom")
    expect(wins).to_be_in_viewport()
    assert sorted(wins.get_by_role("rowheader").all_inner_texts()) == sorted(names)
    page.go_back()
    drawn(page)
    page.get_by_role("link", name="Their heatmap").click()
    drawn(page)
    expect(page.get_by_role("link", name="Sort by")).to_have_count(2)
    expect(page.get_by_role("alert").filter(has_text=names[2])).to_be_visible()
    assert (query(page)["set"], query(page)["models"]) == (["CoLA"], names)
