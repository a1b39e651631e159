"""The BERT recipe: fine-tune a copy of a pretrained encoder on each task, and answer with it."""

import secrets
import shutil
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import torch
import transformers

from glue_core import files
from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.models import checkpoint, classifier, examples, loading
from glue_core.models.cache import Advance, digest
from glue_core.models.checkpoint import Checkpoint
from glue_core.models.examples import Examples
from glue_core.models.job import Job, Outcome, cache_folder, from_numbers
from glue_core.models.neural.settings import FineTuning
from glue_core.notices import Notice, fix, notice
from glue_core.store import ModelInfo


def run(job: Job, recipe: FineTuning) -> Outcome:
    """Fine-tune an encoder for the job's tasks, and predict with it."""
    tasks, skipped = job.select(_obstacle, trains=True)
    encoder = checkpoint.locate(recipe.encoder)
    if encoder.base:
        raise InputError(f"{encoder.name} is an adapter. Give a full model as the encoder.")
    if torch.device(recipe.runtime.device).index:
        raise InputError(
            "Fine-tuning runs on the first GPU. To use another, choose it with the environment "
            "variable CUDA_VISIBLE_DEVICES.",
            fix("Then", device="cuda"),
        )
    runtime = replace(recipe.runtime, max_length=recipe.max_tokens)
    predictions, used, parameters = {}, {}, 0
    for source in dict.fromkeys(map(job.source, tasks)):
        train = examples.sample(source, recipe.train_rows)
        folder = _tuned(encoder, source, train, recipe, job.advance(f"Training on {source.name}"))
        model = loading.load(checkpoint.locate(str(folder)), runtime)
        used[source], parameters = len(train), max(parameters, model.parameters)
        for task in (task for task in tasks if job.source(task) == source):
            said = classifier.answer(job, model, task, source.labels or ("score",))
            predictions[task.key] = said if task.labels else from_numbers(task, said.values)
    info = ModelInfo(
        description=f"{encoder.name}, fine-tuned separately on each task.",
        model=encoder.name,
        revision=encoder.revision,
        link=encoder.link or "",
        parameters=parameters,
        training=(
            f"{examples.describe(used)} Epochs: {recipe.epochs:g}; batch size: "
            f"{recipe.batch_size}; learning rate: {recipe.learning_rate:g}. The last weights are "
            "used, so nothing was chosen on dev."
        ),
        train_rows={task.key: rows for task, rows in used.items()},
    )
    return Outcome(predictions, skipped, info, backbone=encoder.backbone)


def _obstacle(task: Task) -> Notice | None:
    return (
        notice("It has more than two inputs.", code="unsupported_task")
        if len(task.inputs) > 2
        else None
    )


def _tuned(
    encoder: Checkpoint, task: Task, train: Examples, recipe: FineTuning, advance: Advance
) -> Path:
    """The fine-tuned model's folder. It appears whole, so a task that has one is finished."""
    settings = astuple(replace(recipe, encoder=encoder.revision))
    key = digest([settings, task.labels, train.rows, train.labels.tolist()]).hex()
    folder = cache_folder() / f"finetuned-{task.key}-{key}"
    if folder.is_dir():
        return folder
    scratch = folder.with_name(f".{folder.name}-{secrets.token_hex(4)}")
    try:
        with files.writing(folder):
            _train(encoder, task, train, recipe, scratch, advance)
            if not folder.is_dir():  # another process may have finished first
                scratch.rename(folder)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)
    return folder


def _train(
    encoder: Checkpoint,
    task: Task,
    train: Examples,
    recipe: FineTuning,
    folder: Path,
    advance: Advance,
) -> None:
    loading.silence_transformers()
    transformers.set_seed(recipe.seed)  # before the new head gets its first weights
    network, tokenizer = _with_new_head(encoder, task)
    most = min(recipe.max_tokens, tokenizer.model_max_length)
    tokens = tokenizer(*map(list, zip(*train.rows, strict=True)), truncation=True, max_length=most)
    columns = {**tokens, "labels": train.labels.astype(int if task.labels else float).tolist()}
    rows: Any = [
        dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
    ]
    device = torch.device(recipe.runtime.device)

    class Arguments(transformers.TrainingArguments):
        """Left alone, the Trainer takes every GPU, and multiplies the batch by their number."""

        @property
        def n_gpu(self) -> int:
            return min(super().n_gpu, 1)

    class Progress(transformers.TrainerCallback):
        def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
            advance(state.global_step, state.max_steps)

    trainer = transformers.Trainer(
        network,
        Arguments(
            str(folder),
            num_train_epochs=recipe.epochs,
            per_device_train_batch_size=recipe.batch_size,
            learning_rate=recipe.learning_rate,
            train_sampling_strategy="group_by_length",  # less padding: nearly twice as fast
            seed=recipe.seed,
            use_cpu=device.type == "cpu",
            bf16=recipe.runtime.precision == "bfloat16",
            fp16=recipe.runtime.precision == "float16",
            dataloader_pin_memory=device.type == "cuda",
            save_strategy="no",
            logging_strategy="no",
            disable_tqdm=True,
            report_to="none",
        ),
        train_dataset=rows,
        processing_class=tokenizer,
        callbacks=[Progress()],
    )
    trainer.remove_callback(transformers.PrinterCallback)  # it would write into the JSON output
    trainer.train()
    network.save_pretrained(folder)
    tokenizer.save_pretrained(folder)


def _with_new_head(encoder: Checkpoint, task: Task) -> tuple[Any, Any]:
    try:
        tokenizer = loading.load_tokenizer(encoder)
        network = transformers.AutoModelForSequenceClassification.from_pretrained(
            encoder.folder,
            dtype=torch.float32,  # half precision is for the arithmetic, not for the updates
            id2label=dict(enumerate(task.labels or ("score",))),
            label2id={label: n for n, label in enumerate(task.labels or ("score",))},
            problem_type="single_label_classification" if task.labels else "regression",
            ignore_mismatched_sizes=True,
            use_safetensors=True,
            trust_remote_code=False,
        )
    except InputError:
        raise
    except loading.LOAD_ERRORS as error:
        raise loading.unloadable(encoder, error) from error
    network.config.finetuning_task = task.key  # so that `predict` knows the saved model's task
    # Training pads. A decoder finds its last token by this id, and counts positions from the left.
    loading.ensure_pad_token(tokenizer)
    network.config.get_text_config().pad_token_id = tokenizer.pad_token_id
    if getattr(network.config, "summary_type", None) != "last":  # as XLNet's is
        tokenizer.padding_side = "right"
    return network, tokenizer
