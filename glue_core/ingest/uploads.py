"""Collect files from paths, and from the zips among them."""

import io
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath

from glue_core.errors import InputError
from glue_core.formats import ARCHIVES, limits, suffix
from glue_core.formats.archives import RUNS_INDEX, gunzip, open_zip, read_member
from glue_core.ingest import readers
from glue_core.ingest.readers import lm_eval
from glue_core.ingest.records import Upload
from glue_core.ingest.tracked import EVERY_EVALUATION
from glue_core.notices import fix
from glue_core.text import printable

_LONGEST_LINE = 16 * limits.MB  # of samples; a longer one is taken in pieces, as it is
_CLUTTER = re.compile(
    rf"\..+|~\$.*|__MACOSX|__pycache__|checkpoint[-_]?\d+|wandb|Thumbs\.db|{EVERY_EVALUATION}"
)
# What a model is saved with: large, and never predictions.
_MODEL_FILES = frozenset({"tokenizer.json", "vocab.json", "vocab.txt", "merges.txt"})


def gather(paths: Sequence[Path], *, without: Path | None = None) -> list[Upload]:
    """The files at or under some paths. In a folder, what cannot hold results is left unread.

    `without` is a file that the caller is about to write, perhaps not for the first time.
    """
    found: list[tuple[str, Path, str, bool]] = []
    paths = list({path.resolve(): path for path in paths}.values())
    repeated = Counter(path.resolve().name for path in paths)
    for path in paths:
        whole = path.resolve()
        name = path.as_posix() if repeated[whole.name] > 1 else path.name or whole.name
        if path.is_dir():
            for file in walk(path):
                if without and file.resolve() == without.resolve():
                    continue
                inner = file.relative_to(path).as_posix()
                found.append((f"{name}/{inner}", file, whole.parent.name, is_wanted(inner)))
        elif path.exists():
            found.append((name, path, path.absolute().parent.name, True))
        else:
            raise InputError(f"{path} does not exist. Check the path.", code="no_such_file")
    given = {path.resolve() for _, path, *_ in found}
    beside = {own: name for name, path, *_ in found if (own := _results_of(path))}
    asides = [
        (PurePosixPath(name).with_name(file.name).as_posix(), file, "", True)
        for file, name in beside.items()
        if file.resolve() not in given
    ]
    loaded = load([*found, *asides], ", ".join(map(str, paths)))
    return [replace(upload, aside=n >= len(found)) for n, upload in enumerate(loaded)]


def load(found: Sequence[tuple[str, Path, str, bool]], place: str) -> list[Upload]:
    """Read files, each given with its name, its context and whether its content is wanted."""
    limits.check_files(place, sum(wanted for *_, wanted in found))
    try:
        sizes = {
            path: path.stat().st_size
            for _, path, _, wanted in found
            if wanted or _is_small_markdown(path.name, path.stat().st_size)
        }
        logs = [path for path, size in sizes.items() if size > limits.MB and _has_samples(path)]
        if (size := sum(sizes.pop(path) for path in logs)) > limits.MAX_LOG_BYTES:
            raise limits.too_large(place, size, limits.MAX_LOG_BYTES)
        if (size := sum(sizes.values())) > limits.MAX_UPLOAD_BYTES:
            raise limits.too_large(place, size)
        contents = {path: _content(path) for path in sizes}
        for path in logs:
            contents[path] = _without_prompts(path, limits.MAX_UPLOAD_BYTES - size)
            size += len(contents[path])
        return [
            Upload(printable(name), contents.get(path, b""), context)
            for name, path, context, _ in found
        ]
    except OSError as error:
        raise InputError(
            f"{error.filename} cannot be read: {error.strerror}. Check its permissions.",
            code="unreadable_file",
        ) from error


def walk(folder: Path, asked_for: Callable[[Path], bool] = lambda _: False) -> Iterator[Path]:
    """Files in order, without hidden ones and checkpoints, unless their folder is `asked_for`.

    Links to folders are followed, except to a folder that the link is inside of.
    """
    for base, folders, files in os.walk(folder, followlinks=True):
        above = [Path(base), *Path(base).parents[: len(Path(base).relative_to(folder).parts)]]
        links = (path for name in folders if (path := Path(base, name)).is_symlink())
        loops = {
            link.name
            for link in links
            if any(place.resolve().is_relative_to(link.resolve()) for place in above)
        }
        folders[:] = sorted(
            name
            for name in set(folders) - loops
            if not _CLUTTER.fullmatch(name) or asked_for(Path(base, name))
        )
        for name in sorted(files):
            if not _CLUTTER.fullmatch(name) and Path(base, name).is_file():
                yield Path(base, name)


def is_clutter(path: str) -> bool:
    """Whether a file is one that `walk` passes over: hidden, or in a checkpoint's folder."""
    return any(map(_CLUTTER.fullmatch, path.split("/")[1:]))


def is_wanted(name: str) -> bool:
    """Say whether a file of this name may hold results."""
    name = name.casefold().removesuffix(".gz")
    if PurePosixPath(name).name in _MODEL_FILES:
        return False
    return suffix(name) in ARCHIVES or readers.has_name(name, readers.NAMES)


def is_archive(upload: Upload) -> bool:
    """Say whether a file is a zip of files. A workbook and a PyTorch pickle are zips too."""
    ending = suffix(upload.name)
    return ending in ARCHIVES or (not ending and upload.data.startswith(b"PK\x03\x04"))


def unpack(upload: Upload, room: int) -> list[Upload]:
    """Return a zip's files or else the file itself, without gzip, within `room` bytes."""
    files = [upload]
    if is_archive(upload):
        files = _zipped(upload, room)
        room -= sum(len(file.data) for file in files)
    for n, file in enumerate(files):
        if suffix(file.name) == ".gz" and is_wanted(file.name):
            files[n] = replace(file, name=file.name[:-3], data=gunzip(file.name, file.data, room))
            room -= len(files[n].data)
    return files


def _zipped(upload: Upload, room: int) -> list[Upload]:
    """Zips inside it are not opened."""
    archive = open_zip(upload.name, upload.data)
    if any(name.endswith(RUNS_INDEX) for name in archive.namelist()):
        raise InputError(
            f"{upload.name} has runs that were exported from Glueboard.",
            fix("To restore them, give it as it was written, on its own:", command="add FILE.zip"),
            code="exported_runs",
        )
    members = [
        (inner, member)
        for member in archive.infolist()
        if (inner := printable(member.filename).removeprefix("./")) and not inner.endswith("/")
        if not any(_CLUTTER.fullmatch(part) for part in inner.split("/") if part != "..")
    ]
    wanted = [
        member
        for inner, member in members
        if suffix(inner) not in ARCHIVES
        if is_wanted(inner) or _is_small_markdown(inner, member.file_size)
    ]
    limits.check_unpacked(upload.name, sum(member.file_size for member in wanted), room)
    contents = {member: read_member(upload.name, archive, member) for member in wanted}
    return [
        Upload(f"{upload.name}/{inner}", contents.get(member, b""), upload.context)
        for inner, member in members
    ]


def _is_small_markdown(name: str, size: int) -> bool:
    """It may be a model card, or have a table of scores."""
    return readers.has_name(name, readers.MARKDOWN) and size <= limits.MAX_SCORE_TABLE_BYTES


def _content(path: Path) -> bytes:
    """A pipe has no size to check beforehand, so no more than the limit is read of it."""
    with path.open("rb") as file:
        return file.read() if path.is_file() else file.read(limits.MAX_UPLOAD_BYTES + 1)


def _results_of(samples: Path) -> Path | None:
    """The file in which lm-evaluation-harness says what model these samples are from."""
    time = lm_eval.name_parts(samples.name)[1] if samples.name.startswith("samples_") else ""
    results = samples.with_name(f"results_{time}.json") if time else None
    return results if results and results.is_file() else None


def _has_samples(path: Path) -> bool:
    if suffix(path.name) not in (".jsonl", ".json"):
        return False
    with path.open("rb") as file:
        line = file.readline(_LONGEST_LINE)
    return b'"filtered_resps"' in line and lm_eval.without_prompts(line) is not line


def _without_prompts(path: Path, room: int) -> bytes:
    """Few-shot samples repeat a long prompt for every choice, so they are read line by line."""
    kept = io.BytesIO()
    with path.open("rb") as file:
        while line := file.readline(_LONGEST_LINE):
            kept.write(lm_eval.without_prompts(line))
            if kept.tell() > room:
                raise InputError(
                    f"{path.name}: even without their prompts, the samples are over the limit of "
                    f"{limits.MAX_UPLOAD_BYTES // limits.MB} MB. Give fewer tasks.",
                    code="too_large",
                )
    return kept.getvalue()
