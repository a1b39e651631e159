"""A board as the table of a paper: its columns, what is bold, and a caption with the protocol."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import get_args

from glue_core.analysis import qualifiers
from glue_core.analysis.average import Average, Part
from glue_core.analysis.inference import Sample, gap, sample
from glue_core.analysis.leaderboard import standings
from glue_core.analysis.leaderboard.ranking import Board, Row
from glue_core.analysis.sweeps import tuning
from glue_core.errors import InputError, unknown
from glue_core.render.cells import Cell, ExportTable, Spread
from glue_core.render.tables import signature
from glue_core.scoring import DRAWS, SEED
from glue_core.scoring.resample import defined
from glue_core.store import methods
from glue_core.store.metadata import Value, shown
from glue_core.text import DASH, as_shown, listed, rounded, some_names

ON_REQUEST = ("rank", "kind", "parameters")  # columns that LaTeX has only if they are chosen
LARGE = 10_000  # a column with such a number is written as 2.2k and 0.3M


@dataclass(frozen=True)
class Layout:
    """The author's choices. Rows are named."""

    spread: Spread = "subscript"
    rules: Sequence[str] = ()  # the rows with a rule below them
    cited: Sequence[str] = ()  # the user's own rows whose scores are from other papers
    headings: Mapping[str, str] = field(default_factory=dict)  # of columns, if not their keys
    held_out: bool = True
    caption: str = ""  # it opens the caption
    label: str = ""

    def __post_init__(self) -> None:
        if self.spread not in get_args(Spread):
            raise unknown("way to write the spread", self.spread, get_args(Spread))
        if not re.fullmatch(r"[A-Za-z0-9:._/+-]*", self.label):
            raise InputError(
                f"The label '{self.label}' would break LaTeX. Use letters, digits and : . _ - "
                "only, as in tab:glue."
            )


def board_table(
    board: Board, rows: Sequence[Row], columns: Sequence[str] = (), layout: Layout | None = None
) -> ExportTable:
    """`columns` names metadata, and any of `ON_REQUEST`."""
    average, layout = board.average, layout or Layout()
    parts = _parts(board, rows)
    held = {key for row in rows for key in row.entry.columns} - {"parameters"}
    own = [key for key in columns if key in held or key not in ON_REQUEST]  # as is LoRA's `rank`
    renamed = {key: heading for key, heading in layout.headings.items() if key not in own}
    held_out = layout.held_out and standings.with_held_out(rows)
    # By column: its key for programs, its heading, and its cells.
    table = [
        ("Rank", renamed.get("rank", "Rank"), _ranks(board, rows)),
        ("Model", "Model", [_name(row, layout) for row in rows]),
        ("Kind", renamed.get("kind", "Kind"), [_text(row.entry.kind) for row in rows]),
        ("Params", renamed.get("parameters", "Params"), _metadata(rows, "parameters")),
        *((key, layout.headings.get(key, key), _metadata(rows, key)) for key in own),
        (average.key, average.title, _averages(board, rows)),
        *(
            (f"{p.name} ({p.metric_names})", f"{p.name} ({p.short})", _task(board, rows, p))
            for p in parts
        ),
    ]
    score = 4 + len(own)
    places = {"rank": 0, "kind": 2, "parameters": 3} | {key: 4 + n for n, key in enumerate(own)}
    chosen = [places[key] for key in columns]
    in_paper = [*(n for n in chosen if n == 0), 1, *(n for n in chosen if n)]
    in_paper += range(score + 1, len(table))
    in_paper += [score] if parts[1:] or average.method != "mean" else []
    if held_out:
        in_paper.append(len(table))
        cells = [Cell(rounded(row.held_out), row.held_out) for row in rows]
        table.append((tuning.HELD_OUT, tuning.HELD_OUT, cells))
    keys, header, by_column = zip(*table, strict=True)
    return ExportTable(
        header,
        list(zip(*by_column, strict=True)),
        " ".join(filter(None, _caption(board, rows, layout, ranked=0 in in_paper))),
        keys,
        in_paper,
        _rules(rows, layout),
        layout.spread,
        layout.label or f"tab:{re.sub(r'[^a-z0-9]+', '-', average.benchmark.key)}-{board.split}",
    )


def _parts(board: Board, rows: Sequence[Row]) -> list[Part]:
    """List the columns of tasks. The official average has the diagnostic sets too."""
    average = board.average
    tasks = standings.task_columns(board, rows) if average.official else {}
    return [*average.parts, *(part for part in tasks if part not in average.parts)]


def _rules(rows: Sequence[Row], layout: Layout) -> list[int]:
    """Unless the author says, there is one where cited rows end or begin, if they are together."""
    if layout.rules:
        return [n for n, row in enumerate(rows) if row.entry.name in layout.rules]
    cited = pairwise(_is_cited(row, layout) for row in rows)
    changes = [n for n, (above, below) in enumerate(cited) if above != below]
    return changes if len(changes) == 1 else []


def _is_cited(row: Row, layout: Layout) -> bool:
    return row.entry.published or row.entry.name in layout.cited


def _text(text: str) -> Cell:
    return Cell(text, is_text=True)


def _name(row: Row, layout: Layout) -> Cell:
    chosen = tuning.selected(row.entry, row.average).items()
    names = row.average.benchmark.unit_name
    settings = tuple((f"{names(unit)} setting", methods.in_words(own)) for unit, own in chosen)
    return Cell(row.entry.name, is_text=True, cited=_is_cited(row, layout), beside=settings)


def _ranks(board: Board, rows: Sequence[Row]) -> list[Cell]:
    places, cells = standings.places(board), []
    sizes = [(f"{p.name} examples", p.shared_examples) for p in board.average.parts if p.subsets]
    for row in rows:
        rank = standings.site_rank(row.entry) if board.average.official else None
        site = [("Official rank", rank)] if rank else []
        cells.append(Cell(str(places.get(row, DASH)), row.rank, beside=(*site, *sizes)))
    return cells


def _metadata(rows: Sequence[Row], key: str) -> list[Cell]:
    values = [row.entry.columns.get(key) for row in rows]
    numbers = [value for value in values if isinstance(value, int | float)]
    large = key == "parameters" or any(value >= LARGE for value in numbers)

    def cell(value: Value | None) -> Cell:
        if value is None:
            return Cell(DASH)
        if isinstance(value, str):
            return _text(value)
        return Cell(in_short(value) if large and value >= 1000 else shown(value), value)

    return [*map(cell, values)]


def in_short(count: float) -> str:
    """As papers write a number of parameters: 2.2k, 0.3M, 125M, 1.5B."""
    steps = ((999.5e6, 1e9, "B"), (99_500, 1e6, "M"), (0, 1e3, "k"))
    scale, suffix = next((scale, suffix) for start, scale, suffix in steps if count >= start)
    return f"{round(count / scale, 0 if count / scale >= 10 else 1):g}{suffix}"


def _averages(board: Board, rows: Sequence[Row]) -> list[Cell]:
    average, values = board.average, [row.score for row in rows]
    best = _best(values, [row.sample for row in rows], lowest_wins=average.method == "rank")
    return [
        Cell(
            rounded(row.score),
            row.score,
            bold=bold,
            spread=row.spread,
            spreads=(row.spread,),
            qualifiers=qualifiers.messages(standings.score_qualifiers(board, row)),
        )
        for row, bold in zip(rows, best, strict=True)
    ]


def _task(board: Board, rows: Sequence[Row], part: Part) -> list[Cell]:
    """Papers print both of a task's numbers. The cell's value is their mean."""
    alone, printed = replace(board.average, parts=(part,)), standings.task_cells(board)[part]
    values = [defined(printed[row].value) for row in rows]
    samples = [
        None if value is None else sample(row.entry, alone)
        for row, value in zip(rows, values, strict=True)
    ]
    each = [replace(part, metrics=(one,)) for one in part.metrics]
    cells = []
    for row, value, bold in zip(rows, values, _best(values, samples), strict=True):
        own = printed[row]
        several = zip(each, own.metrics, strict=True) if own.metrics[1:] and not own.empty else ()
        cells.append(
            Cell(
                str(own._replace(unnamed=False)),
                value,
                bold=bold,
                marked=own.unnamed,
                spread=alone.spread(row.entry, part),
                beside=tuple((f"{p.name} ({p.short})", defined(v)) for p, v in several),
                spreads=() if own.empty else own.spreads,
                qualifiers=qualifiers.messages(own.qualifiers),
            )
        )
    return cells


def _best(
    values: Sequence[float | None], samples: Sequence[Sample | None], lowest_wins: bool = False
) -> list[bool]:
    """Which values are the best, or are not significantly worse than it."""
    known = {n: value for n, value in enumerate(values) if value is not None}
    if not known:
        return [False] * len(values)
    top = (min if lowest_wins else max)(known, key=known.__getitem__)

    def ties(n: int) -> bool:
        best, own = samples[top], samples[n]
        interval = gap(best, own, tested=False).interval if best and own else None
        level = as_shown(known[n]) == as_shown(known[top])
        return level or bool(interval and interval[1] >= 0)

    return [n in known and ties(n) for n in range(len(values))]


def _caption(board: Board, rows: Sequence[Row], layout: Layout, *, ranked: bool) -> Iterator[str]:
    average, entries = board.average, [row.entry for row in rows]
    yield layout.caption or f"Results on the {average.benchmark.name} {board.split} set."
    yield _metrics(board, rows)
    yield _average(average, rows) if average.parts[1:] and any(row.rank for row in rows) else ""
    yield from standings.shared_example_notes(board)
    yield from _seeds(average, rows, layout.spread)
    yield from _search(average, rows)
    yield from tuning.not_counted(entries, average)
    if layout.held_out and standings.with_held_out(rows):
        yield tuning.ABOUT_HELD_OUT
    yield (
        "Bold marks the best score in each column, and those that are not significantly worse "
        "(95% interval of the difference, uncorrected)."
    )
    if any(entry.kind != "run" and not entry.is_group for entry in entries):
        yield "Single scores without predictions cannot be tested."
    if any(entry.kind != "run" and entry.is_group for entry in entries):
        yield "Seeds without predictions get Welch's test."
    if any(_is_cited(row, layout) for row in rows):
        sources = dict.fromkeys(e.info.citation.source for e in entries if e.info.citation)
        named = f" ({'; '.join(sources)})" if 0 < len(sources) <= 4 else ""
        yield f"* Cited from earlier work{named}."
    yield standings.UNNAMED if any(any(row.unnamed) for row in rows) else ""
    yield from standings.qualifiers_footnote(board, rows, _parts(board, rows))
    if ranked and any(place.off_site for place in standings.places(board).values()):
        yield standings.OFF_SITE
    drawn = any(entry.answered(task.key) for entry in entries for task in average.tasks)
    yield signature(DRAWS if drawn else 0, SEED)


def _metrics(board: Board, rows: Sequence[Row]) -> str:
    average, by_measure = board.average, dict[str, list[str]]()
    for part in (p for p in standings.task_columns(board, rows) if p in average.parts):
        weight = "" if part.weight == 1 else f" (weight {part.weight:g})"
        by_measure.setdefault(part.measure, []).append(part.name + weight)
    each = "; ".join(f"{measure} for {listed(names)}" for measure, names in by_measure.items())
    return f"Metrics: {each}." if each else ""


def _average(average: Average, rows: Sequence[Row]) -> str:
    over = {
        "mean": "the mean over the tasks",
        "rank": "the mean of a model's ranks among all the models of the leaderboard",
        "rescaled": "the mean over the tasks, each rescaled so that the majority class has 0",
    }[average.method]
    groups = (row.entry for row in rows if row.rank and row.entry.is_group)
    by_seed = [entry.name for entry in groups if average.is_by_seed(entry)]
    if by_seed and average.groups == "median" and average.method != "rank":
        over += f"; for {listed(by_seed)}, the median of that over the seeds"
    return f"{average.title}: {over}."


def _seeds(average: Average, rows: Sequence[Row], spread: Spread) -> Iterator[str]:
    groups = [row for row in rows if row.entry.is_group]
    counts = sorted(
        len(average.by_seed(row.entry, part))
        for row in groups
        for part, value in zip(average.parts, row.values, strict=True)
        if not math.isnan(value)
    )
    if counts:
        number = f"{counts[0]} to {counts[-1]}" if counts[0] < counts[-1] else counts[0]
        names = some_names([row.entry.name for row in groups], most=4)
        whose = "Scores" if len(groups) == len(rows) else f"Scores of {names}"
        with_spread = "" if spread == "none" else ", ± the standard deviation"
        yield f"{whose} are the {average.groups} over {number} seeds{with_spread}."
    if spread != "none" and any(row.entry.run and row.entry.run.info.spreads for row in rows):
        yield "Spreads of self-reported scores are as their source gives them."


def _search(average: Average, rows: Sequence[Row]) -> Iterator[str]:
    tuned = [row.entry for row in rows if row.entry.settings_tried]
    if not any(tuning.has_chosen(entry, average) for entry in tuned):
        return
    tried = (one for entry in tuned for one in entry.tuned_on or entry.settings_tried)
    varied = {tuple(one.setting) for one in tried if one.setting}
    keys = listed(varied.pop()) if len(varied) == 1 else "setting"
    unequal = list(tuning.unequal_tuning(tuned, average))
    count = tuning.count_in_words(tuning.settings_tried(tuned[0], average))
    yield (
        f"For each task, we chose the {keys} with the best {average.groups} on dev"
        + ("." if unequal else f", among {count}.")
    )
    yield from unequal
