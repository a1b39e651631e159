"""What do these predictions score?"""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import pandas as pd

from glue_core import datasets
from glue_core.analysis.missing_score import why_no_score
from glue_core.benchmark import Benchmark, load_benchmark
from glue_core.datasets import Progress
from glue_core.ingest import Submission
from glue_core.notices import Notice, as_keywords
from glue_core.results.result import Block, Result, TextTable, ends, plain
from glue_core.scoring import DRAWS, SEED, Scorecard, score_run
from glue_core.submissions import Plan
from glue_core.text import PLAIN, Style, counted, interval_clause, rounded, span

COLUMNS = ["task", "metric", "value", "low", "high", "n", "partial"]


class ScoreResult(Scorecard, Result):
    """A scorecard that can show itself."""

    @classmethod
    def of(cls, card: Scorecard) -> "ScoreResult":
        return cls.model_construct(**dict(card))

    def to_frame(self) -> pd.DataFrame:
        """A row for each task and metric."""
        return pd.DataFrame(records(self), columns=COLUMNS).astype({"value": float})

    def chart(self) -> Any:
        """Each task's score, with its interval."""
        from glue_core.render.charts import scores

        return scores.scorecard(self)

    def sentence(self, style: Style = PLAIN) -> str:
        benchmark = load_benchmark(self.benchmark)
        name = style.plain(benchmark.name)
        if not self.tasks and self.unscored:
            checked = style.strong(f"{counted(len(self.unscored), 'task')} checked")
            reasons = " ".join(dict.fromkeys(self.unscored.values()))
            return f"{checked} on {self.split}, but not scored. {style.plain(reasons)}"
        if self.score is None:
            scored = style.strong(f"{counted(len(self.tasks), 'task')} scored")
            whole = {
                key for key, own in self.tasks.items() if not own.partial and own.score is not None
            }
            why = why_no_score(benchmark, self.split, {*whole, *self.unscored}, self.unscored)
            return f"{scored} on {self.split}. The run has no {name} score. {style.plain(why)}"
        score = style.strong(rounded(self.score))
        return f"{name} score on {self.split}: {score}{interval_clause(self.interval)}."

    def blocks(self) -> Iterator[Block]:
        tasks, rows = load_benchmark(self.benchmark).tasks, []
        for key, own in self.tasks.items():
            metrics = (f"{tasks[key].metric_name(m)} {rounded(v)}" for m, v in own.metrics.items())
            marks = {"partial": own.partial, "self-reported": own.reported, "hidden": own.hidden}
            said = ", ".join(mark for mark in marks if marks[mark])
            name = f"{tasks[key].name} ({said})" if said else tasks[key].name
            rows.append(
                (name, f"{own.n:,}", rounded(own.score), span(own.interval), ", ".join(metrics))
            )
        if rows:
            yield TextTable(("Task", "Examples", "Score", "95% CI", "Metrics"), rows, (0, 4))
        yield from filter(None, (tasks[key].disclosure for key in self.tasks))
        yield from (f"{tasks[key].name}: not scored. {why}" for key, why in self.unscored.items())

    def remarks(self) -> list[Notice]:
        return load_benchmark(self.benchmark).naming_tasks(self.warnings)

    def __repr__(self) -> str:
        lines = [self.sentence(), *(f"Warning: {w.worded(as_keywords)}" for w in self.remarks())]
        for block in self.blocks():
            if isinstance(block, TextTable):
                block = pd.DataFrame(block.rows, columns=list(block.header)).to_string(index=False)
            lines.append(block if isinstance(block, str) else block.worded(as_keywords))
        return "\n".join(lines)

    __str__ = __repr__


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
    """Nothing is stored. Without `hidden`, hidden labels are not used."""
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


def score_plan(
    plan: Plan, *, resamples: int = DRAWS, seed: int = SEED, progress: Progress | None = None
) -> Result:
    """Score a plan's one run, its table of scores or its many runs. Nothing is stored."""
    plan.check()
    if plan.kind == "run":
        submission = plan.runs[0].submission
        return score(submission, plan.benchmark, resamples=resamples, seed=seed, progress=progress)
    from glue_core.results.submitting import many_runs, self_reported

    if plan.kind == "table":
        return self_reported.result(plan, many_runs.unsaved_runs(plan))
    runs = many_runs.unsaved_runs(plan, resamples=resamples, seed=seed, progress=progress)
    return many_runs.ScoredRuns(plan, runs)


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
    return [
        {"task": key, "metric": metric, "value": value, **ends(own.intervals.get(metric))}
        | {"n": own.n, "partial": own.partial}
        for key, own in card.tasks.items()
        for metric, value in own.metrics.items()
    ]


def files_json(submission: Submission) -> dict[str, Any]:
    """How each file was read, and why the others were left out."""
    readings = sorted(submission.readings, key=lambda reading: reading.file)
    files = [asdict(r) | {"notices": [n.message for n in r.notices]} for r in readings]
    return {"files": plain(files), "skipped": {k: v.message for k, v in submission.skipped.items()}}
