"""Remove runs by name, and bring back what is in the trash."""

from collections.abc import Sequence
from typing import Any

from glue_core import store
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.notices import fix
from glue_core.store import Transaction, trash
from glue_core.store.selecting import own_runs
from glue_core.store.trash import Deleted


def remove(benchmark: Benchmark, names: Sequence[str]) -> Transaction:
    """Move runs and groups to the trash: all of them, or none."""
    with store.changing(benchmark) as change:
        for name in own_runs(benchmark, names):
            change.remove(name)
    return change


def erase(benchmark: Benchmark, names: Sequence[str]) -> Transaction:
    """Erase runs with their earlier versions. A name that no run has may be one in the trash."""
    with store.changing(benchmark) as change:
        items = trash.deleted(benchmark)
        runs: list[str] = []
        versions: list[Deleted] = []
        for name in names:
            try:
                runs += own_runs(benchmark, name)
            except InputError as error:
                versions += _in_the_trash(items, name, error)
        for name in dict.fromkeys(runs):
            run = change.stored.runs.get(name)
            this_run = ("run", name, run.info.team if run else None)
            versions += [item for item in items if (item.kind, item.name, item.team) == this_run]
            change.remove(name, forever=True)
        for item in dict.fromkeys(versions):
            change.erase(item)
    return change


def restore(benchmark: Benchmark, names: Sequence[str]) -> Transaction:
    """Bring back what was displaced last under each name."""
    with store.changing(benchmark) as change:
        change.restore(trash.latest(trash.deleted(benchmark), names))
    return change


def deleted_json(item: Deleted) -> dict[str, Any]:
    """A thing in the trash, as `restore` lists it."""
    about = {"id": item.id, "kind": item.kind, "name": item.name, "group": item.group}
    return about | {"team": item.team, "date": item.date.isoformat(), "tasks": list(item.tasks)}


def _in_the_trash(items: Sequence[Deleted], name: str, not_a_run: InputError) -> list[Deleted]:
    try:
        found = trash.named(items, [name])
    except InputError:
        raise not_a_run from None
    for versions in found:
        if len({(item.kind, item.team) for item in versions}) > 1:
            raise InputError(
                f"In the trash, '{name}' is of several teams or kinds. Give an id instead.",
                fix("To list them,", command="restore"),
            )
    return [item for versions in found for item in versions]
