"""A board on the examples that its runs share, against scikit-learn and SciPy."""

import csv
import io
import shutil

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

import glue_core
from glue_core import InputError, datasets, store
from tests import generated

TASKS = ["cola", "mrpc", "stsb", "rte"]
LIMITED, HALF = range(200), range(0, 276, 2)
COMMON = np.arange(0, 200, 2)
MINE = ["limited", "half", "whole"]


@pytest.fixture
def runs(glue):
    generated.install(glue, TASKS)
    generated.add_partial(glue, "limited", dict.fromkeys(TASKS, LIMITED), 0.9, 1)
    generated.add_partial(glue, "half", dict.fromkeys(TASKS, HALF), 0.8, 2)
    generated.add_run(glue, "whole", TASKS, 0.6, 3)


def by_name(**asked):
    return {row["name"]: row for row in glue_core.board(shared_rows=True, **asked)}


def on_rows(glue, name, key, rows):
    """The labels and a run's answers."""
    answers = store.find_run(glue, name).predictions[key]
    places = range(len(answers.values)) if answers.rows is None else answers.rows
    said = dict(zip(places, answers.values, strict=True))
    return datasets.gold(glue.tasks[key], "dev").labels[rows], np.array([said[n] for n in rows])


def expected(glue, name, key, rows):
    pair = on_rows(glue, name, key, rows)
    if key == "stsb":
        return 50 * (stats.pearsonr(*pair)[0] + stats.spearmanr(*pair)[0])
    if key == "mrpc":
        return 50 * (metrics.f1_score(*pair) + metrics.accuracy_score(*pair))
    return 100 * (metrics.matthews_corrcoef if key == "cola" else metrics.accuracy_score)(*pair)


def test_every_run_is_scored_on_the_intersection(glue, runs):
    before = glue_core.board(tasks=TASKS)
    rows = by_name()
    for name in [*MINE, "tfidf"]:
        tasks = {key: expected(glue, name, key, COMMON) for key in TASKS}
        assert rows[name]["tasks"] == pytest.approx(tasks)
        assert rows[name]["score"] == pytest.approx(np.mean([*tasks.values()]))
        assert rows[name]["shared_examples"] == dict.fromkeys(TASKS, 100)
    assert [rows[name]["rank"] for name in MINE] == [1, 2, 3]
    assert {row["kind"] for row in rows.values()} == {"run"}
    assert glue_core.board(tasks=TASKS) == before


def test_intervals_and_ranks_come_from_paired_resamples_of_those_rows(glue, runs):
    rows = by_name(tasks="rte", only=MINE)
    right = np.array([np.equal(*on_rows(glue, name, "rte", COMMON)) for name in MINE])
    drawn = 100 * right[:, np.random.default_rng(0).integers(0, 100, (20_000, 100))].mean(axis=2)
    assert rows["whole"]["interval"] == pytest.approx(np.percentile(drawn[2], [2.5, 97.5]), abs=1.1)
    leading = drawn == drawn.max(axis=0)
    first = (leading / leading.sum(axis=0)).mean(axis=1)
    assert [rows[name]["chance_first"] for name in MINE] == pytest.approx(first, abs=0.03)


def test_runs_that_agree_on_the_shared_rows_tie_in_every_resample(glue, runs):
    generated.add_run(glue, "same", TASKS, 0.9, 1)
    rows = by_name(only=["same", "limited"]).values()
    assert [(row["rank_range"], row["chance_first"]) for row in rows] == [([1, 1], 0.5)] * 2


def test_a_perfect_score_on_few_rows_is_not_certain(glue, runs):
    generated.add_partial(glue, "tiny", {"rte": range(10)}, 1.0)
    lowest = 100 * stats.beta(10 + 1, 1).ppf(0.025)  # with one made-up right answer, and one wrong
    assert by_name(only="tiny")["tiny"]["interval"] == [pytest.approx(lowest, abs=5), 100]


def test_only_chooses_the_runs_and_so_the_rows(glue, runs, cli):
    generated.add_partial(glue, "tiny", {"rte": range(10)})
    assert by_name()["whole"]["shared_examples"] == {"rte": 5}
    assert "'tiny' answers far fewer examples" in cli("board", "--shared-rows").err
    rows = by_name(only=["half", "whole"])
    assert list(rows) == ["half", "whole"]
    assert rows["whole"]["tasks"]["cola"] == pytest.approx(expected(glue, "whole", "cola", HALF))
    assert "tiny" not in by_name(tasks="rte,cola")


def test_a_group_counts_the_rows_of_each_seed(glue, runs):
    for seed, rows in enumerate([range(150), range(50, 277)]):
        generated.add_partial(glue, f"s{seed}", {"rte": rows}, 0.7, seed, group="seeds")
    row = by_name(only=["seeds", "whole"])["seeds"]
    each = [expected(glue, f"s{seed}", "rte", range(50, 150)) for seed in (0, 1)]
    assert (row["score"], row["spread"]) == pytest.approx((np.mean(each), np.std(each, ddof=1)))


def test_gain_is_over_the_majority_class_of_the_shared_rows(glue, runs):
    labels, _ = on_rows(glue, "whole", "rte", COMMON)
    floor = 100 * np.bincount(labels).max() / len(labels)
    gain = 100 * (expected(glue, "whole", "rte", COMMON) - floor) / (100 - floor)
    assert by_name(tasks="rte", rank_by="rescaled")["whole"]["score"] == pytest.approx(gain)


def test_one_section_of_mnli_and_a_task_that_is_whole(glue):
    generated.install(glue, ["mnli_matched", "wnli"])
    generated.add_partial(glue, "limited", {"mnli_matched": range(100), "wnli": None})
    row = by_name()["limited"]
    assert row["shared_examples"] == {"mnli": 100, "wnli": 71}
    each = (("mnli_matched", 100), ("wnli", 71))
    assert row["score"] == pytest.approx(
        np.mean([expected(glue, "limited", key, range(n)) for key, n in each])
    )


def test_the_average_of_all_tasks_is_no_glue_score(glue, cli):
    answers = dict(store.find_run(glue, "tfidf").predictions)
    answers["rte"] = answers["rte"].on_rows(np.arange(100))
    generated.install(glue, [key for key, task in glue.tasks.items() if task.in_score])
    generated.save(store.describe(name="limited", benchmark="glue", split="dev"), answers)
    for form in ("table", "markdown", "latex", "csv"):
        printed = cli("board", "--shared-rows", "--format", form).out
        assert "GLUE score" not in printed
        assert "Average of 9 tasks" in printed
        assert "100 of RTE's 277" in printed
    assert next(csv.DictReader(io.StringIO(printed)))["RTE examples"] == "100"
    assert set(glue_core.board(shared_rows=True).to_frame()["rte.examples"]) == {100}


def test_what_is_left_out_is_said(glue, runs, cli):
    generated.save(
        store.describe(name="a", benchmark="glue", split="dev", reported={"rte": {"accuracy": 9}}),
        {},
    )
    printed = cli("board", "--shared-rows").out
    assert "no predictions to score again, so they are left out: 'a'" in printed
    assert "'distilbert-sst2'" in printed
    named = cli("board", "--shared-rows", "--only=half", "--only=ELECTRA-Large", "--json")
    assert "left out: 'ELECTRA-Large'" in named.err


def test_partial_runs_on_different_tasks_open_on_the_commonest(glue, runs):
    generated.install(glue, ["wnli"])
    generated.add_partial(glue, "other", {"wnli": range(30)})
    assert list(by_name()["half"]["tasks"]) == TASKS
    assert by_name(tasks="wnli")["other"]["shared_examples"] == {"wnli": 30}


def test_the_ordinary_board_offers_it_only_beside_partial_runs(runs, cli):
    assert (
        "To rank the runs on the examples that they share, pass --shared-rows" in cli("board").out
    )
    assert "shared_rows=True" in glue_core.board()._repr_html_()
    assert "--shared-rows" not in cli("board", "--tasks", "sst2").out


def test_what_cannot_be_ranked_is_refused(glue, runs, home, cli):
    generated.add_partial(glue, "odd", {"rte": range(1, 200, 2)})
    refused = cli("board", "--shared-rows")
    assert refused.code == 2
    assert "'half' and 'odd' have no example of RTE in common" in refused.err
    assert "pass --only" in refused.err
    generated.add_partial(glue, "one", {"rte": [0]})
    for asked, message in [
        ({"only": "halff"}, "Did you mean 'half'"),
        ({"split": "test"}, "needs predictions on public labels"),
        ({"only": "odd", "weights": "cola=2"}, "CoLA is not among the tasks that the runs share"),
        ({"only": "one", "rank_by": "rescaled"}, "all have the same label"),
    ]:
        with pytest.raises(InputError, match=message):
            by_name(**asked)
    shutil.rmtree(home / "corpus")
    with pytest.raises(InputError, match="not on this machine"):
        by_name(only=MINE)
