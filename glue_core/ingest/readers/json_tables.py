"""Make tables of JSON: rows, lists, columns, and mappings of ids or of tasks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.json_text import check_objects, records_table
from glue_core.formats.nested import flatten
from glue_core.formats.table import NotResultsError, Table, cells_of, no_rows, tabulate
from glue_core.ingest.parts import Records, Scores
from glue_core.ingest.readers import results
from glue_core.ingest.readers.context import other_data_set
from glue_core.ingest.readers.file import Items, OpenFile
from glue_core.text import printable, squash
from glue_core.vocabulary import (
    SPLIT_WORDS,
    TRAINER_SPLIT_WORDS,
    Role,
    is_heading,
    is_score_heading,
    role_of,
)

_WRAPPERS = ("data", "results", "rows", "outputs", "samples")
_MAY_BE_WRAPPERS = ("details", "examples", "records", "items")  # if their rows have predictions
_FEWEST_ANSWERS = 20  # a shorter list beside the tasks' is a setting


def read_rows(file: OpenFile, benchmark: Benchmark) -> list[Records]:
    """Read rows of JSON. Any document that is left by now holds nothing."""
    if isinstance(file.json, Items):
        return [Records(_rows(file.name, file.json, benchmark))]
    raise NotResultsError(
        f"{file.name} contains neither predictions nor scores. Give a JSON list of labels, objects "
        'such as {"idx": 0, "label": 1}, or the eval_results.json of a training run.'
    )


def read_document(file: OpenFile, benchmark: Benchmark) -> list[Records | Scores] | None:
    """Read the predictions in a document: as its columns, or at any depth under tasks' names."""
    table = _columns(file.name, file.document)
    parts = [Records(table)] if table else _within(file.name, file.document, benchmark)
    if parts and (other := other_data_set(file.document, benchmark)):
        return [replace(part, task=None, task_name=other) for part in parts]
    return [*parts] or None


def _within(name: str, document: Mapping[str, Any], benchmark: Benchmark) -> list[Records | Scores]:
    parts: list[Records | Scores] = []
    others = {}
    for key, value in document.items():
        if not (isinstance(value, dict | list) and value):
            continue
        inner: Sequence[Records | Scores] = []
        if benchmark.named(key):
            inner = _results_in(OpenFile(f"{name}/{printable(key)}", b"", value=value), benchmark)
        elif _is_wrapper(key, value):
            inner = _results_in(OpenFile(name, b"", value=value), benchmark)
        elif isinstance(value, dict) and any(map(benchmark.named, value)):
            inner = _of_model(name, key, document, benchmark)
        parts += inner
        if not inner:
            others[key] = value
    if parts and any(map(benchmark.named, document)):
        parts += _beside_tasks(name, others, benchmark)
    return parts


def _beside_tasks(
    name: str, others: Mapping[str, Any], benchmark: Benchmark
) -> Iterator[Records | Scores]:
    """Beside some tasks' predictions may stand other tasks' scores, and other data sets."""
    scored = {key: value for key, value in others.items() if benchmark.named(key)}
    yield from results.read_json(OpenFile(name, b"", value=scored), benchmark) or ()
    for key, value in others.items():
        if isinstance(value, list) and len(value) >= _FEWEST_ANSWERS:
            table = tabulate(f"{name}/{printable(key)}", "JSON", {"": cells_of(value)}, "item")
            yield Records(table, task_name=printable(key))


def _results_in(file: OpenFile, benchmark: Benchmark) -> Sequence[Records | Scores]:
    if isinstance(file.json, Items):
        return results.read_json(file, benchmark) or read_rows(file, benchmark)
    return read_document(file, benchmark) or []


def _of_model(
    name: str, key: str, document: Mapping[str, Any], benchmark: Benchmark
) -> Sequence[Records | Scores]:
    """The key above some tasks names their split or their model, unless it only wraps them."""
    if len(document) == 1 or squash(key) in ("tasks", benchmark.key):
        return _within(name, document[key], benchmark)
    parts = _within(f"{name}/{printable(key)}", document[key], benchmark)
    if squash(key) in (*SPLIT_WORDS, *TRAINER_SPLIT_WORDS):
        return parts
    return [replace(part, about={"model": printable(key), **part.about}) for part in parts]


def _is_wrapper(key: str, value: Any) -> bool:
    if key in _MAY_BE_WRAPPERS and isinstance(value, list) and isinstance(value[0], dict):
        return Role.PREDICTION in map(role_of, value[0])
    return role_of(key) is Role.PREDICTION or is_heading(squash(key)) or key in _WRAPPERS


def _rows(name: str, rows: Items, benchmark: Benchmark) -> Table:
    items, lines = [_from_pipeline(item) for item in rows.values], np.array(rows.lines)
    first = items[0]
    if all(isinstance(item, list) and len(item) == len(first) for item in items):
        limits.check_shape(name, len(items), len(first))
        if not first:
            raise no_rows(name)
        columns = tuple(cells_of(column) for column in zip(*items, strict=True))
        return Table(name, rows.format, ("",) * len(columns), columns, lines, rows.unit)
    if not isinstance(first, dict):
        return tabulate(name, rows.format, {"": cells_of(items)}, rows.unit, lines=lines)
    check_objects(name, items, rows.unit, rows.lines)
    for nest in {task.nest for task in benchmark.tasks.values() if task.nest}:
        if f"{nest[-1]}.label" in next(flatten(first, nest), {}):
            return _innermost(name, rows, nest)
    return records_table(name, items, rows.format, rows.unit, rows.lines)


def _from_pipeline(item: Any) -> Any:
    """A transformers pipeline gives a list of `{"label", "score"}`: the best, or every class."""
    if not (isinstance(item, list) and item and all(isinstance(part, dict) for part in item)):
        return item
    if len(item) > 1 and all(part.keys() == {"label", "score"} for part in item):
        return {str(part["label"]): part["score"] for part in item}
    return item[0] if len(item) == 1 else item


def _innermost(name: str, rows: Items, nest: Sequence[str]) -> Table:
    """As in MultiRC, the innermost objects are the rows. Their ids run through the whole split."""
    pairs = zip(rows.lines, rows.values, strict=True)
    lines, records = zip(
        *((n, row) for n, item in pairs for row in flatten(item, nest)), strict=True
    )
    keys = [key for key in ("idx", "label") if f"{nest[-1]}.{key}" in records[0]]
    columns = {key: cells_of(row.get(f"{nest[-1]}.{key}") for row in records) for key in keys}
    return tabulate(name, f"nested {rows.format}", columns, rows.unit, lines=np.array(lines))


def _columns(name: str, document: Mapping[str, Any]) -> Table | None:
    """A mapping of ids to answers, or of headings to columns, as pandas' `to_json` writes."""
    headings, data = document.get("columns"), document.get("data")
    if document and all(key.isdecimal() for key in document):
        rows = [
            {**value, "index": key} if isinstance(value, dict) else {"index": key, "label": value}
            for key, value in document.items()
        ]
        return records_table(name, rows, "JSON", "item", range(1, len(rows) + 1))
    if isinstance(headings, list) and isinstance(data, list) and {*map(type, data)} == {list}:
        rows = [dict(zip(map(str, headings), row, strict=False)) for row in data]
        ids = document.get("index")
        if isinstance(ids, list) and len(ids) == len(rows):
            rows = [{"": id_, **row} for id_, row in zip(ids, rows, strict=True)]
        return records_table(name, rows, "JSON", "item", range(1, len(rows) + 1))
    answers = [key for key, value in document.items() if _holds_answers(key, value)]
    if not answers:
        return None
    longest = max((document[key] for key in answers), key=len)
    alike = {
        k: v for k, v in document.items() if type(v) is type(longest) and len(v) == len(longest)
    }
    limits.check_shape(name, len(longest), len(alike))
    if isinstance(longest, dict):
        columns = {key: cells_of(map(value.get, longest)) for key, value in alike.items()}
        return tabulate(name, "JSON", {"": cells_of(longest), **columns}, "item")
    for key in answers:
        if key not in alike and squash(key) != "labels":  # the classes' names
            raise InputError(
                f"{name}: '{key}' has {len(document[key]):,} items, but another list has "
                f"{len(longest):,}. Make the lists the same length.",
                code="uneven_lists",
            )
    return tabulate(name, "JSON", {key: cells_of(value) for key, value in alike.items()}, "item")


def _holds_answers(key: str, value: object) -> bool:
    word = squash(key)
    if not (is_heading(word) or role_of(key) is Role.PREDICTION or is_score_heading(word)):
        return False
    if isinstance(value, dict):
        return bool(value) and all(id_.isdecimal() for id_ in value)
    return isinstance(value, list) and bool(value) and not isinstance(value[0], dict)
