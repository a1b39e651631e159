"""Decide once, by the first rule that fits, what kind of table each grid is."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise, takewhile

from glue_core.benchmark import Benchmark
from glue_core.formats import suffix
from glue_core.formats.sheet import Sheet
from glue_core.ingest.parts import Scores
from glue_core.ingest.score_tables import lines, tools
from glue_core.ingest.score_tables.cells import position_in, scores_in
from glue_core.ingest.score_tables.grids import Grid, Layout, grids_of, has_scores, layout_of
from glue_core.ingest.score_tables.records import ScoreTable
from glue_core.notices import notice
from glue_core.text import first_few, squash
from glue_core.vocabulary import (
    EPOCH_HEADINGS,
    ID_HEADINGS,
    MODEL_HEADINGS,
    SEED_HEADINGS,
    STATE_HEADINGS,
    TASK_HEADINGS,
    is_heading,
)

_FEW = 50  # rows; a longer table must head its column of names
_ROW_NUMBERS = ("index", "id", "unnamed0", "row")  # pandas and trackers add these to any table
_COSTS = re.compile(
    r"(?i)(?<!-)\b((run)?times?|minutes|hours|seconds|memory|speed|latency|throughput|statistics)\b"
)


class Kind(Enum):
    """What a table holds."""

    PREDICTIONS = auto()
    RUNS = auto()
    LOG = auto()
    HARNESS = auto()  # what lm-evaluation-harness prints
    OTHER = auto()


def _printed_by_harness(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    return len(grid.headed("version", "metric", "value", "stderr")) == 4 and layout.task is not None


def _exported_by_tracker(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    """Recognise W&B's and MLflow's tables of runs, whose other columns may have any heading."""
    marks = grid.headed("runid", "created", "starttime")
    is_tracker = bool(marks and grid.headed(*STATE_HEADINGS))
    return is_tracker and bool(layout.scores) and not layout.transposed


def _has_examples(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    inputs = {squash(name) for task in benchmark.tasks.values() for name in task.inputs}
    words = {squash(text) for text in grid.header} - set(_ROW_NUMBERS)
    if any(is_heading(word) or word in inputs for word in words):
        return True
    return not layout.scores and len(grid.rows) > _FEW


def _has_other_figures(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    """Recognise hyperparameters, timings, and scikit-learn's report on each class."""
    title = "".join(grid.titles[-1:])
    if any(squash(text).startswith("hyperparam") for text in (title, *grid.header)):
        return True
    if _COSTS.search(title) and not re.search("(?i)result|score|accura|performance", title):
        return True
    if layout.transposed:  # a tracker's table seems so if it has no metric
        is_tracker = bool(grid.headed(*STATE_HEADINGS))
        return is_tracker or not lines.model_columns(grid, layout, benchmark)
    return not layout.scores or len(grid.headed("precision", "recall", "support")) == 3


def _holds_classes(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    texts = {text for n in layout.scores for text in grid.texts(n)}
    if sum(map(has_scores, grid.rows)) == 1 and any("." in text for text in texts):
        return False  # such as a CoLA score of 0.0
    values = {score.value for text in texts for score in scores_in(text) or () if score}
    return values <= {-1, 0, 1, 2}


def _goes_by_epoch(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    """Recognise a run's epochs or steps, in order. A column of each run's best epoch has none."""
    naming = grid.headed(*MODEL_HEADINGS, *SEED_HEADINGS, *TASK_HEADINGS)
    for column in grid.headed(*lines.STEPS, *EPOCH_HEADINGS):
        runs: dict[tuple[str, ...], dict[float, None]] = {}
        for row in grid.rows:
            if any(scores_in(row[n].text) for n in layout.scores if n != column):
                run = tuple(row[n].text for n in naming)
                runs.setdefault(run, {})[position_in(row[column].text)] = None
        for positions in map(list, runs.values()):
            if positions[-1] < positions[0] and (len(positions) > 2 or positions[-1] <= 1):
                positions.reverse()  # the newest is first
            rising = list(takewhile(lambda pair: pair[0] < pair[1], pairwise(positions)))
            if len(rising) >= 3 or (rising and rising[0][1] >= 1.9 * rising[0][0]):
                return True
    return False


def _numbers_one_tasks_examples(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    if not grid.headed(*ID_HEADINGS) or _has_several_scores(grid, layout):
        return False
    column = lines.name_column(grid, layout)
    if column is None or column in grid.headed(*ID_HEADINGS):
        return len(grid.rows) > 1 and not grid.headed(*SEED_HEADINGS)
    return len(grid.rows) > _FEW or len(set(grid.texts(column))) < len(grid.texts(column))


def _names_runs(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    return bool(grid.headed(*MODEL_HEADINGS, *SEED_HEADINGS))


def _is_short_list(grid: Grid, layout: Layout, benchmark: Benchmark) -> bool:
    rows = sum(map(has_scores, grid.rows))
    named = lines.name_column(grid, layout) is not None
    plain = layout.names_tasks and not (named or _has_several_scores(grid, layout))
    return rows == 1 or (rows <= _FEW and not plain)


def _has_several_scores(grid: Grid, layout: Layout) -> bool:
    tasks = set() if layout.task is None else set(grid.texts(layout.task))
    return len(layout.scores) > 1 or len(tasks) > 1


RULES: Sequence[tuple[Callable[[Grid, Layout, Benchmark], bool], Kind]] = (
    (_printed_by_harness, Kind.HARNESS),
    (_exported_by_tracker, Kind.RUNS),
    (_has_examples, Kind.PREDICTIONS),
    (_has_other_figures, Kind.OTHER),
    (_holds_classes, Kind.PREDICTIONS),
    (_goes_by_epoch, Kind.LOG),
    (_numbers_one_tasks_examples, Kind.PREDICTIONS),
    (_names_runs, Kind.RUNS),
    (_is_short_list, Kind.RUNS),
)


def kind_of(grid: Grid, layout: Layout, benchmark: Benchmark) -> Kind:
    """Return the kind of the first rule that fits, or else predictions."""
    return next((kind for fits, kind in RULES if fits(grid, layout, benchmark)), Kind.PREDICTIONS)


def read(
    sheets: Sequence[Sheet], benchmark: Benchmark, folder: str = ""
) -> list[ScoreTable | Scores]:
    """Read a file's tables. There are none beside predictions: they would only sum those up."""
    tables, scores, unread = [], [], []
    for sheet in sheets:
        for grid in map(tools.without_tracker_marks, grids_of(sheet, benchmark)):
            layout = layout_of(grid, benchmark)
            kind = kind_of(grid, layout, benchmark)
            if kind is Kind.PREDICTIONS and suffix(sheet.file) not in (".md", ".markdown"):
                return []
            if kind is Kind.HARNESS:
                scores += tools.harness_scores(sheet.file, grid, benchmark)
            elif kind in (Kind.RUNS, Kind.LOG):
                table = lines.table_of(sheet.file, grid, layout, benchmark, is_log=kind is Kind.LOG)
                tables.append(replace(table, fault=sheet.fault or table.fault, folder=folder))
            else:
                unread += [f"the table at {row[0].place}" for row in grid.rows if has_scores(row)][
                    :1
                ]
    if not tables:
        return [*scores]
    unread += dict.fromkeys(f"the {part.format}" for part in scores)
    if unread:
        message = f"Left out, as not a table of models' scores: {first_few(unread)}."
        left_out = notice(message, code="table_left_out")
        tables[0] = replace(tables[0], notices=(*tables[0].notices, left_out))
    return [*tables]
