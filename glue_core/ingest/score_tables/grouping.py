"""Gather the lines of tables into runs, each under a name of its own."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import PurePosixPath

from glue_core.benchmark import Benchmark
from glue_core.errors import InputError
from glue_core.formats.table import quoted
from glue_core.ingest.history import Evaluation
from glue_core.ingest.score_tables import details
from glue_core.ingest.score_tables.headings import task_heading
from glue_core.ingest.score_tables.records import ScoreTable
from glue_core.ingest.score_tables.values import Value
from glue_core.text import squash
from glue_core.vocabulary import METHOD_HEADINGS, RUN_HEADINGS

SECTION = ""  # stands for a title within the table, among its columns
_PROMPTS = [word for word, role in RUN_HEADINGS.items() if role == "prompt"]
_MEASURED = re.compile(r"loss|time|persecond|created|duration|flos|gradnorm")
_MOST_COLUMNS = 12  # that are tried, to tell apart rows of one name
_LONGEST_TITLE = 60


@dataclass(frozen=True)
class RunKey:
    """What tells a run from all others."""

    name: str  # empty if the table does not give one
    seed: str | None
    split: str | None
    titles: tuple[str, ...]  # its table's, after the file's name
    table: int
    settings: tuple[tuple[str, str], ...] = ()  # where the table is a sweep


@dataclass(frozen=True)
class Result:
    """What one line says of one split."""

    run: RunKey
    values: list[Value]
    others: dict[str, str]
    moment: Evaluation | None


def titles_of(table: ScoreTable, benchmark: Benchmark) -> tuple[str, ...]:
    """Return a table's file name and titles, but for those that only give it its task."""
    titles = (PurePosixPath(table.file).stem, *map(details.plain, table.titles))
    return tuple(t if table.names_tasks or not task_heading(t, benchmark) else "" for t in titles)


def by_run(results: Sequence[Result], benchmark: Benchmark) -> dict[RunKey, list[Result]]:
    """Group one table's results. Those of one name are parted by the columns that differ."""
    results = _by_method(results)
    repeated = {result.run.name for result, _, _ in _clashes(results, ())}
    seeded = all(result.run.seed for result in results)
    columns = _telling_apart(
        [r for r in results if r.run.name in repeated], benchmark, seeded=seeded
    )
    # With seeds, a column such as `lr` is a setting. One that differs on most rows is not.
    settings = [c for c in columns if seeded and c != SECTION and squash(c) not in _PROMPTS]
    if any(2 * _kinds(results, column) > len(results) for column in settings):
        settings = []
    runs = defaultdict(list)
    for result in results:
        cells = {column: result.others[column] for column in columns if result.others.get(column)}
        naming = {c: text for c, text in cells.items() if c not in settings}
        name = _qualified(result.run.name, naming if result.run.name in repeated else {})
        swept = tuple((details.key_of(c), text) for c, text in cells.items() if c in settings)
        runs[replace(result.run, name=name, settings=swept)].append(result)
    return runs


def _by_method(results: Sequence[Result]) -> list[Result]:
    """Two methods of one model are two runs, even if they have no task in common."""
    methods = [
        {key: text for key, text in result.others.items() if squash(key) in METHOD_HEADINGS}
        for result in results
    ]
    pairs = {(r.run.name, *cells.values()) for r, cells in zip(results, methods, strict=True)}
    counts = Counter(name for name, *_ in pairs)
    return [
        replace(result, run=replace(result.run, name=_qualified(result.run.name, cells)))
        if counts[result.run.name] > 1
        else result
        for result, cells in zip(results, methods, strict=True)
    ]


def _kinds(results: Sequence[Result], column: str) -> int:
    return len({result.others.get(column) for result in results})


def _clashes(
    results: Sequence[Result], columns: Sequence[str]
) -> Iterator[tuple[Result, Value, Value]]:
    """Yield each score that a run has already, if `columns` count as part of its name."""
    seen: dict[object, Value] = {}
    for result in results:
        when = result.moment and result.moment.position
        whose = (result.run, when, *(result.others.get(column) for column in columns))
        for value in result.values:
            earlier = seen.setdefault((whose, value.key, value.heading.spread), value)
            if earlier is not value:
                yield result, earlier, value


def _telling_apart(
    results: Sequence[Result], benchmark: Benchmark, *, seeded: bool
) -> tuple[str, ...]:
    """Return the fewest columns in which rows of one name differ, such as a learning rate."""
    if not results:
        return ()
    kinds = {c: _kinds(results, c) for c in results[0].others if not details.is_average(c)}
    varied = sorted(
        (column for column in kinds if kinds[column] > 1),
        key=lambda c: (squash(c) not in _PROMPTS, bool(_MEASURED.search(squash(c))), kinds[c]),
    )
    shared = [column for column in varied if 2 * kinds[column] <= len(results)]
    is_log = results[0].moment is not None
    # Seeds and epochs share their settings, while a tracker's name is another on every row.
    for candidates in (shared if seeded or is_log else [], [] if is_log else varied):
        for count in (1, 2, 3):
            for columns in combinations(candidates[:_MOST_COLUMNS], count):
                if next(_clashes(results, columns), None) is None:
                    return columns
    result, first, second = next(_clashes(results, ()))
    whose = f" for {quoted(result.run.name)}" if result.run.name else ""
    task = benchmark.unit_name(second.heading.unit)
    advice = (
        ". Name the metric or the split in each heading, or remove one."
        if any(value is first for value in result.values)
        else f", after {first.cell.place}. Give each model a name of its own in a column 'Model', "
        "or add a column 'seed'."
    )
    message = f"{second.cell.place}: there is a second {task} score{whose}{advice}"
    raise InputError(message, code="score_repeated")


def _qualified(name: str, cells: dict[str, str]) -> str:
    """Put some cells after a name: `LoRA (Large; r=8)`."""
    parts = []
    for column, text in cells.items():
        is_bare = text[:1].isalpha() or re.fullmatch(r"(column \d+)?", column)
        parts += [details.plain(text if is_bare else f"{column}={text}")] if text else []
    more = "; ".join(parts)
    return f"{name} ({more})" if name and more else name or more


def names_apart(runs: Sequence[RunKey]) -> dict[RunKey, str]:
    """Name each run. A name that several tables or splits have gets the words that differ."""
    namesakes = defaultdict(list)
    for run in runs:
        namesakes[run.name].append(run)
    names = {}
    for name, holders in namesakes.items():
        titles = {run.table: run.titles for run in holders}
        labels = {
            table: "; ".join(t for t in mine if t and not all(t in o for o in titles.values()))
            for table, mine in titles.items()
        }
        for run in holders:
            label = labels[run.table][-_LONGEST_TITLE:].strip()
            if len(titles) > 1 and (not label or [*labels.values()].count(labels[run.table]) > 1):
                label = f"table {run.table + 1}"
            splits = {other.split for other in holders if other.table == run.table}
            split = (run.split or "") if len(splits) > 1 else ""
            names[run] = _qualified(name, {SECTION: "; ".join(filter(None, (label, split)))})
    return names
