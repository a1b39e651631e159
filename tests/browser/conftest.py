import shutil
from contextlib import ExitStack

import pytest

from tests import servers


@pytest.fixture(scope="session")
def shared_server(tmp_path_factory):
    """Its home is a link. At one address, Chromium also compiles Streamlit's scripts only once."""
    link = tmp_path_factory.mktemp("server") / "home"
    link.symlink_to(tmp_path_factory.mktemp("empty"))
    with servers.serving(link) as server:
        yield link, server.url


@pytest.fixture
def site(shared_server, home):
    """The address of a dashboard on this test's home."""
    link, url = shared_server
    home.mkdir(exist_ok=True)
    link.unlink()
    link.symlink_to(home)
    return url


@pytest.fixture
def own_site(home):
    """Start a dashboard for this test alone, and give its address."""
    with ExitStack() as running:
        yield lambda **options: running.enter_context(servers.serving(home, **options)).url


@pytest.fixture(scope="session")
def profile(tmp_path_factory):
    return tmp_path_factory.mktemp("profile")


@pytest.fixture(scope="module")
def browser(profile):
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on PATH")
    with servers.chromium(profile) as launched:
        yield launched


@pytest.fixture
def page(browser, own_site):
    """It is closed before `own_site` stops, since it may still be fetching scripts from there."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    opened = servers.local_page(browser)
    yield opened
    exceptions = opened.locator("[data-testid='stException']").count()
    opened.close()
    browser.clear_cookies()
    assert not (exceptions or opened.strayed or opened.faults)
