"""`glueboard serve`: the dashboard."""

import runpy
import sys
from typing import Annotated

import typer

from glue_core import paths


def serve(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next free one.")
    ] = None,
    host: Annotated[
        str,
        typer.Option(
            help="The address to listen on. Unless it is localhost, visitors have read-only access."
        ),
    ] = "127.0.0.1",
) -> None:
    """Start the dashboard."""
    flags = [f"--server.address={host}", *([f"--server.port={port}"] if port else [])]
    sys.argv = ["streamlit", "run", str(paths.resources() / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")
