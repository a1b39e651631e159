"""List what was removed or overwritten, and can still be restored."""

import hashlib
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from glue_core.benchmark import Benchmark, parts
from glue_core.changes import trash
from glue_core.errors import InputError
from glue_core.store import folder, marking
from glue_core.store.catalogue import root
from glue_core.store.effects import task_names
from glue_core.store.selecting import matching


@dataclass(frozen=True)
class Deleted:
    """A version of a run, or of a part of a benchmark such as a user's categories."""

    folder: Path
    kind: str
    name: str
    tasks: tuple[str, ...]  # their names
    group: str | None = None
    team: str | None = None
    table: str | None = None

    @property
    def id(self) -> str:
        """A few characters that tell it from other versions of the same name."""
        return hashlib.sha256(self.folder.name.encode()).hexdigest()[:8]

    @property
    def title(self) -> str:
        """Its name, and its kind unless it is a run."""
        return self.name if self.kind == "run" else f"{self.name} ({self.kind})"

    @property
    def contents(self) -> str:
        """Name its tasks, and for marks, say what they hold."""
        tasks = ", ".join(self.tasks)
        if self.kind == "marks":
            with suppress(InputError):  # a damaged file of marks goes to the trash too
                return f"{tasks}: {marking.in_words(self.folder)}"
        return tasks

    @property
    def date(self) -> datetime:
        """Give the time at which it went to the trash."""
        return trash.date(self.folder)


def deleted(benchmark: Benchmark) -> list[Deleted]:
    """A benchmark's trash, with what was displaced last first. Damaged things are left out."""
    items = []
    for path in trash.waiting(root(benchmark.key)):
        with suppress(InputError):
            record = folder.read_record(path, benchmark)
            info = record.run
            tasks = task_names(benchmark, (*record.tasks, *info.self_reported))
            items.append(Deleted(path, "run", info.name, tasks, info.group, info.team, info.table))
    for path in trash.waiting(parts.trash_folder(benchmark.key)):
        with suppress(InputError):
            part = parts.read(path)
            items.append(Deleted(path, part.kind, part.name, part.tasks))
    return sorted(items, key=lambda item: (-trash.nanoseconds(item.folder), item.name))


def named(items: Sequence[Deleted], wanted: Sequence[str]) -> list[list[Deleted]]:
    """All versions under each name, group or id that is wanted. A wildcard takes no team's."""
    by_id = {item.id: item for item in items}
    versions: dict[str, list[Deleted]] = {}
    for item in items:
        for name in dict.fromkeys(filter(None, (item.name, item.group))):
            versions.setdefault(name, []).append(item)
    own = {name for name, found in versions.items() if not any(item.team for item in found)}
    names = [text for text in wanted if text not in by_id]
    found = [versions[name] for name in matching(names, versions, "name in the trash like", own)]
    return [*found, *([by_id[text]] for text in wanted if text in by_id)]


def latest(items: Sequence[Deleted], wanted: Sequence[str]) -> list[Deleted]:
    """What the last change displaced under each name. A group's runs come back together."""
    chosen = set()
    for versions in named(items, wanted):
        last = trash.nanoseconds(versions[0].folder)
        chosen |= {item for item in versions if trash.nanoseconds(item.folder) == last}
    newest: dict[object, Deleted] = {}
    for item in (item for item in items if item in chosen):
        task = item.tasks if item.kind == "categories" else None  # each task has its own names
        newest.setdefault((item.kind, item.name, task), item)
    return list(newest.values())
