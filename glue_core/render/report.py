"""One model's findings and charts as a single HTML file that needs no server and no network."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from markupsafe import Markup

from glue_core import datasets
from glue_core.analysis import qualifiers
from glue_core.analysis.comparison.verdict import score_in_words
from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.analysis.diagnostics.findings import Finding, Findings, peers_of, profile
from glue_core.analysis.leaderboard.ranking import Point, overall
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.render import cards, plots
from glue_core.render.charts import behaviour
from glue_core.render.charts.saving import as_address
from glue_core.render.html import Table, render
from glue_core.render.tables import signature
from glue_core.store import NO_PREDICTIONS, Entry, metadata, methods
from glue_core.text import counted, interval_clause, listed, rounded

EXAMPLES = 3  # for each finding, and each task's most confident errors


class Chapter(NamedTuple):
    """The part of a report that is on one task."""

    task: Task
    sentences: Sequence[str]
    figures: Sequence[tuple[str, str]]  # images, each with its caption
    categories: Sequence[Table]
    errors: Markup


def report_html(
    entry: Entry,
    entries: tuple[Entry, ...],
    tasks: Sequence[Task],
    progress: datasets.Progress | None = None,
) -> str:
    """`entries` are those among which similar runs are sought."""
    if entry.published:
        raise InputError(f"'{entry.name}' is published, with {NO_PREDICTIONS}. Choose a run.")
    answered = [task for task in tasks if entry.answered(task.key)]
    found, chapters = profile(entry, entries), []
    for done, task in enumerate(answered):
        if progress:
            progress(done, len(answered), "Drawing the charts")
        sentences = [*_scores(entry, task), _similar(entry, task, entries, found)]
        drawn = list(_figures(entry, task)), list(_categories(entry, task))
        chapters.append(Chapter(task, sentences, *drawn, _confident_errors(entry, task)))
    card = entry.runs[0].card  # all seeds are scored on the same draws
    facts = (f"{key}: {metadata.shown(value)}" for key, value in entry.columns.items())
    return str(
        render(
            "report.html",
            title=f"{entry.name} on {entry.benchmark.name}",
            score_in_words=score_in_words(overall(entry)),
            notes=[*_choices(entry), *entry.notes, *facts, *_unread(entry, tasks)],
            scores=plots.task_scores(entry)
            if entry.unnamed or any(map(entry.scored, entry.benchmark.tasks))
            else "",
            findings=cards.findings(
                (f, _examples(entry, f), None, "") for f in found.findings if f.task in answered
            ),
            method=found.method,
            stands_out=any(finding.task in answered for finding in found.findings),
            chapters=chapters,
            signature=signature(card.resamples, card.seed),
        )
    )


def _choices(entry: Entry) -> Iterator[str]:
    """Say which settings were chosen on dev, and what else qualifies the scores."""
    row = overall(entry)
    if tuning.has_chosen(entry, row.average):
        count = tuning.count_in_words(tuning.settings_tried(entry, row.average))
        best = "; ".join(
            f"{entry.benchmark.unit_name(unit)}: {methods.in_words(setting)}"
            for unit, setting in tuning.selected(entry, row.average).items()
        )
        yield f"It tried {count}, and each task has the one with the best mean on dev. {best}."
    if row.held_out is not None:
        yield f"Its held-out score is {rounded(row.held_out)}. {tuning.ABOUT_HELD_OUT}"
    yield from qualifiers.about(entry)


def _unread(entry: Entry, tasks: Sequence[Task]) -> Iterator[str]:
    """Why some tasks have no chapter."""
    if entry.kind == "self-reported":
        yield "Self-reported scores have no predictions, so they get no intervals or findings."
    reasons: dict[str, list[str]] = {}
    for task in (task for task in tasks if task.key in entry.unscored):
        reasons.setdefault(entry.unscored[task.key], []).append(task.name)
    yield from (f"Not scored: {listed(names)}. {why}" for why, names in reasons.items())


def _scores(entry: Entry, task: Task) -> Iterator[str]:
    own = entry.on(task)
    metrics = listed(
        f"{task.metric_name(key)} {rounded(value)}{interval_clause(own.intervals.get(key))}"
        for key, value in own.metrics.items()
    )
    yield f"On {counted(own.n, 'example')}, it has {metrics}."
    if (seeds := entry.seeds_on(task))[1:]:
        yield f"That is the mean of its seeds, which score: {_each(seeds, task)}."


def _similar(entry: Entry, task: Task, entries: Sequence[Entry], found: Findings) -> str:
    if not found.peers.get(task.key):
        return found.compared_with(task)
    peers = _each(peers_of(entry, task, entries), task)
    return f"Similar models are the runs that score near it in {task.measure}: {peers}."


def _each(entries: Sequence[Entry], task: Task) -> str:
    return listed(f"{one.name} ({rounded(one.on(task).score)})" for one in entries)


def _categories(entry: Entry, task: Task) -> Iterator[Table]:
    for chosen in (CategorySet(task, key) for key in task.tag_sets):
        if category_scores.with_categories([entry], task, chosen.key):
            points = [
                Point(
                    category_scores.title(chosen.short(name), own["level"], own["heading"]),
                    entry.kind,
                    own["score"],
                    own["interval"],
                    note=(f"{own['heading']}; " if own["level"] == "fine" else "")
                    + counted(own["n"], "example"),
                )
                for name, own in category_scores.by_category(entry, task, chosen.key).items()
            ]
            yield plots.plot(points, "Category", task.measure, title=chosen.name)


def _examples(entry: Entry, finding: Finding) -> Markup:
    task = finding.task
    if not finding.readable(entry):
        return Markup()
    return cards.cards(
        task, entry.split, cards.one_a_pair(task, finding.rows(entry))[:EXAMPLES], [entry]
    )


def _confident_errors(entry: Entry, task: Task) -> Markup:
    if not datasets.gold(task, entry.split) or not breakdown.confidence(entry, task):
        return Markup()
    wrong = breakdown.most_confident_first(
        entry, task, np.flatnonzero(examples.failing(entry, task))
    )
    return cards.cards(task, entry.split, wrong[:EXAMPLES], [entry])


def _figures(entry: Entry, task: Task) -> Iterator[tuple[str, str]]:
    """Each chart as an image, with its caption."""
    if chart := behaviour.answers(entry, task, "residual"):
        how = breakdown.how_counted(entry, task) if task.labels else ""
        yield as_address(chart), f"Its answers against the true ones. {how}".strip()
    if not datasets.gold(task, entry.split):
        return
    if chart := behaviour.facets(entry, task):
        yield as_address(chart), "By kind of example."
    if calibrated := breakdown.calibration(entry, task):
        yield (
            as_address(behaviour.calibration(entry, task), 280),
            breakdown.miscalibration(calibrated[1]),
        )
