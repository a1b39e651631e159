"""A gate: is B no worse than A by more than a margin? And which examples flipped?"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pandas as pd

from glue_core import datasets
from glue_core.analysis.average import Average
from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.diagnostics import examples
from glue_core.analysis.diagnostics.category_scores import lowest
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.scoring import Interval
from glue_core.scoring.resample import Z
from glue_core.store import Entry
from glue_core.text import counted, listed, rounded, span

Outcome = Literal["pass", "fail", "undecided"]
FLIPS = {"only_a": "right to wrong", "only_b": "wrong to right"}


@dataclass(frozen=True)
class Gate:
    """The outcome of testing B against A with a margin, and its words."""

    points: float
    outcome: Outcome
    headline: str
    reason: str
    could_judge: tuple[Task, ...] = ()  # if a task is lacking: those that both models have


def check_margin(points: object) -> float:
    """Give a margin as a number, or raise if it is not one from 0 to 100."""
    if isinstance(points, bool) or not isinstance(points, int | float) or not 0 <= points <= 100:
        raise InputError("The margin must be a number of points from 0 to 100, such as 1 or 0.5.")
    return float(points)


def outcome_of(difference: float, interval: Interval, points: float, step: float) -> Outcome:
    """Judge a gap against a margin. `step` is what one flipped example moves the score by.

    Where two models nearly always agree, the bootstrap sees too few flips, and its interval is too
    narrow. A loss of `points` takes at least `points / step` flips, whose variance is
    `points * step`. So a pass must also clear that, as in Wilson's interval.
    """
    if interval[1] < -points:
        return "fail"
    clear = interval[0] > -points and difference + points > Z * math.sqrt(points * step)
    return "pass" if clear else "undecided"


def required(old: Entry, average: Average, *, chosen: bool) -> tuple[Task, ...]:
    """List the tasks that a gate is about: those that were `chosen`, or else all that A has.

    So a new model cannot pass by lacking a task.
    """
    wanted: list[Task] = []
    for part in average.parts:
        held = [task for task in part.tasks if old.scored(task.key)]
        wanted += (held or part.tasks) if chosen else [task for task in held if task.in_score]
    return tuple(wanted)


def gate(comparison: Comparison, points: float, asked: tuple[Task, ...] = ()) -> Gate:
    """Judge the average of the compared tasks, which must hold those that were `asked` for."""
    a, b, points = comparison.a.name, comparison.b.name, check_margin(points)
    margin = f"{points:g} point{'' if points == 1 else 's'}"

    def undecided(reason: str) -> Gate:
        headline = f"Undecided: {b} is not shown to be within {margin} of {a}."
        return Gate(points, "undecided", headline, reason)

    gaps = _judged(comparison)
    lacking = [t.name for t in asked if t.key not in gaps and t.unit not in gaps]
    if lacking:
        shared = tuple(task for task in asked if task.name not in lacking)
        why = (
            f"They cannot be compared on {listed(lacking)}, and no model passes by lacking a task."
        )
        return replace(undecided(why), could_judge=shared)
    left_out = [g.name for g in gaps.values() if g.partial or g.difference is None]
    main = next(iter(gaps.values())) if len(gaps) == 1 else comparison.overall
    if main is None or (left_out and len(gaps) > 1):
        names = listed(left_out or (g.name for g in gaps.values()))
        return undecided(f"{names} cannot be part of an average. Choose one task at a time.")
    where = f"the {comparison.average.phrase}" if main is comparison.overall else main.name
    if main.difference is None or main.interval is None:
        return undecided(
            f"The gap on {where} has no measured confidence interval. That needs predictions "
            "on public labels for both, or several seeds of both."
        )
    outcome = outcome_of(main.difference, main.interval, points, _step(comparison, gaps))
    reason = (
        f"On {where}, the difference is {rounded(main.difference, signed=True)}, with a 95% "
        f"confidence interval of {span(main.interval, signed=True)}."
    )
    if outcome == "pass":
        return Gate(points, outcome, f"Pass: {b} is no more than {margin} worse than {a}.", reason)
    if outcome == "fail":
        return Gate(points, outcome, f"Fail: {b} is more than {margin} worse than {a}.", reason)
    if main.interval[0] > -points:
        reason += " But on so few examples, a model that much worse could agree as often by chance."
    more = "seeds" if comparison.a.is_group or comparison.b.is_group else "examples"
    return undecided(f"{reason} More {more} or a wider margin could decide it.")


def flip_counts(comparison: Comparison) -> dict[str, int]:
    """Count the examples that only A, and only B, gets right. Empty without predictions."""
    counts = [g.agreement for g in _judged(comparison).values() if g.agreement]
    return {side: sum(agreement[side] for agreement in counts) for side in FLIPS} if counts else {}


def flips_in_words(comparison: Comparison) -> Iterator[str]:
    """Say how many examples flipped each way, if that is known."""
    if counts := flip_counts(comparison):
        yield (
            f"{counted(counts['only_a'], 'example')} flipped from right to wrong, and "
            f"{counts['only_b']:,} from wrong to right."
        )


def flipped(comparison: Comparison, most: int | None = None) -> pd.DataFrame:
    """List the examples that only one of the two gets right: first those that B gets wrong."""
    a, b, frames = comparison.a, comparison.b, []
    keys = _judged(comparison)
    tasks = [t for t in comparison.answered if t.key in keys and datasets.gold(t, a.split)]
    for side, change in FLIPS.items():
        for task in tasks:
            rows = np.flatnonzero(examples.agreement(a, b, task)[side])[:most]
            table = examples.table(task, a.split, rows, [a, b]).reset_index()
            texts = {name: f"text {n}" for n, name in enumerate(task.inputs, start=1)}
            frames.append(table.rename(columns=texts).assign(task=task.key, change=change))
    if not frames:
        raise InputError("To list the examples that flipped, both models need predictions.")
    frame = pd.concat(frames, ignore_index=True).fillna("")
    first = ["task", "index", "change", *sorted(frame.filter(regex=r"^text \d").columns)]
    return frame[[*first, *(column for column in frame if column not in first)]]


def _judged(comparison: Comparison) -> dict[str, Gap]:
    """The scored tasks; a diagnostic set counts only where there is none."""
    tasks = comparison.a.benchmark.tasks
    scored = {k: g for k, g in comparison.tasks.items() if k not in tasks or tasks[k].in_score}
    return scored or comparison.tasks


def _step(comparison: Comparison, gaps: dict[str, Gap]) -> float:
    """Give what one flipped example moves the score by, if a loss is spread evenly over tasks."""
    tasks, parts = comparison.a.benchmark.tasks, comparison.average.parts
    total = sum(part.weight for part in parts)
    weights = {t.key: part.weight / total / len(part.tasks) for part in parts for t in part.tasks}
    return sum(
        weights.get(key, 1.0) ** 2 * (100 - lowest(tasks[key])) / gap.n
        for key, gap in gaps.items()
        if gap.n and key in tasks and tasks[key].kind != "regression"
    )
