"""Decode a file's bytes as text."""

import math
import re
from collections.abc import Mapping

from charset_normalizer import from_bytes

from glue_core.errors import InputError
from glue_core.formats import limits
from glue_core.formats.table import NotResultsError

UNICODE = {"utf_8": "UTF-8", "utf_16": "UTF-16", "utf_32": "UTF-32"}
WESTERN = {"cp1252": "Windows-1252", "latin_1": "Latin-1"}  # the last fits any stray byte


def decode(
    name: str, data: bytes, encodings: Mapping[str, str] = UNICODE | WESTERN
) -> tuple[str, str]:
    """Return the text, and the name of the first of `encodings` that fits it."""
    # A table is not prose. With a sample of one byte and no limit on "mess", the library takes the
    # first encoding that fits the whole file; judging by language, it misreads some valid UTF-8.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        cp_isolation=list(encodings),
        preemptive_behaviour=False,
    ).best()
    if match is None:
        raise InputError(
            f"{name} is not valid UTF-8 text. Download it again, and do not edit it.",
            code="bad_encoding",
        )
    return str(match), encodings[match.encoding]


def tidy_text(name: str, data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """Decode a file, unify its line ends, and drop the marks that editors and chats add."""
    if len(data) > 4 * limits.MAX_ROWS:  # a smaller file is cheap to refuse later
        limits.check_lines(name, max(data.count(b"\n"), data.count(b"\r")))
    try:
        text, encoding = (data.decode(encoding), encoding) if encoding else decode(name, data)
    except UnicodeError as error:
        raise InputError(
            f"{name} is not valid {encoding} text. Save it as UTF-8.", code="bad_encoding"
        ) from error
    text = text.replace("\ufeff", "").replace("\0", "").removesuffix("\x1a")
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", head := text[:4000])) > 2 + len(head) / 50:
        raise NotResultsError(
            f"{name} is not text or any other format that Glueboard reads. Save the predictions as "
            "TSV, CSV, JSON, JSON Lines, Parquet, xlsx or .npy."
        )
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    if "`" in text:  # the fence of text that was copied from a chat; lines keep their numbers
        text = re.sub(r"(?m)^```\w*$", "", text)
    return text, encoding
