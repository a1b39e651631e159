"""A small file as people lay it out: rows of cells, with their titles and gaps left in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Cell(NamedTuple):
    text: str
    place: str  # such as `results.csv, line 3`


Row = list[Cell]


@dataclass(frozen=True)
class Sheet:
    file: str
    rows: list[Row]  # all of one length
    titles: tuple[str, ...] = ()  # a workbook's name for it, or the headings above it
    fault: str = ""  # what to say if it turns out to be needed


def rows_of(where: str, cells: Sequence[Sequence[str]], lines: Sequence[int] = ()) -> list[Row]:
    """`where` is the place without its number. Rows are numbered from 1, unless by `lines`."""
    width = max(map(len, cells), default=0)
    padded = ([*row, *[""] * (width - len(row))] for row in cells)
    return [
        [Cell(" ".join(text.replace("\u200b", "").split()), f"{where} {line}") for text in row]
        for line, row in zip(lines or range(1, len(cells) + 1), padded, strict=True)
    ]
