"""What qualifies a score, such as a small training set. Every table that shows it says so."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from glue_core.benchmark import Benchmark, Task
from glue_core.scoring.cautions import FEW_ROWS
from glue_core.store import Entry, Run, published
from glue_core.text import (
    FROM_MNLI_MARK,
    QUALIFIED_MARK,
    SUBSET_MARK,
    Footnote,
    as_shown,
    capitalised,
    listed,
    some_names,
)

MOST_NAMED = 12  # models in a sentence; more are counted
SMALL_SHARE = 0.5  # of a training set; a run that held out a tenth for validation is well above it


class Evidence(NamedTuple):
    """What one run has of a qualifier. Some are a count out of a total."""

    subject: str  # the name of the task that it is about
    count_of: tuple[int, int] | None = None


@dataclass(frozen=True)
class Kind:
    """One thing that can qualify a score, with its test and its words."""

    code: str  # for programs
    clause: str  # follows a model's name, with `{}` for the tasks
    find: Callable[[Run, Task, Benchmark], Evidence | None] = lambda *_: None  # in one seed
    worst: Callable[..., Evidence] = max  # which of its seeds' counts a group shows
    mark: str = QUALIFIED_MARK


@dataclass(frozen=True)
class Qualifier:
    """One thing to know about an entry's score on one task."""

    kind: Kind
    task: Task
    evidence: Evidence
    seeds: tuple[int, int]  # how many seeds it holds for, of those that have the task
    varies: bool  # whether those seeds have different counts

    @cached_property
    def message(self) -> str:
        """Say it in a sentence, with exact figures."""
        return f"{capitalised(self.kind.clause.format(self.where(exact=True)))}."

    def where(self, *, exact: bool = False) -> str:
        """Name the task with its figures, as in `MNLI (3%)`."""
        figures = []
        if self.evidence.count_of:
            count, total = self.evidence.count_of
            figure = f"{count:,} of {total:,} examples" if exact else _percent(count / total)
            figures.append(f"at worst {figure}" if self.varies else figure)
        if self.seeds[0] < self.seeds[1]:
            figures.append(f"in {self.seeds[0]} of {self.seeds[1]} seeds")
        return (
            f"{self.evidence.subject} ({', '.join(figures)})" if figures else self.evidence.subject
        )

    def to_json(self) -> dict[str, Any]:
        """Give its task, its code and its sentence."""
        return {"task": self.task.key, "code": self.kind.code, "message": self.message}


def _small_training_set(run: Run, task: Task, benchmark: Benchmark) -> Evidence | None:
    """Find how little of the training set a run saw. AX, for one, goes by MNLI's."""
    source = benchmark.tasks[task.trains_on]
    used, whole = run.info.train_rows.get(source.key), source.splits.get("train")
    if used is None or whole is None or used >= SMALL_SHARE * whole.rows:
        return None
    return Evidence(benchmark.unit_name(source.unit), (used, whole.rows))


def _perfect_score(run: Run, task: Task, benchmark: Benchmark) -> Evidence | None:
    """Find a score that prints as 100.0 in every metric, on too many examples for luck."""
    if scored := run.card.tasks.get(task.key):
        name, rows, values = task.name, scored.n, list(scored.metrics.values())
    else:
        name, values = benchmark.unit_name(task.unit), [run.info.unnamed[task.unit]]
        rows = task.split(run.info.split).rows if task.has(run.info.split) else 0
    for value in values:
        if value is None or value < 99 or as_shown(value) != 100:  # rounding is the slow test
            return None
    return Evidence(name) if values and rows >= FEW_ROWS else None


def _invalid_answers(run: Run, task: Task, _benchmark: Benchmark) -> Evidence | None:
    """Count a run's invalid answers, unless its team keeps its predictions to itself."""
    scored = run.card.tasks.get(task.key)
    if scored is None or scored.withheld or not scored.invalid:
        return None
    return Evidence(task.name, (scored.invalid, scored.n))


def _best_epoch(run: Run, task: Task, _benchmark: Benchmark) -> Evidence | None:
    """Find whether the result is the best of several evaluations on dev."""
    return Evidence(task.name) if task.key in run.info.best_epoch else None


BEST_EPOCH = Kind(
    "best_epoch", "took the best epoch on dev for {}, which flatters the score", _best_epoch
)
FROM_MNLI = Kind(
    "starts_from_mnli", "started {} from a model fine-tuned on MNLI", mark=FROM_MNLI_MARK
)
KINDS = (
    Kind(
        "small_training_set",
        "trained on a small part of {}",
        _small_training_set,
        min,
    ),
    Kind(
        "perfect_score",
        "got a perfect score on {}, as a copy of the true labels would",
        _perfect_score,
    ),
    Kind("invalid_answers", "gave invalid answers on {}", _invalid_answers),
    BEST_EPOCH,
)


def qualifiers(entry: Entry, tasks: Iterable[Task]) -> tuple[Qualifier, ...]:
    """List what qualifies an entry's scores on these tasks."""
    by_task = _by_task(entry)
    return tuple(qualifier for task in tasks for qualifier in by_task.get(task.key, ()))


@lru_cache(maxsize=4096)
def _by_task(entry: Entry) -> dict[str, tuple[Qualifier, ...]]:
    """Find an entry's qualifiers on every task, from its runs' scorecards and descriptions."""
    tasks = entry.benchmark.tasks
    stated = {key: list(_of_protocol(entry, tasks[key])) for key in entry.protocol.tasks}
    by_task = {}
    for key, task in tasks.items():
        of_seeds = list(_on_task(entry, task)) if entry.runs else []
        of_all = []
        for kind in stated.get(key, ()):
            if all(qualifier.kind != kind for qualifier in of_seeds):
                everywhere = len(stated) > 1 and all(kind in kinds for kinds in stated.values())
                evidence = Evidence("every task" if everywhere else task.name)
                of_all.append(Qualifier(kind, task, evidence, (1, 1), varies=False))
        by_task[key] = (*of_seeds, *of_all)
    return by_task


def _of_protocol(entry: Entry, task: Task) -> Iterator[Kind]:
    """Yield what a source, or a run's metadata, says of how a task's score was obtained."""
    protocol = entry.protocol
    if protocol.best_on_dev.get(task.key):
        yield BEST_EPOCH
    if protocol.from_mnli.get(task.key):
        yield FROM_MNLI
    if protocol.dev_subset:
        where = published.subset_in_words(entry.benchmark.key, protocol.dev_subset)
        yield Kind("dev_subset", f"scored {{}} on {where}", mark=SUBSET_MARK)


def _on_task(entry: Entry, task: Task) -> Iterator[Qualifier]:
    """Find the qualifiers that any seed has. A method's seeds are those of its chosen setting."""
    runs = entry.runs_on(task) or [run for run in entry.runs if task.unit in run.info.unnamed]
    for kind in KINDS if runs else ():
        by_seed = [evidence for run in runs if (evidence := kind.find(run, task, entry.benchmark))]
        if by_seed:
            yield Qualifier(
                kind, task, kind.worst(by_seed), (len(by_seed), len(runs)), len(set(by_seed)) > 1
            )


def mark(applying: Sequence[Qualifier]) -> str:
    """Give the marks for a score that has these qualifiers."""
    return "".join(dict.fromkeys(qualifier.kind.mark for qualifier in applying))


def messages(applying: Iterable[Qualifier]) -> tuple[Footnote, ...]:
    """Give each one's sentence, without repeats: MNLI's two sections share a training set."""
    return tuple(dict.fromkeys(Footnote(each.kind.mark, each.message) for each in applying))


def in_words(by_name: Iterable[tuple[str, Iterable[Qualifier]]]) -> str:
    """Say what qualifies these models' scores. Those that are alike share a sentence."""
    names_by_clause: dict[str, list[str]] = {}
    for name, applying in by_name:
        places: dict[Kind, list[str]] = {}
        for qualifier in applying:
            places.setdefault(qualifier.kind, []).append(qualifier.where())
        for kind, tasks in places.items():
            clause = kind.clause.format(listed(dict.fromkeys(tasks)))
            names_by_clause.setdefault(clause, []).append(name)
    return " ".join(
        f"{some_names(list(dict.fromkeys(names)), most=MOST_NAMED)} {clause}."
        for clause, names in names_by_clause.items()
    )


def about(entry: Entry) -> list[str]:
    """Write a note on what qualifies any of an entry's scores, or none if nothing does."""
    words = in_words([(entry.name, qualifiers(entry, entry.benchmark.tasks.values()))])
    return [words] if words else []


def footnote(by_name: Iterable[tuple[str, Iterable[Qualifier]]]) -> list[str]:
    """Write a footnote for each of a table's marks."""
    every = [(name, list(applying)) for name, applying in by_name]
    notes = []
    for sign in (QUALIFIED_MARK, FROM_MNLI_MARK, SUBSET_MARK):
        marked = ((name, [q for q in applying if q.kind.mark == sign]) for name, applying in every)
        if words := in_words(marked):
            notes.append(f"{sign} {words}")
    return notes


def _percent(share: float) -> str:
    """Write a share in whole percents, and never as 0% or 100% unless it is."""
    if 0 < share < 0.01:
        return "under 1%"
    return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"
