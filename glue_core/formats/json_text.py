"""Parse JSON, JSON Lines, or JSON values one after another."""

import json
import re
from collections.abc import Sequence
from typing import Any

import numpy as np

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.nested import flatten
from glue_core.formats.table import Table, cells_of, no_rows, tabulate

_GAP = re.compile(r"(?:[\s,]+|//[^\n]*)*")  # between two values: space, commas and comments


def parse_json(name: str, text: str) -> tuple[list[Any], list[int]]:
    """Return each value at the top level, and the line on which it begins."""
    decode = json.JSONDecoder(strict=False).raw_decode
    values: list[object] = []
    lines: list[int] = []
    line, counted_to, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text):
        line, counted_to = line + text.count("\n", counted_to, start), start
        try:
            value, end = decode(text, start)
        except RecursionError as error:
            raise limits.too_deep(f"{name}, line {line}") from error
        except ValueError as error:
            raise _malformed(name, text, line, error) from error
        if end - start > 2 * limits.MAX_JSON_DEPTH and is_too_deep(value):
            raise limits.too_deep(f"{name}, line {line}")
        values.append(value)
        lines.append(line)
        if len(values) > limits.MAX_ROWS:
            limits.check_shape(name, rows=len(values))
    if not values:
        raise no_rows(name)
    return values, lines


def is_too_deep(value: object) -> bool:
    """Say whether a value is nested beyond the limit."""
    level = [value]
    for _ in range(limits.MAX_JSON_DEPTH):
        level = [
            inner
            for outer in level
            if isinstance(outer, dict | list)
            for inner in (outer.values() if isinstance(outer, dict) else outer)
            if isinstance(inner, dict | list)
        ]
        if not level:
            return False
    return True


def _malformed(name: str, text: str, line: int, error: ValueError) -> InputError:
    cause = "a number is too long"
    if isinstance(error, json.JSONDecodeError):
        line, cause = error.lineno, f"{error.msg.removesuffix(' at')} at column {error.colno}"
        before, after = text[: error.pos].rstrip(), text[error.pos :].lstrip()
        if not after:
            line, cause = before.count("\n") + 1, "it ends too early"
        elif re.match(r",\s*[]}]", after) or (before.endswith(",") and after[0] in "]}"):
            cause = "there is a comma after the last item"
        elif after[0] == "'":
            cause = "it has single quotes, as Python prints them"
    return InputError(
        f"{name}, line {line}: this is not valid JSON ({cause}). Write it again with json.dump.",
        code="bad_json",
    )


def table_of(name: str, values: list[Any], lines: Sequence[int]) -> Table:
    """Make a table of records that stand one a line, or in one list."""
    if len(values) == 1 and isinstance(values[0], list):
        return records_table(name, values[0], "JSON", "item", range(1, len(values[0]) + 1))
    return records_table(name, values, "JSON Lines", "line", lines)


def check_objects(name: str, items: list[Any], unit: str, lines: Sequence[int]) -> None:
    """Refuse any item that is not a JSON object."""
    for line, item in zip(lines, items, strict=True):
        if not isinstance(item, dict):
            raise InputError(
                f"{name}, {unit} {line}: this is not a JSON object. Write every row as an object, "
                'such as {"idx": 0, "label": 1}.',
                code="bad_json",
            )


def records_table(name: str, items: list[Any], form: str, unit: str, lines: Sequence[int]) -> Table:
    """Make a table of JSON objects, with a column for each key. Nested keys get dots."""
    check_objects(name, items, unit, lines)
    records = [
        next(flatten(item, ())) if any(type(v) is dict for v in item.values()) else item
        for item in items
    ]
    keys = dict.fromkeys(key for record in records for key in record)
    limits.check_shape(name, len(records), len(keys))
    columns = {key: cells_of(record.get(key) for record in records) for key in keys}
    return tabulate(name, form, columns, unit, lines=np.array(lines))
