"""Links, Back, Forward, reload and copied addresses, on real data."""

import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.servers import address_has, drawn, local_page

BOARD = "/?board=Dev&tasks=RTE&tasks=MRPC&tasks=CoLA&weight-rte=2&more=true"
# All that the user sees: the words, and what each control holds. Charts draw in their own time.
SHOWN = """() => {
  const main = document.querySelector("[data-testid='stMain']").cloneNode(true);
  main.querySelectorAll("[data-testid='stVegaLiteChart'], [data-testid='stElementToolbar'], style")
    .forEach(part => part.remove());
  const inputs = [...document.querySelectorAll("[data-testid='stMain'] input")];
  const held = inputs.map(input => input.type == "checkbox" ? input.checked : input.value);
  return main.textContent + held.join();
}"""

pytestmark = pytest.mark.usefixtures("real")


def view(page):
    drawn(page)
    expect(page.get_by_test_id("stSkeleton")).to_have_count(0)
    return page.url, page.evaluate(SHOWN)


def expect_view(page, wanted):
    try:  # `expect` alone would wait longer, since it looks again only now and then
        page.wait_for_function("url => location.href == url", arg=wanted[0])
    finally:
        expect(page).to_have_url(wanted[0], timeout=1000)
    drawn(page)
    try:  # parts of Streamlit load late
        page.wait_for_function(f"wanted => ({SHOWN})() == wanted", arg=wanted[1], timeout=10_000)
    finally:
        assert page.evaluate(SHOWN) == wanted[1]


def link(name, within="[data-testid='stMain']"):
    return lambda page: page.locator(f"{within} a").filter(has_text=name).first


def menu(name):
    return lambda page: page.get_by_test_id("stTopNavLink").filter(has_text=name).first


def cell(model, category):
    return lambda page: page.locator(f"td[title^='{model}, {category}:'] a")


def compare_two(page):
    for name in ("tfidf", "t5-small"):
        page.get_by_label(f"Compare {name}", exact=True).last.check()
    expect(page.get_by_role("link", name="Compare these two")).to_be_visible()
    return page.get_by_role("link", name="Compare these two")


# Each kind of link, and words that only the view behind it has.
JOURNEY = [
    (compare_two, "tfidf is ahead of t5-small"),
    (link("RTE", "table"), "77 of 277 examples"),
    (link("Its page", ".st-key-side-b"), "What stands out"),
    (link("Read the", "section:has-text('Similar models')"), "Beside "),
    (menu("Tasks"), "is best on CoLA"),
    (lambda page: page.locator(".gb-heatmap td a").nth(1), "unacceptable → acceptable"),
    (menu("Diagnostics"), "Click a cell"),
    (cell("t5-small", "Double negation"), "10 of 28 wrong"),
    (menu("Leaderboard"), "tie for the top score"),
    (link("ERNIE", "table"), "Its neighbours"),
    (link("Compare with StructBERT"), "ERNIE is ahead of StructBERT"),
    (link("Its page", ".st-key-side-a"), "Its neighbours"),
    (link("Rank 5"), "ERNIE is ranked 5"),
    (link("Dev", "nav"), "leads on dev"),
    (link("Uncertainty", "[role=tablist]"), "Who beats whom"),
    (lambda page: page.locator(".gb-heatmap td a").first, "is ahead of"),
]
# On each page of the journey, the view with the most in its address.
RELOADED = {
    "77 of 277 examples",
    "What stands out",
    "Beside ",
    "unacceptable → acceptable",
    "10 of 28 wrong",
    "Who beats whom",
}


def test_every_kind_of_link_twice_in_one_visit(page, site):
    """The first lap goes Back and Forward at each step. The second double-clicks, and reloads.

    A reload starts a new session from the address alone, so it must show what the first lap did.
    """
    page.goto(site + BOARD)
    start, first_lap = view(page), []

    def back_to_the_start():
        """Each click added one entry to the history, and no more."""
        page.evaluate(f"history.go(-{len(JOURNEY)})")
        expect(page).to_have_url(f"{start[0]}&rows=tfidf&rows=t5-small")
        drawn(page)
        page.get_by_role("link", name="Clear").click()
        expect_view(page, start)

    for target, words in JOURNEY:
        clicked, before = target(page), view(page)
        clicked.click()
        drawn(page)
        expect(page.get_by_text(words).first).to_be_attached()
        first_lap.append(view(page))
        page.go_back()
        expect_view(page, before)
        page.go_forward()
        expect_view(page, first_lap[-1])
    back_to_the_start()
    for (target, words), wanted in zip(JOURNEY, first_lap, strict=True):
        target(page).dblclick()
        expect_view(page, wanted)
        assert len(page.evaluate("getSelection().toString()")) < 100
        if words in RELOADED:
            page.reload()
            expect_view(page, wanted)
    back_to_the_start()


def test_a_heatmap_cell_forgets_the_filters_of_the_last_one(page, site):
    page.goto(f"{site}/diagnostics")
    drawn(page)
    cell("t5-base", "Datives")(page).click()
    page.locator(".gb-heatmap td a").first.click()
    expect(page.get_by_text("entailment → entailment ✕")).to_be_visible()
    page.get_by_role("button", name="Sort and filter").click()
    page.get_by_role("combobox", name="Domain").click()
    page.get_by_role("option", name="News").click()
    expect(page.get_by_text("News ✕")).to_be_visible()
    page.keyboard.press("Escape")
    page.get_by_role("tab", name="Heatmap").click()
    cell("t5-small", "Double negation")(page).click()
    expect(page.get_by_text("10 of 28 wrong")).to_be_visible()


def test_quick_clicks_all_count(page, site):
    page.goto(site)
    drawn(page)
    page.get_by_label("Search", exact=True).fill("bert")
    page.get_by_role("link", name="Dev", exact=True).click()
    page.get_by_role("tab", name="Export").dispatch_event("click")
    expect(page.get_by_text("on the GLUE dev set").first).to_be_attached()
    drawn(page)
    assert all(part in page.url for part in ("board=Dev", "search=bert", "view=Export"))


def test_each_benchmark_has_its_own_choices_and_the_menu_keeps_it(page, site):
    page.goto(f"{site}/?tasks=RTE")
    before = view(page)
    page.get_by_role("combobox", name="Benchmark").click()
    page.get_by_role("option", name="SuperGLUE").click()
    expect(page.get_by_text("(SuperGLUE score)")).to_be_visible()
    address_has(page, "benchmark=SuperGLUE")
    superglue = view(page)
    menu("Tasks")(page).click()
    expect(page.get_by_text("best on BoolQ")).to_be_visible()
    for earlier in (superglue, before):
        page.go_back()
        expect_view(page, earlier)


# Streamlit loads each component's script from a Blob, and runs them in no fixed order.
LATE_TABLES = """window.Blob = class extends Blob {
  constructor(parts, options) {
    if (`${parts?.[0]}`.startsWith("// Put markup on the page")) {
      window.tablesAreLate = true;
      const draw = parts[0].replace("export default function", "function draw");
      parts = [`${draw}\\nexport default (table) => void setTimeout(draw, 300, table);`];
    }
    super(parts, options);
  }
}"""


def test_back_restores_the_ticks_and_the_place_even_if_the_table_comes_late(page, site):
    page.add_init_script(LATE_TABLES)
    page.goto(f"{site}/?rows=ERNIE")
    drawn(page)
    assert page.evaluate("window.tablesAreLate")
    name = page.get_by_role("link", name="BERT on STILTs", exact=True)
    name.hover()
    place, before = name.bounding_box(), view(page)
    for leave in (name, link("Dev", "nav")(page)):
        leave.dispatch_event("click")
        assert view(page) != before
        page.go_back()
        assert view(page) == before
        assert page.get_by_label("Compare ERNIE", exact=True).is_checked()
        assert name.bounding_box() == place


@pytest.mark.parametrize(("width", "height"), [(390, 780), (1280, 720)])
def test_names_stay_in_sight_and_so_do_the_failures(browser, site, width, height):
    page = local_page(browser, width, height)
    page.goto(site)
    drawn(page)
    if width < 700:  # the menu is in a drawer
        page.get_by_test_id("stExpandSidebarButton").click()
    page.get_by_role("link", name="Diagnostics").click()
    drawn(page)
    row = page.locator(".gb-heatmap tbody tr").nth(-8)
    page.locator(".gb-heatmap").evaluate("box => box.scrollTo(box.scrollWidth, box.scrollHeight)")
    page.get_by_test_id("stMain").evaluate("main => main.scrollTo(0, main.scrollHeight)")
    on_top = """name => {
      const box = name.getBoundingClientRect();
      return [box.top + 2, box.bottom - 2]
        .every(y => name.contains(document.elementFromPoint(box.x + box.width / 2, y)));
    }"""
    for name in (page.locator(".gb-heatmap thead a").last, row.locator("th")):
        assert name.evaluate(on_top)
    row.locator("td a").last.click()
    expect(page.get_by_role("article").first).to_be_in_viewport(ratio=0.3)
    page.goto(f"{site}/tasks")
    assert page.locator("td.gb-plot").first.bounding_box()["width"] > 120
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.close()


def test_an_open_panel_stays_behind_when_the_menu_is_used(page, site):
    for name, words in (
        ("Compare", "confidence interval of the gap"),
        ("Tasks", "is best on CoLA"),
    ):
        page.goto(site + BOARD)
        drawn(page)
        page.get_by_role("button", name="Options").click()
        page.get_by_text("Weights and metrics").click()
        expect(page.get_by_label("RTE weight", exact=True)).to_have_value("2")
        menu(name)(page).click()
        expect(page.get_by_text(words)).to_be_visible()
        assert "weight" not in view(page)[0]
        expect(page.get_by_test_id("stException")).to_have_count(0)


def test_no_answer_relies_on_what_the_browser_has_cached(page, site):
    """It may have dropped that since it asked, and the page would then never answer again."""
    frames = []
    page.on("websocket", lambda socket: socket.on("framereceived", lambda one: frames.append(one)))
    page.goto(site + BOARD)
    start = view(page)
    link("Uncertainty", "[role=tablist]")(page).click()
    drawn(page)
    page.go_back()
    expect_view(page, start)
    kinds = {ForwardMsg.FromString(frame).WhichOneof("type") for frame in frames}
    assert "delta" in kinds
    assert "ref_hash" not in kinds
