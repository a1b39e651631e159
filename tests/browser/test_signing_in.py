"""A team's sign-in lasts across reloads, and ends everywhere when it should."""

import requests
from playwright.sync_api import expect

from glue_core import store
from glue_core.server import teams
from tests import generated
from tests.servers import drawn


def sign_in(page, token):
    page.get_by_role("button", name="Sign in").click()
    page.get_by_label("Your team's token").fill(token)
    with page.expect_response("**/api/sign-in"):
        page.keyboard.press("Enter")
    drawn(page)
    page.keyboard.press("Escape")


def cookies(page):
    return [one for one in page.context.cookies() if one["name"].startswith("glueboard")]


def test_a_sign_in_lasts_until_it_is_ended(page, glue, own_site):
    base = "/course/glue"
    token = teams.add_team("red")
    generated.add_run(glue, "draft", ["probe"], team="red", private=True)
    site = own_site(base=base)
    yours = f"{site}/submit?view=Your+runs&run=draft"
    download = page.get_by_role("button", name="Download predictions")
    page.goto(site)
    sign_in(page, token)
    page.goto(yours)  # a new session, which has only the cookie
    with page.expect_download():
        download.click()
    (cookie,) = cookies(page)
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Strict")
    assert (cookie["path"], token in cookie["value"]) == (base, False)
    for sent in (
        {"cookies": {cookie["name"]: cookie["value"]}},
        {"headers": {"Authorization": f"Bearer {cookie['value']}"}},
    ):
        deleting = requests.delete(f"{site}/api/runs/draft", timeout=60, **sent)
        assert deleting.status_code == 401

    page.get_by_role("button", name="red", exact=False).filter(has_text="key").click()
    with page.expect_response("**/api/sign-in"):
        page.get_by_role("button", name="Sign out").click()
    assert not cookies(page)
    page.context.add_cookies([cookie])  # a copy is dead too
    page.reload()
    expect(page.get_by_text("you need a team's token")).to_be_visible()

    sign_in(page, token)
    page.get_by_text("Everyone sees its scores", exact=True).click()
    page.get_by_role("button", name="Save changes").click()
    expect(page.get_by_text("Saved 'draft'")).to_be_visible()
    info = store.find_run(glue, "draft").info
    assert (info.private, info.scores_only) == (False, True)
    drawn(page)
    teams.revoke_team("red")
    download.click()
    expect(page.get_by_text("Failed to generate file")).to_be_visible()
    page.reload()
    expect(page.get_by_text("you need a team's token")).to_be_visible()
