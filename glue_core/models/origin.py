"""The record of how a model's predictions were made."""

import tomllib
from pathlib import Path
from typing import Any

from glue_core.store import ModelInfo


def with_known_facts(info: ModelInfo) -> ModelInfo:
    """With what known.toml says of the checkpoint's training."""
    cards = tomllib.loads(Path(__file__).with_name("known.toml").read_text(encoding="utf-8"))
    known = [card for card in cards["models"] if info.model in card["names"]]
    training = info.training or " ".join(card["training"] for card in known)
    notes = (*(card["note"] for card in known), *info.notes)
    return info.model_copy(update={"training": training, "notes": notes})


def joined(old: ModelInfo, new: ModelInfo) -> dict[str, Any]:
    """The fields that change when another command adds tasks, perhaps with a checkpoint each."""

    def both(first: str, second: str, between: str) -> str:
        return between.join(dict.fromkeys(filter(None, (*first.split(between), second))))

    training = old.training if new.training in old.training else f"{old.training} {new.training}"
    return {
        "command": both(old.command, new.command, " && "),
        "model": both(old.model, new.model, ", "),
        "revision": both(old.revision, new.revision, ", "),
        "training": training,
        "train_rows": {**old.train_rows, **new.train_rows},
        # Tasks from unlike baselines would make a false pair in the comparison of traits.
        "traits": old.traits if old.traits == new.traits else (),
        "notes": tuple(dict.fromkeys((*old.notes, *new.notes))),
    }
