"""A table that is to be exported, before it has a format."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest
from typing import Literal

from glue_core.analysis.qualifiers import MARK
from glue_core.text import DASH

Spread = Literal["subscript", "pm", "none"]


@dataclass(frozen=True)
class Cell:
    shown: str
    value: float | None = None
    is_text: bool = False
    bold: bool = False
    marked: bool = False  # its metric is not named
    spread: float | None = None  # that of the value
    ends: tuple[float, float] | None = None
    key: str = ""  # the text for CSV, if it is not what is shown
    beside: tuple[tuple[str, float | str | None], ...] = ()  # named values that CSV gets too
    spreads: tuple[float | None, ...] = ()  # for each of the numbers shown, as in `88.9/84.8`
    cited: bool = False
    qualifiers: tuple[str, ...] = ()  # a sentence for each thing that qualifies the score

    @property
    def marks(self) -> str:
        """The signs that follow it, which the caption explains."""
        signs = (("†", self.marked), (MARK, self.qualifiers), ("*", self.cited))
        return "".join(sign for sign, applies in signs if applies)

    def pairs(self, spreads: Sequence[float | None]) -> list[tuple[str, float | None]]:
        """Each number that is shown, with its spread."""
        return list(zip_longest(self.shown.split("/") if spreads else [self.shown], spreads))


@dataclass(frozen=True)
class ExportTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    caption: str
    keys: Sequence[str]  # the header of the CSV, which programs read: it never changes
    in_paper: Sequence[int] = ()  # the columns that LaTeX has, in its order, if not all
    rules: Sequence[int] = ()  # the rows that have a rule below them
    spread: Spread = "subscript"
    label: str = ""

    @property
    def textual(self) -> list[bool]:
        return [any(row[i].is_text for row in self.rows) for i in range(len(self.header))]

    def for_paper(self) -> "ExportTable":
        return self.for_readers(self.in_paper or range(len(self.header)))

    def for_readers(self, columns: Iterable[int]) -> "ExportTable":
        """These columns, without the empty ones. The CSV keeps those, for programs."""
        places = list(columns)
        kept = [i for i in places if any(row[i].shown != DASH for row in self.rows)] or places
        header, keys = ([names[i] for i in kept] for names in (self.header, self.keys))
        rows = [[row[i] for i in kept] for row in self.rows]
        return replace(self, header=header, rows=rows, keys=keys, in_paper=())
