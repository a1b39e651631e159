"""The rows of a board: runs, groups of seeds, and published scores."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from statistics import fmean
from typing import Literal

from glue_core.benchmark import Benchmark
from glue_core.errors import unknown
from glue_core.store import published
from glue_core.store.catalogue import Catalogue, catalogue
from glue_core.store.folder import Run

Kind = Literal["published", "self-reported", "run"]
TaskScores = Mapping[str, Mapping[str, float]]

# A board's key, and its split. Runs stand on the boards that are named for their split.
BOARDS = {"test": "test", "dev": "dev", "paper-test": "test", "paper-dev": "dev"}
NO_PREDICTIONS = "no predictions behind its figures, so it has no intervals, tests or examples"


@dataclass(frozen=True, eq=False)
class Entry:
    name: str
    split: str
    scores: TaskScores  # by task and metric; for a group, the mean over its seeds
    runs: tuple[Run, ...] = ()
    unnamed: Mapping[str, float] = field(default_factory=dict)
    means: Mapping[str, float] = field(default_factory=dict)
    categories: Mapping[str, float] = field(default_factory=dict)
    details: Mapping[str, str] = field(default_factory=dict)

    @cached_property
    def kind(self) -> Kind:
        if not self.runs:
            return "published"
        return "self-reported" if any(run.info.reported for run in self.runs) else "run"

    @cached_property
    def seeds(self) -> tuple["Entry", ...]:
        """An entry for each run of a group; for anything else, itself."""
        if len(self.runs) < 2:
            return (self,)
        return tuple(entry_of(run.name, [run]) for run in self.runs)

    @property
    def human(self) -> bool:
        return "human" in self.details

    @property
    def parameters(self) -> float | None:
        if self.runs:
            return self.runs[0].info.parameters
        return float(self.details["parameters"]) if "parameters" in self.details else None

    @property
    def traits(self) -> frozenset[str]:
        if self.runs:
            return frozenset(self.runs[0].info.origin.traits)
        return frozenset(self.details.get("traits", "").split())

    @property
    def link(self) -> str:
        return self.runs[0].info.link if self.runs else self.details.get("link", "")

    @property
    def notes(self) -> tuple[str, ...]:
        if self.runs:
            return self.runs[0].info.origin.notes
        return tuple(filter(None, [self.details.get("note")]))

    def answered(self, task: str) -> bool:
        """Whether every run has predictions for the task that were scored on visible labels."""
        scores = [run.card.tasks.get(task) for run in self.runs]
        return bool(scores) and all(s and not s.reported and not s.hidden for s in scores)


def entry_of(name: str, runs: Sequence[Run]) -> Entry:
    """A figure counts if every run has it for the whole split."""
    scores: dict[str, dict[str, float]] = {}
    for key, first in runs[0].card.tasks.items():
        each = [run.card.tasks.get(key) for run in runs]
        for metric in first.metrics:
            values = [s.metrics.get(metric) for s in each if s and not s.partial]
            if len(known := [value for value in values if value is not None]) == len(runs):
                scores.setdefault(key, {})[metric] = fmean(known)
    return Entry(name, runs[0].info.split, scores, tuple(runs))


def board_keys(benchmark: Benchmark) -> list[str]:
    has = {split for task in benchmark.tasks.values() for split in task.splits}
    return [key for key in BOARDS if key in has or published.table(benchmark.key, key)]


def entries(
    benchmark: Benchmark, board: str, team: str | None = None, *, everything: bool = False
) -> tuple[Entry, ...]:
    """A board's rows, as `team` (or a visitor) may see them; the operator sees `everything`."""
    if board not in BOARDS:
        raise unknown("board", board, board_keys(benchmark))
    return _entries(catalogue(benchmark), board, team, everything)


def find_entry(rows: Sequence[Entry], name: str) -> Entry:
    """An entry by its name, or one seed of a group by its own."""
    choices = {entry.name: entry for entry in (*(s for row in rows for s in row.seeds), *rows)}
    if name not in choices:
        raise unknown("run, group or published entry named", name, choices)
    return choices[name]


@lru_cache(maxsize=16)
def _entries(known: Catalogue, board: str, team: str | None, everything: bool) -> tuple[Entry, ...]:
    groups: dict[str, list[Run]] = {}
    for run in known.runs.values() if everything else known.visible_to(team):
        if run.info.split == board:
            groups.setdefault(run.info.group or run.name, []).append(run)
    own = [entry_of(name, runs) for name, runs in groups.items()]
    taken = {*groups, *(run.name for runs in groups.values() for run in runs)}
    cited = (
        Entry(
            f"{row.name} (published)" if row.name in taken else row.name,
            BOARDS[board],
            row.scores,
            unnamed=row.unnamed,
            means=row.means,
            categories=row.categories,
            details=row.details,
        )
        for row in published.table(known.benchmark.key, board)
    )
    return (*own, *cited)
