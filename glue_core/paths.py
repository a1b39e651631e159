"""Where the shipped files and the user's own files are."""

import os
from functools import cache
from pathlib import Path

import platformdirs


@cache
def resources() -> Path:
    """The folder that holds app.py, pages/, data/ and the theme, installed or in a checkout."""
    package = Path(__file__).resolve().parent
    return package / "_app" if (package / "_app").is_dir() else package.parent


def home() -> Path:
    """The folder for everything that Glueboard stores."""
    chosen = os.environ.get("GLUEBOARD_HOME")
    return _expanded(chosen) if chosen else platformdirs.user_data_path("glueboard")


def hidden_labels() -> Path:
    """The folder of the test labels that only the scorer may read."""
    return home() / "hidden"


def teams_file() -> Path:
    """The file of a hosted board's teams. It is there from the first team on."""
    return home().joinpath("teams", "teams.json")


@cache
def _expanded(path: str) -> Path:
    """Every run's every task asks for the home folder on each click."""
    return Path(path).expanduser()
