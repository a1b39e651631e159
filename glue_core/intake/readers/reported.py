"""Read scores without predictions: Trainer's, lm-evaluation-harness's, jiant's and BERT's."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.intake.conventions import LM_EVAL
from glue_core.intake.naming import tasks_in
from glue_core.intake.records import Report, ReportedScores
from glue_core.metrics import METRICS
from glue_core.tables.headings import is_heading
from glue_core.tables.nested import flatten
from glue_core.tables.numbers import number
from glue_core.tables.table import NotResultsError, quoted
from glue_core.text import squash

_SPLITS = {"eval": "dev", "val": "dev", "dev": "dev", "test": "test", "predict": "test"}
_OWN_DATA = ("glue", "superglue", "multinli", "parquet", "json", "csv", "arrow", "text")
_TASK_KEYS = ("task", "task_name", "dataset", "dataset_name")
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
    if isinstance(results := document.get("results"), dict):
        return _of_harness(name, results, document, benchmark)
    return from_items(name, [document], benchmark) or _report(
        name, "scores in JSON", next(flatten(document, ())), benchmark
    )


def from_items(name: str, items: Sequence[Any], benchmark: Benchmark) -> Report | None:
    """Objects that each name their task, as in `{"task_name": "glue:mrpc", "metrics": {...}}`."""
    scores: list[ReportedScores] = []
    others = []
    if len(items) > 100 or not all(isinstance(item, dict) for item in items):
        return None
    for item in items:
        named = next((item[key] for key in _TASK_KEYS if isinstance(item.get(key), str)), "")
        if any(is_heading(squash(key)) for key in item) or not named:  # a row of predictions
            return None
        own = {k: v for k, v in item.items() if k not in _TASK_KEYS}
        found = _report(name, "", next(flatten(own, ())), benchmark)
        if found and (task := _task_in(named, benchmark)):
            scores += (replace(one, task=one.task or task) for one in found.scores)
        elif found:
            others.append(named)
    if others and not scores and "metrics" in items[0]:
        raise NotResultsError(
            f"{name} has scores for {quoted(others[0])}, which is not a {benchmark.name} task. "
            "Correct the task's name in the file."
        )
    return Report(name, "scores in JSON", tuple(scores)) if scores else None


def _of_harness(
    name: str, results: Mapping[str, Any], document: Mapping[str, Any], benchmark: Benchmark
) -> Report | None:
    """An entry for each of the harness's tasks and filters, with the model and the shots."""
    details = next(flatten(document, ()))
    model, limited = document.get("model_name"), bool(details.get("config.limit"))
    scores: list[ReportedScores] = []
    for key, own in results.items():
        if not isinstance(own, dict):
            continue
        shots, place = details.get(f"n-shot.{key}"), f"{name}, task {quoted(key)}"
        about: dict[str, str | int] = {"prompt": key}
        about |= {"model": model} if isinstance(model, str) and model else {}
        about |= {"shots": shots} if isinstance(shots, int) else {}
        rows = details.get(f"n-samples.{key}.effective") or own.get("sample_len")
        task = _task_in(key, benchmark, details.get(f"n-samples.{key}.original"))
        if not benchmark.named(key) and _is_other_data(
            details.get(f"configs.{key}.dataset_path"), benchmark
        ):
            continue
        by_filter: dict[str, dict[str, Any]] = {}
        for path, value in own.items():
            metric, _, chosen = path.partition(",")
            by_label = metric == "exact_match" and task and benchmark.named(task)[0].labels
            by_filter.setdefault(chosen or "none", {})["acc" if by_label else metric] = value
        for chosen, flat in by_filter.items():
            flat |= {"samples": rows} if rows else {}
            found = _report(place, "", flat, benchmark, limited=limited) if task else None
            told = about | {"filter": chosen}
            scores += (replace(s, task=task, about=told) for s in (found.scores if found else ()))
    return Report(name, f"{LM_EVAL} results", tuple(scores)) if scores else None


def _is_other_data(path: object, benchmark: Benchmark) -> bool:
    """Whether a dataset is neither the benchmark's nor local files, as a translation is not."""
    name = PurePosixPath(path).name if isinstance(path, str) and path else "glue"
    return squash(name) not in _OWN_DATA and not benchmark.named(name)


def _task_in(name: str, benchmark: Benchmark, size: object = None) -> str | None:
    """The task within a name such as `sst2_p3` or `glue:mrpc`, unless its size is another."""
    if benchmark.named(name):
        return name
    tasks = tasks_in(name, benchmark)
    if not math.isnan(rows := number(str(size))):
        tasks = tuple(t for t in tasks if any(split.rows == rows for split in t.splits.values()))
    if len({task.unit for task in tasks}) != 1:
        return None
    return tasks[0].unit if tasks[1:] else tasks[0].key


def _report(
    name: str, form: str, flat: Mapping[str, Any], benchmark: Benchmark, *, limited: bool = False
) -> Report | None:
    found: dict[tuple[str | None, str | None, bool], dict[str, float]] = {}
    metrics = {word: m.key for m in METRICS.values() for word in (squash(m.key), *m.aliases)}
    for path, value in flat.items():
        *parents, leaf = path.split(".")
        head, _, tail = leaf.partition("_")
        if head in metrics and benchmark.named(tail):  # as in `acc_mnli`
            parents, leaf = [*parents, tail], head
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
