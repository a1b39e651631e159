"""The mistakes that people report when they score or submit GLUE results, one test each."""

import json

import numpy as np
import pytest

from tests.ingest import made_up as up


def results(**figures):
    return json.dumps({f"eval_{name}": value for name, value in figures.items()})


@pytest.mark.parametrize(
    ("order", "tool"),
    [
        ("contradiction,entailment,neutral", "jiant"),
        ("contradiction,neutral,entailment", "fairseq"),
    ],
)
def test_mnli_in_another_order_stops_and_names_it(order, tool):
    up.install("mnli_matched")
    order = tuple(order.split(","))
    files = {"mnli.tsv": up.tsv([order.index(name) for name in up.named("mnli_matched")])}
    assert f"--labels {','.join(order)}." in up.problem(files)
    assert tool in up.problem(files)
    assert next(iter(up.read(files).questions[0].choices.values())) == ",".join(order)
    assert (
        up.answers(files, "mnli_matched", labels=order).values == up.model("mnli_matched")
    ).all()


def test_two_classes_in_the_other_order():
    up.install("rte")
    assert "datasets order (0 = entailment" in up.warnings(
        up.card({"a.tsv": up.tsv(up.model("rte"))})
    )
    flipped = {"RTE.tsv": up.tsv(1 - up.model("rte"))}
    assert "--labels not_entailment,entailment." in up.problem(flipped)
    insisted = up.card(flipped, labels=("entailment", "not_entailment"))
    assert insisted.tasks["rte"].score < 30
    assert "--labels not_entailment,entailment" in up.warnings(insisted)


def test_wnli_is_the_reverse_of_rte():
    files = {"WNLI.tsv": up.tsv(["entailment"]), "RTE.tsv": up.tsv(["entailment"])}
    assert (up.answers(files, "wnli").values[0], up.answers(files, "rte").values[0]) == (1, 0)
    problems = up.read({name: up.tsv(["entailment", "neutral"]) for name in files}).problems
    assert ["line 3: 'neutral' is not a label" in problem.message for problem in problems] == [
        True,
        True,
    ]


def test_test_labels_are_private():
    card = up.card({"sst2.tsv": up.tsv(up.model("sst2", "test"))})
    assert (card.split, card.tasks) == ("test", {})
    assert "private" in card.unscored["sst2"]
    assert up.problem_code({"sst2.tsv": up.tsv([-1] * 1821)}) == "placeholder_labels"


def test_a_correlation_of_constants_is_undefined_and_nan_is_refused():
    up.install("stsb")
    card = up.card({"stsb.tsv": up.tsv([2.5] * 1500)})
    assert card.tasks["stsb"].score is None
    assert "undefined" in up.warnings(card)
    for cell in ("nan", "inf"):
        assert f"line 3: '{cell}'" in up.problem({"stsb.tsv": up.tsv([1, cell, 3])})


def test_one_class_scores_a_matthews_of_zero():
    up.install("cola")
    card = up.card({"cola.tsv": up.tsv([1] * 1043)})
    assert card.tasks["cola"].score == 0
    assert "for every example" in up.warnings(card)


def test_stsb_out_of_range_is_scored_as_given():
    up.install("stsb")
    values = np.r_[-2, 9, up.model("stsb")[2:]]
    card = up.card({"stsb.tsv": up.tsv(values)})
    expected = 100 * np.corrcoef(values, up.gold("stsb"))[0, 1]
    assert card.tasks["stsb"].metrics["pearson"] == pytest.approx(expected)
    assert "2 values outside 0-5" in up.warnings(card)


def test_mt_dnn_keeps_stsb_in_its_scores():
    text = '{"predictions":[0,0],"uids":["0","1"],"scores":[3.2,-0.1]}'
    assert up.answers({"stsb_dev_scores_0.json": text}, "stsb").values.tolist() == [3.2, -0.1]


@pytest.mark.parametrize("last", ['e" f', 'e f"'])
def test_stray_quotes_swallow_no_rows(last):
    text = f'index\ttext\tlabel\n0\t"a b\t1\n1\tc d\t0\n2\t{last}\t1\n'
    assert up.answers({"mrpc.tsv": text}, "mrpc").values.tolist() == [1, 0, 1]


def test_the_withdrawn_qnli_is_named():
    message = up.problem({"QNLI.tsv": up.tsv(["entailment"] * 5740)})
    assert all(words in message for words in ("5,740 rows", "5,463", "QNLI v1"))


def test_one_row_short_is_refused_and_a_first_row_is_no_header():
    cells = up.spelled("mrpc")
    assert "407 rows; MRPC has 408 on dev" in up.problem({"mrpc.txt": "\n".join(cells[1:])})
    assert (up.answers({"mrpc.txt": "\n".join(cells)}, "mrpc").values == up.model("mrpc")).all()


def test_probability_columns_need_their_order():
    files = {"test_results.tsv": "0.03\t0.95\t0.02\n" * 9796}
    assert "contradiction,entailment,neutral for google-research/bert" in up.problem(files)
    answers = up.answers(files, "mnli_matched", labels=("contradiction", "entailment", "neutral"))
    assert answers.values[0] == 0
    assert answers.probabilities[0] == pytest.approx([0.95, 0.02, 0.03])


def test_mismatched_scores_are_filed_by_their_size():
    files = {"mnli/eval_results.json": results(accuracy=0.85, samples=9832)}
    assert up.read(files).reported == {"mnli_mismatched": {"accuracy": 85}}


def test_accuracy_is_not_taken_for_matthews():
    card = up.card({"eval_results.json": results(accuracy=0.83, samples=1043)})
    assert (card.tasks["cola"].score, card.tasks["cola"].metrics) == (None, {"accuracy": 83})
    assert "no Matthews correlation" in up.warnings(card)


def test_there_is_no_glue_score_without_every_metric():
    figures = {
        key: dict.fromkeys(task.metrics, 80)
        for key, task in up.GLUE.tasks.items()
        if not task.diagnostic
    }
    assert up.card({"scores.json": json.dumps(figures)}).score == pytest.approx(80)
    del figures["mrpc"]["f1"]
    assert up.card({"scores.json": json.dumps(figures)}).score is None


def test_wnli_far_below_chance_is_not_suspected():
    up.install("wnli")
    labels = up.gold("wnli")
    card = up.card({"wnli.tsv": up.tsv(np.r_[labels[:7], 1 - labels[7:]])})
    assert card.tasks["wnli"].score == pytest.approx(700 / 71)
    assert "56.3" in up.warnings(card)
    assert "--labels" not in up.warnings(card)


def test_dev_and_test_are_never_mixed():
    files = {"MRPC.tsv": up.tsv(up.model("mrpc")), "SST-2.tsv": up.tsv(up.model("sst2", "test"))}
    assert up.problem_code(files) == "two_splits"
    assert list(up.read(files, split="test").predictions) == ["sst2"]


def test_a_missing_or_constant_ax_is_explained():
    files = up.whole_test()
    del files["AX.tsv"]
    missing = up.read(files).notices[-1]
    assert "your MNLI model" in missing.message
    assert [one.options for one in missing.fixes] == [{"command": "data export --task ax"}]
    up.install("ax")
    card = up.card({"AX.tsv": up.tsv(["entailment"] * 1104)})
    assert card.tasks["ax"].score == 0
    assert "placeholder" in up.warnings(card)
