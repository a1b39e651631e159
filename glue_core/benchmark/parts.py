"""Replace, remove and restore what a user saved beside runs, such as categories or labels."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Literal

from pydantic import Field

from glue_core import files, paths
from glue_core.benchmark import additions
from glue_core.benchmark.additions import Additions
from glue_core.benchmark.registry import load_benchmark
from glue_core.changes import FileTransaction
from glue_core.errors import InputError
from glue_core.records import Record

_ABOUT = "part.json"


class Part(Record):
    """A part of a benchmark. In the trash, this record lies beside copies of its files."""

    kind: Literal["categories", "challenge set", "benchmark", "hidden labels", "data", "marks"]
    name: str
    benchmark: str
    tasks: tuple[str, ...]  # their names
    declared: Additions = Field(default_factory=Additions)  # its entries among the additions
    paths: tuple[str, ...] = ()  # in the home folder: also those at which it has no file


def trash_folder(benchmark: str) -> Path:
    """Where a benchmark's displaced parts wait."""
    return paths.home() / "trash" / benchmark


def replace(change: FileTransaction, part: Part, contents: Mapping[Path, bytes | None]) -> bool:
    """Give a part new files, where None is no file. True if its old version goes to the trash."""
    old = {path: _read(path) for path in contents}
    changed = [path for path in contents if contents[path] != old[path]]
    for path in changed:
        if (content := contents[path]) is None:
            change.erase(path)
        else:
            change.put_bytes(path, content, private=path.is_relative_to(paths.hidden_labels()))
    if part.declared == Additions() and all(old[path] is None for path in changed):
        return False
    put_in_trash(change, part, old)
    return True


def put_in_trash(change: FileTransaction, part: Part, old: Mapping[Path, bytes | None]) -> None:
    """Keep these contents of a part's files in the trash."""
    names = tuple(path.relative_to(paths.home()).as_posix() for path in old)
    keep = partial(_write_copy, part.model_copy(update={"paths": names}), list(old.values()))
    change.put(change.place_in_trash(trash_folder(part.benchmark)), keep)


def read(folder: Path) -> Part:
    """The record of a part in the trash."""
    try:
        return Part.model_validate_json((folder / _ABOUT).read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{folder / _ABOUT} is damaged, so it cannot be restored.") from error


def contents(folder: Path) -> dict[Path, bytes | None]:
    """The files of a part in the trash, by the paths that they had."""
    names = enumerate(read(folder).paths)
    return {paths.home() / path: _read(folder / str(number)) for number, path in names}


def restore(change: FileTransaction, benchmark: str, folders: Sequence[Path]) -> list[Path]:
    """Bring parts back from the trash. Returns those whose present version goes there instead."""
    before, added = additions.read(benchmark), additions.read(benchmark)
    displaced = []
    # Challenge sets come first, since categories may be for their tasks.
    for folder in sorted(folders, key=lambda folder: read(folder).kind == "categories"):
        part = read(folder)
        _check_fits(part, added)
        present = part.model_copy(update={"declared": added.swap(part.declared)})
        if replace(change, present, contents(folder)):
            displaced.append(folder)
        change.erase(folder)
    if added != before:
        additions.save(change, benchmark, added)
    return displaced


def _check_fits(part: Part, added: Additions) -> None:
    """Refuse a challenge set whose tasks' names are taken, or categories whose task is gone."""
    own_tasks = {task.key for tasks in part.declared.challenge_sets.values() for task in tasks}
    same_set = added.challenge_sets.get(part.name, ()) if own_tasks else ()
    attached = {task.key for tasks in added.challenge_sets.values() for task in tasks}
    known = {*load_benchmark(part.benchmark).tasks, *attached} - {task.key for task in same_set}
    if taken := own_tasks & known:
        raise InputError(
            f"'{part.name}' cannot be restored, because there is now another task "
            f"'{min(taken)}'. Detach that one first."
        )
    if gone := part.declared.tag_sets.keys() - known - own_tasks:
        raise InputError(
            f"'{part.name}' cannot be restored without its task '{min(gone)}'. Restore that first."
        )


def _read(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise files.unreadable(path, error) from error


def _write_copy(part: Part, contents: Sequence[bytes | None], folder: Path) -> None:
    folder.mkdir(mode=0o700)  # it may hold hidden labels
    files.write_new(folder / _ABOUT, part.model_dump_json(indent=1).encode())
    for number, content in enumerate(contents):
        if content is not None:
            files.write_new(folder / str(number), content, private=True)
