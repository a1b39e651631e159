"""Keep a run's scores on halves of the examples in its folder, so that boards need no corpus."""

import io
import json
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from typing import Any

import numpy as np

from glue_core import datasets, files
from glue_core.benchmark import load_benchmark
from glue_core.errors import InputError
from glue_core.predictions import Predictions
from glue_core.scoring import Draws
from glue_core.scoring.halves import SPLITS, on_halves
from glue_core.store.folder import UNREADABLE, Run

HALVES = "halves.npz"


@lru_cache(maxsize=2048)
def halves(run: Run) -> Draws:
    """By `task/metric`, for the whole tasks that it answers on visible labels."""
    return load_or_compute(run)


def load_or_compute(run: Run, predictions: Mapping[str, Predictions] | None = None) -> Draws:
    """`predictions` are the run's, if they are in memory already."""
    card, tasks = run.card, load_benchmark(run.info.benchmark).tasks
    keys = [k for k, s in card.tasks.items() if not (s.reported or s.hidden or s.withheld)]
    keys = [key for key in keys if not (card.tasks[key].partial or tasks[key].diagnostic)]
    if not keys:
        return {}
    basis = {key: (card.labels.get(key), card.stamps.get(key)) for key in keys}
    stamp = json.dumps([SPLITS, card.predictions, basis])
    path = run.folder / HALVES if run.folder and not run.built_in else None
    if path:
        with suppress(*UNREADABLE), np.load(path, allow_pickle=False) as stored:
            if stored["stamp"] == stamp:
                return dict(zip(stored["names"].tolist(), stored["scores"], strict=True))
    golds = {key: gold for key in keys if (gold := datasets.gold(tasks[key], card.split))}
    scores = {
        f"{key}/{metric}": values
        for key, gold in golds.items()
        for metric, values in on_halves(
            tasks[key], gold, (predictions or run.predictions)[key].values
        ).items()
    }
    if path and len(golds) == len(keys):
        arrays: dict[str, Any] = {"stamp": stamp, "names": [*scores], "scores": [*scores.values()]}
        np.savez(content := io.BytesIO(), **arrays)
        with suppress(InputError):  # on a full or read-only disk, they are computed again
            files.write_in_folder(path, content.getvalue())
    return scores
