"""One weakness or strength of a model, in words and figures."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from glue_core.analysis.average import Part
from glue_core.analysis.comparison.within_tasks import SliceGap
from glue_core.analysis.diagnostics import examples
from glue_core.analysis.diagnostics.category_gaps import CategoryGap
from glue_core.analysis.diagnostics.error_rates import ErrorRate, TaskErrors
from glue_core.analysis.diagnostics.examples import Filter
from glue_core.analysis.diagnostics.features import Slice, features
from glue_core.analysis.guessing import is_collapsed, is_unreadable
from glue_core.benchmark import Task
from glue_core.store import Entry
from glue_core.text import counted

RIGHT = "Answered correctly (%)"
SIMILAR = "Similar models"


@dataclass(frozen=True)
class Finding:
    """One weakness or strength of a model, with its evidence."""

    task: Task
    title: str
    detail: str  # it counts the examples that `rows` gives
    behind: bool
    measure: str = ""  # what the bars show; more is better
    bars: tuple[tuple[str, float], ...] = ()  # the model's own, and what it was tested against
    wanted: Filter = field(default_factory=Filter)
    peers: tuple[Entry, ...] = ()  # the similar models
    strength: float = 0.0  # the gap in points, less two standard errors
    p: float | None = None
    p_adjusted: float | None = None
    held_out: str = ""  # a slice's two figures on the half that the search did not see

    @property
    def sentence(self) -> str:
        """Its title and its detail together."""
        return f"{self.title}. {self.detail}"

    @property
    def is_against_peers(self) -> bool:
        """Whether it was tested against similar models, and not against the model itself."""
        return self.bars[1][0] == SIMILAR

    def readable(self, entry: Entry) -> bool:
        """Whether its examples, and any category that picks them, are on this machine."""
        return examples.has_data(self.task, entry.split, self.wanted)

    def rows(self, entry: Entry) -> NDArray[np.intp]:
        """List the examples that it fails, or if ahead, passes. They must be `readable`."""
        outcome = examples.failing if self.behind else examples.passing
        within = examples.matching(self.task, entry.split, self.wanted)
        return np.flatnonzero(within & outcome(entry, self.task))

    def telling_row(self, entry: Entry) -> NDArray[np.intp]:
        """Pick the one of `rows`, if any, on which the peers differ from it most."""
        rows = self.rows(entry)
        if not self.peers:
            return rows[:1]
        peer_errors = TaskErrors(entry, self.task, self.peers).of_peers[rows]
        return rows[np.argsort(peer_errors if self.behind else -peer_errors, kind="stable")[:1]]


def of_slice(gap: SliceGap, errors: TaskErrors) -> Finding:
    """Word a slice as a finding. It was tested on half of its examples, and counts them all."""
    entry, task, wanted = errors.entry, errors.task, Filter(slice=gap.slice)
    counts, behind = errors.rate(wanted), gap.z > 0
    detail = _counting(entry, counts, behind)
    if gap.other_inside is None:
        names, against, tested = ("These examples", "Other examples"), counts.elsewhere, gap.outside
        if counts.similar is not None:
            detail += (
                f" That is {counts.rate:.0f}%, against {counts.similar:.0f}% for similar models."
            )
    else:
        names, against, tested = ("This model", SIMILAR), counts.similar, gap.other_inside
    return Finding(
        task,
        _title(f"{task.name} {described(task, entry.split, gap.slice)}", behind),
        detail,
        behind,
        RIGHT,
        ((names[0], _right(counts.rate)), (names[1], _right(against))),
        wanted,
        errors.peers,
        gap.strength,
        gap.p,
        gap.p_adjusted,
        _on_the_other_half(gap.inside, tested),
    )


def of_category(gap: CategoryGap, errors: TaskErrors) -> Finding:
    """Word a category as a finding."""
    task, wanted, behind = errors.task, Filter((gap.name,)), gap.score < gap.expected
    baseline = "Its other examples with these labels" if gap.by_accuracy else "All examples"
    names = ("This model", SIMILAR) if gap.against_peers else ("This category", baseline)
    return Finding(
        task,
        _title(f"the category “{gap.name}” in {task.name}", behind),
        _counting(errors.entry, errors.rate(wanted), behind),
        behind,
        RIGHT if gap.by_accuracy else f"Score ({task.measure})",
        ((names[0], gap.score), (names[1], gap.expected)),
        wanted,
        errors.peers,
        strength=abs(gap.score - gap.expected) - 2 * gap.error,
        p=gap.p,
        p_adjusted=gap.p_adjusted,
    )


def of_unlearnt_task(entry: Entry, task: Task) -> Finding:
    """Word a task on which a model gives one answer throughout, or none, or guesses."""
    title = f"No better than guessing on {task.name}"
    if is_unreadable(entry, task):
        title = f"Most of its answers on {task.name} are unreadable"
    elif is_collapsed(entry, task):
        title = f"Gives nearly every {task.name} example the same answer"
    floor = Part(entry.benchmark, task.unit, task.task_metrics).floor(entry.split)
    bars = (("This model", entry.on(task).score or 0.0), (task.floor_name(entry.split), floor))
    detail = _counting(entry, TaskErrors(entry, task).rate(Filter()), behind=True)
    if is_collapsed(entry, task) and not (entry.comes_with_glueboard or is_unreadable(entry, task)):
        detail += " Its training may have failed: try other seeds or learning rates."
    return Finding(task, title, detail, True, f"Score ({task.measure})", bars)


def between_models(gap: SliceGap, a: Entry, b: Entry, names: tuple[str, str]) -> Finding:
    """Word a slice on which two models' gap is not what it is on the rest of the task."""
    task, wanted = gap.task, Filter(slice=gap.slice)
    of_a, of_b = (TaskErrors(entry, task).rate(wanted) for entry in (a, b))
    return Finding(
        task,
        f"The gap shifts toward {names[0] if gap.z > 0 else names[1]} on {task.name} "
        f"{described(task, a.split, gap.slice)}",
        f"On these {counted(of_a.n, 'example')}, A gets {_right(of_a.rate):.0f}% right and B "
        f"{_right(of_b.rate):.0f}%. On the others, A gets {_right(of_a.elsewhere):.0f}% and B "
        f"{_right(of_b.elsewhere):.0f}%.",
        behind=gap.z > 0,
        measure=RIGHT,
        bars=((names[0], _right(of_a.rate)), (names[1], _right(of_b.rate))),
        wanted=wanted,
        p=gap.p,
        p_adjusted=gap.p_adjusted,
        held_out=_on_the_other_half(gap.other_inside, gap.inside),
    )


def described(task: Task, split: str, chosen: Slice) -> str:
    """Describe a slice, as `pairs that contain a negation`."""
    noun = "pairs" if len(task.inputs) == 2 else "examples"
    return f"{noun} {features(task, split).describe(chosen)}"


def _title(subject: str, behind: bool) -> str:
    return f"{'Weak' if behind else 'Strong'} on {subject}"


def _right(error_rate: float | None) -> float:
    assert error_rate is not None  # a slice that was tested has rows inside and outside
    return 100 - error_rate


def _on_the_other_half(first: float | None, second: float) -> str:
    return f"On the half that was not searched: {_right(first):.0f} against {_right(second):.0f}."


def _counting(entry: Entry, counts: ErrorRate, behind: bool) -> str:
    size = counted(counts.n, "example")
    if counts.wrong is None:
        return f"This is based on {size}."
    subject = "It gets"
    if entry.is_group:
        subject = "At least half of its seeds get" if behind else "Most of its seeds get"
    count, outcome = (counts.wrong, "wrong") if behind else (counts.n - counts.wrong, "right")
    return f"{subject} {count:,} of these {size} {outcome}."
