"""A board or a comparison as the table of a paper."""

import math
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from statistics import median

from glue_core.analysis.average import Part, Summary
from glue_core.analysis.board import Board, Row
from glue_core.analysis.compare import Comparison, Gap
from glue_core.analysis.inference import Sample, gap, sample, significant
from glue_core.export.render import Cell, ExportTable
from glue_core.scoring import DRAWS, SEED
from glue_core.store.metadata import Value, shown
from glue_core.text import DASH, listed, p_value, rounded, span


def board_table(board: Board, rows: Sequence[Row], metadata: Sequence[str] = ()) -> ExportTable:
    """`metadata` names further columns."""
    average, groups = board.average, board.average.groups
    metadata = [key for key in metadata if key != "parameters"]
    if average.method == "rank":
        scores = [None if r.score is None else Sample((r.score,), None) for r in rows]
    else:
        scores = [row.sample for row in rows]
    columns = [_column(scores, groups, lowest_wins=average.method == "rank")]
    for i, part in enumerate(average.parts):
        alone = replace(average, parts=(part,))
        samples = [None if math.isnan(r.values[i]) else sample(r.entry, alone) for r in rows]
        cells = zip(_column(samples, groups), rows, strict=True)
        columns.append([replace(cell, marked=row.unnamed[i]) for cell, row in cells])
    body = [
        [
            Cell(str(row.rank or DASH), row.rank),
            Cell(row.entry.name, is_text=True),
            Cell(row.entry.kind, is_text=True),
            Cell(_size(row.entry.info.parameters), row.entry.info.parameters),
            *(_metadata(row.entry.columns.get(key)) for key in metadata),
            *cells,
        ]
        for row, *cells in zip(rows, *columns, strict=True)
    ]
    caption = [
        f"{average.benchmark.name} {board.split}. {average.title} over {average.contents}.",
        "Bold: the best in each column, and runs whose paired 95% interval of the gap to it holds "
        "zero (uncorrected); scores without predictions cannot be tested.",
    ]
    if any(row.entry.is_group for row in rows):
        caption.append(f"Groups: {'mean ± SD' if groups == 'mean' else 'median'} over seeds.")
    if any(any(row.unnamed) for row in rows):
        caption.append("† The source does not name the metric.")
    header = [
        "Rank",
        "Model",
        "Kind",
        "Params",
        *metadata,
        average.title,
        *map(_heading, average.parts),
    ]
    return ExportTable(header, body, " ".join([*caption, _signature(DRAWS, SEED)]))


def comparison_table(comparison: Comparison) -> ExportTable:
    a, b = comparison.a, comparison.b
    gaps = comparison.gaps
    tests = listed(dict.fromkeys(g.test for g in gaps if g.test)) or "none"
    caption = (
        f"{b.name} against {a.name} on {comparison.average.benchmark.name} {a.split}; the "
        f"difference is {b.name} minus {a.name}. Tests: {tests}; p is adjusted across tasks by "
        "Holm's method. Bold: the better score, and both where the test cannot tell them apart. "
        + ("Groups: mean over seeds. " if a.is_group or b.is_group else "")
        + "".join(f"{sentence} " for sentence in comparison.disclosures)
        + _signature(comparison.draws, comparison.seed)
    )
    header = ["Task", "Metric", a.name, b.name, "Difference", "95% interval", "p", "Adjusted p"]
    return ExportTable(header, [_gap_row(g) for g in gaps], caption)


def _gap_row(g: Gap) -> list[Cell]:
    tied = g.difference == 0 or (g.p_adjusted is not None and not significant(g.p_adjusted))
    return [
        Cell(g.name, is_text=True),
        Cell(g.measure if g.n else "mean of the tasks", is_text=True),
        Cell(rounded(g.a), g.a, bold=tied or (g.difference or 0) < 0),
        Cell(rounded(g.b), g.b, bold=tied or (g.difference or 0) > 0),
        Cell(rounded(g.difference, signed=True), g.difference),
        Cell(span(g.interval, signed=True), ends=g.interval),
        Cell(p_value(g.p), g.p),
        Cell(p_value(g.p_adjusted), g.p_adjusted),
    ]


def _column(
    samples: Sequence[Sample | None], groups: Summary, lowest_wins: bool = False
) -> list[Cell]:
    def centre(one: Sample) -> float:
        return one.mean if groups == "mean" else median(one.seeds)

    best = (min if lowest_wins else max)(filter(None, samples), key=centre, default=None)
    cells = []
    for one in samples:
        if one is None or best is None:
            cells.append(Cell(DASH))
            continue
        tested = one.draws is not None and best.draws is not None
        interval = gap(best, one, tested=False).interval if tested else None
        tied = math.isclose(centre(one), centre(best)) or bool(
            interval and interval[0] <= 0 <= interval[1]
        )
        spread = one.spread if groups == "mean" else None
        text = rounded(centre(one)) + ("" if spread is None else f" ± {rounded(spread)}")
        cells.append(Cell(text, centre(one), bold=tied, spread=spread))
    return cells


def _metadata(value: Value | None) -> Cell:
    if value is None:
        return Cell(DASH)
    return Cell(value, is_text=True) if isinstance(value, str) else Cell(shown(value), value)


def _heading(part: Part) -> str:
    return f"{part.name} ({part.short})"


def _size(parameters: float | None) -> str:
    if not parameters:
        return DASH
    scale, suffix = next(
        s for s in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")) if parameters >= s[0]
    )
    return f"{round(parameters / scale, 0 if parameters / scale >= 10 else 1):g}{suffix}"


def _signature(draws: int, seed: int) -> str:
    return f"{draws:,} bootstrap draws, seed {seed}; Glueboard {version('glueboard')}."
