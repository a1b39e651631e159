"""The main uses, in Chromium."""

import re
import shutil

from playwright.sync_api import expect

from glue_core import datasets
from glue_core.datasets import cache
from tests import generated
from tests.servers import drawn

AS_TYPED = "*stars* $x$ and $y$ <b>bold</b> :red[x] :smile: [a](b) `c` -->"


def test_a_link_straight_to_an_inner_page_of_a_fresh_server(page, own_site):
    page.goto(f"{own_site()}/compare?a=majority&b=tfidf")
    expect(page.get_by_text("tfidf is ahead of majority")).to_be_visible()
    expect(page.get_by_role("link", name="Diagnostics")).to_be_visible()


def test_text_is_shown_as_typed(page, site, glue):
    sst2 = glue.tasks["sst2"]
    cache.save(sst2, "dev", generated.frame_for(sst2, "dev").assign(sentence=AS_TYPED))
    generated.add_run(glue, AS_TYPED, ["sst2"])
    page.goto(f"{site}/examples?task=SST-2")
    expect(page.get_by_role("article").get_by_role("definition").first).to_have_text(AS_TYPED)
    page.goto(f"{site}/?board=Dev")
    drawn(page)
    page.locator(".gb-pinned input").check()
    expect(page.get_by_label("Ticked models").locator("b").first).to_have_text(AS_TYPED)
    page.goto(f"{site}/model?" + re.sub(" ", "+", f"model={AS_TYPED}"))
    expect(page.get_by_role("heading", level=1)).to_have_text(AS_TYPED)


def test_a_corpus_is_uploaded_where_it_is_missed(page, site, shared, glue, tmp_path):
    archive = shutil.make_archive(tmp_path / "rte", "zip", shared / "glue/glue_data", "RTE")
    page.goto(f"{site}/examples?task=RTE")
    page.get_by_role("button", name="Offline? Upload it").click()
    page.locator("input[type=file]").set_input_files(archive)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("article").first).to_be_visible()
    assert datasets.holding(glue.tasks["rte"], "dev").labelled


def test_the_report_opens_without_a_server(page, site, tmp_path):
    page.goto(f"{site}/model?model=majority")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save report").last.click()
    download.value.save_as(tmp_path / "report.html")
    page.goto((tmp_path / "report.html").as_uri())
    expect(page.get_by_text("Gives nearly every RTE example the same answer")).to_be_visible()
    assert page.get_by_role("img").evaluate("scatter => scatter.naturalWidth")
    assert page.get_by_role("table").count() > 9
