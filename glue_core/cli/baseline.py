"""`glueboard baseline`: train a baseline and save the run."""

from pathlib import Path
from typing import Annotated, Any

import typer

from glue_core.cli import options, running

_NAMES = (
    "majority, tfidf, hypothesis-only, cbow, sentence-encoder, bilstm-singletask, "
    "bilstm-multitask or finetune. You can add -attention, -contextual or both to a BiLSTM's name."
)


def _flag(meaning: str, **limits: Any) -> Any:
    return typer.Option(help=meaning, rich_help_panel="Training", **limits)


def baseline(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="NAME", help=_NAMES)],
    tasks: options.Tasks = None,
    split: running.Split = "dev",
    train_rows: Annotated[
        int | None,
        _flag(
            "Maximum training examples per task; 0 uses all. Default: 12,000; 100,000 for "
            "TF-IDF; all for finetune.",
            min=0,
        ),
    ] = None,
    encoder: Annotated[
        str | None,
        _flag(
            "The pretrained model to fine-tune (default: bert-base-uncased), or that provides the "
            "embeddings (default: all-MiniLM-L6-v2)."
        ),
    ] = None,
    word_vectors: Annotated[Path | None, _flag("A GloVe-format file of word vectors.")] = None,
    layers: Annotated[int | None, _flag("Number of BiLSTM layers. Default: 1.", min=1)] = None,
    hidden: Annotated[
        int | None, _flag("BiLSTM hidden size per direction. Default: 128.", min=1)
    ] = None,
    head_hidden: Annotated[
        int | None, _flag("Hidden size of each task's head. Default: 512.", min=1)
    ] = None,
    dropout: Annotated[float | None, _flag("Dropout rate. Default: 0.2.", min=0, max=0.95)] = None,
    max_tokens: Annotated[
        int | None,
        _flag(
            "Truncate each sentence to this many tokens. Default: 40. For finetune, it "
            "limits a whole example. Default: 128.",
            min=1,
        ),
    ] = None,
    learning_rate: Annotated[
        float | None, _flag("Initial learning rate for Adam. Default: 0.001, or 2e-5 for finetune.")
    ] = None,
    batch_size: Annotated[
        int | None, _flag("Examples per training step. Default: 64, or 32 for finetune.", min=1)
    ] = None,
    epochs: Annotated[
        float | None, _flag("For finetune: passes over the training set. Default: 3.")
    ] = None,
    check_every: Annotated[
        int | None,
        _flag(
            "Training steps between evaluations on held-out examples. Default: one epoch.", min=1
        ),
    ] = None,
    max_checks: Annotated[
        int | None,
        _flag("Stop after this many evaluations. Default: 5, or 15 without a BiLSTM.", min=1),
    ] = None,
    seed: Annotated[
        int | None, _flag("Random seed for training. Default: 0.", min=0, max=2**32 - 1)
    ] = None,
    device: running.Device = None,
    precision: running.Precision = None,
    name: options.Name = None,
    group: options.Group = None,
    metadata: options.Set = None,
    into: options.Into = None,
    replace: options.Replace = False,
    benchmark: options.Benchmark = "glue",
    as_json: options.Json = False,
) -> None:
    """Train a baseline model, and save the run."""
    from glue_core.models import baselines

    offered = {
        "train_rows": train_rows,
        "encoder": encoder,
        "word_vectors": word_vectors,
        "layers": layers,
        "hidden": hidden,
        "head_hidden": head_hidden,
        "dropout": dropout,
        "max_tokens": max_tokens,
        "learning_rate": learning_rate,
        "batch_size": batch_size,
        "epochs": epochs,
        "check_every": check_every,
        "max_checks": max_checks,
        "seed": seed,
        "device": device,
        "precision": precision,
    }
    settings = {setting: value for setting, value in offered.items() if value is not None}
    baselines.check(kind, settings)
    wish = baselines.usual_name(kind, settings)
    running.run_and_save(context, wish, lambda job: baselines.run(job, kind, settings))
