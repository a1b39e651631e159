"""What do these predictions score?"""

import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from glue_core import datasets
from glue_core.analysis.missing_score import why_no_score
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.datasets import Progress
from glue_core.ingest import Submission
from glue_core.notices import Notice
from glue_core.results.result import Result, plain
from glue_core.results.table import (
    EVERYWHERE,
    Axis,
    Cell,
    Column,
    Interval,
    Table,
    count_cell,
    interval_column,
    text_cell,
)
from glue_core.scoring import DRAWS, SEED, Scorecard, score_run
from glue_core.scoring.standard_errors import estimate_for_task
from glue_core.text import PLAIN, Style, interval_clause, rounded

COLUMNS = ["task", "metric", "value", "low", "high", "n", "partial"]


class ScoreResult(Scorecard, Result):
    """One run's scorecard, as a result."""

    @classmethod
    def of(cls, card: Scorecard) -> "ScoreResult":
        """Wrap a scorecard."""
        return cls.model_construct(**dict(card))

    def data(self) -> pd.DataFrame:
        """Give a row for each task and metric."""
        return pd.DataFrame(records(self), columns=COLUMNS).astype({"value": float})

    def sentence(self, style: Style = PLAIN) -> str:
        """Give the benchmark score, or else say what was scored."""
        benchmark = load_benchmark(self.benchmark)
        if self.score is not None:
            name, score = style.plain(benchmark.name), style.strong(rounded(self.score))
            return f"{name} score on {self.split}: {score}{interval_clause(self.interval)}."
        if not self.tasks:
            checked = style.strong(benchmark.in_words(self.unscored))
            reasons = style.plain(" ".join(dict.fromkeys(self.unscored.values())))
            return f"Checked {checked} on {self.split}, but not scored. {reasons}"
        partial = [key for key, task in self.tasks.items() if task.partial]
        whole = [key for key in self.tasks if key not in partial]
        scored = (
            f"on {lead}{style.strong(benchmark.in_words(keys))}"
            for lead, keys in (("", whole), ("part of ", partial))
            if keys
        )
        sentence = f"Scored {', and '.join(scored)} ({self.split})."
        answered = {*whole, *self.unscored}
        if all(task.key in answered for unit in benchmark.scored.values() for task in unit):
            why = why_no_score(benchmark, self.split, answered, self.unscored)
            return f"{sentence} {style.plain(why)}"
        return sentence

    def table(self) -> Table[str]:
        """Declare each task's score, with its interval and its metrics."""
        tasks, scores = load_benchmark(self.benchmark).tasks, self.tasks

        def name(key: str) -> Cell:
            task = scores[key]
            marks = {"partial": task.partial, "self-reported": task.reported, "hidden": task.hidden}
            remark = ", ".join(mark for mark in marks if marks[mark])
            return text_cell(f"{tasks[key].name} ({remark})" if remark else tasks[key].name)

        def estimate(key: str) -> Interval | None:
            task = scores[key]
            if not task.reported or task.score is None:
                return None
            known = {metric: value for metric, value in task.metrics.items() if value is not None}
            return estimate_for_task(tasks[key], self.split, known, task.n)

        def score(key: str) -> Cell:
            task = scores[key]
            symbol: Any = "self-reported" if task.reported else "run"
            return Cell(
                rounded(task.score), task.score, task.interval, estimate(key), symbol=symbol
            )

        def metrics(key: str) -> Cell:
            values = scores[key].metrics.items()
            return text_cell(
                ", ".join(f"{tasks[key].metric_name(m)} {rounded(v)}" for m, v in values)
            )

        return Table(
            f"Scores on {self.split}",
            list(scores),
            [
                Column("Task", name, role="name"),
                Column("Examples", lambda key: count_cell(scores[key].n)),
                Column("Score", score, axis=Axis(f"Each task's own score on {self.split}")),
                interval_column(lambda key: scores[key].interval, estimate, formats=EVERYWHERE),
                Column("Metrics", metrics, role="text"),
            ],
            [
                *(tasks[key].disclosure for key in scores),
                *(f"{tasks[key].name}: not scored. {why}" for key, why in self.unscored.items()),
            ],
        )

    def remarks(self) -> list[Notice]:
        """List the warnings on the files and the predictions."""
        return load_benchmark(self.benchmark).naming_tasks(self.warnings)


def score(
    submission: Submission,
    benchmark: Benchmark,
    *,
    resamples: int = DRAWS,
    seed: int = SEED,
    hidden: bool = True,
    all_tag_sets: bool = False,
    progress: Progress | None = None,
) -> ScoreResult:
    """Score a submission, and store nothing. Without `hidden`, hidden labels are unused."""
    submission.check()
    card, _ = score_run(
        benchmark,
        submission.split,
        submission.predictions,
        submission.reported,
        reported_rows=submission.reported_rows,
        resamples=resamples,
        seed=seed,
        hidden=hidden,
        all_tag_sets=all_tag_sets,
        progress=progress,
    )
    return ScoreResult.of(annotated(card, submission))


def annotated(card: Scorecard, submission: Submission, more: Sequence[Notice] = ()) -> Scorecard:
    """Add the warnings on a submission's files, and why labels could not be had."""
    reasons = {
        key: f"The labels could not be downloaded. {datasets.as_text(reason)}"
        for key, reason in submission.unavailable.items()
        if key in card.unscored
    }
    return card.model_copy(
        update={
            "warnings": (*submission.notices, *card.warnings, *more),
            "unscored": {**card.unscored, **reasons},
        }
    )


def records(card: Scorecard) -> list[dict[str, Any]]:
    """List a record for each task and metric."""
    return [
        dict(zip(COLUMNS, (key, metric, value, low, high, task.n, task.partial), strict=True))
        for key, task in card.tasks.items()
        for metric, value in task.metrics.items()
        for low, high in [task.intervals.get(metric) or (math.nan, math.nan)]
    ]


def files_json(submission: Submission) -> dict[str, Any]:
    """Say how each file was read, and why the others were left out."""
    readings = sorted(submission.readings, key=lambda reading: reading.file)
    files = [asdict(r) | {"notices": [n.message for n in r.notices]} for r in readings]
    return {"files": plain(files), "skipped": {k: v.message for k, v in submission.skipped.items()}}
