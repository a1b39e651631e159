"""Turn rows of text into padded batches of frozen vectors, and draw batches for training."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from glue_core.benchmark import Task
from glue_core.models.cache import Texts
from glue_core.models.examples import Examples
from glue_core.models.neural.network import Sentences
from glue_core.models.neural.vectors import Vectors

# Rows are sorted by length within this many batches: little padding, yet mixed batches.
_POOL = 20


def pad(vectors: Vectors, rows: Sequence[Texts], max_tokens: int, device: str) -> list[Sentences]:
    """One padded batch for each of the rows' inputs."""
    inputs = []
    for column in zip(*rows, strict=True):
        matrices = [matrix[:max_tokens] for matrix in vectors.of(column)]
        lengths = torch.tensor([len(matrix) for matrix in matrices])
        padded = np.zeros((len(rows), int(lengths.max()), vectors.width), matrices[0].dtype)
        for row, matrix in enumerate(matrices):
            padded[row, : len(matrix)] = matrix
        mask = torch.arange(padded.shape[1]) < lengths[:, None]
        inputs.append(Sentences(torch.from_numpy(padded).to(device).float(), mask.to(device)))
    return inputs


def by_length(rows: Sequence[Texts], positions: Sequence[int], size: int) -> list[list[int]]:
    """`positions` in batches of rows of like length."""
    order = sorted(positions, key=lambda i: sum(map(len, rows[i])))
    return [order[start : start + size] for start in range(0, len(order), size)]


def draw(
    train: Mapping[Task, Examples], size: int, random: np.random.Generator
) -> Iterator[tuple[Task, Examples]]:
    """Batches without end, each from a task drawn in proportion to its training rows."""
    tasks = list(train)
    rows = np.array([len(train[task]) for task in tasks])
    streams = [_passes(train[task], size, random) for task in tasks]
    while True:
        drawn = random.choice(len(tasks), p=rows / rows.sum())
        yield tasks[drawn], next(streams[drawn])


def loss_weights(train: Mapping[Task, Examples]) -> dict[Task, float]:
    """Inverse to a task's size, as in the paper; scaled so that the mean over updates is 1."""
    total = sum(map(len, train.values()))
    return {task: total / (len(train) * len(examples)) for task, examples in train.items()}


def _passes(examples: Examples, size: int, random: np.random.Generator) -> Iterator[Examples]:
    while True:
        order = random.permutation(len(examples)).tolist()
        pools = [
            order[start : start + size * _POOL] for start in range(0, len(order), size * _POOL)
        ]
        batches = [batch for pool in pools for batch in by_length(examples.rows, pool, size)]
        for chosen in random.permutation(len(batches)):
            yield examples.take(batches[chosen])
