"""What every answer can give, and how it shows in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from markupsafe import Markup

from glue_core.notices import Notice, as_keywords
from glue_core.render import html
from glue_core.text import PLAIN, Style


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: Sequence[int] = (0,)  # the columns that are aligned left
    optional: int = 0  # so many of the last columns may be left out where there is no room


Block = str | Notice | TextTable
PAGE_PLOT = 420  # pixels across, in a saved page
_FIGURE = Markup('<figure class="chart"><img src="{}" alt="A chart of the table above"></figure>')
_HTML = Style(escape, lambda text: f"<b>{escape(text)}</b>")


class Result(ABC):
    @abstractmethod
    def to_json(self) -> Any:
        """What the command prints as JSON."""

    @abstractmethod
    def to_frame(self) -> pd.DataFrame:
        """A table with one value in each cell."""

    @abstractmethod
    def chart(self) -> Any:
        """An Altair chart."""

    @abstractmethod
    def sentence(self, style: Style = PLAIN) -> str:
        """The answer in one sentence."""

    @abstractmethod
    def blocks(self) -> Iterator[Block]:
        """The tables and remarks that follow the sentence, in a terminal or a notebook."""

    @abstractmethod
    def remarks(self) -> Sequence[Notice]:
        """Warnings, each with its task named in its message."""

    @property
    def title(self) -> str:
        """The heading of its page."""
        return "Results from Glueboard"

    def html_blocks(self) -> Iterator[Block | html.Table]:
        """What follows the sentence in a notebook or a saved page."""
        return self.blocks()

    def to_html(self, figures: Sequence[Markup] = ()) -> Markup:
        """`figures` go under the first table, which has their numbers."""
        warnings = [f"⚠ {warning.worded(as_keywords)}" for warning in self.remarks()]
        blocks = [*warnings, *map(_for_html, self.html_blocks())]
        tables = (n + 1 for n, block in enumerate(blocks) if isinstance(block, html.Table))
        place = next(tables, len(blocks))
        blocks[place:place] = figures
        return html.render("result.html", sentence=Markup(self.sentence(_HTML)), blocks=blocks)

    def to_page(self, title: str | None = None) -> str:
        """A whole HTML file, with its chart. It has no script, and needs no network."""
        from glue_core.render.charts import NoChartError, saving

        try:
            figure = _FIGURE.format(saving.as_address(self.chart(), PAGE_PLOT))
        except NoChartError as error:
            figure = Markup("<p>{}</p>").format(error.notice.message)
        return str(html.render("page.html", title=title or self.title, body=self.to_html([figure])))

    def _repr_html_(self) -> str:
        return str(html.style() + self.to_html())


def plain(value: Any) -> Any:
    """As `json.loads` would give it back: lists for tuples, and dicts for warnings."""
    if isinstance(value, Notice):
        return value.model_dump(mode="json")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value


def ends(interval: Sequence[float] | None) -> dict[str, float]:
    return dict(zip(("low", "high"), interval or [float("nan")] * 2, strict=True))


def with_columns(
    frame: pd.DataFrame, rows: Sequence[Any] | pd.DataFrame, kind: str = "metadata"
) -> pd.DataFrame:
    """A column for each key of the rows' mappings. One that is taken becomes `metadata.KEY`."""
    more = pd.DataFrame(rows, index=frame.index)
    return frame.join(more.rename(columns=lambda key: f"{kind}.{key}" if key in frame else key))


def _for_html(block: Block | html.Table) -> str | html.Table:
    if isinstance(block, TextTable):
        return html.text_table(block.header[0], block.header, block.rows, block.left)
    if isinstance(block, Notice):
        return block.worded(as_keywords)
    return block.strip() if isinstance(block, str) else block
