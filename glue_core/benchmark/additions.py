"""What a user has added to a benchmark: challenge sets, and tag sets of their own."""

import json
from functools import lru_cache
from pathlib import Path

from glue_core import files, paths
from glue_core.benchmark.schema import Benchmark, TagSet, Task
from glue_core.changes import FileTransaction
from glue_core.errors import InputError
from glue_core.records import Record

FORMAT_VERSION = 2


class Additions(Record):
    challenge_sets: dict[str, tuple[Task, ...]] = {}  # by the key of their TOML file
    tag_sets: dict[str, dict[str, TagSet]] = {}  # by task, and then by name

    def swap(self, other: "Additions") -> "Additions":
        """Take over the entries of `other`, and return those that had the same keys."""
        displaced = Additions()
        for key, tasks in other.challenge_sets.items():
            if key in self.challenge_sets:
                displaced.challenge_sets[key] = self.challenge_sets[key]
            self.challenge_sets[key] = tasks
        for task, tag_sets in other.tag_sets.items():
            present = self.tag_sets.setdefault(task, {})
            if names := tag_sets.keys() & present.keys():
                displaced.tag_sets[task] = {name: present[name] for name in names}
            present.update(tag_sets)
        return displaced


def extended(benchmark: Benchmark) -> Benchmark:
    """The same object is returned until something changes."""
    path = _path(benchmark.key)
    stamp = files.stamp(path)
    return _extended(benchmark, path, stamp) if stamp else benchmark


def read(key: str) -> Additions:
    """Read what the user has added to a benchmark."""
    return _read(_path(key)) if files.exists(_path(key)) else Additions()


def save(change: FileTransaction, key: str, additions: Additions) -> None:
    """Write a benchmark's additions as a part of a change."""
    document = {"format_version": FORMAT_VERSION, "additions": additions.model_dump(mode="json")}
    change.put_bytes(_path(key), json.dumps(document, indent=1).encode())


def _path(key: str) -> Path:
    return paths.home().joinpath("additions", f"{key}.json")


@lru_cache(maxsize=32)
def _extended(benchmark: Benchmark, path: Path, _stamp: files.Stamp) -> Benchmark:
    additions = _read(path)
    attached = {task.key: task for tasks in additions.challenge_sets.values() for task in tasks}
    tasks = benchmark.tasks | attached
    for key in tasks.keys() & additions.tag_sets.keys():
        tag_sets = tasks[key].tag_sets | additions.tag_sets[key]
        tasks[key] = tasks[key].model_copy(update={"tag_sets": tag_sets})
    fields = {name: getattr(benchmark, name) for name in Benchmark.model_fields}
    return Benchmark.model_validate(fields | {"tasks": tasks})


def _read(path: Path) -> Additions:
    try:
        document = json.loads(path.read_bytes())
        if document["format_version"] <= FORMAT_VERSION:
            return Additions.model_validate(document["additions"])
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{path} is damaged. It lists your own categories and challenge sets. Delete it, and "
            "add them again. Your runs will not be lost."
        ) from error
    raise InputError(
        f"{path} was written by a newer version of Glueboard. Upgrade Glueboard to use it."
    )
