"""The majority-class baseline: each task's commonest training label, or its mean."""

import numpy as np

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.models import examples
from glue_core.models.job import Job, Outcome, from_numbers, from_probabilities, in_own_labels
from glue_core.predictions import Predictions
from glue_core.store import ModelInfo


def run(job: Job) -> Outcome:
    """Give every example of a task the same answer, chosen on its training set."""
    tasks, skipped = job.select(lambda _: None, trains=True)
    used = {source: len(datasets.load(source, "train")) for source in map(job.source, tasks)}
    return Outcome(
        {task.key: answer(job, task) for task in tasks},
        skipped,
        ModelInfo(
            description=(
                "Always predicts the most common training label. For a regression task, it "
                "predicts the mean."
            ),
            training=examples.describe(used),
            train_rows={task.key: rows for task, rows in used.items()},
        ),
    )


def answer(job: Job, task: Task) -> Predictions:
    """One answer for every row; its probabilities are the labels' shares of train."""
    labels = datasets.ensure(job.source(task), "train", job.progress)["label"].to_numpy()
    rows = len(job.positions(task))
    if task.kind == "regression":
        return from_numbers(task, np.full(rows, labels.mean()))
    probabilities = np.bincount(labels, minlength=len(job.source(task).labels)) / len(labels)
    return in_own_labels(task, from_probabilities(np.tile(probabilities, (rows, 1))))
