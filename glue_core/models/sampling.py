"""Choose the examples of a limited run: at random, but the same for every model."""

import numpy as np
import pandas as pd

from glue_core.benchmark import Task
from glue_core.metrics import metrics_for
from glue_core.predictions import Indices
from glue_core.scoring.resample import generator

# Stored runs are ranked together because they share this sample, so it must never change.
_SEED, _STREAM = 0, 4


def sampled_rows(task: Task, frame: pd.DataFrame, limit: int) -> Indices:
    """Give the ascending positions of `limit` examples. A larger limit keeps those of a smaller.

    Where a metric judges whole groups, such as all the answers to one question, the last group is
    completed. The order comes from PCG64's raw output, which NumPy keeps stable between versions.
    """
    groups = np.arange(len(frame))
    if task.group and not set(task.metrics) <= set(metrics_for(task.kind)):
        groups = pd.factorize(frame[task.group])[0]
    ranks = generator(task, _SEED, stream=_STREAM).random_raw(len(frame))[groups]
    last_rank = np.sort(ranks)[:limit][-1]
    return np.flatnonzero(ranks <= last_rank)
