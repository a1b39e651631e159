"""Run the clone as a hosting platform does: requirements.txt, and `streamlit run app.py`.

Usage: python -m tests.browser.uninstalled PYTHON, where PYTHON has those requirements alone.
"""

import os
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

from glue_core.version import VERSION
from tests.datasets.hub import hub
from tests.servers import chromium, drawn, local_page, serving


def downloaded(page, button):
    drawn(page)
    with page.expect_download(timeout=120_000) as download:
        page.get_by_role("button", name=button).first.click()
    return Path(download.value.path()).read_text(encoding="utf-8")


def main(python):
    shared = Path(os.environ["GLUEBOARD_TEST_DATA"])
    command = (python, "-m", "streamlit", "run", "app.py", "--server.port={port}")
    with (
        tempfile.TemporaryDirectory() as home,
        hub(shared / "glue" / "hf_parquet") as mirror,
        serving(
            home,
            command,
            GLUEBOARD_HOSTED="1",
            GLUEBOARD_FETCH="glue",
            GLUEBOARD_MIRROR=mirror.cdn,
            HF_HUB_OFFLINE="0",
        ) as server,
        chromium() as browser,
    ):
        expect.set_options(timeout=60_000)
        page = local_page(browser)
        page.goto(f"{server.url}/submit")
        expect(page.get_by_text("This board is read-only")).to_be_visible()
        page.goto(f"{server.url}/?board=Dev&view=Export&format=Markdown")
        assert f"Glueboard {VERSION}" in downloaded(page, "Download")
        page.goto(f"{server.url}/data")
        drawn(page)
        while page.get_by_text("The data is being downloaded").count():
            page.reload()
            drawn(page)
        page.goto(f"{server.url}/examples?task=RTE&models=t5-small")
        expect(page.get_by_role("article").first).to_be_visible()
        page.goto(f"{server.url}/model?board=Dev&model=distilbert-sst2")
        assert f"Glueboard {VERSION}" in downloaded(page, "Report")
        assert not (page.strayed or page.faults), (page.strayed, page.faults)
    print("The clone serves a read-only board, with the data that it fetched.")


if __name__ == "__main__":
    main(sys.argv[1])
