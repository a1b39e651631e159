"""Hook into a Trainer: its metrics, the dataset that it evaluates, and its events."""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from transformers import TrainerCallback

from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, StorageError, first_line
from glue_core.ingest import tracked
from glue_core.ingest.history import Evaluation
from glue_core.integrations import examples, generated
from glue_core.integrations.folder import Folder
from glue_core.integrations.outputs import Outputs, as_in_run_glue, logits_only

_HOOKED = ("compute_metrics", "evaluate", "get_eval_dataloader")


class TrackingWarning(UserWarning):
    """Something that `track` could not do. Its `code` names the kind."""

    code = ""


class Tracker(TrainerCallback):
    """A callback that scores and saves each evaluation, by wrapping the Trainer's `_HOOKED`.

    All but the calls of the wrapped functions is done within `_never_raising`.
    """

    def __init__(self, trainer: Any, benchmark: Benchmark, tasks: Sequence[Task]) -> None:
        self.trainer, self.benchmark, self.tasks = trainer, benchmark, tasks
        self.original: dict[str, Any] = {}
        self.dataset: Any = None
        self.outputs: Outputs | None = None
        self.metrics: dict[str, float] = {}
        self.metrics_failed = False
        self.warned: set[str] = set()

    def attach(self) -> None:
        """Hook into the Trainer, in the place of any earlier `Tracker`."""
        earlier = self.trainer.pop_callback(Tracker)  # a notebook's cell may be run twice
        for name in _HOOKED:
            function = getattr(self.trainer, name)
            if earlier and function == getattr(earlier, name):
                function = earlier.original[name]
            self.original[name] = function
            setattr(self.trainer, name, getattr(self, name))
        self.trainer.add_callback(self)

    def evaluate(self, *arguments: Any, **options: Any) -> Any:
        """Evaluate as the Trainer does, and see that `metric_for_best_model` finds its key."""
        trainer = self.trainer
        preprocess = trainer.preprocess_logits_for_metrics
        # Trainer gathers outputs only for us then, and all of them might not fit in memory.
        is_only_reader = trainer.compute_metrics == self.compute_metrics
        if is_only_reader and not self.original["compute_metrics"] and not preprocess:
            trainer.preprocess_logits_for_metrics = logits_only
        try:
            logged = self.original["evaluate"](*arguments, **options)
        finally:
            trainer.preprocess_logits_for_metrics = preprocess
        # The training's own evaluations name no examples. Those of a dict's sections do.
        if trainer.is_in_train and not arguments and "eval_dataset" not in options:
            with self._never_raising("cannot choose the best checkpoint"):
                self._supply_best_metric(logged)
        return logged

    def get_eval_dataloader(self, eval_dataset: Any = None, *more: Any, **options: Any) -> Any:
        """Note the dataset. A callback sees it only after Trainer has dropped its column of ids."""
        self.dataset, self.outputs, self.metrics, self.metrics_failed = None, None, {}, False
        loader = self.original["get_eval_dataloader"](eval_dataset, *more, **options)
        with self._never_raising("did not find the examples"):
            if isinstance(eval_dataset, str):
                eval_dataset = self.trainer.eval_dataset[eval_dataset]
            self.dataset = self.trainer.eval_dataset if eval_dataset is None else eval_dataset
        return loader

    def compute_metrics(self, evaluated: Any) -> dict[str, Any]:
        """Add the task's metrics to the script's own, which keep their keys and their errors."""
        self.outputs, self.metrics, self.metrics_failed = None, {}, True
        with self._never_raising("did not score or save the predictions"):
            outputs = Outputs.of(evaluated, self.tasks[0], generated.tokenizer_of(self.trainer))
            if outputs.labelled:
                id2label = getattr(getattr(self.trainer.model, "config", None), "id2label", None)
                self.metrics = outputs.metrics(self.tasks[0], id2label or {})
            self.outputs, self.metrics_failed = outputs, False
        script_metrics = self.original["compute_metrics"]
        from_script = script_metrics(evaluated) if script_metrics else {}
        from_task = as_in_run_glue(self.metrics)
        return {
            **{key: from_task[key] for key in from_task if f"eval_{key}" not in from_script},
            **from_script,
        }

    def on_train_begin(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        """Forget the evaluations that this training will make again."""
        with self._never_raising("did not remove an earlier training's predictions"):
            if self.trainer.is_world_process_zero():
                self._folder.rewind(state.global_step, self._best_step)

    def on_evaluate(self, args: Any, state: Any, control: Any, **given: Any) -> None:
        """Save the evaluation, if it is on dev."""
        with self._never_raising("did not save the predictions"):
            if self.trainer.is_world_process_zero() and not self.metrics_failed:
                self._save(given.get("metrics") or {})

    @contextmanager
    def _never_raising(self, consequence: str) -> Iterator[None]:
        """Turn any error into a warning: hours of training matter more than tracking."""
        try:
            yield
        except (StorageError, OSError) as error:
            self._warn("not_saved", f"Glueboard {consequence}. {error}")
        except InputError as error:
            self._warn(error.notice.code, f"Glueboard {consequence}. {error}")
        except Exception as error:
            problem = f"{type(error).__name__}: {first_line(error)}"
            self._warn("unexpected_error", f"Glueboard {consequence}. {problem}")

    def _warn(self, code: str, message: str) -> None:
        """Warn once for each code, and not at every evaluation."""
        if code not in self.warned:
            self.warned.add(code)
            warning = TrackingWarning(message)
            warning.code = code
            warnings.warn(warning, stacklevel=2)

    def _supply_best_metric(self, logged: dict[str, Any]) -> None:
        """Log NaN, which is never the best, if `metric_for_best_model` is missing: Trainer raises.

        It is added after the callbacks have run, so that it is neither logged nor stopped early on.
        """
        name = self.trainer.args.metric_for_best_model
        if not name:
            return
        key = name if name.startswith("eval_") else f"eval_{name}"
        is_ours = key.endswith((*self.tasks[0].metrics, "combined_score"))
        if is_ours and key not in logged:
            keys = ", ".join(logged)
            logged[key] = math.nan
            self._warn(
                "no_best_metric",
                f"Glueboard has no {key} for this evaluation, so it cannot be the best checkpoint. "
                f"Set metric_for_best_model to one of: {keys}.",
            )

    def _save(self, logged: Mapping[str, Any]) -> None:
        if (outputs := self.outputs) is None:
            raise InputError(
                "Trainer gave it no examples with labels. Pass "
                'label_names=["labels"] to TrainingArguments, and call track after any change to '
                "trainer.compute_metrics.",
                code="no_labels",
            )
        prefix = next((k.removesuffix("_runtime") for k in logged if k.endswith("_runtime")), "")
        # Dev is often used as a test set. Its scores must then not choose the epoch.
        if not outputs.labelled or (
            self.trainer.is_in_train and examples.names_another_split(prefix)
        ):
            return
        count = size = len(outputs.labels)
        if self.trainer.args.dataloader_drop_last and hasattr(self.dataset, "__len__"):
            size = len(self.dataset)
        task = examples.dev_section(self.dataset, prefix, size, self.tasks, self.benchmark)
        if task is None:
            return
        table = None
        try:
            tokenizer = generated.tokenizer_of(self.trainer)
            examples.check_order(self.dataset, outputs.labels, task, tokenizer)
            ids = examples.ids_of(self.dataset, count, size, task)
            table = outputs.table(task, ids).to_parquet()
        finally:  # the scores are worth keeping without the predictions
            self._folder.add(task, self._evaluation(), count, table, self._best_step)
        if count < size:
            self._warn(
                "last_batch_dropped",
                f"Glueboard saved a partial score: with dataloader_drop_last=True, Trainer "
                f"evaluates only {count:,} of these {size:,} examples. Turn it off to score all.",
            )

    def _evaluation(self) -> Evaluation:
        """Return the scores, dated to the training step that the model's weights are from."""
        trainer, state = self.trainer, self.trainer.state
        if trainer.is_in_train:
            return Evaluation(self.metrics, state.epoch, state.global_step)
        if trainer.args.load_best_model_at_end and (step := self._best_step):
            epochs = (item.get("epoch") for item in state.log_history if item.get("step") == step)
            return Evaluation(self.metrics, next(epochs, None), step)
        if state.global_step:
            return Evaluation(self.metrics, state.epoch, state.global_step)
        return Evaluation(self.metrics)  # this Trainer has not trained it

    @property
    def _best_step(self) -> int | None:
        step = str(self.trainer.state.best_model_checkpoint).rpartition("checkpoint-")[2]
        return int(step) if step.isdecimal() else None

    @property
    def _folder(self) -> Folder:
        unit = self.tasks[0].unit
        sections = [task for task in self.benchmark.tasks.values() if task.unit == unit]
        model = getattr(getattr(self.trainer.model, "config", None), "name_or_path", "")
        return Folder(Path(self.trainer.args.output_dir, tracked.FOLDER), sections, str(model))
