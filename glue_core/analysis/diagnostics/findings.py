"""Find a model's weaknesses and strengths, after correction for all that was tried."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from glue_core import datasets
from glue_core.analysis.comparison.within_tasks import SliceGap, slice_gaps
from glue_core.analysis.diagnostics import category_scores, examples, finding
from glue_core.analysis.diagnostics.category_gaps import CategoryGap, against_itself, against_peers
from glue_core.analysis.diagnostics.error_rates import TaskErrors
from glue_core.analysis.diagnostics.examples import Filter
from glue_core.analysis.diagnostics.features import Slice
from glue_core.analysis.diagnostics.finding import Finding
from glue_core.analysis.guessing import is_at_chance, is_collapsed, is_placeholder, is_unreadable
from glue_core.analysis.inference import benjamini_hochberg, significant
from glue_core.benchmark import Task
from glue_core.store import Entry
from glue_core.text import counted, listed

PEERS = 5
NEAR = 0.05  # of the range of a task's score
MOST_SHOWN = 5
CLEARLY_MORE = 1.25  # times the errors


@dataclass(frozen=True)
class Findings:
    """All that was found about one model, and what it was measured against."""

    entry: Entry
    findings: tuple[Finding, ...]  # the significant ones: weaknesses first, the largest first
    peers: dict[Task, tuple[Entry, ...]]  # on each task that was searched
    tests: int
    disclosure: str

    @property
    def alone(self) -> tuple[Task, ...]:
        """The tasks on which no model is similar."""
        return tuple(task for task, near in self.peers.items() if not near)

    @property
    def highlights(self) -> list[Finding]:
        """The few to show first, with room for a strength. Those that can be read lead."""
        weak = self._varied([f for f in self.findings if f.behind])
        strong = self._varied([f for f in self.findings if not f.behind])
        shown = [*weak[: MOST_SHOWN - 1 if strong else MOST_SHOWN], *strong][:MOST_SHOWN]
        return sorted(shown, key=lambda each: not each.readable(self.entry))

    def _varied(self, findings: Sequence[Finding]) -> list[Finding]:
        """Take the tasks in turn, whole ones first. A challenge set gets a single turn."""
        taken: Counter[Task] = Counter()
        places = {}
        for each in findings:
            if not (each.task.challenge and taken[each.task]):
                places[each] = (not each.readable(self.entry), taken[each.task], each.p is not None)
            taken[each.task] += 1
        return sorted(places, key=places.__getitem__)

    @property
    def method(self) -> str:
        """How the findings were looked for, in words."""
        if not self.tests:
            return self.disclosure
        similar = f"Similar models are up to {PEERS} runs that score near it on a task."
        sentences = (
            similar if any(self.peers.values()) else "",
            _without_peers(self.alone),
            f"A finding is a gap that is significant, allowing for {counted(self.tests, 'test')}.",
            self.disclosure,
        )
        return " ".join(filter(None, sentences))

    def compared_with(self, task: Task) -> str:
        """Say what the model was measured against on a task."""
        if task not in self.peers:
            return "Its answers here say little, so its categories were not tested."
        if not self.peers[task]:
            return _without_peers([task])
        names = listed(peer.name for peer in self.peers[task])
        shared = (
            " Models tend to share the flaws that a challenge set shows, so it is judged against "
            "its own average."
        )
        return f"Similar models are those that score near it: {names}." + (
            shared if task.challenge else ""
        )


def _without_peers(tasks: Sequence[Task]) -> str:
    if not tasks:
        return ""
    names = listed(task.name for task in tasks)
    return f"No other run scores near it on {names}, so there it is judged against its own average."


def peers_of(entry: Entry, task: Task, entries: Sequence[Entry]) -> list[Entry]:
    """List the runs near an entry in score, nearest first, but no copy or collapsed run."""
    if task.key not in entry.scores:
        return []
    others = [e for e in entries if not e.published and not e.overlaps(entry)]
    others = [e for e in others if task.diagnostic or e.split == entry.split]
    apart = {e: abs(e.score(task) - entry.score(task)) for e in examples.informative(others, task)}
    near = sorted((e for e in apart if apart[e] <= nearness(task)), key=apart.__getitem__)
    return list(islice((e for e in near if apart[e] or not _same_answers(e, entry, task)), PEERS))


def _same_answers(one: Entry, other: Entry, task: Task) -> bool:
    ours, theirs = one.predictions(task), other.predictions(task)
    return len(ours) == len(theirs) and all(
        a.same_answers(b) for a, b in zip(ours, theirs, strict=True)
    )


def nearness(task: Task) -> float:
    """Give how near a peer must score: 5 points of accuracy, or 10 of a correlation."""
    return NEAR * (100 - category_scores.lowest(task))


@lru_cache(maxsize=16)
def profile(entry: Entry, entries: tuple[Entry, ...]) -> Findings:
    """Find a model's weaknesses and strengths. Slices need the corpus; the rest does not."""
    answered = [task for key, task in entry.benchmark.tasks.items() if entry.answered(key)]
    unlearnt: list[Finding] = []
    searched: list[TaskErrors] = []
    for task in (task for task in answered if not is_placeholder(entry, task)):
        if is_unreadable(entry, task):
            unlearnt.append(finding.of_unlearnt_task(entry, task))
        # Guesses beat other models wherever those are biased, which is no strength.
        elif is_collapsed(entry, task) or (is_at_chance(entry, task) and not task.challenge):
            if not task.adversarial:
                unlearnt.append(finding.of_unlearnt_task(entry, task))
        else:
            searched.append(TaskErrors(entry, task, tuple(peers_of(entry, task, entries))))
    tested = [(errors, gap) for errors in searched for gap in _gaps(errors)]
    confirmed: dict[tuple[Task, Filter], Finding] = {}
    adjusted = benjamini_hochberg([gap.p for _, gap in tested])
    for (errors, gap), p in zip(tested, adjusted, strict=True):
        if not significant(p):
            continue
        if isinstance(gap, SliceGap):
            found = finding.of_slice(replace(gap, p_adjusted=p), errors)
        else:
            found = finding.of_category(replace(gap, p_adjusted=p), errors)
        if found.behind or found.is_against_peers:  # that some examples are easy is no strength
            confirmed.setdefault((found.task, found.wanted), found)
    in_order = sorted((f for f in confirmed.values() if _is_news(f, confirmed)), key=_importance)
    weak, strong = [f for f in in_order if f.behind], [f for f in in_order if not f.behind]
    return Findings(
        entry,
        findings=(*weak, *unlearnt, *strong),
        peers={errors.task: errors.peers for errors in searched},
        tests=len(tested),
        disclosure="".join(task.disclosure for task in answered),
    )


def _gaps(errors: TaskErrors) -> Iterator[CategoryGap | SliceGap]:
    """Test a task's categories and slices: against similar models first, then against itself.

    A challenge set shows a flaw that models share, which a comparison would hide. Its categories
    name that flaw, and slices would only say it again.
    """
    entry, task = errors.entry, errors.task
    compared = bool(errors.peers) and not task.challenge
    yield from against_peers(entry, task, errors.peers) if compared else against_itself(entry, task)
    if not datasets.gold(task, entry.split) or (task.challenge and task.tag_columns):
        return
    if compared:
        yield from slice_gaps(task, entry.split, errors.own, errors.of_peers, signed=True)
    hard = slice_gaps(task, entry.split, errors.own)
    yield from hard[:1] if task.diagnostic else hard  # a set that is hard by design has many


def _is_news(found: Finding, others: Mapping[tuple[Task, Filter], Finding]) -> bool:
    """A weakness within a wider one is worth telling only if it has clearly more errors."""
    features = found.wanted.slice.features
    if not found.behind or len(features) < 2:
        return True
    keys = ((found.task, Filter(slice=Slice("", (name,)))) for name in features)
    wider = [others[key] for key in keys if key in others and others[key].behind]
    return all(_error_rate(found) >= CLEARLY_MORE * _error_rate(each) for each in wider)


def _error_rate(on_slice: Finding) -> float:
    _, percent_right = on_slice.bars[0]
    return 100 - percent_right


def _importance(found: Finding) -> tuple[bool, bool, float]:
    """The benchmark's own tasks come first, and there, what similar models do not share."""
    is_shared = bool(found.peers) and not found.is_against_peers
    return found.task.diagnostic, is_shared, -found.strength
