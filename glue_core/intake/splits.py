"""Sort a submission's files into dev and test."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from glue_core.intake.matching import SPLITS, possible_splits, whole_splits
from glue_core.intake.scan import Candidate


@dataclass(frozen=True)
class Sorted:
    known: dict[Candidate, str] = field(default_factory=dict)  # by size, name or neighbours
    assumed: list[Candidate] = field(default_factory=list)  # nothing tells
    either: list[Candidate] = field(default_factory=list)  # diagnostic sets, and files that failed


def sort_by_split(finds: Sequence[Candidate]) -> Sorted:
    result = Sorted()
    sized = {find: _by_size(find) for find in finds}
    # run_glue.py calls every file a test file, also when it was pointed at dev.
    names_hold = all(
        find.clues.split in (None, split) for find, split in sized.items() if split and find.table
    )
    open_: list[Candidate] = []
    for find in finds:
        own = find.table.split if find.table else find.scores.split if find.scores else None
        named = find.clues.split if names_hold else None
        if find.problem or find.task is None or find.task.diagnostic:
            result.either.append(find)
        elif split := find.hints.split or sized[find] or own or named or _by_ids(find):
            result.known[find] = split
        elif find.scores:  # tools report on dev, since the test labels are private
            result.known[find] = "dev"
        else:
            open_.append(find)
    tables = {find: split for find, split in result.known.items() if find.table and find.sure}
    tables = tables or {find: split for find, split in result.known.items() if find.table}
    for find in open_:
        near = {split for other, split in tables.items() if _folder(other) == _folder(find)}
        if len(beside := near or set(tables.values())) == 1:
            result.known[find] = beside.pop()
        else:
            result.assumed.append(find)
    return result


def _by_size(find: Candidate) -> str | None:
    if find.task is None or find.task.diagnostic:
        return None
    rows = find.scores.rows if find.scores else len(find.table or ())
    splits = whole_splits(find.task, rows) or [s for s in SPLITS if find.task.has(s)]
    return splits[0] if len(splits) == 1 else None


def _by_ids(find: Candidate) -> str | None:
    """A scattered subset may have ids that only one split reaches."""
    if not (find.task and find.table and find.ids) or find.ids.unbroken:
        return None
    splits = possible_splits(find.task, find.table, find.ids)
    return splits[0] if len(splits) == 1 else None


def _folder(find: Candidate) -> PurePosixPath:
    return PurePosixPath(find.file).parent
