"""Many models on one set of categories: the heatmap, one category, and pairs of examples."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np

from glue_core import datasets
from glue_core.analysis.average import Average, Part
from glue_core.analysis.diagnostics import category_scores
from glue_core.analysis.diagnostics.category_scores import COMPARE_WITHIN, OVERALL
from glue_core.analysis.diagnostics.category_sets import CategorySet, category_sets
from glue_core.analysis.diagnostics.examples import Filter
from glue_core.analysis.leaderboard.folding import WEAK
from glue_core.analysis.leaderboard.ranking import Row
from glue_core.analysis.leaderboard.trends import human_score
from glue_core.benchmark import Task
from glue_core.metrics import METRICS
from glue_core.results.diagnostics.categories import Categories
from glue_core.results.leaderboard import one_task
from glue_core.results.links import ToCategory, ToExamples, ToModel
from glue_core.results.table import (
    TOTAL,
    Axis,
    Cell,
    Column,
    DotPlot,
    Heatmap,
    RowInfo,
    count_cell,
    interval_column,
    score_cell,
    text_cell,
)
from glue_core.scoring.resample import defined
from glue_core.store import Entry
from glue_core.text import Style, capitalised, counted, interval_clause, rounded, some_names

MOST_MODELS = 30  # in a heatmap, unless the user names more
BEST, NEWEST = 6, 4  # a heatmap opens on at most so many of the best runs, and of the user's own
LEAST_EXAMPLES = 20  # in a category that is to show a model's weakness
LEAST_REACH = 5  # points from the middle at which a score has its strongest colour
GAP = "Gap"
PARITY = "gender_parity"


class About(NamedTuple):
    """What a category is."""

    name: str
    description: str
    size: str  # in a sentence, if it is known


def models_with(entries: Sequence[Entry], category_set: CategorySet) -> list[Entry]:
    """List the entries with scores in a set's categories, the best first."""
    return category_scores.with_categories(entries, category_set.task, category_set.key)


def opening_models(able: Sequence[Entry], own: Sequence[Entry], task: Task) -> list[Entry]:
    """Pick the strong models and the user's newest. `able` are all, with the best first.

    A strong one is no weak baseline, and is nearer to the best score than to the worst. On a set
    that is made to defeat good models, its score does not count.
    """
    scores = [entry.score(task) for entry in able]
    halfway = (max(scores, default=0) + min(scores, default=0)) / 2
    others = [entry for entry in able if entry not in own]
    strong = [
        entry
        for entry in others
        if entry.facts["family"] != WEAK and (task.adversarial or entry.score(task) >= halfway)
    ]
    chosen = {*own[:NEWEST], *(strong[:BEST] if len(strong) > 1 else others[:2])}
    return [entry for entry in able if entry in chosen]


def telling_failure(runs: Sequence[Entry]) -> ToExamples | None:
    """Find the best model's errors in its worst category, on the first set that can be read."""
    for category_set in category_sets(runs[0].benchmark) if runs else ():
        task = category_set.task
        if not (task.diagnostic and datasets.gold(task, "test")):
            continue
        for best in models_with(runs, category_set)[:1]:
            accuracies = {
                name: score.accuracy
                for name, score in category_set.of(best).items()
                if score.n >= LEAST_EXAMPLES and score.accuracy is not None
            }
            if accuracies and min(accuracies.values()) < 100:
                worst = min(accuracies, key=accuracies.__getitem__)
                return ToExamples((best,), task, "Wrong", Filter((worst,)))
    return None


def sentence(entries: Sequence[Entry], task: Task, style: Style) -> str:
    """Say which model does best on a set, and what people score."""
    scores = {entry.name: fmean(entry.scores[task.key].values()) for entry in entries}
    highest = rounded(max(scores.values()))
    best = [name for name, score in scores.items() if rounded(score) == highest]
    names, score = some_names(best, style), f"{style.plain(task.measure)} {style.strong(highest)}"
    if task.metrics == ("matthews_correlation",):  # which a newcomer would take for a percentage
        score += f" ({METRICS[task.metrics[0]].meaning})"
    where = style.plain(task.name) + ("" if task.diagnostic else f" {entries[0].split}")
    words = f"On {where}, {names} has {score}."
    if len(entries) > 1:
        verb = "do" if len(best) > 1 else "does"
        words = f"Of these {len(entries)} models, {names} {verb} best on {where}, with {score}."
    if human := human_score(entries[0].benchmark, task.task_metrics):
        words += f" Humans score {human:.0f}{'' if task.diagnostic else ' on test'}."
    return words


def set_notes(category_set: CategorySet) -> list[str]:
    """Describe a set and its score."""
    task = category_set.task
    return [category_set.description or task.description, category_scores.explanation(task)]


def heatmaps(
    entries: tuple[Entry, ...], category_set: CategorySet, reference: Entry | None = None
) -> dict[str, Heatmap[str]]:
    """Shade every model's cell in every category, once for each measure that these models have.

    A gap is to `reference`, or else to the mean of the other models.
    """
    task, measure = category_set.task, capitalised(category_set.task.measure)
    measures: dict[str, tuple[category_scores.View, str]] = {measure: ("score", measure)}
    if task.labels and not entries[0].published:
        measures.setdefault("Accuracy", ("accuracy", "Accuracy"))
    if len(entries) > 1:
        others = reference.name if reference else "the others"
        measures[GAP] = ("gap", f"Gap in {task.measure} to {others}")
    return {
        name: _heatmap(
            entries, category_set, _records(entries, category_set, view, reference), title, view
        )
        for name, (view, title) in measures.items()
    }


def _colour_range(values: Sequence[float], *, around_zero: bool) -> tuple[float, float]:
    """Spread the colours over nine in ten of the values, on both sides of their median or of 0."""
    known = np.array([value for value in values if not math.isnan(value)] or [0.0])
    middle = 0 if around_zero else round(np.median(known))
    reach = max(round(np.quantile(abs(known - middle), 0.9)), LEAST_REACH)
    return middle - reach, middle + reach


def _records(
    entries: tuple[Entry, ...],
    category_set: CategorySet,
    view: category_scores.View = "score",
    reference: Entry | None = None,
) -> dict[str, dict[str, Any]]:
    """Give the figures by category, and then by model."""
    reference = reference if view == "gap" else None
    grid = category_scores.grid(entries, category_set.task, view, reference, category_set.key)
    records: dict[str, dict[str, Any]] = {}
    for record in grid.itertuples(index=False):
        records.setdefault(str(record.category), {})[str(record.model)] = record
    return records


def _heatmap(
    entries: tuple[Entry, ...],
    category_set: CategorySet,
    records: Mapping[str, Mapping[str, Any]],
    measure: str,
    view: category_scores.View,
) -> Heatmap[str]:
    values = [record.value for by_model in records.values() for record in by_model.values()]
    low, high = _colour_range(values, around_zero=view == "gap")
    facts = {name: next(iter(by_model.values())) for name, by_model in records.items()}
    places = {name: (fact.level, fact.heading) for name, fact in facts.items()}
    categories = Categories(entries[0].benchmark, category_set, places)

    def size(name: str) -> Cell:
        return count_cell(
            int(facts[name].n), hint=facts[name].mix and f"True labels: {facts[name].mix}"
        )

    def column(entry: Entry) -> Column[str]:
        def cell(name: str) -> Cell:
            record = records[name].get(entry.name)
            link = None if record is None else ToCategory(entry, category_set, name)
            if record is None or math.isnan(record.value):
                return Cell(link=link, hint="This score is undefined")
            value, interval = record.value, _interval(record)
            hint = f"{entry.name}, {name}: {rounded(value)}{interval_clause(interval)}"
            shade = (value - low) / (high - low)
            return Cell(f"{value:z.0f}", value, interval, shade=shade, hint=hint, link=link)

        return Column(entry.name, cell, link=ToModel(entry))

    # A paper gives no sizes.
    sizes = [] if entries[0].published else [Column("Examples", size, detail=True)]
    return Heatmap(
        f"{measure} on {category_set.task.with_split(entries[0].split)}, by category and model",
        list(records),
        [Column("Category", categories.cell, role="name"), *sizes, *map(column, entries)],
        [COMPARE_WITHIN],
        info=lambda name: categories.info(name)._replace(tags=(TOTAL,) if name == OVERALL else ()),
        scale="diverging",
        legend=f"{measure}: orange under {(low + high) / 2:g}, blue over",
    )


def _interval(record: Any) -> tuple[float, float] | None:
    return None if math.isnan(record.low) else (record.low, record.high)


def describe(entries: tuple[Entry, ...], category_set: CategorySet) -> dict[str, About]:
    """Say what each category of a set is."""
    described = {}
    for name, by_model in _records(entries, category_set).items():
        fact = next(iter(by_model.values()))
        category = entries[0].benchmark.category(category_set.task, name)
        words = "Every example of the set." if name == OVERALL else category.description
        words += f" For example: {category.example}" if category.example else ""
        size = fact.mix and f"{counted(int(fact.n), 'example')}. True labels: {fact.mix}."
        described[name] = About(category_set.short(name), words, size)
    return described


def one_category(
    entries: tuple[Entry, ...], category_set: CategorySet, category: str, chosen: str
) -> DotPlot[Entry]:
    """Plot every model's score in one category, the best first."""
    task, records = category_set.task, _records(entries, category_set)[category]
    scores = {name: defined(r.value) for name, r in records.items()}
    rows = [entry for entry in entries if entry.name in records]
    rows.sort(
        key=lambda entry: -records[entry.name].value if scores[entry.name] is not None else math.inf
    )

    def score(entry: Entry) -> Cell:
        return score_cell(scores[entry.name], _interval(records[entry.name]), symbol=entry.kind)

    return DotPlot(
        f"{task.with_split(entries[0].split)}: {category_set.short(category)}",
        rows,
        [
            Column(
                "Model",
                lambda e: text_cell(e.name, ToCategory(e, category_set, category)),
                role="name",
            ),
            Column("Score", score, axis=Axis(f"{capitalised(task.measure)} in this category")),
            interval_column(lambda entry: _interval(records[entry.name])),
        ],
        info=lambda entry: RowInfo(emphasis="chosen" if entry.name == chosen else ""),
    )


def sentence_order(entries: Sequence[Entry], task: Task) -> tuple[str, DotPlot[Entry]]:
    """Explain a set whose pairs are asked in both orders, and plot how each model copes."""
    scores = {e: shares for e in entries if (shares := category_scores.pair_scores(e, task))}
    counts = next(iter(scores.values()))
    explanation = (
        f"Each of the {counts['pairs']:.0f} pairs of sentences is asked in both orders. In "
        f"{counts['asymmetric']:.0f} of them, the order changes the true label. A model that gives "
        "those the same answer twice is ignoring which sentence comes first."
    )

    def column(key: str, title: str, meaning: str) -> Column[Entry]:
        def cell(entry: Entry) -> Cell:
            return Cell(f"{rounded(scores[entry][key])}%", scores[entry][key])

        return Column(title, cell, short="Share", axis=Axis(f"{title} ({meaning})", (0, 100)))

    return explanation, DotPlot(
        f"Pairs in both orders, on {task.name}",
        sorted(scores, key=lambda entry: -scores[entry]["both_right"]),
        [
            Column("Model", lambda entry: text_cell(entry.name, ToModel(entry)), role="name"),
            column("both_right", "Right in both orders", "% of all pairs; higher is better"),
            column(
                "same_answer", "Ignores the order", "% of pairs where it matters; lower is better"
            ),
        ],
    )


def parity_plot(entries: Sequence[Entry], task: Task, chosen: str) -> DotPlot[Row]:
    """Plot each model's gender parity, with its other metrics. It may have no rows."""
    benchmark = entries[0].benchmark
    part = Part(benchmark, task.unit, ((task.key, PARITY),))

    def others(row: Row) -> str:
        scores = row.entry.scores[task.key]
        metrics = (metric for metric in task.metrics if metric != PARITY)
        return ", ".join(f"{task.metric_name(m)} {rounded(scores.get(m))}" for m in metrics)

    rows = one_task.ranked(entries, Average(benchmark, (part,)), "test")
    return one_task.models_plot(task.name, rows, part.measure, chosen, note=others)
