"""Where and how torch runs, and what to say when it is not installed."""

from dataclasses import dataclass
from importlib.util import find_spec
from typing import Literal

from glue_core.errors import InputError

Precision = Literal["float32", "bfloat16", "float16"]
Activation = Literal["sigmoid", "none"]


@dataclass(frozen=True)
class Runtime:
    """The settings of inference with a pretrained model."""

    device: str = "cpu"
    precision: Precision = "float32"
    max_length: int = 512
    batch_tokens: int = 2048


def require(*packages: str, extra: str = "models") -> None:
    """Stop with the way to install an extra unless `packages` can be imported."""
    if missing := [package for package in packages if find_spec(package) is None]:
        raise InputError(
            f"This needs {' and '.join(missing)}, from Glueboard's optional `{extra}` extra. "
            f"Install it with: pip install 'glueboard[{extra}]' (in a checkout: "
            f"pip install -e '.[{extra}]')."
        )


def check_device(device: str) -> None:
    """Fail before a model is downloaded if torch cannot use `device`."""
    import torch

    try:
        torch.zeros(1, device=device).item()
    except (RuntimeError, AssertionError, ImportError) as error:
        reason = str(error).splitlines()[0]
        raise InputError(
            f"The device {device} cannot be used here ({reason}). Try cpu, cuda, cuda:1 or mps."
        ) from error
