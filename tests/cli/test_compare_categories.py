"""`compare --categories`: the gaps in one set of categories, as a table or a figure."""

import csv
import re

import pytest

import glue_core

PAIR = ("compare", "t5-small", "t5-base", "--tasks", "mnli_matched")


def test_the_table_has_the_figures_of_the_json(cli, real, tmp_path):
    file = tmp_path / "gaps.csv"
    assert cli(*PAIR, "--categories", "MNLI-m", "-o", file).code == 0
    rows = {row["Category"]: row for row in csv.DictReader(file.open(encoding="utf-8-sig"))}
    gaps = glue_core.compare("t5-small", "t5-base", tasks="mnli_matched")["categories"]
    row, gap = rows["Logic: Negation"], gaps["mnli_matched"]["Negation"]
    assert [float(row[heading]) for heading in ("Examples", "Difference", "Adjusted p")] == [
        gap[key] for key in ("n", "difference", "p_adjusted")
    ]


def test_a_tiny_category_does_not_stretch_the_figures_axis(cli, real, tmp_path):
    file = tmp_path / "gaps.svg"
    assert cli(*PAIR, "--categories", "mnli_matched", "-o", file).code == 0
    texts = re.findall(r">([^<>]+)</t", file.read_text("utf-8"))
    assert {"Taxonomic knowledge", "15 examples; off the scale", "+46.7"} <= set(texts)
    assert max(int(text) for text in texts if re.fullmatch(r"\+\d+", text)) == 15


def test_a_vast_interval_does_not_stretch_the_figures_axis(cli, real, tmp_path):
    file = tmp_path / "gaps.svg"
    assert cli("compare", "t5-base", "cbow", "--categories", "cola", "-o", file).code == 0
    ticks = re.findall(r">[−+-](\d+)</t", file.read_text("utf-8"))
    assert 0 < max(map(int, ticks)) <= 100


@pytest.mark.parametrize("suffix", [".csv", ".md"])
def test_only_compare_replaces_its_own_table(cli, real, tmp_path, suffix):
    compare = ("compare", "t5-small", "t5-base", "--tasks", "med", "--categories", "med", "-o")
    diagnose = ("diagnose", "t5-small", "-o")
    for n, (first, second) in enumerate([(compare, diagnose), (diagnose, compare)]):
        file = tmp_path / f"{n}{suffix}"
        assert [cli(*command, file).code for command in (first, first, second)] == [0, 0, 2]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((*PAIR, "--categories", "colla"), "Did you mean 'CoLA'"),
        ((*PAIR, "--categories", "ax"), "pass --tasks ax"),
        (("compare", "t5-small", "bart-large-mnli", "--categories", "cola"), "'bart-large-mnli'"),
    ],
)
def test_a_set_that_cannot_be_compared_is_refused(cli, real, arguments, words):
    outcome = cli(*arguments)
    assert outcome.code == 2 and words in " ".join(outcome.err.split())
