"""Score a fixed list of answers with a language model.

The answers' tokens form a tree. At each fork the model chooses among the tokens that continue
some answer, and an answer's probability is the product of its choices. This is decoding held to
the label words: it cannot give a stray answer, it does not favour short ones, and answers that
differ in their first token cost one decoder step.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

Tokens = tuple[int, ...]


@dataclass(frozen=True)
class Fork:
    """A point where answers part: `tokens[choices[i]]` continues answer `answers[i]`."""

    prefix: Tokens
    tokens: list[int]
    answers: list[int]
    choices: list[int]


def find_forks(answers: Sequence[Tokens]) -> list[Fork]:
    """The forks of answers that each end in the end-of-text token."""
    forks = []
    for prefix in sorted({answer[:n] for answer in answers for n in range(len(answer))}):
        depth = len(prefix)
        below = [i for i, a in enumerate(answers) if a[:depth] == prefix and len(a) > depth]
        tokens = sorted({answers[i][depth] for i in below})
        if len(tokens) > 1:
            choices = [tokens.index(answers[i][depth]) for i in below]
            forks.append(Fork(prefix, tokens, below, choices))
    return forks


def answer_probabilities(
    answers: Sequence[Tokens], rows: int, logits_along: Callable[[Tokens], torch.Tensor]
) -> NDArray[np.float32]:
    """Rows by answers. `logits_along(path)` gives the logits after each prefix of `path`."""
    total = torch.zeros(rows, len(answers))
    passes: dict[Tokens, torch.Tensor] = {}
    # Deepest first: one pass along a path also serves every fork on the way.
    for fork in sorted(find_forks(answers), key=lambda fork: -len(fork.prefix)):
        depth = len(fork.prefix)
        path = next((p for p in passes if p[:depth] == fork.prefix), fork.prefix)
        if path not in passes:
            passes[path] = logits_along(path)
        chosen = passes[path][:, depth, fork.tokens].float().log_softmax(-1).cpu()
        total[:, fork.answers] += chosen[:, fork.choices]
    return total.exp().numpy()


@torch.inference_mode()
def score_text_to_text(model: Any, batch: Any, answers: Sequence[Tokens]) -> NDArray[np.float32]:
    """Answer probabilities from an encoder-decoder model, which reads each prompt once."""
    mask = batch["attention_mask"]
    encoded = model.get_encoder()(input_ids=batch["input_ids"], attention_mask=mask)
    start = model.generation_config.decoder_start_token_id

    def logits_along(path: Tokens) -> torch.Tensor:
        written = torch.tensor([[start, *path]] * len(mask), device=mask.device)
        logits: torch.Tensor = model(
            encoder_outputs=encoded, attention_mask=mask, decoder_input_ids=written, use_cache=False
        ).logits
        return logits

    return answer_probabilities(answers, len(mask), logits_along)


@torch.inference_mode()
def score_causal(model: Any, batch: Any, answers: Sequence[Tokens]) -> NDArray[np.float32]:
    """Answer probabilities from a decoder-only model; `batch` is padded on the left."""
    prompts, mask = batch["input_ids"], batch["attention_mask"]

    def logits_along(path: Tokens) -> torch.Tensor:
        written = prompts.new_tensor([path] * len(mask))
        seen = torch.cat([mask, torch.ones_like(written)], dim=1)
        logits: torch.Tensor = model(
            input_ids=torch.cat([prompts, written], dim=1),
            attention_mask=seen,
            position_ids=(seen.cumsum(1) - 1).clamp(min=0),
            logits_to_keep=len(path) + 1,
            use_cache=False,
        ).logits
        return logits[:, -len(path) - 1 :]

    return answer_probabilities(answers, len(mask), logits_along)
