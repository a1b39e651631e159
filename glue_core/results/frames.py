"""Stored scores and answers as tidy frames, for a user's own analysis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from glue_core import datasets
from glue_core.analysis.diagnostics import examples as outcomes
from glue_core.benchmark import Task, load_benchmark
from glue_core.errors import InputError
from glue_core.results.lookup import Query, candidates
from glue_core.results.submitting.score import COLUMNS, records
from glue_core.store import NO_PREDICTIONS, Run, RunInfo
from glue_core.submissions import Results


def scores_of(runs: Sequence[Run]) -> pd.DataFrame:
    """Give a row for each run, task and metric. A task's own metadata overrides the run's."""
    rows, metadata = [], []
    for info, card in ((run.info, run.card) for run in runs):
        for record in (*records(card), *_unnamed(info)):
            about = {"run": info.name, "group": info.group, "seed": info.seed}
            rows.append(about | record | {"parameters": info.parameters})
            metadata.append(info.metadata | info.task_metadata.get(record["task"], {}))
    frame = pd.DataFrame(
        rows, columns=["run", "group", "seed", *COLUMNS, "parameters"], dtype=object
    )
    kinds = {"value": float, "low": float, "high": float, "n": int, "partial": bool}
    if all(isinstance(seed := run.info.seed or 0, int) and abs(seed) < 2**63 for run in runs):
        frame["seed"] = frame["seed"].astype("Int64")
    names = dict.fromkeys(("run", "group", "task", "metric"), "str")
    frame = frame.astype({**kinds, **names, "parameters": "Int64"})
    more = pd.DataFrame(metadata, index=frame.index)
    return frame.join(more.rename(columns=lambda key: f"metadata.{key}" if key in frame else key))


def _unnamed(info: RunInfo) -> list[dict[str, Any]]:
    """A self-reported score whose metric is not named has the metric `unnamed`."""
    benchmark = load_benchmark(info.benchmark)
    return [
        {"task": unit, "metric": "unnamed", "value": value, "partial": False}
        | {"n": benchmark.select(unit)[0].split(info.split).rows}
        for unit, value in info.unnamed.items()
    ]


def examples(models: Sequence[Results], query: Query) -> pd.DataFrame:
    """Give a row for each example. A private label or a missing answer is a missing value."""
    task = query.benchmark.one_task(query.options.task or "")
    entries = [candidates(given, query, f"predictions {n}")[0] for n, given in enumerate(models, 1)]
    if cited := [entry.name for entry in entries if entry.published]:
        raise InputError(f"'{cited[0]}' is published, with {NO_PREDICTIONS}.")
    split = query.options.split or (entries[0].split if entries else "dev")
    if not task.diagnostic and any(entry.split != split for entry in entries):
        raise InputError("Dev and test have different examples. Choose runs from the same split.")
    task.split(split)
    datasets.ensure_labels([task], split)
    frame = datasets.ensure(task, split)[list(task.inputs)].rename_axis("index")
    gold, rows = datasets.gold(task, split), np.arange(len(frame))
    frame["gold"] = _readable(task, gold.labels) if gold else None
    frame["tags"] = outcomes.tags_of(task, split, rows) if gold else ""
    for run in dict.fromkeys(run for entry in entries for run in entry.runs_on(task) or entry.runs):
        if (answers := run.predictions.get(task.key)) is None:
            raise InputError(f"'{run.name}' has no predictions for {task.name}.")
        name = f"{run.name} (run)" if run.name in frame else run.name
        frame[name] = pd.Series(_readable(task, answers.values), answers.rows)
        if answers.raw is not None:
            frame[outcomes.raw_column(run.name)] = pd.Series(answers.raw, answers.rows)
    return frame


def _readable(task: Task, values: np.ndarray) -> Any:
    return values if task.kind == "regression" else outcomes.written(task, values)
