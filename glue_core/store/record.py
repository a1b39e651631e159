"""What is known of a model, whether it is a run or a published row, and what run.json holds."""

import re
import unicodedata
from typing import Any, Literal
from urllib.parse import urlsplit

from pydantic import ConfigDict, Field, ValidationError, field_validator, model_validator

from glue_core.errors import InputError
from glue_core.records import Record
from glue_core.store import metadata
from glue_core.store.metadata import Metadata
from glue_core.text import MAX_NAME

FORMAT_VERSION = 2
FIELDS_AS_METADATA = {"seed", "parameters"}  # as keys of metadata, they set these fields
READ_WITH_ANSWERS = {"model", "prompt", "shots", "filter"}  # keys of metadata that files may give
BACKBONE = "backbone"  # one more, whose value from a user holds for every task
AUDIENCE = {"private", "scores_only", "host_published"}  # the fields that say who sees a run

Publish = bool | Literal["scores"]  # True for a run's scores and its predictions


class _Open(Record):
    """Keys that a later release wrote are kept as they are."""

    model_config = ConfigDict(extra="allow")


class Citation(Record):
    """Where published scores come from, and what that source says of them."""

    source: str
    reported: float | None = None  # its own average
    official_rank: int | None = None
    listing: str = ""  # how it stands on the official board
    parameters_source: str = ""
    spreads: dict[str, float] = {}  # over seeds, by `task/metric` or `unit/unnamed`
    no_reference: str = ""  # why its scores do not show what its backbone usually gets
    # Its protocol. Lists of tasks are written with spaces.
    starts_from_mnli: str = ""  # the tasks that do, or `no`
    best_on_dev: bool | None = None
    dev_subset: str = ""
    mean_of_two_metrics: str = ""
    seeds: int | None = None
    aggregate: str = ""
    second_hand: bool | None = None


class ModelInfo(_Open):
    description: str = Field(default="", max_length=2000)
    link: str = Field(default="", max_length=500)
    team: str | None = None
    parameters: int | None = Field(default=None, ge=0, le=10**15)
    metadata: Metadata = {}
    task_metadata: dict[str, Metadata] = {}
    notes: tuple[str, ...] = ()
    task_notes: dict[str, tuple[str, ...]] = {}  # how each task's file was read
    traits: tuple[str, ...] = ()  # models that differ by one trait show what it gains
    human: bool = False
    citation: Citation | None = None
    # How Glueboard made the predictions, if it did.
    command: str = ""
    model: str = ""
    revision: str = ""
    training: str = ""
    train_rows: dict[str, int] = {}

    @field_validator("link")
    @classmethod
    def _web_address(cls, link: str) -> str:
        if link and urlsplit(link).scheme not in ("http", "https"):
            raise ValueError("must begin with https:// or http://")
        return link

    @field_validator("parameters", mode="before")
    @classmethod
    def _count(cls, count: Any) -> Any:
        if not isinstance(count, str):
            return count
        if (number := metadata.as_count(count)) is None:
            raise ValueError(f"must be a count such as 110M, 1.5B or 66000000, not {count!a}")
        return number


class Source(Record):
    """Where in a tree of folders a run came from, so that the tree can be added again."""

    tree: str  # a hash of the tree's path and pattern
    group: str  # as the tree names it: the user may have renamed it since
    place: str  # a hash of the tree's path, and of the run's name and split there
    content: str  # a hash of its files, and of all that was said about them
    runs: int  # how many runs those files gave


class RunInfo(ModelInfo):
    name: str
    benchmark: str = "glue"
    split: Literal["dev", "test"] = "dev"
    group: str | None = None  # runs of one group are seeds of one method
    table: str | None = None  # the table of scores that it came from, with other models
    seed: int | str | None = None  # of its training
    settings: tuple[str, ...] = ()  # the keys of its metadata that a sweep varies
    private: bool = False
    scores_only: bool = False  # if it is published, its predictions stay with its team
    host_published: bool = False  # until then, the host's run is private on a board with teams
    source: Source | None = None
    file_metadata: tuple[str, ...] = ()  # the keys of its metadata that its files gave
    reported: dict[str, dict[str, float]] = {}  # metrics of tasks without predictions
    reported_rows: dict[str, int] = {}  # of those tasks, if the metrics are on only some examples
    unnamed: dict[str, float] = {}  # by unit, self-reported scores whose metric is not named
    spreads: dict[str, float] = {}  # as self-reported, by `task/metric` or `unit/unnamed`
    history: dict[str, tuple[Metadata, ...]] = {}  # by task, each evaluation during training
    best_epoch: tuple[str, ...] = ()  # the tasks whose result is the best evaluation on dev

    @property
    def setting(self) -> Metadata:
        """Its values of what a sweep varies. 1e-3 is the same as 0.001."""
        return {key: metadata.as_number(self.metadata[key]) for key in self.settings}

    @property
    def self_reported(self) -> tuple[str, ...]:
        """The keys of the tasks, or of units such as MNLI, that it has self-reported scores for."""
        return (*self.reported, *self.unnamed)

    @property
    def shares_predictions(self) -> bool:
        """Whether its team, or the host, has published its predictions."""
        published = not self.private and (self.team is not None or self.host_published)
        return published and not self.scores_only

    def no_more_public_than(self, other: "RunInfo") -> "RunInfo":
        """With the stricter of the two descriptions' choices of who sees the run."""
        stricter = {
            "private": self.private or other.private,
            "scores_only": self.scores_only or other.scores_only,
            "host_published": self.host_published and other.host_published,
        }
        return self.model_copy(update=stricter)

    def keys_from_files(self) -> set[str]:
        """The keys of the metadata that belong to its files, and go when those are replaced."""
        return set(self.file_metadata) - set(self.settings)

    @field_validator("seed", mode="before")
    @classmethod
    def _whole(cls, seed: Any) -> Any:
        if isinstance(seed, str) and any(unicodedata.category(c) == "Cs" for c in seed):
            raise ValueError("must be valid Unicode text")
        return int(seed) if isinstance(seed, str) and re.fullmatch(r"[0-9]{1,18}", seed) else seed

    @field_validator("name", "group", "table")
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


class RunFile(_Open):
    """run.json."""

    format_version: int
    created: str
    digest: str  # of the answers
    predictions_file: str = Field(pattern=r"^predictions-[0-9a-f]+\.parquet$")
    predictions_bytes: int
    tasks: tuple[str, ...]  # those with predictions
    versions: dict[str, str] = {}  # of the examples that it answered: see `corpus.version`
    run: RunInfo

    @model_validator(mode="before")
    @classmethod
    def _with_file_metadata(cls, document: Any) -> Any:
        """A run that does not list what its files gave has the usual keys from them."""
        run = document.get("run")
        if not isinstance(run, dict) or "file_metadata" in run:
            return document
        every = [run.get("metadata", {}), *run.get("task_metadata", {}).values()]
        keys = sorted(READ_WITH_ANSWERS & {key for given in every for key in given})
        return document | {"run": run | {"file_metadata": keys}}


def audience(publish: Publish | None) -> dict[str, bool]:
    """The fields that publish a run, or make it private. None leaves them as they are."""
    if publish not in (None, True, False, "scores"):
        raise InputError(f"publish is {publish!a}. It must be True, False or 'scores'.")
    if publish is None:
        return {}
    return {
        "private": not publish,
        "scores_only": publish == "scores",
        "host_published": bool(publish),
    }


def without_backbones(by_task: dict[str, Metadata]) -> dict[str, Metadata]:
    """The tasks' metadata, with no backbone of their own."""
    return {task: metadata.merged(own, {BACKBONE: None}) for task, own in by_task.items()}


def describe(old: RunInfo | None = None, /, **changes: Any) -> RunInfo:
    """A run's description with a user's changes, or an error that says which of them is wrong.

    Metadata is merged key by key, and what is kept by task is merged task by task.
    """
    fields = old.model_dump(exclude_unset=True) if old else {}
    given = metadata.checked(changes.get("metadata"))
    for key in given.keys() & FIELDS_AS_METADATA:
        if changes.setdefault(key, given[key]) != given.pop(key):
            raise InputError(
                f"The run's {key} is given twice: directly, and as metadata. Give it once."
            )
    changes["metadata"] = metadata.merged(fields.get("metadata", {}), given)
    by_task = {
        task: metadata.merged(fields.get("task_metadata", {}).get(task, {}), own)
        for task, own in changes.get("task_metadata", {}).items()
    }
    changes |= {"task_metadata": by_task}
    if BACKBONE in given and BACKBONE not in changes.get("file_metadata", ()):
        # The user's correction is of the whole run.
        fields["task_metadata"] = without_backbones(fields.get("task_metadata", {}))
    if fields.get("file_metadata"):  # a key that is given anew is the user's, unless files give it
        still = [key for key in fields["file_metadata"] if key not in given]
        changes["file_metadata"] = tuple(sorted({*still, *changes.get("file_metadata", ())}))
    for key in ("unnamed", "spreads"):
        if key in changes:
            changes[key] = {**fields.get(key, {}), **changes[key]}
    for key in ("task_metadata", "task_notes", "reported", "reported_rows", "history"):
        both = {**fields.get(key, {}), **changes.get(key, {})}
        changes[key] = {task: own for task, own in both.items() if own}
    # A setting that is removed from the metadata is no longer one.
    keys = dict.fromkeys([*fields.get("settings", ()), *changes.get("settings", ())])
    if keys:
        changes["settings"] = tuple(key for key in keys if key in changes["metadata"])
    try:
        return RunInfo(**(fields | changes))
    except ValidationError as error:
        faults = (
            f"The run's {fault['loc'][0]} {fault['msg'].removeprefix('Value error, ')}."
            if fault["type"] == "value_error"
            else f"The run's {fault['loc'][0]} is not valid: {fault['msg']}."
            for fault in error.errors()
        )
        raise InputError(" ".join(faults)) from error
