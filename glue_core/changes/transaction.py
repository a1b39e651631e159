"""Files and folders that are written, erased and put in the trash together, or not at all."""

import secrets
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from glue_core import files, paths
from glue_core.changes import journal, trash

Write = Callable[[Path], None]  # makes a file or a folder at the path that it is given

# What is staged, or about to be erased, lies beside its own place: a rename cannot cross disks.
_SCRATCH = ".scratch-"
_PLACES = ("additions", "benchmarks", "corpus/*", "hidden/*", "marks/*", "runs/*", "trash/*")


class FileTransaction:
    """A list of what to do. Nothing is written before `changing_files` commits it."""

    def __init__(self) -> None:
        self._time = time.time_ns()
        self._trashed = 0
        self._leaving: dict[Path, Path] = {}  # to the trash, or to a scratch name
        self._writes: dict[Path, Write] = {}

    def put(self, path: Path, write: Write) -> None:
        """Write a file or a folder. One that is there is erased, unless it goes to the trash."""
        assert path not in self._writes
        self._writes[path] = write
        self.erase(path)

    def put_bytes(self, path: Path, content: bytes, *, private: bool = False) -> None:
        """Write a file, as `put` does. Only its owner can read a `private` one."""
        self.put(path, lambda staged: files.write_new(staged, content, private=private))

    def erase(self, path: Path) -> None:
        """Erase a file or a folder, if it is there."""
        if files.exists(path):
            self._leaving.setdefault(path, _scratch_beside(path))

    def move_to_trash(self, folder: Path) -> None:
        """Give a folder a name under which it waits in the trash."""
        self._leaving[folder] = self.place_in_trash(folder.parent)

    def place_in_trash(self, parent: Path) -> Path:
        """A new place for something that this change displaces."""
        self._trashed += 1
        return parent / trash.folder_name(self._time, self._trashed)

    def commit(self) -> None:
        """Write everything under scratch names, and then rename it all into place."""
        staged = {path: _scratch_beside(path) for path in self._writes}
        for path, write in self._writes.items():
            with files.writing(path):
                path.parent.mkdir(parents=True, exist_ok=True)
                write(staged[path])
        arriving = [(scratch, path) for path, scratch in staged.items()]
        if moves := [*self._leaving.items(), *arriving]:
            journal.move_all(moves)
        self._leaving, self._writes = {}, {}


@contextmanager
def changing_files() -> Iterator[FileTransaction]:
    """Keep other writers out, and commit the transaction unless the block fails."""
    with files.locked(paths.home()):
        journal.settle()
        try:
            transaction = FileTransaction()
            yield transaction
            transaction.commit()
        finally:
            with suppress(OSError):  # the next change tries again
                _sweep()


def _scratch_beside(path: Path) -> Path:
    return path.with_name(f"{_SCRATCH}{secrets.token_hex(8)}")


def _sweep() -> None:
    """Erase expired trash, and the scratch files of this change or of one that was killed."""
    journal.settle()  # if its renames could not be taken back, the scratch files are needed
    for folder in trash.expired():
        folder.rename(_scratch_beside(folder))
    for place in _PLACES:
        for path in list(paths.home().glob(f"{place}/{_SCRATCH}*")):
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
