import csv
import io
import re
from unittest.mock import patch

import numpy as np
import pytest

from glue_core import datasets
from glue_core.datasets import cache
from glue_core.render import cards
from glue_core.results.diagnostics.example_lists import ExampleList
from tests import generated

NAME = "=a_b & 5% | c"


@pytest.fixture
def export(glue, cli):
    generated.add_run(glue, NAME, ["probe"], 0.9, parameters=60_500_000)
    generated.add_run(glue, "tied", ["probe"], 0.89, seed=1)
    for seed in range(3):
        generated.add_run(glue, f"s{seed}", ["probe"], 0.6, seed, group="worse")
    only = ("--only", NAME, "--only", "tied", "--only", "worse")
    return lambda *flags: cli("board", "--tasks", "probe", *only, "--format", *flags).out


def test_latex(export):
    text = export("latex", "--columns", "rank,parameters")
    rows = {line.split(" & ")[1]: line for line in text.splitlines() if re.match(r"\d", line)}
    assert {name for name, line in rows.items() if r"\textbf" in line} == {
        r"=a\_b \& 5\% \textbar{} c",
        "tied",
    }
    assert r"$\pm$" in rows["worse"]
    assert " 60M " in text
    assert re.search(
        r"GLUE dev set\..*R3.*2,000 bootstrap resamples, seed 0; Glueboard \d",
        text,
    )


def test_markdown(export):
    lines = [line for line in export("markdown").splitlines() if line.startswith("|")]
    assert len({len(re.split(r"(?<!\\)\|", line)) for line in lines}) == 1
    assert r"=a\_b \& 5% \| c" in "".join(lines)


def test_csv(export):
    rows = {row["Model"]: row for row in csv.DictReader(io.StringIO(export("csv")))}
    assert rows[f"'{NAME}"]["Params"] == "60500000"
    assert float(rows["worse"]["Probe suite score SD"]) > 0
    assert (rows["worse"]["Bold in"], bool(rows["tied"]["Bold in"])) == ("", True)


def test_a_comparison_exports(export, cli):
    text = cli("compare", "worse", NAME, "--format", "latex").out
    assert r"Task & Metric & worse & =a\_b \& 5\% \textbar{} c &" in text
    assert text.count(r"\textbf") == 1


def test_only_differing_words_are_marked():
    assert cards.highlighted("A <b> owl hunts.", "A <b> hawk never hunts.") == [
        [("A <b> ", False), ("owl", True), (" hunts.", False)],
        [("A <b> ", False), ("hawk never", True), (" hunts.", False)],
    ]


def test_a_card_shows_both_directions_once(glue):
    task = glue.tasks["probe"]
    html = cards.cards(ExampleList(task, "dev", np.array([4, 5, 9]), []))
    assert (html.count("<article"), html.count("True label:")) == (2, 4)


def test_the_report_is_one_file_of_text_and_tables(glue, cli, tmp_path):
    frame = generated.frame_for(glue.tasks["sst2"], "dev")
    frame.loc[::8, "sentence"] += " <script>alert(1)</script>"
    cache.save(glue.tasks["sst2"], "dev", frame)
    labels = datasets.gold(glue.tasks["sst2"], "dev").labels
    values = np.where(np.arange(872) % 8, labels, 1 - labels)
    (tmp_path / "sst2.tsv").write_text(generated.tsv(glue.tasks["sst2"], values))
    cli("add", tmp_path / "sst2.tsv", "--name", "<i>mine</i>")
    assert cli("report", "<i>mine</i>", "-o", tmp_path / "report.html").code == 0
    html = (tmp_path / "report.html").read_text()
    assert "&lt;script&gt;alert(1)" in html
    assert not re.search(r"<script|<i>mine|(src|href)=\"(?!data:)", html)
    assert html.count("<table") == 3  # its scores, its confusion matrix and kinds of example


def test_a_report_on_other_draws_asks_for_the_labels_of_every_task(glue, cli, tmp_path):
    """Its findings cover the whole run, even when only one task is drawn."""
    generated.install(glue, ["rte", "wnli"])
    generated.add_run(glue, "mine", ["rte", "wnli"])
    with patch.object(datasets, "ensure_labels", wraps=datasets.ensure_labels) as ensure:
        cli("report", "mine", "--task=rte", "--resamples=200", "-o", tmp_path / "report.html")
    assert {task.key for call in ensure.call_args_list for task in call.args[0]} == {"rte", "wnli"}


def test_latex_has_a_dash_for_a_gap_and_no_empty_column(cli):
    only = ("--only", "XLNet (ensemble)", "--only", "ERNIE")
    text = cli("board", "--split=test", *only, "--columns=rank,parameters", "--format=latex").out
    assert "-- & XLNet (ensemble) & " in text
    assert "Params" not in text
