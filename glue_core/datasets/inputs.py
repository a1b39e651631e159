"""Write a task's inputs for a user's own code to answer, and a file for the answers."""

import json

import pandas as pd

from glue_core import datasets
from glue_core.benchmark import Task
from glue_core.errors import unknown

SUFFIXES = ("tsv", "csv", "jsonl", "parquet")


def inputs_table(task: Task, split: str) -> pd.DataFrame:
    """Return each row's index and inputs, never its label. The split must be on this machine."""
    frame = datasets.load(task, split)[list(task.inputs)].reset_index(drop=True)
    return frame.rename_axis("index").reset_index()


def encode(frame: pd.DataFrame, suffix: str) -> bytes:
    """Write a table in the format of `suffix`. Its texts are left exactly as they are."""
    kind = suffix.casefold().removeprefix(".")
    if kind not in SUFFIXES:
        raise unknown("format", kind, SUFFIXES)
    if kind == "parquet":
        return frame.to_parquet(index=False)
    if kind == "jsonl":
        return "".join(json.dumps(row) + "\n" for row in frame.to_dict("records")).encode()
    separator = "\t" if kind == "tsv" else ","
    return frame.to_csv(sep=separator, index=False, lineterminator="\n").encode()


def template(task: Task, split: str) -> bytes:
    """Write a prediction file with every index and no answers, in the format of `task.file`."""
    rows = range(task.split(split).rows)
    if task.file.endswith(".jsonl"):
        return "".join(f'{{"idx": {row}, "label": ""}}\n' for row in rows).encode()
    return "".join(["index\tprediction\n", *(f"{row}\t\n" for row in rows)]).encode()
