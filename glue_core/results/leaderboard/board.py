"""Ask for a leaderboard."""

from collections.abc import Sequence
from dataclasses import replace

from glue_core import store
from glue_core.analysis.average import Average, average_of, common_average, fitting_preset
from glue_core.analysis.leaderboard import shared_rows as sharing
from glue_core.analysis.leaderboard.ranking import common_subset, rank
from glue_core.analysis.sweeps import tuning
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError, unknown
from glue_core.notices import fix, notice
from glue_core.results.leaderboard import filters
from glue_core.results.leaderboard.result import BoardResult
from glue_core.store import Entry, published
from glue_core.store.selecting import matching
from glue_core.text import items


def board(
    average: Average,
    key: str,
    entries: tuple[Entry, ...] | None = None,
    *,
    only: str | Sequence[str] | None = None,
    columns: str | Sequence[str] | None = None,
    select: str = "best",
    shared_rows: bool = False,
    tasks_chosen: bool = True,
    where: filters.Where = None,
    preset_chosen: bool = True,
) -> BoardResult:
    """Rank the `entries` of the board `key` that the asker may see: by default, all.

    With `shared_rows`, the runs are ranked on the examples that they share, and `only` chooses
    those runs. The average then keeps just the tasks that they share, unless `tasks_chosen`.

    With `where`, the models that meet it are ranked among themselves. Unless a preset or tasks
    are chosen, that is on the tasks that most of them share.
    """
    benchmark, faults = average.benchmark, []
    if entries is None:
        entries = store.entries(benchmark, key, everything=True)
        faults = [fault.notice for fault in store.catalogue(benchmark).unreadable.values()]
        _check_split(benchmark, key, only, entries)
    conditions = filters.parse(where)
    entries = filters.pool(entries, benchmark, store.BOARDS[key], conditions)
    if conditions and not (preset_chosen or tasks_chosen or shared_rows):
        average = _as_most_have(average, filters.kept(entries, conditions))
    rows = _rows(entries, average, select)
    if conditions:
        rows = filters.kept(rows, conditions)
    if not shared_rows:
        of_paper = rows and all(r.facts["family"] == published.PAPER_BASELINES for r in rows)
        caption = f"paper-{store.BOARDS[key]}" if of_paper else key
        about = published.captions(benchmark.key).get(caption, ("", ""))
        ranked = rank(rows, average, store.BOARDS[key], whole=not conditions)
        result = BoardResult.of(ranked, about=about, warnings=faults)
        names = _named(only, [row.entry for row in result.rows], entries)
        return result.choosing(names, items(columns))
    names = _named(only, rows, entries)
    if not tasks_chosen:
        average = sharing.narrowed(average, rows, names)
    asked = tuple(entry for entry in rows if not names or entry.name in names)
    ranked = sharing.rank_shared(asked, average, store.BOARDS[key])
    left_out = list(sharing.left_out(asked, ranked))
    faults += filter(None, [sharing.smallest(asked, ranked)])
    if names:  # a model that was asked for by name is missed in every format
        faults, left_out = [*faults, *map(notice, left_out)], []
    return BoardResult.of(ranked, warnings=faults, left_out=left_out).choosing(
        names, items(columns)
    )


def on_shared_tasks(average: Average, entries: Sequence[Entry], names: Sequence[str]) -> Average:
    """Keep the tasks that the named runs share, or without names, that the partial runs do."""
    return sharing.narrowed(average, entries, names)


def on_common_tasks(average: Average, entries: Sequence[Entry]) -> Average:
    """Keep the tasks that most of these models share. Only those that can be ranked have a say."""
    subset = common_subset(entries)
    return common_average(average, [e for e in entries if e.protocol.dev_subset == subset])


def _as_most_have(average: Average, entries: Sequence[Entry]) -> Average:
    """Give the average that suits these models, with the weights and the method of another."""
    preset = average_of(average.benchmark, fitting_preset(average.benchmark, *entries))
    weights = {part.unit: part.weight for part in average.parts}
    parts = tuple(replace(p, weight=weights[p.unit]) for p in preset.parts if p.unit in weights)
    return on_common_tasks(replace(average, parts=parts, lenient=preset.lenient), entries)


def typed_names(only: str | Sequence[str] | None) -> set[str]:
    """Give each text of `only`, and its parts between commas. Wildcards stay as they are."""
    texts = [only] if isinstance(only, str) else [] if only is None else map(str, only)
    return {name for text in texts for name in (text, *items(text))}


def _check_split(
    benchmark: Benchmark, key: str, only: str | Sequence[str] | None, entries: Sequence[Entry]
) -> None:
    """Refuse the name of a model that is only on the other split's board."""
    other = {"dev": "test", "test": "dev"}.get(key)
    here = {entry.name.casefold() for entry in entries}
    missing = {name.casefold() for name in typed_names(only)} - here
    if not (other and missing):
        return
    for entry in store.entries(benchmark, other, everything=True):
        if entry.name.casefold() in missing:
            raise InputError(
                f"'{entry.name}' is on the {other} board, and this is {key}.",
                fix("To use that board,", split=other),
                code="on_other_split",
            )


def _rows(entries: tuple[Entry, ...], average: Average, select: str) -> tuple[Entry, ...]:
    if select == "none":
        return tuple(row for entry in entries for row in entry.settings_tried or [entry])
    if select != "best":
        raise unknown("way to select settings", select, ("best", "none"))
    return tuple(tuning.tuned(entry, average) for entry in entries)


def _named(
    only: str | Sequence[str] | None, rows: Sequence[Entry], entries: Sequence[Entry]
) -> list[str]:
    """Find the rows that `only` names. Where each setting is a row, a method names them all."""
    if only is None or not len(only):
        return []
    members = {row.name: [row.name] for row in rows}
    for entry in entries:
        members.setdefault(entry.name, [setting.name for setting in entry.settings_tried])
    return list(
        dict.fromkeys(
            row for n in matching(only, members, "row", any_case=True) for row in members[n]
        )
    )
