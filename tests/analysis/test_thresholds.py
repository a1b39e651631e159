"""Thresholds against scikit-learn's curve and the board's own scorer."""

import math
from dataclasses import replace

import numpy as np
import pytest
from sklearn.metrics import precision_recall_curve

from glue_core import datasets, store
from glue_core.analysis.diagnostics import thresholds
from glue_core.predictions import INVALID, Predictions
from glue_core.results.model.thresholds import at_threshold, tasks_with_thresholds
from glue_core.scoring.resample import measure
from glue_core.text import PLAIN, rounded
from tests import generated


def with_probabilities(second):
    """Answer by the probabilities of the second label."""
    second = np.round(second, 4)
    return Predictions((second > 0.5).astype(np.int16), np.stack([1 - second, second], axis=1))


def noisy(task, seed=0, skill=1.0):
    """Probabilities with two decimals, so that many are tied."""
    labels = datasets.scoring_gold(task, "dev").labels
    logits = skill * (2 * labels - 1) + np.random.default_rng(seed).normal(0, 1.5, len(labels))
    return with_probabilities(np.round(1 / (1 + np.exp(-logits)), 2))


def saved(benchmark, task, answers, name="mine", **about):
    info = store.describe(name=name, benchmark=benchmark.key, split="dev", **about)
    generated.save(info, {task.key: answers})
    return generated.entry(benchmark, about.get("group", name))


@pytest.fixture
def mrpc(glue):
    generated.install(glue, ["mrpc"])
    return glue.tasks["mrpc"]


@pytest.mark.parametrize("positive", [0, 1])
def test_t5_small_on_qqp_has_scikit_learns_curve(real, glue, positive):
    entry, task = generated.entry(glue, "t5-small"), glue.tasks["qqp"]
    curve = thresholds.classifier(entry, task, task.labels[positive]).curve
    scores = entry.predictions(task)[0].probabilities[:, positive]
    labels = datasets.gold(task, "dev").labels
    precision, recall, cuts = precision_recall_curve(labels, scores, pos_label=positive)
    ours = np.array([curve.at(cut)[1:3] for cut in cuts])
    np.testing.assert_allclose(ours, 100 * np.stack([precision, recall], axis=1)[:-1])
    if positive:
        assert [rounded(value) for value in curve.at(0.9)[1:3]] == ["94.5", "49.0"]


@pytest.mark.parametrize("key", ["cola", "mrpc", "multirc", "axg"])
def test_the_metrics_are_the_scorers_on_the_thresholded_answers(real, glue, superglue, key):
    benchmark = glue if key in glue.tasks else superglue
    task = benchmark.tasks[key]
    answers, gold = noisy(task), datasets.gold(task, "dev")
    entry = saved(benchmark, task, answers)
    for positive, label in enumerate(task.labels):
        model = thresholds.classifier(entry, task, label)
        assert model.submitted.metrics == pytest.approx(tuple(entry.scores[key].values()))
        for cut in (0, 0.3, 0.505, 0.9, 1):
            is_positive = np.round(answers.probabilities[:, positive], 4) >= cut
            scores = measure(task, gold, np.where(is_positive, positive, 1 - positive))
            assert model.curve.at(cut).metrics == pytest.approx(tuple(scores.values()))


def test_a_partial_runs_unreadable_answers_are_wrong_at_every_threshold(glue, mrpc):
    rows = np.arange(0, 408, 2)
    answers = noisy(mrpc).on_rows(rows)
    answers = replace(answers, values=np.where(rows < 40, INVALID, answers.values))
    entry = saved(glue, mrpc, answers)
    model = thresholds.classifier(entry, mrpc, "equivalent")
    assert model.submitted.score == pytest.approx(entry.on(mrpc).score)
    for cut in (0, 0.7):
        said = np.where(rows < 40, INVALID, answers.probabilities[:, 1] >= cut)
        scores = measure(mrpc, model.gold.take(rows), said)
        assert model.curve.at(cut).metrics == pytest.approx(tuple(scores.values()))
        flips = at_threshold(entry, mrpc, "equivalent", cut).flips()["All"]
        assert sorted(flips.rows) == rows[said != answers.values].tolist()
        assert flips.among == 204


def test_a_group_averages_its_seeds_scores_and_not_their_probabilities(glue, mrpc):
    for n in range(3):
        group = saved(glue, mrpc, noisy(mrpc, n), f"s{n}", group="ours")
    ours, *each = (at_threshold(e, mrpc, "equivalent", 0.7).point for e in (group, *group.seeds))
    for figure in ("precision", "recall", "score"):
        assert getattr(ours, figure) == pytest.approx(np.mean([getattr(p, figure) for p in each]))
    plain = replace(noisy(mrpc, 3), probabilities=None)
    assert tasks_with_thresholds(group) == [mrpc]
    assert tasks_with_thresholds(saved(glue, mrpc, plain, "s3", group="ours")) == []


def test_a_precision_gets_the_threshold_with_the_most_recall(glue, mrpc):
    answers = noisy(mrpc)
    entry, labels = saved(glue, mrpc, answers), datasets.gold(mrpc, "dev").labels
    precision, recall, _ = precision_recall_curve(labels, answers.probabilities[:, 1])
    for wanted in (0, 60, 75, 90):
        result = at_threshold(entry, mrpc, "equivalent", precision=wanted)
        assert not result.out_of_reach and result.point.precision >= wanted
        assert result.point.recall == pytest.approx(100 * recall[100 * precision >= wanted].max())


def test_a_precision_can_be_out_of_reach_or_undefined(glue, mrpc):
    labels = datasets.gold(mrpc, "dev").labels
    second = np.where(labels == 1, 0.8, 0.2)
    second[np.flatnonzero(labels == 0)[:10]] = 0.8
    entry = saved(glue, mrpc, with_probabilities(second))
    result = at_threshold(entry, mrpc, "equivalent", precision=99)
    assert result.out_of_reach and result.sentence(PLAIN).startswith("No threshold")
    assert result.point.precision == pytest.approx(100 * labels.sum() / (labels.sum() + 10))
    assert at_threshold(entry, mrpc, "equivalent", 0.8).point.recall == 100
    beyond = at_threshold(entry, mrpc, "equivalent", 0.80001)
    assert beyond.point.threshold == 0.8001
    assert math.isnan(beyond.point.precision) and "undefined" in beyond.sentence(PLAIN)
    assert at_threshold(entry, mrpc, "equivalent").point.threshold == 0.5  # as good as 0.8


def test_holding_out_removes_what_tuning_gains_from_noise(glue):
    generated.install(glue, ["cola"])
    task, tuned, held_out = glue.tasks["cola"], [], []
    for seed in range(5):
        entry = saved(glue, task, noisy(task, seed, skill=0), f"noise {seed}")
        model = thresholds.classifier(entry, task, "acceptable")
        tuned.append(model.curve.at(model.curve.choose()).score)
        held_out.append(model.held_out().score)
    assert np.mean(tuned) > 4 and abs(np.mean(held_out)) < 2


def test_holding_out_keeps_a_real_gain(glue, mrpc):
    labels = datasets.gold(mrpc, "dev").labels
    entry = saved(glue, mrpc, with_probabilities(np.where(labels == 1, 0.9, 0.7)))
    model = thresholds.classifier(entry, mrpc, "equivalent")
    assert model.submitted.score < 65
    assert model.held_out().score == model.held_out(95).recall == 100


def test_one_example_is_enough_to_draw(glue, mrpc):
    entry = saved(glue, mrpc, noisy(mrpc).on_rows(np.array([3])))
    for precision in (None, 50):
        assert (
            at_threshold(entry, mrpc, "equivalent", precision=precision).table().grid("html").rows
        )
