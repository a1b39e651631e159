"""Read the published figures in data/published."""

import csv
from dataclasses import dataclass
from functools import cache

from glue_core import paths


@dataclass(frozen=True)
class Published:
    """One row of a published table."""

    name: str
    scores: dict[str, dict[str, float]]  # by task and metric
    unnamed: dict[str, float]  # by unit: the source does not say which metric or section
    means: dict[str, float]  # by unit: the source gives only the mean of its figures
    categories: dict[str, float]
    details: dict[str, str]  # the row's other cells


@dataclass(frozen=True)
class Milestone:
    date: str
    score: float
    system: str
    source: str
    note: str


@cache
def table(benchmark: str, name: str) -> tuple[Published, ...]:
    """A table's rows; none if the benchmark has no such table. Empty cells stay gaps."""
    return tuple(_published(row) for row in _rows(benchmark, name))


@cache
def milestones(benchmark: str) -> tuple[Milestone, ...]:
    rows = _rows(benchmark, "record")
    return tuple(
        Milestone(r["date"], float(r["score"]), r["system"], r["source"], r["note"]) for r in rows
    )


@cache
def captions(benchmark: str) -> dict[str, str]:
    """What a reader of each board should know about its published rows."""
    return {row["board"]: row["caption"] for row in _rows(benchmark, "boards")}


def _rows(benchmark: str, name: str) -> list[dict[str, str]]:
    path = paths.resources() / "data" / "published" / benchmark / f"{name}.csv"
    if not path.is_file():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _published(row: dict[str, str]) -> Published:
    read = Published(row.pop("name"), {}, {}, {}, {}, {})
    for column, cell in row.items():
        subject, dot, metric = column.partition(".")
        if not cell:
            continue
        if not dot:
            read.details[column] = cell
        elif subject == "category":
            read.categories[metric] = float(cell)
        elif metric in ("unnamed", "mean"):
            (read.unnamed if metric == "unnamed" else read.means)[subject] = float(cell)
        else:
            read.scores.setdefault(subject, {})[metric] = float(cell)
    return read
