"""Intervals and verdicts from scores alone, held against the built-in runs' real ones."""

from collections import Counter
from itertools import combinations

import numpy as np
import pytest

import glue_core
from glue_core import datasets, store
from glue_core.analysis import estimates
from glue_core.analysis.average import average_of
from glue_core.analysis.comparison import gaps
from glue_core.analysis.guessing import is_collapsed
from glue_core.analysis.inference import significant
from glue_core.analysis.leaderboard.ranking import overall
from glue_core.scoring.standard_errors import label_shares, standard_error

LORA = "RoBERTa-base + LoRA"


@pytest.fixture
def runs(glue):
    return [store.entry_of(run.name, [run]) for run in store.catalogue(glue).runs.values()]


def scored_tasks(glue):
    return [task for task in glue.tasks.values() if task.in_score]


def informative(runs, task):
    return [run for run in runs if run.answered(task.key) and not is_collapsed(run, task)]


def test_errors_are_near_the_bootstraps(glue, runs):
    ratios = {"classification": [], "regression": []}
    for task in scored_tasks(glue):
        for entry in informative(runs, task):
            for metric, score in entry.scores[task.key].items():
                error = standard_error(task, "dev", metric, score, task.split("dev").rows)
                ratios[task.kind].append(error / entry.run.draws[f"{task.key}/{metric}"].std())
    assert len(ratios["classification"]) > 140
    assert np.quantile(ratios["classification"], 0.01) >= 0.84
    assert max(ratios["classification"]) <= 1.16
    assert min(ratios["regression"]) >= 0.95 and max(ratios["regression"]) <= 1.3


def test_the_interval_of_an_average_is_near_the_measured_one(glue, runs):
    whole = [row for row in map(overall, runs) if row.interval]
    assert len(whole) > 10
    for row in whole:
        width = 2 * 1.96 * estimates.noise(row.entry, row.average).error
        assert width == pytest.approx(row.interval[1] - row.interval[0], rel=0.15)
        assert row.estimated_interval is None  # it has a measured one


def test_each_tasks_agreement_is_the_highest_between_runs_of_like_strength(glue, runs):
    for task in (task for task in scored_tasks(glue) if not task.adversarial):
        seen = [
            np.corrcoef(a.run.draws[key], b.run.draws[key])[0, 1]
            for a, b in combinations(informative(runs, task), 2)
            for metric in task.metrics
            if abs(a.scores[task.key][metric] - b.scores[task.key][metric]) <= 5
            for key in [f"{task.key}/{metric}"]
        ]
        highest = max(value for value in seen if value < 0.999)  # some runs answer alike
        assert highest <= task.agreement <= highest + 0.02, task.key


def test_declared_label_counts_are_the_datas(glue, real):
    for task in (task for task in scored_tasks(glue) if task.labels):
        counts = np.bincount(datasets.gold(task, "dev").labels)
        assert label_shares(task, "dev") == pytest.approx(counts / counts.sum(), abs=1e-5)


def test_outcomes_agree_with_the_real_paired_tests(glue, real, runs):
    """Far-apart runs would flatter the rates, so only gaps under 10 points count."""
    seen = Counter()
    for a, b in combinations(runs, 2):
        keys = [t.key for t in scored_tasks(glue) if len(informative([a, b], t)) == 2]
        if not keys:
            continue
        comparison = gaps.compare(a, b, average_of(glue, tasks=keys), 400)
        averages = [
            *(average_of(glue, tasks=[key]) for key in comparison.tasks),
            comparison.average,
        ]
        for average, gap in zip(averages, comparison.gaps, strict=False):
            if abs(gap.difference) < 10:
                outcome = estimates.gap_between(a, b, average, gap.difference).outcome
                seen[outcome, significant(gap.p_adjusted)] += 1
    assert min(seen["clear", True], seen["within noise", False]) > 100
    assert seen["clear", False] <= 0.05 * (seen["clear", False] + seen["clear", True])
    assert seen["within noise", True] <= 0.05 * seen["within noise", False]
    assert seen["unclear", True] and seen["unclear", False]


def test_a_perfect_score_and_a_small_subset_have_wide_intervals():
    (people,) = glue_core.board("test", benchmark="superglue", only="SuperGLUE Human Baselines")
    low, high = people["task_estimated_intervals"]["copa"]
    assert 99 < low < high == 100 and people["interval"] is None
    sample = glue_core.board(where="dev_subset=sample", tasks="rte")[0]["estimated_interval"]
    assert sample[1] - sample[0] > 14


def test_a_reported_spread_widens_the_interval():
    glue_core.add({"rte": "70.0"}, "plain")
    glue_core.add({"rte": "70.0 ± 4"}, "spread")
    rows = glue_core.board(tasks="rte", only=["plain", "spread"])
    halves = {row["name"]: row["estimated_interval"][1] - 70 for row in rows}
    assert halves["plain"] == pytest.approx(1.96 * np.sqrt(70 * 30 / 277), abs=0.02)
    assert halves["spread"] == pytest.approx(np.hypot(halves["plain"], 1.96 * 4), abs=0.01)


def test_loras_lead_is_that_of_starting_from_mnli():
    result = glue_core.compare("RoBERTa-base", LORA)
    first = result["protocol_differences"][0]
    assert (first["code"], first["tasks"]) == ("starts_from_mnli", ["mrpc", "stsb", "rte"])
    assert result["verdict"][0] == first["message"]
    assert result["overall"]["difference"] == pytest.approx(0.8875)
    assert result["estimated"]["outcome"] == "unclear" and result["overall"]["p"] is None
    assert result["tasks"]["rte"]["estimated"]["outcome"] == "clear"
    rest = result["unaffected"]
    assert rest["tasks"] == ["cola", "sst2", "qqp", "mnli", "qnli"]
    assert rest["difference"] == pytest.approx(-0.12)
    assert rest["estimated"]["outcome"] == "within noise"


def test_swapping_mirrors_the_estimate():
    there, back = (
        glue_core.compare(*pair)["estimated"] for pair in [("t5-base", LORA), (LORA, "t5-base")]
    )
    assert there["outcome"] == back["outcome"] == "clear"
    assert there["interval"] == pytest.approx([-end for end in reversed(back["interval"])])


def test_a_small_gap_is_put_in_examples():
    result = glue_core.compare({"rte": 77.25}, "RoBERTa-base + GaLore r=4")
    assert result["estimated"]["outcome"] == "within noise"
    assert "2.2 points is 6 of RTE's 277 examples." in result["verdict"]


def test_another_metric_and_part_of_dev_are_named():
    result = glue_core.compare("RoBERTa-base + GaLore r=4", "ChatGPT (early 2023), 1-shot")
    assert [each["code"] for each in result["protocol_differences"]] == ["dev_subset"]
    assert "clear" not in {gap["estimated"]["outcome"] for gap in result["tasks"].values()}
    result = glue_core.compare("RoBERTa-base + GaLore r=4", "RoBERTa-base + VeRA")
    assert result["protocol_differences"][0]["tasks"] == ["mrpc"] and "mrpc" not in result["tasks"]


def test_two_runs_get_a_test_and_no_estimate(real):
    result = glue_core.compare("tfidf", "t5-small", tasks="rte")
    assert result["estimated"] is None and result["tasks"]["rte"]["p"] is not None


def test_programs_never_get_an_estimate_as_a_measured_interval(cli):
    frame = glue_core.board(preset="paper", only=["t5-base", LORA]).to_frame().set_index("name")
    assert frame[["low", "estimated_low"]].notna().to_numpy().tolist() == [
        [False, True],
        [True, False],
    ]
    assert "≈ 86.3 to 88.2" in cli("board", "--preset=paper", "--only", LORA).out


@pytest.mark.parametrize("suffix", ["csv", "md", "tex"])
def test_an_export_with_estimates_is_known_as_the_commands_own(cli, tmp_path, suffix):
    for _ in range(2):
        assert cli("compare", "RoBERTa-base", LORA, "-o", tmp_path / f"gap.{suffix}").code == 0


def test_an_own_part_of_dev_is_named_first_though_its_size_is_unknown():
    glue_core.add({"rte": 80.5}, "half", metadata={"dev_subset": "first half"})
    result = glue_core.compare("half", LORA)
    assert result["estimated"] is None and "a part of dev" in result["verdict"][0]
    assert len(glue_core.board(where="dev_subset=true")) == 31
