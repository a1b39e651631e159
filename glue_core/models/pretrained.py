"""Run a Hugging Face checkpoint on the tasks that it can do."""

from collections.abc import Sequence
from dataclasses import replace

from glue_core.errors import InputError
from glue_core.models import classifier, loading, prompted
from glue_core.models.checkpoint import Checkpoint
from glue_core.models.head_labels import AskLabels
from glue_core.models.job import Job, Outcome
from glue_core.models.runtime import Activation, Runtime
from glue_core.notices import fix


def run(
    job: Job,
    checkpoint: Checkpoint,
    runtime: Runtime,
    *,
    labels: Sequence[str] = (),
    prompts: str | None = None,
    ask: AskLabels | None = None,
    activation: Activation | None = None,
) -> Outcome:
    """Load a checkpoint, and predict in the way that suits its kind."""
    model = loading.load(checkpoint, runtime)
    if activation and (model.kind != "classifier" or model.network.config.num_labels > 1):
        raise InputError(
            f"{checkpoint.name} does not output a single number, so it has no activation to set.",
            fix("To run it,", activation=False),
        )
    if model.kind == "classifier":
        if prompts:
            raise InputError(
                f"{checkpoint.name} is a classifier, so it does not use prompts.",
                fix("To run it,", prompts=False),
            )
        outcome = classifier.run(job, model, labels, ask, activation)
    else:
        if labels:
            raise InputError(
                f"{checkpoint.name} generates text, so it has no label order to set.",
                fix("To run it,", labels=False),
                fix("To change its label words,", prompts="FILE"),
            )
        outcome = prompted.run(job, model, prompts)
    adapts = (f"A PEFT adapter on {checkpoint.base.name}.",) if checkpoint.base else ()
    return replace(outcome, backbone=checkpoint.backbone).with_info(
        parameters=model.parameters,
        model=checkpoint.name,
        revision=checkpoint.revision or "",
        link=checkpoint.link or "",
        notes=(*adapts, *outcome.info.notes),
    )
