"""A comparison, or one entry's score, in plain words."""

from dataclasses import dataclass

from glue_core.analysis.board import Row
from glue_core.analysis.compare import Comparison, Gap
from glue_core.analysis.inference import BOOTSTRAP, SEEDS_ALONE, significant
from glue_core.store import NO_PREDICTIONS
from glue_core.text import PLAIN, Style, interval_clause, listed, p_clause, rounded, span


@dataclass(frozen=True)
class Verdict:
    headline: str
    details: tuple[str, ...]
    caveats: tuple[str, ...]


def verdict(comparison: Comparison) -> Verdict:
    gaps = list(comparison.tasks.values())
    known = [g for g in gaps if g.difference is not None] or gaps
    main = comparison.overall or known[0]
    details = _by_task(comparison, gaps) if len(gaps) > 1 else []
    if len(gaps) == 1 and main.resolvable and not significant(main.p):
        details.append(f"{main.name} can resolve gaps of about {rounded(main.resolvable)} points.")
    if comparison.overall and not comparison.average.official:
        details.append(f"The partial mean is the {comparison.overall.measure}.")
    return Verdict(_headline(comparison, main), tuple(details), tuple(_caveats(comparison, gaps)))


def _headline(comparison: Comparison, main: Gap) -> str:
    a, b = comparison.a, comparison.b
    what = f"{main.name} ({main.measure})"
    if main is comparison.overall:
        what = f"the {main.name if comparison.average.official else main.name.lower()}"
    where = f"{what} on {a.split}"
    if main.difference is None:
        return f"{a.name} and {b.name} cannot be compared in {where}: a score is undefined."
    if abs(main.difference) < 1e-9:
        return f"{a.name} and {b.name} are level in {where}, at {rounded(main.a)}."
    ahead, behind = (b, a) if main.difference > 0 else (a, b)
    size = "under 0.1" if abs(main.difference) < 0.05 else rounded(abs(main.difference))
    claim = f"{ahead.name} is ahead of {behind.name} by {size} points in {where}"
    if main.interval is None or main.p is None:
        return f"{claim}. That gap cannot be tested."
    low, high = main.interval
    interval = (low, high) if main.difference > 0 else (-high, -low)
    evidence = f"(95% interval {span(interval)}, {p_clause(main.p)})"
    return f"{claim} {evidence}" + ("." if significant(main.p) else ", which could be chance.")


def _by_task(comparison: Comparison, gaps: list[Gap]) -> list[str]:
    sentences = []
    tested = [g for g in gaps if g.p_adjusted is not None]
    for entry, sign in ((comparison.a, -1), (comparison.b, 1)):
        won = [g for g in gaps if (g.difference or 0) * sign > 1e-9]
        if real := [
            f"{g.name} (+{rounded(abs(g.difference or 0))})"
            for g in won
            if significant(g.p_adjusted)
        ]:
            sentences.append(f"After correction, {entry.name} is better on {listed(real)}.")
        if untested := [g.name for g in won if g.p is None]:
            sentences.append(f"{entry.name} has the higher score on {listed(untested)}.")
    if tested and not any(significant(g.p_adjusted) for g in tested):
        sentences.append("No task's gap holds after correction.")
    unsure = [g for g in tested if not significant(g.p_adjusted)]
    if small := [f"{g.name} ({rounded(g.resolvable)})" for g in unsure if g.resolvable]:
        sentences.append(
            "Too small to tell them apart, with the least gap that each could resolve: "
            f"{listed(small)}. That is not the same as equal."
        )
    if same := [g.name for g in unsure if not g.resolvable]:
        sentences.append(f"They do exactly alike on {listed(same)}.")
    return sentences


def _caveats(comparison: Comparison, gaps: list[Gap]) -> list[str]:
    pair, tests = (comparison.a, comparison.b), {g.test for g in gaps}
    caveats = [f"{e.name} is published, with {NO_PREDICTIONS}." for e in pair if e.published]
    if SEEDS_ALONE in tests:
        caveats.append(
            f"Self-reported scores get {SEEDS_ALONE}, which ignores the choice of examples."
        )
    elif reported := [e.name for e in pair if e.kind == "self-reported"]:
        caveats.append(f"The self-reported scores of {listed(reported)} cannot be tested.")
    if any(t.hidden for e in pair for run in e.runs for t in run.card.tasks.values()):
        caveats.append("Tasks with hidden labels get no intervals or tests.")
    if BOOTSTRAP in tests:
        caveats.append("Without the corpus, p comes from the stored draws and is approximate.")
    if tests - {""} and (single := [e.name for e in pair if e.run]):
        caveats.append(
            f"With one seed of {listed(dict.fromkeys(single))}, this is a claim about "
            "checkpoints, not methods."
        )
    if partial := [f"{g.name} ({g.n:,} rows)" for g in gaps if g.partial]:
        caveats.append(f"Compared only on the rows that both answer: {listed(partial)}.")
    if unnamed := [g.name for g in gaps if g.unnamed]:
        caveats.append(f"The source does not name its metric for {listed(unnamed)}.")
    return [*caveats, *comparison.disclosures]


def standing(row: Row, style: Style = PLAIN) -> str:
    """An entry's benchmark score."""
    entry, title = row.entry, style.plain(row.average.title)
    if row.score is None:
        return (
            f"{style.strong(entry.name)} has no {title} on {entry.split}, which needs every task."
        )
    seeds = "" if row.spread is None else f" ± {rounded(row.spread)} over {len(entry.runs)} seeds"
    return (
        f"{style.strong(entry.name)} has a {title} of {style.strong(rounded(row.score))}{seeds} on "
        f"{entry.split}{interval_clause(row.interval)}."
    )
