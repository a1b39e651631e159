"""`-o FILE`: write what the suffix names, and never over a file that is the user's own."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from glue_core import files
from glue_core.cli import own_files, show
from glue_core.errors import InputError, refuse
from glue_core.notices import fix, notice
from glue_core.render.charts import FIGURES
from glue_core.render.files import BY_SUFFIX, content
from glue_core.results.result import Result

PAGE = {"a page": (".html", ".htm")}
_KINDS = {"a figure": (".svg", ".pdf", ".png"), **PAGE, "a table": (".tex", ".md", ".csv")}


def _choices(kinds: Mapping[str, Sequence[str]]) -> str:
    *others, last = (f"{kind} ({', '.join(suffixes)})" for kind, suffixes in kinds.items())
    return f"{', '.join(others)} or {last}" if others else last


Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help=f"Write {_choices(_KINDS)}."),
]
Force = Annotated[
    bool, typer.Option("--force", help="Let -o replace a file that this command did not write.")
]


def check_suffix(path: Path, kinds: Mapping[str, Sequence[str]]) -> None:
    """Refuse a name that ends in none of the kinds' suffixes."""
    if not any(path.suffix.lower() in suffixes for suffixes in kinds.values()):
        found = f"ends in {path.suffix}" if path.suffix else "has no suffix"
        raise InputError(
            f"'{path.name}' {found}, but this command writes {_choices(kinds)}. Change the name "
            "after -o."
        )


@dataclass(frozen=True)
class Writer:
    """Writes a command's files. Unless forced, it replaces only what the same command wrote."""

    command: str
    force: bool
    recognises: Callable[[Path], bool]
    # Of an earlier output, what would be lost with it; empty if nothing would.
    would_lose: Callable[[Path], str] = lambda _path: ""

    def check(self, *paths: Path) -> None:
        """Refuse the files that must be kept. Call it before slow work."""
        refuse(
            notice(
                f"{path} was kept, because {reason}. Choose another name after -o.",
                fix("To replace it,", force=True),
                code="file_kept",
            )
            for path in paths
            if not self.force and (reason := self._reason_to_keep(path))
        )

    def write(self, contents: Mapping[Path, bytes]) -> None:
        """Write the files, or none if one must be kept."""
        self.check(*contents)
        for path, written in contents.items():
            files.write_atomically(path, written)

    def _reason_to_keep(self, path: Path) -> str:
        if not files.exists(path):
            return ""
        if not path.is_file():
            return "it is not an ordinary file"
        with suppress(*own_files.UNREADABLE):
            if path.stat().st_size == 0:
                return ""
            if self.recognises(path):
                return self.would_lose(path)
        return f"it does not look like an unchanged file from `glueboard {self.command}`"


def result_writer(
    command: str, path: Path | None, force: bool, kinds: Mapping[str, Sequence[str]] = _KINDS
) -> Writer:
    """Check the name and the file at once, and return the writer of a table, page or chart."""
    writer = Writer(command, force, partial(own_files.is_result, command=command))
    if path:
        check_suffix(path, kinds)
        writer.check(path)
    return writer


def write(result: Result, path: Path, writer: Writer) -> None:
    """Write a result in the format that the suffix names."""
    suffix = path.suffix.lower()
    written = content(result, BY_SUFFIX[suffix])
    if BY_SUFFIX[suffix] in FIGURES:
        written = own_files.marked(written, suffix, writer.command)
    save(written, path, writer)


def save(written: bytes, path: Path, writer: Writer) -> None:
    """Write one file, and say so."""
    writer.write({path: written})
    show.note(f"Wrote {path}.")
