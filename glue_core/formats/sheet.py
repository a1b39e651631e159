"""Hold a small file as people lay it out: rows of cells, with their titles and gaps left in."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from glue_core.notices import Notice


class PlacedText(NamedTuple):
    """A cell's text, and where it is."""

    text: str
    place: str  # such as `results.csv, line 3`


Row = list[PlacedText]


@dataclass(frozen=True)
class Sheet:
    """The rows of a file, of a workbook's sheet, or of one Markdown table."""

    file: str
    rows: list[Row]  # all of one length
    titles: tuple[str, ...] = ()  # a workbook's name for it, or the headings above it
    fault: Notice | None = None  # what to say if it turns out to be needed


def rows_of(where: str, cells: Sequence[Sequence[str]], lines: Sequence[int] = ()) -> list[Row]:
    """Make rows of one length. Each one's place is `where` and its number in `lines`, or from 1."""
    width = max(map(len, cells), default=0)
    padded = ([*row, *[""] * (width - len(row))] for row in cells)
    return [
        [PlacedText(_tidy(text), f"{where} {line}") for text in row]
        for line, row in zip(lines or range(1, len(cells) + 1), padded, strict=True)
    ]


def _tidy(text: str) -> str:
    """Drop zero-width spaces and a terminal's colours, and write accents and spaces one way."""
    return " ".join(
        unicodedata.normalize("NFC", re.sub("\u200b|\x1b\\[[0-9;]*m", "", text)).split()
    )
