"""What is particular to the tables of MLflow, W&B and lm-evaluation-harness."""

import re
from collections import defaultdict
from dataclasses import replace

from glue_core.benchmark import Benchmark
from glue_core.formats import limits
from glue_core.formats.numbers import number
from glue_core.formats.sheet import PlacedText
from glue_core.ingest.parts import LM_EVAL, Scores
from glue_core.ingest.readers.results import scaled
from glue_core.ingest.score_tables.grids import Grid
from glue_core.metrics import metric_words
from glue_core.text import squash


def without_tracker_marks(grid: Grid) -> Grid:
    """Take MLflow's prefixes off the headings, and give a W&B chart a row for each run and step."""
    if grid.headed("runid"):
        prefix = r"(?i)^(metrics|params|tags(\.mlflow)?)\."
        return replace(grid, header=[re.sub(prefix, "", text) for text in grid.header])
    if not all(" - " in text for text in grid.header[1:]) or not grid.header[-1].endswith("__MAX"):
        return grid
    runs: dict[str, dict[str, int]] = defaultdict(dict)
    for n, text in enumerate(grid.header[1:], 1):
        if not text.endswith(("__MIN", "__MAX")):  # the band that is drawn around the curve
            run, _, key = text.rpartition(" - ")
            runs[run][key] = n
    keys = list(dict.fromkeys(key for columns in runs.values() for key in columns))
    if len(runs) * len(keys) * len(grid.rows) > limits.MAX_SCORE_TABLE_CELLS:
        return grid
    rows = [
        [PlacedText(run, row[0].place), row[0]]
        + [row[columns[key]] if key in columns else PlacedText("", row[0].place) for key in keys]
        for run, columns in runs.items()
        for row in grid.rows
    ]
    return Grid(["Name", grid.header[0], *keys], grid.titles, rows)


def harness_scores(file: str, grid: Grid, benchmark: Benchmark) -> list[Scores]:
    """Read the table that lm-evaluation-harness prints, as its file of results is read."""
    settings = " ".join(grid.titles)
    limit = re.search(r"\blimit: (\d+)", settings)  # below 1, it is a share of the examples
    model = re.search(r"pretrained'?[=:] ?'?([^,)']+)", settings)
    entries: dict[tuple[str, ...], dict[str, float]] = defaultdict(dict)
    name = ""
    for row in grid.rows:
        cells = dict(zip(map(squash, grid.header), row, strict=True))
        name = row[0].text.lstrip("- ") or name
        key = (name, *(cells[word].text if word in cells else "" for word in ("filter", "nshot")))
        metric = metric_words().get(squash(cells["metric"].text))
        if metric == "exact_match" and benchmark.named(name) and benchmark.task(name).labels:
            metric = "accuracy"
        if metric:
            entries[key][metric] = number(cells["value"].text)
    return [
        Scores(
            file,
            f"{LM_EVAL} table",
            scaled(file, metrics),
            limited=bool(limit),
            cap=int(limit[1]) if limit else None,
            task_name=name,
            filter=chosen or "none",
            about=({"model": model[1]} if model else {})
            | ({"shots": int(shots)} if shots.isdecimal() else {}),
        )
        for (name, chosen, shots), metrics in entries.items()
    ]
