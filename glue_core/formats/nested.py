"""Flatten nested JSON records, such as MultiRC's passages, into one record an example."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any


def flatten(record: Mapping[str, Any], nest: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Yield a record for each item of the lists named in `nest`, with dotted keys.

    With `nest = ["qas"]`, `{"passage": {"text": t}, "qas": [{"idx": 0}]}` gives
    `{"passage.text": t, "qas.idx": 0}`. A record without such a list is yielded alone.
    """
    flat = _dotted(record)
    if not nest or not isinstance(flat.get(nest[0]), list):
        yield flat
        return
    for item in flat.pop(nest[0]):
        yield from flatten({**flat, nest[0]: item}, nest[1:])


def _dotted(record: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in record.items():
        if isinstance(value, Mapping):
            flat.update(_dotted(value, f"{prefix}{key}."))
        else:
            flat[f"{prefix}{key}"] = value
    return flat
