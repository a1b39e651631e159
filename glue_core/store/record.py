"""What run.json holds: a run's name, description and origin."""

import unicodedata
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import Field, ValidationError, field_validator

from glue_core.errors import InputError
from glue_core.records import Record

FORMAT_VERSION = 1
MAX_NAME = 120


class Origin(Record):
    """How the predictions were made."""

    command: str = ""
    model: str = ""
    revision: str = ""
    training: str = ""
    train_rows: dict[str, int] = {}
    traits: tuple[str, ...] = ()  # runs that differ by one trait show what it gains
    notes: tuple[str, ...] = ()


class RunInfo(Record):
    name: str
    benchmark: str = "glue"
    split: Literal["dev", "test"] = "dev"
    group: str | None = None  # runs of one group are seeds of one method
    description: str = Field(default="", max_length=2000)
    link: str = Field(default="", max_length=500)
    parameters: int | None = Field(default=None, ge=0, le=10**15)
    origin: Origin = Origin()
    reported: dict[str, dict[str, float]] = {}  # metrics of tasks without predictions
    team: str | None = None
    private: bool = False

    @field_validator("name", "group")
    @classmethod
    def _printable(cls, name: str | None) -> str | None:
        if name is None:
            return None
        name = unicodedata.normalize("NFC", name.strip())
        if not 0 < len(name) <= MAX_NAME:
            raise ValueError(f"must have 1 to {MAX_NAME} characters")
        if any(unicodedata.category(character) in ("Cc", "Cs") for character in name):
            raise ValueError("must be one line of text, without control characters")
        return name

    @field_validator("link")
    @classmethod
    def _web_address(cls, link: str) -> str:
        if link and urlsplit(link).scheme not in ("http", "https"):
            raise ValueError("must begin with https:// or http://")
        return link


class RunFile(Record):
    """run.json. Replacing it is the one step that commits a change to a run."""

    format_version: int
    created: str
    digest: str  # of the answers
    predictions_file: str = Field(pattern=r"^predictions-[0-9a-f]+\.parquet$")
    predictions_bytes: int
    tasks: tuple[str, ...]  # those with predictions
    run: RunInfo


def describe(**fields: Any) -> RunInfo:
    """A RunInfo from a user's words, or an error that says which of them is wrong."""
    try:
        return RunInfo(**fields)
    except ValidationError as error:
        faults = (
            f"The run's {fault['loc'][0]} {fault['msg'].removeprefix('Value error, ')}."
            if fault["type"] == "value_error"
            else f"The run's {fault['loc'][0]} is not valid: {fault['msg']}."
            for fault in error.errors()
        )
        raise InputError(" ".join(faults)) from error
