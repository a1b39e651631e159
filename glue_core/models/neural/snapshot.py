"""Save training after each check and take it up again, as one safetensors file."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load, save
from torch import Tensor, nn

from glue_core import files


@dataclass(frozen=True)
class Standing:
    """How far training has come. `best` is a held-out score, then the negated loss for ties."""

    learning_rate: float
    checks: int = 0
    misses: int = 0
    best: tuple[float, ...] = ()


def write(
    path: Path,
    standing: Standing,
    network: nn.Module,
    best: dict[str, Tensor],
    optimizer: torch.optim.Optimizer,
) -> None:
    """Save the state of the training, so that it can be resumed."""
    parts = {"now": network.state_dict(), "best": best}
    parts |= {str(place): state for place, state in optimizer.state_dict()["state"].items()}
    tensors = {
        f"{part}/{name}": tensor.detach().cpu().clone()
        for part, named in parts.items()
        for name, tensor in named.items()
    }
    files.write_atomically(path, save(tensors, {"standing": json.dumps(asdict(standing))}))


def restore(
    path: Path, network: nn.Module, optimizer: torch.optim.Optimizer
) -> tuple[Standing, dict[str, Tensor]] | None:
    """Put the network and optimizer back; None if there is no whole snapshot to go on from."""
    try:
        tensors = load(path.read_bytes())
        with safe_open(path, "pt") as file:
            standing = json.loads(file.metadata()["standing"])
    except (OSError, SafetensorError):
        return None
    parts: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        part, _, name = key.partition("/")
        parts.setdefault(part, {})[name] = tensor.clone()
    network.load_state_dict(parts.pop("now"))
    best = parts.pop("best")
    moments = {int(place): state for place, state in parts.items()}
    optimizer.load_state_dict({**optimizer.state_dict(), "state": moments})
    return Standing(**{**standing, "best": tuple(standing["best"])}), best
