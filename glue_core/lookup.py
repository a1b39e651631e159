"""Turn what a user typed (a run, a group, a published entry or a path) into entries and answers."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path

from glue_core import corpus, intake, store, submissions
from glue_core.analysis.average import average_of
from glue_core.analysis.compare import Comparison, compare, with_diagnostics
from glue_core.benchmark import Benchmark, Task
from glue_core.errors import InputError, unknown
from glue_core.scoring import DRAWS, SEED, score_run
from glue_core.store import Entry, Run


@dataclass(frozen=True)
class Query:
    """The flags that `score` shares with the commands that take a run or a path."""

    benchmark: Benchmark
    hints: intake.Hints = field(default_factory=intake.Hints)
    resamples: int = DRAWS
    seed: int = SEED
    progress: corpus.Progress | None = None


def all_entries(benchmark: Benchmark, split: str | None = None) -> list[Entry]:
    """Those of every board, dev first."""
    boards = sorted(store.board_keys(benchmark), key=lambda key: key != "dev")
    rows = (e for key in boards for e in store.entries(benchmark, key, everything=True))
    return [entry for entry in rows if split in (None, entry.split)]


def candidates(what: str | Path, query: Query) -> list[Entry]:
    """A name may stand on several boards. It wins over a path, which `./` makes plain."""
    every = all_entries(query.benchmark)
    known = [*every, *(seed for entry in every if len(entry.runs) > 1 for seed in entry.seeds)]
    if named := [entry for entry in known if isinstance(what, str) and entry.name == what]:
        if chosen := [entry for entry in named if query.hints.split in (None, entry.split)]:
            return chosen
        raise InputError(f"'{what}' is on {named[0].split}, not {query.hints.split}. Drop --split.")
    for fault in store.catalogue(query.benchmark).unreadable.values():
        if fault.name == what:
            raise fault
    if not Path(what).exists():
        raise unknown("run, group or file named", str(what), (entry.name for entry in known))
    uploads = intake.gather([Path(what)])
    submission = submissions.read(uploads, query.benchmark, query.hints, progress=query.progress)
    submission.check()
    card = submissions.scorecard(
        submission, query.benchmark, resamples=query.resamples, seed=query.seed
    )
    path = Path(what).resolve()
    info = store.describe(
        name="unsaved",
        benchmark=query.benchmark.key,
        split=card.split,
        reported=submission.reported,
    )
    info = info.model_copy(update={"name": path.name})  # whatever its length
    return [store.entry_of(path.name, [store.loose_run(info, submission.predictions, card)])]


def comparison(
    a: str | Path, b: str | Path, query: Query, tasks: Sequence[str] = (), preset: str | None = None
) -> Comparison:
    pairs = list(product(candidates(a, query), candidates(b, query)))
    first, second = next((pair for pair in pairs if pair[0].split == pair[1].split), pairs[0])
    if first.name == second.name and a != b:  # two files of one name, in different folders
        first, second = store.entry_of(str(a), first.runs), store.entry_of(str(b), second.runs)
    tasks = [*tasks, *filter(None, [query.hints.task])]
    chosen = average_of(
        query.benchmark, preset or fitting_preset(query.benchmark, first, second), tasks
    )
    chosen = chosen if tasks or preset else with_diagnostics(chosen)
    both = [
        t for p in chosen.parts for t in p.tasks if first.answered(t.key) and second.answered(t.key)
    ]
    corpus.ensure_labels(both, first.split, query.progress)
    return compare(first, second, chosen, query.resamples, query.seed)


def fitting_preset(benchmark: Benchmark, *entries: Entry) -> str:
    """Official, unless a published figure would count only in a lenient preset."""
    lenient = (key for key, preset in benchmark.presets.items() if preset.lenient)
    return next(lenient, "official") if any(entry.unnamed for entry in entries) else "official"


def diagnosed(what: str | Path, query: Query, *, examples: bool = False) -> tuple[Entry, Task]:
    """An entry, and the diagnostic set to read it on: the one asked for, or the first it has."""
    tagged = query.benchmark.tagged
    if not tagged:
        raise InputError(f"No task of {query.benchmark.name} has categories to diagnose by.")
    if query.hints.task:
        tagged = (query.benchmark.task(query.hints.task),)
        if not tagged[0].tags:
            keys = ", ".join(task.key for task in query.benchmark.tagged)
            raise InputError(
                f"{tagged[0].name} has no categories. Pass --task with one of: {keys}."
            )
    pairs = list(product(candidates(what, query), tagged))
    entry, task = next(((e, t) for e, t in pairs if e.answered(t.key) or e.categories), pairs[0])
    if examples and entry.answered(task.key):
        corpus.ensure_labels([task], entry.split, query.progress)
    return rescored(entry, query), task


def rescored(entry: Entry, query: Query) -> Entry:
    """The entry on the query's draws, if they are not those of its scorecard."""
    if len(entry.runs) != 1:
        return entry
    run: Run = entry.runs[0]
    if (run.card.resamples, run.card.seed) == (query.resamples, query.seed):
        return entry
    tasks = [query.benchmark.tasks[key] for key in run.predictions]
    corpus.ensure_labels(tasks, entry.split, query.progress)
    card = score_run(
        query.benchmark,
        entry.split,
        run.predictions,
        run.info.reported,
        resamples=query.resamples,
        seed=query.seed,
    )
    return store.entry_of(entry.name, [store.loose_run(run.info, run.predictions, card)])
