"""The `glueboard` command: one file a command."""

import sys

import typer

from glue_core.errors import InputError


def application() -> typer.Typer:
    from glue_core.cli import baseline, predict

    app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
    app.command()(predict.predict)
    app.command()(baseline.baseline)
    return app


def main() -> None:
    try:
        application()(prog_name="glueboard")
    except InputError as error:
        print(f"Error: {error}", file=sys.stderr)
        sys.exit(2)
