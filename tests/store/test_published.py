import csv
import re
from statistics import fmean

import pytest

from glue_core import store
from glue_core.analysis.average import average_of
from glue_core.analysis.comparison.gaps import compare
from glue_core.analysis.leaderboard import trends
from glue_core.analysis.leaderboard.ranking import overall, rank
from glue_core.benchmark import load_benchmark
from tests import generated


def board(benchmark, key, preset="official"):
    cited = tuple(entry for entry in store.entries(benchmark, key) if entry.kind == "published")
    return rank(cited, average_of(benchmark, preset), store.BOARDS[key])


@pytest.mark.parametrize(("key", "ranked"), [("glue", 87), ("superglue", 28)])
def test_every_ranked_official_score_recomputes(key, ranked):
    rows = [
        r
        for r in board(load_benchmark(key), "test").rows
        if r.entry.info.citation.listing == "ranked"
    ]
    assert len(rows) == ranked
    assert max(abs(row.score - fmean(row.values)) for row in rows) < 0.1
    assert [row.score for row in rows] == [row.entry.info.citation.reported for row in rows]
    assert [row.score for row in rows] == sorted((row.score for row in rows), reverse=True)


def test_the_sites_own_score_is_shown_everywhere(glue, cli):
    name, other = "NEZHA-Large", "SesameBERT-Base"  # their task scores give 89.85 and 78.54
    for form in ("table", "latex", "markdown", "csv", "json"):
        only = ("--only", f"{name},{other}", "--format", form)
        written = cli("board", "--split", "test", *only).out
        assert all(re.search(rf"\b{score}\b", written) for score in ("89.8", "78.6")), form
    a, b = (generated.entry(glue, each, "test") for each in (other, name))
    gap = compare(a, b, average_of(glue)).overall
    assert (gap.a, gap.b, overall(b).score) == (78.6, 89.8, 89.8)
    reweighted = rank((b,), average_of(glue, weights="cola=1.001"), "test")
    assert reweighted.rows[0].score == pytest.approx(89.85, abs=0.01)


@pytest.mark.parametrize("key", ["paper-test", "paper-dev"])
def test_the_papers_averages_recompute(glue, key):
    rows = board(glue, key).ranked
    assert len(rows) == 17
    assert all(
        abs(r.score - r.entry.info.citation.reported) <= 0.1001 or r.entry.notes for r in rows
    )


def test_gaps_are_not_filled(glue):
    assert [row.entry.name for row in board(glue, "dev").ranked] == [
        "BERT-base-cased (run_glue.py)"
    ]
    rows = {row.entry.name: row for row in board(glue, "dev", "paper").rows}
    assert sum(rows["RoBERTa-base"].unnamed) == 4
    assert rows["ELECTRA-Large"].rank is None  # it gives Spearman where the preset has Pearson


def test_every_row_has_a_source_and_its_own_name(glue, superglue):
    for benchmark in (glue, superglue):
        for key in store.board_keys(benchmark):
            entries = [row.entry for row in board(benchmark, key).rows]
            assert all(entry.info.citation.source for entry in entries)
            assert len({entry.name for entry in entries}) == len(entries)


def test_without_wnli_the_official_board_has_another_leader(glue):
    assert "WNLI" in trends.other_leaders(trends.leave_one_out(board(glue, "test")))


def test_the_record_only_rises(glue):
    assert trends.record(glue)["score"].is_monotonic_increasing


def test_the_figures_are_those_of_the_sources(glue, shared):
    with (shared / "published" / "glue_leaderboard.csv").open(encoding="utf-8") as file:
        theirs = [
            (float(r["cola_mcc"]), float(r["qqp_f1"]), float(r["mnli_mm_acc"]))
            for r in csv.DictReader(file)
        ]
    figures = (entry.scores for entry in store.entries(glue, "test"))
    assert [
        (f["cola"]["matthews_correlation"], f["qqp"]["f1"], f["mnli_mismatched"]["accuracy"])
        for f in figures
    ] == theirs
