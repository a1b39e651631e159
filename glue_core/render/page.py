"""Write a result as HTML: for a notebook, or as a file that opens offline."""

from collections.abc import Sequence
from html import escape

from markupsafe import Markup

from glue_core.notices import Notice, as_keywords
from glue_core.render import html, html_table
from glue_core.results.result import NoChartError, Result
from glue_core.results.table import Table
from glue_core.text import Style

HTML = Style(escape, lambda text: f"<b>{escape(text)}</b>")
PLOT = 420  # pixels across
_FIGURE = Markup('<figure class="chart"><img src="{}" alt="A chart of the table above"></figure>')


def result_html(result: Result, figures: Sequence[Markup] = (), *, advice: bool = True) -> Markup:
    """Write a result's sentence and blocks. `figures` go under the first table.

    The readers of a file cannot run anything, so they get no `advice`.
    """
    blocks: list[str] = []
    warnings = [w.model_copy(update={"message": f"⚠ {w.message}"}) for w in result.remarks()]
    for block in (*warnings, *result.blocks()):
        if isinstance(block, Table):
            titled = any(column.short for column in block.columns)
            blocks += [f"{block.title}:"] if titled else []
            blocks += [html_table.write(block), *figures] if block.rows else []
            figures = ()
        elif isinstance(block, Notice):
            blocks.append(block.worded(as_keywords) if advice else block.message)
        else:
            blocks.append(block.strip())
    return html.render(
        "result.html", sentence=Markup(result.sentence(HTML)), blocks=[*blocks, *figures]
    )


def saved_page(result: Result) -> str:
    """Write a whole file, with the result's chart. It has no script, and needs no network."""
    from glue_core.render import figure  # a notebook shows a table sooner without Altair
    from glue_core.render.charts import saving

    try:
        image = _FIGURE.format(saving.as_address(figure.draw(result.figure()), PLOT))
    except NoChartError as error:
        image = Markup("<p>{}</p>").format(error.notice.message)
    body = result_html(result, [image], advice=False)
    return str(
        html.render("page.html", title=result.title, body=body, signature=result.table().signature)
    )
