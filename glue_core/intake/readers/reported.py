"""Read scores without predictions: Trainer's, lm-evaluation-harness's, jiant's and BERT's."""

import math
import re
from collections.abc import Mapping
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.intake.conventions import LM_EVAL
from glue_core.intake.records import Report, ReportedScores
from glue_core.metrics import METRICS
from glue_core.tables.nested import flatten
from glue_core.tables.numbers import number
from glue_core.text import squash

_SPLITS = {"eval": "dev", "val": "dev", "dev": "dev", "test": "test", "predict": "test"}
# As in `eval_accuracy_mm`, `eval_mnli/acc` and `acc,none`.
_KEY = re.compile(
    rf"(?:(?P<split>{'|'.join(_SPLITS)})[_/])?(?:(?P<task>[^/]+)/)?"
    r"(?P<name>[\w ]+?)(?P<section>_mm)?(?:,none)?"
)


def from_lines(name: str, text: str, benchmark: Benchmark) -> Report | None:
    """Lines of `key = value`, as in the older `eval_results.txt`."""
    if len(text) > 100_000 or not ("=" in text or ":" in text):
        return None
    pairs = re.findall(r"(?m)^ *([\w/-]+) *[=:] *(\S+) *$", text)
    if 2 * len(pairs) < sum(bool(line.strip()) for line in text.split("\n")):
        return None
    return _report(name, "scores as key = value", dict(pairs), benchmark)


def from_document(name: str, document: Mapping[str, Any], benchmark: Benchmark) -> Report | None:
    if not isinstance(results := document.get("results"), dict):
        return _report(name, "scores in JSON", next(flatten(document, ())), benchmark)
    flat = next(flatten(results, ()))
    details = next(flatten(document, ()))
    for task in results:
        if rows := details.get(f"n-samples.{task}.effective"):
            flat[f"{task}.samples"] = rows
    limited = bool(details.get("config.limit"))
    return _report(name, f"{LM_EVAL} results", flat, benchmark, limited=limited)


def _report(
    name: str, form: str, flat: Mapping[str, Any], benchmark: Benchmark, *, limited: bool = False
) -> Report | None:
    found: dict[tuple[str | None, str | None, bool], dict[str, float]] = {}
    metrics = {word: m.key for m in METRICS.values() for word in (squash(m.key), *m.aliases)}
    for path, value in flat.items():
        *parents, leaf = path.split(".")
        if len(leaf) > 80 or not (key := _KEY.fullmatch(leaf)):
            continue
        word = squash(key["name"])
        metric = metrics.get(word)
        owners = [part for part in (*parents, key["task"]) if part and part != "metrics"]
        task = next((part for part in owners if benchmark.named(part)), None)
        if (metric is None and word != "samples") or (owners and not task):
            continue
        parsed = number(str(value))
        if math.isnan(parsed) and str(value).casefold() not in ("nan", "none"):
            raise InputError(f"{name}: '{path}' is not a number. Correct it, or remove it.")
        whose = (task, _SPLITS.get(key["split"]), bool(key["section"]))
        found.setdefault(whose, {})[metric or word] = parsed
    scores = []
    for (task, split, section), values in found.items():
        rows = values.pop("samples", math.nan)
        if section:  # the second section of a task that has two
            pairs = [tasks for tasks in benchmark.scored.values() if len(tasks) == 2]
            task = pairs[0][1].key if pairs else None
        if values:
            count = None if math.isnan(rows) else int(rows)
            scores.append(ReportedScores(_scaled(name, values), task, split, count, limited))
    return Report(name, form, tuple(scores)) if scores else None


def _scaled(name: str, values: dict[str, float]) -> dict[str, float]:
    """Tools write fractions, and people percentages."""
    scale = 1 if any(abs(value) > 1 for value in values.values()) else 100
    for metric, value in values.items():
        if value * scale < METRICS[metric].lowest or value * scale > 100:
            raise InputError(f"{name}: {value:g} is not a possible {metric}. Correct it.")
    return {metric: round(value * scale, 10) for metric, value in sorted(values.items())}
