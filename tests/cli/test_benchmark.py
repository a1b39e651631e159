"""`glueboard benchmark`, on the example that the docs work through."""

import json
import runpy
from pathlib import Path

import pytest

import glue_core

EXAMPLE = Path(__file__).parents[2] / "docs" / "example"


def test_the_documented_example(cli, tmp_path):
    assert cli("benchmark", "add", EXAMPLE / "mini-fr.toml").code == 0
    listed = json.loads(cli("benchmark", "list", "--json").out)
    assert listed[-1]["tasks"]["avis"] == {"train": 12, "dev": 12, "test": 8}
    for split in ("dev", "test"):
        runpy.run_path(str(EXAMPLE / "mots.py"))["main"](split, tmp_path / f"mots-{split}")
    own = ("--benchmark", "mini-fr", "--json")
    dev = json.loads(cli("add", tmp_path / "mots-dev", "--name", "mots", *own).out)
    assert dev["tasks"]["avis"]["metrics"]["accuracy"] == pytest.approx(100 * 10 / 12)
    assert dev["score"] == pytest.approx(
        (dev["tasks"]["avis"]["score"] + dev["tasks"]["proximite"]["score"]) / 2
    )
    negation = glue_core.diagnose("mots", benchmark="mini-fr")["categories"]["Négation"]
    assert (negation["n"], negation["score"]) == (5, 20)
    test = json.loads(cli("score", tmp_path / "mots-test", *own).out)
    assert (test["tasks"]["avis"]["hidden"], test["tasks"]["avis"]["interval"]) == (True, None)


def test_the_docs_show_the_example_as_it_is():
    page = (EXAMPLE.parent / "own-benchmarks.md").read_text(encoding="utf-8")
    assert (EXAMPLE / "mini-fr.toml").read_text(encoding="utf-8") in page


def test_a_damaged_benchmark_is_listed_as_such_and_can_be_added_again(cli, home):
    cli("benchmark", "add", EXAMPLE / "mini-fr.toml")
    (home / "benchmarks" / "mini-fr.json").write_text("{")
    listed = cli("benchmark", "list")
    assert "SuperGLUE" in listed.out
    assert "'mini-fr' is damaged" in listed.err
    assert cli("benchmark", "add", EXAMPLE / "mini-fr.toml").code == 2
    assert cli("benchmark", "add", EXAMPLE / "mini-fr.toml", "--replace").code == 0
