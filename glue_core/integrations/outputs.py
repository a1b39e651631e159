"""Turn what Trainer hands to `compute_metrics` into answers, metrics and a table."""

from collections.abc import Mapping
from dataclasses import dataclass
from statistics import fmean
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.ingest.parts import ID, REPLY, TARGET
from glue_core.integrations import generated
from glue_core.labels import class_named, vocabulary
from glue_core.metrics import measured


@dataclass(frozen=True, eq=False)
class Outputs:
    """A model's outputs on one evaluation, with the true labels.

    Classes are numbered as the model numbers them, or if it writes them, as the task does.
    """

    scores: NDArray[Any]  # a row for each example: its logits, or its one answer
    labels: NDArray[Any]
    replies: list[str] | None = None  # what the model generated

    @classmethod
    def of(cls, evaluated: Any, task: Task, tokenizer: Any) -> "Outputs":
        """Read an `EvalPrediction`. With a `tokenizer`, it holds generated tokens."""
        if tokenizer is not None:
            replies = generated.decoded(_rows(evaluated.predictions), tokenizer)
            labels = generated.true_labels(_rows(evaluated.label_ids), tokenizer, task)
            return cls(generated.answers_in(replies, task)[:, None], labels, replies)
        scores, labels = _array(evaluated.predictions), _array(evaluated.label_ids)
        if scores.ndim > 2 or labels.size != len(scores):
            raise InputError(
                f"The model gives an output for each token, and {task.name} needs one answer for "
                "each example. With a Seq2SeqTrainer, pass predict_with_generate=True.",
                code="token_outputs",
            )
        scores = scores.reshape(len(scores), -1)
        return cls(
            scores.astype(np.float32) if scores.dtype.kind == "f" else scores, labels.ravel()
        )

    @property
    def labelled(self) -> bool:
        """Say whether there are true labels: `datasets` gives a test set's examples -1."""
        return bool((self.labels != -1).any())

    def answers(self, task: Task) -> NDArray[Any]:
        """Get each example's class or number."""
        if not task.labels:
            return self.scores[:, 0]
        if self.scores.shape[1] > 1:
            return np.asarray(self.scores.argmax(axis=1))
        single = self.scores[:, 0]
        return (
            single if (single % 1 == 0).all() else (single > 0).astype(int)
        )  # classes, or one logit

    def metrics(self, task: Task, id2label: Mapping[Any, Any]) -> dict[str, float]:
        """Compute the task's metrics, from 0 to 100. `id2label` says which class F1 is about."""
        gold, answers, count = self.labels, self.answers(task), len(task.labels)
        if count and self.replies is None:
            words = vocabulary(task)
            order = [class_named(task, str(id2label.get(n, "")), words) for n in range(count)]
            task_class = np.array(order if sorted(order) == list(range(count)) else range(count))
            gold, answers = (
                np.where((ids >= 0) & (ids < count), task_class[ids.astype(int) % count], -1)
                for ids in (gold, answers)
            )
            gold, answers = gold[gold >= 0], answers[gold >= 0]
        return measured(task.metrics, count, gold, answers)

    def table(self, task: Task, ids: NDArray[Any] | None) -> pd.DataFrame:
        """Make the table to save. From its true labels, `add` learns the order of the classes."""
        columns: dict[str, Any] = {} if ids is None else {ID: ids}
        if self.replies is not None:
            if task.labels:  # a number is rounded before a model is taught to write it
                columns[TARGET] = np.array(task.labels)[self.labels]
            return pd.DataFrame(columns | {REPLY: self.replies})
        columns["label_ids"] = self.labels
        if self.scores.shape[1] == len(task.labels):
            logits = {f"logit_{n}": column for n, column in enumerate(self.scores.T)}
            return pd.DataFrame(columns | logits)
        return pd.DataFrame(columns | {"prediction": self.answers(task)})


def as_in_run_glue(metrics: Mapping[str, float]) -> dict[str, float]:
    """Put metrics on the scale from 0 to 1, and add their mean if there are several."""
    shares = {key: value / 100 for key, value in metrics.items()}
    if len(shares) > 1:
        shares["combined_score"] = fmean(shares.values())
    return shares


def logits_only(outputs: Any, labels: Any) -> Any:
    """Keep what `Outputs` needs of a batch. Trainer holds it all until the evaluation ends."""
    logits = _first(outputs)
    return logits[:, :1, :1] if getattr(logits, "ndim", 0) == 3 else logits


def _first(value: Any) -> Any:
    """Pick the logits out of all that a model returns."""
    if isinstance(value, Mapping):
        return _first(value["logits"] if "logits" in value else next(iter(value.values())))
    return _first(value[0]) if isinstance(value, tuple) else value


def _array(value: Any) -> NDArray[Any]:
    """Return the logits as one array, also if Trainer kept the batches apart."""
    value = _first(value)
    return np.concatenate([*map(_array, value)]) if isinstance(value, list) else np.asarray(value)


def _rows(value: Any) -> list[NDArray[Any]]:
    """Return each example's tokens. Batches that are kept apart may differ in length."""
    batches = value if isinstance(value, list) else [value]
    return [row for batch in batches for row in _array(batch)]
