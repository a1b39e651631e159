"""Each page opens on its data, on a laptop and on a phone, and everyone can read it."""

import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

import glue_core
from tests.servers import drawn

AXE = Path(sys.prefix) / "axe.min.js"  # `make .venv/axe.min.js` fetches it
LAPTOP, PHONE = {"width": 1280, "height": 800}, {"width": 390, "height": 844}
GROUNDS = {"dark": "rgb(17, 19, 26)", "light": "rgb(255, 255, 255)"}
# By address: how many pixels down its first row may begin on a laptop.
FIRST_ROWS = {
    "/": 320,
    "/?board=Dev": 320,
    "/tasks": 320,
    "/compare": 480,
    "/diagnostics": 320,
    "/model": 320,
    "/model?model=RoBERTa-base": 320,
    "/examples": 320,
    "/data": 320,
}
FIRST_ROW = """() => Math.min(...[...document.querySelectorAll(
  ".gb-table tbody tr:not(.gb-section), .gb-card, .gb-finding"
)].map(row => row.getBoundingClientRect().top))"""
CUT_OFF = """css => [...document.querySelectorAll(css)].filter(element => {
  const {left, right, width} = element.getBoundingClientRect();
  return !width || left < 0 || right > innerWidth;
}).map(element => element.textContent)"""
SERIOUS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
  .filter(rule => ["serious", "critical"].includes(rule.impact))
  .flatMap(rule => rule.nodes.map(node => `${rule.id}: ${node.html}`))"""


def open_page(page, url, size=LAPTOP):
    page.set_viewport_size(size)
    page.goto(url)
    drawn(page)


def serious_findings(page):
    """What axe-core finds on the whole page, in the dark theme and the light."""
    if not AXE.exists():
        pytest.skip("needs axe-core")
    page.evaluate(AXE.read_text("utf-8"))
    findings = []
    for scheme, ground in GROUNDS.items():
        page.emulate_media(color_scheme=scheme)
        expect(page.locator(".stApp")).to_have_css("background-color", ground)
        expect(page.locator("body")).to_have_css("--gb-paper", expected_paper(ground))
        page.wait_for_function("() => !document.getAnimations().length")
        findings += [(scheme, finding) for finding in page.evaluate(SERIOUS)]
    return findings


def expected_paper(ground):
    return "#" + "".join(f"{int(part):02x}" for part in ground[4:-1].split(","))


@pytest.mark.parametrize(("address", "most"), FIRST_ROWS.items())
def test_a_page_opens_on_its_data_and_passes_axe(page, site, address, most):
    open_page(page, site + address, PHONE)
    assert page.evaluate(FIRST_ROW) < PHONE["height"] - 50
    assert page.evaluate(CUT_OFF, "h1, .gb-tabs a, .gb-tools .gb-notes:not(.gb-hint)") == []
    page.set_viewport_size(LAPTOP)
    expect(page.get_by_role("link", name="Diagnostics")).to_be_in_viewport()
    assert 100 < page.evaluate(FIRST_ROW) <= most
    assert serious_findings(page) == []


def test_submit_and_the_boxes_of_warnings_and_ticks_pass_axe(page, site):
    glue_core.add({"rte": 60.5}, "mine")
    for address in (
        "/submit",
        "/?board=Dev&tasks=RTE&own=true&rows=mine&rows=tfidf",
        "/compare?a=t5-base&b=tfidf&margin=1",
    ):
        open_page(page, site + address)
        assert serious_findings(page) == [], address
    page.evaluate("document.querySelector('.gb-figure b').style.color = '#eee'")
    assert any("color-contrast" in finding for finding in page.evaluate(SERIOUS))


def test_a_and_b_have_one_colour_each_and_a_remark_has_none(page, site):
    def colour(css, part):
        return page.locator(css).first.evaluate("(e, part) => getComputedStyle(e)[part]", part)

    open_page(page, f"{site}/compare?a=tfidf&b=t5-small&view=Nowhere")
    for side in "ab":
        dot = colour(f".gb-track .gb-dot.gb-{side}", "backgroundColor")
        assert colour(f".st-key-side-{side}", "borderTopColor") == dot
    box = "[data-testid='stAlertContainer']:has([data-testid='stAlertContent{}'])"
    remark, warning = (colour(box.format(kind), "backgroundColor") for kind in ("Info", "Warning"))
    assert remark.startswith("rgba(136, 136, 136,") and warning != remark
    assert "Data" not in " ".join(page.get_by_test_id("stTopNavLink").all_inner_texts())


def test_a_phone_shows_every_figure_of_a_comparison_and_of_a_models_errors(page, site):
    for address in ("/compare", "/model?view=Errors"):
        open_page(page, site + address, PHONE)
        expect(page.locator(".gb-dot").last).to_be_visible()
        assert (
            page.evaluate(CUT_OFF, ".gb-table :is(th, td):not(.gb-detail), .gb-dot, .gb-tabs a")
            == []
        )


def test_the_keyboard_leads_from_two_ticks_to_their_comparison(page, site):
    open_page(page, site)
    boxes, focused = page.locator(".gb-rows input"), page.locator(":focus")
    boxes.first.focus()
    for key in (
        "Space",
        "Tab",
        "Shift+Tab",
        "ArrowDown",
        "ArrowDown",
        "Space",
        "Tab",
        "Tab",
        "Tab",
    ):
        page.keyboard.press(key)
    expect(focused).to_have_text("Turing NLR v5")  # past the tray, Tab goes on along the row
    for key in ("Shift+Tab", "Tab"):
        page.keyboard.press(key)
    expect(focused).to_have_text("Compare these two")
    ring = focused.evaluate(
        "link => getComputedStyle(link).outline + getComputedStyle(link).outlineOffset"
    )
    assert "solid 2px" in ring and ring.endswith("2px2px")
    page.keyboard.press("Enter")
    expect(page.get_by_role("combobox", name="Model B", exact=True)).to_have_value("Turing NLR v5")


def test_the_keyboard_leads_from_a_heatmap_to_the_errors(page, site):
    open_page(page, f"{site}/diagnostics")
    expect(page.locator("thead a").first).to_have_css("writing-mode", "horizontal-tb")
    page.locator(".gb-rows td a").first.focus()
    for key in ("ArrowDown", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_role("combobox", name="Category")).to_have_value("Lexical Semantics")
    expect(page.get_by_role("article").first).to_be_in_viewport()
