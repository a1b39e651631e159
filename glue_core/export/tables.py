"""A board or a comparison as the table of a paper."""

import math
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from statistics import median

from glue_core.analysis import standings
from glue_core.analysis.average import Part, Summary
from glue_core.analysis.board import Board, Row
from glue_core.analysis.compare import Comparison, Gap
from glue_core.analysis.inference import Sample, gap, sample, significant
from glue_core.export.render import Cell, ExportTable
from glue_core.scoring import DRAWS, SEED
from glue_core.scoring.resample import defined
from glue_core.store.metadata import Value, shown
from glue_core.text import DASH, as_shown, listed, p_value, rounded, span


def board_table(board: Board, rows: Sequence[Row], metadata: Sequence[str] = ()) -> ExportTable:
    """`metadata` names further columns."""
    average, groups = board.average, board.average.groups
    metadata = [key for key in metadata if key != "parameters"]
    if average.method == "rank":
        scores = [None if r.score is None else Sample((r.score,), None) for r in rows]
    else:
        scores = [row.sample for row in rows]
    columns = [_column(scores, groups, lowest_wins=average.method == "rank")]
    printed = standings.task_cells(board)
    tasks = standings.task_columns(board, rows) if average.official else {}
    extra = [part for part in tasks if part not in average.parts]
    for part in (*average.parts, *extra):
        alone, own = replace(average, parts=(part,)), [printed[part][row] for row in rows]
        samples = [
            None if math.isnan(p.value) else sample(r.entry, alone)
            for r, p in zip(rows, own, strict=True)
        ]
        cells = zip(_column(samples, groups), own, strict=True)
        columns.append([_with_each_metric(cell, part, one) for cell, one in cells])
    places = standings.places(board)
    sizes = [(f"{p.name} examples", p.shared_examples) for p in average.parts if p.subsets]
    body = [
        [
            Cell(str(places.get(row, DASH)), row.rank, beside=(*_site_rank(row), *sizes)),
            Cell(row.entry.name, is_text=True),
            Cell(row.entry.kind, is_text=True),
            Cell(_size(row.entry.info.parameters), row.entry.info.parameters),
            *(_metadata(row.entry.columns.get(key)) for key in metadata),
            *cells,
        ]
        for row, *cells in zip(rows, *columns, strict=True)
    ]
    caption = [
        f"{average.benchmark.name} {board.split}. {average.title}: {average.contents}.",
        *standings.on_shared_examples(board),
        "Bold marks the best score in each column, and runs that are not significantly worse "
        "(paired 95% interval, uncorrected). Scores without predictions cannot be tested.",
        *standings.footnotes(board, rows),
        signature(DRAWS, SEED),
    ]
    first, last = ["Rank", "Model", "Kind", "Params", *metadata], (*average.parts, *extra)
    return ExportTable(
        [*first, average.title, *(f"{part.name} ({part.short})" for part in last)],
        body,
        " ".join(caption),
        [*first, average.key, *(f"{part.name} ({part.metric_names})" for part in last)],
    )


def _with_each_metric(cell: Cell, part: Part, printed: standings.Printed) -> Cell:
    """Papers print both of a task's numbers. The cell's value stays their mean."""
    cell = replace(cell, marked=printed.unnamed)
    if len(printed.metrics) == 1 or printed.empty:
        return cell
    names = (replace(part, metrics=(one,)) for one in part.metrics)
    each = zip((f"{p.name} ({p.short})" for p in names), map(defined, printed.metrics), strict=True)
    spread = "" if cell.spread is None else f" ± {rounded(cell.spread)}"
    return replace(cell, shown=f"{printed}{spread}", beside=tuple(each))


def _site_rank(row: Row) -> tuple[tuple[str, float | None], ...]:
    rank = standings.site_rank(row.entry) if row.average.official else None
    return (("Official rank", rank),) if rank else ()


def comparison_table(comparison: Comparison) -> ExportTable:
    a, b = comparison.a, comparison.b
    gaps = comparison.gaps
    tests = listed(dict.fromkeys(g.test for g in gaps if g.test)) or "none"
    caption = (
        f"{b.name} against {a.name} on {comparison.average.benchmark.name} {a.split}; the "
        f"difference is {b.name} minus {a.name}. Tests: {tests}; p is adjusted across tasks by "
        "Holm's method. The better score is bold, or both if the gap is not significant. "
        + ("A group of seeds shows its mean. " if a.is_group or b.is_group else "")
        + "".join(f"{sentence} " for sentence in comparison.disclosures)
        + signature(comparison.draws, comparison.seed)
    )
    header = ["Task", "Metric", a.name, b.name, "Difference", "95% interval", "p", "Adjusted p"]
    rows = [_gap_row(g, g.name) for g in comparison.tasks.values()]
    rows += [_gap_row(comparison.overall, comparison.average.key)] if comparison.overall else []
    return ExportTable(header, rows, caption, header)


def _gap_row(g: Gap, key: str) -> list[Cell]:
    level = g.difference is not None and rounded(g.a) == rounded(g.b)
    tied = level if g.p_adjusted is None else not significant(g.p_adjusted)
    return [
        Cell(g.name, is_text=True, key=key),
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
        tied = as_shown(centre(one)) == as_shown(centre(best)) or bool(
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


def _size(parameters: float | None) -> str:
    if not parameters:
        return DASH
    scale, suffix = next(
        s for s in ((1e9, "B"), (1e6, "M"), (1e3, "k"), (1, "")) if parameters >= s[0]
    )
    return f"{round(parameters / scale, 0 if parameters / scale >= 10 else 1):g}{suffix}"


def signature(draws: int, seed: int) -> str:
    return f"{draws:,} bootstrap resamples, seed {seed}; Glueboard {version('glueboard')}."
