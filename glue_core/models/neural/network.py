"""The GLUE paper's networks: an encoder, pair features, and one MLP head a task."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import torch
from torch import Tensor, nn

from glue_core.models.neural.settings import Architecture


@dataclass(frozen=True)
class Sentences:
    """A padded batch: `vectors` is rows by tokens by width, `mask` is true on real tokens."""

    vectors: Tensor
    mask: Tensor


@dataclass(frozen=True)
class HeadShape:
    inputs: int
    outputs: int


class BiLSTM(nn.Module):
    """A stacked bidirectional LSTM whose states do not depend on padding.

    Packed sequences would give the same, but they bypass the CPU's fused LSTM kernel. So each
    direction is its own LSTM, and the backward one reads each sentence reversed in place.
    """

    def __init__(self, width: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        widths = [width] + [2 * hidden] * (layers - 1)
        self.ahead = nn.ModuleList(nn.LSTM(w, hidden, batch_first=True) for w in widths)
        self.back = nn.ModuleList(nn.LSTM(w, hidden, batch_first=True) for w in widths)
        self.dropout = nn.Dropout(dropout)

    def forward(self, sentences: Sentences) -> Sentences:
        """Encode each word with its context on both sides."""
        states, mask = sentences.vectors, sentences.mask
        rows = torch.arange(len(mask), device=mask.device)[:, None]
        places = torch.arange(mask.shape[1], device=mask.device)
        mirror = torch.where(mask, mask.sum(1, keepdim=True) - 1 - places, places)
        for ahead, back in zip(self.ahead, self.back, strict=True):
            # One dropout mask a sentence (Gal and Ghahramani, 2016): far fewer random draws.
            states = states * self.dropout(torch.ones_like(states[:, :1]))
            backward = back(states[rows, mirror])[0][rows, mirror]
            states = torch.cat([ahead(states)[0], backward], dim=-1)
        return Sentences(states, mask)


class Network(nn.Module):
    """With no BiLSTM layers, a sentence arrives as one frozen vector and only heads are trained."""

    def __init__(self, shape: Architecture, width: int, heads: Mapping[str, HeadShape]) -> None:
        super().__init__()
        encoded = 2 * shape.hidden if shape.layers else width
        attends = shape.attention and any(head.inputs == 2 for head in heads.values())
        self.encoder = (
            BiLSTM(width, shape.hidden, shape.layers, shape.dropout) if shape.layers else None
        )
        self.reader = BiLSTM(2 * encoded, shape.hidden, 1, shape.dropout) if attends else None
        self.tasks = list(heads)
        self.heads = nn.ModuleList(_head(shape, encoded, head) for head in heads.values())

    def forward(self, task: str, inputs: Sequence[Sentences]) -> Tensor:
        """Compute a task's outputs for a batch."""
        states = [self.encoder(sentences) if self.encoder else sentences for sentences in inputs]
        if self.reader and len(states) == 2:
            first, second = states
            states = [self.reader(attend(first, second)), self.reader(attend(second, first))]
        features = pair_features([max_pool(sentences) for sentences in states])
        outputs: Tensor = self.heads[self.tasks.index(task)](features)
        return outputs.float()


def attend(reader: Sentences, other: Sentences) -> Sentences:
    """Each state of `reader`, joined to its dot-product attention context in `other`."""
    scores = reader.vectors @ other.vectors.transpose(1, 2)
    weights = scores.masked_fill(~other.mask[:, None], -torch.inf).softmax(-1)
    return Sentences(torch.cat([reader.vectors, weights @ other.vectors], dim=-1), reader.mask)


def max_pool(sentences: Sentences) -> Tensor:
    """Take each sentence's maximum over its words."""
    return sentences.vectors.masked_fill(~sentences.mask[..., None], -torch.inf).max(1).values


def pair_features(vectors: Sequence[Tensor]) -> Tensor:
    """`[u; v; |u-v|; u*v]`; with more inputs, the last two parts come for every pair."""
    pairs = [part for u, v in combinations(vectors, 2) for part in ((u - v).abs(), u * v)]
    return torch.cat([*vectors, *pairs], dim=-1)


def _head(shape: Architecture, width: int, head: HeadShape) -> nn.Module:
    # n inputs give n vectors and n(n-1) pair parts.
    return nn.Sequential(
        nn.Linear(width * head.inputs**2, shape.head_hidden),
        nn.ReLU(),
        nn.Dropout(shape.dropout),
        nn.Linear(shape.head_hidden, head.outputs),
    )
