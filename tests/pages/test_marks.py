"""Marks and votes on the pages, and that a visitor gets nothing of the marks."""

import io
import json
import shutil

import pandas as pd
import pytest
from starlette.applications import Starlette
from starlette.testclient import TestClient

import glue_core
from glue_core.server import teams
from glue_core.server.access import Visitor
from glue_core.server.routes import routes
from glue_core.store import mark_files, marking
from pages.shared import signing_in
from tests import generated
from tests.marks import mark, marks_on
from tests.pages.looking import address, button, cards, html, link, tabs, words
from tests.pages.test_submit_many import upload
from tests.refusals import raises_code

SECRET = "zanzibar"
TAG, NOTE = f"={SECRET}<i>", f"+{SECRET} *note*\n<b>"


@pytest.fixture
def rte(glue):
    generated.install(glue, ["rte"])
    for seed, name in enumerate(("mine", "other")):
        generated.add_run(glue, name, ["rte"], seed=seed, host_published=True)
    task = glue.tasks["rte"]
    mark(task, 0, TAG, note=NOTE, doubtful=True)
    mark(task, 5, TAG)
    mark(task, 9, doubtful=True)
    mark(task, 11, f"{SECRET} in the trash")
    mark(task, 11)
    return task


@pytest.fixture
def downloads(monkeypatch):
    """The content of each download of examples that a page has offered."""
    contents = []

    def offer(_label, content, name, *_more, **_options):
        if name.endswith("-examples.csv"):
            contents.append(content())

    monkeypatch.setattr(signing_in, "download_button", offer)
    return contents


def marked_rows(at):
    buttons = (b for b in html(at).all("button") if b.text == "Edit mark")
    return [json.loads(b.attributes["data-mark"])["row"] for b in buttons]


def test_marks_are_listed_filtered_and_downloaded_as_text(visit, rte, downloads):
    for wanted, rows in (
        ({"marked": "any"}, [0, 5, 9]),
        ({"marked": "doubtful"}, [0, 9]),
        ({"category": f"marks: {TAG}"}, [0, 5]),
        ({"marked": "note"}, [0]),
    ):
        at = visit("examples", task="RTE", models="mine", outcome="All", **wanted)
        assert (marked_rows(at), len(cards(at))) == (rows, len(rows))
    (shown,) = html(at).all("gb-marks")
    assert TAG in shown.text and not shown.all("i", "b")
    saved = pd.read_csv(io.BytesIO(downloads[-1])).filter(like="mark: ")
    assert saved.to_numpy().tolist() == [[f"'{TAG}", f"'{NOTE}", True]]


def test_the_heatmap_and_the_doubts_lead_to_their_examples(visit, rte):
    heatmap = visit("diagnostics", set="RTE: marks", models=["mine", "other"])
    cells = (td for td in html(heatmap).all("td") if TAG in td.attributes.get("title", ""))
    to_cell = next(cells).all("a")[0].attributes["href"]
    assert marked_rows(visit(to_cell, outcome="All")) == [0, 5]
    model = visit("model", board="Dev", model="mine", view="By task")
    assert "Without the 2 examples" in words(model)
    assert marked_rows(visit(link(model, "Read them"))) == [0, 9]


def test_tags_are_compared_and_are_in_a_frame_of_examples(visit, rte):
    at = visit("compare", board="Dev", a="mine", b="other", view="Categories", set="RTE: marks")
    assert marked_rows(visit(link(at, TAG), outcome="All")) == [0, 5]
    frame = glue_core.examples("mine", task="rte")
    assert frame.index[frame["mark: doubtful"]].tolist() == [0, 9]


def test_a_tag_has_a_row_among_a_models_errors(visit, rte):
    lines = html(visit("model", model="mine", view="Errors", task="RTE")).all("tr")
    (tagged,) = (line for line in lines if TAG in line.text)
    assert marked_rows(visit(tagged.all("a")[0].attributes["href"], outcome="All")) == [0, 5]


def test_marks_without_the_corpus_lead_to_its_download(visit, rte, home):
    shutil.rmtree(home / "corpus")
    at = visit("diagnostics", set="RTE: marks")
    assert button(at, "Download the data") and "No run has answered" not in words(at)


def test_an_export_of_marks_is_taken_on_submit(visit, rte, cli, tmp_path):
    before = marks_on(rte)
    cli("export", "-o", tmp_path / "marks.zip")
    marking.remove(rte)
    at = upload(visit("submit"), {"marks.zip": (tmp_path / "marks.zip").read_bytes()})
    assert marks_on(rte) == {}
    assert marked_rows(visit(address(button(at, "Save").click().run()))) == [0, 5, 9]
    assert marks_on(rte) == before


def test_a_damaged_file_is_named_to_the_owner_alone(visit, rte, monkeypatch):
    mark_files.path_of(rte).write_text("{")
    at = visit("examples", task="RTE")
    assert cards(at) and "rte.json" in at.warning[0].value
    monkeypatch.setenv("GLUEBOARD_HOSTED", "1")
    assert not visit("examples", task="RTE").warning


def test_a_visitor_gets_nothing_of_the_marks(visit, rte, glue, cli, downloads, home, tmp_path):
    """The owner goes first, so that every cache that the two share is full."""
    addresses = [
        "examples?task=RTE&models=mine&outcome=All",
        "examples?task=RTE&models=mine&outcome=All&marked=doubtful",
        "diagnostics?set=RTE:+marks",
        "diagnostics?set=Add+your+own",
        "submit?view=Your+runs",
        "data",
    ]
    for start in ("model?board=Dev&model=mine", "compare?board=Dev&a=mine&b=other"):
        addresses += tabs(visit(start))

    def all_that_is_sent(token=None):
        downloads.clear()
        pages = (visit(each, token) for each in addresses)
        parts = [str(getattr(element, "proto", "")) for at in pages for element in at.main]
        return "".join(parts) + repr(downloads)

    traces = (SECRET, "on your cards", "data-mark=", "that you doubt", "mark: note", "rte-marks")
    owners = all_that_is_sent()
    assert all(trace in owners for trace in traces)
    token = teams.add_team("red")
    visitors = all_that_is_sent(token)
    assert "Example 0" in visitors
    assert [trace for trace in traces if trace in visitors] == []

    client = TestClient(Starlette(routes=routes()), headers={"Authorization": f"Bearer {token}"})
    replies = [client.get(f"/api/{path}") for path in ("benchmarks", "boards/dev", "runs/mine")]
    assert all(reply.is_success and SECRET not in reply.text for reply in replies)
    out = tmp_path / "out"
    assert cli("site", "-o", out, "--only", "mine,other").code == 0
    assert cli("report", "mine", "-o", out / "report.html").code == 0
    public = [*out.rglob("*.*"), *(path for path in home.rglob("*") if path.is_file())]
    with_secret = [p for p in public if SECRET.encode() in p.read_bytes()]
    assert {path.relative_to(home).parts[0] for path in with_secret} == {"marks", "trash"}
    assert "<button" not in (out / "report.html").read_text("utf-8")

    card, visitor = marking.card(rte, "dev", 0), Visitor(True, teams.team_of(token))
    with raises_code("not_owner"):
        visitor.card(rte, "dev", 0)
    with raises_code("not_owner"):
        visitor.mark(card, [], "", doubtful=False)


def test_a_card_shows_how_people_voted(visit, real):
    at = visit("diagnostics", set="MNLI-m: agreement", view="Phenomenon", category="People agree")
    assert "208 of its 504 errors" in words(at)
    assert all("100 people voted" in card for card in cards(at)) and cards(at)
