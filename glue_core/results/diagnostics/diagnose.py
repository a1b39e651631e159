"""Ask for one model's scores by category, or for its errors in one."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property, reduce
from itertools import product
from os import PathLike
from os.path import exists
from typing import Any

import numpy as np
import pandas as pd

from glue_core import datasets, store
from glue_core.analysis.diagnostics import category_scores, examples
from glue_core.analysis.diagnostics.category_scores import OVERALL
from glue_core.analysis.diagnostics.category_sets import CategorySet, answered_by, category_sets
from glue_core.benchmark import Task
from glue_core.datasets import marked_task
from glue_core.datasets.tags import absent
from glue_core.errors import CorpusMissingError, InputError, unknown
from glue_core.notices import Notice, fix, notice
from glue_core.results.diagnostics import categories, doubts, people
from glue_core.results.lookup import Query, candidates
from glue_core.results.result import Block, Result, plain
from glue_core.results.table import DotPlot, Table, text_table
from glue_core.store import NO_PREDICTIONS, Entry
from glue_core.store.marks import Marks
from glue_core.submissions import Results
from glue_core.text import (
    PLAIN,
    Style,
    counted,
    ends_of,
    listed,
    rounded,
)


@dataclass(frozen=True)
class DiagnoseResult(Result):
    """A model on a set of categories."""

    entry: Entry
    category_set: CategorySet
    category: str | None  # the one whose failures were asked for
    warnings: Sequence[Notice]
    marks: Marks

    @property
    def task(self) -> Task:
        """Give the task whose examples the set has."""
        return self.category_set.task

    @cached_property
    def failures(self) -> pd.DataFrame:
        """List the examples of the category that the model gets wrong."""
        entry, task = self.entry, self.task
        wanted = examples.Filter(() if self.category in (None, OVERALL) else (self.category or "",))
        mask = examples.matching(task, entry.split, wanted) & examples.failing(entry, task)
        table = examples.table(task, entry.split, np.flatnonzero(mask), [entry])
        by_seed = [table.pop(f"prediction: {seed.name}") for seed in entry.seeds_on(task)]
        raw = {name: table.pop(name) for name in self._raw_columns if name in table}
        answers = [", ".join(seeds) for seeds in zip(*by_seed, strict=True)]
        return table.assign(prediction=answers, **raw).reset_index()

    @property
    def _raw_columns(self) -> list[str]:
        return [examples.raw_column(seed.name) for seed in self.entry.seeds_on(self.task)]

    def to_json(self) -> dict[str, Any]:
        """Give the scores by category, and any failures that were asked for."""
        scores = category_scores.by_category(self.entry, self.task, self.category_set.key)
        parts = {self.category_set.short(name): s for name, s in scores.items() if name != OVERALL}
        tagged = {name: score for name, score in parts.items() if score["level"] != "domain"}
        # Where every row has a tag in every column, those tags are the categories.
        if self.category_set.declared.added or not tagged:
            tagged = parts
        document: dict[str, Any] = {
            "task": self.task.key,
            "tags": self.category_set.key or None,
            "partial": not self.entry.published and self.entry.on(self.task).partial,
            "overall": scores[OVERALL],
            "categories": tagged,
            "domains": {name: score for name, score in parts.items() if name not in tagged},
            "pairs": self._pairs(),
            "warnings": self.warnings,
        }
        if self.category_set.declared.votes:
            siding = people.siding(self.entry, self.task)
            document["people"] = siding and siding._asdict()
        if rest := doubts.without_doubtful(self.entry, self.task, self.marks):
            document["without_doubtful"] = asdict(rest)
        if self.category is not None:
            document["failures"] = self.failures.to_dict("records")
        return dict(plain(document))

    def table(self) -> Table[Any]:
        """Declare the categories; or the failures, if those were asked for."""
        if self.category is None:
            return self.figure()
        rows = self.failures.astype(str).to_numpy().tolist()
        return text_table(
            self.title, list(self.failures.columns), rows, range(len(self.failures.columns))
        )

    def figure(self) -> DotPlot[str]:
        """Give the plot of the categories."""
        return categories.category_plot(self.entry, self.category_set)

    def data(self) -> Table[Any] | pd.DataFrame:
        """Give the categories; or the failures, if those were asked for."""
        return self.figure() if self.category is None else self.failures.copy()

    @property
    def title(self) -> str:
        """Name the model, the set and any category."""
        subject = categories.title(self.entry, self.category_set)
        if self.category is None:
            return f"{subject}, by category"
        return f"The errors of {subject}: {self.category_set.short(self.category)}"

    def sentence(self, style: Style = PLAIN) -> str:
        """Give the model's score on the whole set."""
        return categories.sentence(self.entry, self.category_set, style)

    def blocks(self) -> Iterator[Block]:
        """Yield what the set is, and then its table or each failure."""
        if self.category_set.declared.votes and (siding := people.sentence(self.entry, self.task)):
            yield siding
        if rest := doubts.sentence(self.entry, self.task, self.marks):
            yield f"{rest} {doubts.CAUTION}"
        yield from filter(None, [self.task.note, self.category_set.description])
        if self.category is not None:
            yield from self._each_failure(self.category)
            return
        yield self.table()
        if pairs := self._pairs():
            yield (
                f"Each pair of sentences is asked in both orders. The model gets both right in "
                f"{rounded(pairs['both_right'])}% of the {pairs['pairs']} pairs. In "
                f"{pairs['asymmetric']} pairs the order changes the label, and it misses that by "
                f"giving one answer twice in {rounded(pairs['same_answer'])}% of them."
            )

    def _each_failure(self, category: str) -> Iterator[str]:
        about = self.entry.benchmark.category(self.task, category)
        if about.description:
            yield f"{about.name}: {about.description} For example: {about.example}"
        yield f"{counted(len(self.failures), 'failure')} in {self.category_set.short(category)}."
        tallies = people.tallies(self.task, self.entry.split, self.failures["index"])
        for failure in self.failures.to_dict("records"):
            tags = f" ({failure['tags']})" if failure.get("tags") else ""
            lines = [f"\nExample {failure['index']}{tags}"]
            for name in (*self.task.inputs, "gold", "prediction"):
                lines.append(f"  {name + ':':<12}{failure[name]}")
            if failure["index"] in tallies:
                lines.append(f"  {tallies[failure['index']]}")
            # Quoted, so that a model's line breaks and control characters stay text.
            lines += [f"  {k}: {ends_of(failure[k])!r}" for k in self._raw_columns if k in failure]
            yield "\n".join(lines)

    def remarks(self) -> list[Notice]:
        """List the warnings on the model's answers to the task."""
        return self.entry.benchmark.naming_tasks(self.warnings)

    def _pairs(self) -> dict[str, float] | None:
        return None if self.entry.published else category_scores.pair_scores(self.entry, self.task)


def diagnose(
    what: Results, query: Query, failures: str | None = None, tags: str | None = None
) -> DiagnoseResult:
    """Diagnose a model on the set that the query or `tags` names, or else on the diagnostic set."""
    marks = store.marks.read(query.benchmark)  # only the owner asks this, by command or in Python
    sets = _sets(query, tags, marks)
    if not (isinstance(what, str | PathLike | Mapping) or _are_paths(what)):  # one task's answers
        query = replace(
            query, options=replace(query.options, task=query.options.task or sets[0].task.key)
        )
    entry, chosen, warnings = _scored(what, query, sets)
    task = chosen.task
    if failures is not None:
        if entry.published:
            raise InputError(f"'{entry.name}' is published, with {NO_PREDICTIONS}.")
        if chosen.of(entry):  # a mistyped name needs no download
            chosen.named(failures, entry)
        datasets.ensure_labels([task], entry.split, query.progress)
        examples.labels_of(task, entry.split)  # raises if they could not be had
    # A built-in run has its categories' scores without their file, but not their examples.
    if chosen.key in absent(task, entry.split) and (failures is not None or not chosen.of(entry)):
        datasets.ensure_tags(task, entry.split, chosen.key, query.progress)
        datasets.ensure_labels([task], entry.split, query.progress)
        entry, chosen, warnings = _scored(what, query, [chosen])
    if chosen.declared.votes and not entry.published and chosen.is_answered_by(entry):
        warnings += _get_votes(chosen, entry.split, query)
    if not entry.published and not chosen.is_answered_by(entry):
        splits = listed(chosen.declared.files)
        raise InputError(
            f"The categories of {chosen.name} are for its {splits} examples, and '{entry.name}' "
            f"answers those of {entry.split}."
        )
    category = None if failures is None else chosen.named(failures, entry)
    if fault := marks.faults.get(task.key):
        warnings.append(fault.notice)
    return DiagnoseResult(entry, chosen, category, warnings, marks)


def _scored(
    what: Results, query: Query, sets: Sequence[CategorySet]
) -> tuple[Entry, CategorySet, list[Notice]]:
    """Find the model, the first of the sets that it has answered, and the warnings on that."""

    def answers(entry: Entry, each: CategorySet) -> bool:
        return entry.answered(each.task.key) or bool(
            category_scores.with_categories([entry], each.task, each.key)
        )

    pairs = list(product(candidates(what, query), sets))
    entry, chosen = next((pair for pair in pairs if answers(*pair)), pairs[0])
    task = chosen.task
    if not answers(entry, chosen):
        raise _unanswered(entry, task)
    warnings = [warning for warning in entry.warnings if warning.task in (None, task.key)]
    entry = entry if entry.published else _rescored(entry, task, query)
    if entry.is_group and entry.on(task).partial:
        shared = f"Its seeds are scored on the {entry.on(task).n:,} examples that they all answer."
        warnings.append(notice(shared, task=task.key, code="shared_rows"))
    return entry, chosen, warnings


def _get_votes(chosen: CategorySet, split: str, query: Query) -> list[Notice]:
    """Download a set's votes if they are absent. A built-in run has its scores without them."""
    try:
        if chosen.key in absent(chosen.task, split):
            datasets.ensure_tags(chosen.task, split, chosen.key, query.progress)
        datasets.ensure(chosen.task, split, query.progress)
    except CorpusMissingError as error:
        words = f"Its errors are not compared with people's votes. {error.notice.message}"
        return [notice(words, *error.notice.fixes, code="votes_absent")]
    return []


def _are_paths(what: Results) -> bool:
    paths = what if isinstance(what, list | tuple) else [None]
    return all(isinstance(path, str | PathLike) and exists(path) for path in paths)  # noqa: PTH110


def _unanswered(entry: Entry, task: Task) -> InputError:
    lacking = next((seed for seed in entry.seeds_on(task) if not seed.answered(task.key)), entry)
    problem = f"'{lacking.name}' has no scored answers to {task.name}."
    if datasets.is_hidden(task, entry.split):
        return InputError(f"The labels of {task.name} are hidden, so it has no categories on test.")
    if task.key in lacking.unscored:
        return InputError(f"{problem} {lacking.unscored[task.key]}")
    inputs = fix("To get its inputs,", command=f"data export --task {task.key}")
    others = dict.fromkeys(each.task for each in answered_by(entry))
    instead = [fix(f"For its categories on {t.name},", task=t.key) for t in others][:1]
    return InputError(problem, *instead, inputs, fix("To add the answers to a run,", into=None))


def _sets(query: Query, tags: str | None, marks: Marks) -> Sequence[CategorySet]:
    """List the sets that may be meant. Unless named, their tags come with the task, as AX's do."""
    benchmark = query.benchmark
    asked = {task.key: task for task in benchmark.select(query.options.task)}
    for key, fault in marks.faults.items():
        if tags == marked_task.KEY and (key in asked or not asked):
            raise fault
    if not (every := category_sets(benchmark, marks)):
        raise InputError(
            f"No task of {benchmark.name} has categories to diagnose by.",
            fix("To add your own,", command="tags add FILE --task TASK"),
        )
    sets = [each for each in every if each.task.key in asked] if asked else every
    first = next(iter(asked.values()), None)
    if tags is not None:
        if not (named := [each for each in sets if each.key == tags.strip()]):
            where = f" on {first.name}" if first else ""
            raise unknown(f"set of categories{where} named", tags, (s.key for s in sets if s.key))
        return named
    if first and not sets:
        keys = ", ".join(dict.fromkeys(each.task.key for each in every))
        raise InputError(
            f"{first.name} has no categories.",
            fix(f"To choose from {keys},", task=None),
            fix("To add your own,", command=f"tags add FILE --task {first.key}"),
        )
    return sets if asked else [each for each in sets if not each.declared.files] or sets


def _rescored(entry: Entry, task: Task, query: Query) -> Entry:
    """Score on the query's draws, and a group on the examples that all its seeds answer."""
    subsets = entry.is_group and entry.on(task).partial
    drawn = {(run.card.resamples, run.card.seed) for run in entry.runs_on(task)}
    if drawn == {(query.resamples, query.seed)} and not subsets:
        return entry
    datasets.ensure_labels([task], entry.split, query.progress)
    common = None
    if subsets:
        seeds = entry.predictions(task)
        common = reduce(np.intersect1d, [s.rows for s in seeds if s.rows is not None])
        if not len(common):
            raise InputError(
                f"The seeds of '{entry.name}' answer partial sets of {task.name}, with no "
                f"example in common. Diagnose one, such as '{entry.seeds_on(task)[0].name}'."
            )
    return category_scores.rescored(entry, task, query.resamples, query.seed, common)
