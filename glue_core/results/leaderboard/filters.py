"""Keep the models with some backbone, method, family, year, size or metadata."""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from glue_core import backbones
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError, unknown
from glue_core.store import Entry, metadata, protocol, with_baselines
from glue_core.store.metadata import Value
from glue_core.store.published import PAPER_BASELINES
from glue_core.text import fold
from glue_core.vocabulary import FROM_MNLI

Where = str | Sequence[str] | Mapping[str, Any] | None

_CONDITION = re.compile(r"([^=]*?[^=<>!\s])\s*(<=|>=|=)\s*([^=<>\s].*)")
_ORDERS = {"<=": operator.le, ">=": operator.ge}
_PROTOCOL = (FROM_MNLI, protocol.BEST_ON_DEV, protocol.DEV_SUBSET, "seeds")
_ALWAYS = ("backbone", "method", "family", "year", "size", "parameters", "trainable", *_PROTOCOL)


class Condition(NamedTuple):
    """What a model's value for a key must be."""

    key: str
    sign: str
    value: str

    def holds_for(self, entry: Entry) -> bool:
        """Test a model. One whose value is unknown never passes."""
        value = value_of(entry, self.key)
        if self.key == protocol.DEV_SUBSET and fold(self.value) in protocol.YES_OR_NO:
            value = bool(value)
        if value is None:
            return False
        number, wanted = _number(value), _number(self.value)
        if self.sign in _ORDERS:
            return number is not None and wanted is not None and _ORDERS[self.sign](number, wanted)
        if isinstance(value, bool):
            return value is protocol.YES_OR_NO.get(fold(self.value))
        if number is not None and wanted is not None:
            return number == wanted
        return fold(str(value)) == fold(self.value)


def parse(where: Where) -> tuple[Condition, ...]:
    """Read `KEY=VALUE`, `KEY<=NUMBER` and `KEY>=NUMBER`, or a mapping from keys to values."""
    if isinstance(where, Mapping):
        where = [
            f"{key}{'' if str(key).endswith('=') else '='}{value}"
            for key, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
    texts = [where] if isinstance(where, str) else where or ()
    return tuple(dict.fromkeys(_condition(str(text)) for text in texts))


def kept(entries: Sequence[Entry], conditions: Sequence[Condition]) -> tuple[Entry, ...]:
    """Keep the models that meet every condition. Of several values for one key, any will do."""
    choices: dict[object, list[Condition]] = {}
    for condition in conditions:
        _check(condition, entries)
        alike = condition.key if condition.sign == "=" else condition
        choices.setdefault(alike, []).append(condition)
    return tuple(
        entry
        for entry in entries
        if all(any(each.holds_for(entry) for each in either) for either in choices.values())
    )


def pool(
    entries: tuple[Entry, ...], benchmark: Benchmark, split: str, conditions: Iterable[Condition]
) -> tuple[Entry, ...]:
    """Give a board's rows, with the paper's baselines if their family is asked for."""
    if any(each.key == "family" and fold(each.value) == PAPER_BASELINES for each in conditions):
        return with_baselines(entries, benchmark, split)
    return entries


def models(
    entries: tuple[Entry, ...], benchmark: Benchmark, split: str, where: Where
) -> tuple[Entry, ...]:
    """Give the rows of a board that some conditions keep."""
    conditions = parse(where)
    return kept(pool(entries, benchmark, split, conditions), conditions) if conditions else entries


def value_of(entry: Entry, key: str) -> Value | None:
    """Give what is known of a model under a key."""
    if key in entry.facts:
        return entry.facts[key]
    if key in _PROTOCOL:
        known: Value | None = entry.protocol.to_json()[key]
        return known
    return entry.columns.get(key, entry.info.parameters if key == "size" else None)


def counts(entries: Iterable[Entry], key: str) -> dict[str, int]:
    """Count the models with each value of a key, the commonest first."""
    values = (value_of(entry, key) for entry in entries)
    return dict(Counter(str(value) for value in values if value is not None).most_common())


def with_most_methods(entries: Iterable[Entry], least: int) -> list[str]:
    """Name the backbones on which at least so many methods were tried, the most first."""
    on_all_of_dev = (entry for entry in entries if not entry.protocol.dev_subset)
    tried = {(entry.backbone, entry.facts["method"]) for entry in on_all_of_dev}
    methods = Counter(backbone for backbone, method in tried if backbone and method)
    return sorted(
        (name for name in methods if methods[name] >= least), key=lambda n: (-methods[n], n)
    )


def _condition(text: str) -> Condition:
    if not (match := _CONDITION.fullmatch(text.strip())):
        raise InputError(
            f"'{text}' is not KEY=VALUE, KEY<=NUMBER or KEY>=NUMBER. Write it like "
            "backbone=roberta-base or 'year>=2023', with quotes in a shell.",
            code="bad_condition",
        )
    key, sign, value = match.groups()
    if sign in _ORDERS and _number(value) is None:
        raise InputError(
            f"In '{text}', '{value}' is not a number. Write it like 2023, 0.5 or 125M.",
            code="bad_condition",
        )
    return Condition(key, sign, backbones.spelled(value) if key == "backbone" else value)


def _check(condition: Condition, entries: Sequence[Entry]) -> None:
    """Refuse a key or a word that no model has, which is most likely mistyped."""
    key, value = condition.key, condition.value
    keys = dict.fromkeys([*_ALWAYS, *(name for entry in entries for name in entry.columns)])
    if key not in keys:
        raise unknown("metadata named", key, keys)
    if _number(value) is not None or any(map(condition.holds_for, entries)):
        return
    if key == "backbone" and not backbones.known(value):
        raise backbones.unknown_backbone(value, counts(entries, key))
    if key != "backbone" and fold(value) not in protocol.YES_OR_NO:
        raise unknown(key, value, counts(entries, key))


@lru_cache(maxsize=1024)
def _number(value: Value) -> float | None:
    plain = metadata.as_number(value)
    return metadata.as_count(plain) if isinstance(plain, str) else plain
