"""One model's score in each category of a set."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from glue_core.analysis import qualifiers
from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.category_scores import COMPARE_WITHIN, OVERALL
from glue_core.analysis.diagnostics.category_sets import CategorySet
from glue_core.benchmark import Benchmark
from glue_core.results.links import ToCategory
from glue_core.results.result import signature
from glue_core.results.table import (
    CSV,
    EVERYWHERE,
    PAPER,
    SCREEN,
    Axis,
    Cell,
    Column,
    DotPlot,
    Reference,
    RowInfo,
    count_cell,
    frame_column,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.store import Entry
from glue_core.text import PLAIN, Style, capitalised, interval_clause, rounded


@dataclass(frozen=True)
class Categories:
    """The rows of any table of categories: their names, and which is a part of which."""

    benchmark: Benchmark
    category_set: CategorySet
    places: Mapping[str, tuple[str, str]]  # each one's level and heading

    @cached_property
    def parents(self) -> dict[str, str]:
        """Give the group of each category that is a part of one."""
        short = self.category_set.short
        groups = {
            short(name): name for name, (level, _) in self.places.items() if level == "coarse"
        }
        return {
            name: groups[heading]
            for name, (level, heading) in self.places.items()
            if level == "fine" and heading in groups
        }

    def cell(self, name: str) -> Cell:
        """Name a category, with its description."""
        title = category_scores.title(self.category_set.short(name), *self.places[name])
        return text_cell(
            title, hint=self.benchmark.category(self.category_set.task, name).description
        )

    def full_name(self, name: str) -> Cell:
        """Name a category with its group, for a table that cannot indent it."""
        level, heading = self.places[name]
        cell = self.cell(name)
        return text_cell(f"{heading}: {cell.text}") if level == "fine" else cell

    def info(self, name: str) -> RowInfo:
        """Place a category under its group. The groups stand out."""
        strong = name == OVERALL or (bool(self.parents) and self.places[name][0] == "coarse")
        return RowInfo(name, self.parents.get(name, ""), "strong" if strong else "")


def sentence(entry: Entry, category_set: CategorySet, style: Style = PLAIN) -> str:
    """Give a model's score on all the examples of a set."""
    task = category_set.task
    overall = category_scores.by_category(entry, task, category_set.key)[OVERALL]
    where = task.name
    if not entry.published and entry.on(task).partial:
        where = f"{category_scores.examples_scored(entry, task)}, a partial result"
    return (
        f"{style.strong(entry.name)} has {style.plain(task.measure)} "
        f"{style.strong(rounded(overall['score']))}{interval_clause(overall['interval'])} on "
        f"{style.plain(where)}."
    )


def title(entry: Entry, category_set: CategorySet) -> str:
    """Name a model and the examples of a set."""
    split = "" if category_set.task.diagnostic else f" {entry.split}"
    return f"{entry.name} on {category_set.name}{split}"


def category_plot(entry: Entry, category_set: CategorySet) -> DotPlot[str]:
    """Plot a model's score in each category, with the number of its errors there."""
    task = category_set.task
    scores = category_scores.by_category(entry, task, category_set.key)
    places = {name: (score["level"], score["heading"]) for name, score in scores.items()}
    categories = Categories(entry.benchmark, category_set, places)
    measure, overall = capitalised(task.measure), scores[OVERALL]["score"]
    lines = () if overall is None else (Reference("line", "All examples", overall),)

    def link(name: str) -> ToCategory | None:
        return None if entry.published else ToCategory(entry, category_set, name)

    def score(name: str) -> Cell:
        value, interval = scores[name]["score"], scores[name]["interval"]
        return score_cell(value, interval, symbol=entry.kind, references=lines)

    def wrong(name: str) -> Cell:
        if entry.published or not breakdown.is_countable(entry, task, name):
            return Cell()
        counts = breakdown.confusion_counts(entry, task, name)
        return count_cell(int(counts.sum() - counts.trace()), link(name)) if counts.size else Cell()

    def for_frame(key: str, dtype: str = "") -> Column[str]:
        return frame_column(key, lambda name: scores[name][key], dtype)

    accuracy_adds = bool(task.labels) and measure != "Accuracy"
    partial = not entry.published and entry.on(task).partial
    columns: list[Column[Any]] = [
        Column(
            "Category",
            lambda n: categories.cell(n)._replace(link=link(n)),
            role="name",
            formats=SCREEN,
        ),
        Column("Category", categories.full_name, role="name", formats=PAPER | CSV),
        frame_column("category", category_set.short),
        for_frame("heading"),
        for_frame("level"),
        Column("Examples", lambda name: count_cell(scores[name]["n"]), field="n", dtype="Int64"),
        for_frame("families", "Int64"),
        Column("Wrong", wrong, formats=SCREEN, notes=[examples.group_rule([entry], task)]),
        Column(
            measure,
            score,
            field="score",
            dtype="float",
            axis=Axis(f"{measure} on {task.with_split(entry.split)}"),
        ),
        interval_column(lambda name: scores[name]["interval"]),
        Column(
            "Accuracy",
            lambda name: score_cell(scores[name]["accuracy"]),
            formats=EVERYWHERE if accuracy_adds else (),
            field="accuracy",
            dtype="float",
        ),
        for_frame("rough"),
    ]
    return DotPlot(
        f"{title(entry, category_set)}, by category",
        list(scores),
        columns,
        notes=[
            sentence(entry, category_set) if partial else "",
            qualifiers.in_words([(entry.name, qualifiers.qualifiers(entry, [task]))]),
            COMPARE_WITHIN,
            task.disclosure,
        ],
        info=categories.info,
        signature="".join(signature(run.card.resamples, run.card.seed) for run in entry.runs[:1]),
    )
