"""Train one network on one task or many, on the paper's schedule, stopping on held-out rows."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from glue_core.benchmark import Task
from glue_core.errors import InputError
from glue_core.models import examples
from glue_core.models.cache import Advance, Texts, digest
from glue_core.models.examples import Examples
from glue_core.models.job import from_numbers, from_probabilities
from glue_core.models.neural import batching, snapshot
from glue_core.models.neural.network import HeadShape, Network
from glue_core.models.neural.settings import Architecture, Schedule
from glue_core.models.neural.snapshot import Standing
from glue_core.models.neural.vectors import Vectors
from glue_core.models.runtime import Runtime
from glue_core.notices import fix
from glue_core.predictions import Predictions

# The paper's rule: divide the rate by 5 at a check that fails to improve, and stop below 1e-5
# or after 5 such checks in a row.
DECAY, LOWEST_RATE, PATIENCE = 5, 1e-5, 5
GRADIENT_NORM = 5.0
FEWEST_UPDATES = 30  # between checks, so that a small task is not judged on a few steps


@dataclass(frozen=True)
class Setup:
    vectors: Vectors
    architecture: Architecture
    schedule: Schedule
    runtime: Runtime


@dataclass(frozen=True)
class Learner:
    """A network, with the mean and spread that standardise each regression task's labels."""

    setup: Setup
    network: Network
    scales: Mapping[Task, tuple[float, float]]

    def outputs(self, source: Task, rows: Sequence[Texts]) -> Tensor:
        """Run the network on one batch."""
        runtime, most = self.setup.runtime, self.setup.architecture.max_tokens
        inputs = batching.pad(self.setup.vectors, rows, most, runtime.device)
        # Training in float16 would need loss scaling, so only bfloat16 is used for it.
        halved = runtime.precision == "bfloat16"
        with torch.autocast(torch.device(runtime.device).type, torch.bfloat16, enabled=halved):
            outputs: Tensor = self.network(source.key, inputs)
        return outputs

    def loss(self, source: Task, outputs: Tensor, gold: Examples) -> Tensor:
        """Compute a batch's loss, for classification or regression."""
        labels = torch.tensor(gold.labels.tolist(), device=outputs.device)
        if source not in self.scales:
            return functional.cross_entropy(outputs, labels)
        mean, spread = self.scales[source]
        return functional.mse_loss(outputs[:, 0], (labels - mean) / spread)

    @torch.no_grad()
    def infer(self, source: Task, rows: Sequence[Texts]) -> Tensor:
        """Run the network on any number of rows, without training it."""
        self.network.eval()
        batches = batching.by_length(rows, range(len(rows)), self.setup.schedule.batch_size)
        outputs = torch.cat([self.outputs(source, [rows[i] for i in b]).cpu() for b in batches])
        return outputs[torch.tensor([i for batch in batches for i in batch]).argsort()]

    def predictions(self, source: Task, outputs: Tensor) -> Predictions:
        """Turn the network's outputs into predictions."""
        if source not in self.scales:
            return from_probabilities(outputs.softmax(-1).numpy())
        mean, spread = self.scales[source]
        return from_numbers(source, outputs[:, 0].numpy() * spread + mean)


def train(
    setup: Setup,
    fit: Mapping[Task, Examples],
    held: Mapping[Task, Examples],
    folder: Path,
    advance: Advance,
) -> Learner:
    """The network as it was at its best check. Goes on from the last check that was saved."""
    schedule = setup.schedule
    learner = _untrained(setup, fit)
    network = learner.network
    optimizer = torch.optim.Adam(network.parameters(), schedule.learning_rate, fused=True)
    path = folder / f"{_identity(setup, fit, held)}.safetensors"
    standing, best = snapshot.restore(path, network, optimizer) or (
        Standing(schedule.learning_rate),
        {},
    )
    one_pass = math.ceil(sum(map(len, fit.values())) / schedule.batch_size)
    updates = schedule.check_every or max(one_pass, FEWEST_UPDATES)
    weights, most = batching.loss_weights(fit), updates * schedule.max_checks
    while not finished(standing, schedule):
        # Seeded afresh at each check, so that a resumed run equals an unbroken one.
        random = np.random.default_rng([schedule.seed, standing.checks])
        torch.manual_seed(int(random.integers(2**32)))
        optimizer.param_groups[0]["lr"] = standing.learning_rate
        network.train()
        batches = islice(batching.draw(fit, schedule.batch_size, random), updates)
        for update, (task, batch) in enumerate(batches):
            advance(standing.checks * updates + update, most)
            optimizer.zero_grad()
            loss = weights[task] * learner.loss(task, learner.outputs(task, batch.rows), batch)
            torch.autograd.backward(loss)
            torch.nn.utils.clip_grad_norm_(network.parameters(), GRADIENT_NORM)
            optimizer.step()
        standing = after_check(standing, _check(learner, held))
        if standing.misses == 0:
            best = {name: tensor.clone() for name, tensor in network.state_dict().items()}
        snapshot.write(path, standing, network, best, optimizer)
    advance(most, most)
    network.load_state_dict(best)
    return learner


def after_check(standing: Standing, result: tuple[float, float]) -> Standing:
    """Record a validation result, and lower the learning rate if it is no better."""
    checked = replace(standing, checks=standing.checks + 1)
    if result > standing.best:
        return replace(checked, best=result, misses=0)
    slower = standing.learning_rate / DECAY
    return replace(checked, learning_rate=slower, misses=standing.misses + 1)


def finished(standing: Standing, schedule: Schedule) -> bool:
    """Say whether the training has stalled or used up its checks."""
    stalled = standing.misses >= PATIENCE or standing.learning_rate < LOWEST_RATE
    return standing.checks >= schedule.max_checks or (standing.checks > 0 and stalled)


def _untrained(setup: Setup, fit: Mapping[Task, Examples]) -> Learner:
    torch.manual_seed(setup.schedule.seed)
    heads = {task.key: HeadShape(len(task.inputs), len(task.labels) or 1) for task in fit}
    scales = {
        task: (float(rows.labels.mean()), float(rows.labels.std()) or 1.0)
        for task, rows in fit.items()
        if task.kind == "regression"
    }
    network = Network(setup.architecture, setup.vectors.width, heads)
    return Learner(setup, network.to(setup.runtime.device), scales)


def _check(learner: Learner, held: Mapping[Task, Examples]) -> tuple[float, float]:
    """The macro-average of the held-out scores, and the negated loss to break ties."""
    scores, losses = [], []
    for task, rows in held.items():
        outputs = learner.infer(task, rows.rows)
        if not outputs.isfinite().all():
            raise InputError(
                f"Training on {task.name} diverged.",
                fix("To lower the learning rate,", learning_rate=None),
            )
        scores.append(examples.score(task, rows.labels, learner.predictions(task, outputs).values))
        losses.append(float(learner.loss(task, outputs, rows)))
    return float(np.mean(scores)), -float(np.mean(losses))


def _identity(setup: Setup, fit: Mapping[Task, Examples], held: Mapping[Task, Examples]) -> str:
    """Everything that the weights depend on. Raising `max_checks` starts anew too."""
    data = [
        (task.key, part[task].rows, part[task].labels.tolist())
        for task in fit
        for part in (fit, held)
    ]
    settings = [asdict(setup.architecture), asdict(setup.schedule), setup.runtime.precision]
    return digest([setup.vectors.identity, settings, data]).hex()
