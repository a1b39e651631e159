"""A run's metrics on random halves of a task's examples. Every run gets the same halves."""

from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.datasets import Gold
from glue_core.metrics.correlation import filled
from glue_core.scoring.resample import SEED, by_cell, generator
from glue_core.scoring.tally import ByMetric, Tally, merged

SPLITS = 200


def on_halves(task: Task, gold: Gold, values: NDArray[Any]) -> ByMetric:
    """Each metric as two rows: on the first half of each split, and on the second."""
    values = filled(values)
    cells = merged(task, gold, values)
    counted = Tally(task, gold, values, cells)
    first = by_cell(_first_halves(task, int(cells.sizes.sum())), cells).T.astype(np.intp)
    halves = counted.under(first), counted.under(cells.sizes - first)
    return {metric: np.array([half[metric][:, 0] for half in halves]) for metric in task.metrics}


@lru_cache(maxsize=16)
def _first_halves(task: Task, families: int) -> NDArray[np.uint8]:
    """Families by splits: 1 in the first half. A family of examples is never divided."""
    bits = generator(task, SEED, stream=2)
    halves = np.zeros((SPLITS, families), np.uint8)
    for half in halves:
        half[np.argpartition(bits.random_raw(families), families // 2)[: families // 2]] = 1
    return np.ascontiguousarray(halves.T)
