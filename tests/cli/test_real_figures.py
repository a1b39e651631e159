"""The commands on real predictions, against the figures that others reported for them."""

import json

import pytest

PAPER_CBOW = {
    "Lexical Semantics": 6,
    "Predicate-Argument Structure": 13,
    "Logic": 5,
    "Knowledge": 10,
    "Universal": 3,
    "Morphological negation": 0,
    "Double negation": 13,
    "Anaphora/Coreference": 28,
    "Restrictivity": -15,
    "Downward monotone": -11,
}


@pytest.fixture
def ask(real, cli):
    def run(*arguments):
        done = cli(*arguments, "--json")
        assert done.code == 0, done.err
        return json.loads(done.out)

    return run


def test_diagnose_gives_the_papers_cbow_categories(ask, samples):
    found = ask("diagnose", samples / "cbow-submission/submission.zip")
    assert (found["overall"]["n"], round(found["overall"]["score"], 1)) == (1104, 9.2)
    assert {name: round(found["categories"][name]["score"]) for name in PAPER_CBOW} == PAPER_CBOW
    assert (len(found["categories"]), len(found["domains"])) == (37, 5)
    assert sum(category["rough"] for category in found["categories"].values()) == 23
    assert "failures" not in found


def test_add_board_compare_remove(ask, samples):
    ask("add", samples / "t5-small-dev", "--name", "small")
    ask("add", samples / "t5-base-dev", "--name", "base")
    rows = {row["name"]: row for row in ask("board")}
    assert (rows["small"]["kind"], rows["small"]["score"]) == (
        "run",
        pytest.approx(69.25, abs=0.01),
    )
    assert rows["base"]["rank"] is rows["base"]["score"] is None
    rows = {row["name"]: row for row in ask("board", "--tasks", "cola,rte")}
    assert rows["base"]["score"] == pytest.approx((48.67 + 67.51) / 2, abs=0.01)
    compared = ask("compare", "small", "base")
    assert list(compared["tasks"]) == ["cola", "sst2", "mrpc", "rte", "ax"]
    assert compared["tasks"]["ax"]["difference"] == pytest.approx(37.68 - 31.33, abs=0.01)
    assert compared["overall"]["interval"][0] > 0
    assert list(ask("compare", "small", "base", "--task", "rte")["tasks"]) == ["rte"]
    assert ask("diagnose", "base", "--seed", 1)["overall"] != ask("diagnose", "base")["overall"]
    ask("remove", "base")
    assert "base" not in [row["name"] for row in ask("board")]


def test_compare_two_files(ask, samples):
    found = ask("compare", *sorted((samples / "mrpc-bert").iterdir()))
    mrpc = found["tasks"]["mrpc"]
    assert (mrpc["a"], mrpc["b"]) == pytest.approx((81.28, 87.82), abs=0.01)
    assert (mrpc["agreement"]["only_a"], mrpc["agreement"]["only_b"]) == (21, 55)
    assert found["overall"] is None


def test_superglue_diagnostics(ask, samples):
    tasks = ask("score", samples / "superglue-submission", "--benchmark", "superglue")["tasks"]
    assert tasks["axb"]["score"] == pytest.approx(11.26, abs=0.01)
    assert tasks["axg"]["metrics"] == pytest.approx(
        {"gender_parity": 95.51, "accuracy": 50.56}, abs=0.01
    )
    assert (
        len(
            ask("diagnose", samples / "superglue-submission", "--benchmark", "superglue")[
                "categories"
            ]
        )
        == 37
    )
