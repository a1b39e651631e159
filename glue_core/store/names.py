"""Which names a run and its group may take. A name stands for one thing on a board."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from itertools import count
from pathlib import Path

from glue_core.benchmark import Benchmark
from glue_core.errors import NameInUseError
from glue_core.notices import fix
from glue_core.store.catalogue import Catalogue, catalogue, root
from glue_core.store.record import RunInfo, describe
from glue_core.text import MAX_NAME, printable


def check_free(
    info: RunInfo, rival: RunInfo | None, stored: Catalogue, *, replace: bool, renaming: bool
) -> None:
    """Refuse a name that a `rival` run or a damaged one has, unless the rival is to be replaced."""
    taken = f"There is already a run named '{info.name}'. Choose another name."
    for path, fault in stored.unreadable.items():
        if fault.name == info.name and info.team in (None, fault.team):
            raise NameInUseError(str(fault), code="name_in_use")
        # Another team's damaged run keeps its name, even if only its folder still shows that.
        if info.team and (fault.name == info.name or path.name == _folder_name(info.name)):
            raise NameInUseError(taken, code="name_in_use")
    if rival is None:
        return
    namesake = stored.runs.get(info.name)
    if namesake and namesake.built_in and (info.team or not replace):
        raise NameInUseError(
            f"'{info.name}' is the name of a built-in run. Choose another, such as "
            f"'{free_name(stored.benchmark, info.name)}'.",
            code="name_in_use",
        )
    if rival.team and not info.team:
        raise NameInUseError(
            f"'{info.name}' is a run of the team {rival.team}. Choose another name.",
            code="name_in_use",
        )
    if renaming or info.team != rival.team:
        raise NameInUseError(taken, code="name_in_use")
    if not replace:
        raise NameInUseError(
            taken,
            fix("To add tasks to it instead,", into=info.name),
            fix("To overwrite it,", replace=True),
            code="name_in_use",
        )


def check_group(
    info: RunInfo, runs: Mapping[str, RunInfo], built_in_groups: Collection[str]
) -> None:
    """Refuse a run that would be mistaken for a group, or averaged into another's model."""
    others = [other for other in runs.values() if other.name != info.name]
    if info.group != info.name and any(other.group == info.name for other in others):
        raise NameInUseError(
            f"'{info.name}' is the name of a group. Choose another name.", code="name_in_use"
        )
    if info.group is None:
        return
    if info.group in built_in_groups:
        raise NameInUseError(
            f"'{info.group}' is a built-in model, which takes no more runs. Choose another group "
            "name.",
            code="name_in_use",
        )
    if any(other.name == info.group and other.group != info.group for other in others):
        raise NameInUseError(
            f"'{info.group}' is the name of a run outside this group. Choose another group name.",
            code="name_in_use",
        )
    if any(other.group == info.group and other.team != info.team for other in others):
        raise NameInUseError(
            f"The group '{info.group}' is not yours. Choose another group name.", code="name_in_use"
        )


def free_name(benchmark: Benchmark, wish: str) -> str:
    """`wish`, or if that is taken, `wish-2`, `wish-3` and so on."""
    runs = catalogue(benchmark).runs
    taken = {*runs, *(run.info.group for run in runs.values())}
    return next(name for n in count(1) if (name := f"{wish}-{n}" if n > 1 else wish) not in taken)


def as_one_table(infos: Sequence[RunInfo], wish: str, stored: Catalogue) -> list[RunInfo]:
    """Mark runs as one table's. It is the stored table that has any of them, or else a new one."""
    names, team = {info.name for info in infos}, infos[0].team
    tables = {r.name: r.info.table for r in stored.runs.values() if r.info.team == team}
    earlier = [table for name, table in tables.items() if table and name in names]
    wish = printable(wish)[: MAX_NAME - 10].strip() or "table"
    numbered = (wish if number == 1 else f"{wish} ({number})" for number in count(1))
    table = earlier[0] if earlier else next(n for n in numbered if n not in tables.values())
    return [describe(info, table=table) for info in infos]


def free_folder(benchmark: Benchmark, name: str) -> Path:
    """A folder for a new run. A run that was renamed keeps the folder of its first name."""
    candidates = (root(benchmark.key) / _folder_name(name, attempt) for attempt in count())
    return next(path for path in candidates if not path.exists())


def _folder_name(name: str, attempt: int = 0) -> str:
    """A name is never a path: the folder is a few safe letters of it, and its hash."""
    stem = re.sub(r"[^a-z0-9]+", "-", name.lower()).strip("-")[:40] or "run"
    salted = f"{name}{attempt or ''}"
    return f"{stem}-{hashlib.sha256(salted.encode()).hexdigest()[:8]}"
