"""A made-up sweep, as folders of logits, and what a pandas script makes of it."""

from itertools import product

import numpy as np
import pandas as pd
from scipy.stats import pearsonr
from sklearn.metrics import accuracy_score, matthews_corrcoef

from glue_core import datasets
from tests import generated

PATTERN = "{group}/{task}/lr{lr}/seed{seed}"
TASKS = ("cola", "sst2", "mrpc", "stsb", "qqp", "mnli_matched", "qnli", "rte")
METHODS = {"full": 0.86, "lora": 0.85, "bitfit": 0.8}
RATES = ("1e-4", "3e-4", "1e-3")


def write(root, glue, tasks=TASKS, methods=METHODS, rates=RATES, seeds=range(1, 6)):
    """The corpus must be there. Returns a row for each file: its place, and its answers."""
    rows = []
    for (method, skill), key, rate, seed in product(methods.items(), tasks, rates, seeds):
        task = glue.tasks[key]
        random = np.random.default_rng([seed, *f"{method}{key}{rate}".encode()])
        labels = datasets.gold(task, "dev").labels
        said = generated.answers(task, labels, skill + random.normal(0, 0.01), random)
        saved = said
        if task.labels:
            logits = (
                random.random((len(said), len(task.labels))) + 2 * np.eye(len(task.labels))[said]
            )
            saved = logits.astype(np.float32)
        folder = root / method / key / f"lr{rate}" / f"seed{seed}"
        folder.mkdir(parents=True, exist_ok=True)
        np.save(folder / "dev_predictions.npy", saved)
        rows.append((method, task.unit, rate, seed, labels, said, folder))
    columns = ["method", "task", "lr", "seed", "labels", "said", "folder"]
    return pd.DataFrame(rows, columns=columns)


def by_pandas(files, summary="mean"):
    """For each method and task: the best learning rate, its score and the standard deviation."""
    metrics = {"cola": matthews_corrcoef, "stsb": lambda a, b: pearsonr(a, b).statistic}
    scores = [
        100 * metrics.get(f.task, accuracy_score)(f.labels, f.said) for f in files.itertuples()
    ]
    cells = files.assign(score=scores, rate=files["lr"].astype(float))
    cells = cells.groupby(["method", "task", "rate", "lr"])["score"].agg(score=summary, sd="std")
    best = cells["score"].round(9).groupby(["method", "task"]).idxmax()
    return cells.loc[best].reset_index(["rate", "lr"])
