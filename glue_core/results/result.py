"""What the answer to a command's question can give."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from glue_core.errors import InputError
from glue_core.notices import Notice
from glue_core.results.table import Table
from glue_core.text import PLAIN, Style
from glue_core.version import VERSION

Block = str | Notice | Table[Any]


class NoChartError(InputError):
    """There is nothing to draw."""


class ChartText(NamedTuple):
    """The words that go above and below a chart."""

    sentence: str
    notes: Sequence[str] = ()


class Result(ABC):
    """A sentence, a table and JSON. The renderers make everything else from these."""

    @abstractmethod
    def to_json(self) -> Any:
        """Give what the command prints as JSON. It is written by hand, since it is a contract."""

    @abstractmethod
    def sentence(self, style: Style = PLAIN) -> str:
        """Say the answer in one sentence."""

    @abstractmethod
    def table(self) -> Table[Any]:
        """Declare the main table."""

    @abstractmethod
    def remarks(self) -> Sequence[Notice]:
        """List the warnings, each with its task named in its message."""

    def blocks(self) -> Iterator[Block]:
        """Yield the tables and remarks that follow the sentence."""
        yield self.table()

    def figure(self) -> Table[Any]:
        """Give the table that its chart draws."""
        return self.table()

    def data(self) -> Table[Any] | pd.DataFrame:
        """Give the table that becomes its frame, or a frame where that has other rows."""
        return self.table()

    @property
    def title(self) -> str:
        """Name its saved page."""
        return "Results from Glueboard"


def signature(draws: int, seed: int) -> str:
    """Say what a reader needs to get the same figures."""
    resamples = f"{draws:,} bootstrap resamples, seed {seed}; " if draws else ""
    return f"{resamples}Glueboard {VERSION}."


def plain(value: Any) -> Any:
    """Convert a value as `json.loads` would give it back: lists for tuples, dicts for warnings."""
    if isinstance(value, Notice):
        return value.model_dump(mode="json")
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    return [plain(item) for item in value] if isinstance(value, list | tuple) else value
