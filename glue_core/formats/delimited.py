"""Read text with one row a line: TSV, CSV, `numpy.savetxt`, `text###label`, or bare labels."""

import csv
import io
import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv
from numpy.typing import NDArray

from glue_core.formats import limits
from glue_core.formats.grid import Lexicon, table_of
from glue_core.formats.numbers import number
from glue_core.formats.parquet import arrow_reader
from glue_core.formats.table import Table, cells_of, tabulate
from glue_core.text import squash
from glue_core.vocabulary import is_heading

SPACES, ONE_SPACE, NONE = " ", "first space", "\n"
# From the least likely to occur inside a sentence to the most.
FORMATS = {
    "\t": "tab-separated text",
    "###": "text separated by ###",
    "|||": "text separated by |||",
    "|": "text separated by |",
    ";": "semicolon-separated text",
    ",": "comma-separated text",
    ": ": "colon-separated text",
    SPACES: "space-separated text",
    ONE_SPACE: "space-separated text",
    NONE: "one value per line",
}

_MARKS = [separator for separator in FORMATS if separator not in (SPACES, ONE_SPACE, NONE)]
HEAD = 20_000  # characters of a long file that are enough to show its layout
_NUMBERED = re.compile(r'\s*"?-?[0-9.]+"?(?:[,;|:]|\s+\S+\s*$|\s*$)')
_QUOTED = re.compile(r'(?<![^\t;,| ])"(?:[^"]|"")*"(?![^\t;,| ])')

csv.field_size_limit(limits.MAX_UPLOAD_BYTES)  # a model's reasoning can pass the default, 128 kB

Rows = tuple[Any, NDArray[Any]]  # an Arrow array of lists of cells, and the line of each


def read(name: str, text: str, encoding: str, lexicon: Lexicon) -> Table:
    """Detect the separator of a text, and read it as a table."""
    if declared := re.match(r'"?sep=(.)"?\n', text):  # Excel's own first line
        text = text[declared.end() - 1 :]
    separator = declared[1] if declared and declared[1] in FORMATS else _sniff(text)
    if len(text) > limits.MAX_CELLS:
        limits.check_lines(name, 0, cells=text.count(separator))
    if separator == "|":  # the rule under a Markdown table's header
        text = re.sub(r"(?m)^[|: ]*-[-|: ]*$", "", text)
    if separator in (SPACES, ONE_SPACE):  # `savetxt` writes its header as a comment
        text = re.sub(r"\A\s*?# ", "", text)
    if re.fullmatch(r"\s*+[^\n]*+\s*", text) and 50 < text.count(separator) < limits.MAX_ROWS:
        cells = cells_of(text.strip().strip(separator).split(separator))
        return tabulate(name, "one line of values", {"": cells}, "item")
    form = FORMATS[separator] + ("" if encoding == "UTF-8" else f" in {encoding}")
    return _long_and_clean(name, form, text, separator, lexicon) or table_of(
        name, form, *_split(text, separator), lexicon
    )


def _long_and_clean(
    name: str, form: str, text: str, separator: str, lexicon: Lexicon
) -> Table | None:
    """Read a long table with Arrow's faster parser, if only its first rows need cleaning."""
    cut = text.find("\n", HEAD) + 1
    untidy = {" ", "\t", '"'} - {separator}
    if not cut or separator not in "\t,;" or not text.isascii():
        return None
    if any(text.find(mark, cut) >= 0 for mark in untidy) or '"' in text[:cut]:
        return None
    head = table_of(name, form, *_plain(text[:cut], separator), lexicon)
    names = [str(n) for n in range(len(head.columns))]
    try:
        rest = arrow_csv.read_csv(
            arrow_reader(text[cut:].encode()),
            arrow_csv.ReadOptions(column_names=names, use_threads=False),
            arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    first, lines = rest.column(0), text.count("\n", 0, cut)
    blank = not pc.min(pc.binary_length(first)).as_py()
    if blank or head.lines[-1] != lines or not first[-1].as_py().isdigit():
        return None
    limits.check_shape(name, len(head) + len(rest), len(names))
    pairs = zip(head.columns, rest.columns, strict=True)
    return replace(
        head,
        columns=tuple(pa.concat_arrays([top, *below.chunks]) for top, below in pairs),
        lines=np.concatenate([head.lines, np.arange(lines + 1, lines + len(rest) + 1)]),
    )


def _sniff(text: str) -> str:
    """Guess a text's separator from its first lines."""
    head = [line for line in text[:200_000].split("\n", 120)[:120] if line.strip()]
    if not head:
        return NONE
    body = head[len(head) // 4 :]  # titles and headings come first
    has_two_headings = "," in head[0] and _has_heading(head[0], ",")
    if all(line.startswith("[") for line in body) or (
        not has_two_headings and _decimal_commas(body)
    ):
        return NONE
    if _is_one_headed_column(head, body):
        return NONE
    if separator := next((s for s in "\t,;" if s in head[0] and _spans_lines(text, s)), None):
        return separator
    spaced = [line.split() for line in body]
    tabs = any("\t" in line for line in body)
    if not tabs and all(len(row) > 1 and _are_numbers(row) for row in spaced):
        return SPACES
    unquoted = [_QUOTED.sub("", line) if '"' in line else line for line in head]
    regular = {}
    for separator in _MARKS:
        # A sentence that opens with a quotation mark does not hide a tab.
        counts = [line.count(separator) for line in (unquoted if separator in ";,|" else head)]
        lines_by_count = Counter(count for count in counts[len(head) // 4 :] if count)
        if lines_by_count.total() >= len(body) / 2:
            regular[separator] = max(lines_by_count.values())
    if regular:
        best = next(s for s, count in regular.items() if count >= 0.8 * max(regular.values()))
        return NONE if _is_prose(head, body, best) else best
    if sum(len(row) > 1 and _are_numbers(row[:1]) for row in spaced) >= 0.8 * len(body):
        # What follows an id is one answer, such as `not entailment`, unless it ends in a number.
        columns = sum(_are_numbers(row[-1:]) for row in spaced) >= 0.8 * len(body)
        return SPACES if columns else ONE_SPACE
    return NONE


def _is_one_headed_column(head: list[str], body: list[str]) -> bool:
    """Say whether a lone heading heads a column, and is not a title or above R's row numbers."""
    if not _has_heading(head[0], NONE) or any("\t" in line for line in body):
        return False
    titled = any(_has_heading(line, mark) for line in head[1:3] for mark in ",;|" if mark in line)
    return not titled and sum(bool(_NUMBERED.match(line)) for line in body) < len(body) / 2


def _spans_lines(text: str, separator: str) -> bool:
    """Say whether a regular table has quoted cells of several lines, as a model's answers are."""
    if '"' not in (head := text[:2_000_000]):
        return False
    rows: list[list[str]] = []
    with suppress(csv.Error):  # where the head ends within a cell
        for row in islice(csv.reader(io.StringIO(head), delimiter=separator, strict=True), 60):
            rows.append(row)
    regular = len({len(row) for row in rows[:-1] if row}) == 1 and len(rows[0]) > 1
    return regular and any("\n" in cell for row in rows for cell in row)


def _is_prose(head: list[str], body: list[str], separator: str) -> bool:
    """Say whether the separator is only the punctuation of sentences, one a line."""
    if separator not in (",", ";", ": ") or any(_NUMBERED.match(line) for line in body[:1]):
        return False
    spaced = all(line.count(separator) == line.count(f"{separator[0]} ") for line in head)
    if not spaced or (separator != ": " and _has_heading(head[0], separator)):
        return False
    regular_lines = Counter(line.count(separator) for line in body).most_common(1)[0][1]
    wordy = sum(len(line.rpartition(separator)[2].split()) > 2 for line in body)
    return regular_lines < 0.9 * len(body) or wordy > len(body) / 4


def _has_heading(line: str, separator: str) -> bool:
    return any(is_heading(squash(cell)) for cell in line[:2000].split(separator))


def _are_numbers(cells: list[str]) -> bool:
    return all(not math.isnan(number(cell.strip('"'))) and cell[-1] != "," for cell in cells)


def _decimal_commas(lines: list[str]) -> bool:
    """Say whether `2,5` is one number, not an id and a class: what precedes the comma repeats."""
    matches = [re.fullmatch(r"\s*(-?\d+)(?:,(\d+)(?:[eE][+-]?\d+)?)?\s*", line) for line in lines]
    parts = [match.groups() for match in matches if match]
    if len(parts) < 0.9 * len(lines) or len({whole for whole, _ in parts}) > len(parts) / 2:
        return False
    # Two columns of classes, such as gold and prediction, have the same few digits in both.
    return not {fraction for _, fraction in parts} <= {"0", "1", "2"}


def _split(text: str, separator: str) -> Rows:
    """Split a text into rows, with or without quoting: whichever gives the more even rows.

    GLUE's own TSVs know no quoting, and their sentences hold stray quotation marks, while
    spreadsheets quote what holds a separator.
    """
    plain = _plain(text, separator)
    if '"' not in text or len(separator) > 1:
        return plain
    for strict in (True, False):
        if quoted := _quoted(text, separator, strict=strict):
            lead = _ragged(plain) - _ragged(quoted)
            swallowed = len(quoted[1]) < np.count_nonzero(_lengths(plain) > 1)
            sure = strict and not (swallowed and separator in ("\t", NONE))
            return quoted if lead > 0 or (lead == 0 and sure) else plain
    return plain


def _plain(text: str, separator: str) -> Rows:
    lines = pc.split_pattern(pa.array([text]), "\n").flatten()
    if separator in (SPACES, ONE_SPACE):
        max_splits = 1 if separator == ONE_SPACE else None
        rows = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(lines), max_splits=max_splits)
    else:
        rows = pc.split_pattern(lines, separator)
    return rows, np.arange(1, len(lines) + 1)


def _quoted(text: str, separator: str, *, strict: bool) -> Rows | None:
    if separator == NONE and not _has_heading(text.lstrip().partition("\n")[0], NONE):
        return None  # a lone cell's quotation marks are taken off with its padding
    delimiter = "\x1f" if separator == NONE else separator
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=True, strict=strict
    )
    rows, ends = [], [0]
    try:
        for row in reader:
            rows.append(row)
            ends.append(reader.line_num)
    except csv.Error:
        return None
    return pa.array(rows, pa.list_(pa.string())), np.array(ends[:-1]) + 1


def _lengths(split: Rows) -> NDArray[Any]:
    return np.asarray(split[0].value_lengths())


def _ragged(split: Rows) -> int:
    """Count the rows that are not blank and differ from the usual length."""
    rows, lengths = split[0], _lengths(split)
    filled = pc.binary_length(pc.binary_join(rows, "")).to_numpy() > 0
    return int(filled.sum() - np.bincount(lengths[filled], minlength=1).max())
