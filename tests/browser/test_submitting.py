"""Submit loses nothing, and does each thing once."""

import re

import pytest
from playwright.sync_api import expect

import glue_core
from glue_core import store
from glue_core.server import quota, teams
from tests import generated, sweeps
from tests.browser.test_signing_in import cookies, sign_in
from tests.servers import drawn

# Two clicks that the browser does not take for a double click, so both reach the server.
TWICE = "(button, gap) => { button.click(); setTimeout(() => button.click(), gap ?? 40); }"


@pytest.fixture
def files(glue, tmp_path):
    """RTE with its labels the wrong way round, and a sound CoLA."""
    generated.install(glue, ["rte", "cola"])
    made = generated.predictions(glue, ["rte", "cola"], 0.95)
    (tmp_path / "rte.txt").write_text("\n".join(map(str, 1 - made["rte"].values)))
    (tmp_path / "cola.tsv").write_text(generated.tsv(glue.tasks["cola"], made["cola"].values))
    return tmp_path / "rte.txt", tmp_path / "cola.tsv"


def own(glue):
    return {name: run for name, run in store.catalogue(glue).runs.items() if not run.built_in}


def drop(page, file, words):
    drawn(page)
    page.locator("input[type=file]:not([webkitdirectory])").set_input_files(file)
    expect(page.get_by_text(words).first).to_be_visible()
    drawn(page)


def test_files_and_fixes_stay_and_saving_lands_on_the_score(page, glue, site, files):
    page.goto(f"{site}/submit")
    for name in ("first", "second"):
        drop(page, files[0], "1 question to answer")
        page.get_by_text("not_entailment, entailment", exact=True).click()
        expect(page.get_by_text("RTE score on dev")).to_be_visible()
        drop(page, files[1], "Average of 2 tasks on dev")
        page.get_by_role("textbox", name="Name").fill(name)
        page.get_by_role("tab", name="Your runs").click()
        expect(page.get_by_text("Average of 2 tasks on dev")).to_have_count(0)
        page.get_by_role("link", name="Data").click()
        expect(page.get_by_text("Credit and terms")).to_be_visible()
        page.evaluate("history.go(-2)")
        score = page.get_by_text("Average of 2 tasks on dev").locator("strong").last.inner_text()
        drawn(page)
        expect(page.get_by_role("textbox", name="Name")).to_have_value(name)
        page.get_by_role("button", name="Save").dblclick()
        expect(page.get_by_label("Ticked models")).to_contain_text(
            f"{name} is ranked 1, with {score}"
        )
        expect(page.get_by_label(f"Compare {name}")).to_be_checked()
        page.go_back()
        expect(page.get_by_text("Drop predictions here")).to_be_visible()
    assert set(own(glue)) == {"first", "second"}


def test_a_team_pays_once_for_two_clicks_and_adds_a_task(page, glue, site, files):
    token = teams.add_team("ours", quota=5)
    page.goto(f"{site}/submit")
    sign_in(page, token)
    assert [cookie["path"] for cookie in cookies(page)] == ["/"]
    drop(page, files[1], "CoLA score on dev")
    page.get_by_role("button", name="Submit (5 left").evaluate(TWICE)
    expect(page.get_by_label("Ticked models")).to_contain_text("cola is ranked")
    page.go_back()
    drop(page, files[0], "1 question to answer")
    page.get_by_text("not_entailment, entailment", exact=True).click()
    expect(page.get_by_text("RTE score on dev")).to_be_visible()
    drawn(page)
    page.get_by_role("combobox", name="Save as").click()
    page.get_by_role("option", name="More tasks of a run").click()
    page.get_by_role("combobox", name="Which run?").click()
    page.get_by_role("option", name="cola").click()
    page.get_by_role("button", name="Add to cola (4 left").evaluate(TWICE)
    expect(page.get_by_label("Ticked models")).to_contain_text("average of 2 tasks")
    assert {name: set(run.predictions) for name, run in own(glue).items()} == {
        "cola": {"cola", "rte"}
    }
    assert quota.left(teams.teams()["ours"]) == 3


def test_an_edit_or_a_delete_stays_with_its_run_and_can_be_undone(page, glue, site):
    for name in ("alpha", "beta", "gamma"):
        generated.add_run(glue, name, ["probe"])
    page.goto(f"{site}/submit?view=Your+runs")
    drawn(page)
    page.get_by_role("link", name="beta").click()
    page.get_by_role("textbox", name="Name").fill("zeta")
    page.get_by_role("button", name="Save changes").click()
    expect(page).to_have_url(re.compile("run=zeta"))
    drawn(page)
    page.get_by_role("textbox", name="Name").fill("omega")
    page.get_by_role("button", name="Save changes").evaluate(TWICE)
    expect(page).to_have_url(re.compile("run=omega"))
    for gap in (None, 20, 120):  # in milliseconds
        drawn(page)
        delete = page.get_by_role("button", name="Delete")
        delete.evaluate(TWICE, gap) if gap else delete.dblclick()
        expect(page.get_by_text("Deleted omega")).to_be_visible()
        drawn(page)
        assert set(own(glue)) == {"alpha", "gamma"}
        page.get_by_role("button", name="Undo").click()
        page.get_by_role("link", name="omega").click()
    glue_core.edit("alpha", description="First.")
    for gap in (None, 60):  # a second restore would swap the two versions back
        glue_core.edit("alpha", description="Second.")
        page.goto(f"{site}/submit?view=Your+runs")
        drawn(page)
        page.get_by_text("Trash:").click()
        restore = page.get_by_role("button", name="Restore").first
        restore.evaluate(TWICE, gap) if gap else restore.dblclick()
        expect(page.get_by_text("Restored 'alpha'")).to_be_visible()
        drawn(page)
        assert store.find_run(glue, "alpha").info.description == "First."
    assert set(own(glue)) == {"alpha", "gamma", "omega"}


def test_a_sweep_is_dragged_in_as_a_folder_and_saved_from_the_first_screen(
    page, glue, site, tmp_path
):
    generated.install(glue, ["rte"])
    sweeps.write(tmp_path / "out", glue, ["rte"], {"lora": 0.7, "full": 0.9}, seeds=(1, 2))
    page.set_viewport_size({"width": 1280, "height": 800})
    page.goto(f"{site}/submit")
    drawn(page)
    box = page.get_by_test_id("stFileUploaderDropzone").bounding_box()
    folder = {"items": [], "files": [str(tmp_path / "out")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for kind in ("dragEnter", "dragOver", "drop"):
        event = {"type": kind, "x": box["x"] + 200, "y": box["y"] + 20, "data": folder}
        devtools.send("Input.dispatchDragEvent", event)
    expect(page.get_by_role("textbox", name="Pattern of the paths")).to_have_value(sweeps.PATTERN)
    drawn(page)
    save = page.get_by_role("button", name=re.compile(r"Save \d+ runs"))
    for part in (save, page.get_by_role("table").first):
        expect(part).to_be_in_viewport(ratio=0.99)
    save.evaluate(TWICE)
    expect(page.get_by_role("region", name="Results on")).to_contain_text("2 seeds")
    assert {run.info.group for run in own(glue).values()} == {"lora", "full"}


def test_on_a_phone_a_damaged_zip_is_in_sight_and_names_stay_text(page, glue, site, tmp_path):
    name = "www.a.org me@a.org https://a.org :fire: :material/home:"
    generated.add_run(glue, name, ["probe"])
    (tmp_path / "bad.zip").write_bytes(b"PK\x03\x04" + b"x" * 99)
    page.set_viewport_size({"width": 390, "height": 844})
    page.goto(f"{site}/submit")
    drop(page, tmp_path / "bad.zip", "damaged")
    expect(page.get_by_text("damaged")).to_be_in_viewport(ratio=1)
    page.get_by_role("tab", name="Your runs").click()
    page.get_by_role("link", name=name).click()
    page.get_by_role("button", name="Delete").press("Enter")
    deleted = page.get_by_text("Deleted").locator("strong")
    expect(deleted).to_have_text(name)
    expect(deleted).to_be_in_viewport()
    assert not deleted.locator("a, [role=img]").count()


def test_an_error_is_in_sight_wherever_the_page_is_scrolled(page, glue, site):
    generated.add_run(glue, "mine", ["probe"])
    page.set_viewport_size({"width": 390, "height": 500})
    page.goto(f"{site}/submit?view=Your+runs&run=mine")
    page.get_by_label("Name", exact=True).fill("t5-base")
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_text("name of a built-in run")).to_be_in_viewport(ratio=1)
    expect(page.get_by_role("heading", name="Submit")).not_to_be_in_viewport()
