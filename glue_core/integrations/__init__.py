"""Connect Glueboard to training libraries: `track` hooks into a transformers Trainer."""

from typing import Any

from glue_core.benchmark import load_benchmark
from glue_core.errors import InputError


def track(trainer: Any, task: str, *, benchmark: str = "glue") -> None:
    """Make a transformers Trainer compute the task's metrics, and save each evaluation on dev.

    Call it before `trainer.train()`. Afterwards, `glueboard add OUTPUT_DIR` finds the predictions.
    `task` is a name such as "rte", or "mnli" for both sections. Once this call has returned,
    whatever goes wrong in tracking is a warning, and the training goes on.
    """
    declared = load_benchmark(benchmark)
    section = declared.task(task)
    if section.kind == "text" or section.group or not section.has("dev") or section.diagnostic:
        raise InputError(
            f"{section.name} cannot be tracked: only a task with dev examples that are each scored "
            "by one label or number can. Give its predictions to glue_core.add instead.",
            code="cannot_track",
        )
    if not hasattr(trainer, "add_callback"):
        raise InputError(
            'Give the Trainer first, as in glue_core.track(trainer, "rte").', code="no_trainer"
        )
    for option in ("batch_eval_metrics", "prediction_loss_only"):
        if getattr(trainer.args, option, False):
            raise InputError(
                f"With {option}=True, Trainer does not keep an evaluation's predictions. Remove "
                "it from TrainingArguments.",
                code="predictions_not_kept",
            )
    from glue_core.integrations.callback import Tracker

    Tracker(trainer, declared, declared.named(task)).attach()
