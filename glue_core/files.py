"""Write files so that a crash or a full disk leaves the old content or the new, never a part."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from filelock import FileLock

from glue_core.errors import StorageError

Stamp = tuple[int, int, int]


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure of the disk into a message that names the place."""
    try:
        yield
    except OSError as error:
        raise StorageError(
            f"Could not write {path}: {error.strerror or error}. Your saved data has not changed. "
            "Free some space or check the folder's permissions, then try again."
        ) from error


def write_new(path: Path, content: bytes, *, private: bool = False) -> None:
    """Create a file and flush it to the disk. Only its owner can ever read a `private` one."""
    opener = partial(os.open, mode=0o600 if private else 0o666)
    with open(path, "xb", opener=opener) as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def write_atomically(path: Path, content: bytes, *, private: bool = False) -> None:
    """Create or replace a file in one step, and create its folder if need be."""
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
    write_in_folder(path, content, private=private)


def write_in_folder(path: Path, content: bytes, *, private: bool = False) -> None:
    """Create or replace a file in one step. This fails if its folder has been moved away."""
    temporary = path.with_name(f".{path.name}.{secrets.token_hex(4)}.tmp")
    with writing(path):
        try:
            write_new(temporary, content, private=private)
            temporary.replace(path)
        finally:
            with suppress(OSError):
                temporary.unlink()


@contextmanager
def locked(folder: Path, name: str = ".lock") -> Iterator[None]:
    """Hold a folder's lock against other threads and processes. A killed holder frees it."""
    with writing(folder):
        folder.mkdir(parents=True, exist_ok=True)
        lock = FileLock(folder / name)
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def stamp(path: Path | str) -> Stamp | None:
    """What changes whenever a file is replaced: a key for caches. None if there is no file."""
    try:
        status = os.stat(path)  # noqa: PTH116 - called for every run on every click
    except OSError:
        return None
    return status.st_ino, status.st_mtime_ns, status.st_size


def exists(path: Path) -> bool:
    """A folder that cannot be read may well hold the file, so that is an error and not a no."""
    try:
        return path.exists()
    except OSError as error:
        raise unreadable(path.parent, error) from error


def unreadable(folder: Path, error: OSError) -> StorageError:
    """Make the error for a folder that cannot be read."""
    return StorageError(f"{folder} cannot be read: {error.strerror}. Check its permissions.")
