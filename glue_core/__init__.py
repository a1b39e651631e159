"""Glueboard: score, save and compare predictions on GLUE.

>>> import glue_core
>>> glue_core.score({"sst2": predictions}).tasks["sst2"].score  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from glue_core.errors import InputError

if TYPE_CHECKING:
    from glue_core.api import add, board, check, compare, diagnose, edit, examples, score, scores
    from glue_core.integrations import track

__all__ = [
    "InputError",
    "add",
    "board",
    "check",
    "compare",
    "diagnose",
    "edit",
    "examples",
    "score",
    "scores",
    "track",
]


def __getattr__(name: str) -> Any:
    """The functions are loaded on first use, so that importing any part of the package is quick."""
    if name in __all__:
        module = "integrations" if name == "track" else "api"
        return getattr(import_module(f"glue_core.{module}"), name)
    raise AttributeError(f"module 'glue_core' has no attribute '{name}'")


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
