"""Tables as HTML, for the dashboard, notebooks and saved pages. The templates escape all text."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from markupsafe import Markup

if TYPE_CHECKING:
    from jinja2 import Environment

TEMPLATES = Path(__file__).with_name("web")


class Link(NamedTuple):
    """An address. The other fields are for the dashboard's script, `history.js`."""

    href: str
    changes: tuple[str, ...] = ()  # within a page: the keys that it sets, leaving the others
    to_examples: bool = False  # scroll to the examples, if they would be out of sight

    @property
    def attributes(self) -> dict[str, str | None]:
        return {
            "href": self.href,
            "data-changes": " ".join(self.changes) or None,
            "data-to-examples": "" if self.to_examples else None,
        }


class Track(NamedTuple):
    """One line of a plot. Places are percentages of its width, and marks are CSS classes."""

    place: float | None
    interval: tuple[float, float] | None
    mark: str
    lines: Sequence[tuple[str, float]]
    # The same in the axis's units, for a figure.
    value: float | None
    ends: tuple[float, float] | None
    references: Sequence[tuple[str, float]]


class Cell(NamedTuple):
    text: str = ""  # of a plot: its number in a figure, if that is not the cell before it
    link: Link | None = None
    note: str = ""  # in small type, under the text
    badge: str = ""
    hint: str = ""  # shown under the pointer
    style: str = ""  # CSS classes
    fill: str = ""  # a colour
    track: Track | None = None
    parts: Sequence["Cell"] = ()  # small links, after the text
    mark: str = ""  # of a footnote; it hangs after the text, so that digits stay in line


class Heading(NamedTuple):
    text: str
    note: str = ""
    hint: str = ""  # of a plot: also its axis's title in a figure
    link: Link | None = None
    style: str = ""
    order: str = ""  # `ascending` or `descending`, if the table is sorted by this column
    ticks: Sequence[tuple[str, float]] = ()  # of a plot's axis


class Line(NamedTuple):
    cells: Sequence[Cell]
    style: str = ""
    tick: str = ""  # the value of its check box


class Section(NamedTuple):
    lines: Sequence[Line]
    title: str = ""
    style: str = ""


@dataclass(frozen=True)
class Table:
    label: str  # for a screen reader, and the title of its figure
    headings: Sequence[Heading]
    sections: Sequence[Section]
    names: int = 0  # the column that names the lines, and stays in sight
    ticks: bool = False  # each line has a check box
    style: str = ""
    legend: Sequence[tuple[str, str]] = field(default=())  # marks, and what they mean

    def __html__(self) -> Markup:
        return render("table.html", table=self)


def text_table(
    label: str, header: Sequence[str], rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)
) -> Table:
    """The columns in `left` are aligned left, and the first of them names the lines."""
    styles = ["gb-text" if n in left else "" for n in range(len(header))]
    lines = [Line([Cell(t, style=s) for t, s in zip(row, styles, strict=True)]) for row in rows]
    headings = [Heading(text, style=style) for text, style in zip(header, styles, strict=True)]
    return Table(label, headings, [Section(lines)], names=left[0])


def render(template: str, folder: Path = TEMPLATES, /, **values: Any) -> Markup:
    return Markup(_environment(folder).get_template(template).render(values))


@cache
def style() -> Markup:
    return Markup("<style>{}</style>").format(render("style.css"))


@cache
def _environment(folder: Path) -> "Environment":
    import jinja2  # commands that write no HTML do not wait for it

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
