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

from glue_core import datasets
from glue_core.analysis import qualifiers
from glue_core.analysis.diagnostics import category_scores, examples
from glue_core.analysis.diagnostics.category_scores import COMPARE_WITHIN, OVERALL
from glue_core.analysis.diagnostics.category_sets import CategorySet, answered_by, category_sets
from glue_core.benchmark import Task
from glue_core.datasets.tags import absent
from glue_core.errors import InputError, unknown
from glue_core.notices import Notice, fix, notice
from glue_core.render.documents import Cell, ExportTable
from glue_core.render.raw_answers import ends_of
from glue_core.render.tables import signature
from glue_core.results.lookup import Query, candidates
from glue_core.results.result import Block, Result, TextTable, ends, plain
from glue_core.store import NO_PREDICTIONS, Entry
from glue_core.submissions import Results
from glue_core.text import (
    DASH,
    PLAIN,
    Style,
    capitalised,
    counted,
    interval_clause,
    listed,
    rounded,
    span,
)


@dataclass(frozen=True)
class DiagnoseResult(Result):
    entry: Entry
    chosen: CategorySet
    category: str | None  # the one whose failures were asked for
    warnings: Sequence[Notice]

    @property
    def task(self) -> Task:
        return self.chosen.task

    @cached_property
    def categories(self) -> dict[str, dict[str, Any]]:
        found = category_scores.by_category(self.entry, self.task, self.chosen.key)
        return {self.chosen.short(name): own for name, own in found.items()}

    @property
    def partial(self) -> bool:
        return not self.entry.published and self.entry.on(self.task).partial

    @cached_property
    def failures(self) -> pd.DataFrame:
        entry, task = self.entry, self.task
        wanted = examples.Filter(() if self.category in (None, OVERALL) else (self.category or "",))
        mask = examples.matching(task, entry.split, wanted) & examples.failing(entry, task)
        table = examples.table(task, entry.split, np.flatnonzero(mask), [entry])
        answers = [table.pop(f"prediction: {seed.name}") for seed in entry.seeds_on(task)]
        raw = {name: table.pop(name) for name in self._raw_columns if name in table}
        said = [*map(", ".join, zip(*answers, strict=True))]
        return table.assign(prediction=said, **raw).reset_index()

    @property
    def _raw_columns(self) -> list[str]:
        return [examples.raw_column(seed.name) for seed in self.entry.seeds_on(self.task)]

    def to_json(self) -> dict[str, Any]:
        parts = {name: own for name, own in self.categories.items() if name != OVERALL}
        # Where every row has a tag in every column, those tags are the categories.
        categories = {name: own for name, own in parts.items() if own["level"] != "domain"}
        categories = parts if self.chosen.declared.added else categories or parts
        document: dict[str, Any] = {
            "task": self.task.key,
            "tags": self.chosen.key or None,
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
        from glue_core.render.charts import scores

        return scores.categories(self.entry, self.chosen)

    def export(self) -> ExportTable:
        """The categories; or the failures, if those were asked for."""
        if self.category is not None:
            header = list(self.failures.columns)
            rows = [[Cell(str(v), is_text=True) for v in row] for row in self.failures.to_numpy()]
            return ExportTable(header, rows, f"{self.title}.", header)
        header = ["Category", "Examples", self._measure, "95% CI", "Accuracy"]
        keys = ["Category", "Examples", self._measure, "95% interval", "Accuracy"]
        rows = [
            [
                Cell(self._full_name(name), is_text=True),
                Cell(f"{own['n']:,}" if own["n"] else DASH, own["n"]),
                Cell(rounded(own["score"]), own["score"]),
                Cell(span(own["interval"]), ends=own["interval"]),
                Cell(rounded(own["accuracy"]), own["accuracy"]),
            ][: self._columns]
            for name, own in self.categories.items()
        ]
        caption = [
            f"{self.title}.",
            self.sentence() if self.partial else "",
            self._qualified,
            COMPARE_WITHIN,
            self.task.disclosure,
        ]
        caption += [signature(r.card.resamples, r.card.seed) for r in self.entry.runs[:1]]
        return ExportTable(
            header[: self._columns], rows, " ".join(filter(None, caption)), keys[: self._columns]
        )

    @property
    def title(self) -> str:
        where = self.chosen.name + ("" if self.task.diagnostic else f" {self.entry.split}")
        if self.category is None:
            return f"{self.entry.name} on {where}, by category"
        return f"The errors of {self.entry.name} on {where}: {self.chosen.short(self.category)}"

    @property
    def _qualified(self) -> str:
        found = qualifiers.qualifiers(self.entry, [self.task])
        return qualifiers.in_words([(self.entry.name, found)])

    @property
    def _measure(self) -> str:
        return capitalised(self.task.measure)

    @property
    def _columns(self) -> int:
        """Of the table of categories. The fifth, accuracy, is left out where it adds nothing."""
        return 5 if self.task.labels and self._measure != "Accuracy" else 4

    def _full_name(self, name: str) -> str:
        """With its group's, for a table that cannot indent it."""
        heading, level = (self.categories[name][key] for key in ("heading", "level"))
        return (
            f"{heading}: {name}" if level == "fine" else category_scores.title(name, level, heading)
        )

    def sentence(self, style: Style = PLAIN) -> str:
        task, own = self.task, self.categories[OVERALL]
        where = task.name
        if self.partial:
            where = f"{category_scores.examples_scored(self.entry, task)}, a partial result"
        return (
            f"{style.strong(self.entry.name)} has {style.plain(task.measure)} "
            f"{style.strong(rounded(own['score']))}{interval_clause(own['interval'])} on "
            f"{style.plain(where)}."
        )

    def blocks(self) -> Iterator[Block]:
        yield from filter(None, [self.task.note, self.chosen.description])
        if self.category is not None:
            about = self.entry.benchmark.category(self.task, self.category)
            if about.description:
                yield f"{about.name}: {about.description} For example: {about.example}"
            yield f"{counted(len(self.failures), 'failure')} in {self.chosen.short(self.category)}."
            for failure in self.failures.to_dict("records"):
                tags = f" ({failure['tags']})" if failure.get("tags") else ""
                fields = (*self.task.inputs, "gold", "prediction")
                lines = (f"\n  {field + ':':<12}{failure[field]}" for field in fields)
                # Quoted, so that a model's line breaks and control characters stay text.
                raw = (
                    f"\n  {k}: {ends_of(failure[k])!r}" for k in self._raw_columns if k in failure
                )
                yield f"\nExample {failure['index']}{tags}{''.join([*lines, *raw])}"
            return
        header = ["Category", "Examples", self._measure, "95% CI", "Accuracy"][: self._columns]
        rows = [
            [
                ("  " if own["level"] == "fine" else "")
                + category_scores.title(name, own["level"], own["heading"]),
                f"{own['n']:,}" if own["n"] else DASH,
                rounded(own["score"]),
                span(own["interval"]),
                rounded(own["accuracy"]),
            ]
            for name, own in self.categories.items()
        ]
        yield TextTable(header, [row[: len(header)] for row in rows])
        if pairs := self._pairs():
            yield (
                f"Each pair of sentences is asked in both orders. The model gets both right in "
                f"{rounded(pairs['both_right'])}% of the {pairs['pairs']} pairs. In "
                f"{pairs['asymmetric']} pairs the order changes the label, and it misses that by "
                f"giving one answer twice in {rounded(pairs['same_answer'])}% of them."
            )
        yield from filter(None, [self._qualified, COMPARE_WITHIN])

    def remarks(self) -> list[Notice]:
        return self.entry.benchmark.naming_tasks(self.warnings)

    def _pairs(self) -> dict[str, float] | None:
        return None if self.entry.published else category_scores.pair_scores(self.entry, self.task)


def diagnose(
    what: Results, query: Query, failures: str | None = None, tags: str | None = None
) -> DiagnoseResult:
    """On the set that the query or `tags` names, or else on the diagnostic set."""
    sets = _sets(query, tags)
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
        datasets.ensure_tags(task, entry.split, query.progress)
        datasets.ensure_labels([task], entry.split, query.progress)
        entry, chosen, warnings = _scored(what, query, [chosen])
    if not entry.published and chosen not in answered_by(entry):
        splits = listed(chosen.declared.files)
        raise InputError(
            f"The categories of {chosen.name} are for its {splits} examples, and '{entry.name}' "
            f"answers those of {entry.split}."
        )
    category = None if failures is None else chosen.named(failures, entry)
    return DiagnoseResult(entry, chosen, category, warnings)


def _scored(
    what: Results, query: Query, sets: Sequence[CategorySet]
) -> tuple[Entry, CategorySet, list[Notice]]:
    """The model, the first of the sets that it has answered, and the warnings on that."""

    def answers(entry: Entry, one: CategorySet) -> bool:
        return entry.answered(one.task.key) or bool(
            category_scores.with_categories([entry], one.task, one.key)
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


def _are_paths(what: Results) -> bool:
    listed = what if isinstance(what, list | tuple) else [None]
    return all(isinstance(one, str | PathLike) and exists(one) for one in listed)  # noqa: PTH110


def _unanswered(entry: Entry, task: Task) -> InputError:
    lacking = next((seed for seed in entry.seeds_on(task) if not seed.answered(task.key)), entry)
    problem = f"'{lacking.name}' has no scored answers to {task.name}."
    if datasets.is_hidden(task, entry.split):
        return InputError(f"The labels of {task.name} are hidden, so it has no categories on test.")
    if task.key in lacking.unscored:
        return InputError(f"{problem} {lacking.unscored[task.key]}")
    inputs = fix("To get its inputs,", command=f"data export --task {task.key}")
    others = dict.fromkeys(one.task for one in answered_by(entry))
    instead = [fix(f"For its categories on {t.name},", task=t.key) for t in others][:1]
    return InputError(problem, *instead, inputs, fix("To add the answers to a run,", into=None))


def _sets(query: Query, tags: str | None) -> Sequence[CategorySet]:
    """Unless it is named, a set is one whose tags come with the task: for GLUE, first of all AX."""
    benchmark = query.benchmark
    if not (every := category_sets(benchmark)):
        raise InputError(
            f"No task of {benchmark.name} has categories to diagnose by.",
            fix("To add your own,", command="tags add FILE --task TASK"),
        )
    asked = benchmark.select(query.options.task)
    sets = [one for one in every if one.task in asked] if asked else every
    if tags is not None:
        if not (named := [one for one in sets if one.key == tags.strip()]):
            where = f" on {asked[0].name}" if asked else ""
            raise unknown(f"set of categories{where} named", tags, (s.key for s in sets if s.key))
        return named
    if not sets:
        keys = ", ".join(dict.fromkeys(one.task.key for one in every))
        raise InputError(
            f"{asked[0].name} has no categories.",
            fix(f"To choose from {keys},", task=None),
            fix("To add your own,", command=f"tags add FILE --task {asked[0].key}"),
        )
    return sets if asked else [one for one in sets if not one.declared.files] or sets


def _rescored(entry: Entry, task: Task, query: Query) -> Entry:
    """On the query's draws, and for a group with subsets, on the examples that all seeds answer."""
    subsets = entry.is_group and entry.on(task).partial
    drawn = {(run.card.resamples, run.card.seed) for run in entry.runs_on(task)}
    if drawn == {(query.resamples, query.seed)} and not subsets:
        return entry
    datasets.ensure_labels([task], entry.split, query.progress)
    common = None
    if subsets:
        seeds = entry.predictions(task)
        common = reduce(np.intersect1d, [one.rows for one in seeds if one.rows is not None])
        if not len(common):
            raise InputError(
                f"The seeds of '{entry.name}' answer partial sets of {task.name}, with no "
                f"example in common. Diagnose one, such as '{entry.seeds_on(task)[0].name}'."
            )
    return category_scores.rescored(entry, task, query.resamples, query.seed, common)
