"""Read the published scores in data/published."""

import csv
from dataclasses import dataclass
from functools import cache
from typing import Any

from glue_core import paths
from glue_core.benchmark import load_benchmark
from glue_core.store import metadata
from glue_core.store.entry import Entry
from glue_core.store.record import Citation, ModelInfo

# A board's key, and its split. Runs stand on the boards that are named for their split.
BOARDS = {"test": "test", "dev": "dev", "paper-test": "test", "paper-dev": "dev"}
RENAMED = " (published)"  # follows the name of a row, if a run has it too
PAPER_BASELINES = "2018 baseline"  # the family of the rows on the paper's own boards
_METADATA = ("backbone", "method", "family", "year", "trainable")  # as a user's run has them


@dataclass(frozen=True)
class Milestone:
    date: str
    score: float
    system: str
    source: str
    note: str


@dataclass(frozen=True)
class Seed:
    """One training of a published row, from its authors' log."""

    seed: str
    last: float
    best: float | None  # over its epochs, if they were logged


@dataclass(frozen=True)
class Subset:
    """A part of dev on which some papers report."""

    description: str
    rows: dict[str, int]  # by task


@cache
def table(benchmark: str, name: str) -> tuple[Entry, ...]:
    """A table's rows; none if the benchmark has no such table. Empty cells stay gaps."""
    split = BOARDS.get(name, "test")  # the human scores on the diagnostic set are on no board
    return tuple(_entry(row, benchmark, split) for row in _rows(benchmark, name))


@cache
def milestones(benchmark: str) -> tuple[Milestone, ...]:
    """List the published records of a benchmark's score."""
    rows = _rows(benchmark, "record")
    return tuple(
        Milestone(r["date"], float(r["score"]), r["system"], r["source"], r["note"]) for r in rows
    )


def seeds_of(entry: Entry, task: str, metric: str) -> list[Seed]:
    """List the single seeds of a published dev row, if its authors' logs have them."""
    name = entry.name.removesuffix(RENAMED) if entry.published and entry.split == "dev" else ""
    return _seeds(entry.benchmark.key).get((name, task, metric), [])


@cache
def _seeds(benchmark: str) -> dict[tuple[str, str, str], list[Seed]]:
    by_score: dict[tuple[str, str, str], list[Seed]] = {}
    for row in _rows(benchmark, "dev-seeds"):
        best = float(row["best"]) if row["best"] else None
        seed = Seed(row["seed"], float(row["last"]), best)
        by_score.setdefault((row["name"], row["task"], row["metric"]), []).append(seed)
    return by_score


@cache
def subsets(benchmark: str) -> dict[str, Subset]:
    """Give the parts of dev that published rows name."""
    by_name = {}
    for row in _rows(benchmark, "dev-subsets"):
        name, description = row.pop("subset"), row.pop("description")
        by_name[name] = Subset(description, {task: int(rows) for task, rows in row.items()})
    return by_name


def subset_in_words(benchmark: str, name: str) -> str:
    """Describe a part of dev. A user's run may name any."""
    known = subsets(benchmark).get(name)
    return known.description if known else "a part of dev"


@cache
def captions(benchmark: str) -> dict[str, tuple[str, str]]:
    """For each board, what its published rows are, and what else a reader should know of them."""
    return {row["board"]: (row["caption"], row["note"]) for row in _rows(benchmark, "boards")}


def _rows(benchmark: str, name: str) -> list[dict[str, str]]:
    path = paths.resources() / "data" / "published" / benchmark / f"{name}.csv"
    if not path.is_file():
        return []
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def _entry(row: dict[str, str], benchmark: str, split: str) -> Entry:
    """A column is `task.metric`, `unit.unnamed`, `unit.mean`, `category.NAME`, or a plain fact."""
    scores: dict[str, dict[str, float]] = {}
    others: dict[str, dict[str, float]] = {"unnamed": {}, "mean": {}, "category": {}}
    facts: dict[str, Any] = {column: cell for column, cell in row.items() if cell}
    for column in [column for column in facts if "." in column]:
        (subject, _, metric), value = column.partition("."), float(facts.pop(column))
        if subject == "category":
            others[subject][metric] = value
        elif metric in others:
            others[metric][subject] = value
        else:
            scores.setdefault(subject, {})[metric] = value
    name, note = facts.pop("name"), facts.pop("note", None)
    facts["spreads"] = metadata.parse(facts.get("spreads", "").split())
    facts["metadata"] = {k: metadata.as_number(facts.pop(k)) for k in _METADATA if k in facts}
    facts["citation"] = {key: facts.pop(key) for key in Citation.model_fields if key in facts}
    facts |= {"notes": [note] if note else [], "traits": facts.get("traits", "").split()}
    info = ModelInfo.model_validate(facts)
    return Entry(
        name,
        load_benchmark(benchmark),
        split,
        info,
        scores,
        unnamed=others["unnamed"],
        means=others["mean"],
        categories=others["category"],
    )
