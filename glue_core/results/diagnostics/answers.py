"""One model's answers to one task: its confusion matrix and its calibration."""

from typing import Any

from glue_core.analysis.diagnostics import breakdown, category_scores, examples
from glue_core.analysis.diagnostics.category_scores import OVERALL
from glue_core.benchmark import Task
from glue_core.results.links import ToExamples
from glue_core.results.table import (
    Axis,
    Cell,
    Column,
    DotPlot,
    Heatmap,
    Reference,
    text_cell,
)
from glue_core.store import Entry
from glue_core.text import Style, counted, interval_clause, listed, rounded


def sentence(entry: Entry, task: Task, style: Style) -> str:
    """Give a model's metrics on a task, with their intervals or its spread over seeds."""
    scored, spread = entry.on(task), entry.spread(task)
    metrics = listed(
        f"{style.plain(task.metric_name(metric))} {style.strong(rounded(value))}"
        + interval_clause(scored.intervals.get(metric))
        for metric, value in scored.metrics.items()
    )
    words = f"On {style.plain(category_scores.examples_scored(entry, task))}, it has {metrics}."
    if spread is None:
        return words
    return f"{words} The standard deviation over its seeds is {rounded(spread)}."


def title(entry: Entry, task: Task) -> str:
    """Name the chart of a model's answers against the true ones."""
    return f"The answers of {entry.name} on {task.with_split(entry.split)}"


def unreadable(entry: Entry, task: Task) -> tuple[str, ToExamples] | None:
    """Say how many of a model's answers are unreadable, if any are, and where to read them."""
    if not (count := examples.unreadable_count(entry, task)):
        return None
    scored = "the mean prediction" if task.kind == "regression" else "wrong"
    return f"It has {count}, scored as {scored}.", ToExamples((entry,), task, examples.UNREADABLE)


def confusion_matrix(entry: Entry, task: Task, category: str = OVERALL) -> Heatmap[str] | None:
    """Count the examples by true label and answer, shaded by their share of the true label's."""
    if not task.labels or (frame := breakdown.confusion(entry, task, category)).empty:
        return None
    cells = {(gold, answer): rest for gold, answer, *rest in frame.itertuples(index=False)}
    labels, countable = list(frame["gold"].unique()), breakdown.is_countable(entry, task, category)
    wanted = examples.Filter(() if category == OVERALL else (category,))

    def column(answer: str) -> Column[str]:
        words = breakdown.in_words(task, answer)

        def cell(gold: str) -> Cell:
            count, share = cells[gold, answer]
            hint = f"True label {gold}, answered {words}: {share:.0%} of that label's examples"
            link = ToExamples((entry,), task, "All", wanted, f"{gold} → {answer}")
            shade = (1 + share) / 2 if answer == gold else (1 - share) / 2
            return Cell(
                f"{count:,g}", count, shade=shade, hint=hint, link=link if countable else None
            )

        return Column(words, cell, hint="The model's answer")

    return Heatmap(
        title(entry, task) + ("" if category == OVERALL else f": {category}"),
        labels,
        [
            Column("True label", text_cell, "Its answer", role="name"),
            *map(column, frame["prediction"].unique()),
        ],
        [
            breakdown.how_counted(entry, task, category),
            "Only the most confused labels are shown." if len(labels) < len(task.labels) else "",
        ],
        scale="diverging",
        legend="Orange is wrong, blue right",
    )


def calibration_plot(entry: Entry, task: Task) -> DotPlot[Any] | None:
    """Plot a model's accuracy at each level of its confidence, if it gave probabilities."""
    if not (calibrated := breakdown.calibration(entry, task)):
        return None
    bins, error = calibrated

    def name(level: Any) -> Cell:
        return text_cell(f"About {level.confidence:.0f}% sure", note=counted(level.n, "example"))

    def accuracy(level: Any) -> Cell:
        stated = Reference("floor", "Its confidence", level.confidence)
        return Cell(f"{level.accuracy:.0f}%", level.accuracy, references=(stated,))

    return DotPlot(
        f"Calibration of {entry.name} on {task.with_split(entry.split)}",
        list(bins.itertuples(index=False)),
        [
            Column("Its confidence", name, role="name"),
            Column("Its accuracy", accuracy, axis=Axis("Accuracy (%)", (0, 100))),
        ],
        [breakdown.miscalibration(error)],
    )
