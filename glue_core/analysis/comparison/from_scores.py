"""The words of a verdict that rests on scores alone."""

from collections.abc import Iterator, Mapping

from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.estimates import Outcome, in_examples, points_are, rows_scored
from glue_core.text import counted, listed, rounded, span

# Each follows the size of a gap.
OUTCOMES: Mapping[Outcome, str] = {
    "clear": "a clear gap",
    "unclear": "but it is unclear whether that is more than noise",
    "within noise": "which is within noise",
}


def protocol_notes(comparison: Comparison) -> Iterator[str]:
    """Say how the protocols differ, and what the gap is on the other tasks."""
    every = {task.key for task in comparison.average.tasks}
    unlike = comparison.protocol_differences
    first = [each for each in unlike if every & set(each.tasks) and every - set(each.tasks)]
    if comparison.unaffected is None:
        first = []
    yield from (each.message for each in first)
    yield from _on_the_other_tasks(comparison)
    yield from (each.message for each in unlike if each not in first)


def _on_the_other_tasks(comparison: Comparison) -> Iterator[str]:
    rest = comparison.unaffected
    if rest is None or rest.difference is None:
        return
    parts = comparison.unaffected_parts
    where = parts[0].name if len(parts) == 1 else f"the other {counted(len(parts), 'task')}"
    if rounded(abs(rest.difference)) == rounded(0):
        yield f"On {where}, they are level."
        return
    ahead = comparison.b if rest.difference > 0 else comparison.a
    outcome = f", {OUTCOMES[rest.estimated.outcome]}" if rest.estimated else ""
    yield f"On {where}, {ahead.name} is ahead by {rounded(abs(rest.difference))} points{outcome}."


def interval_note(gap: Gap) -> Iterator[str]:
    """Give the estimated interval of the leader's lead."""
    if gap.estimated and gap.difference:
        low, high = gap.estimated.interval
        lead = (low, high) if gap.difference > 0 else (-high, -low)
        yield f"The estimated 95% interval of the gap is {span(lead)} points."


def unsure_tasks(comparison: Comparison) -> Iterator[str]:
    """Name the untested tasks on which the gap is not clear."""
    untested = [gap for gap in comparison.tasks.values() if gap.p is None and gap.estimated]
    for outcome in ("unclear", "within noise"):
        if names := [g.name for g in untested if g.estimated and g.estimated.outcome == outcome]:
            yield f"The gap is {outcome} on {listed(names)}."


def small_gap_in_examples(comparison: Comparison) -> Iterator[str]:
    """Count the examples behind the largest gap in accuracy that is not clear."""
    small = [
        (abs(gap.difference), words)
        for key, gap in comparison.tasks.items()
        if gap.difference and gap.estimated and gap.estimated.outcome != "clear"
        if (words := gap_in_examples(comparison, key))
    ]
    if small:
        yield points_are(*max(small))


def gap_in_examples(comparison: Comparison, key: str) -> str:
    """Put a task's estimated gap in examples, if it is a gap in accuracy on the same ones."""
    gap, task = comparison.tasks[key], comparison.a.benchmark.tasks.get(key)
    if not (task and gap.estimated and gap.difference) or gap.measure != "accuracy":
        return ""
    rows = rows_scored(comparison.a, task)
    same = comparison.a.protocol.dev_subset == comparison.b.protocol.dev_subset
    return in_examples(gap.difference, task, rows) if rows and same else ""
