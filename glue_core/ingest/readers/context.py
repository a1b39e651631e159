"""What stands beside a score in a file: its examples, its split, its data set and its state."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.formats.numbers import number
from glue_core.formats.table import quoted
from glue_core.ingest.naming import is_other_data, tasks_in
from glue_core.ingest.parts import Scores
from glue_core.ingest.readers.score_keys import CAP, COUNT, Key, examples_named, key_of, parse_key
from glue_core.text import squash
from glue_core.vocabulary import (
    LOCAL_DATA_WORDS,
    SCORED_ON,
    SPLIT_HEADINGS,
    TASK_HEADINGS,
    TRAIN_WORDS,
    is_unfinished,
)

# What these hold is said of all the scores. The last is scikit-learn's, with the whole `support`.
_SETTINGS = ("config", "args", "dataargs", "params", "settings", "meta", "metadata", "macroavg")
_VAGUE_SETTINGS = ("n", "count", "total", "size", "phase")  # as in `params.total`
_DATA_KEYS = (*SCORED_ON, *TASK_HEADINGS, "datasetconfig", "datasetconfigname")


def in_context(
    scores: Scores, path: str, flat: Mapping[str, Any], benchmark: Benchmark, tasks: set[str | None]
) -> Scores:
    """Fill in what a file's other keys say of the scores, of which one has this `path`.

    `tasks` are all those that the keys of its scores name, with None for a key that names none.
    """
    beside = _beside(path, flat)
    texts = {squash(key): str(text) for key, text in beside.items() if isinstance(text, str | bool)}
    for key, text in texts.items():
        if is_unfinished(key, text):
            scores = replace(scores, unfinished=f"its {key} is {quoted(text)}")
        elif key in SPLIT_HEADINGS and squash(text) in TRAIN_WORDS:
            scores = replace(scores, split=scores.split or "train")
        elif key in SPLIT_HEADINGS and (named := examples_named(text, benchmark)):
            scores = replace(scores, split=scores.split or named.split)
            scores = replace(scores, task=scores.task or named.task)
    names = {key: texts[key] for key in _DATA_KEYS if key in texts}
    scores = _with_data_set(scores, names, benchmark)

    score = parse_key(path[-300:], benchmark) or Key()
    counts, limits = [], []
    for name, count, rows in _counts(score, beside, benchmark):
        is_own = count.task or not score.task or name not in flat or len(tasks) == 1
        if count.metric == COUNT and is_own:
            counts.append(rows)
        elif count.metric == CAP or None not in tasks:  # it may be the sum over the tasks
            limits.append(rows)
    rows_scored = min(counts, default=timed_rows(flat, path, benchmark))
    return replace(scores, rows=rows_scored, cap=min(limits, default=None))


def other_data_set(document: Mapping[str, Any], benchmark: Benchmark) -> str:
    """Return the name under a key such as `dataset`, if it is known to be none of our tasks."""
    names = (str(name) for key, name in document.items() if _names_data(key, name))
    return next((name for name in names if is_other_data(name, benchmark)), "")


def timed_rows(values: Mapping[str, Any], score: str, benchmark: Benchmark) -> int | None:
    """Multiply Trainer's time and speed for a score's key, as exactly as they were rounded."""
    prefixes = (key.removesuffix("runtime") for key in values if key.endswith("_runtime"))
    prefix = max(filter(score.startswith, prefixes), key=len, default=None)
    seconds, speed = (
        number(str(values.get(f"{prefix}{k}"))) for k in ("runtime", "samples_per_second")
    )
    if not (seconds > 0 and speed > 0):
        return None
    rows = seconds * speed
    error = _rounding(seconds, 4) * speed + _rounding(speed, 3) * seconds + 1e-6
    sizes = {split.rows for task in benchmark.tasks.values() for split in task.splits.values()}
    nearest = min(sizes, key=lambda size: abs(size - rows))
    return nearest if abs(nearest - rows) <= error else round(rows)


def _names_data(key: str, value: object) -> bool:
    return isinstance(value, str) and squash(key) in _DATA_KEYS


def _with_data_set(scores: Scores, names: Mapping[str, str], benchmark: Benchmark) -> Scores:
    """Keys such as `dataset` may name the task, or a data set that is none of ours."""
    if other := other_data_set(names, benchmark):
        return replace(scores, task=None, task_name=other)
    if scores.task:
        return scores
    for name in names.values():
        tasks = tasks_in(name, benchmark)
        if len({task.unit for task in tasks}) == 1:
            return replace(scores, task=key_of(tasks))
    for key, name in names.items():
        is_vague = squash(name.rpartition("/")[2]) in (*LOCAL_DATA_WORDS, squash(benchmark.key))
        # A `task` may be a kind of task, such as text-classification.
        if not key.endswith("task") and not is_vague and not examples_named(name, benchmark):
            return replace(scores, task_name=name)
    return scores


def _counts(
    score: Key, beside: Mapping[str, Any], benchmark: Benchmark
) -> Iterator[tuple[str, Key, int]]:
    """Each key that counts or limits a score's examples, with its number."""
    for name, value in beside.items():
        count = parse_key(name[-300:], benchmark)
        if not count or count.metric not in (COUNT, CAP):
            continue
        rows = number(str(value))
        is_of_model = name == "size" or (name == "n" and "std" in beside)  # its weights or seeds
        is_of_split = not (count.split and score.split) or count.split == score.split
        is_of_score = count.task in (None, score.task) and is_of_split and not is_of_model
        if is_of_score and rows >= 0 and rows % 1 == 0:
            yield name, count, int(rows)


def _beside(path: str, flat: Mapping[str, Any]) -> dict[str, Any]:
    """By their last names, the values in the objects around a score. The nearest counts."""
    beside = {}
    for other in sorted(flat, key=lambda key: key.count(".")):
        *parents, name = other.split(".")
        around = [parent for parent in parents if squash(parent) not in _SETTINGS]
        is_near = path.split(".")[: len(around)] == around
        if is_near and (around == parents or squash(name) not in _VAGUE_SETTINGS):
            beside[name] = flat[other]
    return beside


def _rounding(value: float, most_decimals: int) -> float:
    """Half of the last digit."""
    decimals = next((n for n in range(1, most_decimals) if round(value, n) == value), most_decimals)
    return 0.5 * 10.0**-decimals
