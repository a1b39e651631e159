"""What sets a model apart from similar ones, or two models apart from each other?"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from glue_core.analysis.comparison.gaps import Comparison
from glue_core.analysis.comparison.within_tasks import gaps_within_tasks
from glue_core.analysis.diagnostics import breakdown, examples
from glue_core.analysis.diagnostics.finding import Finding, between_models
from glue_core.analysis.diagnostics.findings import profile
from glue_core.analysis.inference import significant
from glue_core.results.diagnostics import example_lists
from glue_core.results.diagnostics.example_lists import ExampleList
from glue_core.results.links import ToExamples
from glue_core.store import Entry
from glue_core.text import counted

MOST_SLICES = 10  # of a comparison
NOTHING = "No kind of example stands out."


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
    of_pair: bool = False  # its bars are those of A and B


def highlights(entry: Entry, runs: tuple[Entry, ...]) -> tuple[int, FindingList]:
    """Count a model's findings, and pick the most telling. Similar models are among `runs`."""
    found = profile(entry, runs)
    notes = ["" if found.findings else NOTHING, found.method]
    return len(found.findings), of_model(entry, found.highlights, notes)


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
        finding, task = between_models(piece, a, b, (a.name, b.name)), piece.task
        winner = examples.agreement(a, b, task)["only_a" if finding.behind else "only_b"]
        within = example_lists.matching(task, a.split, [a, b], finding.wanted, winner)
        first = ExampleList(task, a.split, within.rows[:1], [a, b])
        link = ToExamples((a, b), task, "All", finding.wanted)
        shown.append(
            ShownFinding(finding, first, link, f"Read these {counted(within.among, 'example')}")
        )
    notes = [
        f"These are the {MOST_SLICES} largest." if len(confirmed) > MOST_SLICES else "",
        *_what_is_right(shown),
    ]
    return len(confirmed), FindingList(
        f"{a.name} and {b.name}", a.split, shown, notes, of_pair=True
    )


def _what_is_right(shown: Sequence[ShownFinding]) -> list[str]:
    return list(dict.fromkeys(breakdown.what_counts_as_right(s.finding.task) for s in shown))
