"""Read a run's backbone from the files that were saved with its model."""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

from glue_core import backbones
from glue_core.formats import limits
from glue_core.ingest import tracked
from glue_core.ingest.records import Upload

_CONFIGS = ("config.json", "adapter_config.json")
_NAME_KEYS = ("base_model_name_or_path", "_name_or_path")
_SHAPE_KEYS = (
    ("model_type",),
    ("num_hidden_layers", "n_layers"),
    ("hidden_size", "dim", "d_model"),
    ("vocab_size",),
)
_HUB_NAME = re.compile(r"\w[\w.-]{0,95}(/\w[\w.-]{0,95})?")
_IN_MODEL_CARD = re.compile(r"fine-tuned version of \[([^\]\s]{1,200})\]")


def backbones_by_folder(files: Iterable[Upload]) -> dict[str, str]:
    """Give the backbone for each folder that tells it. A name wins over a config's shape."""
    named: dict[str, str | None] = {}
    shaped: dict[str, str | None] = {}
    for file in (file for file in files if len(file.data) <= limits.MB):
        folder, _, name = file.name.rpartition("/")
        if name == "README.md":
            card = _IN_MODEL_CARD.search(file.data.decode(errors="replace"))
            named[folder] = named.get(folder) or _backbone(card and card[1])
        elif name in _CONFIGS or name.endswith(tracked.log_name("")):
            config = _object(file.data)
            named[folder] = named_in(config) or named.get(folder)
            shaped[folder] = shown_by(config) or shaped.get(folder)
    found = {folder: named[folder] or shaped.get(folder) for folder in named}
    return {folder: backbone for folder, backbone in found.items() if backbone}


def named_in(config: Mapping[str, Any]) -> str | None:
    """Give the backbone that a config names. Recent releases of transformers name none."""
    return next(filter(None, (_backbone(config.get(key)) for key in _NAME_KEYS)), None)


def shown_by(config: Mapping[str, Any]) -> str | None:
    """Give the known backbone that has a config's type, depth, width and vocabulary."""
    shape = (next((config[key] for key in keys if key in config), None) for keys in _SHAPE_KEYS)
    return backbones.with_shape(*shape)


def backbone_of(file: str, by_folder: dict[str, str]) -> str | None:
    """Give the backbone that is named in a file's folder, or in the nearest one above it."""
    parts = file.split("/")[:-1]
    folders = ("/".join(parts[:depth]) for depth in range(len(parts), -1, -1))
    return next((by_folder[folder] for folder in folders if folder in by_folder), None)


def _backbone(name: object) -> str | None:
    """A path on the user's machine says nothing, unless it ends in a known backbone."""
    if not isinstance(name, str):
        return None
    is_on_the_hub = _HUB_NAME.fullmatch(name) and "checkpoint" not in name
    return backbones.known(name) or (name if is_on_the_hub else None)


def _object(data: bytes) -> dict[str, Any]:
    """A damaged config stops nothing: the run then has no backbone."""
    try:
        parsed = json.loads(data)
    except (ValueError, RecursionError):
        return {}
    return parsed if isinstance(parsed, dict) else {}
