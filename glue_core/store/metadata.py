"""Text and numbers that a user puts on a run, such as trainable parameters or latency."""

import math
import re
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral, Real
from statistics import fmean
from typing import Any

import numpy as np

from glue_core.errors import InputError

Value = int | float | str
Metadata = dict[str, Value]

MAX_KEYS, MAX_KEY, MAX_TEXT = 100, 60, 500
# As JSON writes one, or with the leading 0 left out. So 007, 1,200 and the hash 1234e56 are text.
_NUMBER = re.compile(
    r"-?((0|[1-9][0-9]{0,18})(\.[0-9]+)?|\.[0-9]+)([eE]([+-][0-9]{1,3}|0?[0-9]|1[0-2]))?"
)
_COUNT = re.compile(
    r"([0-9]{1,3}(?:,[0-9]{3})+|[0-9]{1,16}(?:\.[0-9]+)?(?:e[0-9]{1,2})?) ?([kmbt]?)"
)


def parse(settings: Iterable[str]) -> Metadata:
    """`KEY=VALUE` items. A value that looks like a number is one, unless it is in double quotes."""
    parsed: Metadata = {}
    for setting in settings:
        key, _, text = (part.strip() for part in setting.partition("="))
        if not (key and text):
            raise InputError(f"'{setting}' is not KEY=VALUE. Write it like latency_ms=12.5.")
        if key in parsed:
            raise InputError(f"The metadata key '{key}' is given twice. Give it once.")
        parsed[key] = text[1:-1] if re.fullmatch(r'".*"', text) else as_number(text)
    return parsed


def as_number(value: Value) -> Value:
    """The number that a text spells, or else the value as it is."""
    if isinstance(value, str) and _NUMBER.fullmatch(value) and math.isfinite(float(value)):
        return int(value) if value.lstrip("-").isdigit() else float(value)
    return value


def as_count(value: Value | None) -> int | None:
    """The whole number that a value is or spells, as in `294912` or `0.3M`; else None."""
    if not isinstance(value, str):
        return None if value is None else round(value)
    if not (found := _COUNT.fullmatch(value.casefold().replace("_", "").strip())):
        return None
    return round(float(found[1].replace(",", "")) * 1000.0 ** " kmbt".index(found[2] or " "))


def written(metadata: Mapping[str, Value]) -> list[str]:
    """The items that `parse` reads back as this."""
    plain = {key: f"{key}={value}" for key, value in metadata.items() if str(value).strip()}
    return [
        plain[key] if key in plain and parse([plain[key]])[key] == value else f'{key}="{value}"'
        for key, value in metadata.items()
    ]


def checked(changes: Any) -> dict[str, Value | None]:
    """Check the user's metadata. A value of None removes its key."""
    if changes is None:
        return {}
    if not hasattr(changes, "items"):  # a mapping, or a Series
        raise InputError("Metadata must be a dict, such as {'latency_ms': 12.5}.")
    return {_key(key): _value(key, value) for key, value in changes.items()}


def merged(old: Mapping[str, Value], changes: object) -> Metadata:
    """With a user's changes. None removes a key."""
    new = {**old, **checked(changes)}
    kept = {key: value for key, value in new.items() if value is not None}
    if len(kept) > MAX_KEYS:
        raise InputError(f"A run can have up to {MAX_KEYS} metadata keys. Remove some.")
    return kept


def pooled(seeds: Sequence[Mapping[str, Value]]) -> Metadata:
    """A group's: what its seeds agree on, else the mean of numbers or each different text."""
    group: Metadata = {}
    for key in dict.fromkeys(key for seed in seeds for key in seed):
        values = [seed[key] for seed in seeds if key in seed]
        if len(set(values)) == 1:
            group[key] = values[0]
        elif any(isinstance(value, str) for value in values):
            group[key] = ", ".join(dict.fromkeys(map(str, values)))
        else:
            group[key] = fmean(map(float, values))
    return group


def shown(value: Value) -> str:
    """Write a value for readers."""
    if isinstance(value, str):
        return value
    return f"{round(value):,}" if 10_000 <= abs(value) < 1e19 else f"{value:.6g}"


def _key(key: object) -> str:
    if not (isinstance(key, str) and key.isprintable() and re.fullmatch(r"[^=,]+", key.strip())):
        raise InputError(f"The metadata key {key!a} must be one line of text, without = or commas.")
    if len(key.strip()) > MAX_KEY:
        raise InputError(f"The metadata key '{key[:MAX_KEY]}…' is over {MAX_KEY} characters long.")
    return key.strip()


def _value(key: str, value: object) -> Value | None:
    if value is None:
        return None
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    if isinstance(value, str) and value.isprintable() and len(value) <= MAX_TEXT:
        return str(value)
    if isinstance(value, Integral) and abs(int(value)) < 2**63:
        return int(value)
    if isinstance(value, Real) and not isinstance(value, Integral) and math.isfinite(value):
        return float(value)
    raise InputError(
        f"The metadata '{key}' must be a finite number, or one line of up to {MAX_TEXT} characters."
    )
