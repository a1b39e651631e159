"""From a sweep's board to the table's file and the gate, twice in one visit."""

from playwright.sync_api import expect

import glue_core
from tests import generated, sweeps
from tests.servers import address_has, drawn


def test_the_choices_survive_back_reload_and_a_double_click(page, glue, site, tmp_path):
    generated.install(glue, ["rte"])
    sweeps.write(tmp_path / "out", glue, ["rte"], {"lora": 0.7, "full": 0.9}, seeds=(1, 2, 3))
    glue_core.add(tmp_path / "out", pattern=sweeps.PATTERN)

    def enter(label, text):
        drawn(page)
        page.get_by_label(label, exact=True).fill(text)
        page.keyboard.press("Enter")

    page.context.grant_permissions(["clipboard-read"])
    page.goto(f"{site}/?board=Dev&tasks=RTE&search=l&own=true")
    for label in ("tab:first", "tab:second"):
        page.get_by_role("tab", name="Export").dblclick()
        drawn(page)
        page.get_by_role("button", name="Rows and layout").click()
        enter("Label, in LaTeX", label)
        page.keyboard.press("Escape")
        expect(page.locator("code")).to_contain_text(label)
        address_has(page, f"label={label}")
        drawn(page)
        if label == "tab:first":
            page.reload()
        expect(page.locator(".gb-paper")).to_contain_text("Held-out")
        with page.expect_download() as download:
            page.get_by_role("button", name="Download").click()
        assert rf"\label{{{label}}}" in download.value.path().read_text()
        page.get_by_role("button", name="Copy").click()
        copied = page.evaluate("navigator.clipboard.readText()")
        assert copied.strip() == download.value.path().read_text().strip()
        page.go_back()
        drawn(page)
        expect(page.get_by_role("region", name="Results on")).to_contain_text("3 settings")
    page.goto(f"{site}/compare?a=full&b=lora")
    page.get_by_role("button", name="Options").click()
    for margin, verdict in (("1", "Fail: lora"), ("40", "Pass: lora")):
        enter("Is B at most this many points worse than A?", margin)
        expect(page.get_by_text(verdict)).to_be_visible()
    address_has(page, "margin=40")
    page.reload()
    expect(page.get_by_text(verdict)).to_be_visible()
