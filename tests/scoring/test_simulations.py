"""Intervals and tests, checked by seeded simulation at the sizes of GLUE's tasks."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import f1_score

from glue_core.analysis.inference import Sample, gap
from glue_core.predictions import Predictions
from glue_core.scoring.build import score_task
from glue_core.scoring.paired import differences, mcnemar_p, randomisation_p
from glue_core.scoring.resample import bootstrap, generator, mean_of, measure, percentiles, weights
from glue_core.scoring.tally import Tally, families
from tests.generated import answers, gold_of, labels_for


def draw(task, n, random, skill=0.8):
    labels = labels_for(task, n, random)
    return gold_of(labels), answers(task, labels, skill, random)


def p_of(task, gold, a, b, draws, seed):
    first, second = (np.mean([*measure(task, gold, values).values()]) for values in (a, b))
    null = differences(task, gold, a, b, draws, seed).null
    return randomisation_p(second - first, mean_of(null, task.metrics)[:, 0])


def draw_families(task, families, random):
    """Rows of one family tend to be right, or wrong, together."""
    clusters = np.repeat(np.arange(families), np.resize([2, 2, 4, 2, 10, 2, 6, 2], families))
    labels = labels_for(task, len(clusters), random)
    skill = random.beta(1.2, 0.8, families)[clusters]
    return gold_of(labels, clusters), answers(task, labels, skill, random)


@pytest.mark.parametrize(
    ("key", "size", "trials"),
    [
        ("cola", 1043, 1500),
        ("mrpc", 408, 1500),
        ("rte", 277, 1500),
        ("wnli", 71, 1500),
        ("stsb", 1500, 600),
        ("ax", 289, 1000),
    ],
)
def test_intervals_cover_93_to_97_percent(glue, key, size, trials):
    task, random = glue.tasks[key].model_copy(update={"paired": False}), np.random.default_rng(1)
    sampler = draw_families if task.diagnostic else draw
    truth = measure(task, *sampler(task, 400_000, random))
    covered = dict.fromkeys(truth, 0)
    for trial in range(trials):
        gold, values = sampler(task, size, random)
        scored, *_ = score_task(task, gold, Predictions(values), 500, trial)
        for metric, (low, high) in scored.intervals.items():
            covered[metric] += low <= truth[metric] <= high
    assert all(0.93 <= count / trials <= 0.97 for count in covered.values()), covered


@pytest.mark.parametrize(("key", "size"), [("mrpc", 408), ("cola", 1043), ("stsb", 200)])
def test_equal_models_are_seldom_called_different(glue, key, size):
    task, random, called = glue.tasks[key], np.random.default_rng(2), 0
    for trial in range(600):
        gold, a = draw(task, size, random)
        b = answers(task, gold.labels, 0.8, random)
        b = b / 5 if task.kind == "regression" else b  # another scale is the same model
        called += p_of(task, gold, a, b, 199, trial) < 0.05
    assert 0.02 <= called / 600 <= 0.065


@pytest.mark.parametrize("seed_spread", [0.0, 0.01, 0.04])
def test_equal_methods_with_three_seeds_are_seldom_called_different(glue, seed_spread):
    task, random, called = glue.tasks["rte"], np.random.default_rng(3), 0
    for trial in range(600):
        gold = gold_of(labels_for(task, 277, random))
        sides = []
        for _ in "ab":
            runs = [
                answers(task, gold.labels, random.normal(0.75, seed_spread), random)
                for _ in range(3)
            ]
            drawn = [
                bootstrap(Tally(task, gold, run, families(gold)), 200, trial)["accuracy"][:, 0]
                for run in runs
            ]
            scores = tuple(measure(task, gold, run)["accuracy"] for run in runs)
            sides.append(Sample(scores, np.mean(drawn, axis=0)))
        called += gap(*sides).p < 0.05
    assert called / 600 <= 0.055


def test_a_real_gap_is_found(glue):
    task, random = glue.tasks["mrpc"], np.random.default_rng(4)
    gold, a = draw(task, 408, random, 0.7)
    assert p_of(task, gold, a, answers(task, gold.labels, 0.85, random), 999, 0) == 0.001


@pytest.mark.parametrize(("only_a", "only_b"), [(21, 55), (0, 7), (9, 9), (1, 0), (400, 470)])
def test_mcnemar_equals_the_binomial_test(only_a, only_b):
    assert mcnemar_p(only_a, only_b) == pytest.approx(
        stats.binomtest(only_a, only_a + only_b).pvalue
    )


@pytest.mark.parametrize(
    ("key", "metric", "statistic"),
    [("mrpc", "f1", f1_score), ("stsb", "spearmanr", lambda x, y: stats.spearmanr(x, y)[0])],
)
def test_without_the_prior_intervals_agree_with_scipy(glue, key, metric, statistic):
    task = glue.tasks[key]
    gold, values = draw(task, 408, np.random.default_rng(5))
    theirs = stats.bootstrap(
        (gold.labels, values),
        statistic,
        paired=True,
        vectorized=False,
        n_resamples=1000,
        method="percentile",
        rng=0,
    )
    cells = families(gold)
    (resamples,) = weights(task, cells, 2000, 0)
    ours = percentiles(Tally(task, gold, values, cells).under(resamples)[metric][:, 0])
    # An end's own resampling error is about a tenth of a standard error.
    assert ours == pytest.approx(
        100 * np.array(theirs.confidence_interval), abs=35 * theirs.standard_error
    )


@pytest.mark.parametrize("decimals", [0, 8])
def test_swapped_correlations_equal_scipys(glue, decimals):
    task, random = glue.tasks["stsb"], np.random.default_rng(0)
    labels = random.integers(0, 6, 40).astype(float)
    a, b = ((labels + random.normal(0, 1, 40)).round(decimals) for _ in "ab")
    a[0], b[0] = 0, 1  # keeps A first in the order that `differences` draws in
    null = differences(task, gold_of(labels), a, b, 100, 0).null
    swaps = np.random.Generator(generator(task, 0, stream=1)).integers(0, 2, (100, 40), dtype=bool)
    a, b = stats.zscore(a), stats.zscore(b)
    for metric, correlation in zip(task.metrics, (stats.pearsonr, stats.spearmanr), strict=True):
        of_b, of_a = (
            [correlation(labels, np.where(swap, x, y)).statistic for swap in swaps]
            for x, y in ((a, b), (b, a))
        )
        assert null[metric][:, 0] == pytest.approx(100 * np.subtract(of_b, of_a))
