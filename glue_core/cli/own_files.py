"""Tell from a file alone that a command wrote it, and that nobody has added to it since.

A file that cannot be parsed raises one of `UNREADABLE`. No file is read past a bound.
"""

import csv
import io
import json
import re
import struct
import zipfile
import zlib
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from glue_core import datasets
from glue_core.benchmark import Benchmark
from glue_core.datasets import batch, inputs
from glue_core.formats import archives
from glue_core.store import archive

UNREADABLE = (
    OSError,
    ValueError,
    LookupError,
    TypeError,
    RecursionError,
    NotImplementedError,  # a zip of an unknown version
    csv.Error,
    zipfile.BadZipFile,
    pa.ArrowException,
)
MOST_BYTES = 50_000_000  # of a table, a page or a chart, and of one line of any other file

# By command. Headings are joined by line breaks, which none of those named here contains.
_HEADINGS = {
    "board": r"(?s)(.*\n)?Model(\n.*)?",
    "compare": r"(?s)Task\nMetric\n.*|Category\n.*\nDifference\n.*",
    "diagnose": r"(?s)Category\n(?!.*\nDifference\n).*|index\n.*",
}
_CSV_HEADINGS = {
    "board": r"Rank\nModel\nKind\nParams\n(.*\n)+Caption"
    r"(\n(Official rank|Cited|Estimated .+|Qualifiers|.+ setting|.+ examples|.+ \(.+\)))*",
    "compare": r"(Task\nMetric|Category\n(.*\n)+Difference)\n(.*\n)+Caption"
    r"(\n(Estimated .+|Qualifiers))*"
    r"|task\nindex\nchange(\n(text \d+|gold|tags|prediction: .+|raw answer: .+))+",
    "diagnose": r"Category\nExamples\n(?!(.*\n)+Difference\n)(.*\n)+Caption"
    r"|index\n(.*\n)+gold\n(tags\n)?prediction\n(raw answer: .+\n)*Caption",
}
_TITLES = {
    "board": r".+ leaderboard: .+",
    "compare": r".+ and .+ on .+",
    "diagnose": r".+ on .+, by category|The errors of .+",
    "report": r".+ on .+",
}
_CAPTION = re.compile(r"(?s).*Glueboard \d[\w.]*\.|The errors of .+")
_MARKDOWN = re.compile(r"\| (?P<headings>.*) \|\n(\| .* \|\n)+\n(?P<caption>.*)\n")
_LATEX = re.compile(
    r"% Needs \\usepackage\{booktabs.*\n\\begin\{table\*\}.*\n(.*\n){3}\\toprule\n"
    r"(?P<headings>.*) \\\\\n(.* \\\\\n|\\midrule\n)+\\bottomrule\n\\end\{tabular\}\}\n"
    r"\\caption\{(?P<caption>.*)\}\n(\\label\{.*\}\n)?\\end\{table\*\}\n"
)
_PAGE = re.compile(
    r'\s*<!doctype html>\n<html lang="en">\n<head>\n(<meta .*>\n)+<title>(?P<title>.*)</title>\n'
    r"<style>/\* What a saved page needs"
)
# A file's mark goes just before the last of these, where it moves nothing that has an offset.
_ENDS = {".svg": b"</svg>", ".pdf": b"startxref", ".png": b"\0\0\0\0IEND", ".html": b"</html>"}


def is_result(path: Path, command: str) -> bool:
    """Say whether it is a table, a page or a chart that the command wrote."""
    if path.stat().st_size > MOST_BYTES:
        return False
    suffix, content = path.suffix.lower(), path.read_bytes()
    if suffix in (".svg", ".pdf", ".png"):
        return is_marked(path, command)
    text = content.decode()
    if suffix == ".csv":
        return _is_csv(text, command)
    text = text.replace("\r\n", "\n")  # as Git checks a file out on Windows
    if suffix in (".md", ".tex"):
        layout, separator = (_MARKDOWN, " | ") if suffix == ".md" else (_LATEX, " & ")
        table = layout.fullmatch(text)
        return bool(
            table
            and re.fullmatch(_HEADINGS[command], table["headings"].replace(separator, "\n"))
            and _CAPTION.fullmatch(table["caption"])
        )
    page = _PAGE.match(text)
    is_whole = text.rstrip().endswith("</html>")
    return bool(page and is_whole and re.fullmatch(_TITLES[command], page["title"]))


def marked(content: bytes, suffix: str, command: str) -> bytes:
    """Add the command and a checksum to a chart or a page, as a comment that no viewer shows."""
    end = content.rindex(_ENDS[suffix])
    return content[:end] + _mark(content, suffix, command) + content[end:]


def is_marked(path: Path, command: str) -> bool:
    """Say whether a file has the command's mark, and is unchanged since it got that."""
    if path.stat().st_size > MOST_BYTES:
        return False
    suffix, content = path.suffix.lower(), path.read_bytes()
    if suffix == ".html":
        content = content.replace(b"\r\n", b"\n")  # as Git checks a file out on Windows
    end = content.rindex(_ENDS[suffix])
    start = end - len(_mark(b"", suffix, command))
    return marked(content[:start] + content[end:], suffix, command) == content


def was_marked(page: Path, command: str) -> bool:
    """Say whether the command wrote a page, which may have been changed since."""
    if not page.is_file() or page.stat().st_size > MOST_BYTES:
        return False
    return f"<!-- Glueboard {command} ".encode() in page.read_bytes()


def is_inputs(path: Path, benchmark: Benchmark) -> bool:
    """Say whether it is a batch of requests, or just the inputs of a split on this machine.

    The texts are compared, since a user's own sentences may stand under the same headings.
    """
    suffix = path.suffix.lower()
    columns = _columns(path)
    if "custom_id" in columns and _is_batch(path, benchmark):
        return True
    tables = (
        inputs.inputs_table(task, split)
        for task in benchmark.tasks.values()
        if columns == ["index", *task.inputs]
        for split in ("dev", "test")
        if task.has(split) and datasets.holding(task, split)
    )
    if suffix == ".parquet":  # its bytes depend on the version of the library
        rows = pq.read_metadata(path).num_rows
        return any(
            len(table) == rows and pd.read_parquet(path).to_dict("list") == table.to_dict("list")
            for table in tables
        )
    size = path.stat().st_size
    contents = (inputs.encode(table, suffix) for table in tables)
    return any(len(content) == size and content == path.read_bytes() for content in contents)


def has_input_headings(path: Path, benchmark: Benchmark) -> bool:
    """Say whether it may be a file of inputs, as far as can be told without the corpus."""
    columns = _columns(path)
    headings = (["index", *task.inputs] for task in benchmark.tasks.values())
    return "custom_id" in columns or columns in headings


def is_submission(path: Path, benchmark: Benchmark) -> bool:
    """Say whether it is a zip of the server's files alone, without dates, as `pack` writes it."""
    names = [task.file for task in benchmark.tasks.values() if task.in_zip and task.has("test")]
    no_date = zipfile.ZipInfo().date_time
    with zipfile.ZipFile(path) as zipped:
        members = [(member.filename, member.date_time) for member in zipped.infolist()]
    return members == [(name, no_date) for name in names]


def is_export(path: Path) -> bool:
    """Say whether it is a zip of exported runs, with no other file in it."""
    if not archives.is_export(path):
        return False
    earlier = archive.read(path.name, path)
    with zipfile.ZipFile(path) as zipped:
        return len(zipped.namelist()) == earlier.file_count


def _is_csv(text: str, command: str) -> bool:
    """A spreadsheet or pandas that saves the file again changes its BOM or its line ends."""
    if not text.startswith("\ufeff") or text.endswith("\r\n"):
        return False
    headings, *rows = csv.reader(io.StringIO(text.removeprefix("\ufeff"), newline=""))
    if not re.fullmatch(_CSV_HEADINGS[command], "\n".join(headings)):
        return False
    if any(len(row) != len(headings) for row in rows):
        return False
    if "Caption" not in headings or not rows:
        return True
    first_row = dict(zip(headings, rows[0], strict=True))
    return bool(_CAPTION.fullmatch(first_row["Caption"]))


def _mark(chart: bytes, suffix: str, command: str) -> bytes:
    words = f"Glueboard {command} {zlib.crc32(chart):08x}".encode()
    if suffix in (".svg", ".html"):
        return b"<!-- " + words + b" -->"
    if suffix == ".pdf":
        return b"% " + words + b"\n"
    text = b"Software\0" + words  # a PNG chunk is its length, its type, its data and a CRC
    chunk = b"tEXt" + text
    return struct.pack(">I", len(text)) + chunk + struct.pack(">I", zlib.crc32(chunk))


def _columns(path: Path) -> list[str]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        return list(pq.read_schema(path).names)
    with path.open("rb") as file:
        line = file.readline(MOST_BYTES).decode()
    if suffix == ".jsonl":
        return list(json.loads(line))
    return next(csv.reader([line], delimiter="\t" if suffix == ".tsv" else ","))


def _is_batch(path: Path, benchmark: Benchmark) -> bool:
    """A request that has anything more, such as a temperature or an answer, is the user's."""
    if path.stat().st_size > batch.MAX_BYTES:
        return False
    ids = re.compile(rf"({'|'.join(map(re.escape, benchmark.tasks))})(-dev|-test)?-\d+")
    with path.open("rb") as file:
        while line := file.readline(MOST_BYTES):
            request = json.loads(line)
            name, body = request["custom_id"], request["body"]
            again = batch.request(name, body["model"], body["messages"][0]["content"])
            if line != again or not ids.fullmatch(name):
                return False
    return True
