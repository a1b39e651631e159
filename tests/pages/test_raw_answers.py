"""What a model wrote, on the pages, in the download, in Python and on the command line."""

import csv
import io

import numpy as np
import pytest

import glue_core
from glue_core import store
from glue_core.analysis.diagnostics import examples
from glue_core.predictions import Predictions
from glue_core.render.spreadsheet import frame_as_file
from tests import generated
from tests.pages.looking import cards, html, link, words

HOSTILE = "No. <img src=x onerror=alert(1)> **bold** :red[x] \x1b[2J"
REASONED = "First thought. " + "Hmm. " * 200 + "So: neutral. " + "Bye. " * 200
CUT_OFF = "=1+1\r=2+2 " + "Wait. " * 200 + "cut of"
RAW = {2: "🙂 <b>neutral</b>", 4: REASONED, 6: HOSTILE, 8: "", 10: CUT_OFF}
ON_PROBE = "examples?task=Probe+suite&models=chat"


def add_chat(glue, *, marked=True):
    starts = np.array([text.find("neutral") for text in RAW.values()])
    answers = Predictions(
        np.where(starts < 0, -1, glue.tasks["probe"].labels.index("neutral")).astype(np.int16),
        rows=np.array(list(RAW)),
        raw=np.array(list(RAW.values()), object),
        marks=np.array([(0, 0) if n < 0 else (n, n + 7) for n in starts]) if marked else None,
    )
    info = store.describe(name="chat", benchmark="glue", split="dev")
    generated.save(info, {"probe": answers})


@pytest.fixture
def chat(glue):
    add_chat(glue)


def test_a_card_shows_the_answer_as_text_with_its_label_marked(visit, chat):
    at = visit(f"{ON_PROBE}&outcome=All")
    short, long, hostile, empty, cut = html(at).all("gb-raw")
    assert short.all("gb-written")[0].text.strip() == RAW[2]
    assert [mark.text for mark in short.all("mark")] == ["neutral"]
    (summary,) = long.all("summary")
    assert [mark.text for mark in summary.all("mark")] == ["neutral"]
    assert len(summary.text) < 300
    assert long.all("gb-written")[0].text.strip() == REASONED.strip()
    assert HOSTILE in hostile.text
    assert not hostile.all("img", "mark")
    assert "the answer is empty" in empty.text
    assert all(end in cut.all("summary")[0].text for end in ("=1+1", "cut of"))
    assert "Blue marks" in words(at)


def test_answers_without_marks_are_plain(visit, glue):
    add_chat(glue, marked=False)
    at = visit(f"{ON_PROBE}&outcome=All")
    assert [raw.all("mark") for raw in html(at).all("gb-raw")] == [[]] * 5
    assert "Blue marks" not in words(at)


def test_unreadable_answers_are_counted_and_listed(visit, chat):
    assert "3 unreadable answers" in words(visit("model", model="chat"))
    at = visit("model", model="chat", view="By task")
    assert "It has 3 unreadable answers, scored as wrong." in words(at)
    listed = visit(link(at, "Read the examples"))
    assert "**3 of 5 examples**" in words(listed)
    assert ["✗ chat: unreadable" in card for card in cards(listed)] == [True] * 3
    assert "Unreadable" not in words(visit("examples?task=Probe+suite&models=tfidf"))
    asked = visit("examples?task=Probe+suite&models=tfidf&outcome=Unreadable")
    assert "None of these 754 examples" in words(asked)


def test_unreadable_numbers_of_any_seed_are_listed(visit, glue):
    generated.install(glue, ["stsb"])
    for seed in (0, 1):
        answers = generated.predictions(glue, ["stsb"], seed=seed)
        answers["stsb"].values[[seed, 7]] = np.nan
        generated.save(
            store.describe(name=f"s{seed}", benchmark="glue", split="dev", group="g"), answers
        )
    assert "**3 of 1,500 examples**" in words(
        visit("examples?task=STS-B&models=g&outcome=Unreadable")
    )
    assert "4 unreadable answers over 2 seeds" in words(visit("model", model="g"))


def test_the_download_has_the_raw_answer_and_no_formula(glue, chat):
    rows = np.array([1, 2, 10])
    table = examples.table(glue.tasks["probe"], "dev", rows, [generated.entry(glue, "chat")])
    read = csv.DictReader(io.StringIO(frame_as_file(table).decode("utf-8-sig"), newline=""))
    assert [row["raw answer: chat"] for row in read] == ["", RAW[2], f"'{CUT_OFF}"]


def test_python_and_the_command_line_have_it_too(chat, cli):
    frame = glue_core.examples("chat", "tfidf", task="probe")
    assert frame["raw answer: chat"].dropna().to_dict() == RAW
    assert "raw answer: tfidf" not in frame
    failures = glue_core.diagnose("chat", task="probe", failures="All")["failures"]
    assert {one["index"]: one["raw answer: chat"] for one in failures}[6] == HOSTILE
    printed = cli("diagnose", "chat", "--task", "probe", "--failures", "All").out
    assert f"raw answer: chat: {HOSTILE!r}" in printed
