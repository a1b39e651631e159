"""Ask for a comparison of two models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from itertools import product
from textwrap import shorten
from typing import Any, NamedTuple

import pandas as pd

from glue_core import datasets, store
from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, average_of, between, with_diagnostics
from glue_core.analysis.comparison import gaps
from glue_core.analysis.comparison import margin as margins
from glue_core.analysis.comparison.gaps import Comparison, Gap
from glue_core.analysis.comparison.verdict import (
    Verdict,
    compared_qualifiers,
    partial_note,
    tuning_notes,
    verdict,
)
from glue_core.analysis.comparison.within_tasks import gaps_within_tasks
from glue_core.analysis.diagnostics.category_scores import with_categories
from glue_core.analysis.diagnostics.category_sets import CategorySet, answered_by, category_sets
from glue_core.analysis.diagnostics.finding import between_models
from glue_core.analysis.inference import significant
from glue_core.analysis.leaderboard.ranking import rank
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Benchmark
from glue_core.datasets.tags import absent
from glue_core.errors import InputError, unknown
from glue_core.notices import Notice, fix, notice
from glue_core.results.comparison import tables
from glue_core.results.lookup import Query, candidates
from glue_core.results.result import Block, NoChartError, Result, plain
from glue_core.results.table import DotPlot, text_table
from glue_core.scoring import DRAWS, SEED
from glue_core.store import Entry
from glue_core.store.marks import NO_MARKS, Marks
from glue_core.submissions import Results
from glue_core.text import PLAIN, Style, items, span, squash

FLIPS_SHOWN = 5


class Side(NamedTuple):
    """One of the two models, with the score that the verdict is about."""

    letter: str
    entry: Entry
    score: float | None
    notes: list[str]


@dataclass(frozen=True)
class CompareResult(Result):
    """B against A, and perhaps whether B is within a margin of A."""

    comparison: Comparison
    gate: margins.Gate | None = None
    flips_saved: bool = False
    category_set: CategorySet | None = None  # whose categories are shown in place of the tasks

    @property
    def title(self) -> str:
        """Name the two models."""
        a, b = self.comparison.a, self.comparison.b
        return f"{a.name} and {b.name} on {a.benchmark.name}"

    @cached_property
    def verdict(self) -> Verdict:
        """Say in words who is ahead, where, and how sure that is."""
        return verdict(self.comparison)

    @property
    def qualified(self) -> str:
        """Say what qualifies the compared scores, if anything does."""
        differences = self.comparison.protocol_differences if self.verdict.protocol else ()
        said = {(each.code, task) for each in differences for task in each.tasks}
        return qualifiers.in_words(
            (name, [q for q in applying if (q.kind.code, q.task.key) not in said])
            for name, applying in compared_qualifiers(self.comparison)
        )

    @property
    def cautions(self) -> str:
        """Say all that makes the two scores less than comparable."""
        sentences = [*self.verdict.protocol, self.qualified, *partial_note(self.comparison)]
        return " ".join(filter(None, sentences))

    def sentence(self, style: Style = PLAIN) -> str:
        """Give the gate's outcome, or else the verdict after any differences of protocol."""
        sentences = (
            [self.gate.headline] if self.gate else [*self.verdict.protocol, self.verdict.headline]
        )
        return "\n".join(map(style.plain, sentences))

    def sides(self) -> Iterator[Side]:
        """Yield A and B, each with its score and what that is."""
        comparison, main = self.comparison, self.comparison.main
        measure = main.name if main is comparison.overall else f"{main.name} ({main.measure})"
        for letter, entry, score in (("A", comparison.a, main.a), ("B", comparison.b, main.b)):
            notes = [f"{measure} on {entry.split}"]
            if comparison.average.parts and score is not None:
                (row,) = rank((entry,), comparison.average, entry.split).rows
                is_that_score = math.isclose(row.score or 0, score, abs_tol=1e-6)
                if row.interval and is_that_score:
                    notes.append(f"95% CI {span(row.interval)}")
                elif row.estimated_interval and is_that_score:
                    notes.append(f"estimated 95% interval {span(row.estimated_interval)}")
            if entry.label != "Run":
                notes.append(entry.label.lower())
            yield Side(letter, entry, score, notes)

    def table(self) -> DotPlot[Gap]:
        """Declare the gaps by task or by category. Its notes let it stand without the verdict."""
        if self.category_set:
            table = tables.by_category(self.comparison, self.category_set)
            notes = [*self.verdict.protocol, *table.notes, *tuning_notes(self.comparison)]
            return replace(table, notes=[*notes, self.qualified])
        table = self.by_task()
        outcome = [self.gate.headline, self.gate.reason] if self.gate else []
        notes = [*outcome, *self.verdict.protocol, *table.notes, *tuning_notes(self.comparison)]
        return replace(table, notes=[*notes, *self.comparison.disclosures])

    def by_task(self) -> DotPlot[Gap]:
        """Declare the gaps by task, to follow the verdict."""
        return tables.by_task(self.comparison, self.gate.points if self.gate else None)

    def figure(self) -> DotPlot[Gap]:
        """Give the table, if any gap is defined."""
        table = self.table()
        if all(gap.difference is None for gap in table.rows):
            raise NoChartError("There is no chart, because every gap between the two is undefined.")
        return table

    def category_sets(self, marks: Marks = NO_MARKS) -> list[CategorySet]:
        """List the sets of categories whose examples both models answer."""
        a, b = self.comparison.a, self.comparison.b
        answered = set(answered_by(a)) & set(answered_by(b))
        return [
            each
            for each in category_sets(a.benchmark, marks)
            if each.key
            and (each in answered or len(with_categories([a, b], each.task, each.key)) == 2)
        ]

    def blocks(self) -> Iterator[Block]:
        """Yield the verdict's details and the gaps; for a gate, the examples that flipped."""
        if self.category_set:
            table = self.table()
            reason = self.gate.reason if self.gate else ""
            yield from filter(None, [reason, tables.significant_categories(table, PLAIN)])
            yield table
        elif self.gate:
            yield self._gate_reason(self.gate)
            yield from tuning_notes(self.comparison)
            yield self.by_task()
            yield from self._first_flips()
        else:
            yield from self.verdict.details
            yield self.by_task()
            yield from self._within_tasks()
        yield from self.verdict.caveats

    @staticmethod
    def _gate_reason(gate: margins.Gate) -> Block:
        if not gate.could_judge:
            return gate.reason
        tasks = ",".join(task.key for task in gate.could_judge)
        advice = fix("To judge only the tasks that both have,", tasks=tasks)
        return notice(gate.reason, advice, code="gate_lacks_a_task")

    def _within_tasks(self) -> Iterator[Block]:
        comparison, within = self.comparison, gaps_within_tasks(self.comparison)
        plots = [tables.by_category(comparison, each) for each in self.category_sets()]
        plots = [plot for plot in plots if plot.rows]
        for plot in plots:
            rows = [g for g in plot.rows if not plot.info(g).parent or significant(g.p_adjusted)]
            yield replace(plot, rows=rows, notes=())
        if plots:
            yield "A subcategory is listed only if its gap is significant. The JSON has them all."
        for piece in within.slices:
            if significant(piece.p_adjusted):
                yield between_models(piece, comparison.a, comparison.b, ("A", "B")).sentence

    @property
    def has_flips(self) -> bool:
        """Say whether any example is right for just one of the two."""
        return any(margins.flip_counts(self.comparison).values())

    def flip_counts(self) -> list[str]:
        """Say how many examples flipped each way, if that is known."""
        return list(margins.flips_in_words(self.comparison))

    def flipped(self) -> pd.DataFrame:
        """List the examples that only one of the two gets right."""
        return margins.flipped(self.comparison)

    def _first_flips(self) -> Iterator[Block]:
        yield from self.flip_counts()
        if not self.has_flips:
            return
        first = margins.flipped(self.comparison, FLIPS_SHOWN).head(FLIPS_SHOWN)
        texts = first.filter(regex=r"^text \d").agg(" ".join, axis=1)
        columns = first[["task", "index", "change", "gold"]].astype(str)
        rows = columns.assign(text=[shorten(text, 70) for text in texts]).to_numpy().tolist()
        header = ("Task", "Index", "Change", "True label", "Text")
        yield text_table("Examples that flipped", header, rows, (0, 2, 3, 4))
        fixes = [] if self.flips_saved else [fix("To list them all,", output="flipped.csv")]
        yield notice("These are the first.", *fixes, code="more_examples")

    def to_json(self) -> dict[str, Any]:
        """Give every gap, with the verdict."""
        comparison, within = self.comparison, gaps_within_tasks(self.comparison)
        average, overall = comparison.average, comparison.overall
        sides = {"a": comparison.a, "b": comparison.b}
        said = self.verdict
        sentences = [*said.protocol, said.headline, *said.details, *said.caveats]
        estimated, rest = comparison.main.estimated, comparison.unaffected
        document: dict[str, Any] = {
            "a": comparison.a.name,
            "b": comparison.b.name,
            "split": comparison.a.split,
            "verdict": [*sentences, *filter(None, [self.qualified])],
            "tasks": {key: asdict(gap) for key, gap in comparison.tasks.items()},
            "overall": overall and asdict(overall) | {"name": average.key},
            "estimated": estimated and asdict(estimated),
            "protocol_differences": [asdict(each) for each in comparison.protocol_differences],
            "unaffected": rest
            and asdict(rest) | {"tasks": [part.unit for part in comparison.unaffected_parts]},
            "categories": {
                key: {name: asdict(gap) for name, gap in in_task.items()}
                for key, in_task in within.categories.items()
            },
            "slices": [
                {
                    "task": piece.task.key,
                    "slice": piece.slice.name,
                    "n": piece.n,
                    "error_a": piece.other_inside,
                    "error_b": piece.inside,
                    "error_a_elsewhere": piece.other_outside,
                    "error_b_elsewhere": piece.outside,
                    "p": piece.p,
                    "p_adjusted": piece.p_adjusted,
                }
                for piece in within.slices
            ],
            "warnings": self._warnings(),
            "resamples": comparison.draws,
            "seed": comparison.seed,
            "selected": {side: tuning.selected(entry, average) for side, entry in sides.items()},
            "settings_tried": {
                side: None if entry.published else tuning.settings_tried(entry, average)[1]
                for side, entry in sides.items()
            },
            "passed_over": {
                side: tuning.settings_passed_over(entry, average) for side, entry in sides.items()
            },
            "held_out": comparison.held_out,
            "qualifiers": {
                side: [qualifier.to_json() for qualifier in marks]
                for side, (_, marks) in zip(sides, compared_qualifiers(comparison), strict=True)
            },
        }
        if self.gate:
            document["margin"] = {"points": self.gate.points, "outcome": self.gate.outcome}
            document["flipped"] = margins.flip_counts(comparison) or None
        return dict(plain(document))

    def remarks(self) -> list[Notice]:
        """List the warnings on files that were given in place of runs."""
        return self.comparison.a.benchmark.naming_tasks(self._warnings())

    def _warnings(self) -> list[Notice]:
        return [
            notice(f"({entry.name}) {w.message}", *w.fixes, task=w.task, code=w.code)
            for entry in (self.comparison.a, self.comparison.b)
            if entry.run and entry.run.folder is None  # a stored run's were given when it was saved
            for w in entry.warnings
        ]


def compare(
    a: Results,
    b: Results,
    query: Query,
    tasks: str | Sequence[str] | None = None,
    preset: str | None = None,
    margin: float | None = None,
    categories: str | None = None,
) -> CompareResult:
    """Compare B with A, given as names or results. Labels that are lacking are downloaded.

    `categories` names a set, whose gaps the table and the figure then have.
    """
    category_set = None if categories is None else _set_named(query.benchmark, categories)
    if margin is not None:
        margins.check_margin(margin)
    names = [*items(tasks), *items(query.options.task)]
    a, b = _with_categories(a, b, query, category_set)
    average = average_of(a.benchmark, preset, names) if preset else between(a, b, names)
    if not (names or preset):
        average = with_diagnostics(average)
    answered = [task for task in average.tasks if a.answered(task.key) and b.answered(task.key)]
    datasets.ensure_labels(answered, a.split, query.progress)
    result = compare_entries(
        a, b, average, margin, tasks_chosen=bool(names), draws=query.resamples, seed=query.seed
    )
    if category_set and category_set.task.key not in result.comparison.tasks:
        raise InputError(
            f"{category_set.task.name} is not among the compared tasks.",
            fix("To compare its categories,", tasks=category_set.task.key),
            code="categories_not_compared",
        )
    return replace(result, category_set=category_set)


def compare_entries(
    a: Entry,
    b: Entry,
    average: Average,
    margin: float | None = None,
    *,
    tasks_chosen: bool = False,
    draws: int = DRAWS,
    seed: int = SEED,
) -> CompareResult:
    """Compare two rows of a board on an average, with the data that is on this machine."""
    comparison = gaps.compare(a, b, average, draws, seed)
    if margin is None:
        return CompareResult(comparison)
    required = margins.required(a, average, chosen=tasks_chosen)
    return CompareResult(comparison, margins.gate(comparison, margin, required))


def _set_named(benchmark: Benchmark, typed: str) -> CategorySet:
    """Find a set by its name on the pages, by the name of its tags, or as its task's first."""
    marks = store.marks.read(benchmark)  # only the owner names a set, by command or in Python
    sets = [each for each in category_sets(benchmark, marks) if each.key]
    by_name = [each for each in sets if squash(each.name) == squash(typed)]
    by_task = [each for each in sets if (each.task,) == benchmark.named(typed)][:1]
    by_tags = [each for each in sets if squash(each.key) == squash(typed)]
    matches = by_name or by_task or by_tags
    if len(matches) != 1:
        raise unknown("set of categories", typed, (each.name for each in matches or sets))
    return matches[0]


def _with_categories(
    a: Results, b: Results, query: Query, category_set: CategorySet | None
) -> tuple[Entry, Entry]:
    """Find the two models. Both must have scores in the set, whose tags may have to be fetched."""
    pair = _on_one_split(a, b, query)
    if category_set is None:
        return pair
    task, key, split = category_set.task, category_set.key, pair[0].split
    untagged = any(category_set in answered_by(e) and not category_set.of(e) for e in pair)
    if untagged and key in absent(task, split):
        datasets.ensure_tags(task, split, key, query.progress)
        datasets.ensure_labels([task], split, query.progress)
        pair = _on_one_split(a, b, query)
    for entry in pair:
        if not with_categories([entry], task, key):
            raise InputError(
                f"'{entry.name}' has no scores in the categories of {category_set.name}. That "
                f"needs its answers to all of {task.name}.",
                code="no_categories",
            )
    return pair


def _on_one_split(a: Results, b: Results, query: Query) -> tuple[Entry, Entry]:
    pairs = list(product(candidates(a, query, "model A"), candidates(b, query, "model B")))
    first, second = next((pair for pair in pairs if pair[0].split == pair[1].split), pairs[0])
    if first.name == second.name and str(a) != str(b):  # files of one name, in different folders
        return replace(first, name=str(a)), replace(second, name=str(b))
    return first, second
