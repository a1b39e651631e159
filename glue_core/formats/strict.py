"""Read a data set's official files exactly as they are: nothing is tidied or guessed."""

from collections.abc import Sequence

import pandas as pd

from glue_core.errors import InputError
from glue_core.formats import parquet
from glue_core.formats.decoding import UNICODE, decode
from glue_core.formats.json_text import check_objects, parse_json
from glue_core.formats.nested import flatten

AGAIN = "Download it again, and do not edit it."


def read_frame(
    name: str, data: bytes, header: Sequence[str] = (), nest: Sequence[str] = ()
) -> pd.DataFrame:
    """Read Parquet, JSON Lines or TSV. The index of a text file's frame numbers its lines."""
    if name.endswith(".parquet"):
        try:
            return parquet.read_frame(data)
        except (ValueError, OSError) as error:
            raise InputError(
                f"{name} is a damaged or incomplete Parquet file. {AGAIN}", code="damaged_file"
            ) from error
    text, _ = decode(name, data, UNICODE)
    if not name.endswith(".jsonl"):
        return _tsv(name, text, header)
    records, lines = parse_json(name, text)
    check_objects(name, records, "line", lines)
    numbered = zip(lines, records, strict=True)
    rows = [(n, row) for n, record in numbered for row in flatten(record, nest)]
    return pd.DataFrame([row for _, row in rows], index=[n for n, _ in rows], dtype=object)


def _tsv(name: str, text: str, header: Sequence[str]) -> pd.DataFrame:
    """Split each line at its tabs: GLUE's TSVs know no quoting and no missing values."""
    numbered = enumerate(text.split("\n" if "\n" in text else "\r"), start=1)
    lines = {number: line.rstrip("\r").split("\t") for number, line in numbered if line.strip()}
    if not lines:
        raise InputError(f"{name} is empty. {AGAIN}", code="empty_file")
    columns = list(header or lines.pop(min(lines)))
    for number, fields in lines.items():
        # Only the headerless STS-B original has rows with further fields, which name sources.
        if len(fields) < len(columns) or (len(fields) > len(columns) and not header):
            raise InputError(
                f"{name}, line {number}: {len(fields)} fields where {len(columns)} are expected. "
                f"{AGAIN}",
                code="uneven_row",
            )
    rows = [fields[: len(columns)] for fields in lines.values()]
    return pd.DataFrame(rows, columns=columns, index=list(lines))
