"""Start a real dashboard on loopback, and drive it in Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from urllib.parse import unquote

import requests

GLUEBOARD = (sys.executable, "-m", "glue_core")
IDLE = "[data-testid='stApp'][data-test-script-state='notRunning']"
# To stop requests with `page.route` would turn the cache off, and each reload would take seconds.
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@dataclass
class Server:
    url: str
    pid: int


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serving(home, command=(*GLUEBOARD, "serve", "--port={port}"), cwd=None, base="", **environment):
    port = free_port()
    environment = {**os.environ, "GLUEBOARD_HOME": str(home), **environment}
    environment["STREAMLIT_SERVER_HEADLESS"] = "true"
    environment["STREAMLIT_SERVER_BASE_URL_PATH"] = base
    with tempfile.TemporaryFile("w+") as log:
        arguments = [str(part).format(port=port) for part in command]
        process = subprocess.Popen(arguments, env=environment, cwd=cwd, stdout=log, stderr=log)
        try:
            url, deadline = f"http://127.0.0.1:{port}{base}", time.monotonic() + 90
            while not _answers(url):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"The server did not start:\n{log.read()}")
                time.sleep(0.02)
            yield Server(url, process.pid)
        finally:
            process.kill()
            process.wait()


def _answers(url):
    try:
        return requests.get(f"{url}/_stcore/health", timeout=5).ok
    except requests.RequestException:
        return False


@contextmanager
def chromium(profile=None):
    """With a folder for its profile, it keeps compiled scripts, so that reloads are quicker."""
    from playwright.sync_api import sync_playwright

    options = {"executable_path": shutil.which("chromium"), "args": [LOOPBACK_ONLY]}
    with sync_playwright() as playwright:
        if profile:
            browser = playwright.chromium.launch_persistent_context(profile, **options)
        else:
            browser = playwright.chromium.launch(**options)
        try:
            yield browser
        finally:
            browser.close()


def local_page(browser, width=1280, height=900):
    """A page whose requests to any other host are stopped, and listed in `page.strayed`."""
    page = browser.new_page()
    page.set_viewport_size({"width": width, "height": height})
    page.set_default_timeout(30_000)
    page.strayed, page.faults = [], []
    page.on("pageerror", lambda error: page.faults.append(error))

    def note(request):
        if not request.url.startswith(("http://127.0.0.1:", "file:", "blob:", "data:")):
            page.strayed.append(request.url)

    page.on("request", note)
    return page


def settle(page):
    page.wait_for_selector("[data-testid='stElementContainer']", state="attached")
    page.wait_for_selector(IDLE)


def drawn(page):
    """Wait until the page shows the view of its address, and a link's address is whole."""
    # This looks on every frame, where `wait_for_selector` soon looks only twice a second.
    page.wait_for_function("css => document.querySelector(css)", arg=f"[data-view='drawn'] {IDLE}")


def address_has(page, *parts):
    """Wait until the browser knows of a change to the address, which a reload could overtake.

    `drawn` does not cover Streamlit's own controls: their answer can show before it is written.
    """
    page.wait_for_url(lambda url: all(part in unquote(url) for part in parts), wait_until="commit")
