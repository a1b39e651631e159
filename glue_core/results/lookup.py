"""Turn what a user gave (a run, a group, a published entry, a path or answers) into entries."""

import os
from dataclasses import dataclass, field
from pathlib import Path

from glue_core import datasets, store, submissions
from glue_core.benchmark import Benchmark
from glue_core.errors import InputError, unknown
from glue_core.ingest import ReadOptions, Submission
from glue_core.notices import fix
from glue_core.results.submitting.score import score
from glue_core.scoring import DRAWS, SEED
from glue_core.store import Entry, Run
from glue_core.submissions import Results


@dataclass(frozen=True)
class Query:
    """The options that `score` shares with the questions that take a run or its results."""

    benchmark: Benchmark
    options: ReadOptions = field(default_factory=ReadOptions)
    resamples: int = DRAWS
    seed: int = SEED
    progress: datasets.Progress | None = None


def all_entries(benchmark: Benchmark) -> list[Entry]:
    """Those of every board, dev first."""
    boards = sorted(store.board_keys(benchmark), key=lambda key: key != "dev")
    return [entry for key in boards for entry in store.entries(benchmark, key, everything=True)]


def candidates(what: Results, query: Query, unnamed: str = "predictions") -> list[Entry]:
    """A name may be on several boards; runs come first. It wins over a path, unless after `./`."""
    benchmark = query.benchmark
    if isinstance(what, str):
        every = all_entries(benchmark)
        inner = (one for entry in every for one in store.with_seeds([entry]).values())
        known = list(dict.fromkeys([*every, *inner]))
        named = sorted((one for one in known if one.name == what), key=lambda one: one.published)
        if chosen := [entry for entry in named if query.options.split in (None, entry.split)]:
            return chosen
        if named:
            problem = f"'{what}' has results on {named[0].split}, not {query.options.split}."
            raise InputError(problem, fix("To use it,", split=named[0].split))
        for fault in store.catalogue(benchmark).unreadable.values():
            if fault.name == what:
                raise fault
        if not os.path.exists(what):  # noqa: PTH110 - Path raises on a name too long for a file
            raise unknown("run, group or file named", what, (entry.name for entry in known))
    submission = submissions.read_one_run(what, benchmark, query.options, progress=query.progress)
    name = Path(what).resolve().name if isinstance(what, str | os.PathLike) else unnamed
    return [unsaved_entry(submission, name, query)]


def unsaved_entry(submission: Submission, name: str, query: Query) -> Entry:
    """Score some results, and give them as an entry without saving them."""
    benchmark = query.benchmark
    card = score(
        submission, benchmark, resamples=query.resamples, seed=query.seed, all_tag_sets=True
    )
    info = store.describe(name="unsaved", benchmark=benchmark.key, split=card.split)
    reported: dict[str, object] = {
        "reported": submission.reported,
        "reported_rows": submission.reported_rows,
    }
    training = {"history": submission.history, "best_epoch": submission.best_epoch}
    reported |= {"unnamed": submission.unnamed, "spreads": submission.spreads}
    by_task = {task: dict(about) for task, about in submission.about.items()}
    said = {"metadata": submission.details.get("metadata", {}), "task_metadata": by_task}
    # Not `describe`: the name may be of any length.
    info = info.model_copy(update={"name": name, **reported, **training, **said})
    return store.entry_of(name, [Run(info, card, unsaved=submission.predictions)])
