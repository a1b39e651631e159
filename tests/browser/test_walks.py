"""The main uses, in Chromium."""

import re
import shutil

import pytest
from playwright.sync_api import expect

from glue_core import corpus
from glue_core.corpus import cache
from tests import generated
from tests.servers import serving, settle

AS_TYPED = "*stars* $x$ and $y$ <b>bold</b> :red[x] :smile: [a](b) `c`"


@pytest.fixture(scope="module")
def site(glue, tmp_path_factory):
    """No real corpus: built-in runs, and a made-up SST-2 with awkward text."""
    folder = tmp_path_factory.mktemp("site")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GLUEBOARD_HOME", str(folder))
        sst2 = glue.tasks["sst2"]
        cache.save(sst2, "dev", generated.frame_for(sst2, "dev").assign(sentence=AS_TYPED))
        generated.add_run(glue, AS_TYPED, ["sst2"])
    with serving(folder) as server:
        yield server.url


def tick(page, row):
    """The grid is a canvas, so a row is ticked by its place."""
    grid = page.locator("[data-testid='stDataFrame'] .dvn-scroller").first
    grid.hover(position={"x": 17, "y": 35 + 32 * row + 16})
    page.wait_for_timeout(200)
    grid.click(position={"x": 17, "y": 35 + 32 * row + 16}, delay=100)


def mark(page, *fields):
    """A chart's mark, by what its accessible label holds."""
    return page.locator("path" + "".join(f'[aria-label*="{field}"]' for field in fields)).first


def test_a_link_straight_to_an_inner_page_of_a_fresh_server(page, home):
    with serving(home) as server:
        page.goto(f"{server.url}/compare?a=majority&b=tfidf")
        expect(page.get_by_text("tfidf is ahead of majority")).to_be_visible()
        expect(page.get_by_role("link", name="Diagnostics")).to_be_visible()


def test_tick_two_rows_and_compare_them(page, site):
    page.goto(site)
    expect(page.get_by_text("leads on test")).to_be_visible()
    settle(page)
    tick(page, 0)
    expect(page.get_by_text("is ranked 1 of")).to_be_visible()
    settle(page)
    tick(page, 4)
    page.get_by_role("link", name="Compare these two").click()
    expect(page.get_by_text("Turing ULR v6 is ahead of ERNIE")).to_be_visible()


def test_from_a_heatmap_cell_to_its_examples_and_back_by_the_url(page, browser, site):
    page.goto(f"{site}/diagnostics")
    mark(page, "Model: tfidf", "Category: Datives").click(force=True)
    expect(page.get_by_text("Examples for tfidf")).to_be_visible()
    expect(page.locator(".gb-card").first).to_contain_text("Datives")
    expect(page).to_have_url(re.compile("category=Datives"))
    examples, address = page.locator(".gb-card").all_inner_texts(), page.url
    page.goto("about:blank")
    page.goto(address)
    expect(page.locator(".gb-card")).to_have_text(examples, use_inner_text=True)


def test_a_second_cell_replaces_the_first(page, site):
    page.goto(f"{site}/diagnostics")
    for model, category in (("tfidf", "Datives"), ("majority", "Negation")):
        page.get_by_role("tab", name="Heatmap").click()
        expect(mark(page, f"Model: {model}", f"Category: {category}")).to_be_visible()
        settle(page)
        mark(page, f"Model: {model}", f"Category: {category}").click(force=True)
        expect(page.get_by_text(f"Examples for {model}")).to_be_visible()
        expect(page).to_have_url(re.compile(f"category={category}"))


def test_a_link_opens_on_its_own_choices_not_on_earlier_ones(page, site):
    page.goto(f"{site}/examples?from=Probe+suite&models=majority&text=zzzz")
    expect(page.get_by_text("No example matches")).to_be_visible()
    page.get_by_role("link", name="Tasks").click()
    page.get_by_text("Probe suite", exact=True).click()
    expect(page.get_by_text("is best on Probe suite")).to_be_visible()
    mark(page, "Gold: neutral", "Prediction: entailment").click(force=True)
    expect(page.locator(".gb-card").first).to_contain_text("Gold: neutral")


def test_the_benchmark_is_kept_from_page_to_page(page, site):
    page.goto(f"{site}/?benchmark=SuperGLUE")
    expect(page.get_by_text("SuperGLUE score of")).to_be_visible()
    page.get_by_role("link", name="Tasks").click()
    expect(page.get_by_text("is best on BoolQ")).to_be_visible()
    expect(page).to_have_url(re.compile("benchmark=SuperGLUE"))


def test_text_is_shown_as_typed(page, site):
    page.goto(f"{site}/examples?from=SST-2")
    expect(page.locator(".gb-card dd").first).to_have_text(AS_TYPED)
    page.goto(f"{site}/model?" + re.sub(" ", "+", f"run={AS_TYPED}"))
    expect(page.get_by_text("has no GLUE score").locator("strong")).to_have_text(AS_TYPED)


def test_real_predictions_are_added_ranked_compared_and_inspected(page, real, samples, glue):
    with serving(real) as server:
        for name, figure in (
            ("t5-small-dev", "GLUE score on dev: 69.2"),
            ("t5-base-dev", "5 tasks scored"),
        ):
            page.goto(f"{server.url}/submit")
            page.locator("input[type=file]").set_input_files(sorted((samples / name).iterdir()))
            expect(page.get_by_text(figure)).to_be_visible()
            settle(page)
            page.get_by_role("textbox", name="Name").fill(name)
            page.get_by_role("button", name="Save").click()
            expect(page.get_by_text(f"{name} is ranked")).to_be_visible()
        page.goto(f"{server.url}/compare?a=t5-small-dev&b=t5-base-dev")
        expect(
            page.get_by_text("CoLA (+48.7), SST-2 (+4.2), MRPC (+4.0), RTE (+17.0)")
        ).to_be_visible()
        mark(page, "Name: RTE").click(force=True)
        expect(page.get_by_text("76 examples")).to_be_visible()
        page.goto(f"{server.url}/diagnostics?models=t5-base-dev&tab=Phenomenon&category=Logic")
        expect(page.get_by_text("with R3 37.7")).to_be_visible()
        expect(page.locator(".gb-card")).to_have_count(12)


def test_a_corpus_is_uploaded_where_it_is_missed(page, home, shared, glue, tmp_path):
    archive = shutil.make_archive(tmp_path / "rte", "zip", shared / "glue/glue_data", "RTE")
    with serving(home) as server:
        page.goto(f"{server.url}/examples?from=RTE")
        page.get_by_role("button", name="Offline? Upload it").click()
        page.locator("input[type=file]").set_input_files(archive)
        page.get_by_role("button", name="Import").click()
        expect(page.locator(".gb-card").first).to_be_visible()
    assert corpus.holding(glue.tasks["rte"], "dev").labelled


def test_the_report_opens_without_a_server(page, site, tmp_path):
    page.goto(f"{site}/model?run=majority")
    with page.expect_download() as download:
        page.get_by_role("button", name="Report").last.click()
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("RTE has collapsed")).to_be_visible()
    assert page.eval_on_selector_all(
        "img", "all => all.length > 9 && all.every(i => i.naturalWidth)"
    )
