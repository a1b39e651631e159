"""TF-IDF features with scikit-learn's linear models, on every input or on the last alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.dummy import DummyClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression, Ridge

from glue_core.benchmark import Task
from glue_core.models import examples
from glue_core.models.cache import Texts
from glue_core.models.examples import Examples
from glue_core.models.job import Job, Outcome, from_numbers, from_probabilities, in_own_labels
from glue_core.predictions import Predictions
from glue_core.store import ModelInfo

# The inverse of the L2 penalty, strongest penalty first so that it wins a tie.
STRENGTHS = (0.3, 1.0, 3.0, 10.0)
MOST_TERMS = 50_000


@dataclass(frozen=True)
class _Fitted:
    vectorizer: Any
    estimator: Any


def run(job: Job, train_rows: int, *, last_input_only: bool = False) -> Outcome:
    """Train a linear model on TF-IDF features, and predict with it."""
    tasks, skipped = job.select(lambda _: None, trains=True)
    sources = list(dict.fromkeys(map(job.source, tasks)))
    seen = slice(-1, None) if last_input_only else slice(None)
    predictions, used = {}, {}
    for done, source in enumerate(sources):
        job.progress(done, len(sources), f"Fitting {source.name}")
        train = examples.sample(source, train_rows)
        fitted = _fit(source, Examples([row[seen] for row in train.rows], train.labels))
        used[source] = len(train)
        for task in tasks:
            if job.source(task) == source:
                said = _answer(source, fitted, [row[seen] for row in job.rows(task)])
                predictions[task.key] = in_own_labels(task, said)
    job.progress(len(sources), len(sources), "Fitted")
    linear = "logistic or ridge regression on TF-IDF weights of words and word pairs"
    blind = "On single-sentence tasks it sees the whole input, so it equals the TF-IDF baseline."
    return Outcome(
        predictions,
        skipped,
        ModelInfo(
            description=(
                f"Sees only the hypothesis, or a task's last input: {linear}."
                if last_input_only
                else (
                    f"One model per task: {linear}. It also uses the word overlap between an "
                    "example's sentences."
                )
            ),
            training=(
                f"{examples.describe(used)} The regularisation strength was chosen on a held-out "
                "part of these."
            ),
            train_rows={task.key: rows for task, rows in used.items()},
            notes=(blind,) if last_input_only else (),
        ),
    )


def _fit(task: Task, train: Examples) -> _Fitted:
    """Choose the penalty on held-out rows, then fit on all of them."""
    fit, held = examples.hold_out(task, train)
    vectorizer = _vectorizer(fit.rows)
    features, held_features = _features(vectorizer, fit.rows), _features(vectorizer, held.rows)

    def held_out_score(strength: float) -> float:
        estimator = _estimator(task, strength, features, fit)
        return examples.score(task, held.labels, estimator.predict(held_features))

    strength = max(STRENGTHS, key=held_out_score)
    vectorizer = _vectorizer(train.rows)
    return _Fitted(vectorizer, _estimator(task, strength, _features(vectorizer, train.rows), train))


def _vectorizer(rows: Sequence[Texts]) -> Any:
    # The default pattern drops "I", "a" and punctuation, and finds nothing in an empty text.
    return TfidfVectorizer(
        token_pattern=r"\w+|\S|^$", ngram_range=(1, 2), sublinear_tf=True, max_features=MOST_TERMS
    ).fit({text: None for row in rows for text in row})


def _estimator(task: Task, strength: float, features: Any, train: Examples) -> Any:
    if task.kind == "regression":
        return Ridge(alpha=1 / strength).fit(features, train.labels)
    if len(set(train.labels)) == 1:
        return DummyClassifier().fit(features, train.labels)
    return LogisticRegression(C=strength, solver="newton-cg").fit(features, train.labels)


def _features(vectorizer: Any, rows: Sequence[Texts]) -> Any:
    """`[u; v; |u-v|; u*v]`, their cosine, and the share of each that the other covers."""
    vectors = [vectorizer.transform(column) for column in zip(*rows, strict=True)]
    parts = list(vectors)
    for u, v in combinations(vectors, 2):
        overlaps = [u.multiply(v), u.power(2).multiply(v > 0), v.power(2).multiply(u > 0)]
        parts += [abs(u - v), overlaps[0], *(sparse.csr_matrix(o.sum(axis=1)) for o in overlaps)]
    return sparse.hstack(parts, format="csr")


def _answer(task: Task, fitted: _Fitted, rows: Sequence[Texts]) -> Predictions:
    features = _features(fitted.vectorizer, rows)
    if task.kind == "regression":
        return from_numbers(task, fitted.estimator.predict(features))
    # A small sample of train may lack a class.
    probabilities = np.zeros((len(rows), len(task.labels)))
    probabilities[:, fitted.estimator.classes_] = fitted.estimator.predict_proba(features)
    return from_probabilities(probabilities)
