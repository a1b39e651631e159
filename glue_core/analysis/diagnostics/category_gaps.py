"""Test each category of one model: against similar models, or against its own average."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from glue_core.analysis.diagnostics import category_scores
from glue_core.analysis.diagnostics.category_scores import OVERALL
from glue_core.analysis.inference import Estimate, Sample, gap
from glue_core.benchmark import Task
from glue_core.scoring import CategoryScore, TaskScore
from glue_core.store import Entry


@dataclass(frozen=True)
class CategoryGap:
    """A model's score in one category, and its test against the expected score."""

    name: str
    score: float
    expected: float
    error: float  # the standard error of their difference
    p: float
    by_accuracy: bool = False  # the two numbers are accuracies, whatever the task's metric is
    against_peers: bool = False
    p_adjusted: float | None = None


def against_peers(entry: Entry, task: Task, peers: Sequence[Entry]) -> Iterator[CategoryGap]:
    """Test each category against similar models.

    There must be a gap in the category, and it must be wider than that on the whole task.
    Otherwise a model that is a little better throughout would be strong in every large category.
    """
    models = [category_scores.samples(model, task) for model in (entry, *peers)]
    for name, category in _tested(entry, task):
        if not all(name in model for model in models):
            continue
        inside = [model[name] for model in models]
        size = category.effective_size(task)
        plain = _first_against_rest(inside, size)
        beyond = _first_against_rest([_minus(m[name], m[OVERALL]) for m in models], size)
        if plain.p is not None and plain.error and beyond.p is not None:
            p = max(plain.p, beyond.p) if plain.difference * beyond.difference > 0 else 1.0
            score = inside[0].mean
            yield CategoryGap(
                name, score, score - plain.difference, plain.error, p, against_peers=True
            )


def against_itself(entry: Entry, task: Task) -> Iterator[CategoryGap]:
    """Test each category against the model's own results on the whole task."""
    samples = category_scores.samples(entry, task)
    for name, category in _tested(entry, task):
        if task.labels and category.confusion:
            yield _against_its_labels(name, category, entry.on(task))
            continue
        estimate = gap(samples[OVERALL], samples[name], families=category.effective_size(task))
        if estimate.p is not None and estimate.error:
            scores = (samples[name].mean, samples[OVERALL].mean)
            yield CategoryGap(name, *scores, estimate.error, estimate.p)


def _against_its_labels(name: str, part: CategoryScore, whole: TaskScore) -> CategoryGap:
    """A binomial test against the accuracy that the model has, on average, for such labels.

    A category with many examples of a hard label is thus no weakness. Each family counts once.
    """
    from scipy.special import betainc

    inside, overall = np.array(part.confusion), np.array(whole.confusion)
    recall = overall.diagonal() / np.maximum(overall.sum(axis=1), 1)
    accuracy, expected = inside.trace() / part.n, float(inside.sum(axis=1) @ recall) / part.n
    n, right = part.families, accuracy * part.families
    as_many = betainc(right, n - right + 1, expected) if right else 1.0
    as_few = betainc(n - right, right + 1, 1 - expected) if right < n else 1.0
    error = 100 * float(np.sqrt(expected * (1 - expected) / n))
    p = min(1.0, 2 * float(min(as_many, as_few)))
    return CategoryGap(name, 100 * float(accuracy), 100 * expected, error, p, by_accuracy=True)


def _tested(entry: Entry, task: Task) -> Iterator[tuple[str, CategoryScore]]:
    """Yield the categories that a person could act on."""
    for name, category in category_scores.distinct(entry, task).items():
        if not category_scores.is_bookkeeping(task, category):
            yield name, category


def _minus(part: Sample, whole: Sample) -> Sample:
    draws = None if part.draws is None or whole.draws is None else part.draws - whole.draws
    return Sample(tuple(np.subtract(part.seeds, whole.seeds).tolist()), draws)


def _first_against_rest(models: list[Sample], families: int) -> Estimate:
    mark = category_scores.pooled(models[1:])
    return gap(mark, models[0], families=families, least_variance=_usual_variance(models))


def _usual_variance(models: list[Sample]) -> float:
    """Give the variance of one model's gap to the rest, if all the models were alike.

    A model that happens to score near 100 on a few rows hardly varies on the draws, and would
    seem surely ahead if it were judged by its own variance alone.
    """
    draws = np.array([model.draws for model in models if model.draws is not None])
    if len(draws) < 2 or not (usable := ~np.isnan(draws).any(axis=0)).any():
        return 0.0
    residuals = (draws - draws.mean(axis=0))[:, usable]
    return float(residuals.var(axis=1).sum()) * len(draws) / (len(draws) - 1) ** 2
