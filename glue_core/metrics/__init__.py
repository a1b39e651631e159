"""Every metric, as one record. A metric is a share or a correlation, and higher is better.

A function gets what its kind of task has, for many draws at once, and returns a value for each:
`Counts` for classification, `Weighted` points for regression, and `Sums` for the other two.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from glue_core.metrics.correlation import Points, filled, pearson, spearman
from glue_core.predictions import Floats
from glue_core.text import squash

Kind = Literal["classification", "regression", "text", "grouped"]


class Counts(NamedTuple):
    """By class, on the last axis. `said` ends with a class of its own for invalid answers."""

    right: Floats
    gold: Floats
    said: Floats


class Sums(NamedTuple):
    """Over free-text answers, or over groups of examples such as a question's."""

    n: Floats
    exact: Floats  # answers, or groups, that are wholly right
    partly: Floats  # the answers' token F1; or the groups that got one answer throughout


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    functions: Mapping[Kind, Any]  # a function for each kind of task that it suits
    aliases: tuple[str, ...] = ()  # as tools write it, without case or punctuation
    short: str = ""  # for a narrow heading, if not the name
    lowest: float = 0  # the highest is 100
    meaning: str = ""  # for a newcomer


def accuracy(counts: Counts) -> Floats:
    """Compute the share of right answers."""
    return np.asarray(_total(counts.right) / _total(counts.gold))


def macro_f1(counts: Counts) -> Floats:
    """The mean over the classes that occur, as in scikit-learn.

    In a resample, a class may occur by a fraction of an example. It then counts by that fraction.
    """
    seen = counts.gold + counts.said[..., :-1]
    return np.asarray(_total(2 * counts.right / np.maximum(seen, 1)) / _total(np.minimum(seen, 1)))


def f1(counts: Counts) -> Floats:
    """That of the positive class; with more than two classes, the macro average."""
    right, gold, said = counts
    if gold.shape[-1] > 2:
        return macro_f1(counts)
    return np.asarray(2 * right[..., 1] / np.maximum(gold[..., 1] + said[..., 1], 1e-9))


def matthews(counts: Counts) -> Floats:
    """Gorodkin's R_K. Constant answers give 0, as on the server; constant labels, no value."""
    right, gold, said = counts
    n = _total(gold)
    covariance = _total(right) * n - _total(gold * said[..., :-1])
    gold_spread, said_spread = n * n - _total(gold * gold), n * n - _total(said * said)
    value = np.where(said_spread > 0, covariance / np.sqrt(gold_spread * said_spread), 0.0)
    return np.where(gold_spread > 0, value, np.nan)


def exactly_right(sums: Sums) -> Floats:
    """Compute the share of exact matches."""
    return sums.exact / sums.n


def partly_right(sums: Sums) -> Floats:
    """Compute the mean partial credit."""
    return sums.partly / sums.n


def _total(by_class: Floats) -> Floats:
    return np.asarray(np.einsum("...i->...", by_class))  # `sum` is slow over a short last axis


_EVERY = (
    Metric(
        "accuracy",
        "accuracy",
        {"classification": accuracy},
        ("acc", "evalaccuracy"),
        short="acc",
        meaning="the percentage of answers that are right",
    ),
    Metric(
        "f1",
        "F1",
        {"classification": f1, "text": partly_right},
        ("f1a", "f1score"),
        meaning="the harmonic mean of precision and recall",
    ),
    Metric("macro_f1", "macro F1", {"classification": macro_f1}, ("f1macro", "avgf1")),
    Metric(
        "matthews_correlation",
        "Matthews correlation",
        {"classification": matthews},
        ("matthewscorrcoef", "matthewscorr", "matthews", "mcc"),
        short="MCC",
        lowest=-100,
        meaning="100 is perfect, and 0 is guessing",
    ),
    Metric(
        "pearson",
        "Pearson",
        {"regression": pearson},
        ("pearsonr", "pearsoncorr", "pearsoncorrelation"),
        lowest=-100,
        meaning="the correlation with the true values, times 100",
    ),
    Metric(
        "spearmanr",
        "Spearman",
        {"regression": spearman},
        ("spearman", "spearmancorr", "spearmancorrelation"),
        lowest=-100,
        meaning="the correlation with the order of the true values, times 100",
    ),
    Metric(
        "exact_match",
        "exact match",
        {"text": exactly_right, "grouped": exactly_right},
        ("em",),
        short="EM",
    ),
    Metric("gender_parity", "gender parity", {"grouped": partly_right}),
)
METRICS = {metric.key: metric for metric in _EVERY}


def measured(
    keys: Sequence[str], classes: int, gold: NDArray[Any], said: NDArray[Any]
) -> dict[str, float]:
    """From 0 to 100, those of the metrics that need only each example's label and answer.

    With no `classes`, the answers are numbers. An undefined metric is NaN.
    """
    sample: Any
    if classes:
        said = np.where(said < 0, classes, said).astype(np.intp)
        gold = gold.astype(np.intp)
        by_class = ((gold[gold == said], classes), (gold, classes), (said, classes + 1))
        sample = Counts(*(np.bincount(own, minlength=n)[None] * 1.0 for own, n in by_class))
    else:
        points = Points(gold.astype(np.float64), filled(said), np.arange(len(gold)))
        sample = points.weighted(np.ones((1, len(gold)), np.intp))
    kind: Kind = "classification" if classes else "regression"
    functions = {key: METRICS[key].functions.get(kind) for key in keys}
    with np.errstate(divide="ignore", invalid="ignore"):
        return {key: 100 * float(one(sample)[0]) for key, one in functions.items() if one}


def metric_words() -> dict[str, str]:
    """A metric's key, by each word that files have for it, without case or punctuation."""
    return {word: one.key for one in METRICS.values() for word in (squash(one.key), *one.aliases)}


def metrics_for(kind: Kind) -> list[str]:
    """List the metrics that suit a kind of task."""
    return [key for key, metric in METRICS.items() if kind in metric.functions]
