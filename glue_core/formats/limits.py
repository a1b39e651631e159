"""Limit the size of an input. A whole GLUE test submission is 5 MB and 430,000 rows."""

from glue_core.errors import InputError

MB = 2**20
MAX_UPLOAD_BYTES = 200 * MB
MAX_LOG_BYTES = 5 * 1024 * MB  # of lm-evaluation-harness's samples, which are read line by line
MAX_LOG_SAMPLES = 200_000  # in one of Inspect's zips, whose samples are unpacked one at a time
MAX_LOG_RATIO = 100  # of its unpacked size to its own; about 5 is usual
MAX_SAMPLE_BYTES = 32 * MB
MAX_UNPACKED_BYTES = 200 * MB
MAX_MEMBER_BYTES = 1024 * MB  # the largest file of a corpus, MNLI's train.tsv, has under half
MAX_FILES = 2_000
MAX_JSON_DEPTH = 32
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000
MAX_SCORE_TABLE_BYTES = 2 * MB  # unpacked; a larger file is taken to hold predictions
MAX_SCORE_TABLE_CELLS = 100_000
MAX_SCORE_TABLE_RUNS = 500
MORE_LINES = 100  # that a file may have beyond its rows: titles, a header, totals

FIX = "Give only the predictions, without models or datasets."


def check_shape(name: str, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    """Refuse a table with too many rows, columns or cells."""
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (max(cells, rows * columns), MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(
                f"{name} has more than {limit:,} {noun}, which is the limit. {FIX}",
                code="too_large",
            )


def check_lines(name: str, lines: int, cells: int = 0) -> None:
    """Refuse far too many lines, before it is known which of them are rows of data."""
    check_shape(name, rows=lines - MORE_LINES, cells=cells - MORE_LINES * MAX_COLUMNS)


def too_large(name: str, size: int, limit: int = MAX_UPLOAD_BYTES) -> InputError:
    """Make the error for a file that is over its limit."""
    return InputError(
        f"{name} is too large: {size / MB:,.0f} MB, and the limit is {limit // MB:,} MB. {FIX}",
        code="too_large",
    )


def too_deep(place: str) -> InputError:
    """Make the error for JSON that is nested too deeply."""
    return InputError(
        f"{place}: the JSON is nested more than {MAX_JSON_DEPTH} levels deep, which is the limit. "
        "Save a flat list of predictions.",
        code="too_large",
    )


def check_unpacked(name: str, size: int, room: int = MAX_UNPACKED_BYTES) -> None:
    """Refuse a file that unpacks to more than `room` bytes."""
    if size > room:
        raise InputError(
            f"{name} unpacks to {size / MB:,.0f} MB, which is too large: the limit is "
            f"{MAX_UNPACKED_BYTES // MB} MB in all. {FIX}",
            code="too_large",
        )


def check_files(name: str, count: int) -> None:
    """Refuse a zip or folder with too many files."""
    if count > MAX_FILES:
        raise InputError(
            f"{name} contains more than {MAX_FILES:,} files, which is the limit. {FIX}",
            code="too_large",
        )
