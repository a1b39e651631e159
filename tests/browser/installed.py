"""Install a wheel or a git URL away from the checkout, and open each page of its dashboard.

Usage: python -m tests.browser.installed SOURCE PYTHON..., where each PYTHON has the requirements.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from playwright.sync_api import expect

import app
from tests.servers import chromium, local_page, serving, settle

# The pages whose title is not their name.
TITLES = {
    "leaderboard": "GLUE leaderboard",
    "tasks": "CoLA: Corpus of Linguistic Acceptability",
    "model": "t5-base",
    "examples": "Probe suite examples",
    "data": "Data and credits",
}


def main(source, base):
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "venv"
        subprocess.run([base, "-m", "venv", "--without-pip", folder], check=True)
        python = folder / "bin" / "python"
        pip = [base, "-m", "pip", "--python", python]
        subprocess.run([*pip, "install", "--quiet", "--no-deps", source], check=True)
        # Dependencies are borrowed. A path added like this does not bring the editable install.
        packages = next(folder.glob("lib/*/site-packages"))
        theirs = [base, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"]
        (packages / "borrowed.pth").write_bytes(subprocess.check_output(theirs))
        where = [python, "-c", "from glue_core import paths; print(paths.resources())"]
        found = subprocess.check_output(where, cwd=scratch, text=True)
        assert Path(found.strip()).is_relative_to(packages.resolve()), found
        command = (folder / "bin" / "glueboard", "serve", "--port={port}")
        with serving(Path(scratch) / "home", command, cwd=scratch) as server, chromium() as browser:
            page = local_page(browser)
            for name in app.PAGES:
                page.goto(f"{server.url}/{name.removeprefix('leaderboard')}")
                title = TITLES.get(name, name.capitalize())
                expect(page.locator("h1")).to_have_text(title, timeout=60_000)
                settle(page)
                assert not page.locator("[data-testid='stException']").count(), name
            page.goto(f"{server.url}/compare?a=majority&b=tfidf")
            expect(page.get_by_text("tfidf is ahead of majority")).to_be_visible(timeout=60_000)
            assert not page.get_by_text("Deploy").count()  # the settings came along
            assert not page.strayed, page.strayed
    print(f"On {packages.parent.name}, the installed package serves its {len(app.PAGES)} pages.")


if __name__ == "__main__":
    for interpreter in sys.argv[2:]:
        main(sys.argv[1], interpreter)
