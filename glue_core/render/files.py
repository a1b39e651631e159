"""Turn a result into the file that a suffix names, for `-o` and for the dashboard's downloads."""

from collections.abc import Callable
from typing import Any

from glue_core.render import latex, markdown, spreadsheet
from glue_core.render.charts import FIGURES
from glue_core.results.result import Result
from glue_core.results.table import Table

TEXTS: dict[str, Callable[[Table[Any]], str]] = {
    "latex": latex.write,
    "markdown": markdown.write,
    "csv": spreadsheet.write,
}
BY_SUFFIX = {
    **{f".{form}": form for form in FIGURES},
    **{".html": "html", ".htm": "html", ".tex": "latex", ".md": "markdown", ".csv": "csv"},
}


def content(result: Result, form: str) -> bytes:
    """Write a result in one of the formats. CSV has the BOM by which a spreadsheet knows UTF-8."""
    if form in TEXTS:
        return TEXTS[form](result.table()).encode("utf-8-sig" if form == "csv" else "utf-8")
    from glue_core.render import figure, page  # a table is written sooner without Altair
    from glue_core.render.charts import saving

    if form == "html":
        return page.saved_page(result).encode()
    return saving.render(figure.draw(result.figure()), form)
