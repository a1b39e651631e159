"""Read the tables of a Markdown document, each with the headings above it."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import TYPE_CHECKING

from glue_core.formats.sheet import Sheet, rows_of
from glue_core.notices import Notice, notice

if TYPE_CHECKING:
    from markdown_it.token import Token

_CAPTION = 80  # characters; a longer paragraph above a table is not its title
_TAGS = {"br": " ", "sub": "_", "sup": "^"}


def has_table(text: str) -> bool:
    """Say whether there is a rule such as stands under a table's header."""
    return bool(re.search(r"(?m)^(?=.*\|)(?=.*-)[-|: \t]+$", text))


def read(name: str, text: str) -> Iterator[Sheet]:
    """Yield a sheet for each table."""
    from markdown_it import MarkdownIt

    source = text.split("\n")
    headings: dict[str, str] = {}
    caption = ""
    cells: list[list[str]] = []
    lines: list[int] = []
    for opening, token in pairwise(MarkdownIt().enable(["table", "strikethrough"]).parse(text)):
        if token.type == "tr_open" and token.map:
            cells.append([])
            lines.append(token.map[0] + 1)
        elif opening.type in ("th_open", "td_open"):
            cells[-1].append(_plain(token))
        elif opening.type == "heading_open":
            headings = {level: words for level, words in headings.items() if level < opening.tag}
            headings[opening.tag], caption = _plain(token), ""
        elif opening.type == "paragraph_open":
            caption = _plain(token).rstrip(":.") if len(token.content) <= _CAPTION else ""
        elif token.type == "table_close":
            titles = tuple(filter(None, [*headings.values(), caption]))
            fault = _uneven(name, {line: source[line - 1] for line in lines}, len(cells[0]))
            yield Sheet(name, rows_of(f"{name}, line", cells, lines), titles, fault)
            caption, cells, lines = "", [], []


def _plain(inline: "Token") -> str:
    """Drop emphasis and links, and write subscripts and superscripts as in LaTeX."""
    parts = []
    for child in inline.children or ():
        if child.type == "html_inline":
            parts.append(_TAGS.get(child.content.strip("<>").rstrip(" /").casefold(), ""))
        elif child.type != "image":
            parts.append(" " if child.type.endswith("break") else child.content)
    return "".join(parts).strip()


def _uneven(name: str, source: dict[int, str], width: int) -> Notice | None:
    """Report a row of another width. Markdown pads or cuts it, which would misplace scores."""
    for line, text in source.items():
        cells = re.split(r"(?<!\\)\|", text.strip(" \t>").removeprefix("|").removesuffix("|"))
        if len(cells) != width and sum(bool(cell.strip()) for cell in cells) > 1:
            return notice(
                f"{name}, line {line}: {len(cells)} cells where the header has {width}. Give every "
                "row a cell for each column, with a dash for a missing score.",
                code="uneven_row",
            )
    return None
