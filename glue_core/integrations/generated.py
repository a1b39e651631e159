"""Turn the tokens that a Seq2SeqTrainer generates into answers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.formats.table import cells_of, quoted
from glue_core.ingest.free_text import extract
from glue_core.predictions import is_invalid


def tokenizer_of(trainer: Any) -> Any:
    """Get the tokenizer that decodes the answers, or None if the Trainer generates none."""
    config = getattr(trainer.model, "config", None)
    # A decoder alone is given the true label as a part of its input.
    is_encoder_decoder = getattr(config, "is_encoder_decoder", False)
    if not (is_encoder_decoder and getattr(trainer.args, "predict_with_generate", False)):
        return None
    for tokenizer in (trainer.processing_class, getattr(trainer.data_collator, "tokenizer", None)):
        if hasattr(tokenizer, "batch_decode"):
            return tokenizer
    raise InputError(
        "The Trainer has no tokenizer to decode its answers with. Pass it as processing_class.",
        code="no_tokenizer",
    )


def decoded(rows: Any, tokenizer: Any) -> list[str]:
    """Decode rows of token ids, which Trainer pads with -100."""
    tokens = [[int(token) for token in row if token >= 0] for row in rows]
    return [text.strip() for text in tokenizer.batch_decode(tokens, skip_special_tokens=True)]


def answers_in(texts: list[str], task: Task) -> NDArray[Any]:
    """Read texts as classes or numbers, by the rules with which `add` reads them later."""
    return extract(task, cells_of(texts), {}).values


def true_labels(rows: Any, tokenizer: Any, task: Task) -> NDArray[Any]:
    """Read the targets as classes or numbers. Each must be one."""
    texts = decoded(rows, tokenizer)
    labels = answers_in(texts, task)
    if is_invalid(labels).any():
        expected = f"one of {', '.join(task.labels)}" if task.labels else "the score"
        raise InputError(
            f"The target {quoted(texts[int(np.argmax(is_invalid(labels)))])} is no label of "
            f"{task.name}. Make each target {expected}.",
            code="unknown_target",
        )
    return labels
