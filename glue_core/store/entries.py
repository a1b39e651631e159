"""List the rows of a benchmark's boards."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from glue_core.benchmark import Benchmark
from glue_core.errors import unknown
from glue_core.store import methods, published
from glue_core.store.catalogue import Catalogue, catalogue
from glue_core.store.entry import Entry, entry_of
from glue_core.store.folder import Run
from glue_core.store.published import BOARDS


def board_keys(benchmark: Benchmark) -> list[str]:
    """List a benchmark's boards."""
    has = {split for task in benchmark.tasks.values() for split in task.splits}
    return [key for key in BOARDS if key in has or published.table(benchmark.key, key)]


def entries(
    benchmark: Benchmark, board: str, team: str | None = None, *, everything: bool = False
) -> tuple[Entry, ...]:
    """A board's rows, as `team` (or a visitor) may see them; the operator sees `everything`."""
    if board not in BOARDS:
        raise unknown("board", board, board_keys(benchmark))
    return _entries(catalogue(benchmark), board, team, everything)


@lru_cache(maxsize=16)
def with_baselines(rows: tuple[Entry, ...], benchmark: Benchmark, split: str) -> tuple[Entry, ...]:
    """Add the baselines of the benchmark's paper to a board's rows, under names of their own."""
    taken = with_seeds(rows)
    baselines = (
        replace(row, name=f"{row.name} (in the paper)") if row.name in taken else row
        for row in published.table(benchmark.key, f"paper-{split}")
        if row not in rows
    )
    return (*rows, *baselines)


def with_seeds(rows: Sequence[Entry]) -> dict[str, Entry]:
    """By name: each entry, and after a group, its seeds; after a method, also all that it tried."""
    named: dict[str, Entry] = {}
    for entry in rows:
        for choice in (entry, *entry.seeds, *entry.settings_tried, *_runs_tried(entry)):
            named.setdefault(choice.name, choice)
    return named


def _runs_tried(entry: Entry) -> Sequence[Entry]:
    """List the runs that `seeds` lacks: those of a sweep, and a group's only seed."""
    is_only_seed = entry.run and entry.run.info.group
    return _each_run(entry) if entry.setting or entry.settings_tried or is_only_seed else ()


@lru_cache(maxsize=1024)
def _each_run(entry: Entry) -> list[Entry]:
    return [entry_of(run.name, [run]) for run in entry.saved_runs]


@lru_cache(maxsize=16)
def _entries(known: Catalogue, board: str, team: str | None, everything: bool) -> tuple[Entry, ...]:
    visible = list(known.runs.values()) if everything else known.visible_to(team)
    own_names = {run.info.group or run.name for run in visible if not run.built_in}
    groups: dict[tuple[str, str], list[Run]] = {}
    for run in visible:
        name = run.info.group or run.name
        if run.built_in and name in own_names:  # a user's runs are never averaged into it
            name = f"{name} (built-in)"
        groups.setdefault((run.info.split, name), []).append(run)
    rows: list[Entry] = []
    for (split, name), runs in groups.items():
        if split != board:
            continue
        if any(run.info.settings and run.info.group for run in runs):
            tried = methods.by_setting(name, runs)
            dev = methods.by_setting(name, groups.get(("dev", name), ())) if split != "dev" else ()
            tuned = methods.method(name, tried, dev)
            rows += [tuned] if tuned else tried
        else:
            rows.append(entry_of(name, runs))
    taken = {name for row in rows for name in (row.name, *(run.name for run in row.saved_runs))}
    cited = (
        replace(row, name=row.name + published.RENAMED) if row.name in taken else row
        for row in published.table(known.benchmark.key, board)
    )
    return (*rows, *cited)
