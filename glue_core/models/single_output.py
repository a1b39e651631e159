"""Read a head that outputs one number: as a score, or as the probability of one of two labels."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.ingest.naming import tasks_in
from glue_core.models.checkpoint import Checkpoint
from glue_core.models.head_labels import is_placeholder, plain
from glue_core.models.job import Job, from_probabilities
from glue_core.models.runtime import Activation
from glue_core.notices import Notice, fix, notice
from glue_core.predictions import Predictions
from glue_core.text import listed

Meaning = Literal["logit of a score", "logit", "score", "probability", "unknown"]

_AFFIRMATIVE = ("entailment", "equivalent", "duplicate", "acceptable", "positive", "true", "yes")
_ACTIVATIONS: dict[str, Meaning] = {"Sigmoid": "logit of a score", "Identity": "logit"}
_PROBLEM_TYPES: dict[str, Meaning] = {
    "regression": "score",
    "multi_label_classification": "logit of a score",
}
_LIBRARY = re.compile(r"^library_name: *\W?sentence-transformers", re.MULTILINE)


@dataclass(frozen=True)
class SingleOutput:
    meaning: Meaning
    high: str | None  # the label that a high output stands for, if the user or the config says

    def obstacle(self, task: Task) -> Notice | None:
        """Say why one number cannot answer a task, if it cannot."""
        if len(task.inputs) > 2 or (task.kind != "regression" and len(task.labels) != 2):
            needs = "more than two inputs" if len(task.inputs) > 2 else "more than two labels"
            return notice(
                f"The model outputs one number, but {task.name} has {needs}.", code="single_output"
            )
        if task.kind == "regression":
            return None
        if self.meaning == "score":
            return notice(
                f"The model was trained for regression, but {task.name} needs a probability.",
                fix("If its output is a logit,", activation="sigmoid"),
                fix("If it is a probability already,", activation="none"),
                code="regression_model",
            )
        if self._high_label(task) is None:
            return notice(
                f"The model outputs one number, which could stand for {' or '.join(task.labels)}.",
                fix("To name the label that a high output stands for,", labels=None),
                code="unknown_positive",
            )
        return None

    def answer(self, task: Task, outputs: NDArray[np.float64]) -> tuple[Predictions, list[str]]:
        """The predictions, and what a reader should know of how they were made."""
        if (high := self._high_label(task)) is not None:
            is_logit = self.meaning != "probability"
            chance = expit(outputs) if is_logit else outputs.clip(0, 1)
            both = np.column_stack([1 - chance, chance] if high else [chance, 1 - chance])
            source = "The sigmoid of the output" if is_logit else "The output"
            note = f"{source} is taken as the probability of '{task.labels[high]}' on {task.name}."
            return from_probabilities(both), [note]
        if self.meaning != "logit of a score":
            # Not held to the task's bounds: a model on another scale keeps its correlations.
            return Predictions(outputs), []
        low, top = task.bounds or (0, 1)
        note = f"On {task.name}, the output goes through a sigmoid, scaled to {low:g}-{top:g}."
        return Predictions(low + (top - low) * expit(outputs)), [note]

    def doubt(self, task: Task, outputs: NDArray[np.float64]) -> Notice | None:
        """A regressor strays a little below its scale. A logit is far below it for low scores."""
        if self.meaning != "unknown" or task.kind != "regression" or task.bounds is None:
            return None
        low, top = task.bounds
        if outputs.min() > low - 0.2 * (top - low):
            return None
        return notice(
            f"The outputs run from {outputs.min():.1f} to {outputs.max():.1f}, but {task.name}'s "
            f"scale is {low:g} to {top:g}. They may be logits, which lowers Pearson's correlation.",
            fix("If the model is a cross-encoder,", activation="sigmoid"),
            code="other_scale",
        )

    def _high_label(self, task: Task) -> int | None:
        wanted = [plain(self.high)] if self.high else _AFFIRMATIVE
        return next((n for n, label in enumerate(task.labels) if plain(label) in wanted), None)


def describe(
    checkpoint: Checkpoint, declared: str, labels: Sequence[str], activation: Activation | None
) -> SingleOutput:
    """`declared` is the config's name for the output. `labels` ends with that of a high one."""
    if len(labels) > 2:
        raise InputError(
            f"{checkpoint.name} outputs one number, but {len(labels)} labels were given. Give only "
            "the label that a high output stands for."
        )
    high = labels[-1] if labels else None if is_placeholder(declared) else declared
    given: dict[str, Meaning] = {"sigmoid": "logit of a score", "none": "probability"}
    return SingleOutput(given[activation] if activation else _meaning(checkpoint), high)


def own_tasks(job: Job, output: SingleOutput, model: str, tuned_on: str | None) -> list[Task]:
    """The tasks that the config or the model's name states, or else the regression task."""
    fitting = [task for task in job.benchmark.tasks.values() if not output.obstacle(task)]
    regression = [task for task in fitting if task.kind == "regression"]
    stated = job.benchmark.named(tuned_on or "") or tasks_in(PurePath(model).name, job.benchmark)
    labelled = [task for task in fitting if output.high and task not in regression]
    named = [task for task in stated if task in fitting]
    found = [task for task in named if task in regression] or named or labelled or regression
    sources = list(dict.fromkeys(map(job.source, found or fitting)))
    if not sources:
        raise InputError(f"The model outputs one number, which fits no {job.benchmark.name} task.")
    if sources[1:]:
        raise InputError(
            f"The model's one output fits {listed(task.name for task in sources)}, and its config "
            "does not say which it was trained for.",
            fix("To choose the first, for example,", tasks=sources[0].key),
        )
    return [task for task in fitting if job.source(task) == sources[0]]


def _meaning(checkpoint: Checkpoint) -> Meaning:
    """The places are those that sentence-transformers' CrossEncoder reads, the newest first."""
    config = checkpoint.read("config.json") or (checkpoint.base or checkpoint).read("config.json")
    stated = (
        checkpoint.read("config_sentence_transformers.json").get("activation_fn")
        or config.get("sentence_transformers", {}).get("activation_fn")
        or config.get("sbert_ce_default_activation_function")
    )
    if stated:
        if (name := stated.rpartition(".")[2]) not in _ACTIVATIONS:
            raise InputError(
                f"{checkpoint.name} passes its output through {stated}, which is not supported.",
                fix("To use its raw output,", activation="none"),
            )
        return _ACTIVATIONS[name]
    if meaning := _PROBLEM_TYPES.get(config.get("problem_type", "")):
        return meaning
    # Older cross-encoders state nothing, and rely on the library's default, which is the sigmoid.
    by_name = checkpoint.on_hub and checkpoint.name.startswith("cross-encoder/")
    return "logit of a score" if by_name or _LIBRARY.search(checkpoint.card()) else "unknown"
