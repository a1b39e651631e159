"""Answer tasks with a sequence classifier or regressor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax

from glue_core.benchmark import Task
from glue_core.models import head_labels
from glue_core.models.cache import Advance, Cache, Texts, Vector, fill
from glue_core.models.job import Job, Outcome, cache_folder, from_probabilities
from glue_core.models.loading import Model
from glue_core.predictions import Predictions
from glue_core.store import ModelInfo


def run(
    job: Job, model: Model, labels: Sequence[str], ask: head_labels.AskLabels | None
) -> Outcome:
    config = model.network.config
    declared = [str(name) for _, name in sorted(config.id2label.items())]
    names = head_labels.output_names(job, model.checkpoint.name, declared, labels, ask)
    obstacles = head_labels.obstacles(job, names, getattr(config, "finetuning_task", None))
    tasks, skipped = job.select(lambda task: obstacles.get(task.key))
    predictions = {task.key: answer(job, model, task, names) for task in tasks}
    notes = [
        f"{task.name} has two classes, so the probabilities of neutral and contradiction are added "
        "together."
        for task in tasks
        if 0 < len(task.labels) < len(names)
    ]
    description = (
        f"A sequence classifier whose outputs are {', '.join(names)}."
        if len(names) > 1
        else "A regression model that outputs one number."
    )
    return Outcome(predictions, skipped, ModelInfo(description=description, notes=tuple(notes)))


def answer(job: Job, model: Model, task: Task, names: Sequence[str]) -> Predictions:
    """`names` are the labels of the model's outputs."""
    logits = _logits(model, job.rows(task), job.advance(task.name))
    counts_toward = head_labels.membership(names, task)
    if counts_toward is None:
        # Not held to the task's bounds: a model on another scale keeps its correlations.
        return Predictions(logits[:, 0])
    return from_probabilities(softmax(logits, axis=1) @ counts_toward)


def _logits(model: Model, rows: Sequence[Texts], advance: Advance) -> NDArray[np.float64]:
    def tokenize(batch: list[Texts], **options: Any) -> Any:
        columns = [list(column) for column in zip(*batch, strict=True)]
        return model.tokenizer(*columns, truncation=True, max_length=model.max_length, **options)

    @torch.inference_mode()
    def answer(batch: list[Texts]) -> list[Vector]:
        padded = tokenize(batch, padding=True, return_tensors="pt").to(model.network.device)
        return list(model.network(**padded).logits.float().cpu().numpy())

    cache = Cache.at(cache_folder(), *model.identity, "logits")
    fill(
        cache,
        rows,
        measure=lambda batch: [len(tokens) for tokens in tokenize(batch).input_ids],
        answer=answer,
        batch_tokens=model.runtime.batch_tokens,
        advance=advance,
    )
    return np.array(cache.read(rows), dtype=np.float64)
