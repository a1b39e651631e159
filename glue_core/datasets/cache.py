"""Save and load each split as one Parquet file under the home folder."""

import hashlib
import json
import secrets
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from glue_core import files, paths
from glue_core.benchmark import Task
from glue_core.datasets.parse import fingerprint, parse
from glue_core.errors import CorpusMissingError
from glue_core.formats import parquet
from glue_core.notices import fix

_KEY = b"glueboard"


@dataclass(frozen=True)
class Holding:
    """What this machine has of a split."""

    rows: int
    fingerprint: str | None  # None without labels
    subset: bool = False
    # Of an own benchmark: stays the same while the examples and their order do, corrections aside.
    edition: str = ""

    @property
    def labelled(self) -> bool:
        """Whether the split's labels are on this machine."""
        return self.fingerprint is not None


def holding(task: Task, split: str) -> Holding | None:
    """Describe a split on this machine, without hidden labels. None if it is absent or damaged."""
    if task.in_repository:
        return Holding(task.split(split).rows, task.split(split).fingerprint)
    held = public_holding(task, split)
    if is_hidden(task, split) and (held := held or hidden_holding(task)):
        return replace(held, fingerprint=None)
    return held


def public_holding(task: Task, split: str) -> Holding | None:
    """Describe a split's public copy, which counts again once hidden labels are deleted."""
    return _holding_at(_path(task, split))


def version(task: Task, split: str) -> str | None:
    """Identify the rows and classes that a run refers to. None where they cannot change."""
    held = holding(task, split)
    classes = hashlib.sha256(repr(task.labels).encode()).hexdigest()[:8]
    return f"{held.edition}-{classes}" if held and held.edition else None


def load(task: Task, split: str) -> pd.DataFrame:
    """Load a split's inputs and tags, and `label` unless it is private or hidden."""
    if task.in_repository:
        return _from_repository(task).copy(deep=False)
    if is_hidden(task, split):  # its examples may be the host's own, and its tags hint at labels
        return load_hidden(task).drop(columns="label").assign(**dict.fromkeys(task.tag_columns, ""))
    return load_public(task, split)


def load_public(task: Task, split: str) -> pd.DataFrame:
    """Load a split's public copy, even if hidden labels cover it."""
    path = _path(task, split)
    return _read(task, split, path, files.stamp(path)).copy(deep=False)


def split_file(
    task: Task, split: str, frame: pd.DataFrame, *, subset: bool = False, edition: str = ""
) -> dict[Path, bytes]:
    """Encode a split, and return the file's content by its path."""
    labels_hash = fingerprint(task, frame) if "label" in frame else None
    return {_path(task, split): _encode(frame, Holding(len(frame), labels_hash, subset, edition))}


def tags_file(task: Task, split: str, name: str, frame: pd.DataFrame) -> dict[Path, bytes]:
    """Encode a tag set, and return the file's content by its path."""
    stamp = hashlib.sha256(frame.to_csv(index=False).encode()).hexdigest()[:16]
    held = Holding(len(frame), stamp, False, _edition(task, split))
    return {_tags_path(task, split, name): _encode(frame, held)}


def hidden_file(task: Task, frame: pd.DataFrame) -> dict[Path, bytes]:
    """Encode test labels that only the scorer may read, and return the content by its path.

    Their stamp is random: a hash of labels would let anyone who saw it test guesses.
    """
    held = Holding(len(frame), f"hidden-{secrets.token_hex(8)}")
    return {_hidden_path(task): _encode(frame, held)}


def task_paths(task: Task) -> list[Path]:
    """List the paths that a task's splits and hidden labels would have."""
    return [*(_path(task, split) for split in task.splits), _hidden_path(task)]


def tags_paths(task: Task, name: str) -> list[Path]:
    """List the paths that a tag set would have, one for each split."""
    return [_tags_path(task, split, name) for split in task.splits]


def save(task: Task, split: str, frame: pd.DataFrame) -> None:
    """Keep a split that was downloaded. It can be downloaded again, so it needs no trash."""
    for path, content in split_file(task, split, frame).items():
        files.write_atomically(path, content)


def save_tags(task: Task, split: str, name: str, frame: pd.DataFrame) -> None:
    """Keep a tag set that was downloaded."""
    for path, content in tags_file(task, split, name, frame).items():
        files.write_atomically(path, content)


def tags_holding(task: Task, split: str, name: str) -> Holding | None:
    """Describe a saved tag set. None if it is absent, or is for examples that were replaced."""
    held = _holding_at(_tags_path(task, split, name))
    return held if held and held.edition == _edition(task, split) else None


def load_tags(task: Task, split: str, name: str) -> pd.DataFrame:
    """Load a saved tag set."""
    path = _tags_path(task, split, name)
    return _read(task, split, path, files.stamp(path))


def is_hidden(task: Task, split: str) -> bool:
    """Say whether the host has installed hidden labels for a split."""
    return split == "test" and not task.diagnostic and files.exists(_hidden_path(task))


def hidden_holding(task: Task) -> Holding | None:
    """Describe a task's hidden labels. None if they are absent or damaged."""
    return _holding_at(_hidden_path(task))


def load_hidden(task: Task) -> pd.DataFrame:
    """Load a task's test examples with their hidden labels."""
    path = _hidden_path(task)
    try:
        return _read(task, "test", path, files.stamp(path))
    except CorpusMissingError as error:
        raise CorpusMissingError(
            f"The hidden labels of {task.name} are damaged. Restore them from a back-up, or import "
            "them again."
        ) from error


def _path(task: Task, split: str, tag_set: str = "") -> Path:
    name = f"{task.key}.{task.split_name(split)}{tag_set}.parquet"
    return paths.home().joinpath("corpus", task.benchmark, name)


def _tags_path(task: Task, split: str, name: str) -> Path:
    """Return a tag set's path. A user chooses the name, so only its hash is used."""
    return _path(task, split, f".tags-{hashlib.sha256(name.encode()).hexdigest()[:8]}")


def _edition(task: Task, split: str) -> str:
    held = holding(task, split)
    return held.edition if held else ""


def _hidden_path(task: Task) -> Path:
    return paths.hidden_labels().joinpath(task.benchmark, f"{task.key}.parquet")


def _encode(frame: pd.DataFrame, held: Holding) -> bytes:
    table = pa.Table.from_pandas(frame, preserve_index=False)
    table = table.replace_schema_metadata({_KEY: json.dumps(asdict(held))})
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, compression="zstd", write_page_checksum=True)
    return bytes(sink.getvalue())


def _holding_at(path: Path) -> Holding | None:
    stamp = files.stamp(path)
    return _metadata(path, stamp) if stamp else None


@lru_cache(maxsize=256)
def _metadata(path: Path, _stamp: files.Stamp) -> Holding | None:
    try:
        return Holding(**json.loads(pq.read_schema(path).metadata[_KEY]))
    except (OSError, ValueError, KeyError, TypeError):
        return None


@lru_cache(maxsize=32)
def _read(task: Task, split: str, path: Path, stamp: files.Stamp | None) -> pd.DataFrame:
    try:
        return parquet.read_frame(path.read_bytes())
    except (OSError, ValueError) as error:
        state = "damaged on this machine" if stamp else "not on this machine"
        flags = f"--tasks {task.key} --split {task.split_name(split)}"
        if task.benchmark != "glue":
            flags += f" --benchmark {task.benchmark}"
        raise CorpusMissingError(
            f"{task.name} {task.split_name(split)} is {state}.",
            fix("To download it,", command=f"data fetch --force {flags}"),
            fix("To import a copy that you have,", command="data import PATH"),
        ) from error


@lru_cache(maxsize=4)
def _from_repository(task: Task) -> pd.DataFrame:
    path = paths.resources() / "data" / task.split("test").files[0].path
    return parse(task, path.name, path.read_bytes())
