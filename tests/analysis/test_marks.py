"""Tags from cards as categories, and the score without the doubtful examples."""

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import glue_core
from glue_core import datasets
from glue_core.results.diagnostics import doubts
from glue_core.store import marks
from tests import generated
from tests.marks import mark

DOUBTFUL = [0, 3, 50, 101]
REFERENCE = {
    "cola": metrics.matthews_corrcoef,
    "mrpc": lambda y, p: (metrics.f1_score(y, p) + metrics.accuracy_score(y, p)) / 2,
    "stsb": lambda y, p: (stats.pearsonr(y, p)[0] + stats.spearmanr(y, p)[0]) / 2,
}


def expected(entry, task, rows):
    """The mean over the seeds, on those of the rows that each answers."""
    labels, scores = datasets.gold(task, "dev").labels, []
    for answers in entry.predictions(task):
        own = rows if answers.rows is None else np.intersect1d(rows, answers.rows)
        scores.append(100 * REFERENCE[task.key](labels[own], answers.on_rows(own).values))
    return pytest.approx(np.mean(scores))


@pytest.fixture(params=REFERENCE)
def task(request, glue):
    key = request.param
    generated.install(glue, [key])
    generated.add_run(glue, "run", [key])
    generated.add_partial(glue, "partial", {key: range(60)})
    for seed in (1, 2):
        generated.add_run(glue, f"group-{seed}", [key], seed=seed, group="group")
        about = {"group": "method", "metadata": {"lr": seed}, "settings": ("lr",)}
        generated.add_run(glue, f"method-{seed}", [key], 0.4 * seed, **about)
    return glue.tasks[key]


def test_doubts_and_tags_are_scored_by_the_tasks_own_metric(glue, task):
    board = list(glue_core.board(tasks=task.key))
    tagged = np.arange(40, 70)
    for row in sorted({*DOUBTFUL, *tagged.tolist()}):
        tags = ["some"] * (row in tagged) + ["one"] * (row == 101)
        mark(task, row, *tags, doubtful=row in DOUBTFUL)
    others = np.setdiff1d(np.arange(task.split("dev").rows), DOUBTFUL)
    for name in ("run", "partial", "group", "method"):
        entry, found = generated.entry(glue, name), glue_core.diagnose(name, tags="marks")
        assert found["without_doubtful"]["score"] == expected(entry, task, others)
        assert found["without_doubtful"]["left_out"] == (3 if name == "partial" else 4)
        some = found["categories"]["some"]
        assert some["score"] == expected(entry, task, tagged)
        assert some["interval"][0] < some["score"] < some["interval"][1]
        assert ("one" in found["categories"]) == (name != "partial")
    assert list(glue_core.board(tasks=task.key)) == board


def test_a_run_that_answers_only_doubtful_examples_or_none(glue):
    generated.install(glue, ["rte"])
    rte = glue.tasks["rte"]
    for name, rows in (("only", [1, 2]), ("none", [3, 4])):
        generated.add_partial(glue, name, {"rte": rows})
    for row in (1, 2):
        mark(rte, row, doubtful=True)
    only, none = (
        doubts.without_doubtful(generated.entry(glue, name), rte, marks.read(glue))
        for name in ("only", "none")
    )
    assert (only.left_out, only.score, none) == (2, None, None)


def test_an_uploaded_set_may_be_named_marks_too(glue, cli, tmp_path):
    generated.install(glue, ["rte"])
    generated.add_run(glue, "mine", ["rte"])
    mark(glue.tasks["rte"], 1, "from a card")
    (tmp_path / "marks.csv").write_text("index,uploaded\n0,1\n1,0\n2,1\n")
    cli("tags", "add", tmp_path / "marks.csv", "--task", "rte")
    assert list(glue_core.diagnose("mine", tags="marks")["categories"]) == ["uploaded"]
    assert list(glue_core.diagnose("mine", tags="marks:cards")["categories"]) == ["from a card"]
