"""The sizes and training settings of the neural baselines; the defaults suit two cores."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from glue_core.models.runtime import Runtime

Reads = Literal["words", "contextual", "sentences"]


@dataclass(frozen=True)
class Architecture:
    """`layers` is 0 for a frozen sentence encoder; `hidden` counts one direction."""

    layers: int = 1
    hidden: int = 128
    head_hidden: int = 512
    dropout: float = 0.2
    attention: bool = False
    max_tokens: int = 40


@dataclass(frozen=True)
class Schedule:
    """`check_every` counts updates; None means one pass over the training rows."""

    learning_rate: float = 1e-3
    batch_size: int = 64
    check_every: int | None = None
    max_checks: int = 5
    seed: int = 0


@dataclass(frozen=True)
class Recipe:
    """One neural baseline. `word_vectors`, a GloVe-format file, takes the place of `encoder`."""

    reads: Reads = "words"
    multitask: bool = False
    encoder: str = "sentence-transformers/all-MiniLM-L6-v2"
    word_vectors: Path | None = None
    train_rows: int = 12_000
    architecture: Architecture = field(default_factory=Architecture)
    schedule: Schedule = field(default_factory=Schedule)
    runtime: Runtime = field(default_factory=Runtime)

    @property
    def traits(self) -> tuple[str, ...]:
        """What the dashboard pairs runs by: two that differ in one trait show its gain."""
        holds = {
            "bilstm": self.architecture.layers > 0,
            "multitask": self.multitask,
            "attention": self.architecture.attention,
            "contextual": self.reads == "contextual",
        }
        return tuple(trait for trait, held in holds.items() if held)


@dataclass(frozen=True)
class FineTuning:
    """The recipe of Devlin et al. (2019), with the defaults of transformers' run_glue.py."""

    encoder: str = "google-bert/bert-base-uncased"
    epochs: float = 3
    batch_size: int = 32
    learning_rate: float = 2e-5
    max_tokens: int = 128  # of a whole example
    train_rows: int = 0
    seed: int = 0
    runtime: Runtime = field(default_factory=Runtime)
