"""Read file formats into tables of cells, for predictions and data sets alike."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from glue_core.errors import InputError
from glue_core.formats import arrays, delimited, excel, json_text, limits, parquet
from glue_core.formats.decoding import tidy_text
from glue_core.formats.grid import Lexicon
from glue_core.formats.json_text import parse_json
from glue_core.formats.table import NotResultsError, Table, no_rows

ARCHIVES = (".zip", ".npz")
READABLE = (
    *(".tsv", ".csv", ".tab", ".txt", ".json", ".jsonl", ".ndjson", ".npy", ".parquet", ".xlsx"),
    *(".out", ".pred", ".preds"),
)
_PICKLES = (".pkl", ".pickle", ".p", ".pt", ".pth", ".bin", ".joblib", ".ckpt")
_JSON = (".json", ".jsonl", ".ndjson")


def suffix(name: str) -> str:
    """Return a file name's suffix in lower case, with its dot."""
    return PurePosixPath(name.casefold()).suffix


def read_table(name: str, data: bytes, lexicon: Lexicon, encoding: str | None = None) -> Table:
    """Read a file that is known to be one plain table, such as a benchmark's labelled data."""
    if tables := read_binary(name, data, lexicon):
        if len(tables) > 1:
            raise InputError(
                f"{name} has {len(tables)} sheets. Save each as a file of its own.",
                code="several_sheets",
            )
        return tables[0].unpacked()
    text, encoding = tidy_text(name, data, encoding)
    if parsed := read_json(name, text):
        return json_text.table_of(name, *parsed)
    return delimited.read(name, text, encoding, lexicon)


def refuse_by_name(name: str) -> None:
    """Raise for the kinds of file that are never opened."""
    if suffix(name) in _PICKLES:
        raise arrays.pickled(name)
    if suffix(name) in ARCHIVES:
        raise NotResultsError(f"{name} is a zip inside a zip. Unpack it, and give its files.")
    if suffix(name) in (".gz", ".tgz", ".tar", ".bz2", ".xz", ".7z", ".rar"):
        raise NotResultsError(f"{name} is an archive, but not a zip. Unpack it, or make a zip.")
    if suffix(name) in (".xls", ".ods", ".numbers"):
        raise NotResultsError(
            f"{name} is in a spreadsheet format that Glueboard cannot read. Save it as .xlsx."
        )


def read_binary(name: str, data: bytes, lexicon: Lexicon) -> list[Table]:
    """Read the tables of a NumPy, Parquet or xlsx file. Any other file gives none."""
    refuse_by_name(name)
    if not data:
        raise no_rows(name)
    if re.match(rb"\x80[\x02-\x05]", data):
        raise arrays.pickled(name)
    if data.startswith(b"\x93NUMPY") or suffix(name) == ".npy":
        return [arrays.read(name, data)]
    if data.startswith(b"PAR1") or suffix(name) == ".parquet":
        return [parquet.read(name, data)]
    if data.startswith(b"PK\x03\x04") or suffix(name) == ".xlsx":
        return excel.read(name, data, lexicon)
    return []


def read_json(name: str, text: str) -> tuple[list[object], list[int]] | None:
    """Parse JSON under any name. None for text that only opens like it, as `[0.1 0.9]` does."""
    has_json_suffix = suffix(name) in _JSON
    if len(text) > limits.MAX_CELLS and (has_json_suffix or re.match(r"\s*[\[{]", text)):
        limits.check_shape(name, cells=text.count(","))
    if has_json_suffix or re.match(r'\s*\{\s*"', text):
        return parse_json(name, text)
    with suppress(InputError):
        return parse_json(name, text) if re.match(r"\s*\[", text) else None
    return None
