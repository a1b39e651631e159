"""What every answer can give, and how it shows in a notebook."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glue_core.notices import Notice, as_keywords
from glue_core.text import PLAIN, Style


class TextTable(NamedTuple):
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    left: Sequence[int] = (0,)  # the columns that are aligned left
    optional: int = 0  # so many of the last columns may be left out where there is no room


Block = str | Notice | TextTable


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

    def _repr_html_(self) -> str:
        sentence = self.sentence(Style(escape, lambda text: f"<b>{escape(text)}</b>"))
        warnings = (_html(warning, "⚠ ") for warning in self.remarks())
        body = "".join([f"<p>{sentence}</p>", *warnings, *map(_html, self.blocks())])
        # The classes keep MathJax from reading a name with two dollar signs as a formula.
        return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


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


def _html(block: Block, mark: str = "") -> str:
    if not isinstance(block, TextTable):
        text = block if isinstance(block, str) else block.worded(as_keywords)
        return f'<p style="white-space:pre-wrap">{mark}{escape(text.strip())}</p>'

    def line(cells: Sequence[str], tag: str) -> str:
        sides = ("left" if n in block.left else "right" for n in range(len(cells)))
        return "<tr>{}</tr>".format(
            "".join(
                f'<{tag} style="text-align:{side};white-space:pre">{escape(cell)}</{tag}>'
                for cell, side in zip(cells, sides, strict=True)
            )
        )

    rows = "".join(line(row, "td") for row in block.rows)
    table = f"<table><thead>{line(block.header, 'th')}</thead><tbody>{rows}</tbody></table>"
    return f'<div style="max-height:32em;overflow:auto">{table}</div>'
