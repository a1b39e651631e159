"""Work out which tasks a classification head answers, and what each output means there."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.models.job import Job
from glue_core.notices import Notice, fix, notice
from glue_core.text import squash

AskLabels = Callable[[str], str]
"""Puts a question to the user and returns the reply."""

_SPELLINGS = {
    "entails": "entailment",
    "entailed": "entailment",
    "contradicts": "contradiction",
    "nonentailment": "notentailment",
    "neg": "negative",
    "pos": "positive",
}
# Two-way inference calls both of these "not entailment".
_COARSER = {"neutral": "notentailment", "contradiction": "notentailment"}


def output_names(
    job: Job, model: str, declared: Sequence[str], given: Sequence[str], ask: AskLabels | None
) -> tuple[str, ...]:
    """The label of each output: as the user gave them, as the config has them, or as asked."""
    if not given and all(map(is_placeholder, declared)):
        problem = (
            f"{model} only calls its outputs {', '.join(declared)}. That does not say which label "
            "is which, because tools order the labels differently."
        )
        example = f"such as {_example(job, len(declared))}"
        if ask is None:
            raise InputError(
                problem, fix(f"To give the labels in output order ({example}),", labels=None)
            )
        given = ask(f"{problem}\nType its labels in output order, {example}").split(",")
    if given and len({plain(name) for name in given}) != len(declared):
        raise InputError(
            f"The labels {','.join(given)} must name each of the {len(declared)} outputs of "
            f"{model} once, in output order."
        )
    return tuple(name.strip() for name in given or declared)


def membership(names: Sequence[str], task: Task) -> NDArray[np.float32] | None:
    """Outputs by the task's labels, 1 where an output counts toward a label; None if no fit."""
    labels = [plain(label) for label in task.labels]
    outputs = [plain(name) for name in names]
    coarser = {name: plain(label) for name, label in task.folds.items()}
    coarser = {**coarser, "notentailment": coarser["contradiction"]} if coarser else _COARSER
    meant = [name if name in labels else coarser.get(name, name) for name in outputs]
    if set(meant) != set(labels):
        return None
    return np.eye(len(labels), dtype=np.float32)[[labels.index(name) for name in meant]]


def obstacle(names: Sequence[str], task: Task) -> Notice | None:
    """Say why a head with these labels cannot answer a task, if it cannot."""
    if len(task.inputs) <= 2 and membership(names, task) is not None:
        return None
    return notice(
        f"The model outputs the labels {', '.join(names)}, but {task.name} needs "
        f"{', '.join(task.labels) or 'a number'}.",
        fix("If these mean the same thing,", labels=None),
        code="other_labels",
    )


def own_tasks(job: Job, names: Sequence[str], tuned_on: str | None) -> list[Task]:
    """The tasks that the head is run on unless the user names others."""
    fitting = [task for task in job.benchmark.tasks.values() if not obstacle(names, task)]
    if not fitting:
        raise InputError(
            f"The model outputs the labels {', '.join(names)}, which fit no {job.benchmark.name} "
            "task.",
            fix(
                f"If its outputs mean other labels, such as {_example(job, len(names))},",
                labels=None,
            ),
        )
    sources = _own_sources(job, names, fitting, tuned_on)
    return [task for task in fitting if job.source(task) in sources]


def _own_sources(
    job: Job, names: Sequence[str], fitting: Sequence[Task], tuned_on: str | None
) -> list[Task]:
    """Of the tasks whose labels fit, those that the model was evidently made for."""
    sources = list(dict.fromkeys(map(job.source, fitting)))
    # A two-way head fits a task that is answered three ways, but was not made for its source.
    sources = [task for task in sources if task in fitting] or sources
    if len(sources) == 1:
        return sources
    if {plain(name) for name in names} >= _COARSER.keys():
        # A three-way NLI model also answers plain two-way inference, but not its recast forms.
        return [task for task in sources if len(task.labels) == len(names) or _is_plain_nli(task)]
    if stated := [task for task in sources if task in job.benchmark.named(tuned_on or "")]:
        return stated
    raise InputError(
        f"The model's outputs fit {', '.join(task.name for task in sources)}, and its config does "
        "not say which it was trained for.",
        fix("To choose the first, for example,", tasks=sources[0].key),
    )


def _is_plain_nli(task: Task) -> bool:
    """Recast tasks take a question for a premise (QNLI) or are built to defeat NLI (WNLI)."""
    return not task.adversarial and "question" not in task.inputs


def _example(job: Job, outputs: int) -> str:
    tasks = (*job.named, *job.benchmark.tasks.values())
    return next((",".join(t.labels) for t in tasks if len(t.labels) == outputs), "a,b,c")


def is_placeholder(name: str) -> bool:
    """Say whether a label's name is only a number, such as `LABEL_0`."""
    return re.fullmatch(r"(label)?\d+", squash(name)) is not None


def plain(name: str) -> str:
    """Give the usual spelling of a label's name."""
    return _SPELLINGS.get(squash(name), squash(name))
