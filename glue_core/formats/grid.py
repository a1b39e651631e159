"""Find the table in rows of cells: its titles, its header or the lack of one, and its data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.numbers import number, spread
from glue_core.formats.table import Table, no_rows, quoted
from glue_core.text import squash
from glue_core.vocabulary import ID_HEADINGS, is_heading

HEAD = 30  # rows in which a header is looked for
_PADDING = " \t\n\xa0\u3000\u200b"
_SUMMARY = re.compile(r"(grand ?)?totals?|sum|mean|average|count", re.IGNORECASE)


@dataclass(frozen=True)
class Lexicon:
    """Squashed words that mark a row as data, and further ones that mark it as the header."""

    answers: frozenset[str]
    headings: frozenset[str] = frozenset()


def table_of(
    file: str, form: str, rows: Any, lines: NDArray[Any], lexicon: Lexicon, unit: str = "line"
) -> Table:
    """Find the header and the data in `rows`, an Arrow array of lists of cells of any length."""
    offsets = rows.offsets.to_numpy()
    limits.check_lines(file, len(rows))
    limits.check_shape(file, columns=int(np.diff(offsets).max(initial=0)))
    cells = pc.utf8_trim(rows.flatten(), _PADDING)
    filled = np.zeros(len(cells) + 1, np.int32)  # how many cells before each have content
    np.cumsum(pc.binary_length(cells).to_numpy() > 0, out=filled[1:])
    kept = np.flatnonzero(np.diff(filled[offsets]))
    if not len(kept):
        raise no_rows(file)
    starts, ends, lines = offsets[kept], offsets[kept + 1], lines[kept]

    def row(position: int) -> list[str]:
        return [_unquoted(cell) for cell in cells[starts[position] : ends[position]].to_pylist()]

    head = [row(position) for position in range(min(HEAD, len(kept)))]
    header, first, names = _layout(head, [row(p) for p in spread(len(kept), 32)], lexicon)
    last = len(kept)
    while last > first and _is_summary(row(last - 1), lexicon):
        last -= 1
    if first == last:
        raise no_rows(file)
    limits.check_shape(file, last - first, len(names))
    notices = [
        f"{unit.capitalize()} {lines[position]} does not look like data, so it was skipped."
        for position in (*range(first if header is None else header + 1, first), last)
        if position < len(kept)
    ]
    doubt = ""
    if header is not None and not any(is_heading(squash(name)) for name in names):
        doubt = (
            f" {unit.capitalize()} {lines[header]} ({quoted(', '.join(names))}) was read as the "
            "header. If it is a prediction, add a header above it."
        )
    starts, ends, lines = starts[first:last], ends[first:last], lines[first:last]
    too_long = np.flatnonzero(ends - starts > len(names))
    overfull = too_long[filled[ends[too_long]] > filled[starts[too_long] + len(names)]]
    if len(overfull):
        at = overfull[0]
        raise InputError(
            f"{file}, {unit} {lines[at]}: {ends[at] - starts[at]} fields where "
            f"{len(names)} are expected. If a value contains the separator, such as a decimal "
            "comma, put it in double quotes, or save the file with tabs.",
            code="uneven_row",
        )
    columns = tuple(_column(cells, starts + n, ends) for n in range(len(names)))
    return Table(file, form, names, columns, lines, unit, notices=tuple(notices), doubt=doubt)


def _column(cells: Any, positions: NDArray[Any], ends: NDArray[Any]) -> Any:
    absent = positions >= ends
    column = cells.take(pa.array(positions, mask=absent if absent.any() else None)).fill_null("")
    if pc.any(pc.starts_with(column, '"')).as_py():
        bare = pc.replace_substring_regex(column, '^"([^"]*)"$', r"\1")
        # Where sentences quote within themselves, one that is wholly a quotation stays so.
        return column if pc.any(pc.match_substring_regex(bare, ' "|" ')).as_py() else bare
    return column


def _unquoted(cell: str) -> str:
    return cell[1:-1] if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def _kind(cell: str, lexicon: Lexicon) -> str | None:
    if not math.isnan(number(cell)):
        return "number"
    word = squash(cell[:80])
    return "word" if word and (word in lexicon.answers or re.fullmatch(r"label\d+", word)) else None


def _is_summary(row: Sequence[str], lexicon: Lexicon) -> bool:
    return bool(row and _SUMMARY.fullmatch(row[0].rstrip(":")) and not _kind(row[0], lexicon))


def _layout(
    head: list[list[str]], body: list[list[str]], lexicon: Lexicon
) -> tuple[int | None, int, tuple[str, ...]]:
    """Find the header's row if there is one, the first row of data, and the columns' names."""
    body = body[len(body) // 4 :]
    width = Counter(map(len, reversed(body))).most_common(1)[0][0]
    kinds = {}  # of the columns that hold mostly numbers, or mostly labels
    for n in range(min(width, limits.MAX_COLUMNS)):
        counts = Counter(_kind(row[n], lexicon) for row in body if n < len(row))
        if counts["number"] + counts["word"] >= len(body) / 2:
            kinds[n] = "number" if counts["number"] > counts["word"] else "word"

    def is_data(row: list[str]) -> bool:
        return not kinds or any(
            _kind(row[n], lexicon) in (kind, "number") for n, kind in kinds.items() if n < len(row)
        )

    def headings(row: list[str]) -> int:
        words = {squash(cell[:80]) for cell in row}
        return sum(is_heading(word) or word in lexicon.headings for word in words)

    # A header stands above the data: a later row of such words is someone's text.
    data_starts = (n for n in range(len(head) - 2) if kinds and all(map(is_data, head[n : n + 3])))
    above = head[: max(next(data_starts, len(head)) + 1, 12)]
    scores = [0 if kinds and is_data(row) and headings(row) < 2 else headings(row) for row in above]
    if width == 1:  # nothing but a title stands above a lone column's heading
        scores = scores[: next((n for n, row in enumerate(above) if is_data(row)), 0) + 1]
    if max(scores):
        header: int | None = scores.index(max(scores))
        first = scores.index(max(scores)) + 1
        if width > 1 and len(kinds) > 1 and first < len(head) and not is_data(head[first]):
            first += 1  # a row of units
    elif _numbered(head) or (head[0] == ["0"] and kinds == {0: "word"}):
        header, first = 0, 1
    else:
        first = next((n for n, row in enumerate(head) if is_data(row)), 0)
        width = max(
            (n + 1 for row in body for n, cell in enumerate(row[:width]) if cell), default=1
        )
        header = first - 1 if first and _heads(head[first - 1], head[first], width) else None
    if header is None:
        return None, first, ("",) * width
    names = head[header]
    if len(names) == width - 1 and not any(squash(name) in ID_HEADINGS for name in names):
        names = ["", *names]  # R leaves its row names without a heading
    return header, first, tuple(" ".join(name.split()) for name in names)


def _heads(row: list[str], below: list[str], width: int) -> bool:
    """Say whether a row is a header, not a title: it names every column but row numbers."""
    named = sum(map(bool, row))
    numbered = below[0] in ("0", "1") and (len(row) < width or not row[0])
    return named >= width or (named == width - 1 and numbered)


def _numbered(head: list[list[str]]) -> bool:
    """Say whether the first row is pandas' header for unnamed columns: `,0` or `0,1,2`."""
    indexed = head[0][0] == ""
    names = head[0][1:] if indexed else head[0]
    if names != [str(n) for n in range(len(names))]:
        return False
    fractions = (number(cell) % 1 for row in head[1:] for cell in row[:1])
    return indexed or (len(names) > 1 and sum(part > 0 for part in fractions) > len(head) / 2)
