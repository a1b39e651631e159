"""Open a file or a Python object that may be a table of scores, as sheets of cells."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from typing import Any

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats import excel, limits, markdown, read_json, suffix
from glue_core.formats.decoding import tidy_text
from glue_core.formats.nested import flatten
from glue_core.formats.sheet import Sheet, rows_of
from glue_core.ingest.records import Upload
from glue_core.ingest.score_tables.headings import heading, names_metric, task_heading
from glue_core.notices import notice
from glue_core.text import printable, squash
from glue_core.vocabulary import EPOCH_HEADINGS, MODEL_HEADINGS, SEED_HEADINGS, STEP_HEADINGS

_HEAD = 30  # rows, within which a task or a metric must be named
_LONGEST_JSON = 200_000  # characters
_WRAPPERS = ("results", "scores", "metrics", "glue", "superglue")  # keys that are no model
_ROW_KEYS = frozenset({*MODEL_HEADINGS, *SEED_HEADINGS, *EPOCH_HEADINGS, *STEP_HEADINGS})
_EXPORTED = re.compile(r"[;.] Glueboard \d+\.\d+")  # ends the caption of Glueboard's own tables


def of_file(upload: Upload, benchmark: Benchmark) -> list[Sheet]:
    """Return a file's sheets, or none if it is damaged: the next reader says how."""
    name = printable(upload.name)
    with suppress(InputError, csv.Error):
        if upload.data.startswith(b"PK\x03\x04"):
            return _workbook(name, upload.data, benchmark)
        text = tidy_text(name, upload.data)[0]
        if suffix(name) in (".json", ".jsonl", ".ndjson"):
            parsed = read_json(name, text) if len(text) <= _LONGEST_JSON else None
            values = parsed[0] if parsed else []
            return of_object(name, values[0] if len(values) == 1 else values, benchmark)
        sheets = _text_sheets(name, text, benchmark)
        if _EXPORTED.search(text):
            fault = notice(
                f"{name} was exported by Glueboard, for reading. It leaves out the predictions and "
                "the seeds, so it cannot be added again. To move runs, use `glueboard export`.",
                code="exported_table",
            )
            return [replace(sheet, fault=fault) for sheet in sheets]
        return sheets
    return []


def _text_sheets(name: str, text: str, benchmark: Benchmark) -> list[Sheet]:
    sheets = list(markdown.read(name, text)) if markdown.has_table(text) else []
    if sheets:
        settings = re.findall(r"(?m)^.*, limit: .*$", text)[-1:]  # lm-evaluation-harness's
        return [replace(sheet, titles=(*settings, *sheet.titles)) for sheet in sheets]
    lines = text.split("\n")
    pairs = [re.split("[:=]", line) for line in lines]
    names_tasks = all(len(p) == 2 and task_heading(p[0], benchmark) for p in pairs if any(p))
    if names_tasks and any(benchmark.named(pair[0]) for pair in pairs):
        return _sheet(name, f"{name}, line", pairs)  # such as `cola: 62.6` and `mrpc_f1: 90.1`
    separators = "|" if suffix(name) in (".md", ".markdown") else "\t;,|"
    counts = {s: _count_headings(_reader(text, s), benchmark) for s in separators if s in text}
    if any(counts.values()):
        reader = _reader(text, max(counts, key=counts.__getitem__))
        rows, starts = [], [1]
        for row in reader:
            rows.append(row)
            starts.append(reader.line_num + 1)
        return _sheet(name, f"{name}, line", rows, starts[:-1])
    if re.search(r"(?m)^ *-+(  +-+)+ *$", text):  # columns that are lined up with spaces
        rows = [re.split("  +", line.strip()) if line.strip("- ") else [] for line in lines]
        if len({len(row) for row in rows} - {0, 1}) == 1:  # else an empty cell has shifted others
            return _sheet(name, f"{name}, line", rows)
    return []


def _reader(text: str, separator: str) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)


def _count_headings(rows: Iterable[Sequence[str]], benchmark: Benchmark) -> int:
    """Count the cells near the top that name a task or a metric, after any tracker's prefix."""
    cells = (cell for row in islice(rows, _HEAD) for cell in row[: limits.MAX_COLUMNS])
    endings = (cell.rpartition(" - ")[2] for cell in cells)
    return sum(bool(task_heading(e, benchmark)) or names_metric(e, benchmark) for e in endings)


def _sheet(
    file: str, where: str, rows: Sequence[Sequence[str]], lines: Sequence[int] = ()
) -> list[Sheet]:
    if len(rows) * max(map(len, rows), default=0) > limits.MAX_SCORE_TABLE_CELLS:
        return []
    return [Sheet(file, rows_of(where, rows, lines))]


def _workbook(name: str, data: bytes, benchmark: Benchmark) -> list[Sheet]:
    if excel.unpacked_size(name, data) > limits.MAX_SCORE_TABLE_BYTES:
        return []
    tops = excel.rows_by_sheet(name, data, _HEAD)
    if not any(_count_headings(top, benchmark) for top in tops.values()):
        return []
    sheets = [
        replace(sheet, titles=(title,)) if len(tops) > 1 else sheet
        for title, rows in excel.rows_by_sheet(name, data).items()
        for where in [f"{name}/{printable(title)}" if len(tops) > 1 else name]
        for sheet in _sheet(name, f"{where}, row", rows)
    ]
    return sheets if len(sheets) == len(tops) else []


def of_object(name: str, value: Any, benchmark: Benchmark) -> list[Sheet]:
    """Return the sheet of a frame, of a mapping of tasks to scores, or of several such."""
    if hasattr(value, "itertuples"):
        return _frame(name, value, benchmark) if value.size <= limits.MAX_SCORE_TABLE_CELLS else []
    if hasattr(value, "to_dict") and len(getattr(value, "index", ())) <= limits.MAX_COLUMNS:
        value = value.to_dict()  # a Series
    records = _records(value, benchmark) if isinstance(value, Mapping) else value
    if not isinstance(records, list) or not 0 < len(records) <= limits.MAX_SCORE_TABLE_CELLS:
        return []
    if not all(isinstance(record, Mapping) for record in records):
        return []
    keys = [str(key) for key in records[0]] if records is value and len(records) > 1 else []
    are_rows = not _ROW_KEYS.isdisjoint(map(squash, keys))
    if not (are_rows or all(_has_task_scores(record, benchmark) for record in records)):
        return []  # a tool's own results, which have other readers
    flat = [_flat(record) for record in records]
    keys = list(dict.fromkeys(key for record in flat for key in record))
    if len(keys) * len(flat) > limits.MAX_SCORE_TABLE_CELLS:
        return []
    rows = [keys, *([_text(record.get(key)) for key in keys] for record in flat)]
    return _sheet(name, f"{name}, item", rows, range(len(rows)))


def _records(document: Mapping[Any, Any], benchmark: Benchmark) -> list[Any]:
    """Make a record of each model in a mapping."""
    nested = {str(key): value for key, value in document.items() if isinstance(value, Mapping)}
    shared = {key: value for key, value in document.items() if str(key) not in nested}
    if not nested or _has_task_scores(document, benchmark):
        return [document]
    if any(benchmark.named(key) for key in nested):  # as in `{"cola": {"mean": 62.6, "std": 0.8}}`
        return [_joined(document) if all("mean" in v for v in nested.values()) else document]
    if wrapper := next((key for key in nested if squash(key) in _WRAPPERS), None):
        beside = {key: value for key, value in document.items() if key != wrapper}
        return [{**beside, **record} for record in _records(nested[wrapper], benchmark)]
    by_metric = len(nested) > 1 and not any(heading(key, benchmark) for key in nested)
    return [
        {**shared, "model": model, **(_joined(scores) if by_metric else scores)}
        for model, scores in nested.items()
    ]


def _has_task_scores(record: Mapping[Any, Any], benchmark: Benchmark) -> bool:
    """Look for the like of `"cola": 62.6` or `"mrpc_f1": 88.9`. Tools write `mrpc/f1`."""
    return any(
        re.fullmatch(r"[^./(]+(\(.*\))?|.*/mm.*", str(key))
        and benchmark.named(re.split(r"[\W_]", str(key))[0])
        and task_heading(str(key), benchmark)
        and not getattr(score, "shape", isinstance(score, list | tuple | Mapping))
        and re.fullmatch(r"-?[\d.]+[\de.,%±+/ ()-]*", _text(score))
        for key, score in islice(record.items(), limits.MAX_COLUMNS)
    )


def _flat(record: Mapping[Any, Any]) -> dict[str, Any]:
    return next(flatten({str(key): value for key, value in record.items()}, ()))


def _joined(record: Mapping[Any, Any]) -> dict[str, Any]:
    return {key.replace(".", "_"): value for key, value in _flat(record).items()}


def _text(value: Any) -> str:
    if hasattr(value, "requires_grad") and value.shape == ():  # a tensor
        value = value.item()
    text = str(value).encode(errors="replace").decode()
    return "" if text in ("None", "nan", "<NA>", "NaT") else text


def _frame(name: str, frame: Any, benchmark: Benchmark) -> list[Sheet]:
    if any(frame.index.names) or frame.index.dtype.kind not in "iuf":
        frame = frame.reset_index(names=[n or "" for n in frame.index.names], allow_duplicates=True)
    header = [" ".join(map(_text, c)) if isinstance(c, tuple) else _text(c) for c in frame.columns]
    body = ([*map(_text, row)] for row in frame.itertuples(index=False))
    rows = [header, *islice(body, _HEAD)]
    if not _count_headings(rows, benchmark):
        return []
    rows += body
    return _sheet(name, f"{name}, row", rows, range(len(rows)))
