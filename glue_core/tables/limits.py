"""How large an input may be. A whole GLUE test submission is 5 MB and 430,000 rows."""

from glue_core.errors import InputError

MB = 2**20
MAX_UPLOAD_BYTES = 200 * MB  # lm-evaluation-harness logs its prompts too: kilobytes a row
MAX_UNPACKED_BYTES = 200 * MB
MAX_MEMBER_BYTES = 1024 * MB  # the largest file of a corpus, MNLI's train.tsv, has under half
MAX_FILES = 2_000
MAX_JSON_DEPTH = 32
MAX_ROWS = 2_000_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000

FIX = "Give only the predictions, without models or datasets."


def check_shape(name: str, rows: int = 0, columns: int = 0, cells: int = 0) -> None:
    for count, limit, noun in (
        (rows, MAX_ROWS, "rows"),
        (columns, MAX_COLUMNS, "columns"),
        (max(cells, rows * columns), MAX_CELLS, "cells"),
    ):
        if count > limit:
            raise InputError(f"{name} has more than {limit:,} {noun}, which is the limit. {FIX}")


def too_large(name: str, size: int) -> InputError:
    return InputError(
        f"{name} is too large: {size / MB:,.0f} MB, and the limit is {MAX_UPLOAD_BYTES // MB} MB. "
        f"{FIX}"
    )


def too_deep(place: str) -> InputError:
    return InputError(
        f"{place}: the JSON is nested more than {MAX_JSON_DEPTH} levels deep, which is the limit. "
        "Save a flat list of predictions."
    )


def check_unpacked(name: str, size: int, room: int = MAX_UNPACKED_BYTES) -> None:
    if size > room:
        raise InputError(
            f"{name} unpacks to {size / MB:,.0f} MB, which is too large: the limit is "
            f"{MAX_UNPACKED_BYTES // MB} MB in all. {FIX}"
        )


def check_files(name: str, count: int) -> None:
    if count > MAX_FILES:
        raise InputError(
            f"{name} contains more than {MAX_FILES:,} files, which is the limit. {FIX}"
        )
