"""From a file of predictions, or of categories, to the examples that a model gets wrong."""

from playwright.sync_api import expect

from glue_core import store
from glue_core.benchmark import load_benchmark
from tests import generated
from tests.browser.test_submitting import TWICE, drop
from tests.servers import drawn


def test_from_a_cola_file_to_its_failures_on_passives(page, real, site, samples):
    (file,) = (f for f in (samples / "t5-base-dev").iterdir() if "cola" in f.name.lower())
    page.goto(f"{site}/submit")
    drop(page, file, "score on dev")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("link", name="Its errors").click()
    page.get_by_role("row", name="Passive").get_by_role("link", name="24 of 114").click()
    for reloaded in (False, True):
        if reloaded:
            page.reload()
        expect(page.get_by_text("24 of 114 wrong")).to_be_in_viewport()
        expect(page.get_by_role("article").first).to_contain_text(f"✗ {file.stem}")
        drawn(page)
    page.go_back()
    page.get_by_role("link", name="CoLA beside other models").click()
    page.get_by_role("link", name="parts of Argument alternations").dblclick()
    page.locator(f"td[title^='{file.stem}, Passive:'] a").click()
    expect(page.get_by_text("24 of 114 wrong")).to_be_visible()


def test_own_categories_are_uploaded_and_removed(page, glue, site, tmp_path):
    generated.install(glue, ["cola"])
    generated.add_run(glue, "mine", ["cola"])
    page.goto(f"{site}/diagnostics")
    for name in ("first", "second"):
        (file := tmp_path / f"{name}.csv").write_text("index,<b>odd</b>\n0,0\n1,1\n3,1\n")
        page.get_by_role("combobox", name="Set").fill("Add your own")
        page.get_by_role("option").click()
        expect(page.get_by_text("A table of categories", exact=True)).to_be_visible()
        drop(page, file, "Add the categories")
        page.get_by_role("button", name="Add the categories").evaluate(TWICE)
        expect(page.locator("td[title^='mine, " + name + ": <b>odd</b>:']")).to_be_visible()
        expect(page.get_by_text("It has 3 of the 1,043 examples")).to_be_visible()
        drawn(page)
    page.go_back()
    page.get_by_role("button", name="Remove").first.dblclick()
    expect(page.get_by_text("CoLA: first", exact=True)).to_have_count(0)
    kept = store.find_run(load_benchmark(), "mine").card.tasks["cola"].categories
    assert list(kept) == ["second: <b>odd</b>"]
