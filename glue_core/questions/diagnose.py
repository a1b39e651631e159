"""Which kinds of example does a model get wrong?"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from itertools import product
from os import PathLike
from os.path import exists
from typing import Any

import numpy as np
import pandas as pd

from glue_core import corpus, store
from glue_core.analysis import diagnostics, examples
from glue_core.analysis.diagnostics import COMPARE_WITHIN, OVERALL
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.notices import Notice, fix, notice
from glue_core.questions.lookup import Query, candidates
from glue_core.questions.result import Block, Result, TextTable, ends, plain
from glue_core.scoring import score_run
from glue_core.scoring.scorecard import ROUGH
from glue_core.store import NO_PREDICTIONS, Entry, Run
from glue_core.submissions import Results
from glue_core.text import DASH, PLAIN, Style, counted, interval_clause, rounded, span


@dataclass(frozen=True)
class DiagnoseResult(Result):
    entry: Entry
    task: Task
    category: str | None  # the one whose failures were asked for
    warnings: Sequence[Notice]

    @cached_property
    def categories(self) -> dict[str, dict[str, Any]]:
        return diagnostics.by_category(self.entry, self.task)

    @property
    def partial(self) -> bool:
        return not self.entry.published and self.entry.on(self.task).partial

    @cached_property
    def failures(self) -> pd.DataFrame:
        entry, task = self.entry, self.task
        wanted = examples.Filter(() if self.category in (None, OVERALL) else (self.category or "",))
        mask = examples.matching(task, entry.split, wanted) & examples.failing(entry, task)
        table = examples.table(task, entry.split, np.flatnonzero(mask), [entry])
        answers = [table.pop(f"prediction: {seed.name}") for seed in entry.seeds]
        return table.assign(prediction=[*map(", ".join, zip(*answers, strict=True))]).reset_index()

    def to_json(self) -> dict[str, Any]:
        parts = {name: own for name, own in self.categories.items() if name != OVERALL}
        # Where every row has a tag in every column, those tags are the categories.
        categories = {name: own for name, own in parts.items() if own["level"] != "domain"} or parts
        document = {
            "task": self.task.key,
            "partial": self.partial,
            "overall": self.categories[OVERALL],
            "categories": categories,
            "domains": {name: own for name, own in parts.items() if name not in categories},
            "pairs": self._pairs(),
            "warnings": self.warnings,
        }
        if self.category is not None:
            document["failures"] = self.failures.to_dict("records")
        return dict(plain(document))

    def to_frame(self) -> pd.DataFrame:
        """A row for each category; or for each failure, if those were asked for."""
        if self.category is not None:
            return self.failures.copy()
        records = [{"category": k, **v, **ends(v["interval"])} for k, v in self.categories.items()]
        names = [
            "category",
            "heading",
            "level",
            "n",
            "families",
            "score",
            "low",
            "high",
            "accuracy",
            "rough",
        ]
        frame = pd.DataFrame(records, columns=names)
        return frame.astype({"n": "Int64", "families": "Int64", "score": float, "accuracy": float})

    def chart(self) -> Any:
        """The score in each category, with its interval."""
        from glue_core.charts import scores

        return scores.categories(self.entry, self.task)

    def sentence(self, style: Style = PLAIN) -> str:
        task, own = self.task, self.categories[OVERALL]
        where = task.name
        if self.partial:
            rows = task.split(self.entry.split).rows
            where = f"{own['n']:,} of the {rows:,} examples of {task.name}, a partial result"
        return (
            f"{style.strong(self.entry.name)} has {style.plain(task.measure)} "
            f"{style.strong(rounded(own['score']))}{interval_clause(own['interval'])} on "
            f"{style.plain(where)}."
        )

    def blocks(self) -> Iterator[Block]:
        yield from filter(None, [self.task.note])
        if self.category is not None:
            yield f"{counted(len(self.failures), 'failure')} in {self.category}."
            for failure in self.failures.to_dict("records"):
                fields = (*self.task.inputs, "gold", "prediction")
                lines = (f"\n  {field + ':':<12}{failure[field]}" for field in fields)
                yield f"\nExample {failure['index']} ({failure['tags']}){''.join(lines)}"
            return
        rows = [
            [
                {"fine": "  ", "domain": f"{own['heading']}: "}.get(own["level"], "") + name,
                f"{own['n']:,}" if own["n"] else DASH,
                rounded(own["score"]),
                span(own["interval"]) + (" ~" if own["rough"] else "  "),
                rounded(own["accuracy"]),
            ]
            for name, own in self.categories.items()
        ]
        yield TextTable(["Category", "Examples", self.task.measure, "95% CI", "Accuracy"], rows)
        if any(own["rough"] for own in self.categories.values()):
            yield f"~ This interval is {ROUGH}, so it may be too narrow."
        if pairs := self._pairs():
            yield (
                f"Each pair of sentences is asked in both orders. The model gets both right in "
                f"{rounded(pairs['both_right'])}% of the {pairs['pairs']} pairs. In "
                f"{pairs['asymmetric']} pairs the order changes the label, and it misses that by "
                f"giving one answer twice in {rounded(pairs['same_answer'])}% of them."
            )
        yield COMPARE_WITHIN

    def remarks(self) -> list[Notice]:
        return self.entry.benchmark.naming_tasks(self.warnings)

    def _pairs(self) -> dict[str, float] | None:
        return None if self.entry.published else diagnostics.pair_scores(self.entry, self.task)


def diagnose(what: Results, query: Query, failures: str | None = None) -> DiagnoseResult:
    """On the set that the query names, or else the first that the model answered."""
    tagged = _sets(query)
    if not (isinstance(what, str | PathLike | Mapping) or _are_paths(what)):  # one task's answers
        query = replace(query, hints=replace(query.hints, task=query.hints.task or tagged[0].key))
    pairs = list(product(candidates(what, query), tagged))
    entry, task = next(((e, t) for e, t in pairs if e.answered(t.key) or e.categories), pairs[0])
    if not entry.answered(task.key) and not diagnostics.diagnosable([entry], task):
        raise _unanswered(entry, task)
    if failures is not None:
        if entry.published:
            raise InputError(f"'{entry.name}' is published, with {NO_PREDICTIONS}.")
        corpus.ensure_labels([task], entry.split, query.progress)
    warnings = [warning for warning in entry.warnings if warning.task in (None, task.key)]
    entry = entry if entry.published else _rescored(entry, task, query)
    if entry.is_group and entry.on(task).partial:
        shared = f"Its seeds are scored on the {entry.on(task).n:,} examples that they all answer."
        warnings.append(notice(shared, task=task.key))
    names = [OVERALL, *diagnostics.layout(entry, task)]
    category = None if failures is None else examples.category_named(failures, names)
    if category is not None:
        examples.labels_of(task, entry.split)  # raises if they could not be had
    return DiagnoseResult(entry, task, category, warnings)


def _are_paths(what: Results) -> bool:
    listed = what if isinstance(what, list | tuple) else [None]
    return all(isinstance(one, str | PathLike) and exists(one) for one in listed)  # noqa: PTH110


def _unanswered(entry: Entry, task: Task) -> InputError:
    lacking = next(seed for seed in entry.seeds if not seed.answered(task.key))
    problem = f"'{lacking.name}' has no scored answers to {task.name}."
    if corpus.is_hidden(task, entry.split):
        return InputError(f"The labels of {task.name} are hidden, so it has no categories on test.")
    if task.key in lacking.unscored:
        return InputError(f"{problem} {lacking.unscored[task.key]}")
    inputs = fix("To get its inputs,", command=f"data export --task {task.key}")
    return InputError(problem, inputs, fix("To add the answers to a run,", into=None))


def _sets(query: Query) -> Sequence[Task]:
    benchmark = query.benchmark
    if not benchmark.tagged:
        raise InputError(f"No task of {benchmark.name} has categories to diagnose by.")
    asked = benchmark.select(query.hints.task)
    if asked and not asked[0].tag_sets:
        keys = ", ".join(task.key for task in benchmark.tagged)
        raise InputError(
            f"{asked[0].name} has no categories.", fix(f"To choose from {keys},", task=None)
        )
    return asked[:1] or benchmark.tagged


def _rescored(entry: Entry, task: Task, query: Query) -> Entry:
    """On the query's draws, and for a group with subsets, on the examples that all seeds answer."""
    subsets = entry.is_group and entry.on(task).partial
    drawn = {(run.card.resamples, run.card.seed) for run in entry.runs}
    if drawn == {(query.resamples, query.seed)} and not subsets:
        return entry
    corpus.ensure_labels([task], entry.split, query.progress)
    examples.labels_of(task, entry.split)
    seeds = entry.predictions(task)
    if subsets:
        common = reduce(np.intersect1d, [one.rows for one in seeds if one.rows is not None])
        if not len(common):
            raise InputError(
                f"The seeds of '{entry.name}' answer partial sets of {task.name}, with no "
                f"example in common. Diagnose one of them, such as '{entry.seeds[0].name}'."
            )
        seeds = [one.on_rows(common) for one in seeds]
    runs = []
    for run, answers in zip(entry.runs, ({task.key: one} for one in seeds), strict=True):
        card, draws = score_run(
            entry.benchmark, entry.split, answers, resamples=query.resamples, seed=query.seed
        )
        runs.append(Run(run.info, card, unsaved=answers, unsaved_draws=draws))
    return store.entry_of(entry.name, runs)
