"""Runs' answers as a tidy frame, for a user's own analysis."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from glue_core import datasets
from glue_core.analysis.diagnostics import examples as outcomes
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.results.diagnostics.marked import with_marks
from glue_core.results.lookup import Query, candidates
from glue_core.store import NO_PREDICTIONS, marks
from glue_core.submissions import Results


def examples(models: Sequence[Results], query: Query, *, probabilities: bool) -> pd.DataFrame:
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
        if probabilities:
            columns = outcomes.probability_columns(task, run.name, answers, len(frame))
            frame[columns.columns] = columns
        if answers.raw is not None:
            frame[outcomes.raw_column(run.name)] = pd.Series(answers.raw, answers.rows)
    return with_marks(frame, marks.read(query.benchmark), task, split)


def _readable(task: Task, values: np.ndarray) -> Any:
    return values if task.kind == "regression" else outcomes.written(task, values)
