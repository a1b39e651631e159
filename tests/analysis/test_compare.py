import re

import numpy as np
import pytest
from scipy import stats

import glue_core
from glue_core import store
from glue_core.analysis.comparison.gaps import MCNEMAR
from glue_core.analysis.comparison.verdict import verdict, winner
from glue_core.analysis.comparison.within_tasks import gaps_within_tasks
from glue_core.analysis.inference import BOOTSTRAP, SEEDS_ALONE, SEEDS_AND_EXAMPLES
from glue_core.errors import InputError
from glue_core.predictions import Predictions
from glue_core.results.comparison.compare import compare
from glue_core.results.lookup import Query
from tests import generated

TASKS = ["mrpc", "stsb", "rte", "wnli"]


@pytest.fixture
def compared(glue):
    generated.install(glue, TASKS)
    return lambda a, b, **more: compare(a, b, Query(glue), **more).comparison


def test_a_run_against_itself(glue, compared):
    generated.add_run(glue, "one", [*TASKS, "probe"])
    result = compared("one", "one")
    gaps = [
        *result.tasks.values(),
        result.overall,
        *gaps_within_tasks(result).categories["probe"].values(),
    ]
    assert {(g.difference, g.p, g.p_adjusted, g.interval) for g in gaps} == {(0, 1, 1, (0, 0))}
    assert "level" in verdict(result).headline


def test_two_runs_with_the_same_answers_may_still_differ_in_a_category(glue, compared):
    for name in ("one", "twin"):
        generated.add_run(glue, name, ["probe"])
    for gap in gaps_within_tasks(compared("one", "twin")).categories["probe"].values():
        assert gap.interval[0] < gap.difference == 0 < gap.interval[1]
        assert gap.p == 1


def test_shared_tasks_get_a_partial_mean(glue, compared):
    generated.add_run(glue, "weak", TASKS, 0.7)
    generated.add_run(glue, "strong", TASKS[1:], 0.85, seed=1)
    result = compared("weak", "strong")
    assert list(result.tasks) == TASKS[1:]
    overall, rte = result.overall, result.tasks["rte"]
    assert overall.difference == pytest.approx(
        np.mean([g.difference for g in result.tasks.values()])
    )
    assert 0 < overall.interval[0] < overall.difference < overall.interval[1]
    assert overall.p < 0.01
    only = rte.agreement["only_a"], rte.agreement["only_b"]
    assert (rte.test, rte.p) == (MCNEMAR, pytest.approx(stats.binomtest(only[0], sum(only)).pvalue))
    assert rte.resolvable == pytest.approx(280 * (sum(only) / 277 / 277) ** 0.5)
    for a, b in (("weak", "strong"), ("strong", "weak")):
        assert winner(compared(a, b), "rte").name == "strong"


def test_the_headline_names_the_leader_first(glue, compared):
    generated.add_run(glue, "weak", ["rte"], 0.6)
    generated.add_run(glue, "strong", ["rte"], 0.9)
    for a, b in (("weak", "strong"), ("strong", "weak")):
        assert verdict(compared(a, b)).headline.startswith("strong is ahead of weak by")


def test_small_tasks_are_called_too_small(glue, compared):
    generated.add_run(glue, "a", TASKS, 0.75)
    generated.add_run(glue, "b", TASKS, 0.75, seed=1)
    said = verdict(compared("a", "b"))
    assert said.headline.endswith("could be chance.")
    assert re.search(r"With 71 examples, a real gap of up to \d+ points on WNLI", said.details[-1])


def test_swapping_negates_every_gap_and_interval(glue, compared):
    for seed, name in enumerate("ab"):
        generated.add_run(glue, name, [*TASKS, "probe"], 0.7 + seed / 20, seed)
    there, back = (
        [*found.gaps, *gaps_within_tasks(found).categories["probe"].values()]
        for found in (compared("a", "b"), compared("b", "a"))
    )
    for one, other in zip(there, back, strict=True):
        assert (other.p, other.p_adjusted) == (one.p, one.p_adjusted)
        if one.interval:
            low, high = one.interval
            assert (other.difference, *other.interval) == pytest.approx(
                (-one.difference, -high, -low)
            )


def test_a_placeholder_is_no_win(real, glue):
    found = compare("tfidf", "t5-small", Query(glue)).comparison
    assert found.tasks["wnli"].difference > 40
    assert winner(found, "wnli") is None
    details = " ".join(verdict(found).details)
    assert "t5-small is significantly better on 5 of the 9 tasks" in details


def test_intervals_of_two_seeds_stay_within_the_metrics_range(glue, compared):
    for seed, skill in enumerate((0.4, 0.95)):
        generated.add_run(glue, f"s{seed}", [*TASKS, "probe"], skill, seed, group="two")
    generated.add_run(glue, "one", TASKS)
    assert compared("one", "two").tasks["rte"].interval == (-100, 100)
    assert "two seeds" in " ".join(verdict(compared("one", "two")).caveats)
    for task, ends in (("rte", [0, 100]), ("probe", [-100, 100])):
        assert glue_core.board(tasks=task, only="two")[0]["interval"] == ends
    assert glue_core.diagnose("two", task="probe")["overall"]["interval"] == [-100, 100]


def test_intervals_survive_without_the_corpus(glue, compared, home):
    generated.add_run(glue, "a", TASKS, 0.7)
    generated.add_run(glue, "b", TASKS, 0.8, seed=1)
    exact = compared("a", "b").overall
    for path in (home / "corpus").rglob("*.parquet"):
        path.unlink()
    stored = compared("a", "b").overall
    assert (stored.test, stored.difference) == (BOOTSTRAP, pytest.approx(exact.difference))
    assert stored.interval == pytest.approx(exact.interval, abs=0.6)


def test_groups_are_compared_over_seeds_and_examples(glue, compared):
    for seed, skill in enumerate([0.6, 0.7, 0.8, 0.75, 0.85, 0.95]):
        generated.add_run(glue, f"s{seed}", TASKS, skill, seed, group="ab"[seed // 3])
    groups, seeds = compared("a", "b").overall, compared("s1", "s4").overall
    assert groups.test == SEEDS_AND_EXAMPLES
    assert np.ptp(groups.interval) > 2 * np.ptp(seeds.interval)


def test_self_reported_seeds_get_welchs_test(glue, compared):
    scores = {"a": [60.0, 63.0, 61.0], "b": [66.0, 70.0, 64.0, 69.0]}
    for group, values in scores.items():
        for value in values:
            reported = {"rte": {"accuracy": value}}
            generated.save(
                store.RunInfo(name=f"{group}{value}", group=group, reported=reported), {}
            )
    found = compared("a", "b").tasks["rte"]
    expected = stats.ttest_ind(scores["b"], scores["a"], equal_var=False)
    assert (found.test, found.p) == (SEEDS_ALONE, pytest.approx(expected.pvalue))
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_published_entries_get_differences_and_no_test(compared):
    result = compared("RoBERTa", "T5")
    assert result.overall.difference == pytest.approx(90.3 - 88.1, abs=0.1)
    assert {g.p for g in result.tasks.values()} == {None}
    assert result.overall.estimated.outcome == "clear" and result.overall.interval is None
    assert (
        len(gaps_within_tasks(compared("BiLSTM, multi-task", "BiLSTM+Attn, multi-task")).slices)
        == 0
    )


def test_dev_against_test_is_refused(glue, compared):
    generated.add_run(glue, "mine", TASKS)
    with pytest.raises(InputError, match="'mine' is on dev and 'T5' is on test"):
        compared("mine", "T5")


def test_partial_runs_meet_on_their_common_rows(glue, compared):
    whole = generated.add_run(glue, "whole", ["rte"]).predictions["rte"].values
    rows = np.arange(0, 277, 3)
    generated.save(store.RunInfo(name="some"), {"rte": Predictions(whole[rows], rows=rows)})
    found = compared("whole", "some").tasks["rte"]
    assert (found.n, found.partial, found.difference) == (len(rows), True, 0)
