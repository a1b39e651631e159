"""A board or a comparison as the table of a paper."""

import math
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from statistics import median
from typing import Literal

from glue_core.analysis.average import Part
from glue_core.analysis.board import Board, Row
from glue_core.analysis.compare import Comparison, Gap
from glue_core.analysis.inference import Sample, gap, sample, significant
from glue_core.export.render import Cell, ExportTable
from glue_core.scoring import DRAWS, SEED
from glue_core.text import DASH, listed, p_value, rounded, span

Summary = Literal["mean", "median"]


def board_table(
    board: Board, rows: Sequence[Row] | None = None, groups: Summary = "mean"
) -> ExportTable:
    rows, average = board.rows if rows is None else rows, board.average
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
            Cell(_size(row.entry.parameters), row.entry.parameters and int(row.entry.parameters)),
            *cells,
        ]
        for row, *cells in zip(rows, *columns, strict=True)
    ]
    caption = [
        f"{average.benchmark.name} {board.split}. {average.title} over {average.contents}.",
        "Bold: the best in each column, and runs whose paired 95% interval of the gap to it holds "
        "zero (uncorrected); figures without predictions cannot be tested.",
    ]
    if any(len(row.entry.runs) > 1 for row in rows):
        caption.append(f"Groups: {'mean ± SD' if groups == 'mean' else 'median'} over seeds.")
    if any(any(row.unnamed) for row in rows):
        caption.append("† The source does not name the metric.")
    header = ["Rank", "Model", "Kind", "Params", average.title, *map(_heading, average.parts)]
    return ExportTable(header, body, " ".join([*caption, _signature(DRAWS, SEED)]))


def comparison_table(comparison: Comparison) -> ExportTable:
    a, b = comparison.a, comparison.b
    gaps = [*comparison.tasks.values(), *filter(None, [comparison.overall])]
    tests = listed(dict.fromkeys(g.test for g in gaps if g.test)) or "none"
    caption = (
        f"{b.name} against {a.name} on {comparison.average.benchmark.name} {a.split}; the "
        f"difference is {b.name} minus {a.name}. Tests: {tests}; p is adjusted across tasks by "
        "Holm's method. Bold: the better figure, and both where the test cannot tell them apart. "
        + "Groups: mean over seeds. " * any(len(e.runs) > 1 for e in (a, b))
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
