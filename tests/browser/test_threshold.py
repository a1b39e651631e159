"""The threshold's slider works by keyboard, and the address keeps up."""

from playwright.sync_api import expect

from tests.servers import address_has, drawn


def test_the_slider_moves_by_keyboard_and_survives_back(page, real, site):
    page.goto(f"{site}/model?model=t5-small&view=Threshold&task=QQP&threshold=0.89")
    drawn(page)
    page.get_by_role("slider").press("ArrowRight")
    answer = page.get_by_text("precision 94.5 and recall 49.0")
    expect(answer).to_be_visible()
    address_has(page, "threshold=0.9&")
    page.get_by_role("link", name="Go to the best threshold").click()
    expect(page.get_by_text("The best threshold for")).to_be_visible()
    drawn(page)
    page.go_back()
    expect(answer).to_be_visible()
    expect(page.get_by_text("7,217 of")).to_be_visible()
