import math
import warnings
from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from scipy import stats
from sklearn import metrics

from glue_core.benchmark import load_benchmark
from glue_core.predictions import INVALID
from glue_core.scoring.resample import bootstrap, measure, weights, wilson
from glue_core.scoring.tally import Tally, families, merged
from tests.generated import gold_of

GLUE, SUPERGLUE = load_benchmark("glue").tasks, load_benchmark("superglue").tasks
NUMBERS = st.integers(-40, 90).map(lambda n: n / 10)


def pairs(values):
    return st.lists(st.tuples(values, values), min_size=2, max_size=60).map(lambda p: np.array(p).T)


@pytest.fixture(autouse=True)
def quiet():
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        yield


@given(pairs(st.integers(0, 1)))
def test_f1_and_accuracy_equal_scikit_learn(pair):
    expected = {"f1": metrics.f1_score(*pair), "accuracy": metrics.accuracy_score(*pair)}
    found = measure(GLUE["mrpc"], gold_of(pair[0]), pair[1])
    assert found == pytest.approx({name: 100 * value for name, value in expected.items()})


@given(st.sampled_from(["cola", "ax"]), pairs(st.integers(0, 2)))
def test_matthews_equals_scikit_learn(key, pair):
    gold, said = pair % len(GLUE[key].labels)
    found = measure(GLUE[key], gold_of(gold), said)["matthews_correlation"]
    if len(set(gold)) == 1:
        assert math.isnan(found)
    else:
        assert found == pytest.approx(100 * metrics.matthews_corrcoef(gold, said))


@given(pairs(st.integers(0, 2)))
def test_macro_f1_equals_scikit_learn(pair):
    found = measure(SUPERGLUE["cb"], gold_of(pair[0]), pair[1])["f1"]
    assert found == pytest.approx(100 * metrics.f1_score(*pair, average="macro"))


@given(pairs(NUMBERS))
def test_correlations_equal_scipy(pair):
    expected = {"pearson": stats.pearsonr(*pair)[0], "spearmanr": stats.spearmanr(*pair)[0]}
    found = measure(GLUE["stsb"], gold_of(pair[0]), pair[1])
    assert found == pytest.approx({k: 100 * v for k, v in expected.items()}, nan_ok=True, abs=1e-6)


@given(pairs(NUMBERS), st.integers(0, 99))
def test_weights_equal_repeated_rows(pair, seed):
    gold = gold_of(pair[0])
    cells = families(gold)
    chunk = next(weights(GLUE["stsb"], cells, 1, seed))
    repeated = np.repeat(pair, chunk[0], axis=1)
    assume(min(np.ptp(repeated, axis=1)) > 0)
    found = Tally(GLUE["stsb"], gold, pair[1], cells).under(chunk)
    assert found["pearson"][0, 0] == pytest.approx(100 * stats.pearsonr(*repeated)[0], abs=1e-6)
    assert found["spearmanr"][0, 0] == pytest.approx(100 * stats.spearmanr(*repeated)[0], abs=1e-6)


@given(st.integers(1, 300), st.floats(0, 1))
def test_wilson_equals_scipy(n, share):
    k = round(n * share)
    expected = stats.binomtest(k, n).proportion_ci(method="wilson")
    assert wilson(k / n, n) == pytest.approx((100 * expected.low, 100 * expected.high), abs=1e-6)


def test_an_invalid_answer_is_wrong():
    gold = gold_of([1, 1, 0, 0, 1])
    with_invalid = measure(GLUE["mrpc"], gold, np.array([1, INVALID, INVALID, 0, 1]))
    assert with_invalid == measure(GLUE["mrpc"], gold, np.array([1, 0, 1, 0, 1]))


def test_exact_match_and_parity_go_by_group():
    gold, said = (
        gold_of([1, 0, 1, 1, 0, 0], np.array([0, 0, 1, 1, 2, 2])),
        np.array([1, 0, 1, 0, 1, 1]),
    )
    assert measure(SUPERGLUE["multirc"], gold, said) == pytest.approx(
        {"f1": 400 / 7, "exact_match": 100 / 3}
    )
    assert measure(SUPERGLUE["axg"], gold, said) == pytest.approx(
        {"gender_parity": 100 / 3, "accuracy": 50}
    )


def test_text_answers_meet_their_best_gold_answer():
    gold = np.array([["The Red Sea", "Suez"], ["New York City"], ["Oslo"]], dtype=object)
    said = np.array(["red sea!", "York", "Bergen"], dtype=object)
    assert measure(SUPERGLUE["record"], gold_of(gold), said) == pytest.approx(
        {"f1": 50, "exact_match": 100 / 3}
    )


def test_the_shared_draws_never_change():
    """Stored runs were scored on these. If this fails, they no longer pair with new ones."""
    drawn = np.concatenate(list(weights(GLUE["rte"], families(gold_of([0] * 277)), 2000, 0)))
    assert (drawn.sum(axis=1) == 277).all()
    assert int(drawn.ravel() @ np.arange(drawn.size)) == 153457542388


@given(pairs(st.integers(-1, 2)), st.sampled_from(["ax", "mrpc"]), st.integers(0, 99))
def test_merged_cells_and_sparse_tables_give_the_same_draws(pair, key, seed):
    task = GLUE[key]
    gold, said = gold_of(pair[0] % len(task.labels)), np.minimum(pair[1], len(task.labels) - 1)
    expected = bootstrap(Tally(task, gold, said, families(gold)), 20, seed)
    with patch("glue_core.scoring.tally.DENSE", 0):
        found = bootstrap(Tally(task, gold, said, merged(task, gold, said)), 20, seed)
    np.testing.assert_equal(found, expected)
