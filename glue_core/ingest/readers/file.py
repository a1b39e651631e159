"""A file as the readers see it: decoded and parsed once, however many of them look at it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from glue_core import formats
from glue_core.formats import limits
from glue_core.formats.decoding import tidy_text
from glue_core.formats.table import no_rows
from glue_core.ingest.records import Upload


class Items(NamedTuple):
    """The rows of a JSON list or of JSON Lines."""

    values: list[Any]
    format: str
    unit: str
    lines: list[int]


@dataclass(frozen=True)
class OpenFile(Upload):
    """An upload, or a list or mapping that is in memory already."""

    value: Any = None

    @cached_property
    def decoded(self) -> tuple[str, str]:
        """Its text, and the name of its encoding."""
        return tidy_text(self.name, self.data)

    @cached_property
    def json(self) -> Items | dict[str, Any] | None:
        """Its rows, or its one document. None if it is not JSON."""
        parsed = [self.value], [1]
        if self.value is None:
            parsed = formats.read_json(self.name, self.decoded[0]) or ([], [])
        values, lines = parsed
        if not values:
            return None
        if len(values) > 1 or _is_row(values[0]) or not isinstance(values[0], dict | list):
            return Items(values, "JSON Lines", "line", lines)
        if isinstance(values[0], dict):
            return values[0]
        if not values[0]:
            raise no_rows(self.name)
        limits.check_shape(self.name, rows=len(values[0]))
        return Items(values[0], "JSON", "item", list(range(1, len(values[0]) + 1)))

    @property
    def document(self) -> dict[str, Any]:
        """Its one JSON object, or an empty one."""
        return self.json if isinstance(self.json, dict) else {}

    def rows_with(self, key: str) -> Items | None:
        """Return its JSON rows, if the first is an object with this key."""
        rows = self.json
        if isinstance(rows, Items) and isinstance(rows.values[0], dict) and key in rows.values[0]:
            return rows
        return None


def _is_row(value: object) -> bool:
    """Whether a lone object is the only row of a JSON Lines file."""
    ids = ("idx", "index", "doc_id", "custom_id")
    return isinstance(value, dict) and any(isinstance(value.get(key), int | str) for key in ids)
