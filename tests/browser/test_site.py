"""The static site, from a folder and from a sub-path of a plain file server."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect

import glue_core
from glue_core.text import rounded
from tests.servers import address_has

MODELS = ["RoBERTa-base", "t5-base", "t5-small", "cbow", "tfidf"]


@pytest.fixture(params=["file", "server"])
def index(request, cli, tmp_path):
    """The address of a site's first page."""
    folder = tmp_path / "www" / "a course"
    cli("site", "-o", folder, "--only", ",".join(MODELS), "--title", "NLP 101")
    if request.param == "file":
        yield (folder / "index.html").as_uri()
        return
    handler = partial(SimpleHTTPRequestHandler, directory=folder.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/a%20course/"
        server.shutdown()


def test_a_visitor_sorts_searches_and_reads_a_model_and_a_heatmap(page, index):
    names = page.get_by_role("region", name="Results on").locator("tbody th > a:first-child")
    scores = {row["name"]: row for row in glue_core.board(preset="paper", only=MODELS)}
    by_cola = sorted(scores, key=lambda name: -scores[name]["tasks"]["cola"])
    page.goto(index)
    expect(page.get_by_role("heading", level=1)).to_have_text("NLP 101")
    for _lap in range(2):
        expect(names).to_have_text(list(scores))
        page.get_by_role("link", name="CoLA MCC").click()
        expect(names).to_have_text(by_cola)
        page.get_by_role("searchbox").fill("T5")
        address_has(page, "search=T5")
        page.reload()
        expect(names).to_have_text(["t5-base", "t5-small"])

        names.first.click()
        expect(page.get_by_role("heading", level=1)).to_have_text("t5-base")
        gaps = page.get_by_role("region", name="t5-base (B) against RoBERTa-base (A)")
        gap = scores["t5-base"]["score"] - scores["RoBERTa-base"]["score"]
        expect(gaps.get_by_role("row").last).to_contain_text(rounded(gap, signed=True))

        page.get_by_role("link", name="CoLA", exact=True).click()
        passive = page.get_by_role("row").filter(has_text="Passive")
        expect(passive).to_have_count(0)
        page.get_by_role("link", name="parts of Argument alternations").dblclick()
        page.get_by_role("link", name="Accuracy").click()
        expect(passive.get_by_role("cell").nth(1)).to_have_text("79")  # t5-base: 90 of 114
        page.get_by_role("link", name="Sort by t5-base").click()
        groups = page.locator(".gb-rows > :not([data-parent]) > [title^='t5-base,']")
        shown = [int(text) for text in groups.all_inner_texts()[1:]]
        assert len(shown) == 15 and shown == sorted(shown)
        for _ in range(6):
            page.go_back()
