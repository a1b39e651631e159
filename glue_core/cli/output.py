"""`-o FILE`: write a result as the figure, page or table that the file's suffix names."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from glue_core import files
from glue_core.charts import FORMATS
from glue_core.cli import show
from glue_core.errors import InputError
from glue_core.export.render import RENDERERS, as_file

if TYPE_CHECKING:
    from glue_core.questions.board import BoardResult
    from glue_core.questions.compare import CompareResult
    from glue_core.questions.diagnose import DiagnoseResult

PAGE = {"a page": (".html", ".htm")}
_TABLES = {".tex": "latex", ".md": "markdown", ".csv": "csv"}
_KINDS = {"a figure": tuple(f".{form}" for form in FORMATS), **PAGE, "a table": tuple(_TABLES)}


def _choices(kinds: Mapping[str, Sequence[str]]) -> str:
    *others, last = (f"{kind} ({', '.join(suffixes)})" for kind, suffixes in kinds.items())
    return f"{', '.join(others)} or {last}" if others else last


Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help=f"Write {_choices(_KINDS)}."),
]


def check(path: Path | None, kinds: Mapping[str, Sequence[str]] = _KINDS) -> None:
    """Call it before any work, so that a mistyped name costs no time."""
    if path and not any(path.suffix.lower() in suffixes for suffixes in kinds.values()):
        found = f"ends in {path.suffix}" if path.suffix else "has no suffix"
        raise InputError(
            f"'{path.name}' {found}, but this command writes {_choices(kinds)}. Change the name "
            "after -o."
        )


def write(result: "BoardResult | CompareResult | DiagnoseResult", path: Path) -> None:
    """`path` has been checked."""
    suffix = path.suffix.lower()
    if form := _TABLES.get(suffix):
        content = as_file(RENDERERS[form](result.export()), form)
    elif suffix[1:] in FORMATS:
        from glue_core.charts import saving

        content = saving.render(result.chart(), suffix[1:])
    else:
        content = result.to_page().encode()
    save(content, path)


def save(content: bytes, path: Path) -> None:
    files.write_atomically(path, content)
    show.note(f"Wrote {path}.")
