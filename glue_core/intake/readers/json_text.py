"""Parse JSON, JSON Lines, or JSON values one after another."""

import json
import re

from glue_core.errors import InputError
from glue_core.intake import limits
from glue_core.intake.table import no_rows

_GAP = re.compile(r"(?:[\s,]+|//[^\n]*)*")  # between two values: space, commas and comments


def parse_json(name: str, text: str) -> tuple[list[object], list[int]]:
    """Each value at the top level, and the line on which it begins."""
    if len(text) > limits.MAX_CELLS:
        limits.check_shape(name, cells=text.count(","))
    decode = json.JSONDecoder(strict=False).raw_decode
    values: list[object] = []
    lines: list[int] = []
    line, counted, end = 1, 0, 0
    while (gap := _GAP.match(text, end)) and (start := gap.end()) < len(text):
        line, counted = line + text.count("\n", counted, start), start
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
            line, cause = before.count("\n") + 1, "it is cut short"
        elif re.match(r",\s*[]}]", after) or (before.endswith(",") and after[0] in "]}"):
            cause = "there is a comma after the last item"
        elif after[0] == "'":
            cause = "it has single quotes, as Python prints them"
    return InputError(
        f"{name}, line {line}: this is not valid JSON ({cause}). Write it again with json.dump."
    )
