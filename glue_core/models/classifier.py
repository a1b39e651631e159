"""Answer tasks with a sequence classifier, a regressor or a cross-encoder."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.special import softmax

from glue_core.benchmark import Task
from glue_core.models import head_labels, single_output
from glue_core.models.cache import Cache, Texts, Vector, fill
from glue_core.models.job import Job, Obstacle, Outcome, cache_folder, from_probabilities
from glue_core.models.loading import Model
from glue_core.models.runtime import Activation
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import Predictions
from glue_core.store import ModelInfo
from glue_core.text import listed


def run(
    job: Job,
    model: Model,
    labels: Sequence[str],
    ask: head_labels.AskLabels | None,
    activation: Activation | None,
) -> Outcome:
    """Predict with a model that has a classification head."""
    config = model.network.config
    declared = [str(name) for _, name in sorted(config.id2label.items())]
    tuned_on = getattr(config, "finetuning_task", None)
    if len(declared) == 1:
        output = single_output.describe(model.checkpoint, declared[0], labels, activation)
        return _with_one_output(job, model, output, tuned_on)
    names = head_labels.output_names(job, model.checkpoint.name, declared, labels, ask)
    own = job.named or head_labels.own_tasks(job, names, tuned_on)
    tasks, skipped = _select(job, own, lambda task: head_labels.obstacle(names, task))
    predictions = {task.key: answer(job, model, task, names) for task in tasks}
    notes = [
        f"{task.name} has two classes, so the probabilities of neutral and contradiction are added "
        "together."
        for task in tasks
        if 0 < len(task.labels) < len(names)
    ]
    description = f"A sequence classifier whose outputs are {', '.join(names)}."
    return Outcome(predictions, skipped, ModelInfo(description=description, notes=tuple(notes)))


def answer(job: Job, model: Model, task: Task, names: Sequence[str]) -> Predictions:
    """`names` are the labels of the model's outputs."""
    logits = _logits(job, model, task)
    counts_toward = head_labels.membership(names, task)
    if counts_toward is None:
        return Predictions(logits[:, 0])
    return from_probabilities(softmax(logits, axis=1) @ counts_toward)


def _with_one_output(
    job: Job, model: Model, output: single_output.SingleOutput, tuned_on: str | None
) -> Outcome:
    own = job.named or single_output.own_tasks(job, output, model.checkpoint.name, tuned_on)
    tasks, skipped = _select(job, own, output.obstacle)
    predictions, notes, doubts = {}, [], list[Notice]()
    for task in tasks:
        outputs = _logits(job, model, task)[:, 0]
        predictions[task.key], said = output.answer(task, outputs)
        notes += said
        doubts += filter(None, [output.doubt(task, outputs)])
    info = ModelInfo(description="A model that outputs one number.", notes=tuple(notes))
    return Outcome(predictions, skipped, info, tuple(doubts))


def _select(
    job: Job, own: Sequence[Task], obstacle: Obstacle
) -> tuple[list[Task], dict[str, Notice]]:
    """The tasks that the head was not made for are all left out with one reason."""
    if job.named:
        return job.select(obstacle)
    others = [task for task in job.benchmark.tasks.values() if task not in own]
    fitting = [task.key for task in others if task.has(job.split) and not obstacle(task)]
    anyway = [fix("To try it on those that its outputs fit,", tasks=",".join(fitting))]
    reason = notice(
        f"The model seems to be made for {listed(task.name for task in own)}.",
        *(anyway if fitting else []),
        code="model_for_other_task",
    )
    tasks, skipped = job.select(obstacle, among=own)
    return tasks, {task.key: reason for task in others} | skipped


def _logits(job: Job, model: Model, task: Task) -> NDArray[np.float64]:
    """Inputs of exactly one length are batched together, so that nothing is padded.

    Padding changes many models' answers. A decoder reads its answer at what it takes for the last
    real token, and some models count positions from the first token, real or not.
    """

    def tokenize(batch: list[Texts], **options: Any) -> Any:
        columns = [list(column) for column in zip(*batch, strict=True)]
        return model.tokenizer(*columns, truncation=True, max_length=model.max_length, **options)

    @torch.inference_mode()
    def answer(batch: list[Texts]) -> list[Vector]:
        tokens = tokenize(batch, return_tensors="pt").to(model.network.device)
        return list(model.network(**tokens).logits.float().cpu().numpy())

    rows, cache = job.rows(task), Cache.at(cache_folder(), *model.identity, "unpadded logits")
    fill(
        cache,
        rows,
        measure=lambda batch: [len(tokens) for tokens in tokenize(batch).input_ids],
        answer=answer,
        batch_tokens=model.runtime.batch_tokens,
        advance=job.advance(task.name),
        padded=False,
    )
    return np.array(cache.read(rows), dtype=np.float64)
