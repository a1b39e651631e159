"""What does this table of scores hold, and which runs does it make?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from pydantic import Field

from glue_core.analysis.average import Part, unit_metrics
from glue_core.notices import Notice, notice
from glue_core.results.result import Block, Result, plain
from glue_core.results.submitting.many_runs import ranked_figure
from glue_core.results.submitting.runs import changes_json, run_json, scores_of
from glue_core.results.submitting.score import ScoreResult, files_json
from glue_core.results.table import UNNAMED_MARK, Table, text_table
from glue_core.store import Run, RunInfo
from glue_core.submissions import Plan
from glue_core.text import DASH, PLAIN, Style, counted, first_few, listed, rounded

_USUAL = "split_assumed"  # most tables do not name their split, so that is no warning


def result(plan: Plan, runs: Sequence[Run], changes: Sequence[Notice] | None = None) -> Result:
    """Show a table's runs. Scores that come without a model's name give the usual scorecard."""
    table = TableResult(plan, runs, changes)
    if plan.models != [""] or len(runs) > 1:
        return table
    (run,) = runs
    fields: dict[str, Any] = dict(run.card) | {"warnings": (*table.remarks(), *run.card.warnings)}
    return ModelResult.model_construct(
        **fields, unnamed=run.info.unnamed, spreads=run.info.spreads, source=table
    )


@dataclass(frozen=True)
class TableResult(Result):
    """The runs that a table of scores makes."""

    plan: Plan
    runs: Sequence[Run]
    changes: Sequence[Notice] | None = None  # what saving did to what was there, if it was saved

    def to_json(self) -> dict[str, Any]:
        """Give a run for each model and seed of the table."""
        runs = [
            run_json(run) | {"unnamed": run.info.unnamed, "spreads": run.info.spreads}
            for run in self.runs
        ]
        document = {"runs": runs, "warnings": plain(self.remarks())}
        return document if self.changes is None else document | changes_json(self.changes)

    def data(self) -> pd.DataFrame:
        """Give a row for each run, task and metric."""
        return scores_of(self.runs)

    def figure(self) -> Table[Any]:
        """Give the models' averages, on the tasks that they all have."""
        return ranked_figure(self.runs)

    def sentence(self, style: Style = PLAIN) -> str:
        """Say how many models the table has."""
        splits = listed(dict.fromkeys(run.info.split for run in self.runs))
        what = counted(len(self.plan.models), "model")
        if len(self.runs) > len(self.plan.models):
            what += f" ({counted(len(self.runs), 'run')})"
        verb = "Read" if self.changes is None else "Saved"
        return f"{verb} {style.strong(what)} with self-reported {splits} scores."

    def table(self) -> Table[Any]:
        """Return a row for each run, and a column for each task that any has."""
        benchmark, infos = self.plan.benchmark, [run.info for run in self.runs]
        columns = {"Model": [info.name for info in infos]}
        if len({info.split for info in infos}) > 1:
            columns["Split"] = [info.split for info in infos]
        if any(info.parameters for info in infos):
            columns["Parameters"] = [f"{i.parameters:,}" if i.parameters else DASH for i in infos]
        reported = dict.fromkeys(
            (task, metric)
            for info in infos
            for task, metrics in info.reported.items()
            for metric in metrics
        )
        for unit in dict.fromkeys(task.unit for task in benchmark.tasks.values()):
            held = [key for key in reported if benchmark.tasks[key[0]].unit == unit]
            usual = [key for key in unit_metrics(benchmark, unit) if key in held]
            keys = tuple(dict.fromkeys([*usual, *held]))
            if keys or any(unit in info.unnamed for info in infos):
                title = benchmark.unit_name(unit)
                if keys:
                    part = Part(benchmark, unit, keys)
                    title = f"{part.name} ({'?/?' if self._is_unordered(unit) else part.short})"
                columns[title] = [_cell(info, unit, keys) for info in infos]
        return text_table("Scores", list(columns), zip(*columns.values(), strict=True))

    def blocks(self) -> Iterator[Block]:
        """Yield the scores, the notes and what saving changed."""
        yield self.table()
        yield from self.notes()
        yield from self.changes or ()

    def notes(self) -> Iterator[Notice]:
        """Yield the table's footnotes."""
        optional = [q for q in self.plan.questions if q.option == "metrics" and not q.required]
        if optional and any(run.info.unnamed for run in self.runs):
            lenient = [p.name for p in self.plan.benchmark.presets.values() if p.lenient]
            counts = f"only in the {listed(lenient)} average" if lenient else "in no average"
            yield notice(
                f"{UNNAMED_MARK} The table does not name the metric, so the score counts {counts}.",
                *optional[0].problem.fixes,
                code="metric_unnamed",
            )
        kept = (
            m for run in self.runs for m in (run.info.metadata, *run.info.task_metadata.values())
        )
        if keys := dict.fromkeys(key for metadata in kept for key in metadata):
            yield notice(f"Kept as metadata: {first_few(keys)}.", code="kept_as_metadata")
        yield from (remark for remark in self._notices() if remark.code == _USUAL)

    def remarks(self) -> list[Notice]:
        """List the warnings, except the one that every table of scores has."""
        return [remark for remark in self._notices() if remark.code != _USUAL]

    def _notices(self) -> list[Notice]:
        return list(dict.fromkeys(n for run in self.plan.runs for n in run.submission.notices))

    def _is_unordered(self, unit: str) -> bool:
        """Whether a question about the order of its two numbers is still open."""
        required = [q for q in self.plan.questions if q.option == "metrics" and q.required]
        return any(str(a).startswith(f"{unit}=") for q in required for a in q.choices.values())


class ModelResult(ScoreResult):
    """The usual scorecard, for scores that come without a model's name."""

    unnamed: dict[str, float] = {}
    spreads: dict[str, float] = {}
    source: Any = Field(default=None, exclude=True)  # the TableResult

    def to_json(self) -> dict[str, Any]:
        """Give the model's scores as for any run, with those of unnamed metrics."""
        if self.source.changes is None:
            about = files_json(self.source.plan.runs[0].submission)
        else:
            about = run_json(self.source.runs[0]) | changes_json(self.source.changes)
        return about | super().to_json() | {"unnamed": self.unnamed, "spreads": self.spreads}

    def data(self) -> pd.DataFrame:
        """Give a row for each task and metric, named or not."""
        rows = [{"task": u, "metric": "unnamed", "value": v} for u, v in self.unnamed.items()]
        return pd.concat([super().data(), pd.DataFrame(rows)], ignore_index=True)

    def sentence(self, style: Style = PLAIN) -> str:
        """Say what was read, and the score if there is one."""
        read: str = self.source.sentence(style)
        return read if self.score is None else f"{read} {super().sentence(style)}"

    def blocks(self) -> Iterator[Block]:
        """Yield those of the whole table."""
        yield from self.source.blocks()


def _cell(info: RunInfo, unit: str, keys: Sequence[tuple[str, str]]) -> str:
    def shown(score: float | None, key: str) -> str:
        return rounded(score) + (f"±{rounded(info.spreads[key])}" if key in info.spreads else "")

    scores = {f"{task}/{metric}": info.reported.get(task, {}).get(metric) for task, metric in keys}
    parts = []
    if any(score is not None for score in scores.values()):
        parts.append("/".join(shown(score, key) for key, score in scores.items()))
    if unit in info.unnamed:
        parts.append(shown(info.unnamed[unit], f"{unit}/unnamed") + UNNAMED_MARK)
    return ", ".join(parts) or DASH
