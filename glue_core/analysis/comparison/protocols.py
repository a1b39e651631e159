"""How the protocols of two entries differ, in ways that can move the gap between them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from glue_core.analysis.average import Part, unit_metrics
from glue_core.analysis.qualifiers import BEST_EPOCH, FROM_MNLI
from glue_core.benchmark import Task
from glue_core.store import Entry, published
from glue_core.text import listed


@dataclass(frozen=True)
class Difference:
    """One difference of protocol."""

    code: str
    tasks: tuple[str, ...]  # those that it affects
    message: str


def differences(
    a: Entry, b: Entry, compared: Sequence[Part], left_out: Sequence[Part]
) -> tuple[Difference, ...]:
    """List the differences on the compared parts, and on those that have no metric in common."""
    tasks = [task for part in compared for task in part.tasks if task.in_score]
    found = list(_other_examples(a, b, tasks))
    for first, second in ((a, b), (b, a)):
        found += _from_mnli(first, second, tasks)
        found += _mean_of_two(first, second, compared)
    found += _other_metrics(a, b, left_out)
    for first, second in ((a, b), (b, a)):
        found += _best_epoch(first, second, tasks)
    return tuple(found)


def unaffected(compared: Sequence[Part], found: Sequence[Difference]) -> list[Part]:
    """Keep the parts that are alike in both. What differs on every part sets none apart."""
    if any(each.code == "dev_subset" for each in found):
        return []
    keys = {task.key for part in compared for task in part.tasks}
    affected = {key for each in found if not keys <= set(each.tasks) for key in each.tasks}
    return [part for part in compared if affected.isdisjoint(task.key for task in part.tasks)]


def _other_examples(a: Entry, b: Entry, tasks: Sequence[Task]) -> Iterator[Difference]:
    def examples(entry: Entry) -> str:
        name = entry.protocol.dev_subset
        return published.subset_in_words(entry.benchmark.key, name) if name else "the whole of dev"

    if a.protocol.dev_subset != b.protocol.dev_subset:
        message = (
            f"{a.name} is scored on {examples(a)}, and {b.name} on {examples(b)}, so no gap "
            "between them counts as clear."
        )
        yield Difference("dev_subset", tuple(task.key for task in tasks), message)


def _from_mnli(first: Entry, second: Entry, tasks: Sequence[Task]) -> Iterator[Difference]:
    theirs = second.protocol.from_mnli
    if only := _only_in(first.protocol.from_mnli, theirs, tasks):
        did = f"{first.name} {FROM_MNLI.clause.format(listed(task.name for task in only))}"
        yield _one_sided(FROM_MNLI.code, only, did, second.name, theirs)


def _best_epoch(first: Entry, second: Entry, tasks: Sequence[Task]) -> Iterator[Difference]:
    theirs = second.protocol.best_on_dev
    if only := _only_in(first.protocol.best_on_dev, theirs, tasks):
        where = "" if len(only) == len(tasks) else f" for {listed(task.name for task in only)}"
        did = f"{first.name} took the best epoch on dev{where}"
        yield _one_sided(BEST_EPOCH.code, only, did, second.name, theirs)


def _only_in(
    first: Mapping[str, bool], second: Mapping[str, bool], tasks: Sequence[Task]
) -> list[Task]:
    return [task for task in tasks if first.get(task.key) and not second.get(task.key)]


def _one_sided(
    code: str, tasks: Sequence[Task], did: str, other: str, theirs: Mapping[str, bool]
) -> Difference:
    """Say that one did something. Silence on it is not taken for a no."""
    denied = all(task.key in theirs for task in tasks)
    other_side = f"{other} did not" if denied else f"{other} does not say whether it did"
    return Difference(code, tuple(task.key for task in tasks), f"{did}; {other_side}.")


def _mean_of_two(first: Entry, second: Entry, compared: Sequence[Part]) -> Iterator[Difference]:
    units = set(first.protocol.mean_of_two) - set(second.protocol.mean_of_two)
    if parts := [part for part in compared if part.unit in units]:
        names = listed(first.benchmark.unit_name(part.unit) for part in parts)
        message = f"{first.name} gives the mean of two scores for {names}."
        yield Difference("metric", tuple(t.key for part in parts for t in part.tasks), message)


def _other_metrics(a: Entry, b: Entry, left_out: Sequence[Part]) -> Iterator[Difference]:
    for part in left_out:
        first, second = _metrics_given(a, part), _metrics_given(b, part)
        if first and second and first != second:
            message = (
                f"{a.benchmark.unit_name(part.unit)} is left out: {a.name} gives {first}, and "
                f"{b.name} {second}."
            )
            yield Difference("metric", tuple(task.key for task in part.tasks), message)


def _metrics_given(entry: Entry, part: Part) -> str:
    every = unit_metrics(entry.benchmark, part.unit)
    held = tuple(pair for pair in every if pair[1] in entry.scores.get(pair[0], {}))
    if held:
        given = Part(entry.benchmark, part.unit, held)
        return given.name if given.name != entry.benchmark.unit_name(part.unit) else given.measure
    if part.unit in entry.means:
        return "the mean of two scores"
    return "a metric that it does not name" if part.unit in entry.unnamed else ""
