"""A comparison, or one entry's score, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from glue_core.analysis import inference, qualifiers
from glue_core.analysis.comparison import from_scores
from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.guessing import is_collapsed, is_placeholder
from glue_core.analysis.inference import BOOTSTRAP, SEEDS_ALONE, significant
from glue_core.analysis.leaderboard.ranking import Row
from glue_core.analysis.leaderboard.standings import TWO_SEEDS
from glue_core.analysis.missing_score import why_no_score
from glue_core.analysis.qualifiers import Qualifier
from glue_core.analysis.sweeps import tuning
from glue_core.store import Entry
from glue_core.text import PLAIN, Style, counted, interval_clause, listed, p_clause, rounded, span

MOST_NAMED = 3  # tasks in a sentence; more are counted
MOST_VERDICTS = 5  # under a board


@dataclass(frozen=True)
class Verdict:
    """A comparison in words: its answer, the details, and what limits it."""

    headline: str
    details: tuple[str, ...]
    caveats: tuple[str, ...]
    protocol: tuple[str, ...] = ()  # how the two were obtained differently, which is said first


def verdict(comparison: Comparison) -> Verdict:
    """Put a comparison into words."""
    main, details = comparison.main, []
    if main.interval and main.p is not None and abs(main.difference or 0) > 1e-9:
        low, high = main.interval
        lead = (low, high) if (main.difference or 0) > 0 else (-high, -low)
        a, b = comparison.a, comparison.b
        ahead, behind = (b, a) if (main.difference or 0) > 0 else (a, b)
        details.append(
            f"The 95% confidence interval of the gap, {ahead.name} minus {behind.name}, is "
            f"{span(lead)} points ({p_clause(main.p)})."
        )
    elif main.p is None:
        details += from_scores.interval_note(main)
    if len(comparison.tasks) > 1:
        details += _by_task(comparison)
    elif main.resolvable and not significant(main.p):
        details.append(_unnoticed(main))
    details += from_scores.small_gap_in_examples(comparison)
    details += tuning_notes(comparison)
    # Between two runs on the whole split, the marks on their scores say it.
    is_said = any(e.kind != "run" or e.protocol.dev_subset for e in (comparison.a, comparison.b))
    protocol = tuple(from_scores.protocol_notes(comparison)) if is_said else ()
    return Verdict(_headline(comparison), tuple(details), tuple(_caveats(comparison)), protocol)


def tuning_notes(comparison: Comparison) -> Iterator[str]:
    """Say how the two chose their settings, if either did, and what was left out of the choice."""
    a, b, average = comparison.a, comparison.b, comparison.average
    if any(tuning.has_chosen(entry, average) for entry in (a, b)):
        yield from _on_choosing(comparison)
    yield from tuning.not_counted(dict.fromkeys((a, b)), average)


def _on_choosing(comparison: Comparison) -> Iterator[str]:
    """Say how many settings each tried, and give the gap in held-out scores."""
    a, b, average = comparison.a, comparison.b, comparison.average
    known = [entry for entry in (a, b) if not entry.published]
    count = tuning.count_in_words(tuning.settings_tried(known[0], average))
    who = "Both" if len(known) > 1 else known[0].name
    same = f"{who} tried {count}, and took the best on dev for each task."
    yield next(tuning.unequal_tuning(known, average), same)
    if (gap := comparison.held_out) is not None:
        lead = f"{(b if gap > 0 else a).name} is ahead by {rounded(abs(gap))} points"
        lead = "they are level" if rounded(abs(gap)) == rounded(0) else lead
        yield f"Without tuning on dev, {lead}."


def gap_qualifiers(comparison: Comparison, entry: Entry, gap: Gap) -> tuple[Qualifier, ...]:
    """List what qualifies one model's score in a gap: on a task, or on the average."""
    if gap is comparison.overall:
        return qualifiers.qualifiers(entry, comparison.average.tasks)
    keys = [key for key, task_gap in comparison.tasks.items() if task_gap is gap]
    return qualifiers.qualifiers(entry, entry.benchmark.select(keys))


def compared_qualifiers(comparison: Comparison) -> list[tuple[str, tuple[Qualifier, ...]]]:
    """List A's name and then B's, each with what qualifies its scores on the compared tasks."""
    tasks = comparison.a.benchmark.select(comparison.tasks)
    return [
        (entry.name, qualifiers.qualifiers(entry, tasks)) for entry in (comparison.a, comparison.b)
    ]


def winner(comparison: Comparison, key: str) -> Entry | None:
    """Find who has the higher score on a task. One answer to every example wins nothing."""
    gap = comparison.tasks[key]
    if gap.difference is None or (rounded(gap.a) == rounded(gap.b) and not significant(gap.p)):
        return None
    ahead = comparison.b if gap.difference > 0 else comparison.a
    return None if gives_one_answer(ahead, key) else ahead


def gives_one_answer(entry: Entry, key: str) -> bool:
    """Whether it gives every example of a task the same answer."""
    if (task := entry.benchmark.tasks.get(key)) is None:
        return False
    return is_placeholder(entry, task) or (entry.answered(key) and is_collapsed(entry, task, 1))


def _headline(comparison: Comparison) -> str:
    a, b, main = comparison.a, comparison.b, comparison.main
    where = f"{main.name} ({main.measure})"
    if main is comparison.overall:
        where = f"the {comparison.average.phrase}"
    if main.difference is None:
        return f"{a.name} and {b.name} cannot be compared on {where}: a score is undefined."
    if rounded(main.a) == rounded(main.b) and not significant(main.p):
        return f"{a.name} and {b.name} are level on {where}: both score {rounded(main.a)}."
    ahead, behind = (b, a) if main.difference > 0 else (a, b)
    size = "under 0.1" if abs(main.difference) < 0.05 else rounded(abs(main.difference))
    claim = f"{ahead.name} is ahead of {behind.name} by {size} points on {where}"
    if main.p is None and main.estimated:
        outcome = from_scores.OUTCOMES[main.estimated.outcome]
        if main.estimated.outcome == "clear" and comparison.protocol_differences:
            outcome += ", though their protocols differ"
        return f"{claim}, {outcome}."
    if main.interval is None or main.p is None:
        return f"{claim}, but the gap cannot be tested."
    if significant(main.p):
        return f"{claim}, and the gap is significant."
    return f"{claim}, but that could be chance."


def _by_task(comparison: Comparison) -> Iterator[str]:
    gaps = comparison.tasks
    for entry in dict.fromkeys((comparison.a, comparison.b)):
        won = [key for key in gaps if winner(comparison, key) is entry]
        if real := [key for key in won if significant(gaps[key].p_adjusted)]:
            yield f"{entry.name} is significantly better on {_tasks(comparison, real)}."
        untested = {key: gaps[key].estimated for key in won if gaps[key].p is None}
        if clear := [key for key, gap in untested.items() if gap and gap.outcome == "clear"]:
            yield f"{entry.name} is clearly ahead on {_tasks(comparison, clear)}."
        if higher := [key for key, gap in untested.items() if gap is None]:
            yield f"{entry.name} has the higher score on {_tasks(comparison, higher)}."
    yield from from_scores.unsure_tasks(comparison)
    unsure = [
        g for g in gaps.values() if g.p_adjusted is not None and not significant(g.p_adjusted)
    ]
    if small := [g for g in unsure if g.resolvable]:
        widest = max(small, key=lambda g: g.resolvable or 0)
        yield f"No clear difference on {listed(g.name for g in small)}. {_unnoticed(widest)}"
    if same := [g.name for g in unsure if not g.resolvable]:
        yield f"They do exactly alike on {listed(same)}."
    for entry in dict.fromkeys((comparison.a, comparison.b)):
        if filled := [g.name for key, g in gaps.items() if gives_one_answer(entry, key)]:
            does = "gives every example the same answer"
            does = "has exactly the majority class's score" if entry.published else does
            yield (
                f"On {listed(filled)}, {entry.name} {does}. That counts in the average, but not as "
                "being better."
            )


def _tasks(comparison: Comparison, keys: list[str]) -> str:
    """Name the tasks, or count them if many. MNLI is one task, won by winning both sections."""
    gaps, tasks = comparison.tasks, comparison.a.benchmark.tasks
    units: dict[str, list[str]] = {}
    for key in gaps:
        if key not in tasks or tasks[key].in_score:
            units.setdefault(tasks[key].unit if key in tasks else key, []).append(key)
    won = [sections for sections in units.values() if set(sections) <= set(keys)]
    if len(won) <= MOST_NAMED:
        return listed(gaps[key].name for key in keys)
    inside = [key for sections in won for key in sections]
    most = max((gaps[key] for key in inside), key=lambda g: abs(g.difference or 0))
    share = f"all {len(units)}" if len(won) == len(units) else f"{len(won)} of the {len(units)}"
    others = listed(gaps[key].name for key in keys if key not in inside)
    return f"{share} tasks, most of all on {most.name}" + (
        f", and also on {others}" if others else ""
    )


def _unnoticed(gap: Gap) -> str:
    size = gap.resolvable or 0
    points = f"{size:.0f}" if size >= 2 else rounded(size)
    return (
        f"With {counted(gap.n or 0, 'example')}, a real gap of up to {points} points on "
        f"{gap.name} could go unnoticed."
    )


def partial_note(comparison: Comparison) -> Iterator[str]:
    """Name the tasks that are compared on only some of their examples, if there are any."""
    if partial := [f"{g.name} ({g.n:,} examples)" for g in comparison.tasks.values() if g.partial]:
        yield f"Compared only on the examples that both answer: {listed(partial)}."


def _caveats(comparison: Comparison) -> Iterator[str]:
    pair, gaps = dict.fromkeys((comparison.a, comparison.b)), comparison.tasks.values()
    tests = {g.test for g in gaps}
    if comparison.overall and not comparison.average.official:
        yield f"The average is over {comparison.average.contents}."
    if any(gap.estimated and gap.p is None for gap in gaps):
        yield (
            "Without predictions there is no test, so these verdicts are estimated from the "
            "scores. A gap is clear if it stands however seldom the two agree, and within noise if "
            "it fails however often they do. Another training seed can move a score as much."
        )
    if SEEDS_ALONE in tests:
        yield (
            f"Self-reported scores get {SEEDS_ALONE}. It does not allow for chance in the choice "
            "of examples."
        )
    if any(t.hidden for e in pair for run in e.runs for t in run.card.tasks.values()):
        yield "Tasks with hidden labels get no confidence intervals or tests."
    if withheld := [e.name for e in pair if any(map(e.withholds, comparison.tasks))]:
        yield (
            f"The predictions of {listed(withheld)} are not published. Tasks without them have no "
            "examples to read, and approximate p-values."
        )
    elif BOOTSTRAP in tests:
        yield "The p-values are approximate, because the data is not on this machine."
    if tests - {""} and (single := [e.name for e in pair if e.run]):
        yield (
            f"There is only one training run of {listed(single)}. Another random seed could give "
            "a different result."
        )
    if tests - {""} and any(len(e.runs) == 2 for e in pair):
        yield TWO_SEEDS
    if any(e.is_group for e in pair) and any(g.agreement for g in gaps):
        yield (
            "In counts of examples, a group is wrong where at least half of its seeds are. So the "
            "counts can differ from what the scores suggest."
        )
    yield from partial_note(comparison)
    if unnamed := [g.name for g in gaps if g.unnamed]:
        yield f"A source does not name one metric for {listed(unnamed)}."
    yield from comparison.disclosures


def gaps_to_the_best(rows: Sequence[Row]) -> Iterator[str]:
    """Say whether the best row that can be tested is clearly ahead of each of the next."""
    tested = [row for row in rows if row.sample and row.sample.draws is not None]
    tested.sort(key=lambda row: row.rank or 0)
    for row in tested[1 : MOST_VERDICTS + 1]:
        best = tested[0]
        assert best.sample and row.sample
        estimate = inference.gap(row.sample, best.sample, tested=False)
        if estimate.interval:
            low, high = estimate.interval
            sure = "That could be chance." if low <= 0 <= high else "That is significant."
            kind = "gap in means" if row.average.groups == "median" else "gap"
            yield (
                f"The {kind} between {best.entry.name} and {row.entry.name} is "
                f"{rounded(estimate.difference)}{interval_clause(estimate.interval)}. {sure}"
            )


def score_in_words(row: Row, style: Style = PLAIN) -> str:
    """Say what an entry's benchmark score is, or why it has none."""
    entry, title = row.entry, style.plain(row.average.phrase)
    name = style.strong(entry.name)
    if row.score is None:
        why = why_no_score(
            entry.benchmark, entry.split, {*entry.scores, *entry.unscored}, entry.unscored
        )
        if entry.unnamed:
            why = "That needs every task, with each of its metrics named."
        if entry.published:
            why = "Its source does not give every task and metric."
        return f"{name} has no {title} on {entry.split}. {style.plain(why)}"
    seeds = "" if row.spread is None else f" ± {rounded(row.spread)}"
    seeds += f" over {entry.seed_count} seeds" if seeds and entry.is_group else ""
    estimate = row.estimated_interval
    interval = interval_clause(row.interval) or (
        estimate and f" (estimated 95% interval {span(estimate)})"
    )
    return (
        f"{name} has a {title} of {style.strong(rounded(row.score))}{seeds} on "
        f"{entry.split}{interval or ''}."
    ) + (f" {TWO_SEEDS}" if len(entry.runs) == 2 and row.interval else "")
