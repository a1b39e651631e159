"""List the rows of a benchmark's boards."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from glue_core.benchmark import Benchmark
from glue_core.errors import unknown
from glue_core.store import published
from glue_core.store.catalogue import Catalogue, catalogue
from glue_core.store.entry import Entry, entry_of
from glue_core.store.folder import Run
from glue_core.store.published import BOARDS


def board_keys(benchmark: Benchmark) -> list[str]:
    has = {split for task in benchmark.tasks.values() for split in task.splits}
    return [key for key in BOARDS if key in has or published.table(benchmark.key, key)]


def entries(
    benchmark: Benchmark, board: str, team: str | None = None, *, everything: bool = False
) -> tuple[Entry, ...]:
    """A board's rows, as `team` (or a visitor) may see them; the operator sees `everything`."""
    if board not in BOARDS:
        raise unknown("board", board, board_keys(benchmark))
    return _entries(catalogue(benchmark), board, team, everything)


def with_seeds(rows: Sequence[Entry]) -> dict[str, Entry]:
    """By name: each entry, and after a group, its seeds."""
    named: dict[str, Entry] = {}
    for entry in rows:
        for choice in (entry, *entry.seeds):
            named.setdefault(choice.name, choice)
    return named


@lru_cache(maxsize=16)
def _entries(known: Catalogue, board: str, team: str | None, everything: bool) -> tuple[Entry, ...]:
    groups: dict[str, list[Run]] = {}
    for run in known.runs.values() if everything else known.visible_to(team):
        if run.info.split == board:
            groups.setdefault(run.info.group or run.name, []).append(run)
    taken = {*groups, *(run.name for runs in groups.values() for run in runs)}
    cited = (
        replace(row, name=f"{row.name} (published)") if row.name in taken else row
        for row in published.table(known.benchmark.key, board)
    )
    return (*(entry_of(name, runs) for name, runs in groups.items()), *cited)
