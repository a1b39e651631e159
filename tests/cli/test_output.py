"""`-o FILE` writes what the suffix names, and the report has its numbers as text."""

import base64
import csv
import os
import re
import subprocess
import sys

import pytest

import glue_core
from glue_core.analysis.average import average_of
from glue_core.cli import output
from glue_core.render.page import saved_page
from glue_core.results.leaderboard.board import board
from tests import generated
from tests.pages.looking import parsed

DIAGNOSE = ("diagnose", "tfidf", "--task", "probe", "-o")


@pytest.mark.parametrize(
    ("name", "sign"),
    [
        ("f.svg", b"<svg"),
        ("f.PDF", b"%PDF"),
        ("new/f.png", b"\x89PNG"),
        ("f.tex", rb"\toprule"),
        ("f.md", b"| Category |"),
    ],
)
def test_the_suffix_chooses_the_format(cli, tmp_path, name, sign):
    done = cli(*DIAGNOSE, tmp_path / name)
    assert (done.code, done.err) == (0, f"Wrote {tmp_path / name}.\n")
    assert sign in (tmp_path / name).read_bytes()[:600]


@pytest.mark.parametrize(
    ("command", "name", "choice"),
    [("diagnose", "f.jpg", ".pdf"), ("diagnose", "f", ".csv"), ("report", "fig.pdf", ".html")],
)
def test_an_unknown_suffix_is_refused_before_the_run_is_sought(
    cli, tmp_path, command, name, choice
):
    done = cli(command, "no-such-run", "-o", tmp_path / name)
    assert done.code == 2
    assert choice in done.err
    assert "no-such-run" not in done.err
    assert not (tmp_path / name).exists()


def test_a_diagnosis_as_csv_has_its_scores_or_its_failures(cli, tmp_path):
    def written(*more):
        cli(*DIAGNOSE, tmp_path / "f.csv", *more)
        with (tmp_path / "f.csv").open(encoding="utf-8-sig") as file:
            return list(csv.DictReader(file))

    found = glue_core.diagnose("tfidf", task="probe", failures="Logic")
    logic = next(row for row in written() if row["Category"] == "Logic")
    assert float(logic["R3"]) == found["categories"]["Logic"]["score"]
    failures = [row["premise"] for row in written("--failures", "Logic")]
    assert failures == [one["premise"] for one in found["failures"]] != []


def test_a_page_has_its_table_and_chart_and_asks_for_nothing(glue, cli, tmp_path):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "<script>$x$", ["rte"])
    cli("board", "--tasks=rte", "-o", tmp_path / "f.html")
    page = (tmp_path / "f.html").read_text()
    assert not re.search(r"<script|<link|url\(|(src|href)=\"(?!data:)", page)
    assert "<script>$x$" in parsed(page).all("table")[0].text
    (image,) = parsed(page).all("img")
    assert b"&lt;script&gt;$x$" in base64.b64decode(image.attributes["src"].partition(",")[2])


def test_a_board_with_no_rank_says_why_it_has_no_chart(glue, tmp_path):
    unranked = board(average_of(glue), "dev", only="distilbert-sst2")
    with pytest.raises(glue_core.InputError, match=r"no chart.*fewer tasks"):
        output.write(unranked, tmp_path / "f.pdf", output.result_writer("board", None, False))
    assert not (tmp_path / "f.pdf").exists()
    assert "There is no chart" in saved_page(unranked)


def test_a_table_is_written_without_loading_altair(tmp_path):
    command = [sys.executable, "-X", "importtime", "-m", "glue_core", *DIAGNOSE, tmp_path / "f.md"]
    imported = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "pandas" in imported
    assert "altair" not in imported


@pytest.mark.parametrize("encoding", ["cp437", "cp932", "cp1252"])
def test_redirected_output_is_utf_8_whatever_the_locale(glue, encoding):
    generated.add_run(glue, "模型—一", ["probe"])

    def printed(*words):
        narrow = os.environ | {"PYTHONIOENCODING": encoding}
        command = [sys.executable, "-m", "glue_core", *words]
        return subprocess.run(command, env=narrow, capture_output=True, encoding="utf-8")

    assert {"±", "–", "模"} <= set(printed("board", "--tasks", "probe").stdout)
    assert "Did you mean '模型—一'" in printed("diagnose", "模型—二").stderr


def test_a_report_prints_the_scores_of_seeds_categories_and_similar_models(cli, tmp_path):
    cli("report", "cbow", "--task", "mnli_matched", "-o", tmp_path / "r.html")
    text = parsed((tmp_path / "r.html").read_text()).text
    scores = glue_core.scores().query("task == 'mnli_matched'").set_index("run")["value"]
    for name in ("cbow-seed1", "tfidf"):
        assert f"{name} ({scores[name]:.1f})" in text
    lexical = glue_core.diagnose("cbow", task="mnli_matched")["categories"]["Lexical"]
    row = text.partition("Lexical | Linguistic")[2].split()
    assert f"{lexical['n']:,}" in row[:3] and f"{100 - lexical['score']:.1f}" in row[:5]


def test_a_report_on_scores_alone_prints_them_and_says_what_it_lacks(cli, tmp_path):
    (tmp_path / "cola.json").write_text('{"eval_matthews_correlation": 0.613}')
    cli("add", tmp_path / "cola.json", "--name", "mine")
    cli("report", "mine", "-o", tmp_path / "r.html")
    text = parsed((tmp_path / "r.html").read_text()).text
    assert "61.3" in text
    assert "no predictions" in text


def test_a_report_on_a_method_names_the_chosen_settings(cli, tmp_path):
    for rate, score in (("1e-4", 0.5), ("3e-4", 0.6)):
        (folder := tmp_path / "sweep" / "lora" / "rte" / f"lr{rate}").mkdir(parents=True)
        (folder / "eval_results.json").write_text(f'{{"eval_accuracy": {score}}}')
    cli("add", tmp_path / "sweep", "--pattern", "{group}/{task}/lr{lr}")
    cli("report", "lora", "-o", tmp_path / "r.html")
    assert re.search(r"2 settings.*RTE: lr.3e-4", (tmp_path / "r.html").read_text())


def test_a_group_is_diagnosed_on_the_seeds_that_have_the_task(glue, cli, tmp_path):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "s0", ["rte"], group="mine")
    generated.add_run(glue, "s1", ["rte", "probe"], group="mine")
    asked = {"task": "probe", "failures": "Logic", "resamples": 100}
    alone = glue_core.diagnose("s1", **asked)["failures"]
    assert glue_core.diagnose("mine", **asked)["failures"] == alone != []
    assert cli("report", "mine", "--task", "probe", "-o", tmp_path / "r.html").code == 0
