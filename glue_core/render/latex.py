"""Write a table in LaTeX, with booktabs. It compiles whatever the names are."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from glue_core.notices import Notice, notice
from glue_core.results.table import Cell, Column, Grid, SpreadStyle, Table
from glue_core.text import DASH, QUOTED, rounded, some_names

if TYPE_CHECKING:
    from markupsafe import Markup

_ESCAPES = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
    "†": r"$^\dagger$",
    "‡": r"$^\ddagger$",
    "§": r"$^\S$",
    "¶": r"$^\P$",
    DASH: "--",
    **{character: "\\" + character for character in "&%$#_{}"},
    **{
        character: rf"$\{name}$"
        for character, name in zip(
            "±×∞≤≥≈→", ("pm", "times", "infty", "leq", "geq", "approx", "to"), strict=True
        )
    },
    "−": "$-$",
}
_GREEK = "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΦΨΩ"
# What pdfLaTeX can set with T1 fonts: Latin-1, most of Latin Extended-A, and some punctuation.
_SETTABLE = re.compile(r"(?![ĦħĸĿŀŉŦŧſ])[ -~¡-ž—‘’“”…•€]")


def escape(text: str) -> str:
    """Write text so that LaTeX prints it as it is."""
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub(r"(?<=[-,'])(?=[-,'])", "\0", characters).translate(_Escapes())


def warnings(names: Iterable[str]) -> Iterator[Notice]:
    """Name the rows whose characters pdfLaTeX cannot print."""
    if odd := [name for name in names if r"\Umathchar" in escape(name)]:
        yield notice(
            f"pdfLaTeX cannot print every character of {some_names(odd, QUOTED)}, and will show "
            "their codes. Use XeLaTeX or LuaLaTeX with a font that has them, or change the name.",
            code="unprintable_name",
        )


class _Escapes(dict[int, str]):
    def __missing__(self, code: int) -> str:
        if not code:  # between two characters that TeX would join, as it does `--`
            return "{}"
        number = f"[U+{code:04X}]"
        character = chr(code) if chr(code).isprintable() else number
        return _plain(chr(code)) or rf"{{\ifdefined\Umathchar {character}\else {number}\fi}}"


def _plain(character: str) -> str | None:
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return rf"$\{name.capitalize() if character.isupper() else name}$"
    return _ESCAPES.get(character) or (character if _SETTABLE.fullmatch(character) else None)


def write(table: Table[Any]) -> str:
    """Write a `table*` that shrinks to the width of the page if it must."""
    grid, body = _grid(table), []
    by_column = zip(grid.columns, zip(*grid.rows, strict=True), strict=False)
    columns = [_column(column, cells, table.spread_style) for column, cells in by_column]
    for n, row in enumerate(zip(*columns, strict=True)):
        body.append(" & ".join(row) + r" \\")
        if grid.infos[n].rule_after and n < len(grid.rows) - 1:
            body.append(r"\midrule")
    alignment = "".join("l" if column.is_text else "c" for column in grid.columns)
    lines = [
        r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}.",
        r"\begin{table*}[t]",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{alignment}}}",
        r"\toprule",
        " & ".join(map(_heading, grid.columns)) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{escape(table.caption(grid))}}}",
        *([rf"\label{{{table.label}}}"] if table.label else []),
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def preview(table: Table[Any]) -> "Markup":
    """Show in HTML how the table will look."""
    from glue_core.render import html  # commands that write no HTML do not wait for Jinja

    return html.render("paper.html", table=table, grid=_grid(table), rounded=rounded)


def _grid(table: Table[Any]) -> Grid:
    """Put the columns that sum up a row last, as papers do."""
    return replace(table, columns=sorted(table.columns, key=lambda c: c.summary)).grid("latex")


def _heading(column: Column[Any]) -> str:
    if not column.subtitle:
        return escape(column.title)
    side = "l" if column.is_text else "c"
    return rf"\shortstack[{side}]{{{escape(column.title)}\\({escape(column.subtitle)})}}"


def _column(column: Column[Any], cells: tuple[Cell, ...], style: SpreadStyle) -> list[str]:
    """Write a column. A number without a spread is padded, to line up with those that have one."""
    if column.is_text:
        return [escape(cell.text) + (r"$^{*}$" if cell.cited else "") for cell in cells]
    has_spreads = any(cell.spread_text for cell in cells)
    return [_numbers(cell, style if has_spreads else "none") for cell in cells]


def _numbers(cell: Cell, style: SpreadStyle) -> str:
    numbers = cell.numbers()
    if style == "none":
        numbers = [(cell.text, None)]
    elif not cell.spreads:
        numbers = [(number, None) for number in cell.text.split("/")]
    pieces = []
    for n, (number, spread) in enumerate(numbers, start=1):
        piece = re.sub(r"(?<![e-])-(?!-)", "$-$", escape(number))
        if cell.best:
            piece = rf"\textbf{{{piece}}}"
        if cell.marks and n == len(numbers):
            piece += rf"\rlap{{{escape(cell.marks)}}}"
        if style != "none":
            size = rounded(spread or 0.0)
            tail = rf"\textsubscript{{$\pm${size}}}" if style == "subscript" else rf" $\pm$ {size}"
            piece += rf"\hphantom{{{tail}}}" if spread is None else tail
        pieces.append(piece)
    return "/".join(pieces)
