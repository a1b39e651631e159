"""What sets a model apart from similar ones, or two models apart from each other?"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from glue_core.analysis.comparison.gaps import Comparison
from glue_core.analysis.comparison.within_tasks import gaps_within_tasks
from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.analysis.diagnostics.findings import (
    HALVES,
    MOST_SHOWN,
    Finding,
    between_models,
    of_slice,
    profile,
)
from glue_core.analysis.inference import significant
from glue_core.benchmark import Task
from glue_core.results.diagnostics.example_lists import ExampleList
from glue_core.results.links import ToExamples
from glue_core.store import Entry
from glue_core.text import counted, listed

MOST_SLICES = 10  # of a comparison


class ShownFinding(NamedTuple):
    """A finding with examples of it, and a link to all of them."""

    finding: Finding
    examples: ExampleList | None  # None if they are not on this machine
    link: ToExamples
    link_text: str


class FindingList(NamedTuple):
    """Some findings, and what a reader must know about them."""

    subject: str  # the models' names
    split: str
    shown: Sequence[ShownFinding]
    notes: Sequence[str]
    details: str = ""
    of_pair: bool = False  # its bars are those of A and B


def highlights(entry: Entry, runs: tuple[Entry, ...]) -> FindingList:
    """Pick a model's few most telling findings. Similar models are sought among `runs`."""
    findings = profile(entry, runs)
    notes = [
        "" if findings.findings else "Nothing sets it apart from similar models.",
        _more(len(findings.findings) - len(findings.highlights)),
        findings.method,
    ]
    tasks = entry.benchmark.tasks
    peers = (
        f"{tasks[key].name}: {listed(names)}." for key, names in findings.peers.items() if names
    )
    return of_model(entry, findings.highlights, notes)._replace(details=" ".join(peers))


def in_categories(entry: Entry, runs: tuple[Entry, ...], category_set: CategorySet) -> FindingList:
    """Pick a model's findings on the categories of one set."""
    findings, task, names = profile(entry, runs), category_set.task, category_set.of(entry).keys()
    in_set = [f for f in findings.findings if f.task == task and names & f.wanted.categories]
    notes = [
        "" if in_set else "No category is significantly better or worse than expected.",
        _more(len(in_set) - MOST_SHOWN),
        findings.compared_with(task),
    ]
    return of_model(entry, in_set[:MOST_SHOWN], notes)


def in_slices(entry: Entry, runs: tuple[Entry, ...], task: Task) -> FindingList:
    """Pick the kinds of example that a model finds harder or easier than the rest of a task."""
    tested = (piece for piece in profile(entry, runs).slices if piece.task is task)
    confirmed = [of_slice(piece, entry) for piece in tested if significant(piece.p_adjusted)]
    rest = f"harder or easier for it than the rest of {task.name}."
    if not confirmed:
        return of_model(entry, [], [f"No kind of example is significantly {rest}"])
    return of_model(entry, confirmed, [f"These kinds of example are {rest}", HALVES])


def of_model(
    entry: Entry, findings: Iterable[Finding], notes: Sequence[str], most_examples: int = 1
) -> FindingList:
    """Give each of a model's findings its examples. A single one is the most telling."""
    shown = []
    for finding in findings:
        outcome = "Wrong" if finding.behind else "Right"
        link = ToExamples((entry,), finding.task, outcome, finding.wanted, beside=finding.peers)
        if not finding.readable(entry):
            shown.append(ShownFinding(finding, None, link, "Read the examples"))
            continue
        rows = finding.rows(entry)
        first = finding.telling_row(entry) if most_examples == 1 else rows[:most_examples]
        text = f"Read the {counted(len(rows), 'example')} that it gets {outcome.lower()}"
        shown.append(
            ShownFinding(
                finding, ExampleList(finding.task, entry.split, first, [entry]), link, text
            )
        )
    return FindingList(entry.name, entry.split, shown, [*_what_is_right(shown), *notes])


def between(comparison: Comparison) -> tuple[int, FindingList]:
    """Count the kinds of example on which two models' gap is unusual, and pick the largest."""
    a, b = comparison.a, comparison.b
    confirmed = [s for s in gaps_within_tasks(comparison).slices if significant(s.p_adjusted)]
    shown = []
    for piece in confirmed[:MOST_SLICES]:
        finding, task = between_models(piece, a.split, a.name, b.name), piece.task
        winner = examples.agreement(a, b, task)["only_a" if finding.behind else "only_b"]
        rows = (examples.matching(task, a.split, finding.wanted) & winner).nonzero()[0]
        first = ExampleList(task, a.split, rows[:1], [a, b])
        link = ToExamples((a, b), task, "All", finding.wanted)
        shown.append(
            ShownFinding(finding, first, link, f"Read these {counted(piece.n, 'example')}")
        )
    notes = [
        f"These are the {MOST_SLICES} largest." if len(confirmed) > MOST_SLICES else "",
        HALVES if shown else "",
        *_what_is_right(shown),
    ]
    return len(confirmed), FindingList(
        f"{a.name} and {b.name}", a.split, shown, notes, of_pair=True
    )


def _more(count: int) -> str:
    return f"The report has {counted(count, 'more finding')}." if count > 0 else ""


def _what_is_right(shown: Sequence[ShownFinding]) -> list[str]:
    return list(dict.fromkeys(breakdown.what_counts_as_right(s.finding.task) for s in shown))
