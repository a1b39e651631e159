"""`glueboard baseline`: train a baseline and save the run."""

from pathlib import Path
from typing import Annotated, Any

import typer

from glue_core.cli import options, running

_NAMES = (
    "majority, tfidf, hypothesis-only, cbow, sentence-encoder, bilstm-singletask or "
    "bilstm-multitask. A BiLSTM's name may go on with -attention, -contextual or both."
)


def _flag(meaning: str, **limits: Any) -> Any:
    return typer.Option(help=meaning, rich_help_panel="Training", **limits)


def baseline(
    context: typer.Context,
    kind: Annotated[str, typer.Argument(metavar="NAME", help=_NAMES)],
    tasks: options.Tasks = None,
    split: running.Split = "dev",
    train_rows: Annotated[
        int | None, _flag("Most rows a task; 0 is all. 12,000, or 100,000 for TF-IDF.", min=0)
    ] = None,
    encoder: Annotated[
        str | None, _flag("The pretrained model that gives the vectors: all-MiniLM-L6-v2.")
    ] = None,
    word_vectors: Annotated[Path | None, _flag("A GloVe-format file of word vectors.")] = None,
    layers: Annotated[int | None, _flag("BiLSTM layers: 1.", min=1)] = None,
    hidden: Annotated[int | None, _flag("BiLSTM units each way: 128.", min=1)] = None,
    head_hidden: Annotated[int | None, _flag("Units in a task's head: 512.", min=1)] = None,
    dropout: Annotated[float | None, _flag("0.2 by default.", min=0, max=0.95)] = None,
    max_tokens: Annotated[int | None, _flag("Tokens read of a sentence: 40.", min=1)] = None,
    learning_rate: Annotated[float | None, _flag("Adam's starting rate: 0.001.")] = None,
    batch_size: Annotated[int | None, _flag("Rows an update: 64.", min=1)] = None,
    check_every: Annotated[
        int | None, _flag("Updates between checks on held-out rows: one pass.", min=1)
    ] = None,
    max_checks: Annotated[
        int | None, _flag("Stop after this many checks: 5, or 15 without a BiLSTM.", min=1)
    ] = None,
    seed: Annotated[int | None, _flag("0 by default.", min=0, max=2**32 - 1)] = None,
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
    """Train a baseline on the corpus, and save the run."""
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
        "check_every": check_every,
        "max_checks": max_checks,
        "seed": seed,
        "device": device,
        "precision": precision,
    }
    settings = {setting: value for setting, value in offered.items() if value is not None}
    baselines.check(kind, settings)
    wish = kind if seed is None else f"{kind}-seed{seed}"
    running.run_and_save(context, wish, lambda job: baselines.run(job, kind, settings))
