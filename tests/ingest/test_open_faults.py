"""Predictions and results that release 1.1.0 misread or refused, with the right figures."""

import json

import pandas as pd
import pytest

import glue_core
from glue_core import InputError

pytestmark = pytest.mark.usefixtures("real")


def figures(card):
    return {key: (round(task.score, 2), task.n, task.partial) for key, task in card.tasks.items()}


def refusal(path):
    with pytest.raises(InputError) as caught:
        glue_core.score(path)
    return caught.value.notice


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("subset-size-ignored/scores.json", {"sst2": (95, 40, True)}),
        ("subset-size-ignored/rte_scores.json", {"rte": (90, 10, True)}),
        ("ids-named-after-task", {"sst2": (90, 100, True)}),
        ("predictions-nested-by-task", {"rte": (74.73, 277, False)}),
        ("batch-content-list", {"rte": (74.73, 277, False)}),
    ],
)
def test_scored_as_it_is(faults, path, expected):
    assert figures(glue_core.score(faults / path)) == expected


@pytest.mark.parametrize(
    ("path", "code"),
    [
        ("true-labels", "only_true_labels"),
        ("unknown-split", "unknown_split"),
        ("other-split-size", "wrong_size"),
        ("other-dataset", "other_data_set"),
        ("message-names-same-label", "rows_misplaced"),
    ],
)
def test_stopped(faults, path, code):
    assert refusal(faults / path).code == code


@pytest.mark.parametrize(("key", "score"), [("rte", 58.8), ("qnli", 56.2), ("mnli_matched", 41.2)])
def test_a_score_wholly_below_chance_asks_for_the_order(faults, key, score):
    path = faults / "label-order" / f"{key}.txt"
    problem = refusal(path)
    assert problem.code == "label_order"
    assert round(glue_core.score(path, **problem.advised).tasks[key].score, 1) == score


def test_the_true_labels_are_taken_by_name_and_marked(faults):
    glue_core.add(faults / "true-labels", "oracle", column="label")
    (row,) = glue_core.board(only="oracle", tasks="rte")
    assert [mark["code"] for mark in row["qualifiers"]] == ["perfect_score"]


def test_the_row_that_is_named_has_another_label(faults, glue):
    message = refusal(faults / "message-names-same-label").message
    line = int(message.partition("line ")[2].partition(":")[0])
    row = pd.read_csv(faults / "message-names-same-label/rte_errors.csv").iloc[line - 2]
    label = glue_core.datasets.gold(glue.tasks["rte"], "dev").labels[row["idx"]]
    assert glue.tasks["rte"].labels[label] != row["true_label"]


@pytest.mark.parametrize(
    ("path", "rows", "scores"),
    [
        ("open-faults/prompts-stacked-in-one-table", 40, [90, 80]),
        ("samples/llm-reasoning", 800, [87.38, 88.38, 88.5, 80.5]),
    ],
)
def test_stacked_prompts_are_runs(cli, shared, path, rows, scores):
    runs = json.loads(cli("add", shared / path, "--name", "llm", "--json").out)["runs"]
    tasks = [run["tasks"]["mnli_matched"] for run in runs]
    assert [task["score"] for task in tasks] == pytest.approx(scores, abs=0.006)
    assert {(task["n"], task["partial"]) for task in tasks} == {(rows, True)}
