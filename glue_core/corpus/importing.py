"""Import splits from a folder or zip in the official layout or the hub's."""

import io
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pandas as pd

from glue_core.benchmark import Benchmark, SourceFile, Task
from glue_core.corpus import cache
from glue_core.corpus.download import Progress
from glue_core.corpus.parse import check, check_rows, parse
from glue_core.errors import InputError

MAX_FILE_BYTES = 2**30  # the largest official file, MNLI's train.tsv, has under half of this

Reader = Callable[[], bytes]


@dataclass(frozen=True)
class Imported:
    task: Task
    split: str
    frame: pd.DataFrame
    subset: bool
    hidden: bool


def import_corpus(
    benchmark: Benchmark,
    source: Path | Mapping[str, bytes],
    progress: Progress | None = None,
    *,
    hidden: bool = False,
) -> list[Imported]:
    """Keep every split found under a path, or among uploaded files, once all have passed.

    With `hidden`, test labels are installed as hidden ones, and need not be the public ones.
    """
    readers = dict(_listing(source))
    wanted = [
        (task, split, *found)
        for task in benchmark.tasks.values()
        for split in task.splits
        if not task.shipped and (found := _best_file(task, split, readers))
    ]
    place = str(source) if isinstance(source, Path) else ", ".join(source)
    if not wanted:
        example = next(f.path for t in benchmark.tasks.values() for f in t.split("dev").files)
        raise InputError(
            f"{place} holds no {benchmark.name} data. Give the folder or zip of the official "
            f"download, with files such as {example}, or of the hub's Parquet files."
        )
    imported, problems = [], []
    for done, (task, split, name, file) in enumerate(wanted):
        if progress:
            progress(done, len(wanted), f"Reading {task.name} {split}")
        try:
            edited = hidden and split == "test" and not task.diagnostic
            frame = parse(task, name, readers[name](), file, edited=edited)
            imported.append(_checked(task, split, name, frame, file.subset, hidden))
        except InputError as error:
            problems.append(str(error))
    if hidden and not problems and not any(item.hidden for item in imported):
        problems.append(
            f"{place} has no test labels to hide. Add the label column, named as in the dev "
            "file, to each task's test file."
        )
    if problems:
        raise InputError("\n".join([*problems, "Nothing was imported."]))
    for item in imported:
        _save(item)
    return imported


def _checked(
    task: Task, split: str, name: str, frame: pd.DataFrame, subset: bool, hidden: bool
) -> Imported:
    hide = hidden and split == "test" and not task.diagnostic and "label" in frame
    if hide:
        check_rows(task, split, name, len(frame))
    elif not subset:
        check(task, split, name, frame)
        if "label" in frame and not task.split(split).public:
            raise InputError(
                f"{name} has labels, but those of {task.name} {split} are private. To score on "
                "them without showing them, import with --hidden."
            )
    return Imported(task, split, frame, subset, hide)


def _save(item: Imported) -> None:
    if item.hidden:
        cache.hide(item.task, item.frame)
        cache.save(item.task, item.split, item.frame.drop(columns="label"))
        return
    held = cache.holding(item.task, item.split)
    poorer = held and (
        (held.labelled and "label" not in item.frame) or (item.subset and not held.subset)
    )
    if not poorer:
        cache.save(item.task, item.split, item.frame, subset=item.subset)


def _best_file(
    task: Task, split: str, readers: Mapping[str, Reader]
) -> tuple[str, SourceFile] | None:
    declared = task.splits[split]
    hub = [SourceFile(path=declared.hub)] if declared.hub else []
    # A file's own name is enough where no other task uses it.
    bare = [f.model_copy(update={"path": declared.mirror}) for f in declared.files[:1]]
    first, rest = declared.files[:1], declared.files[1:]
    candidates = [*first, *(bare if declared.mirror else []), *rest, *hub]
    for file in sorted(candidates, key=lambda candidate: candidate.subset):
        for name in sorted(readers, key=len):
            if f"/{name}".casefold().endswith(f"/{file.path}".casefold()):
                return name, file
    return None


def _listing(source: Path | Mapping[str, bytes]) -> Iterator[tuple[str, Reader]]:
    if not isinstance(source, Path):
        for name, content in source.items():
            if name.casefold().endswith(".zip"):
                yield from _members(name, io.BytesIO(content))
            else:
                yield name, partial(bytes, content)
    elif source.is_dir():
        for path in source.resolve().rglob("*"):
            if path.is_file():
                yield path.as_posix(), partial(_read_file, path)
    elif not source.exists():
        raise InputError(f"{source} does not exist. Check the path.")
    elif source.suffix.casefold() == ".zip":
        yield from _members(source.name, source)
    else:
        yield source.resolve().as_posix(), partial(_read_file, source)


def _read_file(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}. Check it.") from error


def _members(name: str, file: Path | io.BytesIO) -> Iterator[tuple[str, Reader]]:
    broken = InputError(f"{name} is not a whole zip file. Download or pack it again.")
    try:
        archive = zipfile.ZipFile(file)
    except (zipfile.BadZipFile, OSError) as error:
        raise broken from error

    def read(member: zipfile.ZipInfo) -> bytes:
        if member.file_size > MAX_FILE_BYTES:
            raise InputError(f"{name}/{member.filename} unpacks to over 1 GB. Check the zip.")
        try:
            return archive.read(member)
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
            raise broken from error

    for member in archive.infolist():
        yield f"{name}/{member.filename}", partial(read, member)
