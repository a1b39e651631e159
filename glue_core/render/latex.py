"""Write a table in LaTeX, with booktabs. It compiles whatever the names are."""

import re
import unicodedata
from collections.abc import Iterable, Iterator

from markupsafe import Markup

from glue_core.notices import Notice, notice
from glue_core.render import html
from glue_core.render.cells import Cell, ExportTable, Spread
from glue_core.text import DASH, QUOTED, rounded, some_names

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
    characters = unicodedata.normalize("NFC", " ".join(text.split()))
    return re.sub(r"(?<=[-,'])(?=[-,'])", "\0", characters).translate(_Escapes())


def warnings(names: Iterable[str]) -> Iterator[Notice]:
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
        own = chr(code) if chr(code).isprintable() else number
        return _plain(chr(code)) or rf"{{\ifdefined\Umathchar {own}\else {number}\fi}}"


def _plain(character: str) -> str | None:
    if character in _GREEK:
        name = unicodedata.name(character).split()[-1].lower().replace("lamda", "lambda")
        return rf"$\{name.capitalize() if character.isupper() else name}$"
    return _ESCAPES.get(character) or (character if _SETTABLE.fullmatch(character) else None)


def as_latex(table: ExportTable) -> str:
    table = table.for_paper()
    header = [_heading(*pair) for pair in zip(table.header, table.textual, strict=True)]
    columns = [_column(cells, table.spread) for cells in zip(*table.rows, strict=True)]
    body = []
    for n, row in enumerate(zip(*columns, strict=True)):
        body.append(" & ".join(row) + r" \\")
        body += [r"\midrule"] if n in table.rules and n < len(table.rows) - 1 else []
    lines = [
        r"% Needs \usepackage{booktabs,graphicx} and \usepackage[T1]{fontenc}.",
        r"\begin{table*}[t]",
        r"\centering",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{''.join('l' if left else 'c' for left in table.textual)}}}",
        r"\toprule",
        " & ".join(header) + r" \\",
        r"\midrule",
        *body,
        r"\bottomrule",
        r"\end{tabular}}",
        rf"\caption{{{escape(table.caption)}}}",
        *([rf"\label{{{table.label}}}"] if table.label else []),
        r"\end{table*}",
    ]
    return "\n".join(lines) + "\n"


def preview(table: ExportTable) -> Markup:
    table = table.for_paper()
    return html.render("paper.html", table=table, textual=table.textual, rounded=rounded)


def _heading(name: str, left: bool) -> str:
    """A metric in brackets goes under its task's name."""
    lines = name.replace(" (", "\n(", 1).split("\n") if name.endswith(")") else [name]
    stacked = r"\\".join(map(escape, lines))
    return rf"\shortstack[{'l' if left else 'c'}]{{{stacked}}}" if len(lines) > 1 else stacked


def _column(cells: tuple[Cell, ...], style: Spread) -> list[str]:
    """A number without a spread is padded, so that it lines up with those that have one."""
    with_spreads = style != "none" and any(s is not None for c in cells for s in c.spreads)
    return [_cell(cell, style if with_spreads else "none") for cell in cells]


def _cell(cell: Cell, style: Spread) -> str:
    def bold(text: str) -> str:
        return rf"\textbf{{{text}}}" if cell.bold else text

    if cell.is_text:
        return bold(escape(cell.shown)) + (r"$^{*}$" if cell.cited else "")
    pieces = []
    pairs = cell.pairs(() if style == "none" else cell.spreads)
    for n, (number, spread) in enumerate(pairs, start=1):
        piece = bold(re.sub(r"(?<![e-])-(?!-)", "$-$", escape(number)))
        piece += rf"\rlap{{{escape(cell.marks)}}}" if cell.marks and n == len(pairs) else ""
        size = rounded(spread or 0.0)
        if style != "none":
            tail = rf"\textsubscript{{$\pm${size}}}" if style == "subscript" else rf" $\pm$ {size}"
            piece += rf"\hphantom{{{tail}}}" if spread is None else tail
        pieces.append(piece)
    return "/".join(pieces)
