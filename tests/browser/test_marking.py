"""Marking a card, in a real browser."""

from playwright.sync_api import expect

from glue_core.store import trash
from tests.marks import mark, marks_on
from tests.servers import drawn


def open_dialog(page, row):
    page.locator(f"button[aria-label$=': example {row}']").click()
    dialog = page.get_by_role("dialog")
    expect(dialog).to_contain_text(f"Mark example {row} of")
    return dialog


def save(page, dialog):
    dialog.get_by_role("button", name="Save").dblclick()
    expect(dialog).to_have_count(0)
    drawn(page)


def test_both_halves_of_a_card_are_marked_once(page, own_site, glue):
    probe = glue.tasks["probe"]
    page.goto(f"{own_site()}/examples?task=Probe+suite&outcome=All")
    drawn(page)
    dialog = open_dialog(page, 0)
    dialog.get_by_text("The label is doubtful").click()
    dialog.get_by_role("textbox", name="Tags").fill("Sarcasm, <b>odd</b>")
    dialog.get_by_role("textbox", name="Note").fill("Why?")
    save(page, dialog)
    expect(page.locator(".gb-marks")).to_have_text("Doubtful label Sarcasm <b>odd</b> Why?")

    dialog = open_dialog(page, 1)
    dialog.get_by_role("button", name="Sarcasm").click()
    mark(probe, 1, note="From another tab")
    save(page, dialog)
    expect(page.locator(".gb-marks")).to_have_count(2)

    dialog = open_dialog(page, 0)
    dialog.get_by_role("textbox", name="Note").fill("Never saved")
    page.reload()
    expect(page.locator(".gb-marks")).to_have_count(2)
    expect(dialog).to_have_count(0)
    assert marks_on(probe) == {
        0: (("Sarcasm", "<b>odd</b>"), "Why?", True),
        1: (("Sarcasm",), "From another tab", False),
    }
    assert not trash.deleted(glue)
