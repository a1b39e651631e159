"""One reader a format, and the choice between them."""

import re
from contextlib import suppress

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.intake.readers import arrays, delimited, documents, excel, parquet, reported
from glue_core.intake.readers.decoding import decode
from glue_core.intake.readers.grid import Lexicon, lexicon_of
from glue_core.intake.readers.json_text import parse_json
from glue_core.intake.records import Upload
from glue_core.intake.table import NotResultsError, Report, Table, no_rows
from glue_core.intake.uploads import ARCHIVES, suffix

_PICKLES = (".pkl", ".pickle", ".p", ".pt", ".pth", ".bin", ".joblib", ".ckpt")
_JSON = (".json", ".jsonl", ".ndjson")


def read_file(upload: Upload, benchmark: Benchmark) -> list[Table | Report]:
    """What a file holds: one table, or for a workbook or a mapping of tasks, several."""
    name = upload.name
    if tables := _binary(upload, lexicon_of(benchmark)):
        return [*tables]
    text, encoding = decode(name, upload.data)
    if parsed := _json(name, text):
        return documents.read(name, *parsed, benchmark)
    if report := reported.from_lines(name, text, benchmark):
        return [report]
    return [delimited.read(name, text, encoding, lexicon_of(benchmark))]


def read_table(upload: Upload, lexicon: Lexicon, encoding: str | None = None) -> Table:
    """A file that is known to be one plain table, such as a benchmark's labelled data."""
    name = upload.name
    if tables := _binary(upload, lexicon):
        if len(tables) > 1:
            raise InputError(f"{name} has {len(tables)} sheets. Save each as a file of its own.")
        return tables[0]
    text, encoding = decode(name, upload.data, encoding)
    if parsed := _json(name, text):
        return documents.plain(name, *parsed)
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
        raise NotResultsError(f"{name} is a kind of workbook that is not read. Save it as .xlsx.")


def _binary(upload: Upload, lexicon: Lexicon) -> list[Table]:
    name, data = upload.name, upload.data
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


def _json(name: str, text: str) -> tuple[list[object], list[int]] | None:
    """JSON under any name. Text that only opens like it, as `[0.1 0.9]` does, is a table."""
    if suffix(name) in _JSON or re.match(r'\s*\{\s*"', text):
        return parse_json(name, text)
    with suppress(InputError):
        return parse_json(name, text) if re.match(r"\s*\[", text) else None
    return None
