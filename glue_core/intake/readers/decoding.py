"""Bytes to text, with one kind of line end."""

import codecs
import re

from glue_core.errors import InputError
from glue_core.intake import limits
from glue_core.intake.table import NotResultsError

FALLBACK = "Windows-1252"

_MARKS = (  # the mark of UTF-32 begins with that of UTF-16
    ((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE), "UTF-32"),
    ((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE), "UTF-16"),
    ((codecs.BOM_UTF8,), "UTF-8"),
)


def decode(name: str, data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the name of its encoding."""
    if len(data) > 4 * limits.MAX_ROWS:  # a smaller file is cheap to refuse later
        limits.check_shape(name, rows=max(data.count(b"\n"), data.count(b"\r")))
    encoding = encoding or _declared(data)
    try:
        text = data.decode(encoding or "UTF-8")
    except UnicodeError as error:
        if encoding:
            raise InputError(
                f"{name} is not whole {encoding} text. Save it again as UTF-8."
            ) from error
        text, encoding = data.decode("cp1252", errors="replace"), FALLBACK
    head = text[:4000]
    if len(re.findall(r"[\x00-\x08\x0e-\x19]", head)) > 2 + len(head) / 50:
        raise NotResultsError(
            f"{name} is not text, nor a format that is read. Save the predictions as TSV, CSV, "
            "JSON, JSON Lines, Parquet, xlsx or .npy."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    text = text.replace("\ufeff", "").replace("\0", "").removesuffix("\x1a")
    if "`" in text:  # the fence of text that was copied from a chat; lines keep their numbers
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text, encoding or "UTF-8"


def _declared(data: bytes) -> str | None:
    for marks, encoding in _MARKS:
        if data.startswith(marks):
            return encoding
    head = data[:400]
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) / 3 and not min(even, odd):  # ASCII in two bytes a letter
        return "UTF-16-BE" if even else "UTF-16-LE"
    return None
