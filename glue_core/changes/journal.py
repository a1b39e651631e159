"""Rename many files as one step, even if the process is killed among them.

The renames are written down first, and deleting that journal commits them. Whoever finds a journal
whose writer has died takes its renames back. That needs no free space.
"""

import json
from collections.abc import Sequence
from pathlib import Path

from glue_core import files, paths
from glue_core.errors import StorageError

Move = tuple[Path, Path]  # from, and to a place that is free

_JOURNAL = "journal.json"
_LOCK = ".journal.lock"  # held only for the renames, so a reader never waits for long


def move_all(moves: Sequence[Move]) -> None:
    """Make all of the moves in order, or none."""
    home = paths.home()
    with files.locked(home, _LOCK), files.writing(home):
        if len(moves) == 1:  # whole by itself, so a run can be erased from a disk that is full
            source, target = moves[0]
            source.rename(target)
            return
        relative = [[path.relative_to(home).as_posix() for path in move] for move in moves]
        files.write_atomically(home / _JOURNAL, json.dumps(relative).encode())
        try:
            for source, target in moves:
                source.rename(target)
            (home / _JOURNAL).unlink()
        finally:
            _take_back(home)


def settle() -> None:
    """Wait for a change that is being committed, or take back one that was cut short."""
    home = paths.home()
    if files.stamp(f"{home}/{_JOURNAL}"):
        with files.locked(home, _LOCK), files.writing(home):
            _take_back(home)


def _take_back(home: Path) -> None:
    """Undo the journal's moves, if there is one. This too can be cut short, and done again."""
    journal = home / _JOURNAL
    if not journal.exists():
        return
    try:
        moves = [(home / old, home / new) for old, new in json.loads(journal.read_bytes())]
    except (ValueError, TypeError) as error:
        raise StorageError(
            f"{journal} is damaged, so a change that was cut short cannot be taken back. Delete "
            "the file, and then look for missing runs in the trash."
        ) from error
    for source, target in reversed(moves):
        if target.exists() and not source.exists():
            target.rename(source)
    journal.unlink()
