"""What sets one model apart from comparable runs, after correction for all that was tried."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from glue_core import datasets
from glue_core.analysis.average import Part
from glue_core.analysis.comparison.within_tasks import SliceGap, slice_gaps
from glue_core.analysis.diagnostics import category_scores, examples
from glue_core.analysis.diagnostics.category_gaps import CategoryGap, against_itself, against_peers
from glue_core.analysis.diagnostics.features import features
from glue_core.analysis.guessing import is_at_chance, is_collapsed, is_placeholder
from glue_core.analysis.inference import benjamini_hochberg, significant
from glue_core.benchmark import Task
from glue_core.store import Entry
from glue_core.text import counted, listed

PEERS = 5
NEAR = 0.05  # of the range of a task's score
MOST_SHOWN = 5
HALVES = (
    "A pattern is looked for in one half of a task's examples, and checked on the other half. "
    "Its counts are from that second half."
)
RIGHT = "Answered correctly (%)"


@dataclass(frozen=True)
class Finding:
    """One weakness or strength of a model, with its evidence."""

    task: Task
    title: str
    detail: str  # it counts the examples that `rows` gives
    behind: bool
    measure: str = ""  # what the bars show; more is better
    bars: tuple[tuple[str, float], ...] = ()  # the model's own comes first
    wanted: examples.Filter = field(default_factory=examples.Filter)
    peers: tuple[Entry, ...] = ()  # the runs that it was compared with
    strength: float = 0.0  # the gap in points, less two standard errors
    p: float | None = None
    p_adjusted: float | None = None

    @property
    def sentence(self) -> str:
        """Its title and its detail together."""
        return f"{self.title}. {self.detail}"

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
        peer_errors = np.mean(
            [examples.errors(peer, self.task)[rows] for peer in self.peers], axis=0
        )
        return rows[np.argsort(peer_errors if self.behind else -peer_errors, kind="stable")[:1]]


@dataclass(frozen=True)
class Findings:
    """All that was found about one model, and what it was measured against."""

    findings: tuple[Finding, ...]  # the significant ones: weaknesses first, the largest first
    slices: tuple[SliceGap, ...]  # where its own error rate is unusual, confirmed or not
    peers: dict[str, tuple[str, ...]]  # by task
    alone: tuple[Task, ...]  # the tasks on which it has none
    tests: int
    disclosure: str

    @property
    def highlights(self) -> list[Finding]:
        """The few to show first: from different tasks, and with room for two strengths."""

        def varied(some: list[Finding]) -> list[Finding]:
            some.sort(key=lambda finding: finding.p is not None)  # whole tasks come first
            firsts = {finding.task: finding for finding in reversed(some)}
            return sorted(some, key=lambda finding: firsts[finding.task] is not finding)

        weak, strong = (varied([f for f in self.findings if f.behind == b]) for b in (True, False))
        weak = weak[: MOST_SHOWN - min(2, len(strong))]
        return [*weak, *strong][:MOST_SHOWN]

    @property
    def method(self) -> str:
        """How the findings were looked for, in words."""
        if not self.tests:
            return self.disclosure
        similar = f"Similar models are up to {PEERS} runs that score near it on a task."
        sentences = (
            similar if any(self.peers.values()) else "",
            _without_peers(self.alone),
            f"Of the {counted(self.tests, 'kind')} of example that were tested, only those with a "
            "significant gap are shown.",
            HALVES,
            self.disclosure,
        )
        return " ".join(filter(None, sentences))

    def compared_with(self, task: Task) -> str:
        """Say what the model was measured against on a task."""
        if task.key not in self.peers:
            return "It does no better than guessing here, so its categories were not tested."
        if task in self.alone:
            return _without_peers([task])
        return f"Similar models are the runs that score near it: {listed(self.peers[task.key])}."


def _without_peers(tasks: Sequence[Task]) -> str:
    sentences = []
    if ordinary := listed(task.name for task in tasks if not task.challenge):
        sentences.append(
            f"No other run scores near it on {ordinary}, so there it is judged against its own "
            "average."
        )
    if challenges := listed(task.name for task in tasks if task.challenge):
        sentences.append(
            f"On {challenges}, it is judged against its own average, because models tend to "
            "share the flaws that a challenge set shows."
        )
    return " ".join(sentences)


def peers_of(entry: Entry, task: Task, entries: Sequence[Entry]) -> list[Entry]:
    """List the runs near an entry in score, nearest first, without its seeds or collapsed runs.

    A challenge set has none: it shows a flaw that models share, which a comparison would hide.
    """
    if task.key not in entry.scores or task.challenge:
        return []
    others = [e for e in entries if not e.published and not e.overlaps(entry)]
    others = [e for e in others if task.diagnostic or e.split == entry.split]
    apart = {e: abs(e.score(task) - entry.score(task)) for e in examples.informative(others, task)}
    return sorted((e for e in apart if apart[e] <= nearness(task)), key=apart.__getitem__)[:PEERS]


def nearness(task: Task) -> float:
    """Give how near a peer must score: 5 points of accuracy, or 10 of a correlation."""
    return NEAR * (100 - category_scores.lowest(task))


@lru_cache(maxsize=16)
def profile(entry: Entry, entries: tuple[Entry, ...]) -> Findings:
    """Find a model's weaknesses and strengths. Slices need the corpus; the rest does not."""
    benchmark = entry.benchmark
    answered = [task for key, task in benchmark.tasks.items() if entry.answered(key)]
    unlearnt: list[Finding] = []
    peers: dict[Task, tuple[Entry, ...]] = {}
    gaps: list[tuple[Task, CategoryGap | SliceGap]] = []
    unusual: list[SliceGap] = []  # against its own error rate
    for task in answered:
        if is_placeholder(entry, task):
            continue
        # Guesses beat other models wherever those are biased, which is no strength.
        if is_collapsed(entry, task) or (is_at_chance(entry, task) and not task.challenge):
            if not task.adversarial:
                unlearnt.append(_unlearnt(entry, task))
            continue
        near = peers[task] = tuple(peers_of(entry, task, entries))
        categories = against_peers(entry, task, near) if near else against_itself(entry, task)
        gaps += ((task, gap) for gap in categories)
        if datasets.gold(task, entry.split):
            errors = examples.errors(entry, task)
            unusual += slice_gaps(task, entry.split, errors)
            if near:
                peer_errors = np.mean([examples.errors(peer, task) for peer in near], axis=0)
                slices = slice_gaps(task, entry.split, errors, peer_errors, signed=True)
                gaps += ((task, gap) for gap in slices)
    ps = [*(gap.p for _, gap in gaps), *(gap.p for gap in unusual)]
    adjusted = iter(benjamini_hochberg(ps))
    gaps = [(task, replace(gap, p_adjusted=next(adjusted))) for task, gap in gaps]
    unusual = [replace(gap, p_adjusted=next(adjusted)) for gap in unusual]
    gaps += ((gap.task, gap) for gap in unusual if not peers[gap.task])
    confirmed = [
        of_slice(gap, entry, peers[task])
        if isinstance(gap, SliceGap)
        else _of_category(gap, entry, task, peers[task])
        for task, gap in gaps
        if significant(gap.p_adjusted)
    ]
    confirmed.sort(key=lambda finding: (finding.task.diagnostic, -finding.strength))
    weak, strong = [f for f in confirmed if f.behind], [f for f in confirmed if not f.behind]
    return Findings(
        findings=(*weak, *unlearnt, *strong),
        slices=tuple(sorted(unusual, key=lambda gap: -gap.strength)),
        peers={task.key: tuple(peer.name for peer in near) for task, near in peers.items()},
        alone=tuple(task for task, near in peers.items() if not near),
        tests=len(ps),
        disclosure="".join(task.disclosure for task in answered),
    )


def of_slice(piece: SliceGap, entry: Entry, peers: tuple[Entry, ...] = ()) -> Finding:
    """Word a slice as a finding: against peers, or without any, against the other examples."""
    behind = piece.z > 0
    detail = _counting(entry, piece.wrong, piece.n, behind)
    if piece.other_inside is None:
        bars = (("These examples", 100 - piece.inside), ("The others", 100 - piece.outside))
    else:
        bars = (("This model", 100 - piece.inside), ("Similar models", 100 - piece.other_inside))
    return Finding(
        piece.task,
        f"{'Weak' if behind else 'Strong'} on {_examples(piece, entry.split)}",
        detail,
        behind,
        RIGHT,
        bars,
        examples.Filter(slice=piece.slice, held_out=True),
        peers,
        piece.strength,
        piece.p,
        piece.p_adjusted,
    )


def between_models(piece: SliceGap, split: str, a: str, b: str) -> Finding:
    """Word a slice on which two models' gap is not what it is on the rest of the task."""
    here = (100 - (piece.other_inside or 0), 100 - piece.inside)
    elsewhere = (100 - (piece.other_outside or 0), 100 - piece.outside)
    return Finding(
        piece.task,
        f"The gap shifts toward {a if piece.z > 0 else b} on {_examples(piece, split)}",
        f"On these {counted(piece.n, 'example')}, A gets {here[0]:.0f}% right and B "
        f"{here[1]:.0f}%. On the others, A gets {elsewhere[0]:.0f}% and B {elsewhere[1]:.0f}%.",
        behind=piece.z > 0,
        measure=RIGHT,
        bars=((a, here[0]), (b, here[1])),
        wanted=examples.Filter(slice=piece.slice, held_out=True),
        p=piece.p,
        p_adjusted=piece.p_adjusted,
    )


def _examples(piece: SliceGap, split: str) -> str:
    noun = "pairs" if len(piece.task.inputs) == 2 else "examples"
    return f"{piece.task.name} {noun} {features(piece.task, split).describe(piece.slice)}"


def _counting(entry: Entry, wrong: int, n: int, behind: bool) -> str:
    subject = "It gets"
    if entry.is_group:
        subject = "At least half of its seeds get" if behind else "Most of its seeds get"
    count, outcome = (wrong, "wrong") if behind else (n - wrong, "right")
    return f"{subject} {count:,} of these {counted(n, 'example')} {outcome}."


def _counted_in(entry: Entry, task: Task, category: str, behind: bool) -> str:
    """The sentence for a category or a whole task. Without the corpus, it has only the size."""
    n = category_scores.part_of(entry, task, category).n
    wanted = examples.Filter(() if category == category_scores.OVERALL else (category,))
    if not examples.has_data(task, entry.split, wanted):
        return f"This is based on {counted(n, 'example')}."
    wrong = examples.matching(task, entry.split, wanted) & examples.failing(entry, task)
    return _counting(entry, int(wrong.sum()), n, behind)


def _unlearnt(entry: Entry, task: Task) -> Finding:
    title = f"No better than guessing on {task.name}"
    if is_collapsed(entry, task):
        title = f"Gives nearly every {task.name} example the same answer"
    floor = Part(entry.benchmark, task.unit, task.task_metrics).floor(entry.split)
    bars = (("This model", entry.on(task).score or 0.0), ("Always the commonest answer", floor))
    detail = _counted_in(entry, task, category_scores.OVERALL, behind=True)
    return Finding(task, title, detail, True, f"Score ({task.measure})", bars)


def _of_category(gap: CategoryGap, entry: Entry, task: Task, peers: tuple[Entry, ...]) -> Finding:
    behind = gap.score < gap.expected
    measure = RIGHT if gap.by_accuracy else f"Score ({task.measure})"
    baseline = "Its average for such labels" if gap.by_accuracy else "All examples"
    names = ("This model", "Similar models") if peers else ("This category", baseline)
    return Finding(
        task,
        f"{'Weak' if behind else 'Strong'} on the category “{gap.name}” in {task.name}",
        _counted_in(entry, task, gap.name, behind),
        behind,
        measure,
        tuple(zip(names, (gap.score, gap.expected), strict=True)),
        examples.Filter((gap.name,)),
        peers,
        strength=abs(gap.score - gap.expected) - 2 * gap.error,
        p=gap.p,
        p_adjusted=gap.p_adjusted,
    )
