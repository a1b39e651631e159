"""A table of scores, whatever its layout was."""

from dataclasses import dataclass

from glue_core.formats.sheet import PlacedText
from glue_core.ingest.history import Evaluation
from glue_core.notices import Notice


@dataclass(frozen=True)
class Line:
    """What one row says of one model."""

    place: str
    name: str  # the model's, if the table gives one
    scores: list[tuple[str, PlacedText]]  # each under its whole heading, such as `MRPC F1`
    others: dict[str, str]  # the cells that are not scores, by heading
    section: str = ""  # the last title within the table
    moment: Evaluation | None = None  # its epoch and step, in a log


@dataclass(frozen=True)
class ScoreTable:
    """One table's lines, with a notice for every row that is not among them."""

    file: str
    titles: tuple[str, ...]
    lines: list[Line]
    names_tasks: bool  # else its headings name only metrics
    notices: tuple[Notice, ...] = ()
    fault: Notice | None = None  # it stops the reading only if the table is used
    folder: str = ""
