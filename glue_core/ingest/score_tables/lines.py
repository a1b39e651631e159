"""Turn a grid of any layout into lines, and account for each row that is not one."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

from glue_core.benchmark import Benchmark
from glue_core.formats.numbers import number
from glue_core.formats.sheet import Row
from glue_core.formats.table import quoted
from glue_core.ingest.history import Evaluation
from glue_core.ingest.naming import is_other_data
from glue_core.ingest.readers.score_keys import key_of
from glue_core.ingest.score_tables import details, look_alikes
from glue_core.ingest.score_tables.cells import position_in, scores_in
from glue_core.ingest.score_tables.grids import Grid, Layout, filled, has_scores
from glue_core.ingest.score_tables.headings import (
    count_heading,
    names_metric,
    names_scores,
    task_heading,
)
from glue_core.ingest.score_tables.records import Line, ScoreTable
from glue_core.notices import Notice, notice
from glue_core.text import first_few, squash
from glue_core.vocabulary import (
    EPOCH_HEADINGS,
    MODEL_HEADINGS,
    SCORED_ON,
    SEED_HEADINGS,
    SPLIT_HEADINGS,
    STATE_HEADINGS,
    STEP_HEADINGS,
    TASK_HEADINGS,
    is_unfinished,
)

STEPS = (*STEP_HEADINGS, "checkpoint")
_NOT_NAMES = (
    *("split", "date", "notes", "note", "link", "url", "description", "version", "mode"),
    *(*SEED_HEADINGS, *STATE_HEADINGS),
)
_ROW_NUMBERS = ("", "no", "nr", "index", "unnamed0")
# What stands among the models, but is none.
_NO_MODEL = re.compile(
    r"avg|average|mean|median|std|sd|stdev|(grand)?total|sum|count|diff|difference|delta|δ|"
    r"(rel|relative)?(improvements?|gains?)|stderr|"
    r"lr|learningrate|(num|train)?(epochs?|steps?)|batchsize|warmup.*|weightdecay|max(seq)?len(gth)?|"
    r"(num|n)?(train|training|dev|test|data|dataset)?(size|examples|samples)|train(ing)?"
)
_OTHER_FIGURES = re.compile(
    r"(eval|val|dev|test|train)?(loss|(run)?time|precision|recall|auc|acc(uracy|norm)|dropout)"
)
_NO_SCORE = re.compile(r"\(?[\d.,]+ ?[kK]\)?|\(?[+↑↓].*")  # a task's size, or a gain
_LEFT_OUT = {
    "not_a_score": "Left out, as not a model's score on a {benchmark} task",
    "run_unfinished": "Left out, since the run did not finish",
    "row_without_scores": "Left out, for lack of scores",
}


def name_column(grid: Grid, layout: Layout) -> int | None:
    """Return the column headed like `Model`, or else the first with words in it."""
    free = [n for n in range(len(grid.header)) if n not in (layout.task, layout.metric)]
    if headed := [n for n in grid.headed(*MODEL_HEADINGS) if n in free]:
        return headed[0]
    by_task = layout.task is not None and len(set(grid.texts(layout.task))) > 1
    for n in free:
        word, texts = squash(grid.header[n]), grid.texts(n)
        if n in layout.scores or word in _NOT_NAMES or details.PARAMETERS.fullmatch(word):
            continue
        words = [
            t for t in texts if math.isnan(number(t)) and not re.fullmatch(r"[\d.,:]+ ?\w?", t)
        ]
        describes_tasks = layout.transposed or (by_task and len(set(texts)) == len(texts))
        if 2 * len(words) > len(texts) and not describes_tasks:
            return n
    return None


def table_of(
    file: str, grid: Grid, layout: Layout, benchmark: Benchmark, *, is_log: bool
) -> ScoreTable:
    """Return the lines of a grid of runs, or of a log."""
    left_out: dict[str, list[str]] = defaultdict(list)
    if layout.transposed:
        layout = replace(layout, scores=model_columns(grid, layout, benchmark))
    elif is_log or not layout.names_tasks:
        training = look_alikes.training_columns(file, grid, layout.scores, benchmark)
        layout = replace(layout, scores=[n for n in layout.scores if n not in training])
        if not layout.scores:
            return look_alikes.only_training(file, grid, training)
    column = None if is_log and not grid.headed(*MODEL_HEADINGS) else name_column(grid, layout)
    lines: list[Line] = []
    extras: list[Line] = []
    mergeable = min(max(column or 0, layout.task or 0) + 1, *layout.scores)
    for row, section in _rows(grid, mergeable, left_out):
        line = _line(grid, layout, row, column, section, benchmark)
        written = [cell.text for _, cell in line.scores if scores_in(cell.text) != ()]
        label = next((text for text in filled(row) if not text.isdigit()), "")
        if is_log:
            line = _with_moment(line)
        if any(is_unfinished(squash(key), text) for key, text in line.others.items()):
            left_out["run_unfinished"].append(_tracker_name(grid, row))
        elif not written:
            if not is_log or any(cell.text for _, cell in line.scores):  # else, a training loss
                left_out["row_without_scores"].append(_tracker_name(grid, row))
        elif len(extras) < details.MOST_COLUMNS and _is_about_all(line, layout, label, benchmark):
            extras.append(line)
        elif word := _no_model(line, label, benchmark):
            left_out["not_a_score"].append(word)
        elif _are_gains(written) or (is_log and line.moment is None):
            left_out["not_a_score"].append(label or line.place)
        elif (scored := _scores_only(line, layout, benchmark)).scores:
            lines.append(scored)
        else:
            left_out["not_a_score"].append(line.scores[0][0].strip() or line.place)
    if layout.transposed:
        lines = list(_turned(lines, extras, [grid.header[n] for n in layout.scores], benchmark))
    else:
        counts = {
            _samples_of(text, benchmark): cell.text for row in extras for text, cell in row.scores
        }
        lines = [replace(line, others=line.others | counts) for line in lines]
    notices = tuple(
        notice(
            f"{_LEFT_OUT[code].format(benchmark=benchmark.name)}: "
            f"{first_few(map(quoted, dict.fromkeys(names)))}.",
            code=code,
        )
        for code, names in left_out.items()
    )
    fault = _slipped(grid, layout)
    if is_log and any(
        grid.texts(n)[-1].casefold() == "nan" for n in layout.scores if grid.texts(n)
    ):
        message = (
            f"{file} ends with an undefined score (NaN). For an earlier one, remove those rows."
        )
        fault = notice(message, code="undefined_scores")
    table = ScoreTable(file, grid.titles, lines, layout.names_tasks, notices, fault)
    name_heading = "" if column is None else grid.header[column]
    return look_alikes.checked(table, "Model" if layout.transposed else name_heading)


def _samples_of(text: str, benchmark: Benchmark) -> str:
    parsed = task_heading(text, benchmark)
    return f"{key_of(parsed.tasks)} {parsed.split or ''} samples" if parsed else "samples"


def _rows(grid: Grid, mergeable: int, left_out: dict[str, list[str]]) -> Iterator[tuple[Row, str]]:
    """Yield each row with the title above it. Empty cells at its start repeat those above."""
    above: Row = []
    section = ""
    for row in grid.rows:
        if len(texts := filled(row)) == 1 and not has_scores(row):
            section = texts[0]
            left_out["row_without_scores"].append(section)
        elif texts:
            merged = min(next(n for n, cell in enumerate(row) if cell.text), mergeable)
            above = [*above[:merged], *row[merged:]] if above else row
            yield above, section


def _line(
    grid: Grid, layout: Layout, row: Row, column: int | None, section: str, benchmark: Benchmark
) -> Line:
    task = "" if layout.task is None else row[layout.task].text
    metric = "" if layout.metric is None else row[layout.metric].text
    scores = []
    for n in layout.scores:
        text = "" if layout.transposed else grid.header[n]
        text = "" if squash(text) == "performance" else text
        words = (task, text) if names_metric(text, benchmark) else (task, metric, text)
        scores.append((" ".join(filter(None, words)), row[n]))
    others: dict[str, str] = {}
    for n, (text, cell) in enumerate(zip(grid.header, row, strict=True)):
        is_index = n == 0 and squash(text) in _ROW_NUMBERS and cell.text.isdigit()
        if n not in (column, layout.task, layout.metric, *layout.scores) and not is_index:
            others[text if text and text not in others else f"column {n + 1}"] = cell.text
    name = ""
    if column is not None:  # a tracker's run that has no method goes by its own name
        names = (row[n].text for n in (column, *grid.headed(*MODEL_HEADINGS)) if n != layout.task)
        name = details.plain(next(filter(None, names), ""))
    return Line(row[layout.scores[0]].place, name, scores, others, section)


def _scores_only(line: Line, layout: Layout, benchmark: Benchmark) -> Line:
    """Move a cell that is not a score on this row's task, such as a loss, among the others."""
    is_score = task_heading if layout.names_tasks else names_scores
    scores = [(text, cell) for text, cell in line.scores if is_score(text, benchmark)]
    others = {t: cell.text for t, cell in line.scores if cell.text and not is_score(t, benchmark)}
    return replace(line, scores=scores, others=line.others | others)


def _tracker_name(grid: Grid, row: Row) -> str:
    names = [row[n].text for n in grid.headed(*MODEL_HEADINGS) if row[n].text]
    seeds = [f", seed {row[n].text}" for n in grid.headed(*SEED_HEADINGS) if row[n].text]
    return names[-1] + "".join(seeds) if names else row[0].place


def _with_moment(line: Line) -> Line:
    others = dict(line.others)
    epoch = position_in(details.take(others, EPOCH_HEADINGS))
    step = position_in(details.take(others, STEPS))
    moment = Evaluation(
        {}, None if math.isnan(epoch) else epoch, None if math.isnan(step) else int(step)
    )
    return replace(line, others=others, moment=None if moment.position is None else moment)


def _is_about_all(line: Line, layout: Layout, label: str, benchmark: Benchmark) -> bool:
    """Recognise a row of the models' sizes where tasks run down, or else of the tasks' sizes."""
    if layout.transposed:
        return not _scores_only(line, layout, benchmark).scores
    whole = all(re.fullmatch(r"[\d,]*", cell.text) for _, cell in line.scores)
    return whole and count_heading(label, benchmark) is not None


def _no_model(line: Line, label: str, benchmark: Benchmark) -> str:
    """Return the word, such as `mean`, `train` or `adv_glue`, that rules a row out."""
    cells = {squash(key): text for key, text in line.others.items()}
    names = [label, line.name, *(cells.get(key, "") for key in (*SEED_HEADINGS, *SPLIT_HEADINGS))]
    words = [name for name in names if _NO_MODEL.fullmatch(squash(name))]
    data_sets = [cells.get(key, "") for key in (*SCORED_ON, *TASK_HEADINGS)]
    words += [name for name in data_sets if is_other_data(name, benchmark)]
    return words[0] if words else ""


def _are_gains(texts: Sequence[str]) -> bool:
    unsigned = [text for text in texts if text[0] not in "-−"]
    return bool(unsigned) and all(map(_NO_SCORE.fullmatch, unsigned))


def model_columns(grid: Grid, layout: Layout, benchmark: Benchmark) -> list[int]:
    """Return the columns of numbers that are a model's, where the tasks run down."""
    known = (*_NOT_NAMES, *_ROW_NUMBERS, *MODEL_HEADINGS)
    patterns = (_NO_MODEL, _OTHER_FIGURES, details.PARAMETERS)
    return [
        n
        for n in layout.scores
        if (word := squash(grid.header[n])) not in known
        if not any(pattern.fullmatch(word) for pattern in patterns)
        if not (count_heading(grid.header[n], benchmark) or _are_gains(grid.texts(n)))
    ]


def _turned(
    lines: Sequence[Line], extras: Sequence[Line], models: Sequence[str], benchmark: Benchmark
) -> Iterator[Line]:
    """Make a line of each cell, where each column is a model's. `extras` are its other rows."""
    for n, model in enumerate(models):
        more = ""
        parts = re.fullmatch(r"(.+?)(?: \((.+)\)|[ _](std|sd))", model)  # `BERT (dev)`, `BERT_std`
        if parts and names_scores(parts[2] or parts[3], benchmark):
            model, more = parts[1], parts[2] or parts[3]
        about: dict[str, dict[str, str]] = defaultdict(dict)
        for row in extras:
            about[row.name][row.scores[n][0]] = row.scores[n][1].text
        for line in lines:
            text, cell = line.scores[n]
            name = details.plain(f"{line.name} ({model})" if line.name else model)
            others = line.others | about[line.name]
            yield replace(line, name=name, scores=[(f"{text} {more}", cell)], others=others)


def _slipped(grid: Grid, layout: Layout) -> Notice | None:
    """A number just right of a heading's own cell is a second metric, or a row that slipped."""
    for n in range(min(layout.scores, default=0) + 1, len(grid.header)):
        if grid.header[n - 1] and not grid.header[n]:
            for cell in (row[n] for row in grid.rows if scores_in(row[n].text)):
                return notice(
                    f"{cell.place}: {quoted(cell.text)} has no heading. Give its column one, such "
                    "as 'MRPC (F1)'. If a value contains the separator, put it in double quotes.",
                    code="score_without_heading",
                )
    return None
