"""Which threshold? What a two-class model would score at another one, and which answers flip."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from glue_core.analysis.diagnostics import category_scores, examples, thresholds
from glue_core.analysis.diagnostics.thresholds import Classifier, Point
from glue_core.benchmark import Task
from glue_core.results.diagnostics.example_lists import ExampleList
from glue_core.results.table import Cell, Column, RowInfo, Table, score_cell, text_cell
from glue_core.scoring.resample import defined
from glue_core.store import Entry
from glue_core.text import Style, capitalised, rounded

# Confident models have most of their probabilities near the ends, so the steps are finer there.
_ENDS = (0.0001, 0.0002, 0.0005, 0.001, 0.002, 0.005)
STEPS = tuple(sorted({*(n / 100 for n in range(101)), *_ENDS, *(round(1 - e, 4) for e in _ENDS)}))
TURN_RIGHT, TURN_WRONG, ALL_FLIPS = "Right", "Wrong", "All"
METHOD = (
    "Precision is the share of the model's answers with this label that are right. Recall is the "
    "share of the examples with this label that it finds. A threshold that is chosen on the "
    "examples that score it looks too good. So the held-out figures choose it on a random half, "
    "score it on the other half, and average many such splits. Probabilities are kept to four "
    "decimals, and a three-way model's are added up, so even 0.5 can flip a few answers."
)


class Line(NamedTuple):
    """A row of the table: one way to set the threshold, and what it gives."""

    name: str
    point: Point


@dataclass(frozen=True, eq=False)
class ThresholdResult:
    """A model at the threshold that a user set, at one with a precision, or else at the best."""

    model: Classifier
    threshold: float | None = None
    precision: float | None = None

    @property
    def label(self) -> str:
        """Name the positive label."""
        return self.model.task.labels[self.model.positive]

    @property
    def title(self) -> str:
        """Name the model and the examples."""
        entry = self.model.entry
        return f"{entry.name} on {self.model.task.with_split(entry.split)}, by threshold"

    @cached_property
    def point(self) -> Point:
        """Give the figures at the threshold on show."""
        return self._tuned if self.threshold is None else self.model.curve.at(self.threshold)

    @cached_property
    def _tuned(self) -> Point:
        return self.model.curve.at(self.model.curve.choose(self.precision))

    @property
    def out_of_reach(self) -> bool:
        """Say whether a precision was asked for that no threshold gives."""
        reached = np.nan_to_num(self._tuned.precision, nan=-1) + 1e-9
        return self.precision is not None and reached < self.precision

    def sentence(self, style: Style) -> str:
        """Say what the threshold gives, or which one gives what was asked for."""
        point, label = self.point, f"“{style.plain(self.label)}”"
        threshold = style.strong(f"{point.threshold:g}")
        precision, recall = (style.strong(rounded(v)) for v in (point.precision, point.recall))
        if self.threshold is not None and math.isnan(point.precision):
            who = "a seed" if self._seeds > 1 else "it"
            return (
                f"At a threshold of {threshold}, {who} never answers {label}, so its precision is "
                "undefined."
            )
        if self.threshold is not None:
            return (
                f"At a threshold of {threshold}, it finds {label} with precision {precision} and "
                f"recall {recall}."
            )
        if self.out_of_reach:
            return (
                f"No threshold gives a precision of {self.precision:g} for {label}: the highest is "
                f"{precision}, at {threshold}."
            )
        held_out = _held_out(self.model, self.precision)
        if self.precision is not None:
            return (
                f"For a precision of {self.precision:g} on {label}, set the threshold to "
                f"{threshold}, which leaves a recall of {recall}. Held out, the precision is "
                f"{rounded(held_out.precision)}."
            )
        measure = style.plain(self.model.task.measure)
        if math.isnan(point.score):
            return f"Its {measure} is undefined on these examples, whatever the threshold."
        return (
            f"The best threshold for {label} is {threshold}, with {measure} "
            f"{style.strong(rounded(point.score))} against {rounded(self.model.submitted.score)} "
            f"as submitted. Held out, the score is {rounded(held_out.score)}."
        )

    def table(self) -> Table[Line]:
        """Declare the figures as submitted, at the threshold, and without the gain from tuning."""
        task, model = self.model.task, self.model
        goal = "Best score" if self.precision is None else f"Precision of {self.precision:g}"
        lines = [Line("As submitted", model.submitted)]
        if self.threshold is not None:
            lines.append(Line("Your threshold", self.point))
        if self.out_of_reach:
            lines.append(Line("Highest precision", self._tuned))
        else:
            held_out = _held_out(model, self.precision)
            lines += [Line(goal, self._tuned), Line(f"{goal}, held out", held_out)]

        def threshold(line: Line) -> Cell:
            value = line.point.threshold
            return Cell() if math.isnan(value) else Cell(f"{value:g}", value)

        def metric(n: int) -> Column[Line]:
            title = capitalised(task.metric_name(task.metrics[n]))
            return Column(title, lambda line: score_cell(defined(line.point.metrics[n])))

        def mean(line: Line) -> Cell:
            return score_cell(defined(line.point.score))

        return Table(
            self.title,
            lines,
            [
                Column("Answers", lambda line: text_cell(line.name), role="name"),
                Column("Threshold", threshold),
                Column("Precision", lambda line: score_cell(defined(line.point.precision))),
                Column("Recall", lambda line: score_cell(defined(line.point.recall))),
                *map(metric, range(len(task.metrics))),
                *([Column("Score", mean)] if len(task.metrics) > 1 else []),
            ],
            self._notes(),
            info=lambda line: RowInfo(emphasis="chosen" if line.point is self.point else ""),
        )

    def flips(self) -> dict[str, ExampleList]:
        """List the examples whose answers change, the nearest to the threshold first."""
        entry, task, threshold = self.model.entry, self.model.task, self.point.threshold
        turn_right, turn_wrong = self.model.flips(threshold)
        distance = np.abs(self.model.probabilities() - threshold)
        answered = int(np.isfinite(distance).sum())
        changed = np.flatnonzero(turn_right | turn_wrong)
        rows = changed[np.argsort(distance[changed], kind="stable")]
        kinds = {
            ALL_FLIPS: rows,
            TURN_RIGHT: rows[turn_right[rows]],
            TURN_WRONG: rows[turn_wrong[rows]],
        }
        return {
            kind: ExampleList(task, entry.split, own, [entry], answered)
            for kind, own in kinds.items()
        }

    @property
    def group_rule(self) -> str:
        """Say when a group counts as wrong, which a single seed's flip need not change."""
        return examples.group_rule([self.model.entry], self.model.task)

    @property
    def _seeds(self) -> int:
        return len(self.model.entry.runs_on(self.model.task))

    def _notes(self) -> list[str]:
        entry, task = self.model.entry, self.model.task
        notes = [
            f"On {category_scores.examples_scored(entry, task)}, it answers “{self.label}” where "
            "that has a probability of at least the threshold.",
            f"The score is the {task.measure}." if len(task.metrics) > 1 else "",
            "Held out, the threshold is chosen on half of the examples, and scored on the rest.",
            "The board keeps the score as submitted.",
        ]
        if self._seeds > 1:
            notes.append(f"The figures are means over {self._seeds} seeds, at one threshold.")
        if "f1" in task.metrics and self.label != usual_label(task):
            notes.append(f"F1 is still that of “{usual_label(task)}”.")
        if unreadable := examples.unreadable_count(entry, task):
            notes.append(f"It has {unreadable}, scored as the wrong label at any threshold.")
        return notes


def tasks_with_thresholds(entry: Entry) -> list[Task]:
    """List the two-class tasks for which a model gave probabilities."""
    return [task for task in entry.benchmark.tasks.values() if thresholds.applies(entry, task)]


def usual_label(task: Task) -> str:
    """Name the label that is taken as positive unless the user says otherwise: that of F1."""
    return task.labels[1]


def at_threshold(
    entry: Entry,
    task: Task,
    label: str,
    threshold: float | None = None,
    precision: float | None = None,
) -> ThresholdResult:
    """Ask for a threshold from 0 to 1, or for a precision from 0 to 100, or else for the best."""
    model = thresholds.classifier(entry, task, label)
    if threshold is None:
        return ThresholdResult(model, precision=precision)
    # Between two stored probabilities, a threshold acts as the higher one does.
    steps = 10**thresholds.DECIMALS
    return ThresholdResult(model, math.ceil(round(threshold * steps, 6)) / steps)


_held_out = lru_cache(maxsize=32)(Classifier.held_out)
