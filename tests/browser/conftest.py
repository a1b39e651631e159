import shutil

import pytest

from tests import servers


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with servers.chromium() as launched:
        yield launched


@pytest.fixture
def page(browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    opened = servers.local_page(browser)
    yield opened
    assert opened.locator("[data-testid='stException']").count() == 0
    assert not (opened.strayed or opened.faults)
    opened.close()
