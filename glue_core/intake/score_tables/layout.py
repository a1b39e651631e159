"""Find the tables on a sheet: tasks across, tasks down, or a row for each model and task."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from glue_core.benchmark import Benchmark
from glue_core.intake.score_tables.cells import scores_in
from glue_core.intake.score_tables.headings import heading, task_heading
from glue_core.tables.sheet import Cell, Row, Sheet
from glue_core.text import squash

MODEL_HEADINGS = ("model", "modelname", "models", "method", "methods", "system", "name", "run")
_TASK_HEADINGS = ("task", "tasks", "taskname", "dataset", "datasets", "benchmark", "corpus")
_VALUE_HEADINGS = ("score", "value", "result", "performance")
_NEAR = 6  # rows below a header, within which its scores begin
_COUNT = re.compile(r"\(?[\d.,]+ ?[kK]\)?")  # of a task's examples
# A row among the models that holds something else.
_NO_MODEL = re.compile(
    r"avg|average|mean|median|std|sd|stdev|min|max|(grand)?total|sum|count|diff|difference|delta|"
    r"lr|learningrate|(num|train)?(epochs?|steps)|batchsize|warmup.*|weightdecay|max(seq)?len(gth)?|"
    r"(num|n)?(train|training|dev|test|data|dataset)?(size|examples|samples)|train"
)


@dataclass(frozen=True)
class Line:
    """A row of a table, or a column where the tasks run down."""

    place: str
    scores: list[tuple[str, Cell]]  # each under its whole heading
    others: dict[str, str]  # the cells that are not scores, by heading
    section: str = ""  # the last title within the table


@dataclass(frozen=True)
class ScoreTable:
    file: str
    titles: tuple[str, ...]
    lines: list[Line]
    skipped: list[str] = field(default_factory=list)  # names of rows that are not models
    fault: str = ""


def tables_on(sheet: Sheet, benchmark: Benchmark) -> list[ScoreTable]:
    rows = sheet.rows
    headers = [n for n in range(len(rows)) if _is_header(rows, n, benchmark)]
    found = _across(sheet, headers, benchmark) if headers else _down(sheet, benchmark)
    return [table for table in found if table.lines]


def _filled(row: Sequence[Cell]) -> list[str]:
    return [cell.text for cell in row if cell.text]


def _task_columns(row: Row, benchmark: Benchmark) -> list[int]:
    return [n for n, cell in enumerate(row) if task_heading(cell.text, benchmark)]


def _is_header(rows: Sequence[Row], at: int, benchmark: Benchmark) -> bool:
    columns = _task_columns(rows[at], benchmark)
    if not columns or any(scores_in(cell.text) for cell in rows[at][columns[0] : columns[-1] + 2]):
        return False
    below = [row for row in rows[at + 1 : at + 4 * _NEAR] if _filled(row)][:_NEAR]
    return any(scores_in(row[n].text) for row in below for n in columns)


def _titles(rows: Sequence[Row]) -> tuple[str, ...]:
    """The words in the last rows above a header, up to a gap or a row with scores."""
    found: list[str] = []
    for row in reversed(rows):
        texts = _filled(row)
        if (found and not texts) or (len(texts) > 1 and any(map(scores_in, texts))):
            break
        found[:0] = texts
    return tuple(dict.fromkeys(found))


def _across(sheet: Sheet, headers: list[int], benchmark: Benchmark) -> Iterator[ScoreTable]:
    rows = sheet.rows
    for before, (start, end) in zip([-1, *headers], pairwise([*headers, len(rows)]), strict=False):
        above, header = rows[before + 1 : start], [cell.text for cell in rows[start]]
        if above and _names_metrics(above[-1], header, benchmark):
            header = _joined(header, above.pop(), benchmark)
        lines, skipped, fault = _lines(header, rows[start + 1 : end], benchmark)
        titles = (*sheet.titles, *_titles(above))
        yield ScoreTable(sheet.file, titles, lines, skipped, sheet.fault or fault)


def _names_metrics(row: Row, header: list[str], benchmark: Benchmark) -> bool:
    """Whether a row goes on with the header: `F1` and `acc`, or `dev` and `test`."""
    under = [
        f"{name} {cell.text}"
        for name, cell in zip(header, row, strict=True)
        if task_heading(name, benchmark) and scores_in(cell.text) != ()
    ]
    return (
        bool(under)
        and all(task_heading(text, benchmark) for text in under)
        and not any(scores_in(cell.text) for cell in row)
    )


def _joined(header: list[str], row: Row, benchmark: Benchmark) -> list[str]:
    """A task's name spans the empty cells to its right, as a merged cell does."""
    joined, last = [], ""
    for name, cell in zip(header, row, strict=True):
        last = name or last
        if (
            task_heading(last, benchmark)
            and cell.text
            and (name or task_heading(f"{last} {cell.text}", benchmark))
        ):
            joined.append(f"{last} {cell.text}")
        else:
            joined.append(name or ("" if squash(cell.text) in ("metric", "metrics") else cell.text))
    return joined


def _lines(
    header: list[str], rows: Sequence[Row], benchmark: Benchmark
) -> tuple[list[Line], list[str], str]:
    """The models' rows under a header of tasks, the names of other rows, and any fault."""
    lines: list[Line] = []
    skipped, section, gap, fault = [], "", False, ""
    for row in rows:
        if not (texts := _filled(row)):
            gap = True
            continue
        if not lines and _names_metrics(row, header, benchmark):
            header = _joined(header, row, benchmark)
            continue
        own = {n: row[n] for n, name in enumerate(header) if task_heading(name, benchmark)}
        written = _filled(list(own.values()))
        if not written or (len(texts) == 1 and not any(map(scores_in, written))):
            if not lines and not header[0] and squash(row[0].text) in (*MODEL_HEADINGS, "seed"):
                header = [name or cell.text for name, cell in zip(header, row, strict=True)]
            else:
                section = texts[0]
        elif gap and lines and all(scores_in(text) is None for text in written):
            break  # a table of something else
        elif _NO_MODEL.fullmatch(squash(texts[0])) or all(map(_COUNT.fullmatch, written)):
            skipped.append(texts[0])
        elif any(scores_in(text) != () for text in written):
            width = max(n + 1 for n, name in enumerate(header) if name)
            if any(scores_in(cell.text) for cell in row[width : width + 1]):
                fault = fault or (
                    f"{row[0].place}: there is a number beyond the last heading. Give its column a "
                    "heading. If a value contains the separator, put it in double quotes."
                )
            scores = [(header[n], cell) for n, cell in own.items()]
            lines.append(Line(scores[0][1].place, scores, _others(header, row, set(own)), section))
        gap = False
    return lines, skipped, fault


def _others(header: Sequence[str], row: Row, taken: set[int]) -> dict[str, str]:
    """A column without a heading, or with one that came before, is named for its position."""
    others: dict[str, str] = {}
    for n, (name, cell) in enumerate(zip(header, row, strict=True)):
        if n not in taken:
            others[name if name and name not in others else f"column {n + 1}"] = cell.text
    return others


def _down(sheet: Sheet, benchmark: Benchmark) -> Iterator[ScoreTable]:
    rows = sheet.rows
    counts = Counter(n for row in rows for n in _task_columns(row, benchmark))
    if not counts:
        return
    column = counts.most_common(1)[0][0]
    tasks = [
        at
        for at, row in enumerate(rows)
        if task_heading(row[column].text, benchmark) and len(_filled(row)) > 1
    ]
    starts: list[tuple[int, int]] = []  # of each table: the rows above it, and its header
    for before, at in pairwise([-1, *tasks]):
        header = _header_above(rows[before + 1 : at], rows[at], column, first=not starts)
        if header is not None:
            starts.append((before + 1, before + 1 + header))
    if (
        tasks
        and not starts
        and all(len(_filled(row)) == 2 for row in rows[tasks[0] :] if _filled(row))
    ):
        bare = [Cell("task" if n == column else "score", "") for n in range(column + 2)]
        lines = _long(bare, [row[: column + 2] for row in rows], column, benchmark)
        yield ScoreTable(sheet.file, sheet.titles, lines[0], lines[1], sheet.fault)
    for (top, start), (_, end) in pairwise([*starts, (0, len(rows))]):
        last = max(at for at in tasks if start < at < end)
        while last + 1 < end and _filled(rows[last + 1][column + 1 :]) + _filled(
            rows[last + 1][:column]
        ):
            last += 1  # such as an average, or the number of parameters
        body = [row for row in rows[start + 1 : last + 1] if _filled(row)]
        titles = (*sheet.titles, *_titles(rows[top:start]))
        if _value_columns(rows[start], column, benchmark):
            lines = _long(rows[start], body, column, benchmark)
        else:
            lines = _transposed(rows[start], body, column, benchmark)
        yield ScoreTable(sheet.file, titles, *lines, sheet.fault)


def _header_above(above: Sequence[Row], scores: Row, column: int, *, first: bool) -> int | None:
    """Among the rows between two tasks, the one that opens a new table."""
    used = [n for n, cell in enumerate(scores) if n != column and scores_in(cell.text)]
    named = [
        at
        for at, row in enumerate(above)
        if squash(row[column].text) in _TASK_HEADINGS and len(_filled(row)) > 1
    ]
    if named:
        return named[-1]
    gaps = [at for at, row in enumerate(above) if len(_filled(row)) < min(2, len(used))]
    full = [at for at, row in enumerate(above) if used and all(row[n].text for n in used[-2:])]
    if not first:
        full = [
            at
            for at in full
            if gaps and at > gaps[0] and scores_in(above[at][used[-1]].text) is None
        ]
    together = [at for at in full if not any(at < gap < full[-1] for gap in gaps)]
    return next(iter(together), None)


def _value_columns(header: Row, column: int, benchmark: Benchmark) -> dict[int, str]:
    """Of a long table: each column of scores, and the words that it adds to a task's name."""
    said = {n: heading(cell.text, benchmark) for n, cell in enumerate(header) if n != column}
    words = [squash(cell.text) for cell in header]
    found = {
        n: "" if words[n] in _VALUE_HEADINGS else header[n].text
        for n, own in said.items()
        if words[n] in _VALUE_HEADINGS or (own and (own.metrics or own.split or own.spread))
    }
    if set(words) & set(MODEL_HEADINGS[:6]) - {words[column]} or any(
        own and own.spread for own in said.values()
    ):
        found |= {n: "" for n, word in enumerate(words) if word in ("mean", "avg", "average")}
    return found


def _long(
    header: Row, rows: Sequence[Row], column: int, benchmark: Benchmark
) -> tuple[list[Line], list[str]]:
    names, values = [cell.text for cell in header], _value_columns(header, column, benchmark)
    metric = [
        n for n, name in enumerate(names) if squash(name) in ("metric", "metrics", "metricname")
    ]
    lines, skipped, task = [], [], ""
    for row in rows:
        task = row[column].text or task  # a merged cell
        whole = " ".join([task, *(row[n].text for n in metric)])
        if not any(scores_in(row[n].text) != () for n in values):
            continue
        if not task_heading(whole, benchmark):
            skipped.append(whole)
            continue
        scores = [(f"{whole} {words}".strip(), row[n]) for n, words in values.items()]
        lines.append(
            Line(row[column].place, scores, _others(names, row, {column, *metric, *values}))
        )
    return lines, skipped


def _transposed(
    header: Row, rows: Sequence[Row], column: int, benchmark: Benchmark
) -> tuple[list[Line], list[str]]:
    names = ["model", *(row[column].text for row in rows)]
    turned = [list(cells) for cells in zip(header, *rows, strict=True)][column + 1 :]
    wanted, skipped = [], []
    for cells in turned:
        name = cells[0].text
        if squash(name) in ("metric", "metrics", "split"):
            names = _joined(names, cells, benchmark)
        elif any(
            scores_in(c.text)
            for c, n in zip(cells, names, strict=True)
            if task_heading(n, benchmark)
        ):
            wanted.append(cells)
        elif name:
            skipped.append(name)
    lines, more, _ = _lines(names, wanted, benchmark)
    return lines, [*skipped, *more]
