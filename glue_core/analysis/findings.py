"""What sets one model apart from comparable runs, after correction for all that was tried."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from statistics import fmean

import numpy as np

from glue_core import corpus
from glue_core.analysis import diagnostics, examples
from glue_core.analysis.contrast import SliceGap, slice_gaps
from glue_core.analysis.features import Slice
from glue_core.analysis.inference import Sample, benjamini_hochberg, gap, significant
from glue_core.benchmark import Task
from glue_core.store import Entry
from glue_core.text import counted, rounded, span

PEERS = 5


@dataclass(frozen=True)
class Finding:
    task: Task
    subject: str  # the sentence up to its numbers
    detail: str
    behind: bool
    category: str = ""
    slice: Slice = field(default_factory=Slice)
    strength: float = 0.0  # the gap in points, less two standard errors
    p: float | None = None
    p_adjusted: float | None = None

    @property
    def sentence(self) -> str:
        return f"{self.subject} {self.detail}"


@dataclass(frozen=True)
class Profile:
    findings: tuple[Finding, ...]  # the significant ones: weaknesses first, the largest first
    slices: tuple[SliceGap, ...]  # where its own error rate is unusual, confirmed or not
    peers: dict[str, tuple[str, ...]]  # by task
    tests: int
    disclosure: str

    @property
    def method(self) -> str:
        return (
            "Findings are what holds after Benjamini-Hochberg correction of "
            f"{counted(self.tests, 'test')}. Comparable runs are the {PEERS} nearest in score on "
            f"each task. {self.disclosure}"
        ).strip()


def peers_of(entry: Entry, task: Task, entries: Sequence[Entry]) -> list[Entry]:
    """The runs nearest in score on this task, leaving out its own seeds and collapsed runs."""
    if task.key not in entry.scores:
        return []
    own = fmean(entry.scores[task.key].values())
    others = [e for e in entries if not e.published and not set(e.runs) & set(entry.runs)]
    others = [e for e in others if task.diagnostic or e.split == entry.split]
    able = examples.informative(others, task)
    return sorted(able, key=lambda e: abs(fmean(e.scores[task.key].values()) - own))[:PEERS]


@lru_cache(maxsize=16)
def profile(entry: Entry, entries: tuple[Entry, ...]) -> Profile:
    """Without the corpus, only categories and collapsed tasks can be found."""
    tried: list[Finding] = []
    own: list[SliceGap] = []
    collapsed, peers = [], {}
    for task in (task for key, task in entry.benchmark.tasks.items() if entry.answered(key)):
        if examples.is_collapsed(entry, task):
            detail = "nearly every row gets the same answer."
            collapsed.append(Finding(task, f"{task.name} has collapsed:", detail, behind=True))
            continue
        near = peers_of(entry, task, entries)
        peers[task.key] = tuple(peer.name for peer in near)
        if near and task.tag_sets:
            tried += _categories(entry, task, near)
        if corpus.gold(task, entry.split):
            errors = examples.errors(entry, task)
            own += slice_gaps(task, entry.split, errors)
            if near:
                theirs = np.mean([examples.errors(peer, task) for peer in near], axis=0)
                tried += map(of_slice, slice_gaps(task, entry.split, errors, theirs, signed=True))
    adjusted = iter(benjamini_hochberg([*(f.p for f in tried), *(s.p for s in own)]))
    tests = len(tried) + len(own)
    tried = [replace(finding, p_adjusted=next(adjusted)) for finding in tried]
    own = [replace(piece, p_adjusted=next(adjusted)) for piece in own]
    tried += [of_slice(piece) for piece in own if not peers[piece.task.key]]
    held = sorted(
        (f for f in tried if significant(f.p_adjusted)),
        key=lambda f: (bool(f.category), -f.strength),
    )
    ordered = (*(f for f in held if f.behind), *collapsed, *(f for f in held if not f.behind))
    disclosure = "".join(
        t.disclosure for k, t in entry.benchmark.tasks.items() if entry.answered(k)
    )
    return Profile(ordered, tuple(sorted(own, key=lambda s: -s.strength)), peers, tests, disclosure)


def of_slice(piece: SliceGap, own: str = "it", other: str = "comparable runs") -> Finding:
    rest = f", against {piece.outside:.0f}% elsewhere."
    if piece.other_inside is not None and piece.other_outside is not None:
        rest = (
            f" and {other} {piece.other_inside:.0f}%; elsewhere, {piece.outside:.0f}% and "
            f"{piece.other_outside:.0f}%."
        )
    return Finding(
        piece.task,
        f"On {piece.task.name} rows with {piece.slice.name}",
        f"({piece.n:,} held out), {own} gets {piece.inside:.0f}% wrong{rest}",
        behind=piece.z > 0,
        slice=piece.slice,
        strength=piece.strength,
        p=piece.p,
        p_adjusted=piece.p_adjusted,
    )


def _categories(entry: Entry, task: Task, peers: list[Entry]) -> list[Finding]:
    """A weakness is a gap to other models within a category, never to another category."""
    own, theirs = diagnostics.samples(entry, task), [diagnostics.samples(p, task) for p in peers]
    found = []
    for name, about in diagnostics.layout(entry, task).items():
        if not all(name in peer for peer in theirs):
            continue
        mark = diagnostics.pooled([peer[name] for peer in theirs])
        least = _usual_variance([own[name], *(peer[name] for peer in theirs)])
        estimate = gap(mark, own[name], families=about.families, least_variance=least)
        if estimate.p is None or not estimate.error:
            continue
        behind = estimate.difference < 0
        rough = "rough " if about.rough else ""
        detail = (
            f"({counted(about.n, 'row')}), its {task.measure} of "
            f"{rounded(own[name].mean)} is {rounded(abs(estimate.difference))} "
            f"{'below' if behind else 'above'} comparable runs ({rough}95% "
            f"interval {span(estimate.interval, signed=True)})."
        )
        strength = abs(estimate.difference) - 2 * estimate.error
        found.append(
            Finding(
                task,
                f"On {name} in {task.name}",
                detail,
                behind,
                category=name,
                strength=strength,
                p=estimate.p,
            )
        )
    return found


def _usual_variance(models: list[Sample]) -> float:
    """That of one model's gap to the rest, if all the models were alike.

    A model that happens to score near 100 on a few rows hardly varies on the draws, and would
    seem surely ahead if it were judged by its own variance alone.
    """
    draws = np.array([model.draws for model in models if model.draws is not None])
    if len(draws) < 2 or not (usable := ~np.isnan(draws).any(axis=0)).any():
        return 0.0
    residuals = (draws - draws.mean(axis=0))[:, usable]
    return float(residuals.var(axis=1).sum()) * len(draws) / (len(draws) - 1) ** 2
