"""Where two entries differ within tasks: by category and by slice, corrected together."""

from dataclasses import dataclass, replace
from functools import lru_cache

from glue_core import datasets
from glue_core.analysis.comparison.gaps import RANDOMISATION, Comparison, Gap, aligned, gap_from
from glue_core.analysis.diagnostics import category_scores, examples, slices
from glue_core.analysis.diagnostics.features import Slice, features
from glue_core.analysis.inference import benjamini_hochberg, gap
from glue_core.benchmark import Task
from glue_core.datasets.marked_task import MarkedTask
from glue_core.predictions import Floats
from glue_core.scoring.paired import null_by_category, randomisation_p


@dataclass(frozen=True)
class SliceGap:
    """Error rates, 0 to 100, on the held-out rows in a slice and on the other held-out rows."""

    task: Task
    slice: Slice
    n: int
    inside: float
    outside: float
    other_inside: float | None  # of what the model is measured against
    other_outside: float | None
    z: float  # above 0 where the model does relatively worse in the slice
    p: float
    p_adjusted: float | None = None

    @property
    def strength(self) -> float:
        """The gap in points, less the share of it that is two standard errors.

        By z alone, any small gap on QQP's 40,430 rows would come before a ruinous one on SST-2.
        """
        expected = self.outside if self.other_inside is None else self.other_inside
        return abs(self.inside - expected) * (1 - 2 / max(abs(self.z), 2))


@dataclass(frozen=True)
class GapsWithinTasks:
    """Two entries' gaps in each category, and the slices on which their gap shifts."""

    categories: dict[str, dict[str, Gap]]  # by task
    slices: tuple[SliceGap, ...]  # B, measured against A


def slice_gaps(
    task: Task, split: str, errors: Floats, other: Floats | None = None, *, signed: bool = False
) -> list[SliceGap]:
    """Search for the slices that a model finds hard, or on which it differs from another."""
    clusters = examples.labels_of(task, split).clusters
    loss = errors if other is None else errors - other
    found = slices.search(features(task, split), loss, clusters, signed=signed, high=other is None)
    return [
        SliceGap(
            task,
            tested.slice,
            len(tested.inside),
            100 * float(errors[tested.inside].mean()),
            100 * float(errors[tested.outside].mean()),
            None if other is None else 100 * float(other[tested.inside].mean()),
            None if other is None else 100 * float(other[tested.outside].mean()),
            tested.z,
            tested.p,
        )
        for tested in found
    ]


@lru_cache(maxsize=16)
def gaps_within_tasks(comparison: Comparison) -> GapsWithinTasks:
    """Test every category and search for slices, with one correction for them all."""
    a, b = comparison.a, comparison.b
    tasks = [t for t in a.benchmark.tasks.values() if t.key in comparison.tasks]
    categories = {t.key: gaps for t in tasks if t.tag_sets and (gaps := _categories(comparison, t))}
    by_slice = [
        slice_gap
        for task in comparison.answered
        if datasets.gold(task, a.split)
        for slice_gap in slice_gaps(
            task, a.split, examples.errors(b, task), examples.errors(a, task)
        )
    ]
    ps = [g.p for gaps in categories.values() for g in gaps.values()] + [s.p for s in by_slice]
    adjusted = iter(benjamini_hochberg(ps))
    return GapsWithinTasks(
        {
            key: {name: replace(g, p_adjusted=next(adjusted)) for name, g in gaps.items()}
            for key, gaps in categories.items()
        },
        tuple(
            sorted(
                (replace(s, p_adjusted=next(adjusted)) for s in by_slice), key=lambda s: -s.strength
            )
        ),
    )


@lru_cache(maxsize=16)
def gaps_on_marks(comparison: Comparison, task: MarkedTask) -> dict[str, Gap]:
    """Test the tags from the owner's cards. They are corrected apart, and so move no other p."""
    gaps = _categories(comparison, task)
    adjusted = benjamini_hochberg([g.p for g in gaps.values()])
    return {
        name: replace(g, p_adjusted=p) for (name, g), p in zip(gaps.items(), adjusted, strict=True)
    }


def _categories(comparison: Comparison, task: Task) -> dict[str, Gap]:
    a, b = comparison.a, comparison.b
    if len(category_scores.with_categories([a, b], task)) < 2:
        return {}
    layout = category_scores.layout(a, task) or category_scores.layout(b, task)
    draws, seed = comparison.draws, comparison.seed
    answers = aligned(a, b, task)
    # A built-in run may have the scores of a tag set that is not on this machine.
    if answers and not answers[0].categories:
        answers = None
    if answers:
        a, b = (category_scores.rescored(entry, task, draws, seed) for entry in (a, b))
    null = {}
    if answers and task.kind != "regression":
        null = null_by_category(task, *answers, draws, seed)
    first, second = category_scores.samples(a, task), category_scores.samples(b, task)
    # Only a model's gap to itself is known to be 0 on any other examples.
    gap_of = gap if comparison.a.runs == comparison.b.runs else category_scores.category_gap
    estimates = {}
    for name in (name for name in first if name in second and name != category_scores.OVERALL):
        size = layout[name].effective_size(task) if name in layout else 1
        estimate = gap_of(first[name], second[name], families=size)
        if name in null:
            p = randomisation_p(estimate.difference, null[name])
            estimate = replace(estimate, p=p, test=RANDOMISATION)
        estimates[name] = estimate
    return {
        name: gap_from(
            name,
            task.measure,
            first[name].mean,
            second[name].mean,
            estimate,
            n=layout[name].n if layout else None,
            rough=bool(layout) and layout[name].is_rough(task),
        )
        for name, estimate in estimates.items()
    }
