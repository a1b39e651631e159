"""The `glueboard` command: one file a command."""

import importlib
import io
import sys
from typing import Annotated

import typer

from glue_core.errors import InputError
from glue_core.version import VERSION

PANELS = {
    "View results": ("serve", "board", "check", "compare", "diagnose", "report", "site"),
    "Score and save predictions": ("score", "add", "pack", "submit"),
    "Manage runs": ("edit", "remove", "restore", "export"),
    "Run models": ("predict", "baseline"),
    "Set up": ("data", "tags", "benchmark", "team"),
}


def application(only: str | None = None) -> typer.Typer:
    """If `only` names a command, the others are not imported: that keeps each one quick."""
    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.callback()(_glueboard)
    panel_of = {name: panel for panel, names in PANELS.items() for name in names}
    for name in [only] if only in panel_of else panel_of:
        module = importlib.import_module(f"{__name__}.{name}")
        if hasattr(module, "app"):
            app.add_typer(module.app, name=name, rich_help_panel=panel_of[name])
        else:
            app.command(rich_help_panel=panel_of[name])(getattr(module, name))
    return app


def main() -> None:
    """Run the command line, and turn bad input into a message and an exit code."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # As in files that -o writes, whatever the locale. A path may not be valid Unicode.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        application(next(iter(sys.argv[1:]), None))(prog_name="glueboard")
    except InputError as error:
        from glue_core.cli import show

        show.note(f"Error: {error.worded(show.as_flags)}")
        sys.exit(2)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"glueboard {VERSION}")
        raise typer.Exit


def _glueboard(
    _version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    """Leaderboards, comparisons and diagnostics for GLUE."""
