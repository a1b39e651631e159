"""Gather all that is known of one run, for a report."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from glue_core import datasets, store
from glue_core.analysis.diagnostics import breakdown
from glue_core.analysis.diagnostics.findings import profile
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.results.diagnostics import answers, errors, example_lists, findings, people
from glue_core.results.diagnostics.example_lists import ExampleList
from glue_core.results.lookup import Query, all_entries, candidates
from glue_core.results.model import scores
from glue_core.results.table import Table
from glue_core.scoring import score_run
from glue_core.store import NO_PREDICTIONS, Entry, Run, metadata
from glue_core.submissions import Results
from glue_core.text import PLAIN, listed, rounded

EXAMPLES = 3  # for each finding, and each task's most confident errors


@dataclass(frozen=True)
class Report:
    """A run on some tasks, and the runs among which similar ones are sought."""

    entry: Entry
    others: tuple[Entry, ...]
    tasks: Sequence[Task]

    def __post_init__(self) -> None:
        if self.entry.published:
            name = self.entry.name
            raise InputError(f"'{name}' is published, with {NO_PREDICTIONS}. Choose a run.")

    @property
    def answered(self) -> list[Task]:
        """List the tasks that get a chapter."""
        return [task for task in self.tasks if self.entry.answered(task.key)]

    def notes(self) -> Iterator[str]:
        """Say how the run was made, and why some tasks have no chapter."""
        entry = self.entry
        yield from (*scores.choices(entry), *entry.notes)
        yield from (f"{key}: {metadata.shown(value)}" for key, value in entry.columns.items())
        if entry.kind == "self-reported":
            yield "Self-reported scores have no predictions, so they get no intervals or findings."
        reasons: dict[str, list[str]] = {}
        for task in (task for task in self.tasks if task.key in entry.unscored):
            reasons.setdefault(entry.unscored[task.key], []).append(task.name)
        yield from (f"Not scored: {listed(names)}. {why}" for why, names in reasons.items())

    def findings(self) -> findings.FindingList:
        """List every finding on these tasks."""
        every = profile(self.entry, self.others)
        on_tasks = [finding for finding in every.findings if finding.task in self.answered]
        notes = ["" if on_tasks else findings.NOTHING, every.method]
        return findings.of_model(self.entry, on_tasks, notes, EXAMPLES)

    def sentences(self, task: Task) -> Iterator[str]:
        """Give the run's scores on a task, with those of its seeds and of similar models."""
        entry, every = self.entry, profile(self.entry, self.others)
        yield answers.sentence(entry, task, PLAIN)
        if siding := people.sentence(entry, task):
            yield siding
        if len(seeds := entry.seeds_on(task)) > 1:
            yield f"Its seeds score: {_each(seeds, task)}."
        if every.peers.get(task):
            peers = _each(every.peers[task], task)
            yield f"Similar models are the runs that score near it in {task.measure}: {peers}."

    def tables(self, task: Task) -> list[Table[Any]]:
        """List the run's tables on a task."""
        entry = self.entry
        tables = [
            errors.on_one_task(entry, self.others, task),
            answers.confusion_matrix(entry, task),
            answers.calibration_plot(entry, task) if datasets.gold(task, entry.split) else None,
        ]
        return [table for table in tables if table]

    def confident_errors(self, task: Task) -> ExampleList | None:
        """Pick the run's few most confident errors, if it gave probabilities."""
        if not datasets.gold(task, self.entry.split) or not breakdown.confidence(self.entry, task):
            return None
        wrong = example_lists.errors(self.entry, task)
        return ExampleList(task, wrong.split, wrong.rows[:EXAMPLES], wrong.entries)


def report(what: Results, query: Query) -> Report:
    """Find a run, download the labels that it lacks, and score it on the query's draws."""
    benchmark, entry = query.benchmark, candidates(what, query)[0]
    tasks = benchmark.select(query.options.task) or list(benchmark.tasks.values())
    datasets.ensure_labels([t for t in tasks if entry.answered(t.key)], entry.split, query.progress)
    run = entry.run
    if run and (run.card.resamples, run.card.seed) != (query.resamples, query.seed):
        every = [benchmark.tasks[key] for key in run.predictions]
        datasets.ensure_labels(every, entry.split, query.progress)
        card, _ = score_run(
            benchmark,
            entry.split,
            run.predictions,
            run.info.reported,
            reported_rows=run.info.reported_rows,
            resamples=query.resamples,
            seed=query.seed,
        )
        entry = store.entry_of(entry.name, [Run(run.info, card, unsaved=run.predictions)])
    return Report(entry, tuple(all_entries(benchmark)), tasks)


def _each(entries: Sequence[Entry], task: Task) -> str:
    return listed(f"{entry.name} ({rounded(entry.on(task).score)})" for entry in entries)
