"""Cut a sheet into its tables, each with one header, and find what each column is for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from glue_core.benchmark import Benchmark
from glue_core.formats.sheet import Row, Sheet
from glue_core.ingest.score_tables.cells import scores_in
from glue_core.ingest.score_tables.headings import (
    METRIC_HEADINGS,
    heading,
    names_metric,
    names_scores,
    task_heading,
)
from glue_core.text import squash
from glue_core.vocabulary import MODEL_HEADINGS, SCORED_ON, SEED_HEADINGS, TASK_HEADINGS

_NEAR = 12  # rows below a header, within which its scores begin


@dataclass
class Grid:
    """A header, and the rows under it."""

    header: list[str]
    titles: tuple[str, ...] = ()
    rows: list[Row] = field(default_factory=list)

    def headed(self, *words: str) -> list[int]:
        """Return the columns that have one of these headings, in the order of the words."""
        columns = _columns_by_word(tuple(self.header))
        return [columns[word] for word in words if word in columns]

    def texts(self, column: int) -> list[str]:
        """Return a column's cells that are not empty."""
        return [row[column].text for row in self.rows if row[column].text]


@dataclass(frozen=True)
class Layout:
    """Where a grid has its tasks and its scores."""

    scores: list[int]
    task: int | None = None  # the column of tasks, unless they are in the header or nowhere
    metric: int | None = None
    names_tasks: bool = True
    transposed: bool = False  # each column of scores is a model's


@lru_cache(maxsize=16)
def _columns_by_word(header: tuple[str, ...]) -> dict[str, int]:
    return {squash(text): n for n, text in reversed(list(enumerate(header)))}


def filled(row: Row) -> list[str]:
    """Return a row's cells that are not empty."""
    return [cell.text for cell in row if cell.text]


def has_scores(row: Row) -> bool:
    """Say whether any cell could be a score."""
    return any(scores_in(cell.text) for cell in row)


def grids_of(sheet: Sheet, benchmark: Benchmark) -> list[Grid]:
    """Return a sheet's tables. The first has the rows above any header."""
    rows = sheet.rows
    grids = [Grid([""] * len(rows[0]) if rows else [], sheet.titles)]
    has_begun = False  # the last grid has some scores
    for at, row in enumerate(rows):
        grid, below = grids[-1], rows[at + 1 : at + _NEAR]
        texts = [cell.text for cell in row]
        is_words = not has_scores(row)
        if is_words and not has_begun and _continues_header(grid, texts, below, benchmark):
            grid.header = _joined(grid.header, texts, benchmark)
        elif (is_words and _named_columns(texts, below, benchmark)) or _opens_table(
            grid, row, below, benchmark, has_begun=has_begun
        ):
            titles = _take_titles(grid)
            if not has_begun and not any(map(filled, grid.rows)):  # it was a title itself
                titles = (*grid.titles[len(sheet.titles) :], *filter(None, grid.header), *titles)
                grids.pop()
            grids.append(Grid(texts, (*sheet.titles, *titles)))
            has_begun = False
        else:
            grid.rows.append(row)
            has_begun = has_begun or has_scores(row)
    return grids


def _named_columns(texts: Sequence[str], below: Sequence[Row], benchmark: Benchmark) -> list[int]:
    """Return the columns in which a text is the heading of some scores below it."""
    named = (n for n, text in enumerate(texts) if names_scores(text, benchmark))
    return [n for n in named if any(scores_in(row[n].text) for row in below)]


def _continues_header(
    grid: Grid, texts: list[str], below: Sequence[Row], benchmark: Benchmark
) -> bool:
    """Recognise a second row of metrics or splits, and the row that names pandas' index."""
    words = {squash(text) for text in texts if text}
    if not any(grid.header) or not words:
        return False
    if (
        texts[0]
        and all(re.fullmatch(r"([\d.,]+ ?[kK])?", text) for text in texts[1:])
        and any(texts[1:])
    ):
        return False  # such as `#Train, 8.5k`
    if words <= {*MODEL_HEADINGS, *SEED_HEADINGS}:
        return True
    joined = _named_columns(_joined(grid.header, texts, benchmark), below, benchmark)
    if any(texts[n] and names_scores(grid.header[n], benchmark) for n in joined):
        return True
    has_corner = not grid.header[0] or squash(texts[0]) in ("", *METRIC_HEADINGS)
    return has_corner and bool(_named_columns(texts, below, benchmark))


def _joined(header: Sequence[str], texts: Sequence[str], benchmark: Benchmark) -> list[str]:
    """A heading spans the empty cells to its right, as a merged cell does."""
    joined, above = [], ""
    for top, text in zip(header, texts, strict=True):
        above = top or above
        both = f"{above} ({text})"
        is_under_group = task_heading(text, benchmark) and not task_heading(both, benchmark)
        if scores_in(text) == () or squash(text) in METRIC_HEADINGS:
            joined.append(top)
        elif not above or is_under_group or squash(text) in (*MODEL_HEADINGS, *SEED_HEADINGS):
            joined.append(text)
        else:
            joined.append(both)
    return joined


def _opens_table(
    grid: Grid, row: Row, below: Sequence[Row], benchmark: Benchmark, *, has_begun: bool
) -> bool:
    """Recognise a header whose words may be any, such as the names of models."""
    used = [n for n, cell in enumerate(row) if cell.text]
    if used in ([], [0]) or any(_is_scored_task(row[n].text, benchmark) for n in used[:2]):
        return False
    headed = [n for n in used if squash(row[n].text) in TASK_HEADINGS]
    if len(used) > 1 and any(task_heading(r[n].text, benchmark) for n in headed for r in below):
        return True
    if not has_begun:  # the first row, or one that is wider than a title above it
        return not any(grid.header[used[-1] :]) and not (any(grid.header) and has_scores(row))
    after_gap = any(not filled(earlier) for earlier in grid.rows[-3:])
    last = row[used[-1]].text
    in_words = not has_scores(row) and scores_in(last) is None and not last[0].isdigit()
    return after_gap and in_words and any(scores_in(lower[used[-1]].text) for lower in below[:2])


def _take_titles(grid: Grid) -> tuple[str, ...]:
    """Remove the rows of a few words at a grid's end: they belong to the next."""
    titles: list[str] = []
    while grid.rows:
        texts = filled(grid.rows[-1])
        if len(texts) > 2 or any(scores_in(t) is not None for t in texts) or (titles and not texts):
            break
        titles[:0] = texts
        grid.rows.pop()
    return tuple(titles)


def layout_of(grid: Grid, benchmark: Benchmark) -> Layout:
    """Find whether the tasks run across, run down, or are not named."""
    columns = range(len(grid.header))
    numeric = [n for n in columns if any(map(scores_in, grid.texts(n)))]
    across = [n for n in columns if task_heading(grid.header[n], benchmark)]
    values = [n for n in numeric if n not in across and names_scores(grid.header[n], benchmark)]
    by_metric = [n for n in values if names_metric(grid.header[n], benchmark)]
    task = _task_column(grid, benchmark, has_metrics=bool(by_metric))
    metric = next(iter(grid.headed(*METRIC_HEADINGS)), None)
    in_header = any(_is_scored_task(text, benchmark) for text in grid.header)
    is_long = bool(by_metric) and task in grid.headed(*TASK_HEADINGS)
    if across and (task is None or (in_header and not is_long)):
        cells = (
            heading(text, benchmark) for text in ([] if metric is None else grid.texts(metric))
        )
        is_by_metric = any(parsed and len(parsed.metrics) == 1 for parsed in cells)
        return Layout(across, metric=metric if is_by_metric else None)
    if task is not None and not any(grid.header) and len(numeric) == 1:  # as in `CoLA,62.6`
        return Layout(numeric, task)
    values += [n for n in across if names_metric(grid.header[n], benchmark)]  # `mnli_mm_accuracy`
    spreads = [
        n for n in values if (parsed := heading(grid.header[n], benchmark)) and parsed.spread
    ]
    if values == spreads and (spreads or set(grid.headed(*MODEL_HEADINGS)) - {task}):
        values += grid.headed("mean", "avg", "average")
    if values or (task is None and metric is None):
        return Layout(values, task, metric, names_tasks=task is not None)
    models = [n for n in numeric if n not in (task, metric) and grid.header[n]]
    return Layout(models, task, metric, names_tasks=task is not None, transposed=True)


def _task_column(grid: Grid, benchmark: Benchmark, *, has_metrics: bool) -> int | None:
    def tasks_in(column: int) -> int:
        return sum(_is_scored_task(text, benchmark) for text in grid.texts(column))

    # A column `Dataset` may say no more than `GLUE` or `dev`.
    headed = [
        n
        for n in grid.headed(*SCORED_ON, *TASK_HEADINGS)
        if not all(heading(t, benchmark) and not task_heading(t, benchmark) for t in grid.texts(n))
    ]
    best = max([*headed, *range(len(grid.header))], key=tasks_in, default=0)
    if not grid.header or tasks_in(best) == 0:
        return headed[0] if headed else None
    if best in headed or not has_metrics:
        return best
    # Without a heading, a column may name what a model was trained on.
    is_alone = not headed and sum(tasks_in(n) > 0 for n in range(len(grid.header))) == 1
    return (
        best
        if is_alone and 2 * tasks_in(best) >= len(grid.texts(best))
        else next(iter(headed), None)
    )


def _is_scored_task(text: str, benchmark: Benchmark) -> bool:
    """A diagnostic set's name, such as `probe`, may as well be a model's."""
    parsed = task_heading(text, benchmark)
    return parsed is not None and parsed.tasks[0].in_score
