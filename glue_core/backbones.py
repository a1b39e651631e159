"""The pretrained models that methods start from: one spelling for each, which hub names match."""

import csv
import difflib
from collections.abc import Iterable
from functools import cache

from glue_core import paths
from glue_core.errors import InputError
from glue_core.text import listed, squash

MOST_SUGGESTED = 3


def known(name: str) -> str | None:
    """Give the spelling of a backbone, from any of its names, with or without its owner."""
    return _spellings().get(_key(name))


def spelled(name: str) -> str:
    """Give the spelling of a backbone. One that is not known keeps its name."""
    return known(name) or name


def with_other_names(name: str) -> str:
    """Write a backbone's spelling with the names that it has on the hub, if those differ."""
    others = next((row["other_names"].split() for row in _rows() if row["name"] == name), [])
    return f"{name} ({', '.join(others)})" if others else name


def with_shape(model_type: object, layers: object, width: object, vocabulary: object) -> str | None:
    """Name the backbone that has this architecture, as a config.json gives it."""
    shape = f"{model_type}/{layers}/{width}/{vocabulary}"
    return next((row["name"] for row in _rows() if shape in row["shapes"].split()), None)


def unknown_backbone(name: str, choices: Iterable[str]) -> InputError:
    """Answer a name that is none of the choices with the nearest of them."""
    allowed = {_key(choice): choice for choice in choices}
    allowed |= {
        key: spelling for key, spelling in _spellings().items() if _key(spelling) in allowed
    }
    nearest = difflib.get_close_matches(_key(name), allowed, n=len(allowed) or 1, cutoff=0.5)
    nearest.sort(key=lambda key: _key(name) not in key and key not in _key(name))
    names = list(dict.fromkeys(allowed[key] for key in nearest))[:MOST_SUGGESTED]
    hint = f" The nearest known: {listed(names)}."
    if not names:
        hint = (
            f" Known ones include {listed(list(dict.fromkeys(allowed.values()))[:MOST_SUGGESTED])}."
        )
    return InputError(
        f"There is no backbone '{name}'.{hint if allowed else ''}", code="unknown_backbone"
    )


def _key(name: str) -> str:
    return squash(name.rstrip("/\\").replace("\\", "/").rpartition("/")[2])


@cache
def _spellings() -> dict[str, str]:
    return {
        _key(name): row["name"]
        for row in _rows()
        for name in (row["name"], *row["other_names"].split())
    }


@cache
def _rows() -> list[dict[str, str]]:
    with (paths.resources() / "data" / "backbones.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
