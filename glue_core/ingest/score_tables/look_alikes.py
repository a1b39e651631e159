"""Leave out scores that only look like a model's: on training data, on a part, or on other data."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

from glue_core.benchmark import Benchmark
from glue_core.formats.table import quoted
from glue_core.ingest.naming import says_training
from glue_core.ingest.score_tables.cells import scores_in
from glue_core.ingest.score_tables.context import holds_split, split_in_titles
from glue_core.ingest.score_tables.grids import Grid
from glue_core.ingest.score_tables.headings import heading
from glue_core.ingest.score_tables.records import Line, ScoreTable
from glue_core.notices import Notice, notice
from glue_core.text import first_few, squash
from glue_core.vocabulary import MODEL_HEADINGS, RUN_HEADINGS

_RUN_HEADINGS = frozenset(
    {*MODEL_HEADINGS, *RUN_HEADINGS, "runid", "experiment", "config", "setting", "variant"}
    | {"epochs", "step", "batchsize", "rank", "r", "dropout", "weightdecay", "optimizer"}
)
_OTHER_BENCHMARK = re.compile(r"(adv|adversarial|indic)(super)?glue")


def training_columns(file: str, grid: Grid, scores: list[int], benchmark: Benchmark) -> list[int]:
    """Return the columns of bare metrics, in a file named `train` or in a log like Keras's.

    Keras writes `loss` and `accuracy` for training, and puts `val_` before those for dev.
    """
    is_named = says_training(file)
    is_keras = any(grid.headed(f"val{squash(text)}") for text in grid.header if squash(text))
    has_splits = any(map(holds_split, grid.header, (cell.text for cell in grid.rows[0])))
    if has_splits or split_in_titles(grid.titles, benchmark)[0] or not (is_named or is_keras):
        return []
    parsed = {n: heading(grid.header[n], benchmark) for n in scores}
    return [n for n, h in parsed.items() if h and not (h.tasks or h.split or h.trainer_split)]


def only_training(file: str, grid: Grid, columns: list[int]) -> ScoreTable:
    """Return an empty table that says why its columns were not read."""
    message = (
        f"{file}: {first_few(quoted(grid.header[n]) for n in columns)} seems to be measured on the "
        "training data, so it was left out. If it is on dev, put 'dev_' before the heading."
    )
    return ScoreTable(file, grid.titles, [], True, (notice(message, code="training_scores"),))


def checked(table: ScoreTable, name_heading: str) -> ScoreTable:
    """Return a table, or an empty one that says why its rows are not ranked."""
    reason = _other_benchmark(table) or _breakdown(table, name_heading) or _steps_restart(table)
    return replace(table, lines=[], notices=(reason,), fault=None) if reason else table


def _other_benchmark(table: ScoreTable) -> Notice | None:
    """AdvGLUE's tasks have the names of GLUE's. The nearest name of a benchmark decides."""
    names = (*PurePosixPath(table.file).parts[-2:], *table.titles)
    name = next((name for name in reversed(names) if "glue" in squash(name)), "")
    if not _OTHER_BENCHMARK.search(squash(name)):
        return None
    return notice(
        f"{table.file}: the scores under {quoted(name)} seem to be for another benchmark, so they "
        "were left out. If they are not, change that name.",
        code="other_data_set",
    )


def _breakdown(table: ScoreTable, name_heading: str) -> Notice | None:
    """In a table for one task, rows may as well be genres or thresholds."""
    seen: dict[object, Line] = {}
    for line in [] if table.names_tasks else table.lines:
        name = line.name if squash(name_heading) in _RUN_HEADINGS else ""
        when = line.moment and (line.moment.epoch, line.moment.step)
        if seen.setdefault((name, when, _whose(line)), line) is not line:
            return notice(
                f"{line.place}: no heading says that this row is another run than those above, so "
                "its table was left out. For models, head a column 'Model', with a name for each. "
                "For seeds or epochs, head it 'seed' or 'epoch'.",
                code="rows_not_runs",
            )
    return None


def _steps_restart(table: ScoreTable) -> Notice | None:
    """A log's highest step is taken to be its last."""
    latest: dict[object, tuple[float, int]] = {}
    for line in table.lines:
        if line.moment and line.moment.epoch is not None and line.moment.step is not None:
            run, now = (line.name, _whose(line)), (line.moment.epoch, line.moment.step)
            epoch, step = latest.get(run, now)
            if line.moment.epoch > epoch and line.moment.step <= step:
                return notice(
                    f"{line.place}: the steps begin again in a new epoch, so the log was left out. "
                    "Count them from the start of the training.",
                    code="steps_restart",
                )
            latest[run] = now
    return None


def _whose(line: Line) -> tuple[str, ...]:
    """Return what, beside its name, says of which run and metrics a line is."""
    cells = line.others.items()
    return (
        line.section,
        *(text for text, cell in line.scores if scores_in(cell.text) != ()),
        *(text for key, text in cells if squash(key) in _RUN_HEADINGS or holds_split(key, text)),
    )
