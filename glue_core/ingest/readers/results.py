"""Read scores without predictions, under the keys that tools and people give them."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats.nested import flatten
from glue_core.formats.numbers import number
from glue_core.formats.table import quoted
from glue_core.ingest.parts import Scores
from glue_core.ingest.readers.context import in_context
from glue_core.ingest.readers.file import Items, OpenFile
from glue_core.ingest.readers.score_keys import CAP, COUNT, parse_key
from glue_core.metrics import METRICS
from glue_core.text import squash
from glue_core.vocabulary import TASK_HEADINGS, is_heading

_MOST_OBJECTS = 100  # a longer list has a row for each example
_LONGEST_TEXT = 100_000
_NO_TRAINER = "run_glue_no_trainer.py saves the second section under this key."


def read_lines(file: OpenFile, benchmark: Benchmark) -> list[Scores] | None:
    """Read a short text whose lines are mostly `key = value`."""
    text = file.decoded[0]
    if len(text) > _LONGEST_TEXT or not ("=" in text or ":" in text):
        return None
    pairs = re.findall(r"(?m)^[ \t]*([\w/-]+)[ \t]*[=:][ \t]*(\S+)[ \t]*$", text)
    if 2 * len(pairs) < sum(bool(line.strip()) for line in text.split("\n")):
        return None
    scores = scores_in(file.name, dict(pairs), benchmark)
    return [replace(part, format="scores as key = value") for part in scores] or None


def read_json(file: OpenFile, benchmark: Benchmark) -> list[Scores] | None:
    """Read scores in JSON, at any depth."""
    if isinstance(file.json, Items):
        return _of_list(file.name, file.json.values, benchmark) or None
    scores = scores_in(file.name, next(flatten(file.document, ())), benchmark)
    # Trainer would have added its loss and its timings.
    if file.document.keys() == {"eval_accuracy"} and file.data:
        return [replace(part, section_doubt=_NO_TRAINER) for part in scores] or None
    return scores or None


def scores_in(place: str, flat: Mapping[str, Any], benchmark: Benchmark) -> list[Scores]:
    """Return the scores among some keys, by task and split, from 0 to 100."""
    return [
        replace(scores, metrics=scaled(place, scores.metrics))
        for scores in unscaled_scores(place, flat, benchmark)
    ]


def unscaled_scores(place: str, flat: Mapping[str, Any], benchmark: Benchmark) -> Iterator[Scores]:
    """Yield the scores among some keys, by task and split, on the scale that the file has."""
    keys = {path: key for path in flat if (key := parse_key(path[-300:], benchmark))}
    keys = {path: key for path, key in keys.items() if key.metric not in (COUNT, CAP)}
    paths: dict[tuple[str | None, str | None], dict[str, str]] = {}
    for path, key in sorted(keys.items(), key=lambda item: item[1].strange):
        text, metric = str(flat[path]).strip(), str(key.metric)
        if math.isnan(number(text)) and text.casefold() not in ("nan", "none"):
            problem = f"{place}: {quoted(path)} is not a number. Correct it, or remove it."
            raise InputError(problem, code="not_a_number")
        first = paths.setdefault((key.task, key.split), {}).setdefault(metric, path)
        matters = not key.task or metric in benchmark.task(key.task).metrics
        differs = abs(number(str(flat[first])) - number(text)) > 0
        if matters and differs and keys[first].strange == key.strange:
            raise InputError(
                f"{place}: {quoted(first)} and {quoted(path)} give different values for the same "
                "score. Keep one of them, or save each model's scores in a file of its own.",
                code="score_repeated",
            )
    tasks = {task for task, _ in paths}
    for (task, split), by_metric in paths.items():
        metrics = {metric: number(str(flat[path])) for metric, path in by_metric.items()}
        scores = Scores(place, "scores in JSON", metrics, task, split)
        first = next(iter(by_metric.values()))
        yield in_context(scores, first, flat, benchmark, tasks)


def finite(value: object) -> float | None:
    """Return a value as a number, or None if it is none."""
    parsed = number(str(value))
    return None if math.isnan(parsed) else parsed


def is_percent(values: Iterable[float]) -> bool:
    """Say whether scores are from 0 to 100. Tools write fractions, and people percentages."""
    return any(abs(value) > 1 for value in values)


def scaled(place: str, values: Mapping[str, float], *, percent: bool = False) -> dict[str, float]:
    """Put one evaluation's metrics on the scale of 0 to 100."""
    scale = 1 if percent or is_percent(values.values()) else 100
    for metric, value in values.items():
        if value * scale < METRICS[metric].lowest or value * scale > 100:
            problem = f"{place}: {value:g} is not a possible {metric}. Correct it."
            raise InputError(problem, code="impossible_score")
    return {metric: round(value * scale, 10) for metric, value in sorted(values.items())}


def _of_list(name: str, items: Sequence[Any], benchmark: Benchmark) -> list[Scores]:
    """Objects that each name their task, as in `{"task_name": "glue:mrpc", "metrics": {...}}`."""
    if len(items) > _MOST_OBJECTS or not all(isinstance(item, dict) for item in items):
        return []
    for item in items:
        words = set(map(squash, item))
        if words.isdisjoint(TASK_HEADINGS) or any(map(is_heading, words)):
            return []  # rows of predictions
    return [s for item in items for s in scores_in(name, next(flatten(item, ())), benchmark)]
